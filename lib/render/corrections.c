/* Works out the error offsets that hide a rollback's corrections, and lets them decay.
 *
 * An offset is the difference between where an entity would have been drawn and where the corrected world has it. A
 * frame shows the world on its way through the last tick, so the difference is taken on both sides of that tick and
 * interpolated too. The later one alone would overshoot, by as much as the whole error.
 *
 * An error is a teleport, and is not smoothed, if it is longer than half the height of the view in 2D, where a unit may
 * be a pixel or a metre, or than `longest_error_3d` in 3D. */
#include "render/corrections.h"

#include "world/checkpoint.h"
#include "world/hierarchy.h"
#include "world/raw_access.h"

#include <lumina/scene.h>
#include <lumina/tile_map.h>

static const char what[] = "the smoothing of corrections";

static const float half_life = 0.05f;    /* in seconds */
static const float longest_error_3d = 8; /* in metres */
static const float negligible = 1e-4f;   /* as a share of the longest error, and as the sine of half an angle */

/* In the world's space. The rotation is about the entity's own position. */
typedef struct pose_error {
    lum_vec3 position;
    lum_quat rotation;
} pose_error;

typedef struct offset {
    lum_entity entity;
    uint64_t serial;
    uint64_t tick;            /* the one that was corrected */
    pose_error before, after; /* that tick */
    float longest;            /* a longer error is a teleport */
} offset;

static pose_error error_of(const lum_transform *drawn, const lum_transform *actual)
{
    const lum_quat turn =
        lum_quat_multiply(lum_quat_normalize(drawn->rotation), lum_quat_inverse(lum_quat_normalize(actual->rotation)));
    return (pose_error){ lum_vec3_subtract(drawn->position, actual->position), turn };
}

static pose_error error_between(pose_error from, pose_error to, float share)
{
    return (pose_error){ lum_vec3_lerp(from.position, to.position, share),
                         lum_quat_slerp(from.rotation, to.rotation, share) };
}

static void add_error(lum_transform *pose, pose_error error)
{
    pose->position = lum_vec3_add(pose->position, error.position);
    pose->rotation = lum_quat_multiply(error.rotation, lum_quat_normalize(pose->rotation));
}

/* False for an error that is not a number. */
static bool is_within(const offset *own, float length)
{
    return lum_vec3_length(own->before.position) <= length && lum_vec3_length(own->after.position) <= length;
}

static bool is_turned(lum_quat rotation)
{
    return lum_vec3_length(lum_vec3_make(rotation.x, rotation.y, rotation.z)) > negligible;
}

static bool is_negligible(const offset *own)
{
    return is_within(own, own->longest * negligible) && !is_turned(own->before.rotation) &&
           !is_turned(own->after.rotation);
}

/* The offset of whichever entity has had this one's index, or NULL. */
static offset *offset_at(const lum_corrections *corrections, lum_entity entity)
{
    const uint32_t index = (uint32_t)entity.id;
    if (index >= LUM_ITEM_COUNT(&corrections->places, uint32_t))
        return NULL;
    const uint32_t place = LUM_ITEMS(&corrections->places, uint32_t)[index];
    if (place >= LUM_ITEM_COUNT(&corrections->offsets, offset))
        return NULL;
    offset *found = &LUM_ITEMS(&corrections->offsets, offset)[place];
    return (uint32_t)found->entity.id == index ? found : NULL;
}

static bool is_current(const offset *own, const lum_world *world)
{
    return own->serial == lum_world_serial_of(world, own->entity) && !lum_entity_jumps(world, own->entity);
}

/* Returns whether the entity has one. */
static bool add_offset(const lum_corrections *corrections, const lum_world *world, lum_entity entity, uint64_t tick,
                       float share, lum_transform *pose)
{
    const offset *own = offset_at(corrections, entity);
    if (!own || own->entity.id != entity.id || !is_current(own, world))
        return false;
    add_error(pose, own->tick == tick && share < 1 ? error_between(own->before, own->after, share) : own->after);
    return true;
}

/* Where the entity is drawn on the mispredicted timeline. Returns false if it is not there. */
static bool find_mispredicted(const lum_corrections *corrections, const lum_world *world, lum_entity entity,
                              float share, lum_transform *pose)
{
    const lum_transform *after = lum_previous_poses_search(&corrections->after, entity);
    if (!after || LUM_ITEMS(&corrections->serials, uint64_t)[(uint32_t)entity.id] != lum_world_serial_of(world, entity))
        return false;
    const lum_transform *before = share < 1 && corrections->has_before && !lum_entity_jumps(world, entity)
                                      ? lum_previous_poses_search(&corrections->before, entity)
                                      : NULL;
    *pose = before ? lum_pose_between(before, after, share) : *after;
    pose->rotation = lum_quat_normalize(pose->rotation);
    add_offset(corrections, world, entity, corrections->tick, share, pose);
    return true;
}

static void note_serials(lum_corrections *corrections, const lum_world *world, const lum_table *table)
{
    const lum_entity *entities = lum_table_entities(table);
    for (uint32_t first = 0; first < table->count; first += LUM_CHUNK_ROWS) {
        if (!lum_column_changed_since(&table->columns[0], first / LUM_CHUNK_ROWS, corrections->after.version))
            continue;
        for (uint32_t row = first; row < LUM_MIN(first + LUM_CHUNK_ROWS, table->count); row++)
            LUM_ITEMS(&corrections->serials, uint64_t)
        [(uint32_t)entities[row].id] = lum_world_serial_of(world, entities[row]);
    }
}

lum_status lum_corrections_begin(lum_corrections *corrections, lum_world *world, lum_previous_poses *history,
                                 float share)
{
    const size_t entity_end = lum_world_entity_end(world);
    corrections->is_open = false;
    if (!lum_vector_reserve(&corrections->serials, entity_end * sizeof(uint64_t), what) ||
        !lum_vector_reserve(&corrections->places, entity_end * sizeof(uint32_t), what))
        return lum_error_status();
    corrections->places.length = LUM_MAX(corrections->places.length, entity_end * sizeof(uint32_t));
    for (size_t i = 0; i < lum_world_table_count(world); i++)
        if (lum_table_is_shown(lum_world_table_in_order(world, i)))
            note_serials(corrections, world, lum_world_table_in_order(world, i));
    if (lum_previous_poses_take(&corrections->after, world) != LUM_OK)
        return lum_error_status();
    if (history) {
        const lum_previous_poses stale = corrections->before;
        corrections->before = *history;
        *history = stale;
    }
    corrections->has_before = history;
    corrections->share = share;
    corrections->tick = lum_world_tick(world);
    corrections->is_open = true;
    return LUM_OK;
}

/* An offset that is not wanted gets a serial that no entity has, and goes at the next decay. */
static bool set_offset(lum_corrections *corrections, const lum_world *world, const offset *wanted)
{
    offset *own = offset_at(corrections, wanted->entity);
    if (is_negligible(wanted) || !is_within(wanted, wanted->longest) || lum_entity_jumps(world, wanted->entity)) {
        if (own)
            own->serial = UINT64_MAX;
        return true;
    }
    if (!own) {
        LUM_ITEMS(&corrections->places, uint32_t)
        [(uint32_t)wanted->entity.id] = (uint32_t)LUM_ITEM_COUNT(&corrections->offsets, offset);
        own = LUM_PUSH(&corrections->offsets, offset, what);
    }
    if (own)
        *own = *wanted;
    return own;
}

static bool is_same_pose(const lum_transform *a, const lum_transform *b)
{
    const lum_lane_flags same = lum_lanes_load(&a->rotation) == lum_lanes_load(&b->rotation);
    return a->position.x == b->position.x && a->position.y == b->position.y && a->position.z == b->position.z &&
           same[0] && same[1] && same[2] && same[3];
}

/* Returns false after lum_fail. */
static bool correct_entity(lum_corrections *corrections, const lum_world *world, const lum_previous_poses *history,
                           lum_entity entity, const lum_transform *after, float longest)
{
    const lum_transform *old_after = lum_previous_poses_search(&corrections->after, entity);
    const lum_transform *old_before = history ? lum_previous_poses_search(&corrections->before, entity) : NULL;
    const lum_transform *before = old_before ? lum_previous_poses_search(history, entity) : NULL;
    lum_transform drawn;
    if (!old_after || (is_same_pose(old_after, after) && (!before || is_same_pose(old_before, before))) ||
        !find_mispredicted(corrections, world, entity, 1, &drawn))
        return true;
    offset wanted = { entity, lum_world_serial_of(world, entity), corrections->tick, .longest = longest };
    wanted.before = wanted.after = error_of(&drawn, after);
    if (before && find_mispredicted(corrections, world, entity, 0, &drawn))
        wanted.before = error_of(&drawn, before);
    return set_offset(corrections, world, &wanted);
}

static float longest_error_in(const lum_corrections *corrections, const lum_table *table)
{
    const bool is_2d =
        table->column_of[LUM_SPRITE.id] || table->column_of[LUM_CAMERA_2D.id] || table->column_of[LUM_TILE_MAP.id];
    return is_2d ? corrections->longest_error_2d : longest_error_3d;
}

static bool correct_table(lum_corrections *corrections, const lum_world *world, const lum_previous_poses *history,
                          lum_table *table)
{
    const lum_column *poses = lum_pose_column(table);
    const float longest = longest_error_in(corrections, table);
    for (uint32_t first = 0; poses && first < table->count; first += LUM_CHUNK_ROWS) {
        if (!lum_column_changed_since(poses, first / LUM_CHUNK_ROWS, corrections->after.version))
            continue;
        for (uint32_t row = first; row < LUM_MIN(first + LUM_CHUNK_ROWS, table->count); row++)
            if (!correct_entity(corrections, world, history, lum_table_entities(table)[row],
                                &LUM_ITEMS(&poses->values, lum_transform)[row], longest))
                return false;
    }
    return true;
}

lum_status lum_corrections_end(lum_corrections *corrections, const lum_world *world, const lum_previous_poses *history)
{
    const bool has_caught_up = corrections->is_open && corrections->tick == lum_world_tick(world);
    corrections->is_open = false;
    for (size_t i = 0; has_caught_up && i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        if (lum_table_is_shown(table) &&
            !correct_table(corrections, world, corrections->has_before ? history : NULL, table))
            return lum_error_status();
    }
    return LUM_OK;
}

/* The tick is drawn from the pose before the correction, so only its end needs the new error. */
static bool add_to_offset(lum_corrections *corrections, const lum_world *world, lum_entity entity, pose_error error,
                          float longest)
{
    const offset *old = offset_at(corrections, entity);
    const pose_error kept = old && old->entity.id == entity.id && is_current(old, world)
                                ? old->after
                                : (pose_error){ .rotation = LUM_QUAT_IDENTITY };
    const pose_error sum = { lum_vec3_add(kept.position, error.position),
                             lum_quat_multiply(kept.rotation, error.rotation) };
    return set_offset(
        corrections, world,
        &(offset){ entity, lum_world_serial_of(world, entity), lum_world_tick(world), kept, sum, longest });
}

lum_status lum_corrections_add(lum_corrections *corrections, const lum_world *world, lum_entity root,
                               const lum_transform *before, const lum_transform *after)
{
    const size_t size = LUM_MAX(corrections->places.length, lum_world_entity_end(world) * sizeof(uint32_t));
    const lum_transform *now = lum_world_value(world, root, LUM_TRANSFORM.id);
    if (!lum_vector_reserve(&corrections->places, size, what))
        return lum_error_status();
    corrections->places.length = size;
    const pose_error of_root = error_of(before, after);
    for (lum_entity entity = root; now && entity.id; entity = lum_family_next(world, entity, root)) {
        const lum_table *table = lum_world_table_of(world, entity);
        const lum_transform *global =
            entity.id == root.id ? now : lum_world_value(world, entity, LUM_GLOBAL_TRANSFORM.id);
        const lum_vec3 arm = lum_vec3_subtract(global->position, now->position);
        const lum_vec3 swing = lum_vec3_subtract(lum_quat_rotate(of_root.rotation, arm), arm);
        if (!add_to_offset(corrections, world, entity,
                           (pose_error){ lum_vec3_add(of_root.position, swing), of_root.rotation },
                           longest_error_in(corrections, table)))
            return lum_error_status();
    }
    return LUM_OK;
}

bool lum_corrections_are_pending(const lum_corrections *corrections, const lum_world *world)
{
    return corrections->is_open && lum_world_tick(world) <= corrections->tick;
}

void lum_corrections_decay(lum_corrections *corrections, const lum_world *world, float seconds)
{
    corrections->is_open = lum_corrections_are_pending(corrections, world);
    if (corrections->is_open || !corrections->offsets.length)
        return;
    const pose_error none = { .rotation = LUM_QUAT_IDENTITY };
    const float left = exp2f(-seconds / half_life);
    offset *offsets = LUM_ITEMS(&corrections->offsets, offset);
    uint32_t kept = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&corrections->offsets, offset); i++) {
        offset own = offsets[i];
        own.after = error_between(none, own.after, left);
        own.before = own.tick == lum_world_tick(world) ? error_between(none, own.before, left) : own.after;
        if (is_negligible(&own) || !is_current(&own, world))
            continue;
        LUM_ITEMS(&corrections->places, uint32_t)[(uint32_t)own.entity.id] = kept;
        offsets[kept++] = own;
    }
    corrections->offsets.length = kept * sizeof(offset);
}

void lum_corrections_cancel(lum_corrections *corrections)
{
    corrections->is_open = false;
    corrections->offsets.length = 0;
}

void lum_corrections_free(lum_corrections *corrections)
{
    lum_vector_free(&corrections->offsets);
    lum_vector_free(&corrections->places);
    lum_id_map_free(&corrections->chunks, NULL);
    lum_previous_poses_free(&corrections->before);
    lum_previous_poses_free(&corrections->after);
    lum_vector_free(&corrections->serials);
}

static uint64_t chunk_id(const lum_table *table, size_t chunk)
{
    return (uint64_t)table->index << 32 | chunk;
}

/* Returns false after lum_fail. */
static bool note_chunk(lum_corrections *corrections, const lum_world *world, lum_entity entity)
{
    const lum_table *found = lum_world_table_of(world, entity);
    lum_table *table = found ? lum_world_table(world, found->index) : NULL;
    const lum_column *poses = table ? lum_pose_column(table) : NULL;
    if (!poses)
        return true;
    const lum_transform *pose = lum_world_value(world, entity, poses->type->id);
    const uint64_t id = chunk_id(table, (size_t)(pose - LUM_ITEMS(&poses->values, lum_transform)) / LUM_CHUNK_ROWS);
    return lum_id_map_find(&corrections->chunks, id) || lum_id_map_add(&corrections->chunks, id, table, what);
}

lum_status lum_corrections_find_chunks(lum_corrections *corrections, const lum_world *world)
{
    lum_id_map_free(&corrections->chunks, NULL);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&corrections->offsets, offset); i++)
        if (!note_chunk(corrections, world, LUM_ITEMS(&corrections->offsets, offset)[i].entity))
            return lum_error_status();
    return LUM_OK;
}

bool lum_corrections_affect_chunk(const lum_corrections *corrections, const lum_table *table, uint32_t chunk)
{
    return lum_id_map_find(&corrections->chunks, chunk_id(table, chunk));
}

bool lum_corrections_apply(const lum_corrections *corrections, const lum_world *world, lum_entity entity, float share,
                           lum_transform *pose)
{
    return lum_corrections_are_pending(corrections, world)
               ? find_mispredicted(corrections, world, entity, corrections->share, pose)
               : add_offset(corrections, world, entity, lum_world_tick(world), share, pose);
}
