/* The driver for Tiled's maps: TMX and JSON, with their tile sets and templates. */
#include "drivers/tiled/reader.h"

static const lum_driver_host *host;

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
