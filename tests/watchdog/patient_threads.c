/* Ailments of threads and of the process: spins, the C library's locks, signals and forks. */
#include "patient.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int arrivals;

static void await_arrivals(int count)
{
    while (arrivals < count)
        usleep(1000);
}

static SPINNER void churn(void)
{
    SPIN_WHILE(true); /* main spins */
}

AILMENT(spin)
{
    LUM_LOG_INFO("game", "the last words");
    LUM_ZONE("the open zone");
    churn(); /* calls the spinner */
}

AILMENT(outrun_extension)
{
    lum_watchdog_extend("bake the lights", LUM_MILLISECONDS(30));
    churn();
}

/* Each stall lasts many times the limit. */
AILMENT_WITH(two_stalls, LUM_ON_HANG_REPORT)
{
    hang_when_quiet();
    for (int stall = 1; stall <= 2; stall++) {
        await_log("no heartbeat", stall);
        usleep(100000);
        const lum_watchdog_extension pause = lum_watchdog_extend("recovering", LUM_FOREVER);
        lum_watchdog_beat();
        await_log("recovered", stall);
        if (stall == 1)
            lum_watchdog_extension_end(pause);
    }
}

static void *shun_signals(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    arrivals++;
    for (;;)
        sleep(1000); /* deaf thread sleeps */
    return unused;
}

static void *read_nothing(void *unused)
{
    int ends[2];
    LUM_ASSERT(pipe(ends) == 0);
    arrivals++;
    LUM_ASSERT(read(ends[0], &(char){ 0 }, 1) == 1); /* foreign thread reads */
    return unused;
}

AILMENT(foreign_threads)
{
    start_thread("deaf", shun_signals);
    start_thread("reader", read_nothing);
    await_arrivals(2);
    hang_when_quiet();
    block_for_ever();
}

/* Ends when stdin does. A read that a report interrupted would fail. */
AILMENT(healthy)
{
    puts("ready");
    fflush(stdout);
    LUM_ASSERT(read(STDIN_FILENO, &(char){ 0 }, 1) == 0);
}

static void *allocate_for_ever(void *unused)
{
    for (size_t size = 1;; size = size * 3 % 200003) {
        void *volatile block = malloc(size);
        free(block);
    }
    return unused;
}

static int count_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)object, (void)size, (void)data;
    return 0;
}

static void *load_for_ever(void *unused)
{
    for (;;) {
        void *library = dlopen("./plain.so", RTLD_NOW);
        LUM_ASSERT(library != NULL);
        dl_iterate_phdr(count_object, NULL);
        dlclose(library);
    }
    return unused;
}

static lum_status nothing(void *unused)
{
    lum_yield();
    return unused != NULL;
}

/* Reports race with stacks being unmapped, and locks freed. */
static void *rebuild_for_ever(void *unused)
{
    for (;;) {
        lum_scheduler *scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = 1, .flags = LUM_SCHEDULER_NO_PIN));
        lum_serial *serial = lum_serial_create(scheduler, LUM_SERIAL(.name = "brief"));
        for (int i = 0; i < 50; i++) {
            lum_job_submit(scheduler, LUM_JOB(.name = "brief", .run = nothing));
            lum_serial_submit(serial, LUM_COMMAND(.name = "brief", .run = nothing));
        }
        lum_serial_destroy(serial);
        lum_scheduler_destroy(scheduler);
    }
    return unused;
}

AILMENT(turmoil)
{
    start_thread("allocator", allocate_for_ever);
    start_thread("loader", load_for_ever);
    start_thread("rebuilder", rebuild_for_ever);
    for (int i = atoi(getenv("REPORTS")); i > 0; i--)
        LUM_ASSERT(lum_watchdog_report("turmoil", NULL, 0) == LUM_OK);
    _exit(0);
}

static APART int stick_in_loader(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)object, (void)size, (void)data;
    hang_when_quiet();
    for (;;)
        pause(); /* holds the list of objects */
    return 0;
}

AILMENT(stuck_in_object_walk)
{
    dl_iterate_phdr(stick_in_loader, NULL);
}

static void *load_stuck_library(void *unused)
{
    dlopen("./stuck.so", RTLD_NOW);
    return unused;
}

AILMENT(stuck_in_constructor)
{
    start_thread("loader", load_stuck_library);
    while (access("constructing", F_OK) != 0)
        usleep(1000);
    churn();
}

static SPINNER ssize_t stick_in_malloc(void *cookie, const char *bytes, size_t size)
{
    (void)cookie, (void)bytes, (void)size;
    SPIN_WHILE(true);
    return 0;
}

/* malloc_stats prints with the arena's lock held. A sanitizer's prints nothing, and has no such lock. */
AILMENT(stuck_in_malloc)
{
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = stick_in_malloc });
    setvbuf(stderr, NULL, _IONBF, 0);
    malloc_stats();
    fputs("stuck", stderr);
}

static void stick_in_sink(void *unused, const lum_log_line *line)
{
    (void)line, (void)unused;
    block_for_ever();
}

AILMENT(stuck_in_sink)
{
    lum_log_sink_add(LUM_LOG_SINK(.callback = stick_in_sink));
    LUM_LOG_INFO("game", "a line");
    churn();
}

AILMENT(files_cannot_grow)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
    churn();
}

AILMENT(out_of_descriptors)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, 64 });
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    churn();
}

static lum_status run_module(void *library)
{
    ((void (*)(volatile bool *))dlsym(library, "enter"))(&spinning);
    return LUM_OK;
}

/* $AFTER_LOADING may change the file. */
AILMENT(module_spins)
{
    void *library = dlopen("./module.so", RTLD_NOW);
    LUM_ASSERT(library != NULL && system("eval \"${AFTER_LOADING-}\"") == 0);
    start_job("module", run_module, library);
    lum_counter_wait(&all_done);
}

static void write_score(void *score, lum_report *report)
{
    lum_report_line(report, "score %d\n", *(int *)score);
}

static void write_and_stick(void *unused, lum_report *report)
{
    (void)unused;
    lum_report_line(report, "so far");
    block_for_ever();
}

static void write_and_crash(void *unused, lum_report *report)
{
    (void)unused;
    lum_report_line(report, "before the fault");
    *unmapped = 1;
}

AILMENT(bad_reporters)
{
    static int score = 42;
    lum_reporter_add(LUM_REPORTER(.name = "stuck", .write = write_and_stick));
    const lum_reporter broken = lum_reporter_add(LUM_REPORTER(.name = "broken", .write = write_and_crash));
    lum_reporter_add(LUM_REPORTER(.name = "sound", .write = write_score, .data = &score));
    LUM_ASSERT(lum_watchdog_report("first", NULL, 0) == LUM_OK);
    LUM_ASSERT(lum_reporter_remove(broken) == LUM_OK);
    LUM_ASSERT(lum_watchdog_report("second", NULL, 0) == LUM_OK);
}

AILMENT(child_crashes)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        LUM_ASSERT(child != 0);
    LUM_ASSERT(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}
