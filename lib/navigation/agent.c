/* The system that moves agents: it checks each, takes its step over the mesh, turns it, and reports what came of it. */
#include "navigation/agent.h"

#include "navigation/navigation_state.h"
#include "physics/validate.h"

enum {
    SEARCH_BUDGET = 2048, /* nodes, for a batch in a tick; the search that passes it is finished */
    MAX_STRIDES = 64,
};

/* An agent's own components. */
typedef struct walker {
    lum_nav_agent *agent;
    lum_transform *transform;
    lum_character *character; /* or NULL */
} walker;

static bool check_settings(const lum_nav_agent *agent, const lum_crowd_member *self)
{
    return lum_check_number(".speed", agent->speed, 0, 1000) &&
           lum_check_number(".acceleration", agent->acceleration, 0, 1e6f) &&
           lum_check_number(".turn_speed", agent->turn_speed, 0, 1e6f) &&
           lum_check_number(".radius", agent->radius, 0, 100) &&
           lum_check_number(".stop_distance", agent->stop_distance, 0, LUM_PHYSICS_EXTENT) &&
           lum_check_vector("goal", self->goal, LUM_PHYSICS_EXTENT);
}

/* A game, a level or a save may have put anything in the fields that the library keeps. */
static bool check_state(const lum_nav_agent *agent)
{
    if (!lum_check_vector(".velocity", agent->velocity, LUM_MAX_SPEED) ||
        !lum_check_number(".corner_count", (float)agent->corner_count, 0, LUM_NAV_AGENT_CORNERS) ||
        !lum_check_number(".distance_beyond", agent->distance_beyond, 0, LUM_SPACE_EXTENT))
        return false;
    for (uint32_t i = 0; i < agent->corner_count; i++)
        if (!lum_check_vector(".corners", agent->corners[i], 100 * LUM_PHYSICS_EXTENT))
            return false;
    return true;
}

/* Each stride is too short to cross a wall, and ends at the nearest point of the mesh, so it slides along edges. */
static lum_nav_point walk(const lum_agent_step *step, lum_vec3a way)
{
    const float longest = step->finder->mesh->settings.radius / 2;
    const int strides = (int)lum_min(ceilf(lum_length(way) / longest), MAX_STRIDES);
    lum_nav_point at = step->ground;
    for (int i = 0; i < strides; i++) {
        const lum_vec3 stride = lum_vec3_from(lum_limit_length(way / (float)strides, longest));
        const lum_nav_point next = lum_pathfinder_locate(step->finder, lum_vec3_add(at.position, stride));
        at = next.polygon ? next : at;
    }
    return at;
}

/* Returns where it is to be after this tick. */
static lum_vec3 advance(lum_agent_step *step, const lum_crowd *crowd)
{
    lum_nav_agent *agent = step->agent;
    const lum_vec3 from = step->ground.position;
    if (!step->self->is_ignored)
        step->neighbor_count = lum_crowd_find_neighbors(crowd, step->self, agent->speed, step->neighbors);
    const lum_vec3a velocity = lum_agent_avoid(step, lum_agent_follow_path(step));
    lum_vec3 to = walk(step, velocity * step->dt).position;
    const float share = lum_agent_free_share(step, lum_level_way(from, to));
    if (share < 1)
        to = lum_vec3_lerp(from, to, share);
    agent->velocity = lum_vec3_from(lum_level_way(from, to) / step->dt);
    return to;
}

static lum_vec3 in_parent_space(const lum_crowd_member *self, lum_vec3 way)
{
    const lum_vec3 turned = lum_quat_rotate(lum_quat_inverse(self->parent_rotation), way), scale = self->parent_scale;
    const lum_vec3 local = { turned.x / scale.x, turned.y / scale.y, turned.z / scale.z };
    return lum_vec3_is_within(local, LUM_SPACE_EXTENT) ? local : (lum_vec3){ 0 };
}

/* About the world's Y. One that is only jostled keeps its heading. */
static void turn(const lum_agent_step *step, lum_transform *transform)
{
    const lum_nav_agent *agent = step->agent;
    const lum_vec3 way = agent->velocity;
    if (agent->flags & LUM_NAV_NO_TURNING || !agent->corner_count || lum_vec3_length(way) <= agent->speed / 8)
        return;
    const lum_quat parent = step->self->parent_rotation, own = lum_quat_normalize(transform->rotation);
    const lum_vec3 front = { 0, 0, agent->flags & LUM_NAV_FACES_PLUS_Z ? 1 : -1 };
    const lum_vec3 forward = lum_quat_rotate(parent, lum_quat_rotate(own, front));
    const float angle = lum_atan2(forward.z * way.x - forward.x * way.z, forward.x * way.x + forward.z * way.z);
    const float most = lum_or_default(agent->turn_speed, 10) * step->dt;
    const lum_vec3 up = lum_quat_rotate(lum_quat_inverse(parent), lum_vec3_make(0, 1, 0));
    if (fabsf(angle) > 1e-3f)
        transform->rotation = lum_quat_turn(own, up, lum_clamp(angle, -most, most));
}

/* A character may stand a little off the mesh, and walks back onto it as it goes. */
static void move(const lum_agent_step *step, const walker *parts, lum_vec3 to)
{
    const lum_nav_agent *agent = parts->agent;
    const lum_vec3 feet = step->self->feet;
    if (parts->character) {
        const bool moves = lum_vec3_length(agent->velocity) > 0;
        const float speed = moves ? lum_max(agent->speed, lum_vec3_length(agent->velocity)) : 0;
        parts->character->walk = lum_vec3_from(lum_limit_length(lum_level_way(feet, to) / step->dt, speed));
    } else if (lum_vec3_distance(feet, to) > 1e-5f) {
        const lum_vec3 way = in_parent_space(step->self, lum_vec3_subtract(to, feet));
        parts->transform->position = lum_vec3_add(parts->transform->position, way);
    }
    turn(step, parts->transform);
}

static void halt(const walker *parts)
{
    parts->agent->velocity = parts->agent->push = (lum_vec3){ 0 };
    if (parts->character && !(parts->agent->flags & LUM_NAV_MANUAL))
        parts->character->walk = (lum_vec3){ 0 };
}

static void stand_off_mesh(const walker *parts)
{
    lum_agent_end_path(parts->agent, LUM_NAV_OFF_MESH);
    halt(parts);
}

static lum_status step_on(const lum_navigation *navigation, const lum_navmesh *mesh, lum_agent_step *step,
                          const walker *parts)
{
    lum_pathfinder *finder = lum_pathfinder_take(navigation->pathfinders, navigation->source.driver, mesh);
    if (!finder)
        return lum_error_status();
    step->finder = finder;
    step->ground = lum_pathfinder_locate(finder, step->self->feet);
    if (step->ground.polygon) {
        const lum_vec3 to = advance(step, &navigation->crowd);
        if (!(parts->agent->flags & LUM_NAV_MANUAL))
            move(step, parts, to);
    } else {
        stand_off_mesh(parts);
    }
    lum_pathfinder_give_back(finder);
    return LUM_OK;
}

/* A mesh with a flaw has been reported, and is as good as empty. */
static lum_status take_step(const lum_navigation *navigation, lum_agent_step *step, const walker *parts)
{
    if (step->self->flaw)
        return lum_fail(LUM_ERROR_INVALID, "%s", step->self->flaw);
    const lum_navmesh *mesh = lum_navigation_find_mesh(navigation, parts->agent->mesh);
    if (!mesh || !check_settings(parts->agent, step->self) || !check_state(parts->agent))
        return lum_error_status();
    if (mesh->flaw.status == LUM_OK)
        return step_on(navigation, mesh, step, parts);
    stand_off_mesh(parts);
    return LUM_OK;
}

static lum_status update(lum_batch *batch, lum_entity entity, const walker *parts, int32_t *search_budget)
{
    const lum_navigation *navigation = batch->data;
    lum_nav_agent *agent = parts->agent;
    const lum_nav_status before = agent->status;
    lum_agent_step step = { .agent = agent,
                            .self = lum_crowd_find(&navigation->crowd, entity),
                            .dt = batch->dt,
                            .acceleration = lum_or_default(agent->acceleration, 20),
                            .tick = batch->tick,
                            .search_budget = search_budget };
    if (take_step(navigation, &step, parts) != LUM_OK) {
        halt(parts);
        return lum_fail(lum_error_status(), "%s cannot navigate: %s", lum_world_label(batch->world, entity).text,
                        lum_error_message());
    }
    if (agent->status == before || agent->status < LUM_NAV_ARRIVED)
        return LUM_OK;
    return lum_world_emit(batch->world, LUM_NAV_EVENT, &(lum_nav_event){ .agent = entity, .status = agent->status });
}

/* Each tick starts at another agent, so that all get a turn at the budget. One agent's failure does not stop the
 * others, and the last is the one that is reported. */
lum_status lum_agents_move(lum_batch *batch)
{
    const lum_navigation *navigation = batch->data;
    lum_nav_agent *agents = lum_batch_write(batch, LUM_NAV_AGENT);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    lum_character *characters = lum_batch_write(batch, LUM_CHARACTER);
    if (navigation->failure.status != LUM_OK || batch->dt < 1e-6f)
        return LUM_OK;
    int32_t search_budget = SEARCH_BUDGET;
    bool failed = false;
    for (size_t n = 0; n < batch->count; n++) {
        const size_t i = (batch->tick + n) % batch->count;
        const walker parts = { &agents[i], &transforms[i], characters ? &characters[i] : NULL };
        failed |= update(batch, batch->entities[i], &parts, &search_budget) != LUM_OK;
    }
    return failed ? lum_error_status() : LUM_OK;
}
