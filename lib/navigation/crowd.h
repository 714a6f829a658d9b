/* Agents and characters as they were when the AI stage began. Each agent decides from this copy alone, so neither the
 * order of batches nor their threads show in the result. */
#pragma once

#include "base/vector.h"

#include <lumina/navigation.h>
#include <lumina/space.h>

struct lum_navigation;

enum {
    LUM_MAX_NEIGHBORS = 10
};

typedef struct lum_crowd_member {
    lum_entity entity;
    lum_vec3 feet; /* in the world, as are the rest */
    lum_vec3 velocity, push, goal;
    float radius, height, precedence;
    bool has_goal, has_ended; /* the second: it has come to the end of its path */
    bool makes_way, is_ignored;
    const char *flaw; /* NULL, or why it cannot be moved */

    lum_quat parent_rotation;
    lum_vec3 parent_scale;
} lum_crowd_member;

/* All zeroes is the start. */
typedef struct lum_crowd {
    lum_vector members;
    lum_vector layers; /* of uint32_t, for the index */
    lum_vector places; /* of uint32_t, among the members, by entity index */
    lum_space *space;
    float widest; /* radius */
} lum_crowd;

/* The owner, while no system runs. May park. */
lum_status lum_crowd_gather(lum_crowd *crowd, const struct lum_navigation *navigation);
void lum_crowd_free(lum_crowd *crowd);

/* For an agent with a transform, from before the stage. */
const lum_crowd_member *lum_crowd_find(const lum_crowd *crowd, lum_entity agent);

/* Stores the nearest on the member's own storey, up to LUM_MAX_NEIGHBORS, with gaps of up to `range`. */
size_t lum_crowd_find_neighbors(const lum_crowd *crowd, const lum_crowd_member *member, float range,
                                const lum_crowd_member **neighbors);

/* Where an entity stands now: its position, at the height of its collider's bottom if it has one. The owner. */
lum_vec3 lum_crowd_feet_of(const struct lum_navigation *navigation, lum_entity entity);
