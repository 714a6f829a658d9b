/* Copies tile types, and finds their images, their reach and the frames of their animations. */
#include "render/tileset.h"

#include "base/id_map.h"
#include "base/memory.h"
#include "render/render_math.h"

#include <stdlib.h>

static const char what[] = "the types of tiles";

/* A frame that is due with a tick begins with it, though neither's time is exact. In seconds. */
static const double time_tolerance = 1e-4;

static float finite_or_zero(float value)
{
    return isfinite(value) ? value : 0;
}

/* `known` has the set's images by their ids. */
static bool find_image(lum_tileset *set, lum_id_map *known, uint64_t id, uint32_t *index)
{
    uint64_t *image = lum_id_map_find(known, id);
    if (!image) {
        *(image = &set->images[set->image_count++]) = id;
        if (!lum_id_map_add(known, id, image, what))
            return false;
    }
    *index = (uint32_t)(image - set->images);
    return true;
}

static void extend_reach(lum_tileset *set, const lum_tile_look *look)
{
    lum_tile_box *offsets = &set->offsets;
    set->longest_side = fmaxf(set->longest_side, fmaxf(look->size.x, look->size.y));
    set->has_cell_side |= look->size.x == 0 || look->size.y == 0;
    offsets->min = (lum_vec2){ fminf(offsets->min.x, look->offset.x), fminf(offsets->min.y, look->offset.y) };
    offsets->max = (lum_vec2){ fmaxf(offsets->max.x, look->offset.x), fmaxf(offsets->max.y, look->offset.y) };
}

static bool add_look(lum_tileset *set, lum_id_map *known, uint32_t index, const lum_tile_type *type)
{
    const uint64_t image = type->image.id ? type->image.id : type->texture.id;
    const bool has_frames = type->first_frame <= set->count && type->frame_count <= set->count - type->first_frame;
    lum_tile_look *look = &set->looks[index];
    *look = (lum_tile_look){ LUM_NO_TILE_IMAGE,
                             type->region,
                             { lum_positive_or(type->size.x, 0), lum_positive_or(type->size.y, 0) },
                             { finite_or_zero(type->offset.x), finite_or_zero(type->offset.y) },
                             type->first_frame,
                             has_frames ? type->frame_count : 0,
                             lum_positive_or(type->duration, 0) };
    if (type->frame_count && !has_frames && !set->broken_animation)
        set->broken_animation = index + 1;
    if (!index || !image)
        return true;
    extend_reach(set, look);
    return find_image(set, known, image, &look->image);
}

lum_tileset *lum_tileset_create(const lum_tile_type *types, uint32_t count)
{
    lum_tileset *set = lum_allocate(1, sizeof *set + count * sizeof *set->looks, what);
    if (!set)
        return NULL;
    atomic_init(&set->references, 1);
    set->count = count;
    lum_id_map known = { 0 };
    bool is_whole = (set->images = lum_allocate(count, sizeof *set->images, what));
    for (uint32_t i = 0; is_whole && i < count; i++)
        is_whole = add_look(set, &known, i, &types[i]);
    lum_id_map_free(&known, NULL);
    if (is_whole)
        return set;
    lum_tileset_release(set);
    return NULL;
}

void lum_tileset_release(lum_tileset *set)
{
    if (!set || atomic_fetch_sub(&set->references, 1) > 1)
        return;
    free(set->images);
    free(set);
}

static float within_reach(float length, float cell_side)
{
    return fminf(fmaxf(length, 0), LUM_MAX_TILE_REACH * cell_side);
}

lum_tile_box lum_tileset_reach(const lum_tileset *set, const lum_tile_map *map)
{
    const lum_vec2 cell = lum_tile_cell_size(map);
    const float side = fmaxf(set->longest_side, set->has_cell_side ? fmaxf(cell.x, cell.y) : 0);
    const float turning = map->orientation == LUM_TILES_HEXAGONAL ? side / 2 : 0;
    return (lum_tile_box){ { within_reach(turning - set->offsets.min.x, cell.x),
                             within_reach(turning - set->offsets.min.y, cell.y) },
                           { within_reach(turning + set->offsets.max.x + side - cell.x, cell.x),
                             within_reach(turning + set->offsets.max.y + side - cell.y, cell.y) } };
}

static const lum_tile_look *frame_at(const lum_tile_look *frames, uint32_t count, double time)
{
    double period = 0;
    for (uint32_t i = 0; i < count; i++)
        period += frames[i].duration;
    double left = period > 0 && time > 0 ? fmod(time + time_tolerance, period) : 0;
    uint32_t frame = 0;
    while (period > 0 && frame + 1 < count && (left -= frames[frame].duration) >= 0)
        frame++;
    return &frames[frame];
}

const lum_tile_look *lum_tileset_look(const lum_tileset *set, uint32_t index, double time)
{
    if (!index || index >= set->count)
        return NULL;
    const lum_tile_look *look = &set->looks[index];
    if (look->frame_count)
        look = frame_at(&set->looks[look->first_frame], look->frame_count, time);
    return look->image == LUM_NO_TILE_IMAGE ? NULL : look;
}
