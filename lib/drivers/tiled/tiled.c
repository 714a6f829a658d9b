/* The driver for Tiled's maps: TMX and JSON, with their tile sets and templates. */
#include "drivers/tiled/reader.h"

#include <string.h>

static const lum_driver_host *host;

bool lum_tiled_count_copies(lum_tiled *tiled, const json_t *object, uint64_t count)
{
    return lum_tiled_within(&tiled->in, object, tiled->copy_count += count, LUM_TILED_MAX_COPIES,
                            "properties, points and frames in its layers and objects");
}

bool lum_tiled_remember(lum_tiled *tiled, json_t *table, const char *name, const void *value)
{
    return lum_tiled_put(&tiled->in, table, name, json_stringn_nocheck((const char *)&value, sizeof value));
}

const void *lum_tiled_recall(const json_t *table, const char *name)
{
    const char *bytes = json_string_value(json_object_get(table, name));
    const void *value = NULL;
    if (bytes)
        memcpy((void *)&value, bytes, sizeof value);
    return value;
}

static lum_status decode(const lum_map_task *task)
{
    lum_tiled tiled = { .in = { { host, task->base, .model = task->base->model }, task, .file = "" },
                        .images = json_object(),
                        .templates = json_object() };
    lum_tiled_input *in = &tiled.in;
    in->file = lum_tiled_keep_text(in, task->source->name);
    task->map->contents = tiled.map = lum_tiled_keep(in, 1, sizeof *tiled.map);
    json_t *map = tiled.map ? lum_tiled_parse(in, (lum_slice){ task->base->bytes, task->base->size }, "map") : NULL;
    if (map) {
        lum_tiled_read_layout(&tiled, map);
        lum_tiled_read_tile_sets(&tiled, map);
        lum_tiled_read_layers(&tiled, map);
    }
    json_decref(map);
    json_decref(tiled.images);
    json_decref(tiled.templates);
    lum_decoder_release_scratch(&in->decoder);
    return in->decoder.status;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    json_object_seed(0); /* or the first two decoders would race to */
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_map_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_map_driver, LUM_MAP_CODEC_VERSION, start),
    .decode = decode,
};
