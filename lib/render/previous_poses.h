/* Where the visible entities were before the last tick, so that a frame can show them on their way. It is a copy of
 * their columns, in which only the chunks that have changed are renewed, and it is no part of the world's state. */
#pragma once

#include "animation/pose_inputs.h"
#include "render/render_math.h"
#include "world/world.h"

typedef struct lum_previous_table {
    lum_vector entities, poses;
    lum_vector inputs[LUM_POSE_INPUT_COUNT]; /* of its models' poses; empty for those that are not interpolated */
    uint32_t count;
} lum_previous_table;

/* All zeroes is empty. */
typedef struct lum_previous_poses {
    lum_vector tables; /* of lum_previous_table, by the table's index */
    lum_vector places; /* of lum_slot, by the entity's: where it was */
    uint64_t version;  /* the world's, when it was taken */
} lum_previous_poses;

/* Before the last tick of a frame. May park. */
lum_status lum_previous_poses_take(lum_previous_poses *history, lum_world *world);
void lum_previous_poses_free(lum_previous_poses *history);

/* For an entity whose row has changed. Returns NULL if it is new. */
const lum_transform *lum_previous_poses_search(const lum_previous_poses *history, lum_entity entity);

/* What one of lum_pose_input_types, which has that size, was for an entity; or NULL. */
const void *lum_previous_poses_input(const lum_previous_poses *history, lum_entity entity, size_t input, size_t size);

/* Whether it holds models, sprites, tile maps, cameras, lights or emitters. */
bool lum_table_is_shown(const lum_table *table);

/* Whether any of those that the entity has is LUM_DRAW_JUMPS. */
bool lum_entity_jumps(const lum_world *world, lum_entity entity);

/* NULL unless its entities have a place. */
static inline const lum_column *lum_pose_column(lum_table *table)
{
    return lum_table_column(table,
                            table->column_of[LUM_GLOBAL_TRANSFORM.id] ? LUM_GLOBAL_TRANSFORM.id : LUM_TRANSFORM.id);
}

static inline const lum_previous_table *lum_previous_poses_table(const lum_previous_poses *history, size_t index)
{
    static const lum_previous_table none;
    return index < LUM_ITEM_COUNT(&history->tables, lum_previous_table)
               ? &LUM_ITEMS(&history->tables, lum_previous_table)[index]
               : &none;
}

static LUM_INLINE const lum_transform *lum_previous_poses_find(const lum_previous_poses *history,
                                                               const lum_previous_table *past, uint32_t row,
                                                               lum_entity entity)
{
    if (LUM_LIKELY(row < past->count && LUM_ITEMS(&past->entities, lum_entity)[row].id == entity.id))
        return &LUM_ITEMS(&past->poses, lum_transform)[row];
    return lum_previous_poses_search(history, entity);
}

static LUM_INLINE lum_lanes lum_lanes_between(lum_lanes from, lum_lanes to, float share)
{
    return from + (to - from) * share;
}

/* The rotation goes the shorter way, and is left for lum_affine_from to normalize. */
static LUM_INLINE lum_transform lum_pose_between(const lum_transform *from, const lum_transform *to, float share)
{
    const lum_lanes old = lum_lanes_load(&from->rotation), new = lum_lanes_load(&to->rotation);
    const lum_lane_flags opposed = (lum_lane_flags)lum_lanes_total(old * new) & INT32_MIN;
    const lum_lanes place = lum_lanes_between(lum_lanes_load(&from->position), lum_lanes_load(&to->position), share);
    const lum_lanes rotation = lum_lanes_between((lum_lanes)((lum_lane_flags)old ^ opposed), new, share);
    const lum_lanes scale = lum_lanes_between(lum_lanes_load(&from->scale), lum_lanes_load(&to->scale), share);
    lum_transform between;
    between.position = lum_vec3_make(place[0], place[1], place[2]);
    memcpy(&between.rotation, &rotation, sizeof rotation);
    memcpy((char *)&between + offsetof(lum_transform, scale), &scale, sizeof scale);
    between.reserved[1] = 0;
    return between;
}
