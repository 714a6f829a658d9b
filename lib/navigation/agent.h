/* One agent's step, in three parts: following its path, avoiding its neighbours, and moving over the mesh. */
#pragma once

#include "collision/vector_math.h"
#include "navigation/crowd.h"
#include "navigation/pathfinder.h"

typedef struct lum_agent_step {
    lum_nav_agent *agent;
    const lum_crowd_member *self;
    const lum_pathfinder *finder;
    lum_nav_point ground; /* where it is on the mesh */
    float dt, acceleration;
    uint64_t tick;
    int32_t *search_budget; /* the nodes that its batch may still visit in this tick */

    const lum_crowd_member *neighbors[LUM_MAX_NEIGHBORS];
    size_t neighbor_count;
} lum_agent_step;

static inline lum_vec3a lum_level_way(lum_vec3 from, lum_vec3 to)
{
    return (lum_vec3a){ to.x - from.x, 0, to.z - from.z };
}

static inline lum_vec3a lum_limit_length(lum_vec3a v, float most)
{
    const float length = lum_length(v);
    return length > most ? v * (most / length) : v;
}

/* path_following.c. The first brings the path and the status up to date, and returns the velocity that it would take
 * alone. The second drops the path. */
lum_vec3a lum_agent_follow_path(const lum_agent_step *step);
void lum_agent_end_path(lum_nav_agent *agent, lum_nav_status status);

/* avoidance.c. The first returns a velocity that suits its neighbours, and sets `push` and `precedence`. The second
 * gives the share of a move, from 0 to 1, that it can make without walking into one. */
lum_vec3a lum_agent_avoid(const lum_agent_step *step, lum_vec3a preferred);
float lum_agent_free_share(const lum_agent_step *step, lum_vec3a way);
