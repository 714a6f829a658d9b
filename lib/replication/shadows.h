/* The server's copy of all that is replicated: a shadow for each entity, with its latest state.
 *
 * It is brought up to date once for each round of updates, from the chunks whose versions have risen, and then serves
 * every client. An entity's id is its index + 1, and the singletons together have the id 0. */
#pragma once

#include "base/bitset.h"
#include "physics/change_tracker.h"
#include "replication/entity_state.h"
#include "replication/grid.h"

enum {
    LUM_SINGLETONS_ID = 0
};

typedef struct lum_shadow {
    lum_entity_state *state;       /* NULL while no replicated entity has the id */
    uint64_t moving_since;         /* the last round that has left it as it was, before the changes that go on now */
    lum_entity_state *exact_state; /* for its owner; NULL unless that predicts it */
    lum_entity entity;
    uint64_t serial;
    uint32_t parent;     /* an id, or 0 */
    uint32_t owner;      /* or LUM_NO_PLAYER */
    uint32_t next_owned; /* by the same player: an id, or 0 */
    uint32_t flags;      /* lum_interest_flags */
    float radius, priority;
} lum_shadow;

typedef enum lum_shadow_set {
    LUM_SHADOWS_ALL,
    LUM_SHADOWS_NEW,            /* in this round, even if another entity had the id in the last */
    LUM_SHADOWS_CHANGED,        /* in this round */
    LUM_SHADOWS_CHANGED_BEFORE, /* in the last */
    LUM_SHADOWS_EVERYWHERE,     /* no distance counts */
    LUM_SHADOWS_RESTRICTED,     /* a player may be denied them */
    LUM_SHADOWS_OWNED,
    LUM_SHADOWS_CHILDREN,
    LUM_SHADOWS_WITH_BUFFERS,
    LUM_SHADOWS_WITH_REFERENCES,
    LUM_SHADOWS_REFERENCED, /* a state has ever named an entity with that id */
    LUM_SHADOW_SET_COUNT
} lum_shadow_set;

/* All zeroes is empty. */
typedef struct lum_shadows {
    lum_vector records; /* of lum_shadow, by id */
    lum_bitset sets[LUM_SHADOW_SET_COUNT];
    lum_vector first_owned; /* of uint32_t, by player: an id, or 0 */
    lum_grid grid;          /* empty unless the game has a radius of interest */
    size_t count;
    bool has_reference_past_end;
    uint64_t tick;    /* of the latest round */
    uint64_t version; /* the world's, at that round; with 0 all is looked at again */
    lum_change_tracker members;
} lum_shadows;

/* Begins the round of a tick. After a failure the shadows are good only for freeing. */
lum_status lum_shadows_update(lum_shadows *shadows, lum_world *world, const lum_schema *schema,
                              lum_archetypes *archetypes, uint64_t tick);
void lum_shadows_free(lum_shadows *shadows);

/* Above every id. Each set has room for that many. */
static inline size_t lum_shadows_end(const lum_shadows *shadows)
{
    return LUM_ITEM_COUNT(&shadows->records, lum_shadow);
}

static inline lum_shadow *lum_shadow_at(const lum_shadows *shadows, uint32_t id)
{
    return &LUM_ITEMS(&shadows->records, lum_shadow)[id];
}

static inline uint32_t lum_replicated_id(uint64_t handle)
{
    return (uint32_t)handle + 1;
}

/* The id of a replicated entity, or 0. */
static inline uint32_t lum_shadows_find(const lum_shadows *shadows, uint64_t handle)
{
    const uint32_t id = lum_replicated_id(handle);
    return handle && id < lum_shadows_end(shadows) && lum_shadow_at(shadows, id)->entity.id == handle ? id : 0;
}

static inline uint32_t lum_shadows_first_owned(const lum_shadows *shadows, uint32_t player)
{
    return player < LUM_ITEM_COUNT(&shadows->first_owned, uint32_t) ? LUM_ITEMS(&shadows->first_owned, uint32_t)[player]
                                                                    : 0;
}
