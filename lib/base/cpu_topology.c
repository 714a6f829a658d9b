/* Reads the CPU topology and the cgroup quota. Whatever cannot be read counts as no restriction. */
#include "base/cpu_topology.h"

#include "base/compiler.h"
#include "base/procfs.h"
#include "base/random.h"

#include <lumina/clock.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Names a core by the lowest CPU on it. */
static size_t core_of(size_t cpu, const char *root)
{
    const long core = lum_kernel_number("%s/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", root, cpu);
    return core >= 0 && core < CPU_SETSIZE ? (size_t)core : cpu;
}

static void swap(uint16_t *a, uint16_t *b)
{
    const uint16_t kept = *a;
    *a = *b;
    *b = kept;
}

/* Lists the CPUs of `mask` in a random order, but with `first` at the front. */
static void shuffle(lum_cpus *cpus, const cpu_set_t *mask, int first, uint64_t seed)
{
    cpus->count = 0;
    for (uint16_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, mask)) {
            cpus->order[cpus->count++] = cpu;
            swap(&cpus->order[cpus->count - 1], &cpus->order[lum_random_below(&seed, (uint32_t)cpus->count)]);
        }
    }
    for (int i = 1; i < cpus->count; i++)
        if (cpus->order[i] == first)
            swap(&cpus->order[0], &cpus->order[i]);
}

/* Moves the first CPU of each core ahead of all siblings. */
static void order_by_core(lum_cpus *cpus, const char *root)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int i = 0, placed = 0; i < cpus->count; i++) {
        const size_t core = core_of(cpus->order[i], root);
        if (!CPU_ISSET(core, &cores))
            swap(&cpus->order[placed++], &cpus->order[i]);
        CPU_SET(core, &cores);
    }
}

/* Rounds down, because a pool that outruns its quota is frozen for the rest of each period. */
static long whole_cpus(long quota, long period)
{
    return quota > 0 && period > 0 ? quota / period : LONG_MAX;
}

static long quota_v2(const char *root, const char *group)
{
    char text[64], *rest;
    if (!lum_kernel_text(text, sizeof text, "%s/sys/fs/cgroup%s/cpu.max", root, group))
        return LONG_MAX;
    const long quota = strtol(text, &rest, 10);
    return whole_cpus(quota, strtol(rest, NULL, 10));
}

static long quota_v1(const char *root, const char *group)
{
    return whole_cpus(lum_kernel_number("%s/sys/fs/cgroup/cpu%s/cpu.cfs_quota_us", root, group),
                      lum_kernel_number("%s/sys/fs/cgroup/cpu%s/cpu.cfs_period_us", root, group));
}

/* Every ancestor's quota binds. The climb also finds the group of a container that sees it mounted as the top. */
static long tightest_quota(const char *root, char *group, long (*quota_of)(const char *, const char *))
{
    long tightest = LONG_MAX;
    for (;;) {
        const long quota = quota_of(root, group);
        tightest = LUM_MIN(tightest, quota);
        char *slash = strrchr(group, '/');
        if (!slash)
            return tightest;
        *slash = '\0';
    }
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* Each line is "number:controllers:group", with no controllers for version 2. */
static long quota_in_cpus(const char *root)
{
    char text[8192];
    long tightest = LONG_MAX;
    if (!lum_kernel_text(text, sizeof text, "%s/proc/self/cgroup", root))
        return tightest;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        const bool unified = line && !*controllers;
        if (unified || (line && lists_cpu(controllers))) {
            const long quota = tightest_quota(root, line, unified ? quota_v2 : quota_v1);
            tightest = LUM_MIN(tightest, quota);
        }
    }
    return tightest;
}

void lum_cpus_describe(lum_cpus *cpus, const cpu_set_t *mask, const char *root, int first, uint64_t seed)
{
    shuffle(cpus, mask, first, seed);
    order_by_core(cpus, root);
    const long present = cpus->count ? cpus->count : sysconf(_SC_NPROCESSORS_ONLN);
    const long quota = quota_in_cpus(root);
    cpus->usable = (int)LUM_MAX(LUM_MIN(present, quota), 1);
}

void lum_cpus_detect(lum_cpus *cpus)
{
    cpu_set_t mask;
    if (sched_getaffinity(getpid(), sizeof mask, &mask) != 0)
        CPU_ZERO(&mask);
    lum_cpus_describe(cpus, &mask, "", sched_getcpu(), (uint64_t)lum_clock_now());
}
