/* Ailments that end in a fatal signal. */
#include "patient.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNCHECKED __attribute__((noinline, no_sanitize("undefined")))

static volatile int zero;

static void run_job(const char *name, lum_job_function *run)
{
    start_job(name, run, NULL);
    lum_counter_wait(&all_done);
}

static APART lum_status scribble(void *unused)
{
    *unmapped = 1; /* job faults */
    return unused != NULL;
}

AILMENT(job_faults)
{
    for (int i = 0; i < 500; i++)
        LUM_LOG_INFO("game", "queued line %d", i);
    run_job("scribe", scribble);
}

static void *fault_in_thread(void *unused)
{
    pthread_setname_np(pthread_self(), "stranger"); /* sooner than start_thread may get to it */
    scribble(unused);
    return unused;
}

/* Main leaves as soon as the crash is being reported, if it gets the chance. */
AILMENT(thread_faults)
{
    sigset_t all;
    start_thread("stranger", fault_in_thread);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    while (system("ls reports/*.txt >/dev/null 2>&1") != 0)
        continue;
    exit(0);
}

static lum_status fault_together(void *unused)
{
    static atomic_int arrivals;
    for (arrivals++; arrivals < 3;)
        usleep(100);
    return scribble(unused);
}

AILMENT(many_faults)
{
    start_job("scribe", fault_together, NULL);
    start_job("scribe", fault_together, NULL);
    run_job("scribe", fault_together);
}

static void fault_in_sink(void *queued, const lum_log_line *line)
{
    while (!*(atomic_bool *)queued)
        usleep(100);
    scribble((void *)line);
}

AILMENT(sink_faults)
{
    static atomic_bool queued;
    lum_log_sink_add(LUM_LOG_SINK(.callback = fault_in_sink, .data = &queued));
    for (int i = 0; i < 100; i++)
        LUM_LOG_INFO("game", "queued line %d", i);
    queued = true;
    block_for_ever();
}

AILMENT(log_call_faults)
{
    for (int i = 0; i < 100; i++)
        LUM_LOG_INFO("game", "queued line %d", i);
    LUM_LOG_INFO("game", "%s", (const char *)unmapped); /* logs a bad string */
    block_for_ever();
}

static APART int descend(int depth)
{
    volatile char room[200];
    room[0] = (char)depth;
    return zero ? 0 : descend(depth + 1) + room[0]; /* recurses */
}

static lum_status explore(void *unused)
{
    return descend(0) == 0 || unused; /* begins the recursion */
}

AILMENT(job_overflows)
{
    run_job("explore", explore);
}

AILMENT(large_job_overflows)
{
    lum_job_submit(pool, LUM_JOB(.run = explore, .counter = &all_done, .stack_size = 1 << 20));
    lum_counter_wait(&all_done);
}

/* TSan cannot follow more than 65,536 frames. */
static APART int descend_in_strides(int depth)
{
    volatile char room[2000];
    room[zero] = (char)depth;
    return zero ? 0 : descend_in_strides(depth + 1) + room[zero];
}

AILMENT(main_overflows)
{
    zero = descend_in_strides(0);
}

static lum_status check_health(void *unused)
{
    const int health = zero;
    LUM_ASSERT(health > 0); /* assertion fails */
    return unused != NULL;
}

AILMENT(assertion_fails)
{
    run_job("doctor", check_health);
}

AILMENT(assertion_fails_alone)
{
    lum_watchdog_stop();
    LUM_LOG_INFO("game", "the last words");
    run_job("doctor", check_health);
}

static UNCHECKED void call_nothing(void)
{
    static void (*volatile callback)(void);
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage) */
    callback(); /* calls through NULL */
    zero = 0;
}

AILMENT(null_call)
{
    call_nothing();
}

AILMENT(mapped_file_shrinks)
{
    volatile char *bytes = mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    zero = bytes[0] == 0; /* reads past the file */
}

AILMENT(aborts)
{
    abort(); /* calls abort */
}

static lum_status wait_on(void *event)
{
    return lum_event_wait(event);
}

static __attribute__((noinline, no_sanitize("address", "thread"))) void wreck(volatile unsigned char *start,
                                                                              size_t size)
{
    for (size_t i = 0; i < size; i++)
        start[i] = (unsigned char)(i * 37 + 11);
}

static lum_status tell_and_wait(void *data)
{
    void **shared = data;
    shared[1] = __builtin_frame_address(0);
    LUM_ASSERT(lum_event_wait(shared[0]) == LUM_OK);
    return LUM_OK;
}

/* Leaves a job whose name is gone, and an event and a stack full of rubbish. For no workers. */
AILMENT(wreckage)
{
    char *name = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *shared[2] = { lum_event_create("door") };
    lum_event *wrecked = lum_event_create("window");
    start_job(memcpy(name, "gone", sizeof "gone"), wait_on, shared[0]);
    start_job("sound", wait_on, wrecked);
    start_job("smashed", tell_and_wait, shared);
    while (lum_scheduler_assist(pool) == LUM_OK)
        continue;
    mprotect(name, 4096, PROT_NONE);
    wreck((void *)wrecked, 40);
    wreck((unsigned char *)shared[1] - 1024, 1024 + 256);
    scribble(NULL);
}
