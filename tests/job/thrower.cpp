/* A module whose jobs, coroutines and main thread wait while they unwind, and again inside catch. */
#include <lumina.h>

#include <exception>

namespace
{

constexpr int thrower_count = 24;
int numbers[thrower_count];
lum_scheduler *scheduler;
lum_counter coroutines;

lum_status have_no_exception(void *)
{
    LUM_ASSERT(std::uncaught_exceptions() == 0);
    lum_yield();
    return LUM_OK;
}

void wait_for_a_job()
{
    lum_counter done = {};
    LUM_ASSERT(lum_job_submit(scheduler, LUM_JOB(.run = have_no_exception, .counter = &done)) == LUM_OK);
    LUM_ASSERT(lum_counter_wait(&done) == LUM_OK);
}

struct waits_as_it_unwinds {
    ~waits_as_it_unwinds()
    {
        wait_for_a_job();
        LUM_ASSERT(std::uncaught_exceptions() == 1);
    }
};

void throw_and_rethrow(int number)
{
    try {
        const waits_as_it_unwinds guard;
        throw number;
    } catch (...) {
        wait_for_a_job();
        throw;
    }
}

lum_status catch_own_number(void *data)
{
    const int number = *static_cast<int *>(data);
    try {
        throw_and_rethrow(number);
    } catch (int caught) {
        LUM_ASSERT(caught == number);
    }
    return LUM_OK;
}

lum_status quit_after_the_others(void *engine)
{
    LUM_ASSERT(lum_counter_wait(&coroutines) == LUM_OK);
    lum_engine_quit(static_cast<lum_engine *>(engine), 0);
    return LUM_OK;
}

lum_status start(lum_engine *engine)
{
    lum_counter jobs = {};
    int own_number = -1;
    scheduler = lum_engine_scheduler(engine);
    for (int i = 0; i < thrower_count; i++) {
        numbers[i] = i;
        lum_job_submit(scheduler, LUM_JOB(.run = catch_own_number, .data = &numbers[i], .counter = &jobs));
        lum_coroutine_start(engine,
                            LUM_COROUTINE(.run = catch_own_number, .data = &numbers[i], .counter = &coroutines));
    }
    lum_coroutine_start(engine, LUM_COROUTINE(.run = quit_after_the_others, .data = engine));
    catch_own_number(&own_number);
    return lum_counter_wait(&jobs);
}

} // namespace

LUM_MODULE(.name = "thrower", .start = start);
