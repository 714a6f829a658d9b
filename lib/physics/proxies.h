/* The driver's bodies and joints, as proxies of the components.
 *
 * The simulation is a mirror of the components, which are the state.
 *
 * Each collider has a proxy, which remembers its components as the simulation has them. A flush looks only at the
 * chunks of the world that have been written, and tells the driver only of what differs from the proxy; a join copies
 * back only what the driver says has moved. So a sleeping body costs nothing here.
 *
 * Whatever a flush decides that the next step depends on, such as a body that must wake or the velocity of a kinematic
 * one, it writes into the components. The simulation can therefore be thrown away at the end of any tick, and all that
 * is lost is the driver's cache of contacts. */
#pragma once

#include "base/id_map.h"
#include "base/list.h"
#include "physics/contact_events.h"
#include "physics/physics.h"
#include "physics/shapes.h"
#include "world/defaults.h"
#include "world/raw_access.h"

#include <lumina/cast.h>
#include <lumina/character.h>
#include <lumina/job.h>

typedef struct lum_proxy {
    lum_entity entity;
    lum_sim_body *body; /* NULL while it is refused, or its model is loading */
    uint64_t moved_in;  /* the number of the last step that has moved it; the step's to write */
    lum_transform pose; /* in the world */
    lum_body state;     /* made up, for an entity that has none */
    lum_collider collider;
    bool has_state, is_mover;

    lum_link link, mover_link;
    lum_shared_shape *shape;
    lum_sim_pose anchor;  /* of a kinematic body: where the last tick left it */
    uint64_t flaw;        /* a hash of why it was last refused */
    lum_list attachments; /* see joints.c */
} lum_proxy;

typedef struct lum_moved {
    lum_proxy *proxy;
    lum_sim_motion motion;
} lum_moved;

struct lum_physics {
    lum_cache cache;
    lum_occlusion sight;
    lum_world *world;
    lum_shapes shapes; /* it has the driver, and the assets */
    lum_sim *sim;      /* NULL until there is a collider */
    lum_error failure; /* of a flush within a tick, kept for its end */

    lum_id_map proxies, joints;
    lum_list proxy_list, joint_list;
    lum_list movers; /* kinematic proxies that have moved in this tick or the last */
    lum_physics_settings settings;
    uint64_t clock, tick_version; /* the world's and the assets', at the last flush */
    bool is_invalid;
    bool is_restored;     /* the world's state has been replaced since the last kick */
    bool is_building;     /* everything is new, and nothing is to be woken */
    bool is_rebuilt;      /* and has not taken a step since */
    bool sources_are_new; /* a model or a compound may have changed under its colliders */
    bool joints_are_due;  /* one may have found its bodies */
    size_t removals;      /* in this flush */
    lum_throttle complaints, runaways;
    uint32_t complaints_left;

    /* While a step is in flight, these are its own, and the proxies stay as they are. */
    bool is_in_flight;
    lum_counter step_done;
    lum_sim_step step;
    uint64_t step_number;
    lum_vector moved; /* of lum_moved */
    lum_contacts contacts;
};

static inline lum_proxy *lum_proxy_of(const lum_physics *physics, lum_entity entity)
{
    return lum_id_map_find(&physics->proxies, entity.id);
}

static inline bool lum_proxy_is_dynamic(const lum_proxy *proxy)
{
    return proxy && proxy->body && proxy->state.kind == LUM_BODY_DYNAMIC;
}

static inline lum_sim_pose lum_proxy_pose(const lum_proxy *proxy)
{
    return (lum_sim_pose){ proxy->pose.position, lum_quat_normalize(proxy->pose.rotation) };
}

static inline const lum_physics_settings *lum_physics_settings_of(const lum_world *world)
{
    return lum_world_singleton(world, LUM_PHYSICS.id);
}

/* Bit for bit, so that a NaN equals itself. None of these types has padding. */
#define LUM_SAME(a, b) (memcmp((const void *)&(a), (const void *)&(b), sizeof(a)) == 0)

/* The same for the members before `end`, since reserved and unused bytes are no part of the state. */
#define LUM_SAME_UP_TO(end, a, b) (memcmp((const void *)&(a), (const void *)&(b), offsetof(__typeof__(a), end)) == 0)

static inline bool lum_poses_agree(const lum_transform *a, const lum_transform *b)
{
    return LUM_SAME_UP_TO(reserved, *a, *b);
}

static inline bool lum_bodies_agree(const lum_body *a, const lum_body *b)
{
    return LUM_SAME_UP_TO(unused, *a, *b);
}

/* types.c */
lum_status lum_physics_declare(lum_physics *physics);

/* physics.c. Logs the caller's error as the reason why an entity is left out, unless `*flaw` shows that it has been. */
void lum_physics_refuse(lum_physics *physics, lum_entity entity, uint64_t *flaw);

/* body_sync.c. The first is the flush before a stage; the second forgets every proxy, and begins anew. */
lum_status lum_physics_sync(lum_physics *physics);
lum_status lum_physics_rebuild(lum_physics *physics);
lum_status lum_physics_sync_after_tick(lum_physics *physics);
void lum_physics_clear(lum_physics *physics);
void lum_proxy_wake(lum_physics *physics, lum_proxy *proxy); /* accepts NULL, and one that is not dynamic */

/* Calls `visit` on the rows of tables with `watched[0]`, where any of the list, which ends in zero, has been written
 * since the last flush; or on all. `count` gets how many rows those tables have. */
typedef lum_status lum_row_visitor(lum_physics *physics, lum_table *table, uint32_t row);
lum_status lum_physics_scan_table(lum_physics *physics, const lum_component *watched, bool all, lum_row_visitor *visit,
                                  size_t *count);

/* joints.c */
lum_status lum_joints_update(lum_physics *physics);
void lum_joints_release(lum_physics *physics, lum_proxy *proxy); /* before its body goes */
void lum_joints_wake_partners(lum_physics *physics, const lum_proxy *proxy);
void lum_joints_clear(lum_physics *physics);

/* cast.c */
bool lum_physics_blocks_sight(const lum_occlusion *sight, lum_entity seer, lum_vec3 eye, lum_entity seen,
                              lum_vec3 place, uint32_t layers);

/* character.c */
lum_status lum_characters_move(lum_batch *batch);

/* step.c. physics.h tells of the first two. The third waits for the step in flight, and drops it. */
lum_status lum_physics_kick(lum_physics *physics);
lum_status lum_physics_join(lum_physics *physics);
void lum_physics_stop(lum_physics *physics);
