/* The benchmark harness. A workload is one file in workloads/ that defines a `Workload`.
 *
 * Every round of every contestant is a new process, so that nobody pays for another's threads or memory. */
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace bench
{

/* A name may enter a workload several times, in different configurations. Its best median is the one reported. */
struct Contestant {
    std::string name;
    double (*round)(); /* sets up, warms up, measures, checks the result, and returns the cost */
    std::string configuration = {};
    std::vector<std::string> environment = {}; /* NAME=value, for libraries that read it as they load */
};

/* Lumina aims at no more than `ratio` times the cost of `peer`. */
struct Target {
    std::string peer;
    double ratio;
    double resident_mib = 0; /* if set, peak memory is reported too, as the workload NAME_resident */
    double cost = 0;         /* if set, the most that it aims at, in the workload's unit, and there is no peer */

    static Target at_most(double cost)
    {
        return { "", 0, 0, cost };
    }
};

struct Workload {
    /* Registers the workload: define it at namespace scope. */
    Workload(std::string name, std::string unit, Target target, std::vector<Contestant> contestants);

    std::string name;
    std::string unit;
    Target target;
    std::vector<Contestant> contestants;
};

/* How many threads each contestant uses, main included: BENCH_THREADS, or else one for each usable CPU. */
int thread_count();

/* Fails the whole run unless the result is right. */
void require_equal(const char *what, uint64_t actual, uint64_t expected);

/* The processor time that all threads of this process have used. */
double cpu_seconds();

/* Runs a program that lies beside this one, with these arguments, and returns the number that it prints. */
double figure_of_program(const std::string &name, std::vector<std::string> words);

template <typename Work> double seconds_of(Work work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/* Returns the mean time of `count` calls, made after `warm_up` calls that are not timed. */
template <typename Work> double seconds_each(int warm_up, int count, Work work)
{
    const auto repeat = [&](int times) {
        for (int i = 0; i < times; i++)
            work();
    };
    repeat(warm_up);
    return seconds_of([&] { repeat(count); }) / count;
}

} // namespace bench
