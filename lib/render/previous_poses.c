/* Keeps the poses of the tick before, for interpolation.
 *
 * An entity is nearly always in the row that it was in. `places` is for one that is not. */
#include "render/previous_poses.h"

#include "world/checkpoint.h"
#include "world/raw_access.h"

#include <lumina/scene.h>

static const char what[] = "the poses of the last tick";

bool lum_table_is_shown(const lum_table *table)
{
    return table->column_of[LUM_MODEL.id] || table->column_of[LUM_SPRITE.id] || table->column_of[LUM_CAMERA.id] ||
           table->column_of[LUM_CAMERA_2D.id] || table->column_of[LUM_LIGHT.id];
}

bool lum_entity_jumps(const lum_world *world, lum_entity entity)
{
    const lum_model *model = lum_world_value(world, entity, LUM_MODEL.id);
    const lum_sprite *sprite = lum_world_value(world, entity, LUM_SPRITE.id);
    const lum_camera *camera = lum_world_value(world, entity, LUM_CAMERA.id);
    const lum_camera_2d *camera_2d = lum_world_value(world, entity, LUM_CAMERA_2D.id);
    const lum_light *light = lum_world_value(world, entity, LUM_LIGHT.id);
    return LUM_DRAW_JUMPS & ((model ? model->flags : 0) | (sprite ? sprite->flags : 0) | (camera ? camera->flags : 0) |
                             (camera_2d ? camera_2d->flags : 0) | (light ? light->flags : 0));
}

static void note_rows(lum_previous_poses *history, const lum_table *table, lum_previous_table *past, uint32_t first,
                      uint32_t end)
{
    for (uint32_t row = first; row < end; row++) {
        const lum_entity entity = LUM_ITEMS(&past->entities, lum_entity)[row] = lum_table_entities(table)[row];
        LUM_ITEMS(&history->places, lum_slot)[(uint32_t)entity.id] = (lum_slot){ .row = row, .table = table->index };
    }
}

static bool renew(lum_previous_poses *history, lum_table *table, lum_previous_table *past)
{
    const lum_column *poses = lum_pose_column(table);
    if (!lum_vector_reserve(&past->entities, table->count * sizeof(lum_entity), what) ||
        !lum_vector_reserve(&past->poses, table->count * sizeof(lum_transform), what))
        return false;
    for (uint32_t first = 0; first < table->count; first += LUM_CHUNK_ROWS) {
        const uint32_t end = LUM_MIN(first + LUM_CHUNK_ROWS, table->count), chunk = first / LUM_CHUNK_ROWS;
        const bool reordered =
            end > past->count || lum_column_changed_since(&table->columns[0], chunk, history->version);
        if (reordered)
            note_rows(history, table, past, first, end);
        if (reordered || lum_column_changed_since(poses, chunk, history->version))
            memcpy(LUM_ITEMS(&past->poses, lum_transform) + first, lum_column_value(poses, first),
                   (end - first) * sizeof(lum_transform));
    }
    past->count = table->count;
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
        else if (!renew(history, table, past))
            return lum_error_status();
    }
    history->version = lum_world_version_advance(world);
    return LUM_OK;
}

void lum_previous_poses_free(lum_previous_poses *history)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&history->tables, lum_previous_table); i++) {
        lum_vector_free(&LUM_ITEMS(&history->tables, lum_previous_table)[i].entities);
        lum_vector_free(&LUM_ITEMS(&history->tables, lum_previous_table)[i].poses);
    }
    lum_vector_free(&history->tables);
    lum_vector_free(&history->places);
    history->version = 0;
}

const lum_transform *lum_previous_poses_search(const lum_previous_poses *history, lum_entity entity)
{
    if ((uint32_t)entity.id >= LUM_ITEM_COUNT(&history->places, lum_slot))
        return NULL;
    const lum_slot place = LUM_ITEMS(&history->places, lum_slot)[(uint32_t)entity.id];
    const lum_previous_table *past = lum_previous_poses_table(history, place.table);
    return place.row < past->count && LUM_ITEMS(&past->entities, lum_entity)[place.row].id == entity.id
               ? &LUM_ITEMS(&past->poses, lum_transform)[place.row]
               : NULL;
}
