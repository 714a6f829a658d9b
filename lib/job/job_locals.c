/* Fiber-local storage, handles and no-park guards for the running job, and the clean-up when it ends. */
#include "job/job_locals.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/thread.h"
#include "job/lock.h"
#include "job/worker_context.h"

#include <lumina/log.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum {
    MAX_LOCALS = 256,
    HANDLES_PER_BLOCK = 4096,
};

typedef struct local {
    const void *key;
    void *value;
    void (*destroy)(void *value);
} local;

struct lum_locals {
    size_t count;
    local entries[];
};

lum_label lum_job_label(const lum_job *job)
{
    lum_label label = { "an unnamed job" };
    if (job->name)
        snprintf(label.text, sizeof label.text, "job \"%.100s\"", job->name);
    return label;
}

lum_label lum_job_state_label(const lum_job_state *job_state)
{
    if (job_state != &lum_thread_state_current()->own_job_state)
        return lum_job_label(job_state->job);
    lum_label label;
    char name[LUM_THREAD_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    snprintf(label.text, sizeof label.text, "thread \"%s\"", name);
    return label;
}

int lum_worker_index(void)
{
    const lum_runner *runner = lum_thread_state_current()->runner;
    return runner && runner->role == LUM_ROLE_WORKER ? (int)runner->index : -1;
}

bool lum_on_main_thread(void)
{
    const lum_thread_state *thread = lum_thread_state_current();
    return thread->runner && thread->runner->role == LUM_ROLE_MAIN && thread->job_stack->top &&
           thread->job_stack->top->on_main;
}

/* Each thread draws a block of them at a time. */
static uint64_t new_handle(lum_thread_state *thread)
{
    static _Atomic uint64_t handles_drawn;
    if (thread->last_handle % HANDLES_PER_BLOCK == 0)
        thread->last_handle = atomic_fetch_add(&handles_drawn, HANDLES_PER_BLOCK);
    return ++thread->last_handle;
}

lum_fiber lum_fiber_current(void)
{
    lum_thread_state *thread = lum_thread_state_current();
    lum_job_state *job_state = thread->job_stack->top;
    if (!job_state->handle && job_state != &thread->own_job_state)
        job_state->handle = new_handle(thread);
    return (lum_fiber){ job_state->handle };
}

static local *find_local(const lum_job_state *job_state, const void *key)
{
    for (size_t i = 0; job_state->locals && i < job_state->locals->count; i++)
        if (job_state->locals->entries[i].key == key)
            return &job_state->locals->entries[i];
    return NULL;
}

static local *add_local(lum_job_state *job_state)
{
    const size_t count = job_state->locals ? job_state->locals->count : 0;
    if (count == MAX_LOCALS) {
        lum_fail(LUM_ERROR_LIMIT, "%s has %d fiber-locals, which is the limit", lum_job_state_label(job_state).text,
                 MAX_LOCALS);
        return NULL;
    }
    lum_locals *locals =
        lum_reallocate(job_state->locals, 1, sizeof *locals + (count + 1) * sizeof(local), "a fiber-local");
    if (!locals)
        return NULL;
    job_state->locals = locals;
    locals->count = count + 1;
    locals->entries[count] = (local){ 0 };
    return &locals->entries[count];
}

lum_status lum_fiber_local_set(const void *key, void *value, void (*destroy)(void *value))
{
    LUM_REQUIRE_ARGUMENT(key, LUM_ERROR_INVALID);
    lum_thread_state *thread = lum_thread_state_current();
    if (!thread->fiber && lum_thread_state_watch_exit(thread) != LUM_OK)
        return lum_error_status();
    local *entry = find_local(thread->job_stack->top, key);
    if (!entry && !(entry = add_local(thread->job_stack->top)))
        return lum_error_status();

    const local replaced = *entry;
    *entry = (local){ key, value, destroy };
    if (replaced.destroy && replaced.value && replaced.value != value)
        replaced.destroy(replaced.value);
    return LUM_OK;
}

void *lum_fiber_local_get(const void *key)
{
    const local *entry = find_local(lum_thread_state_current()->job_stack->top, key);
    return entry ? entry->value : NULL;
}

void lum_no_park_begin(const char *name)
{
    lum_job_state *job_state = lum_thread_state_current()->job_stack->top;
    if (job_state->guard_depth++ == 0)
        job_state->guard = name ? name : "";
}

void lum_no_park_end(void)
{
    lum_job_state *job_state = lum_thread_state_current()->job_stack->top;
    if (job_state->guard_depth)
        job_state->guard_depth--;
    else
        LUM_LOG_ERROR("job", "%s calls lum_no_park_end without lum_no_park_begin", lum_job_state_label(job_state).text);
}

/* Newest first. A destructor may read the older locals, set new ones, and unlock what the job still holds. */
void lum_job_state_clean_up(lum_job_state *job_state)
{
    while (job_state->locals && job_state->locals->count) {
        const local last = job_state->locals->entries[--job_state->locals->count];
        if (last.destroy && last.value)
            last.destroy(last.value);
    }
    free(job_state->locals);
    job_state->locals = NULL;
    lum_lock_release_forgotten(job_state);
}
