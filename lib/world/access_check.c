/* Refuses a call on the world from the wrong place, or with undeclared access.
 *
 * The refusals, each of which names the caller, the thing and the cure. */
#include "world/access_check.h"

#include "world/defaults.h"

#include <lumina/log.h>

#include <inttypes.h>
#include <stdarg.h>

lum_system_call *lum_caller_visit(const lum_world *world)
{
    const lum_job *job = lum_thread_state_current()->job_stack->top->job;
    lum_system_call *visit = job->data;
    if (job->run == lum_system_call_job && visit->batch.world == world)
        return visit;
    return lum_caller_is_owner(world) ? world->visit : NULL;
}

lum_system_call *lum_caller_find_visit(lum_world *world, const char *function)
{
    lum_system_call *visit = lum_caller_visit(world);
    if (LUM_LIKELY(visit))
        return visit;

    /* To its caller a refused lookup can pass for an empty one, so it is logged too. */
    lum_fail(
        LUM_ERROR_WRONG_PLACE,
        "%s is called from %s; it belongs on the main thread or in a system, so use lum_engine_post or lum_input_post",
        function, lum_job_state_label(lum_thread_state_current()->job_stack->top).text);
    if (lum_throttle_admit(&world->wrong_calls, &(uint64_t){ 0 }))
        LUM_LOG_ERROR("world", "%s", lum_error_message());
    return NULL;
}

static lum_system_call *visit_of(const lum_caller *caller)
{
    if (caller->visit)
        return caller->visit;
    return caller->world->visit ? caller->world->visit : lum_world_other(caller->world)->visit;
}

static lum_label label_of(const lum_caller *caller)
{
    const lum_system_call *visit = visit_of(caller);
    const lum_job_state *job_state = lum_thread_state_current()->job_stack->top;
    const char *command = lum_world_simulation(caller->world)->command;
    lum_label label = { "the main thread" };
    if (visit)
        snprintf(label.text, sizeof label.text, "system \"%.100s\"", visit->system->name);
    else if (command)
        snprintf(label.text, sizeof label.text, "command \"%.100s\"", command);
    else if (job_state->job->run)
        snprintf(label.text, sizeof label.text, "coroutine \"%.99s\"",
                 job_state->job->name ? job_state->job->name : "");
    return label;
}

lum_status lum_caller_refuse(const lum_caller *caller, const char *format, ...)
{
    char action[LUM_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);

    lum_fail(LUM_ERROR_WRONG_PLACE, "%s %s", label_of(caller).text, action);
    lum_system_call *visit = visit_of(caller);
    if (visit && !visit->reported) {
        visit->reported = true;
        lum_system_report(caller->world, visit->system);
    }
    return LUM_ERROR_WRONG_PLACE;
}

lum_status lum_caller_require_no_system(lum_world *world, const char *function)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, function))
        return lum_error_status();
    if (visit_of(&caller))
        return lum_caller_refuse(&caller, "calls %s, which belongs outside any system; use lum_engine_post", function);
    lum_defaults_resolve_pending(world);
    lum_defaults_resolve_pending(lum_world_other(world));
    return LUM_OK;
}

lum_status lum_caller_require_simulation(lum_world *world, const char *function)
{
    if (!world || !world->simulation)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "%s is not for the local world; give it the simulation's", function);
}

lum_status lum_caller_require_rest(lum_world *world, const char *function)
{
    if (lum_caller_require_simulation(world, function) != LUM_OK ||
        lum_caller_require_no_system(world, function) != LUM_OK)
        return lum_error_status();
    for (lum_cache *cache = world->caches; cache && world->outside_tick && !world->former; cache = cache->next)
        if (cache->settle)
            cache->settle(cache);
    return LUM_OK;
}

bool lum_caller_check_entity_slowly(lum_world *world, const char *function, lum_entity entity)
{
    if (!entity.id || lum_entity_is_local(entity) == (world->simulation != NULL))
        return true;
    lum_caller_refuse(&(lum_caller){ world, lum_caller_visit(world), function },
                      "calls %s on %s with entity %#" PRIx64 ", which belongs to %s; give it that world", function,
                      lum_world_name(world), entity.id, lum_world_name(lum_world_other(world)));
    return false;
}

lum_status lum_caller_require_main(lum_world *world, const char *function)
{
    if (lum_caller_is_owner(world))
        return LUM_OK;
    const lum_caller caller = { world, lum_caller_visit(world), function };
    if (caller.visit)
        return lum_caller_refuse(&caller, "calls %s, which belongs on the main thread; give it LUM_SYSTEM_MAIN_THREAD",
                                 function);
    return lum_fail(LUM_ERROR_WRONG_PLACE, "%s belongs on the main thread; use lum_engine_post", function);
}

void lum_caller_refuse_type(const lum_caller *caller, lum_component component, lum_component_kind kind)
{
    const lum_type *type = lum_world_type(caller->world, component);
    const lum_world *other = lum_world_other(caller->world);
    const lum_type *foreign = lum_world_type(other, component);
    if (type)
        lum_caller_refuse(caller, "gives %s to %s, which takes %s, not %s", type->name, caller->function,
                          lum_kind_name(kind), lum_kind_name(type->kind));
    else if (foreign)
        lum_caller_refuse(caller, "calls %s on %s with %s, which belongs to %s; give it that world", caller->function,
                          lum_world_name(caller->world), foreign->name, lum_world_name(other));
    else
        lum_caller_refuse(caller, "gives %s a type that this world has not declared", caller->function);
    lum_fail_plain(LUM_ERROR_INVALID, lum_error_message());
}

void lum_caller_refuse_access(const lum_caller *caller, const lum_type *type, lum_access wanted)
{
    const unsigned declared = caller->visit->system->access[type->id];
    if (wanted == LUM_ACCESS_WRITE && declared & LUM_ACCESS_READ)
        lum_caller_refuse(caller, "writes %s, which it declares only in .reads; add it to .writes", type->name);
    else if (wanted == LUM_ACCESS_WRITE)
        lum_caller_refuse(caller, "writes %s, which it does not declare; add it to .writes", type->name);
    else if (wanted == LUM_ACCESS_READ)
        lum_caller_refuse(caller, "reads %s, which it does not declare; add it to .reads", type->name);
    else
        lum_caller_refuse(caller, "reads %s of an entity outside its batch; add it to .reads_others", type->name);
}

bool lum_caller_write_outside_tick(const lum_caller *caller)
{
    static const char cure[] = "write in a tick's stage, or send an event with lum_input_post";
    if (caller->world->validate) {
        lum_caller_refuse(caller, "calls %s outside a tick, which would not replay; %s", caller->function, cure);
        if (!visit_of(caller) && atomic_fetch_add(&caller->world->failures, 1) == 0)
            LUM_LOG_ERROR("world", "%s", lum_error_message());
        return false;
    }
    if (!atomic_exchange(&caller->world->warned_outside_tick, true))
        LUM_LOG_WARNING("world", "%s calls %s outside a tick, so this run will not replay; %s", label_of(caller).text,
                        caller->function, cure);
    return true;
}

const lum_type *lum_caller_open(lum_caller *caller, lum_world *world, const char *function, lum_component component,
                                lum_component_kind kind, lum_access wanted)
{
    const lum_type *type = lum_caller_enter(caller, world, function) ? lum_caller_type(caller, component, kind) : NULL;
    if (!type)
        return NULL;
    if (caller->visit && !lum_system_may(caller->visit->system, type, wanted)) {
        lum_caller_refuse_access(caller, type, wanted);
        return NULL;
    }
    return wanted != LUM_ACCESS_WRITE || lum_caller_may_write(caller, kind == LUM_KIND_EVENT ? NULL : type) ? type
                                                                                                            : NULL;
}

lum_status lum_world_note_refusal(lum_world *world)
{
    world = lum_world_simulation(world);
    if (world->refusal.status == LUM_OK)
        lum_error_keep(&world->refusal, lum_error_status());
    return lum_error_status();
}
