/* Keeps the poses of the tick before, for interpolation.
 *
 * An entity is nearly always in the row that it was in. `places` is for one that is not. */
#include "render/previous_poses.h"

#include "world/checkpoint.h"
#include "world/raw_access.h"

#include <lumina/parallel.h>
#include <lumina/tile_map.h>

enum {
    CHUNKS_A_BATCH = 16
};

static const char what[] = "the poses of the last tick";

bool lum_table_is_shown(const lum_table *table)
{
    return table->column_of[LUM_MODEL.id] || table->column_of[LUM_SPRITE.id] || table->column_of[LUM_CAMERA.id] ||
           table->column_of[LUM_CAMERA_2D.id] || table->column_of[LUM_LIGHT.id] || table->column_of[LUM_PARTICLES.id] ||
           table->column_of[LUM_TILE_MAP.id];
}

bool lum_entity_jumps(const lum_world *world, lum_entity entity)
{
    const lum_model *model = lum_world_value(world, entity, LUM_MODEL.id);
    const lum_sprite *sprite = lum_world_value(world, entity, LUM_SPRITE.id);
    const lum_camera *camera = lum_world_value(world, entity, LUM_CAMERA.id);
    const lum_camera_2d *camera_2d = lum_world_value(world, entity, LUM_CAMERA_2D.id);
    const lum_light *light = lum_world_value(world, entity, LUM_LIGHT.id);
    const lum_particles *emitter = lum_world_value(world, entity, LUM_PARTICLES.id);
    const lum_tile_map *map = lum_world_value(world, entity, LUM_TILE_MAP.id);
    return LUM_DRAW_JUMPS & ((model ? model->flags : 0) | (sprite ? sprite->flags : 0) | (camera ? camera->flags : 0) |
                             (camera_2d ? camera_2d->flags : 0) | (light ? light->flags : 0) |
                             (emitter ? emitter->flags : 0) | (map ? map->flags : 0));
}

static void note_rows(lum_previous_poses *history, const lum_table *table, lum_previous_table *past, uint32_t first,
                      uint32_t end)
{
    for (uint32_t row = first; row < end; row++) {
        const lum_entity entity = LUM_ITEMS(&past->entities, lum_entity)[row] = lum_table_entities(table)[row];
        LUM_ITEMS(&history->places, lum_slot)[(uint32_t)entity.id] = (lum_slot){ .row = row, .table = table->index };
    }
}

static bool reserve_inputs(lum_table *table, lum_previous_table *past)
{
    for (size_t i = 0; i < LUM_POSE_INPUT_COUNT; i++) {
        const lum_column *column = lum_table_column(table, lum_pose_input_types[i].component.id);
        const size_t size = column && lum_pose_input_types[i].interpolate ? table->count * column->type->size : 0;
        if (!lum_vector_reserve(&past->inputs[i], size, what))
            return false;
        past->inputs[i].length = size;
    }
    return true;
}

static void renew_chunk(lum_vector *copy, const lum_column *column, uint32_t first, uint32_t end, bool is_stale,
                        uint64_t since)
{
    const size_t size = column->type->size;
    if (is_stale || lum_column_changed_since(column, first / LUM_CHUNK_ROWS, since))
        memcpy(copy->bytes + first * size, lum_column_value(column, first), (end - first) * size);
}

typedef struct renewal {
    lum_previous_poses *history;
    lum_table *table;
    lum_previous_table *past;
} renewal;

static lum_status renew_chunks(void *data, size_t first_chunk, size_t end_chunk)
{
    const renewal *work = data;
    lum_table *table = work->table;
    lum_previous_table *past = work->past;
    const uint64_t since = work->history->version;
    for (size_t chunk = first_chunk; chunk < end_chunk; chunk++) {
        const uint32_t first = (uint32_t)chunk * LUM_CHUNK_ROWS, end = LUM_MIN(first + LUM_CHUNK_ROWS, table->count);
        const bool reordered = end > past->count || lum_column_changed_since(&table->columns[0], chunk, since);
        if (reordered)
            note_rows(work->history, table, past, first, end);
        renew_chunk(&past->poses, lum_pose_column(table), first, end, reordered, since);
        for (size_t i = 0; i < LUM_POSE_INPUT_COUNT; i++)
            if (past->inputs[i].length)
                renew_chunk(&past->inputs[i], lum_table_column(table, lum_pose_input_types[i].component.id), first, end,
                            reordered, since);
    }
    return LUM_OK;
}

static bool is_current(const renewal *work)
{
    const uint64_t since = work->history->version;
    bool is_same = work->table->count <= work->past->count &&
                   lum_versions_latest(&work->table->columns[0].versions) <= since &&
                   lum_versions_latest(&lum_pose_column(work->table)->versions) <= since;
    for (size_t i = 0; is_same && i < LUM_POSE_INPUT_COUNT; i++) {
        const lum_column *column = lum_table_column(work->table, lum_pose_input_types[i].component.id);
        is_same = !column || lum_versions_latest(&column->versions) <= since;
    }
    return is_same;
}

static bool renew(lum_scheduler *scheduler, renewal work)
{
    const uint32_t count = work.table->count;
    const size_t chunks = lum_chunks_for(count);
    if (!lum_vector_reserve(&work.past->entities, count * sizeof(lum_entity), what) ||
        !lum_vector_reserve(&work.past->poses, count * sizeof(lum_transform), what) ||
        !reserve_inputs(work.table, work.past))
        return false;
    if (!is_current(&work) &&
        (chunks < 2 * (size_t)CHUNKS_A_BATCH
             ? renew_chunks(&work, 0, chunks)
             : lum_parallel_for(scheduler, LUM_FOR(.name = "remember poses", .count = chunks,
                                                   .min_batch = CHUNKS_A_BATCH, .run = renew_chunks, .data = &work))) !=
            LUM_OK)
        return false;
    work.past->count = count;
    return true;
}

lum_status lum_previous_poses_take(lum_previous_poses *history, lum_world *world)
{
    const size_t size = lum_world_table_end(world) * sizeof(lum_previous_table);
    if (!lum_vector_reserve(&history->tables, size, what) ||
        !lum_vector_reserve(&history->places, lum_world_entity_end(world) * sizeof(lum_slot), what))
        return lum_error_status();
    history->tables.length = LUM_MAX(history->tables.length, size); /* a load may leave fewer tables */
    history->places.length = lum_world_entity_end(world) * sizeof(lum_slot);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&history->tables, lum_previous_table); i++) {
        lum_table *table = i < lum_world_table_end(world) ? lum_world_table(world, i) : NULL;
        lum_previous_table *past = &LUM_ITEMS(&history->tables, lum_previous_table)[i];
        if (!table || !lum_table_is_shown(table) || !lum_pose_column(table))
            past->count = 0;
        else if (!renew(world->scheduler, (renewal){ history, table, past }))
            return lum_error_status();
    }
    history->version = lum_world_version_advance(world);
    return LUM_OK;
}

void lum_previous_poses_free(lum_previous_poses *history)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&history->tables, lum_previous_table); i++) {
        lum_previous_table *past = &LUM_ITEMS(&history->tables, lum_previous_table)[i];
        lum_vector_free(&past->entities);
        lum_vector_free(&past->poses);
        for (size_t k = 0; k < LUM_POSE_INPUT_COUNT; k++)
            lum_vector_free(&past->inputs[k]);
    }
    lum_vector_free(&history->tables);
    lum_vector_free(&history->places);
    history->version = 0;
}

/* Returns NULL if the entity is new. */
static const lum_previous_table *find_row(const lum_previous_poses *history, lum_entity entity, uint32_t *row)
{
    if ((uint32_t)entity.id >= LUM_ITEM_COUNT(&history->places, lum_slot))
        return NULL;
    const lum_slot place = LUM_ITEMS(&history->places, lum_slot)[(uint32_t)entity.id];
    const lum_previous_table *past = lum_previous_poses_table(history, place.table);
    *row = place.row;
    return place.row < past->count && LUM_ITEMS(&past->entities, lum_entity)[place.row].id == entity.id ? past : NULL;
}

const lum_transform *lum_previous_poses_search(const lum_previous_poses *history, lum_entity entity)
{
    uint32_t row;
    const lum_previous_table *past = find_row(history, entity, &row);
    return past ? &LUM_ITEMS(&past->poses, lum_transform)[row] : NULL;
}

const void *lum_previous_poses_input(const lum_previous_poses *history, lum_entity entity, size_t input, size_t size)
{
    uint32_t row;
    const lum_previous_table *past = find_row(history, entity, &row);
    return past && past->inputs[input].length ? past->inputs[input].bytes + row * size : NULL;
}
