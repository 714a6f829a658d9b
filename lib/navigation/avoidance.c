/* Local avoidance: turns the velocity that an agent would take alone into one that suits its neighbours.
 *
 * It swerves around those that it is going to meet, makes way for those that have precedence, and slides along those
 * that it touches. Precedence is what clears a doorway. The agent with the shorter way left has it, so of two that meet
 * head-on the one that gains ground keeps it. One that is pushed inherits the pusher's, and so can push those behind it
 * in turn. One that gets nowhere gives it up for a while, and swerves the other way. */
#include "navigation/agent.h"

enum {
    SLIDE_ROUNDS = 3
};

static const float horizon = 1;          /* the seconds that it looks ahead */
static const float reaction_time = 0.1f; /* in which it means to keep a gap */
static const float patience = 2;         /* the seconds without progress before it tries another way */

/* Precedence is in metres of path: that of an agent with none, and what giving up and inheriting add. */
static const float no_precedence = 1e9f, forfeit = 1e4f, inheritance_loss = 0.1f;

/* Shares of the sum of two radii: the gaps that it likes in passing, likes in a crowd, and never gives up. */
static const float passing_gap = 0.3f, crowd_gap = 0.1f, least_gap = 0.04f;

typedef struct contact {
    lum_vec3a normal; /* toward the other */
    float distance, reach;
} contact;

/* A velocity may have up to `most` along the normal. */
typedef struct constraint {
    lum_vec3a normal;
    float most;
    const lum_crowd_member *other;
} constraint;

/* Two in the very same place part along a line that both work out from their handles. */
static contact contact_with(const lum_crowd_member *self, const lum_crowd_member *other)
{
    const lum_vec3a way = lum_level_way(self->feet, other->feet);
    const float distance = lum_length(way), reach = self->radius + other->radius;
    if (distance > 1e-4f * reach)
        return (contact){ way / distance, distance, reach };
    const float angle = (float)((self->entity.id + other->entity.id) % 1024);
    const lum_vec3a normal = { lum_cos(angle), 0, lum_sin(angle) };
    return (contact){ self->entity.id < other->entity.id ? normal : -normal, distance, reach };
}

static float gap_of(const contact *with, float share)
{
    return with->distance - with->reach * (1 + share);
}

static bool has_given_up(const lum_nav_agent *agent)
{
    return fmodf(agent->stuck_time, 2 * patience) > patience;
}

static bool has_room_beside(const lum_agent_step *step, const lum_crowd_member *other, lum_vec3a side)
{
    const lum_vec3 place = lum_vec3_add_scaled(other->feet, lum_vec3_from(side), step->self->radius + other->radius);
    const lum_nav_point found = lum_pathfinder_locate(step->finder, place);
    return found.polygon && lum_length(lum_level_way(found.position, place)) < step->self->radius / 16;
}

/* The sideways velocity that clears the other in time. Head-on, both keep to their right. */
static lum_vec3a swerve_for(const lum_agent_step *step, lum_vec3a preferred, const lum_crowd_member *other)
{
    const lum_vec3a way = lum_level_way(step->self->feet, other->feet);
    const lum_vec3a closing = preferred - lum_vec3a_from(other->velocity), ahead = lum_normalize(closing);
    const lum_vec3a right = { -ahead[2], 0, ahead[0] };
    const float clearance = (step->self->radius + other->radius) * (1 + passing_gap);
    const float along = lum_dot(way, ahead), aside = lum_dot(way, right), speed = lum_length(closing);
    if (along <= 0 || along > speed * horizon + clearance || fabsf(aside) >= clearance ||
        lum_dot(way, lum_normalize(preferred)) > step->agent->distance)
        return (lum_vec3a){ 0 };
    bool goes_left = (aside > clearance / 8) != has_given_up(step->agent);
    if (!other->makes_way && !has_room_beside(step, other, goes_left ? -right : right))
        goes_left = !goes_left;
    const float shift = goes_left ? aside - clearance : aside + clearance;
    return right * (shift * speed / lum_max(along - clearance / 2, clearance / 2));
}

static lum_vec3a swerve(const lum_agent_step *step, lum_vec3a preferred)
{
    const float speed = lum_length(preferred);
    lum_vec3a sum = { 0 };
    for (size_t i = 0; speed > 0 && i < step->neighbor_count; i++)
        sum += swerve_for(step, preferred, step->neighbors[i]);
    return lum_limit_length(preferred + lum_limit_length(sum, speed), speed);
}

static bool goes_before(const lum_crowd_member *a, const lum_crowd_member *b)
{
    return a->precedence != b->precedence ? a->precedence < b->precedence : a->entity.id < b->entity.id;
}

/* Takes from a velocity as much as it has past `most` along the normal. */
static lum_vec3a restrict_along(lum_vec3a velocity, lum_vec3a normal, float most)
{
    return velocity - normal * lum_max(lum_dot(velocity, normal) - most, 0);
}

/* For the neighbours that it must make way for, and that are near enough to matter. The one that goes first is last. */
static size_t list_demands(const lum_agent_step *step, constraint *demands)
{
    size_t count = 0;
    for (size_t i = 0; i < step->neighbor_count && step->self->makes_way; i++) {
        const lum_crowd_member *other = step->neighbors[i];
        if (other->makes_way && !goes_before(other, step->self))
            continue;
        const contact with = contact_with(step->self, other);
        const float approach = lum_min(lum_dot(lum_vec3a_from(other->push), with.normal), 0);
        const float most = approach + lum_max(gap_of(&with, crowd_gap), 0) / reaction_time;
        if (most >= step->agent->speed)
            continue;
        size_t place = count++;
        for (; place && goes_before(demands[place - 1].other, other); place--)
            demands[place] = demands[place - 1];
        demands[place] = (constraint){ with.normal, most, other };
    }
    return count;
}

/* The direction of the mesh's edge, if a velocity leads over that at once; or else zero. */
static lum_vec3a edge_in_the_way(const lum_agent_step *step, lum_vec3a velocity)
{
    const float reach = step->finder->mesh->settings.cell_size / 2;
    const lum_vec3 probe = lum_vec3_add_scaled(step->ground.position, lum_vec3_from(lum_normalize(velocity)), reach);
    const lum_nav_point found = lum_pathfinder_locate(step->finder, probe);
    const lum_vec3a outward = lum_level_way(found.position, probe);
    if (!found.polygon || lum_length(outward) < reach / 16)
        return (lum_vec3a){ 0 };
    return lum_normalize((lum_vec3a){ -outward[2], 0, outward[0] });
}

static bool is_crowded(const lum_agent_step *step)
{
    if (!step->neighbor_count)
        return false;
    const contact nearest = contact_with(step->self, step->neighbors[0]);
    return gap_of(&nearest, passing_gap) < 0;
}

/* Against a wall it meets the demands along that, or it would be wedged, and would push others the wrong way. */
static lum_vec3a make_way(const lum_agent_step *step, lum_vec3a velocity, const constraint *demands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        velocity = restrict_along(velocity, demands[i].normal, demands[i].most);
    const lum_vec3a edge = is_crowded(step) ? edge_in_the_way(step, velocity) : (lum_vec3a){ 0 };
    if (lum_dot(edge, edge) == 0)
        return velocity;
    float speed = lum_dot(velocity, edge);
    for (size_t i = 0; i < count; i++) {
        const float share = lum_dot(edge, demands[i].normal);
        if (speed * share > demands[i].most && fabsf(share) > 0.01f)
            speed = demands[i].most / share;
    }
    return edge * speed;
}

/* Each of two may take half of the gap between them. */
static lum_vec3a slide(const lum_agent_step *step, lum_vec3a velocity)
{
    for (int round = 0; round < SLIDE_ROUNDS; round++) {
        for (size_t i = step->neighbor_count; i--;) {
            const contact with = contact_with(step->self, step->neighbors[i]);
            velocity = restrict_along(velocity, with.normal, lum_max(gap_of(&with, crowd_gap), 0) / step->dt / 2);
        }
    }
    return velocity;
}

/* The velocity that takes it out of those that it overlaps, as after a spawn. The deepest in a heap goes first. */
static lum_vec3a separate(const lum_agent_step *step)
{
    lum_vec3a way = { 0 };
    float depth = 0;
    for (size_t i = 0; i < step->neighbor_count; i++) {
        const contact with = contact_with(step->self, step->neighbors[i]);
        if (gap_of(&with, 0) < 0) {
            way += with.normal * gap_of(&with, crowd_gap);
            depth -= gap_of(&with, 0);
        }
    }
    if (depth > 0)
        step->agent->precedence = -depth;
    return way / (2 * lum_max(reaction_time, step->dt));
}

/* Its progress counts from where it has been pushed back to. */
static void note_push(lum_nav_agent *agent, const lum_crowd_member *pusher)
{
    agent->precedence = lum_min(agent->precedence, pusher->precedence + inheritance_loss);
    if (agent->corner_count)
        agent->least_distance = lum_max(agent->least_distance, agent->distance);
}

lum_vec3a lum_agent_avoid(const lum_agent_step *step, lum_vec3a preferred)
{
    lum_nav_agent *agent = step->agent;
    const lum_vec3a last = lum_vec3a_from(agent->velocity);
    lum_vec3a wanted = swerve(step, preferred);
    lum_vec3a velocity = last + lum_limit_length(wanted - last, step->acceleration * step->dt);
    agent->precedence = !agent->corner_count ? no_precedence : agent->distance + (has_given_up(agent) ? forfeit : 0);
    const lum_vec3a parting = step->self->makes_way ? separate(step) : (lum_vec3a){ 0 };
    constraint demands[LUM_MAX_NEIGHBORS];
    const size_t count = list_demands(step, demands);
    for (size_t i = 0; i < count; i++)
        if (demands[i].most < 0)
            note_push(agent, demands[i].other);
    wanted = make_way(step, wanted, demands, count);
    velocity = make_way(step, velocity, demands, count);
    agent->push = lum_vec3_from(lum_limit_length(wanted + parting, agent->speed));
    const float most = lum_max(agent->speed, lum_length(last) - step->acceleration * step->dt);
    return lum_limit_length(slide(step, velocity) + parting, most);
}

/* Two that overlap already may move as they can, or a heap would never part. */
float lum_agent_free_share(const lum_agent_step *step, lum_vec3a way)
{
    float share = 1;
    for (size_t i = 0; i < step->neighbor_count; i++) {
        const contact with = contact_with(step->self, step->neighbors[i]);
        const float approach = lum_dot(way, with.normal), room = lum_max(gap_of(&with, least_gap), 0) / 2;
        if (gap_of(&with, 0) >= 0 && approach * share > room + 1e-4f * with.reach)
            share = room / approach;
    }
    return share;
}
