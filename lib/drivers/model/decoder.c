/* Errors, limits and memory for the readers of models. */
#include "drivers/model/decoder.h"

#include <inttypes.h>
#include <string.h>

struct lum_scratch {
    lum_scratch *next;
    void *memory;
};

bool lum_decoder_succeeds(lum_model_decoder *decoder, lum_status status)
{
    decoder->status = status;
    return status == LUM_OK;
}

bool lum_decoder_lacks_memory(lum_model_decoder *decoder)
{
    return LUM_REFUSE(decoder, LUM_ERROR_NO_MEMORY, "out of memory for a model");
}

bool lum_decoder_forgive(lum_model_decoder *decoder)
{
    return decoder->status != LUM_ERROR_LIMIT && lum_decoder_succeeds(decoder, decoder->task->forgive(decoder->task));
}

bool lum_decoder_proceeds(lum_model_decoder *decoder)
{
    return lum_decoder_succeeds(decoder, decoder->task->proceed(&decoder->next_turn));
}

bool lum_decoder_within(lum_model_decoder *decoder, uint64_t count, uint64_t limit, const char *what)
{
    return count <= limit || LUM_REFUSE(decoder, LUM_ERROR_LIMIT, "it has %" PRIu64 " %s, past the limit of %" PRIu64,
                                        count, what, limit);
}

static void *checked(lum_model_decoder *decoder, void *memory)
{
    if (!memory)
        decoder->status = LUM_ERROR_NO_MEMORY;
    return memory;
}

void *lum_decoder_keep(lum_model_decoder *decoder, size_t count, size_t size)
{
    return checked(decoder, decoder->task->keep(decoder->task, count, size));
}

void *lum_decoder_allocate(lum_model_decoder *decoder, size_t count, size_t size)
{
    return checked(decoder, decoder->host->allocate(LUM_MAX(count, 1), size, "a model"));
}

bool lum_decoder_adopt(lum_model_decoder *decoder, void *memory)
{
    lum_scratch *scratch = lum_decoder_allocate(decoder, 1, sizeof *scratch);
    if (!scratch) {
        decoder->host->release(memory);
        return false;
    }
    *scratch = (lum_scratch){ decoder->scratch, memory };
    decoder->scratch = scratch;
    return true;
}

void *lum_decoder_scratch(lum_model_decoder *decoder, size_t count, size_t size)
{
    void *memory = lum_decoder_allocate(decoder, count, size);
    return memory && lum_decoder_adopt(decoder, memory) ? memory : NULL;
}

void lum_decoder_release_scratch(lum_model_decoder *decoder)
{
    for (lum_scratch *scratch; (scratch = decoder->scratch);) {
        decoder->scratch = scratch->next;
        decoder->host->release(scratch->memory);
        decoder->host->release(scratch);
    }
}

const char *lum_decoder_keep_text(lum_model_decoder *decoder, lum_slice text)
{
    if (!text.size)
        return "";
    char *copy = lum_decoder_keep(decoder, text.size + 1, 1);
    return copy ? memcpy(copy, text.bytes, text.size) : NULL;
}

bool lum_decoder_read_file(lum_model_decoder *decoder, const char *reference, lum_slice *contents)
{
    lum_bytes bytes;
    if (!lum_decoder_succeeds(decoder, decoder->task->read(decoder->task, reference, &bytes)))
        return false;
    *contents = (lum_slice){ bytes.data, bytes.size };
    return lum_decoder_adopt(decoder, bytes.data);
}

lum_material_data lum_material_default(void)
{
    const lum_material_map none = { .texture = LUM_NO_INDEX, .scale = { 1, 1 } };
    lum_material_data material = { .name = "", .base_color = { 1, 1, 1, 1 }, .alpha_cutoff = 0.5f };
    material.metallic = material.roughness = material.normal_scale = material.occlusion_strength = 1;
    material.base_color_map = material.emissive_map = material.metallic_roughness_map = none;
    material.normal_map = material.occlusion_map = material.extension_map = none;
    return material;
}

lum_slice lum_slice_without_byte_order_mark(lum_slice text)
{
    return text.size >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? lum_slice_from(text, 3) : text;
}
