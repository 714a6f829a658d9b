/* A world: its state, its types and its systems. lumina-internals(7) tells how the parts fit together. */
#pragma once

#include "base/status.h"
#include "base/text.h"
#include "world/defer.h"
#include "world/entity_store.h"
#include "world/schedule.h"
#include "world/stream.h"

#include <lumina/buffer.h>
#include <lumina/entity.h>

typedef struct lum_thread_state lum_thread_state;

/* A layer above that keeps something derived from the world's state. The owner calls it while no system runs. */
typedef struct lum_cache lum_cache;
struct lum_cache {
    void (*begin_stage)(lum_cache *cache, lum_stage stage); /* only for a stage that has systems */
    void (*settle)(
        lum_cache *cache); /* between ticks, before the state is read whole; it may be NULL, and never parks */
    void (*destroy)(lum_cache *cache); /* it may be NULL */
    lum_cache *next;
};

/* What a higher layer adds to the end of each snapshot. No hash covers it. */
typedef struct lum_save_extension {
    void (*put)(struct lum_save_extension *save_extension, lum_writer *writer); /* it may write nothing */

    /* Reads all that is left. It is the last step of a restore that can fail, and then changes nothing. May park. */
    void (*take)(struct lum_save_extension *save_extension, lum_reader *reader);
} lum_save_extension;

/* What a higher layer knows of things that are in the way. Any system may ask. */
typedef struct lum_occlusion {
    bool (*is_blocked)(const struct lum_occlusion *sight, lum_entity seer, lum_vec3 eye, lum_entity seen,
                       lum_vec3 place, uint32_t layers);
} lum_occlusion;

typedef struct lum_observer lum_observer;

struct lum_world {
    lum_store store;
    const lum_thread_state *owner;
    lum_system_call *visit; /* the innermost on the owner's own stack, or NULL */
    uint32_t iterating;     /* how many of those walk tables, so that the owner's changes must be deferred too */
    bool outside_tick;      /* a write now would not replay */
    bool in_tick;           /* the game's code that runs now is part of a tick */
    bool validate;
    bool keeps_local_references; /* in a rewind, since it will be undone before a frame sees it */
    uint64_t unresolved_since;   /* the clock at the first write that defaults.h has yet to look at, or 0 */

    _Atomic uint64_t seed, tick;
    lum_scheduler *scheduler;
    _Atomic(lum_type *) types[LUM_MAX_TYPES];
    uint32_t type_end; /* above every id */
    lum_schedule schedule;
    lum_save_extension *save_extension; /* or NULL */
    lum_cache *caches;
    lum_occlusion *sight;                  /* or NULL */
    lum_observer *observer;                /* or NULL */
    const struct lum_former_world *former; /* while it is declared anew */
    lum_type *retired_types;               /* another thread may still be looking at one */

    /* See local.h. Each world has one of these. */
    lum_world *local, *simulation;

    /* For the engine. */
    lum_engine *engine;
    void (*on_restore)(lum_world *world); /* a snapshot has replaced the state; it may be NULL */
    bool started;                         /* from now on, state belongs to the ticks */
    const char *command;                  /* the name of the posted one that the owner is running, or NULL */
    lum_vector origin; /* strings that snapshots carry, each with its terminator: the module's name and arguments */
    lum_error refusal; /* of the first declaration that failed */

    atomic_bool warned_outside_tick;
    _Atomic uint64_t failures; /* of systems */
    lum_throttle wrong_calls, query_complaints;
    atomic_bool query_has_overlooked;
    lum_deferral deferral;
};

typedef struct lum_builtin {
    lum_component id;
    const lum_component_desc *desc;
    const char *setter; /* as in lum_type */
} lum_builtin;

/* Declares a built-in type, whose handle is the constant `id`. */
lum_status lum_world_declare_builtin(lum_world *world, lum_component id, const lum_component_desc *desc,
                                     const char *setter);
lum_status lum_world_declare_each(lum_world *world, const lum_builtin *builtins, size_t count);
lum_status lum_world_declare_builtins(lum_world *world);

/* An empty store, whose handles are those of that world. */
lum_status lum_world_init_store(const lum_world *world, lum_store *store, double tick_rate);

/* The world itself, unless it is a local one. That has no engine, tick, seed or failures of its own. */
static inline lum_world *lum_world_simulation(const lum_world *world)
{
    return world->simulation ? world->simulation : (lum_world *)world;
}

/* The simulation's world for the local one, and the reverse. */
static inline lum_world *lum_world_other(const lum_world *world)
{
    return world->simulation ? world->simulation : world->local;
}

/* For a message. */
static inline const char *lum_world_name(const lum_world *world)
{
    return world->simulation ? "the local world" : "the simulation";
}

static inline bool lum_entity_is_local(lum_entity entity)
{
    return entity.id >> 48 << 48 == LUM_LOCAL_HANDLE || entity.id >> 32 << 32 == LUM_LOCAL_PROVISIONAL;
}

/* NULL if none has that name. The owner, or a system. */
const lum_type *lum_world_type_named(const lum_world *world, const char *name);

/* NULL if the handle is none of this world's. Any thread; the acquire pairs with the store that declares it. */
static inline const lum_type *lum_world_type(const lum_world *world, lum_component component)
{
    return component.id < LUM_MAX_TYPES ? atomic_load_explicit(&world->types[component.id], memory_order_acquire)
                                        : NULL;
}

static inline const lum_type *lum_world_type_at(const lum_world *world, size_t id)
{
    return lum_world_type(world, (lum_component){ id });
}

static inline bool lum_tick_rate_is_valid(double rate)
{
    return rate >= 0.01 && rate <= 10000;
}

static inline bool lum_time_scale_is_valid(double scale)
{
    return scale >= 0 && scale <= 1000;
}
