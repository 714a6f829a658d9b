/* Finds what each agent sees and hears.
 *
 * Each batch gathers its agents' senses into probes, searches the index with them, and writes the results back. A group
 * of agents goes through each step together, so that their cache misses overlap. */
#include "spatial/perception.h"

#include "spatial/octree_search.h"
#include "spatial/world_pose.h"

#include <inttypes.h>

enum {
    GROUP_SIZE = 16,
    MOST_CANDIDATES = 256, /* that an agent looks at, when nearer ones are hidden */
};

_Static_assert(sizeof(lum_senses) == 48 && sizeof(lum_perception) == 256, "modules compile these sizes in");
_Static_assert((int)LUM_SENSE_SIGHT == LUM_PROBE_CONE && (int)LUM_SENSE_HEARING == LUM_PROBE_BALL, "one is the other");

typedef struct agent {
    lum_entity entity;
    lum_probe probe;
    lum_vec3 eye;
    uint32_t blocking_layers;
    size_t attention, found;
    lum_rank ranks[LUM_MAX_PERCEIVED + 1]; /* it may find itself */
} agent;

static uint32_t layers_of(float range, uint32_t layers)
{
    return range == 0 ? 0 : layers ? layers : UINT32_MAX;
}

static lum_status check_senses(const lum_senses *senses, lum_entity entity)
{
    if (!(senses->sight_range >= 0 && senses->field_of_view >= 0 && senses->hearing_range >= 0))
        return lum_fail(LUM_ERROR_INVALID,
                        "entity %#" PRIx64 " has .sight_range %g, .field_of_view %g and .hearing_range %g; each must "
                        "be 0 or more",
                        entity.id, senses->sight_range, senses->field_of_view, senses->hearing_range);
    if (senses->attention > LUM_MAX_PERCEIVED)
        return lum_fail(LUM_ERROR_LIMIT, "entity %#" PRIx64 " has .attention %" PRIu32 "; the limit is %d", entity.id,
                        senses->attention, LUM_MAX_PERCEIVED);
    return LUM_OK;
}

/* On failure the agent is left with no attention. */
static lum_status gather(agent *self, lum_entity entity, const lum_senses *senses, const lum_transform *pose)
{
    self->entity = entity;
    self->attention = 0;
    self->probe = (lum_probe){
        .center = pose->position,
        .ball = { senses->hearing_range * senses->hearing_range,
                  layers_of(senses->hearing_range, senses->hearing_layers) },
        .cone = { senses->sight_range * senses->sight_range, layers_of(senses->sight_range, senses->sight_layers) },
    };
    const lum_status status = check_senses(senses, entity);
    if (status != LUM_OK)
        return status;
    if (!lum_position_is_valid(pose->position))
        return lum_position_refuse(pose->position, "entity %#" PRIx64, entity.id);
    if (!lum_probe_aim(&self->probe, lum_quat_rotate(pose->rotation, lum_vec3_make(0, 0, -1)),
                       senses->field_of_view != 0 ? senses->field_of_view : INFINITY))
        return lum_fail(LUM_ERROR_INVALID, "entity %#" PRIx64 " faces nowhere: its rotation is (%g %g %g %g)",
                        entity.id, pose->rotation.x, pose->rotation.y, pose->rotation.z, pose->rotation.w);
    self->eye = lum_vec3_add(pose->position, lum_quat_rotate(pose->rotation, lum_vec3_make(0, senses->eye_height, 0)));
    self->blocking_layers = senses->blocking_layers ? senses->blocking_layers : UINT32_MAX;
    self->attention = senses->attention ? senses->attention : LUM_MAX_PERCEIVED;
    return LUM_OK;
}

static void process(agent *self, const lum_space *space)
{
    self->found = self->attention ? lum_search_nearest(space, &self->probe, self->ranks, self->attention + 1) : 0;
    for (size_t i = 0; i < self->found; i++)
        __builtin_prefetch(lum_space_site(space, lum_rank_index(self->ranks[i])));
}

static void take_in(const agent *self, const lum_space *space, const lum_occlusion *sight, const lum_rank *ranks,
                    size_t found, lum_perception *perception)
{
    uint32_t count = perception->count;
    for (size_t i = 0; i < found && count < self->attention; i++) {
        const lum_site *site = lum_space_site(space, lum_rank_index(ranks[i]));
        if (site->entity.id == self->entity.id)
            continue;
        unsigned senses = lum_probe_parts(&self->probe, site);
        if (sight && senses & LUM_SENSE_SIGHT &&
            sight->is_blocked(sight, self->entity, self->eye, site->entity, site->position, self->blocking_layers) &&
            !(senses &= ~(unsigned)LUM_SENSE_SIGHT))
            continue;
        perception->entities[count] = site->entity;
        perception->distances[count] = sqrtf(lum_rank_square(ranks[i]));
        perception->senses[count++] = (uint8_t)senses;
    }
    perception->count = count;
}

static void write_back(const agent *self, const lum_space *space, const lum_occlusion *sight,
                       lum_perception *perception)
{
    static const lum_perception nothing;
    *perception = nothing;
    take_in(self, space, sight, self->ranks, self->found, perception);
    if (perception->count == self->attention || self->found <= self->attention)
        return;
    lum_rank more[MOST_CANDIDATES];
    const size_t found = lum_search_nearest(space, &self->probe, more, MOST_CANDIDATES);
    take_in(self, space, sight, more + self->found, found - self->found, perception);
}

/* An agent that lacks the component gets it at the end of the stage. */
static lum_status deliver(const agent *self, const lum_space *space, lum_world *world)
{
    lum_perception first;
    write_back(self, space, world->sight, &first);
    return lum_entity_set(world, self->entity, LUM_PERCEPTION, &first);
}

/* One agent's failure does not stop the others. The last is the one that is reported. */
lum_status lum_perceive(lum_batch *batch)
{
    const lum_space *space = lum_world_space(batch->world);
    const lum_senses *senses = lum_batch_read(batch, LUM_SENSES);
    const lum_transform *transforms = lum_batch_read(batch, LUM_TRANSFORM);
    const lum_family *families = lum_batch_read(batch, LUM_FAMILY);
    lum_perception *perceptions = lum_batch_write(batch, LUM_PERCEPTION);
    bool failed = !space;
    agent group[GROUP_SIZE];
    for (size_t first = 0; space && first < batch->count; first += GROUP_SIZE) {
        const size_t count = LUM_MIN(batch->count - first, GROUP_SIZE);
        for (size_t i = 0, row = first; i < count; i++, row++) {
            const lum_transform pose =
                families ? lum_pose_of(batch->world, &transforms[row], &families[row]) : transforms[row];
            failed |= gather(&group[i], batch->entities[row], &senses[row], &pose) != LUM_OK;
        }
        for (size_t i = 0; i < count; i++)
            process(&group[i], space);
        for (size_t i = 0; i < count; i++) {
            if (perceptions)
                write_back(&group[i], space, batch->world->sight, &perceptions[first + i]);
            else
                failed |= deliver(&group[i], space, batch->world) != LUM_OK;
        }
    }
    return failed ? lum_error_status() : LUM_OK;
}
