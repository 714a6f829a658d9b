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
static const float no_precedence = 1e9f, inheritance_loss = 0.1f;

/* Shares of the sum of two radii: the gaps that it likes in passing, likes in a crowd, and never gives up. */
static const float passing_gap = 0.3f, crowd_gap = 0.1f, least_gap = 0.04f;

typedef struct contact {
    lum_vec3a normal; /* toward the other */
    float distance, reach;
} contact;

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
    const bool goes_left = (aside > clearance / 8) != has_given_up(step->agent);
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

/* Changes both what it wants and what it does. The neighbour that goes first has the last word. */
static void make_way(const lum_agent_step *step, lum_vec3a *wanted, lum_vec3a *velocity)
{
    const lum_crowd_member *pushers[LUM_MAX_NEIGHBORS];
    size_t count = 0;
    for (size_t i = 0; i < step->neighbor_count; i++) {
        const lum_crowd_member *other = step->neighbors[i];
        if (other->makes_way && !goes_before(other, step->self))
            continue;
        size_t place = count++;
        for (; place && goes_before(pushers[place - 1], other); place--)
            pushers[place] = pushers[place - 1];
        pushers[place] = other;
    }
    for (size_t i = 0; i < count; i++) {
        const contact with = contact_with(step->self, pushers[i]);
        const float approach = lum_min(lum_dot(lum_vec3a_from(pushers[i]->push), with.normal), 0);
        const float most = approach + lum_max(gap_of(&with, crowd_gap), 0) / reaction_time;
        if (lum_dot(*wanted, with.normal) <= most)
            continue;
        if (most < 0)
            step->agent->precedence = lum_min(step->agent->precedence, pushers[i]->precedence + inheritance_loss);
        *wanted = restrict_along(*wanted, with.normal, most);
        *velocity = restrict_along(*velocity, with.normal, most);
    }
}

/* Each of two takes half of the gap, or opens half of an overlap. */
static lum_vec3a slide(const lum_agent_step *step, lum_vec3a velocity)
{
    contact contacts[LUM_MAX_NEIGHBORS];
    for (size_t i = 0; i < step->neighbor_count; i++)
        contacts[i] = contact_with(step->self, step->neighbors[i]);
    for (int round = 0; round < SLIDE_ROUNDS; round++) {
        for (size_t i = step->neighbor_count; i--;) {
            const float gap = gap_of(&contacts[i], crowd_gap), overlap = lum_min(gap_of(&contacts[i], 0), 0);
            const float most = gap > 0                 ? gap / step->dt
                               : step->self->makes_way ? overlap / lum_max(reaction_time, step->dt)
                                                       : 0;
            velocity = restrict_along(velocity, contacts[i].normal, most / 2);
        }
    }
    return velocity;
}

lum_vec3a lum_agent_avoid(const lum_agent_step *step, lum_vec3a preferred)
{
    lum_nav_agent *agent = step->agent;
    const lum_vec3a last = lum_vec3a_from(agent->velocity);
    lum_vec3a wanted = swerve(step, preferred);
    lum_vec3a velocity = last + lum_limit_length(wanted - last, step->acceleration * step->dt);
    agent->precedence = !agent->corner_count ? no_precedence : agent->distance + (has_given_up(agent) ? 1e4f : 0);
    if (step->self->makes_way)
        make_way(step, &wanted, &velocity);
    agent->push = lum_vec3_from(lum_limit_length(wanted, agent->speed));
    return lum_limit_length(slide(step, velocity),
                            lum_max(agent->speed, lum_length(last) - step->acceleration * step->dt));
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
