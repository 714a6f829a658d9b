/* Culls tile maps against the 2D views, chooses their levels of detail, and keeps their chunks from frame to frame.
 *
 * Whatever a frame does not use is dropped, so memory goes by what is in view and not by the size of a map. Where cells
 * are too small and too many for a sprite each, the map becomes an overview, with a texel for a cell. Where they are
 * smaller than pixels, it takes only every second, fourth or eighth of them, and so on. */
#include "render/tile_extract.h"

#include "base/hash.h"
#include "base/memory.h"
#include "world/buffer.h"
#include "world/checkpoint.h"
#include "world/raw_access.h"

#include <lumina/log.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    FEW_CELLS = 1 << 16,      /* which are sprites however small they are */
    CELLS_A_VIEW = 1 << 18,   /* the most that fill a view with sprites */
    LEAST_CELL_PIXELS = 9,    /* of area, for a sprite */
    MAX_SAMPLES = 1 << 21,    /* cells that are copied, of a map in a view */
    MAX_OVERVIEW_SIDE = 4000, /* with its chunks' margins, every device has images this large */
};

static const char what[] = "the tile maps in view";

/* It has a reference to one of the two. */
typedef struct cached {
    lum_link link;
    uint64_t key, frame;
    lum_chunk_grid *grid;
    lum_tileset *set;
} cached;

typedef enum complaint {
    FLAWED_MAP,
    MISSING_BUFFER,
    SHORT_BUFFER,
    UNKNOWN_TYPE,
    BROKEN_ANIMATION,
} complaint;

typedef struct extraction {
    lum_tile_extractor *extractor;
    const lum_world *world;
    bool is_held;
    lum_packet *packet;
    const lum_placed_map *placed;
} extraction;

typedef struct found_buffer {
    const lum_buffer_body *body; /* or NULL */
    size_t count, chunk_length;
    uint64_t since;
} found_buffer;

lum_status lum_tile_extractor_note_targets(lum_tile_extractor *extractor, const lum_vector *made)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(made, lum_made); i++) {
        const lum_made *each = &LUM_ITEMS(made, lum_made)[i];
        const lum_image_data *image = each->kind == LUM_MADE_TEXTURE ? each->value : NULL;
        lum_gpu_image *target = lum_id_map_find(&extractor->targets, each->id);
        if (target)
            lum_id_map_remove(&extractor->targets, each->id);
        free(target);
        if (!image || image->pixels)
            continue;
        if (!(target = lum_allocate(1, sizeof *target, what)) ||
            !lum_id_map_add(&extractor->targets, each->id, target, what)) {
            free(target);
            return lum_error_status();
        }
        *target = (lum_gpu_image){ image->width, .height = image->height };
    }
    return LUM_OK;
}

static lum_gpu_image *find_target(void *targets, uint64_t id)
{
    return lum_id_map_find(targets, id);
}

/* Whether the map has yet to be warned of for that. */
static bool is_news(const extraction *work, complaint cause)
{
    lum_id_map *warned = &work->extractor->warned;
    const uint64_t key = lum_hash_step(lum_hash_step(0, work->placed->entity.id), cause);
    return !lum_id_map_find(warned, key) && lum_id_map_add(warned, key, warned, what);
}

static lum_entity_label label_of(const extraction *work)
{
    const lum_entity entity = work->placed->entity;
    return lum_world_label(entity.id & LUM_LOCAL_HANDLE ? work->world->local : work->world, entity);
}

#define WARN_ONCE(work, cause, format, ...)                                                            \
    do {                                                                                               \
        if (is_news(work, cause))                                                                      \
            LUM_LOG_WARNING("render", "the tile map of %s " format, label_of(work).text, __VA_ARGS__); \
    } while (0)

/* A local map may show a buffer of the simulation's. */
static found_buffer find_buffer(const extraction *work, lum_buffer buffer, lum_component type)
{
    const lum_world *const worlds[] = { work->world, work->world->local };
    const lum_type *element = lum_world_type_at(work->world, type.id);
    for (size_t i = 0; i < LUM_COUNT_OF(worlds); i++) {
        const lum_buffer_body *body = lum_buffer_find(worlds[i], element, buffer);
        if (body)
            return (found_buffer){ body, body->values.length / element->size, lum_chunk_length_of(element),
                                   work->is_held ? UINT64_MAX : work->extractor->versions[i] };
    }
    return (found_buffer){ 0 };
}

/* Returns NULL after lum_fail. */
static cached *find_or_add(lum_tile_extractor *extractor, uint64_t key)
{
    cached *entry = lum_id_map_find(&extractor->index, key);
    if (entry)
        return entry;
    if (!(entry = lum_allocate(1, sizeof *entry, what)) || !lum_id_map_add(&extractor->index, key, entry, what)) {
        free(entry);
        return NULL;
    }
    entry->key = key;
    lum_list_append(&extractor->cached, &entry->link);
    return entry;
}

static void drop_unused(lum_tile_extractor *extractor)
{
    LUM_LIST_FOR_EACH(link, &extractor->cached) {
        cached *entry = LUM_CONTAINER_OF(link, cached, link);
        if (entry->frame == extractor->frame)
            continue;
        lum_chunk_grid_release(entry->grid);
        lum_tileset_release(entry->set);
        lum_id_map_remove(&extractor->index, entry->key);
        lum_list_remove(&extractor->cached, link);
        free(entry);
    }
}

/* It lasts for the frame. Returns NULL after lum_fail. */
static lum_tileset *find_set(const extraction *work, const found_buffer *types)
{
    lum_tile_extractor *extractor = work->extractor;
    cached *entry = find_or_add(extractor, work->placed->map.types.id);
    if (!entry)
        return NULL;
    if (!entry->set || (entry->frame != extractor->frame && lum_buffer_changed_since(types->body, types->since))) {
        lum_tileset_release(entry->set);
        entry->set = lum_tileset_create(LUM_ITEMS(&types->body->values, lum_tile_type), (uint32_t)types->count);
        if (entry->set)
            entry->set->serial = ++extractor->serial;
    }
    entry->frame = extractor->frame;
    return entry->set;
}

/* The same for the chunks of a view. */
static lum_chunk_grid *find_grid(const extraction *work, const found_buffer *tiles, const lum_seen_map *seen,
                                 uint32_t level)
{
    lum_tile_extractor *extractor = work->extractor;
    const lum_tile_map *map = &work->placed->map;
    const uint64_t parts[] = { work->placed->entity.id, map->tiles.id, map->width, map->height, seen->camera, level };
    uint64_t key = 0;
    for (size_t i = 0; i < LUM_COUNT_OF(parts); i++)
        key = lum_hash_step(key, parts[i]);
    cached *entry = find_or_add(extractor, key);
    if (!entry)
        return NULL;
    const lum_chunk_request request = {
        { tiles->body, tiles->chunk_length, map->width, map->height }, level, seen->cells, entry->grid, tiles->since
    };
    lum_chunk_grid *grid = lum_chunk_grid_update(&request, &work->packet->copied_tiles);
    if (grid && grid != entry->grid)
        grid->serial = ++extractor->serial;
    lum_chunk_grid_release(entry->grid);
    entry->frame = extractor->frame;
    return entry->grid = grid;
}

static lum_plane_transform to_clip_of(const lum_view *view, const lum_transform *pose)
{
    const lum_affine place = lum_affine_from(pose);
    return lum_plane_combine(lum_plane_of_rows(view->to_clip.rows), lum_plane_of_rows(place.rows));
}

/* Those whose tiles can be in view. `to_clip` has an inverse. */
static lum_cell_range cells_in_view(const lum_tile_map *map, const lum_tileset *set, lum_plane_transform to_clip)
{
    const lum_plane_transform from_clip = lum_plane_invert(to_clip);
    const lum_tile_box reach = lum_tileset_reach(set, map);
    const double across = fabs(from_clip.xx) + fabs(from_clip.xy), up = fabs(from_clip.yx) + fabs(from_clip.yy);
    return lum_tile_cells_near(
        map,
        (lum_tile_box){ { (float)(from_clip.x - across - reach.max.x), (float)(from_clip.y - up - reach.max.y) },
                        { (float)(from_clip.x + across + reach.min.x), (float)(from_clip.y + up + reach.min.y) } });
}

/* Sets `is_overview`, and returns the level of its grid. */
static uint32_t choose_level(lum_seen_map *seen, const lum_view *view)
{
    const double view_pixels = (double)view->area.width * view->area.height;
    double cell_pixels = fabs(lum_plane_determinant(seen->to_clip)) * view_pixels / 4 *
                         fabs(lum_plane_determinant(lum_tile_lattice_transform(&seen->placed.map)));
    double columns = seen->cells.end.x - seen->cells.first.x, rows = seen->cells.end.y - seen->cells.first.y;
    seen->is_overview =
        columns * rows > MAX_SAMPLES ||
        (columns * rows > FEW_CELLS && cell_pixels < fmax(LEAST_CELL_PIXELS, view_pixels / CELLS_A_VIEW));
    uint32_t level = 0;
    for (; seen->is_overview && (columns * rows > MAX_SAMPLES || fmax(columns, rows) > MAX_OVERVIEW_SIDE ||
                                 (cell_pixels < 0.5 && fmax(columns, rows) > LUM_TILE_CHUNK_SIDE));
         level++) {
        columns /= 2;
        rows /= 2;
        cell_pixels *= 4;
    }
    return level;
}

static bool add_seen(const extraction *work, const found_buffer *tiles, lum_tileset *set, const lum_view *view)
{
    lum_seen_map seen = { *work->placed, view->camera.rank, to_clip_of(view, &work->placed->pose), .set = set };
    if (!lum_plane_has_inverse(seen.to_clip))
        return true;
    seen.cells = cells_in_view(&seen.placed.map, set, seen.to_clip);
    if (seen.cells.end.x <= seen.cells.first.x || seen.cells.end.y <= seen.cells.first.y)
        return true;
    const uint32_t level = choose_level(&seen, view);
    if (!(seen.grid = find_grid(work, tiles, &seen, level)) ||
        !lum_vector_append(&work->packet->seen_maps, &seen, sizeof seen, what))
        return false;
    atomic_fetch_add(&seen.grid->references, 1);
    atomic_fetch_add(&set->references, 1);
    if (seen.grid->highest_index && seen.grid->highest_index >= set->count)
        WARN_ONCE(work, UNKNOWN_TYPE, "has a tile of type %" PRIu32 ", which is not drawn: there are %" PRIu32 " types",
                  seen.grid->highest_index, set->count);
    return true;
}

static bool can_be_drawn(const extraction *work, const found_buffer *tiles, const found_buffer *types)
{
    const lum_tile_map *map = &work->placed->map;
    const char *flaw = lum_tile_map_flaw(map);
    if (flaw)
        WARN_ONCE(work, FLAWED_MAP, "is not drawn: %s", flaw);
    else if (!tiles->body || !types->body)
        WARN_ONCE(work, MISSING_BUFFER, "is not drawn: its %s buffer has been destroyed, or is not of %s",
                  tiles->body ? ".types" : ".tiles", tiles->body ? "LUM_TILE_TYPES" : "LUM_TILES");
    else if (tiles->count < (size_t)map->width * map->height)
        WARN_ONCE(work, SHORT_BUFFER, "is not drawn: it has %" PRIu32 " by %" PRIu32 " cells, and only %zu tiles",
                  map->width, map->height, tiles->count);
    else
        return true;
    return false;
}

static bool extract_map(const extraction *work)
{
    const lum_tile_map *map = &work->placed->map;
    const found_buffer tiles = find_buffer(work, map->tiles, LUM_TILES);
    const found_buffer types = find_buffer(work, map->types, LUM_TILE_TYPES);
    if (!can_be_drawn(work, &tiles, &types))
        return true;
    lum_tileset *set = find_set(work, &types);
    if (!set)
        return false;
    if (set->broken_animation)
        WARN_ONCE(work, BROKEN_ANIMATION, "does not animate type %" PRIu32 ": its frames go past the %" PRIu32 " types",
                  set->broken_animation - 1, set->count);
    const lum_views *views = &work->extractor->views;
    for (const lum_view *view = views->all; view < views->all + views->count; view++)
        if (view->camera.is_2d && view->layers & work->placed->layers && !add_seen(work, &tiles, set, view))
            return false;
    return true;
}

lum_status lum_tile_extract(lum_tile_extractor *extractor, lum_world *world, bool is_held, lum_packet *packet)
{
    const lum_vector *maps = &packet->setting.tile_maps;
    extractor->frame++;
    if (maps->length)
        lum_views_select(&extractor->views, packet, false, (lum_target_finder){ find_target, &extractor->targets });
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < LUM_ITEM_COUNT(maps, lum_placed_map); i++)
        is_whole = extract_map(&(extraction){ extractor, world, is_held, packet, &LUM_ITEMS(maps, lum_placed_map)[i] });
    drop_unused(extractor);
    if (!is_held) {
        extractor->versions[0] = lum_world_version_advance(world);
        extractor->versions[1] = lum_world_version_advance(world->local);
    }
    return is_whole ? LUM_OK : lum_error_status();
}

void lum_tile_extractor_free(lum_tile_extractor *extractor)
{
    extractor->frame++;
    drop_unused(extractor);
    lum_id_map_free(&extractor->index, NULL);
    lum_id_map_free(&extractor->targets, free);
    lum_id_map_free(&extractor->warned, NULL);
}
