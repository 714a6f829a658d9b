/* Lumina as a contestant: the shared library, through its public API. */
#pragma once

#include "bench.h"
#include "kernels.h"

#include <lumina.h>

#include <filesystem>
#include <stdexcept>

namespace bench
{

inline lum_scheduler *scheduler;

inline void require_ok(lum_status status)
{
    if (status != LUM_OK)
        throw std::runtime_error(lum_error_message());
}

/* Runs a round on thread_count() threads. */
template <typename Round> double on_lumina(Round round)
{
    const int workers = thread_count() - 1;
    scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = workers ? workers : LUM_NO_WORKERS));
    require_ok(scheduler ? LUM_OK : LUM_ERROR_FAILED);
    const double cost = round();
    lum_scheduler_destroy(scheduler);
    return cost;
}

/* `work` must outlive the job. */
template <typename Work> void lumina_submit(lum_counter &counter, Work &work)
{
    const auto run = [](void *data) {
        (*static_cast<Work *>(data))();
        return LUM_OK;
    };
    require_ok(lum_job_submit(scheduler, LUM_JOB(.run = run, .data = &work, .counter = &counter)));
}

/* Submits empty jobs one at a time, and waits for them all. */
inline void lumina_wave(int jobs)
{
    auto job = [] { empty_job(); };
    lum_counter done = {};
    for (int i = 0; i < jobs; i++)
        lumina_submit(done, job);
    require_ok(lum_counter_wait(&done));
}

inline void lumina_loop(size_t items, size_t grain, Kernel *kernel)
{
    const auto run = [](void *data, size_t begin, size_t end) {
        reinterpret_cast<Kernel *>(data)(begin, end);
        return LUM_OK;
    };
    void *data = reinterpret_cast<void *>(kernel);
    require_ok(lum_parallel_for(scheduler, LUM_FOR(.count = items, .min_batch = grain, .run = run, .data = data)));
}

/* Hosts a module, headless, with these options and arguments. */
inline void run_engine(const lum_module &module, std::vector<std::string> words)
{
    words.insert(words.begin(), { module.name, "--headless" });
    std::vector<char *> arguments;
    for (std::string &word : words)
        arguments.push_back(word.data());
    lum_engine *engine = lum_engine_create(
        LUM_ENGINE(.argc = static_cast<int>(arguments.size()), .argv = arguments.data(), .module = &module));
    require_ok(engine ? LUM_OK : LUM_ERROR_FAILED);
    require_equal("the exit status", lum_engine_run(engine), 0);
    lum_engine_destroy(engine);
}

/* Input that a workload's rounds share. Each sets `in_round`, so the process that outlives them all removes it. */
struct Folder {
    const std::string name;
    bool in_round = false;

    ~Folder()
    {
        std::error_code ignored;
        if (!in_round)
            std::filesystem::remove_all(name, ignored);
    }
};

} // namespace bench
