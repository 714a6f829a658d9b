/* What a job can ask about itself, and what it leaves behind. */
#include "job/identity.h"

#include "base/descriptor.h"
#include "base/memory.h"
#include "base/thread.h"
#include "job/lock.h"
#include "job/runner.h"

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

lum_label lum_identity_label(const lum_identity *identity)
{
    if (identity != &lum_host_current()->own_identity)
        return lum_job_label(identity->job);
    lum_label label;
    char name[LUM_THREAD_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    snprintf(label.text, sizeof label.text, "thread \"%s\"", name);
    return label;
}

int lum_worker_index(void)
{
    const lum_runner *runner = lum_host_current()->runner;
    return runner && runner->role == LUM_ROLE_WORKER ? (int)runner->index : -1;
}

bool lum_on_main_thread(void)
{
    const lum_host *host = lum_host_current();
    return host->runner && host->runner->role == LUM_ROLE_MAIN && host->flow->identity && host->flow->identity->on_main;
}

/* Each thread draws a block of them at a time. */
static uint64_t new_handle(lum_host *host)
{
    static _Atomic uint64_t handles_drawn;
    if (host->last_handle % HANDLES_PER_BLOCK == 0)
        host->last_handle = atomic_fetch_add(&handles_drawn, HANDLES_PER_BLOCK);
    return ++host->last_handle;
}

lum_fiber lum_fiber_current(void)
{
    lum_host *host = lum_host_current();
    lum_identity *identity = host->flow->identity;
    if (!identity->handle && identity != &host->own_identity)
        identity->handle = new_handle(host);
    return (lum_fiber){ identity->handle };
}

static local *find_local(const lum_identity *identity, const void *key)
{
    for (size_t i = 0; identity->locals && i < identity->locals->count; i++)
        if (identity->locals->entries[i].key == key)
            return &identity->locals->entries[i];
    return NULL;
}

static local *add_local(lum_identity *identity)
{
    const size_t count = identity->locals ? identity->locals->count : 0;
    if (count == MAX_LOCALS) {
        lum_fail(LUM_ERROR_LIMIT, "%s has %d fiber-locals, which is the limit", lum_identity_label(identity).text,
                 MAX_LOCALS);
        return NULL;
    }
    lum_locals *locals =
        lum_reallocate(identity->locals, 1, sizeof *locals + (count + 1) * sizeof(local), "a fiber-local");
    if (!locals)
        return NULL;
    identity->locals = locals;
    locals->count = count + 1;
    locals->entries[count] = (local){ 0 };
    return &locals->entries[count];
}

lum_status lum_fiber_local_set(const void *key, void *value, void (*destroy)(void *value))
{
    LUM_REQUIRE_ARGUMENT(key, LUM_ERROR_INVALID);
    lum_host *host = lum_host_current();
    if (!host->fiber && lum_host_watch_exit(host) != LUM_OK)
        return lum_error_status();
    local *entry = find_local(host->flow->identity, key);
    if (!entry && !(entry = add_local(host->flow->identity)))
        return lum_error_status();

    const local replaced = *entry;
    *entry = (local){ key, value, destroy };
    if (replaced.destroy && replaced.value && replaced.value != value)
        replaced.destroy(replaced.value);
    return LUM_OK;
}

void *lum_fiber_local_get(const void *key)
{
    const local *entry = find_local(lum_host_current()->flow->identity, key);
    return entry ? entry->value : NULL;
}

void lum_no_park_begin(const char *name)
{
    lum_identity *identity = lum_host_current()->flow->identity;
    if (identity->guard_depth++ == 0)
        identity->guard = name ? name : "";
}

void lum_no_park_end(void)
{
    lum_identity *identity = lum_host_current()->flow->identity;
    if (identity->guard_depth)
        identity->guard_depth--;
    else
        LUM_LOG_ERROR("job", "%s calls lum_no_park_end without lum_no_park_begin", lum_identity_label(identity).text);
}

/* Newest first. A destructor may read the older locals, set new ones, and unlock what the job still holds. */
void lum_identity_clean_up(lum_identity *identity)
{
    while (identity->locals && identity->locals->count) {
        const local last = identity->locals->entries[--identity->locals->count];
        if (last.destroy && last.value)
            last.destroy(last.value);
    }
    free(identity->locals);
    identity->locals = NULL;
    lum_lock_release_forgotten(identity);
}
