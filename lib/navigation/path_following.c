/* Plans an agent's path, keeps the next few corners of it, and steers for the first.
 *
 * It plans again when its goal or the mesh has changed, when the corners run out, and when it has been pushed out of
 * sight of the next. Searches are rationed by the nodes that they visit, so a door that opens on thousands of agents
 * costs them a few ticks on their old paths, and costs no tick much. */
#include "navigation/agent.h"

#include "world/defaults.h"

enum {
    TICKS_BETWEEN_LOOKS = 8, /* along the path, while its next corner is far */
    NEAR_IN_RADII = 4,
    SEARCH_OVERHEAD = 16, /* what a search costs besides, in nodes */
};

/* A goal counts as moved when that is by this share of the way to it, or by the default stop distance. */
static const float goal_tolerance = 0.1f, default_stop_distance = 0.05f;

static float stop_distance_of(const lum_nav_agent *agent)
{
    return lum_or_default(agent->stop_distance, default_stop_distance);
}

void lum_agent_end_path(lum_nav_agent *agent, lum_nav_status status)
{
    agent->status = status;
    agent->corner_count = 0;
    agent->distance_beyond = agent->stuck_time = 0;
    memset(agent->corners, 0, sizeof agent->corners);
    if (status == LUM_NAV_IDLE || status == LUM_NAV_OFF_MESH)
        agent->planned_mesh = 0, agent->distance = 0;
}

/* A corner is a vertex of the mesh, past which lines of sight would only graze. It moves half a cell out. */
static lum_vec3 rounded_corner(const lum_agent_step *step, const lum_vec3 *corner)
{
    const lum_vec3a outward =
        lum_normalize(lum_level_way(corner[-1], *corner)) + lum_normalize(lum_level_way(corner[1], *corner));
    const lum_vec3a shift = lum_normalize(outward) * (step->finder->mesh->settings.cell_size / 2);
    const lum_nav_point moved = lum_pathfinder_locate(step->finder, lum_vec3_add(*corner, lum_vec3_from(shift)));
    return moved.polygon ? moved.position : *corner;
}

static void plan(const lum_agent_step *step)
{
    lum_nav_agent *agent = step->agent;
    const lum_corner_list path = lum_pathfinder_search(step->finder, step->ground, step->self->goal);
    const uint32_t last = LUM_MIN(path.count - 1, LUM_NAV_AGENT_CORNERS);
    *step->search_budget -= (int32_t)path.cost + SEARCH_OVERHEAD;
    memset(agent->corners, 0, sizeof agent->corners);
    agent->corners[0] = path.corners[0];
    for (uint32_t i = 1; i <= last; i++)
        agent->corners[i - 1] = i + 1 < path.count ? rounded_corner(step, &path.corners[i]) : path.corners[i];
    agent->corner_count = LUM_MAX(last, 1);
    agent->distance_beyond = lum_path_length(path.corners + last, path.count - last);
    agent->status = path.is_complete ? LUM_NAV_MOVING : LUM_NAV_UNREACHABLE;
    agent->planned_goal = step->self->goal;
    agent->planned_mesh = step->finder->mesh->digest;
}

static bool has_new_goal(const lum_agent_step *step)
{
    const lum_nav_agent *agent = step->agent;
    const float way = lum_vec3_distance(step->ground.position, step->self->goal);
    return !agent->planned_mesh || lum_vec3_distance(agent->planned_goal, step->self->goal) >
                                       lum_max(goal_tolerance * way, default_stop_distance);
}

/* One that has come to the end of its path sets out again only from well away, so that a crowd can settle. */
static bool has_strayed(const lum_agent_step *step)
{
    const float way = lum_vec3_distance(step->ground.position, step->agent->planned_goal);
    return way > step->agent->least_distance + 2 * NEAR_IN_RADII * step->self->radius;
}

static void drop_corner(lum_nav_agent *agent)
{
    memmove(agent->corners, agent->corners + 1, --agent->corner_count * sizeof *agent->corners);
    agent->corners[agent->corner_count] = (lum_vec3){ 0 };
}

/* Drops the corners that it can cut. Returns false if it has lost sight of the next. */
static bool look_ahead(const lum_agent_step *step)
{
    lum_nav_agent *agent = step->agent;
    const lum_nav_mesh *settings = &step->finder->mesh->settings;
    const bool is_due = (step->tick + (uint32_t)step->self->entity.id) % TICKS_BETWEEN_LOOKS == 0;
    while (agent->corner_count > 1) {
        const float way = lum_length(lum_level_way(step->ground.position, agent->corners[0]));
        const bool looks = is_due || way < NEAR_IN_RADII * settings->radius + agent->speed * step->dt;
        if (way > settings->cell_size / 4 &&
            !(looks && lum_pathfinder_is_clear(step->finder, step->ground, agent->corners[1])))
            break;
        drop_corner(agent);
    }
    return !is_due || lum_pathfinder_is_clear(step->finder, step->ground, agent->corners[0]);
}

static bool needs_plan(const lum_agent_step *step)
{
    const lum_nav_agent *agent = step->agent;
    if (agent->status != LUM_NAV_ARRIVED && agent->planned_mesh != step->finder->mesh->digest)
        return true;
    if (!agent->corner_count)
        return has_strayed(step);
    return !look_ahead(step) || (agent->corner_count == 1 && agent->distance_beyond > 0);
}

static void update_path(const lum_agent_step *step)
{
    lum_nav_agent *agent = step->agent;
    const bool is_new = has_new_goal(step);
    if (!is_new && !needs_plan(step))
        return;
    if (*step->search_budget <= 0) {
        if (is_new)
            agent->status = LUM_NAV_MOVING, agent->planned_mesh = 0;
        return;
    }
    if (is_new || !agent->corner_count || agent->planned_mesh != step->finder->mesh->digest)
        agent->least_distance = LUM_SPACE_EXTENT;
    plan(step);
}

static void measure_progress(const lum_agent_step *step)
{
    lum_nav_agent *agent = step->agent;
    agent->distance = lum_length(lum_level_way(step->ground.position, agent->corners[0])) +
                      lum_path_length(agent->corners, agent->corner_count) + agent->distance_beyond;
    if (agent->distance < agent->least_distance - step->self->radius / 2)
        agent->least_distance = agent->distance, agent->stuck_time = 0;
    else
        agent->stuck_time += step->dt;
}

/* Only one can stand on a goal, so it is enough to be next to its target, or beside another that has come to the same
 * goal. Behind that one is not, or a crowd would end as a queue. */
static bool has_joined_others(const lum_agent_step *step)
{
    const lum_crowd_member *self = step->self;
    const lum_nav_agent *agent = step->agent;
    for (size_t i = 0; i < step->neighbor_count && agent->corner_count == 1 && agent->distance_beyond == 0; i++) {
        const lum_crowd_member *other = step->neighbors[i];
        const float reach = self->radius + other->radius;
        if (lum_length(lum_level_way(self->feet, other->feet)) < 1.5f * reach &&
            (other->entity.id == agent->target.id ||
             (other->has_ended && lum_vec3_distance(other->goal, self->goal) < reach &&
              agent->distance < lum_vec3_distance(other->feet, agent->corners[0]) + reach / 4)))
            return true;
    }
    return false;
}

/* It brakes at half its acceleration, so that it can still steer meanwhile. */
static lum_vec3a steer(const lum_agent_step *step)
{
    const lum_nav_agent *agent = step->agent;
    const lum_vec3a way = lum_level_way(step->ground.position, agent->corners[0]);
    const float braking = sqrtf(step->acceleration * (agent->distance - stop_distance_of(agent) / 2));
    return lum_limit_length(way / step->dt, lum_min(agent->speed, braking));
}

lum_vec3a lum_agent_follow_path(const lum_agent_step *step)
{
    lum_nav_agent *agent = step->agent;
    if (step->self->has_goal)
        update_path(step);
    else
        lum_agent_end_path(agent, LUM_NAV_IDLE);
    if (!agent->corner_count)
        return (lum_vec3a){ 0 };
    measure_progress(step);
    if (agent->distance > stop_distance_of(agent) && !has_joined_others(step))
        return steer(step);
    if (agent->planned_mesh) {
        lum_agent_end_path(agent, agent->status == LUM_NAV_UNREACHABLE ? LUM_NAV_UNREACHABLE : LUM_NAV_ARRIVED);
        agent->least_distance = lum_vec3_distance(step->ground.position, agent->planned_goal);
    }
    return (lum_vec3a){ 0 };
}
