/* Starts coroutines, and parks them until a frame or a tick. */
#include "module/coroutine.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "job/submit.h"
#include "module/lifecycle.h"

#include <lumina/scheduler.h>

#include <stdlib.h>

typedef struct sleeper {
    lum_heap_node node;
    lum_waiter waiter;
    bool is_woken; /* it has left the heap */
} sleeper;

static lum_status apply_start(lum_engine *engine, const lum_effect *effect)
{
    lum_running_module *module = lum_module_of(engine);
    const lum_coroutine_desc own = *(const lum_coroutine_desc *)effect->arguments;
    const lum_thread_state *thread = lum_thread_state_current();

    /* A command that a replaced build has posted starts its coroutine in the generation of the running one. */
    if (module->watch.copy.build)
        lum_builds_keep(module->watch.copy.build->older, (uintptr_t)own.run);

    lum_job job = { .run = own.run, .data = own.data, .name = own.name, .counter = (lum_counter_impl *)own.counter };
    const lum_status status =
        lum_submit_classify(engine->scheduler, thread, &job, LUM_PRIORITY_NORMAL, 0, own.stack_size);
    lum_coroutine_set *coroutine_set =
        thread->fiber ? thread->fiber->coroutine_set : &lum_coroutines_of(engine)->generation->coroutine_set;
    return status == LUM_OK ? lum_coroutine_set_start(coroutine_set, &job) : status;
}

lum_status lum_coroutine_start(lum_engine *engine, const lum_coroutine_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_ERROR_INVALID);
    lum_coroutine_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (!lum_on_main_thread())
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s is called from %s; it belongs on the main thread", __func__,
                        lum_job_state_label(lum_thread_state_current()->job_stack->top).text);
    if (!own.run)
        return lum_fail(LUM_ERROR_INVALID, "coroutine \"%s\" has no .run", own.name ? own.name : "");
    return lum_effect_emit(engine, &(lum_effect){ apply_start, LUM_EFFECT_ARGUMENTS(own) });
}

static lum_status wait_until(lum_heap *heap, uint64_t due, lum_wait_kind kind, const char *function)
{
    const lum_subject subject = { .kind = kind };
    lum_thread_state *thread = lum_thread_state_current();
    if (!thread->fiber || !thread->fiber->coroutine_set || !lum_on_main_thread())
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s is called from %s; it belongs in a coroutine", function,
                        lum_job_state_label(thread->job_stack->top).text);

    sleeper next = { .is_woken = false };
    lum_waiter_init(&next.waiter, lum_wait_announce(thread, &subject, LUM_FOREVER), &subject, LUM_FOREVER);
    lum_heap_insert(heap, &next.node, (int64_t)LUM_MIN(due, INT64_MAX));
    const lum_outcome outcome = lum_wait_block(&next.waiter);
    if (!next.is_woken)
        lum_heap_remove(heap, &next.node);
    return outcome == LUM_OUTCOME_GRANTED ? LUM_OK : lum_wait_failure(&subject, outcome);
}

lum_status lum_coroutine_wait_frame(lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_ERROR_INVALID);
    return wait_until(&lum_coroutines_of(engine)->by_frame, lum_engine_frame(engine) + 1, LUM_WAIT_FRAME, __func__);
}

lum_status lum_coroutine_wait_ticks(lum_engine *engine, uint64_t ticks)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_ERROR_INVALID);
    lum_coroutines *coroutines = lum_coroutines_of(engine);
    const uint64_t due = lum_on_main_thread() ? coroutines->ticks + LUM_MIN(ticks, INT64_MAX) : 0;
    return wait_until(&coroutines->by_tick, due, LUM_WAIT_TICKS, __func__);
}

static void wake_due(lum_heap *heap, uint64_t now)
{
    while (heap->least && heap->least->key <= (int64_t)now) {
        sleeper *next = LUM_CONTAINER_OF(heap->least, sleeper, node);
        lum_heap_remove(heap, &next->node);
        next->is_woken = true;
        if (lum_waiter_claim(&next->waiter, LUM_OUTCOME_GRANTED))
            lum_waiter_wake(&next->waiter);
    }
}

/* Wakes those that are due, and runs all that can go on. */
static void begin_frame(void *state)
{
    lum_coroutines *coroutines = state;
    atomic_store(&coroutines->engine->activity, "stage FRAME_START, a coroutine");
    wake_due(&coroutines->by_tick, coroutines->ticks);
    wake_due(&coroutines->by_frame, lum_engine_frame(coroutines->engine));
    for (lum_generation *generation = coroutines->generation; generation; generation = generation->older)
        lum_coroutine_set_run(&generation->coroutine_set);
    atomic_store(&coroutines->engine->activity, NULL);
}

lum_status lum_coroutines_add_generation(lum_coroutines *coroutines, lum_scheduler *scheduler)
{
    lum_generation *generation = lum_allocate(1, sizeof *generation, "coroutines");
    if (!generation)
        return lum_error_status();
    generation->coroutine_set.scheduler = scheduler;
    generation->older = coroutines->generation;
    coroutines->generation = generation;
    return LUM_OK;
}

bool lum_generation_cancel(lum_generation *generation)
{
    lum_cancel((lum_cancel_token *)&generation->coroutine_set.cancel);
    lum_coroutine_set_run(&generation->coroutine_set);
    return !generation->coroutine_set.alive;
}

bool lum_coroutines_are_alive(const lum_coroutines *coroutines, uint64_t declaration)
{
    for (const lum_generation *generation = coroutines->generation; generation; generation = generation->older)
        if (generation->declaration == declaration && generation->coroutine_set.alive)
            return true;
    return false;
}

void lum_coroutines_swap_generations(lum_coroutines *coroutines)
{
    lum_generation *first = coroutines->generation, *second = first->older;
    first->older = second->older;
    second->older = first;
    coroutines->generation = second;
}

void lum_coroutines_prune(lum_coroutines *coroutines, bool all)
{
    for (lum_generation **link = all ? &coroutines->generation : &coroutines->generation->older, *generation;
         (generation = *link);) {
        if (all || !generation->coroutine_set.alive) {
            *link = generation->older;
            free(generation);
        } else {
            link = &generation->older;
        }
    }
}

static lum_status create(void *coroutines, lum_engine *engine)
{
    ((lum_coroutines *)coroutines)->engine = engine;
    return lum_coroutines_add_generation(coroutines, engine->scheduler);
}

static void destroy(void *coroutines)
{
    lum_coroutines_prune(coroutines, true);
}

static void count_tick(void *coroutines)
{
    ((lum_coroutines *)coroutines)->ticks++;
}

const lum_subsystem lum_coroutines_subsystem = {
    .name = "coroutines",
    .size = sizeof(lum_coroutines),
    .create = create,
    .destroy = destroy,
    .begin_frame = begin_frame,
    .present_tick = count_tick,
};
