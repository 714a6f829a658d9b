/* Drives a scenario through each of its failures, and judges every run. */
#include "sweep/sweep.h"

#include "base/status.h"
#include "sweep/faults.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    PATIENCE_SECONDS = 60,
    LEAK_RUNS = 4 /* the log and its like keep what they allocate on first use; a leak is there on every run */
};

typedef struct trial {
    void (*scenario)(void);
    size_t first;
    bool lasting;
    atomic_bool launched; /* the scenario's own thread must not be on the ledger */
} trial;

static atomic_bool failed;
static lum_error first_failure;

bool succeeded(lum_status status)
{
    if (status != LUM_OK && !atomic_exchange(&failed, true)) {
        first_failure.status = status;
        snprintf(first_failure.message, sizeof first_failure.message, "%s", lum_error_message());
    }
    return status == LUM_OK;
}

bool made(const void *object)
{
    return object || succeeded(lum_error_status() == LUM_OK ? LUM_ERROR_FAILED : lum_error_status());
}

static lum_status (*own_declare)(lum_engine *engine);

static lum_status begin_to_fail(lum_engine *engine)
{
    faults_spare(false);
    return own_declare ? own_declare(engine) : LUM_OK;
}

void sweep_module(lum_module module, char *const options[3])
{
    char *words[6] = { "test", "--headless", "--workers=0" };
    int count = 3;
    for (int i = 0; i < 3 && options[i]; i++)
        words[count++] = options[i];
    own_declare = module.declare;
    module = (lum_module){ sizeof module, LUM_ABI_VERSION, "test", begin_to_fail, module.start, module.stop };
    faults_spare(true);
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = count, .argv = words, .module = &module));
    REQUIRE(engine);
    succeeded(lum_engine_run(engine) ? lum_fail(LUM_ERROR_NO_MEMORY, "out of memory") : LUM_OK);
    lum_engine_destroy(engine);
}

static void *run_scenario(void *data)
{
    const trial *run = data;
    AWAIT(run->launched);
    faults_begin(run->first, run->lasting);
    run->scenario();
    return NULL;
}

static void condemn(const trial *run, const char *fault, const char *detail)
{
    faults_end();
    ck_abort_msg("with call %zu (%s) failing%s, %s%s", run->first, faults_victim() ? faults_victim() : "none",
                 run->lasting ? " and all after it" : "", fault, detail);
}

/* Returns what it left behind, or NULL. */
static const char *run_once(trial *run, sweep_rule rule)
{
    pthread_t thread;
    failed = run->launched = false;
    REQUIRE_EQUAL(pthread_create(&thread, NULL, run_scenario, run), 0);
    run->launched = true;
    if (pthread_timedjoin_np(thread, NULL, &(struct timespec){ .tv_sec = time(NULL) + PATIENCE_SECONDS }) != 0)
        condemn(run, "it hangs", "");
    const char *left = faults_end();
    /* Only a pass frees the log ring of a thread that has ended. Until then each run would map another. */
    REQUIRE_OK(lum_log_flush());

    const lum_status status = first_failure.status;
    const bool shortage = status == LUM_ERROR_NO_MEMORY || status == LUM_ERROR_LIMIT || status == LUM_ERROR_SYSTEM;
    if (failed && !(faults_victim() && shortage && *first_failure.message))
        condemn(run, "it fails for another reason: ", first_failure.message);
    if (!failed && faults_victim() && rule == SWEEP_MUST_FAIL)
        condemn(run, "it reports no error", "");
    return left;
}

static void discard_line(void *data, const lum_log_line *line)
{
    (void)line, (void)data;
}

void sweep(void (*scenario)(void), sweep_rule rule, bool lasting)
{
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = discard_line)).id);

    size_t failures = 0;
    for (trial run = { .scenario = scenario, .lasting = lasting }; run.first <= 1 || faults_victim(); run.first++) {
        const char *left;
        for (int runs = 1; (left = run_once(&run, rule)); runs++)
            if (runs == LEAK_RUNS)
                condemn(&run, "it leaks ", left);
        failures += failed;
    }
    REQUIRE(failures > 0);
}
