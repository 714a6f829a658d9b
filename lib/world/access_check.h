/* Who is calling, and what it may touch.
 *
 * The owner, which is the world's thread in its own code or a coroutine, may do anything. A batch of any other system
 * is a job of its own, whose identity leads to its visit, and so to what it has declared. Everyone else is refused. */
#pragma once

#include "job/fiber.h"
#include "world/local.h"

typedef struct lum_caller {
    lum_world *world;
    lum_system_call *visit; /* NULL for the owner */
    const char *function;
} lum_caller;

/* The function of the job that a visit off the owner's stack runs as. */
lum_status lum_system_call_job(void *data);

/* The call of a system or a query that the caller is in, or NULL. Any thread. */
lum_system_call *lum_caller_visit(const lum_world *world);

/* For a caller that is not the owner. Returns NULL after lum_fail. */
lum_system_call *lum_caller_find_visit(lum_world *world, const char *function);

/* Fails; and if the caller is a system, counts that as its failure. The message goes on from its name, as in
 * "writes %s, which it does not declare". */
lum_status lum_caller_refuse(const lum_caller *caller, const char *format, ...) LUM_PRINTF(2, 3) __attribute__((cold));

/* Refuses everyone but the owner, and the owner while a system or a query of either world runs. */
lum_status lum_caller_require_no_system(lum_world *world, const char *function);

/* Refuses the local world, for a call that is about the simulation as a whole. */
lum_status lum_caller_require_simulation(lum_world *world, const char *function);

/* Both of those. A world at rest has no unresolved defaults, and no write that a cache has yet to act on, so that it
 * hashes and goes on as its snapshot will once restored. */
lum_status lum_caller_require_rest(lum_world *world, const char *function);

/* Refuses everyone but the owner, for a call that is not about the world. */
lum_status lum_caller_require_main(lum_world *world, const char *function);

void lum_caller_refuse_type(const lum_caller *caller, lum_component component, lum_component_kind kind);
void lum_caller_refuse_access(const lum_caller *caller, const lum_type *type, lum_access wanted);
bool lum_caller_check_entity_slowly(lum_world *world, const char *function, lum_entity entity);
bool lum_caller_write_outside_tick(const lum_caller *caller);

/* Keeps the caller's error as the world's first failed declaration, and returns its status. */
lum_status lum_world_note_refusal(lum_world *world);

static inline bool lum_caller_is_owner(const lum_world *world)
{
    const lum_thread_state *thread = lum_thread_state_current();
    return thread == world->owner && thread->job_stack->top->on_main;
}

/* Begins every call on a world. It and the rest return false or NULL after lum_fail. */
static LUM_INLINE bool lum_caller_enter(lum_caller *caller, lum_world *world, const char *function)
{
    *caller = (lum_caller){ world, NULL, function };
    if (!world) {
        lum_fail(LUM_ERROR_INVALID, "%s: world is NULL", function);
        return false;
    }
    if (LUM_LIKELY(lum_caller_is_owner(world)))
        return true;
    if (LUM_UNLIKELY(world->simulation))
        return lum_local_admit_caller(world, function);
    return (caller->visit = lum_caller_find_visit(world, function));
}

/* Refuses a local entity in the simulation's world, and the reverse. */
static LUM_INLINE bool lum_caller_check_entity(const lum_caller *caller, lum_entity entity)
{
    return LUM_LIKELY(entity.id >> 62 == caller->world->store.entities.tag >> 62) ||
           lum_caller_check_entity_slowly(caller->world, caller->function, entity);
}

static LUM_INLINE const lum_type *lum_caller_type(const lum_caller *caller, lum_component component,
                                                  lum_component_kind kind)
{
    const lum_type *type = lum_world_type(caller->world, component);
    if (LUM_LIKELY(type && type->kind == kind))
        return type;
    lum_caller_refuse_type(caller, component, kind);
    return NULL;
}

/* Call before any change of state. `type` is that of a value to be written in place, which may be for the sake of its
 * transient fields; or NULL. */
static LUM_INLINE bool lum_caller_may_write(const lum_caller *caller, const lum_type *type)
{
    return LUM_LIKELY(!caller->world->outside_tick) || (type && type->has_transient) ||
           lum_caller_write_outside_tick(caller);
}

/* Whether a write in place counts as a change. One that is for the sake of transient fields does not, or a tick's
 * systems could tell what has happened between ticks. */
static inline bool lum_caller_marks_change(const lum_caller *caller, const lum_type *type)
{
    return LUM_LIKELY(!caller->world->outside_tick) || !type->has_transient;
}

/* Call as a component is opened for writing. What a batch writes is found without this; see defaults.h. */
static inline void lum_caller_note_write(const lum_caller *caller, const lum_type *type)
{
    lum_world *world = caller->world;
    if (type->resolve_defaults && lum_caller_is_owner(lum_world_simulation(world)) && !world->unresolved_since)
        world->unresolved_since = world->store.clock;
}

/* Whether a system has declared `wanted`. Writing implies reading. */
static inline bool lum_system_may(const lum_system *system, const lum_type *type, lum_access wanted)
{
    return system->access[type->id] & (wanted == LUM_ACCESS_READ ? LUM_ACCESS_READ | LUM_ACCESS_WRITE : wanted);
}

/* lum_caller_enter, lum_caller_type and the checks of access together, for what is not a component. */
const lum_type *lum_caller_open(lum_caller *caller, lum_world *world, const char *function, lum_component component,
                                lum_component_kind kind, lum_access wanted);

/* Where the caller's changes are to wait, or NULL if they can be made at once. */
static inline lum_outbox *lum_caller_outbox(const lum_caller *caller)
{
    if (caller->visit)
        return &caller->visit->piece->outbox;
    return caller->world->iterating ? &caller->world->deferral.owners_outbox : NULL;
}

/* Has `apply` called, now or when the caller's outbox is emptied, with `size` bytes of `payload`. */
static LUM_INLINE lum_status lum_caller_change(const lum_caller *caller, lum_apply *apply, lum_entity entity,
                                               const lum_type *type, const void *payload, size_t size)
{
    if (!lum_caller_check_entity(caller, entity) || !lum_caller_may_write(caller, NULL))
        return LUM_ERROR_WRONG_PLACE;
    lum_outbox *outbox = lum_caller_outbox(caller);
    if (!outbox)
        return apply(caller->world, lum_world_resolve(caller->world, entity), type, payload);
    void *copy = lum_defer(caller->world, &outbox->changes, apply, entity, type, size);
    if (copy && size)
        memcpy(copy, payload, size);
    return copy ? LUM_OK : lum_error_status();
}
