/* Unloads the builds that have been replaced.
 *
 * Nothing tells which code a thread will run. So any thread that is newer than a build keeps it, which covers those
 * that it has started, and the ones that they start in turn. */
#include "module/loaded_builds.h"

#include "base/memory.h"
#include "base/procfs.h"

#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

static int compare_threads(const void *a, const void *b)
{
    const pid_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

/* Returns false if the list is not whole. */
static bool list_threads(lum_vector *threads)
{
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return false;
    bool is_whole = true;
    for (const struct dirent *entry; is_whole && (entry = readdir(folder));) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        is_whole = !thread || lum_vector_append(threads, &thread, sizeof thread, "a list of threads");
    }
    closedir(folder);
    if (threads->length)
        qsort(threads->bytes, LUM_ITEM_COUNT(threads, pid_t), sizeof(pid_t), compare_threads);
    return is_whole;
}

lum_build *lum_build_create(void)
{
    lum_build *build = lum_allocate(1, sizeof *build, "a module");
    if (build && !list_threads(&build->threads))
        lum_vector_free(&build->threads);
    return build;
}

static void destroy(lum_build *build)
{
    lum_vector_free(&build->threads);
    free(build);
}

void lum_builds_forget(lum_build *build)
{
    for (lum_build *older; build; build = older) {
        older = build->older;
        destroy(build);
    }
}

/* io_uring's threads come and go, and never leave the kernel. */
static bool is_the_kernels(pid_t thread)
{
    char name[32];
    return lum_kernel_text(name, sizeof name, "/proc/self/task/%d/comm", thread) && strncmp(name, "iou-", 4) == 0;
}

bool lum_build_has_newer_threads(const lum_build *build)
{
    lum_vector threads = { 0 };
    bool found = !build->threads.length || !list_threads(&threads);
    for (size_t i = 0; !found && i < LUM_ITEM_COUNT(&threads, pid_t); i++) {
        const pid_t thread = LUM_ITEMS(&threads, pid_t)[i];
        found = !bsearch(&thread, build->threads.bytes, LUM_ITEM_COUNT(&build->threads, pid_t), sizeof thread,
                         compare_threads) &&
                !is_the_kernels(thread);
    }
    lum_vector_free(&threads);
    return found;
}

void lum_builds_keep(lum_build *build, uintptr_t address)
{
    for (; build; build = build->older)
        build->is_permanent |= lum_segments_contain(&build->segments, address);
}

static bool handles_a_signal(const lum_build *build)
{
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 &&
            lum_segments_contain(&build->segments, (uintptr_t)action.sa_handler))
            return true;
    return false;
}

void lum_builds_unload(lum_build *running, bool (*is_in_use)(const lum_build *build, void *data), void *data)
{
    for (lum_build **link = &running->older, *build; (build = *link);) {
        if (build->library && (build->is_permanent || build->may_have_work || is_in_use(build, data) ||
                               lum_build_has_newer_threads(build) || handles_a_signal(build))) {
            link = &build->older;
            continue;
        }
        *link = build->older;
        if (build->library)
            dlclose(build->library);
        destroy(build);
    }
}
