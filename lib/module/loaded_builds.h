/* The loaded builds of a module, and when one that has been replaced can be unloaded. For the main thread. */
#pragma once

#include "base/vector.h"
#include "module/remap_library.h"

typedef struct lum_build {
    void *library; /* from dlopen, or NULL */
    lum_segments segments;
    lum_vector threads;   /* of pid_t, sorted: those that there were before it was loaded */
    uint64_t declaration; /* the number of its call of `declare`, if it has had one */
    uint64_t strays;      /* how many sinks and reporters had been added outside `declare`, before it was loaded */
    bool may_have_work;   /* it has run, and its jobs, commands and coroutines have not been seen to end */
    bool is_permanent;    /* something that cannot be watched may point into it */
    struct lum_build *older;
} lum_build;

/* Call it just before the library is loaded. Returns NULL after lum_fail. */
lum_build *lum_build_create(void);

/* Frees it and those older than it. Their libraries stay loaded. Accepts NULL. */
void lum_builds_forget(lum_build *build);

/* Whether a thread has begun since the build was created and is still there, or that cannot be told. */
bool lum_build_has_newer_threads(const lum_build *build);

/* Makes the one that holds `address` permanent, among `build` and those older than it. */
void lum_builds_keep(lum_build *build, uintptr_t address);

/* Unloads those older than `running` that neither `is_in_use`, a thread nor a signal handler needs. */
void lum_builds_unload(lum_build *running, bool (*is_in_use)(const lum_build *build, void *data), void *data);
