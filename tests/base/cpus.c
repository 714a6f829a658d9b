/* The CPU topology and the cgroup quota, read from imitations of /proc and /sys. */
#include "base/cpu_topology.h"
#include "log/capture.h"

#include <stdio.h>
#include <sys/stat.h>

static void put(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Each bit of `bits` is a CPU. */
static lum_cpus describe(uint64_t bits, int first, uint64_t seed)
{
    lum_cpus cpus;
    cpu_set_t mask;
    CPU_ZERO(&mask);
    for (int cpu = 0; cpu < 64; cpu++)
        if (bits >> cpu & 1)
            CPU_SET(cpu, &mask);
    lum_cpus_describe(&cpus, &mask, ".", first, seed);
    REQUIRE_EQUAL(cpus.count, CPU_COUNT(&mask));
    return cpus;
}

/* `cores` has a digit for each CPU. In any order, the first `core_count` CPUs are on different cores. */
static void require_cores_first(uint64_t bits, const char *cores, int core_count)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        const lum_cpus cpus = describe(bits, (int)(seed % 8) - 1, seed);
        uint64_t cpus_seen = 0, cores_seen = 0;
        for (int i = 0; i < cpus.count; i++) {
            cpus_seen |= 1U << cpus.order[i];
            cores_seen |= (unsigned)(i < core_count) << (cores[cpus.order[i]] - '0');
        }
        REQUIRE_EQUAL(cpus_seen, bits);
        REQUIRE_EQUAL(__builtin_popcountll(cores_seen), core_count);
    }
}

static void put_siblings(const char *const lists[6])
{
    for (int cpu = 0; cpu < 6; cpu++) {
        char path[128];
        snprintf(path, sizeof path, "sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
        put(path, lists[cpu]);
    }
}

TEST(physical_cores_come_before_their_siblings)
{
    enter_scratch_directory();
    require_cores_first(0x3f, "012345", 6);
    put_siblings((const char *[]){ "0-1\n", "0-1\n", "2-3\n", "2-3\n", "4\n", "5\n" });
    require_cores_first(0x3f, "002245", 4);
    require_cores_first(0x1e, "002245", 3);
    put_siblings((const char *[]){ "0,3\n", "1,4\n", "2,5\n", "0,3\n", "1,4\n", "2,5\n" });
    require_cores_first(0x29, "012012", 2);
    put_siblings((const char *[]){ "", "none\n", "-7\n", "99999999999999999999\n", "4096\n", "5\n" });
    require_cores_first(0x3f, "012345", 6);
}

TEST(order_begins_with_the_given_cpu_and_any_other_core_may_come_next)
{
    int second[6] = { 0 };
    enter_scratch_directory();
    put_siblings((const char *[]){ "0,3\n", "1,4\n", "2,5\n", "0,3\n", "1,4\n", "2,5\n" });
    for (uint64_t seed = 0; seed < 400; seed++) {
        const lum_cpus cpus = describe(0x3f, 4, seed);
        REQUIRE_EQUAL(cpus.order[0], 4);
        second[cpus.order[1]]++;
    }
    for (int cpu = 0; cpu < 6; cpu++)
        REQUIRE(cpu % 3 == 1 ? second[cpu] == 0 : second[cpu] > 60);
}

static int usable_of_16(void)
{
    return describe(0xffff, -1, 0).usable;
}

TEST(tightest_quota_of_a_version_2_group_and_its_ancestors_binds)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(usable_of_16(), 16);
    put("proc/self/cgroup", "0::/games.slice/a game:1.scope\n");
    put("sys/fs/cgroup/games.slice/a game:1.scope/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/other.slice/cpu.max", "100000 100000\n");
    REQUIRE_EQUAL(usable_of_16(), 16);
    put("sys/fs/cgroup/games.slice/a game:1.scope/cpu.max", "3200000 100000\n");
    REQUIRE_EQUAL(usable_of_16(), 16);
    put("sys/fs/cgroup/games.slice/a game:1.scope/cpu.max", "650000 100000\n");
    REQUIRE_EQUAL(usable_of_16(), 6);
    put("sys/fs/cgroup/games.slice/cpu.max", "200000 50000\n");
    REQUIRE_EQUAL(usable_of_16(), 4);
    REQUIRE_EQUAL(describe(0x7, -1, 0).usable, 3);
    put("sys/fs/cgroup/cpu.max", "10000 100000\n");
    REQUIRE_EQUAL(usable_of_16(), 1);
}

TEST(quota_of_the_version_1_cpu_controller_binds)
{
    enter_scratch_directory();
    put("proc/self/cgroup", "5:cpuset:/small\n4:cpuacct,cpu:/game\n1:name=systemd:/small\n0::/small\n");
    put("sys/fs/cgroup/cpu/small/cpu.cfs_quota_us", "100000\n");
    put("sys/fs/cgroup/cpu/small/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/game/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/game/cpu.cfs_period_us", "100000\n");
    REQUIRE_EQUAL(usable_of_16(), 16);
    put("sys/fs/cgroup/cpu/game/cpu.cfs_quota_us", "300000\n");
    REQUIRE_EQUAL(usable_of_16(), 3);
}

TEST(container_finds_its_quota_at_the_top_of_the_mount)
{
    enter_scratch_directory();
    put("proc/self/cgroup", "3:cpu,cpuacct:/docker/0123\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "500000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    REQUIRE_EQUAL(usable_of_16(), 5);
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/cpu.max", "200000 100000\n");
    REQUIRE_EQUAL(usable_of_16(), 2);
}

TEST(what_cannot_be_understood_is_no_restriction)
{
    static const char *const quotas[] = { "", "\n", "100000", "100000 0", "0 100000", "-1 -1", "max max" };
    enter_scratch_directory();
    put("proc/self/cgroup", "\n:\nnonsense\n3:cpu\n0::/");
    for (size_t i = 0; i < LUM_COUNT_OF(quotas); i++) {
        put("sys/fs/cgroup/cpu.max", quotas[i]);
        REQUIRE_EQUAL(usable_of_16(), 16);
    }
    REQUIRE(describe(0, -1, 0).usable >= 1);
}
