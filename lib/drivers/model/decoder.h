/* What the readers of glTF and OBJ share while they decode one model: errors, limits and memory.
 *
 * A function that returns false or NULL has failed, and has left the status in the decoder. Only operations that IEEE
 * 754 fixes are used, since colliders and poses are made of the results. */
#pragma once

#include "asset/codec.h"
#include "base/compiler.h"

#include <math.h>

typedef struct lum_scratch lum_scratch;

typedef struct lum_model_decoder {
    const lum_driver_host *host;
    lum_model_task *task;
    lum_model_data *model;
    lum_status status; /* of the latest failure */
    lum_time next_turn;
    lum_scratch *scratch;
} lum_model_decoder;

/* Bytes that something else owns. */
typedef struct lum_slice {
    const char *bytes;
    size_t size;
} lum_slice;

bool lum_gltf_read(lum_model_decoder *decoder);
bool lum_obj_read(lum_model_decoder *decoder);

/* Fills in the model's bounds and its count of triangles. */
bool lum_model_measure(lum_model_decoder *decoder);

#define LUM_REFUSE(decoder, ...) ((decoder)->status = (decoder)->host->fail(__VA_ARGS__), false)

/* Logs a warning, and is true. */
#define LUM_WARN(decoder, ...) (LUM_REFUSE(decoder, LUM_ERROR_INVALID, __VA_ARGS__) || lum_decoder_forgive(decoder))

bool lum_decoder_succeeds(lum_model_decoder *decoder, lum_status status);
bool lum_decoder_lacks_memory(lum_model_decoder *decoder); /* always fails */

/* Turns the latest failure into a warning, unless it is a limit, a lack of memory or a cancellation. */
bool lum_decoder_forgive(lum_model_decoder *decoder);

/* May park, and fails once the job is cancelled. The second does that on one in many steps of a loop. */
bool lum_decoder_proceeds(lum_model_decoder *decoder);

static inline bool lum_decoder_proceeds_at(lum_model_decoder *decoder, size_t step)
{
    return (step + 1) % 4096 || lum_decoder_proceeds(decoder);
}

/* Fails with "it has COUNT WHAT, past the limit of LIMIT". */
bool lum_decoder_within(lum_model_decoder *decoder, uint64_t count, uint64_t limit, const char *what);

/* Zeroed memory: the model's; scratch, which lasts until the decoding ends; and the caller's, for the host's release.
 */
void *lum_decoder_keep(lum_model_decoder *decoder, size_t count, size_t size);
void *lum_decoder_scratch(lum_model_decoder *decoder, size_t count, size_t size);
void *lum_decoder_allocate(lum_model_decoder *decoder, size_t count, size_t size);

/* Makes scratch of memory from the host, or releases it and fails. */
bool lum_decoder_adopt(lum_model_decoder *decoder, void *memory);
void lum_decoder_release_scratch(lum_model_decoder *decoder);

/* The model's copy, terminated. */
const char *lum_decoder_keep_text(lum_model_decoder *decoder, lum_slice text);

/* Reads a file that the model names into scratch. */
bool lum_decoder_read_file(lum_model_decoder *decoder, const char *reference, lum_slice *contents);

/* glTF's default material, with no maps. */
lum_material_data lum_material_default(void);

static inline float lum_finite(float value, float otherwise)
{
    return isfinite(value) ? value : otherwise;
}

static inline lum_slice lum_slice_from(lum_slice slice, size_t offset)
{
    return (lum_slice){ slice.bytes + offset, slice.size - offset };
}

lum_slice lum_slice_without_byte_order_mark(lum_slice text);
