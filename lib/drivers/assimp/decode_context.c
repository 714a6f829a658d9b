/* What the steps of decoding a model share: errors, limits, memory and the files for assimp. */
#include "drivers/assimp/decode_context.h"

#include <inttypes.h>
#include <string.h>

bool lum_decoder_succeeds(lum_model_decoder *decoder, lum_status status)
{
    decoder->status = status;
    return status == LUM_OK;
}

bool lum_decoder_proceeds(lum_model_decoder *decoder)
{
    return lum_decoder_succeeds(decoder, decoder->task->proceed(&decoder->next_turn));
}

bool lum_decoder_lacks_memory(lum_model_decoder *decoder)
{
    return LUM_REFUSE(decoder, LUM_ERROR_NO_MEMORY, "out of memory for a model");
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

const char *lum_decoder_keep_text(lum_model_decoder *decoder, const char *text)
{
    if (!text || !*text)
        return "";
    char *copy = lum_decoder_keep(decoder, strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text)) : NULL;
}

bool lum_decoder_reserve_files(lum_model_decoder *decoder, size_t count)
{
    decoder->files = lum_decoder_allocate(decoder, count, sizeof *decoder->files);
    decoder->owned = decoder->files ? lum_decoder_allocate(decoder, count, sizeof *decoder->owned) : NULL;
    decoder->file_count = decoder->owned ? count : 0;
    return decoder->owned;
}

char *lum_decoder_extend(lum_model_decoder *decoder, size_t file, size_t size)
{
    char *grown = checked(
        decoder, decoder->host->reallocate(decoder->owned[file], decoder->files[file].size + size, 1, "a model"));
    if (!grown)
        return NULL;
    decoder->files[file].bytes = decoder->owned[file] = grown;
    return grown + decoder->files[file].size;
}
