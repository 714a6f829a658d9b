/* Reads tile sets, whether they are cut from one image or are collections, and makes the map's table of tile types. */
#include "drivers/tiled/reader.h"

#include <stdio.h>
#include <string.h>

static uint32_t read_pixels(lum_tiled *tiled, const json_t *object, const char *key, int64_t least)
{
    return (uint32_t)lum_tiled_whole(&tiled->in, object, key, least, LUM_TILED_MAX_PIXELS);
}

/* Many tiles may be parts of one image. */
lum_map_image lum_tiled_read_image(lum_tiled *tiled, const json_t *object)
{
    lum_tiled_input *in = &tiled->in;
    const lum_map_source *source = in->task->source;
    const char *path = lum_tiled_text(in, object, "image");
    lum_map_image image = { 0 };
    image.width = read_pixels(tiled, object, "imagewidth", 0);
    image.height = read_pixels(tiled, object, "imageheight", 0);
    image.has_key = lum_tiled_argb(in, object, "transparentcolor", &image.key);
    if (lum_tiled_get(object, "embedded") || strncmp(path, "data:", strlen("data:")) == 0)
        LUM_TILED_REFUSE(in, object, "an image that is embedded cannot be read; save it as a file");
    if (!*path || !lum_tiled_ok(in))
        return (lum_map_image){ 0 };

    char name[LUM_NAME_SIZE + 64];
    snprintf(name, sizeof name, "%p %d %x %s", (const void *)in->file, image.has_key, image.key, path);
    const lum_map_image *known = lum_tiled_recall(tiled->images, name);
    if (known)
        return *known;
    lum_map_image *kept = lum_tiled_needs(in, object, path, source->load_image(source->data, in->file, path, &image))
                              ? lum_tiled_scratch(in, 1, sizeof *kept)
                              : NULL;
    return kept && lum_tiled_remember(in, tiled->images, name, kept) ? *kept = image : (lum_map_image){ 0 };
}

static bool count_tiles(lum_tiled *tiled, const json_t *object, uint64_t count)
{
    return lum_tiled_within(&tiled->in, object, tiled->tile_count += count, LUM_TILED_MAX_TILES,
                            "tiles and frames in its tile sets");
}

static bool make_tiles(lum_tiled *tiled, const json_t *json, lum_tiled_set *set, uint64_t count)
{
    set->tiles = count_tiles(tiled, json, count) ? lum_tiled_scratch(&tiled->in, count, sizeof *set->tiles) : NULL;
    set->tile_count = set->tiles ? (uint32_t)count : 0;
    return set->tiles;
}

/* The margin counts only at the top and the left. */
static void cut_sheet(lum_tiled *tiled, const json_t *json, lum_map_image image, lum_tiled_set *set)
{
    const uint32_t width = read_pixels(tiled, json, "tilewidth", 1), height = read_pixels(tiled, json, "tileheight", 1);
    const uint32_t margin = read_pixels(tiled, json, "margin", 0), spacing = read_pixels(tiled, json, "spacing", 0);
    const uint32_t columns = (LUM_MAX(image.width, margin) - margin + spacing) / (width + spacing);
    const uint32_t rows = (LUM_MAX(image.height, margin) - margin + spacing) / (height + spacing);
    if (!image.width || !image.height)
        LUM_TILED_REFUSE(&tiled->in, json, "the image \"%.300s\" is missing or broken, and its size is not given",
                         lum_tiled_text(&tiled->in, json, "image"));
    if (!make_tiles(tiled, json, set, (uint64_t)columns * rows))
        return;
    for (uint32_t i = 0; i < set->tile_count; i++) {
        set->tiles[i].type.image = image.asset;
        set->tiles[i].type.region =
            (lum_rectangle){ (uint16_t)(margin + i % columns * (width + spacing)),
                             (uint16_t)(margin + i / columns * (height + spacing)), (uint16_t)width, (uint16_t)height };
    }
}

static void read_own_image(lum_tiled *tiled, const json_t *json, lum_tile_type *type)
{
    const lum_map_image image = lum_tiled_read_image(tiled, json);
    lum_rectangle *region = &type->region;
    type->image = image.asset;
    region->x = (uint16_t)read_pixels(tiled, json, "x", 0);
    region->y = (uint16_t)read_pixels(tiled, json, "y", 0);
    region->width = (uint16_t)read_pixels(tiled, json, "width", 0);
    region->height = (uint16_t)read_pixels(tiled, json, "height", 0);
    region->width = region->width ? region->width : (uint16_t)LUM_MAX(image.width, 1);
    region->height = region->height ? region->height : (uint16_t)LUM_MAX(image.height, 1);
}

static void take_solid(lum_tiled *tiled, const json_t *json, const lum_property_data *value, lum_tile_type *type)
{
    bool is_solid = value->number != 0;
    if (value->kind == LUM_PROPERTY_BOOL || value->kind == LUM_PROPERTY_NUMBER ||
        tiled->in.task->word_switch(value->text, &is_solid))
        type->flags = is_solid ? LUM_TILE_SOLID : 0;
    else
        LUM_TILED_WARN(&tiled->in, json, "a tile's property \"solid\" is skipped: it must be true or false");
}

static void take_cost(lum_tiled *tiled, const json_t *json, const lum_property_data *value, lum_tile_type *type)
{
    double cost = value->number;
    if ((value->kind == LUM_PROPERTY_NUMBER || tiled->in.task->word_real(value->text, &cost)) && cost > 0 &&
        cost <= LUM_TILED_MAX_NUMBER)
        type->cost = (float)cost;
    else
        LUM_TILED_WARN(&tiled->in, json, "a tile's property \"cost\" is skipped: it must be a number above 0");
}

/* What remains is for the tile's objects to inherit. */
static void read_tile_properties(lum_tiled *tiled, const json_t *json, lum_tiled_tile *tile)
{
    const lum_tiled_properties all = lum_tiled_read_properties(tiled, json);
    const json_t *shapes = lum_tiled_list(&tiled->in, lum_tiled_child(&tiled->in, json, "objectgroup"), "objects");
    lum_map_property *rest = (lum_map_property *)all.items;
    tile->type.flags = json_array_size(shapes) ? LUM_TILE_SOLID : 0;
    tile->properties = (lum_tiled_properties){ rest, .value_count = all.value_count };
    for (uint32_t i = 0; i < all.count; i++) {
        const lum_property_data *value = &all.items[i].value;
        if (tiled->in.task->word_is(value->name, "solid"))
            take_solid(tiled, json, value, &tile->type);
        else if (tiled->in.task->word_is(value->name, "cost"))
            take_cost(tiled, json, value, &tile->type);
        else
            rest[tile->properties.count++] = all.items[i];
    }
}

static void read_animation(lum_tiled *tiled, const json_t *json, lum_tiled_tile *tile)
{
    lum_tiled_input *in = &tiled->in;
    const json_t *list = lum_tiled_list(in, json, "animation");
    const size_t count = json_array_size(list);
    lum_tiled_frame *frames =
        count && count_tiles(tiled, json, count) ? lum_tiled_scratch(in, count, sizeof *frames) : NULL;
    tile->frames = frames;
    tile->type.frame_count = frames ? (uint32_t)count : 0;
    for (uint32_t i = 0; i < tile->type.frame_count; i++) {
        frames[i].tile = (uint32_t)lum_tiled_whole(in, json_array_get(list, i), "tileid", 0, LUM_TILE_INDEX);
        frames[i].duration = (float)lum_tiled_whole(in, json_array_get(list, i), "duration", 0, INT32_MAX) / 1000;
    }
}

static uint32_t read_id(lum_tiled *tiled, const json_t *tile)
{
    return (uint32_t)lum_tiled_whole(&tiled->in, tile, "id", 0, LUM_TILE_INDEX);
}

/* A sheet that has shrunk may still describe tiles that it has lost. */
static void read_tiles(lum_tiled *tiled, const json_t *json, lum_tiled_set *set)
{
    const json_t *list = lum_tiled_list(&tiled->in, json, "tiles");
    const lum_map_image sheet = lum_tiled_read_image(tiled, json);
    uint32_t end = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const uint32_t id = read_id(tiled, json_array_get(list, i));
        end = LUM_MAX(end, id + 1);
    }
    if (sheet.asset.id)
        cut_sheet(tiled, json, sheet, set);
    else
        make_tiles(tiled, json, set, end);
    for (size_t i = 0; set->tiles && i < json_array_size(list) && lum_tiled_proceeds(&tiled->in); i++) {
        const json_t *item = json_array_get(list, i);
        const uint32_t id = read_id(tiled, item);
        if (id >= set->tile_count)
            continue;
        if (!sheet.asset.id)
            read_own_image(tiled, item, &set->tiles[id].type);
        set->tiles[id].class_name = lum_tiled_read_class(tiled, item);
        read_tile_properties(tiled, item, &set->tiles[id]);
        read_animation(tiled, item, &set->tiles[id]);
    }
}

static void read_set(lum_tiled *tiled, const json_t *json, lum_tiled_set *set)
{
    lum_tiled_input *in = &tiled->in;
    const uint32_t alignment =
        lum_tiled_choice(in, json, "objectalignment",
                         "unspecified|topleft|top|topright|left|center|right|bottomleft|bottom|bottomright");
    const uint32_t column = (alignment - 1) % 3, row = (alignment - 1) / 3;
    set->anchor = alignment ? (lum_vec2){ (float)column / 2, (float)row / 2 }
                            : (lum_vec2){ tiled->layout.orientation == LUM_TILES_ISOMETRIC ? 0.5f : 0, 1 };
    set->offset = lum_tiled_pair(in, lum_tiled_child(in, json, "tileoffset"), "x", "y");
    set->fills_cells = lum_tiled_choice(in, json, "tilerendersize", "tile|grid");
    set->keeps_aspect = lum_tiled_choice(in, json, "fillmode", "stretch|preserve-aspect-fit");
    if (lum_tiled_get(json, "source"))
        LUM_TILED_REFUSE(in, json, "the file of a tile set cannot refer to another");
    read_tiles(tiled, json, set);
}

/* Returns NULL after a failure. */
static const lum_tiled_set *add_set(lum_tiled *tiled, const json_t *json, const char *file, uint32_t first_gid)
{
    if (!lum_tiled_within(&tiled->in, json, tiled->set_count + 1, LUM_TILED_MAX_FILES, "tile sets"))
        return NULL;
    lum_tiled_set *set = &tiled->sets[tiled->set_count++];
    *set = (lum_tiled_set){ file, .first_gid = first_gid };
    read_set(tiled, json, set);
    return lum_tiled_ok(&tiled->in) ? set : NULL;
}

/* A template's is the map's own, if that has the same file. */
static const lum_tiled_set *open_set(lum_tiled *tiled, const json_t *reference, uint32_t first_gid)
{
    lum_tiled_input *in = &tiled->in;
    const char *referrer = in->file;
    json_t *json = lum_tiled_open(in, reference, "source", "tileset");
    const lum_tiled_set *set = NULL;
    for (uint32_t i = 0; json && !first_gid && !set && i < tiled->set_count; i++)
        if (tiled->sets[i].file && strcmp(tiled->sets[i].file, in->file) == 0)
            set = &tiled->sets[i];
    if (json && !set)
        set = add_set(tiled, json, in->file, first_gid);
    json_decref(json);
    in->file = referrer;
    return set;
}

const lum_tiled_set *lum_tiled_open_tile_set(lum_tiled *tiled, const json_t *reference)
{
    return open_set(tiled, reference, 0);
}

/* The map's own sets come first, in the order of their first tiles. */
const lum_tiled_set *lum_tiled_set_of(const lum_tiled *tiled, uint32_t gid)
{
    uint32_t first = 0;
    for (uint32_t end = tiled->set_count; first < end;) {
        const uint32_t middle = first + (end - first) / 2;
        if (tiled->sets[middle].first_gid && tiled->sets[middle].first_gid <= gid)
            first = middle + 1;
        else
            end = middle;
    }
    return first ? &tiled->sets[first - 1] : NULL;
}

lum_tile_type lum_tiled_fit(const lum_tiled_set *set, uint32_t tile, lum_vec2 size)
{
    if (tile >= set->tile_count || !set->tiles[tile].type.image.id)
        return (lum_tile_type){ 0 };
    lum_tile_type type = set->tiles[tile].type;
    const lum_vec2 pixels = { type.region.width, type.region.height };
    size = (lum_vec2){ size.x != 0 ? size.x : pixels.x, size.y != 0 ? size.y : pixels.y };
    type.size = size;
    if (set->keeps_aspect)
        type.size = size.x * pixels.y < size.y * pixels.x ? (lum_vec2){ size.x, pixels.y * size.x / pixels.x }
                                                          : (lum_vec2){ pixels.x * size.y / pixels.y, size.y };
    type.offset = (lum_vec2){ (size.x - type.size.x) / 2 + set->offset.x * type.size.x / pixels.x,
                              (size.y - type.size.y) / 2 - set->offset.y * type.size.y / pixels.y };
    return type;
}

uint32_t lum_tiled_fit_frames(const lum_tiled_set *set, uint32_t tile, lum_vec2 size, lum_tile_type *types)
{
    const lum_tiled_tile *animated = &set->tiles[tile];
    for (uint32_t i = 0; i < animated->type.frame_count; i++) {
        types[i] = lum_tiled_fit(set, animated->frames[i].tile, size);
        types[i].frame_count = 0;
        types[i].duration = animated->frames[i].duration;
    }
    return animated->type.frame_count;
}

static void make_types(lum_tiled *tiled, const json_t *map)
{
    uint64_t count = tiled->gid_end;
    for (const lum_tiled_set *set = tiled->sets; set < tiled->sets + tiled->set_count; set++)
        for (uint32_t i = 0; i < set->tile_count; i++)
            count += set->tiles[i].type.frame_count;
    if (!lum_tiled_within(&tiled->in, map, count - 1, LUM_TILED_MAX_TILES, "global tile IDs and frames"))
        return;
    lum_tile_type *types = lum_tiled_keep(&tiled->in, count, sizeof *types);
    uint32_t end = tiled->gid_end;
    for (uint32_t gid = 1; types && gid < tiled->gid_end; gid++) {
        const lum_tiled_set *set = lum_tiled_set_of(tiled, gid);
        const lum_vec2 size = set && set->fills_cells ? tiled->layout.tile_size : (lum_vec2){ 0, 0 };
        if (set && (types[gid] = lum_tiled_fit(set, gid - set->first_gid, size)).frame_count) {
            types[gid].first_frame = end;
            end += lum_tiled_fit_frames(set, gid - set->first_gid, size, &types[end]);
        }
    }
    tiled->map->types = types;
    tiled->map->type_count = end;
}

void lum_tiled_read_tile_sets(lum_tiled *tiled, const json_t *map)
{
    lum_tiled_input *in = &tiled->in;
    const json_t *list = lum_tiled_list(in, map, "tilesets");
    uint32_t first_gid = tiled->gid_end = 1;
    tiled->sets = lum_tiled_scratch(in, LUM_TILED_MAX_FILES, sizeof *tiled->sets);
    for (size_t i = 0; i < json_array_size(list) && lum_tiled_ok(in); i++) {
        const json_t *json = json_array_get(list, i);
        first_gid = (uint32_t)lum_tiled_whole(in, json, "firstgid", first_gid, LUM_TILED_MAX_TILES);
        const lum_tiled_set *set =
            lum_tiled_get(json, "source") ? open_set(tiled, json, first_gid) : add_set(tiled, json, NULL, first_gid);
        if (set)
            tiled->gid_end = first_gid + set->tile_count;
    }
    if (lum_tiled_ok(in))
        make_types(tiled, map);
}
