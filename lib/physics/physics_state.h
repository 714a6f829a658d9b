/* Physics, as its own files see it.
 *
 * All of its state is in the world: the components, and the pairs. What is kept here is a cache of that, which decides
 * no result, and follows a rewind or a load as it follows any change, by versions.
 *
 *     sync   updates the proxies from the components, before each stage of a tick and as the tick ends
 *     kick   starts the step as a job, which overlaps the frame
 *     join   waits for it, and writes its results to the world. The next tick begins with this
 *
 * Whatever a sync decides that a step depends on, such as a body that must wake or the velocity of a kinematic one, it
 * writes into the components. If the world changes while a step is in flight, that step is dropped and taken again. */
#pragma once

#include "physics/ancestors.h"
#include "physics/contact_events.h"
#include "physics/pair_store.h"
#include "physics/physics.h"
#include "physics/refusals.h"
#include "world/defaults.h"
#include "world/raw_access.h"

/* The tag of a dynamic body that the last step has left awake. It keeps those in tables of their own, so that a
 * checkpoint or a `.changed` filter, which go by chunks, pay nothing for the sleepers among them. */
#define LUM_AWAKE LUM_HANDLE_(lum_component, 108)

typedef enum lum_sync_cause {
    LUM_SYNC_EDIT,    /* the game has changed the world, so what that disturbs wakes */
    LUM_SYNC_RESTORE, /* the state has been replaced by one that had been synced, or is the first */
} lum_sync_cause;

/* A layer above that keeps something made from the static colliders. A sync shows it each one that comes, goes or
 * changes, both as it was and as it is, with the bounds of the part that differs. */
typedef struct lum_static_watcher {
    void (*disturb)(struct lum_static_watcher *watcher, const lum_proxy *proxy, lum_aabb part);
} lum_static_watcher;

struct lum_physics {
    lum_cache cache;
    lum_occlusion sight;
    lum_static_watcher *static_watcher; /* or NULL */
    lum_world *world;
    lum_error failure; /* the first; the cache is then of no use, and the game ends */
    lum_refusals refusals;
    lum_throttle runaways;

    lum_shapes shapes;
    lum_proxy_store proxies;
    lum_id_map joints; /* of lum_joint_proxy */
    lum_pair_store pairs;
    lum_physics_settings settings; /* the last good ones */

    lum_change_tracker collider_tracker, joint_tracker;
    lum_ancestors ancestors;
    uint64_t version, assets_version; /* the world's and the assets', when the cache last matched them */
    uint64_t tiles_version;           /* `version`, or earlier to have tiles read again */
    uint64_t tick_version;            /* `version` as the last tick ended, or the state was replaced */
    uint64_t sync_number;
    lum_sync_cause cause; /* of the sync that is under way */

    lum_step step;
    _Atomic uint32_t step_phase; /* see step_job.c */
    lum_counter step_jobs;
    lum_error step_outcome;
    lum_contact_events events;
};

/* Bit for bit, so that a NaN equals itself. None of these types has padding. */
#define LUM_SAME(a, b) (memcmp((const void *)&(a), (const void *)&(b), sizeof(a)) == 0)

/* The same for the members before `end`, since reserved and unused bytes are no part of the state. */
#define LUM_SAME_UP_TO(end, a, b) (memcmp((const void *)&(a), (const void *)&(b), offsetof(__typeof__(a), end)) == 0)

/* types.c */
lum_status lum_physics_declare(lum_physics *physics);

/* sync.c. No step may be in flight. After a failure each does nothing, and fails again. */
bool lum_physics_is_synced(const lum_physics *physics);
lum_status lum_physics_sync(lum_physics *physics, lum_sync_cause cause);
lum_status lum_physics_sync_after_tick(lum_physics *physics);
lum_status lum_physics_sync_between_ticks(lum_physics *physics);

/* Keeps a failure, and returns the status. */
lum_status lum_physics_note(lum_physics *physics, lum_status status);

/* Has it wake as the sync ends, if that is of an edit. Accepts NULL, and one that is not dynamic. */
static inline void lum_physics_wake_later(lum_physics *physics, lum_proxy *proxy)
{
    if (physics->cause == LUM_SYNC_EDIT)
        lum_proxy_enlist(&physics->proxies, proxy, LUM_LIST_TO_WAKE);
}

/* body_sync.c and joint_sync.c. Bodies come first. */
bool lum_bodies_have_new_tiles(const lum_physics *physics);
lum_status lum_bodies_sync(lum_physics *physics);
lum_status lum_joints_sync(lum_physics *physics);

/* Marks both of its bodies for a joint that comes, goes or changes. */
void lum_joint_disturb(lum_physics *physics, const lum_joint_proxy *joint);

/* kinematic.c. Writes the velocities of what has moved in `seconds`; and at a tick's end, of what has stopped. */
void lum_kinematic_update(lum_physics *physics, float seconds, bool ends_tick);

/* Measures its movement from where it is now. Its velocities count as worked out if it is restored, and else as zero.
 */
void lum_kinematic_anchor(lum_proxy *proxy, bool is_restored);

/* step_job.c. The first does nothing if the step in flight still holds. The third drops it, and blocks its thread, but
 * never parks. The last also waits for every job. */
lum_status lum_physics_kick(lum_physics *physics);
lum_status lum_physics_join(lum_physics *physics);
void lum_physics_drop_step(lum_physics *physics);
void lum_physics_stop(lum_physics *physics);

/* step_results.c */
lum_status lum_physics_apply_step(lum_physics *physics);

/* cast.c. The first checks that the caller may query. Returns NULL after lum_fail. */
const lum_physics *lum_physics_admit_query(lum_engine *engine, const char *function);
bool lum_physics_blocks_sight(const lum_occlusion *sight, lum_entity seer, lum_vec3 eye, lum_entity seen,
                              lum_vec3 place, uint32_t layers);
