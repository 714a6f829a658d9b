/* Runs a scenario again and again, failing its first allocation, then its second, and so on to its last. Mappings,
 * threads and eventfds count as allocations. The first round fails just that one, and the second all from there on.
 *
 * A scenario starts something, uses it and stops it. It passes each result that may fail to succeeded() or made(),
 * and cleans up either way. Each run must end, report the shortage, and leave nothing behind.
 *
 *     SWEEP(mutex_is_made)
 *     {
 *         lum_mutex *mutex = lum_mutex_create("door");
 *         if (made(mutex))
 *             lum_mutex_destroy(mutex);
 *     }
 *
 * Every run has a new thread, in the same process. The log goes nowhere. */
#pragma once

#include "support/test.h"

/* Any thread or job. Call these before the error message is overwritten. */
bool succeeded(lum_status status);
bool made(const void *object);

/* A scenario's whole run of a module, headless, with no workers and up to three more options. Its failures begin with
 * `declare`, since engine/sweep.c goes through the many before that. */
void sweep_module(lum_module module, char *const options[3]);

typedef enum sweep_rule {
    SWEEP_MUST_FAIL,
    SWEEP_MAY_COPE,
} sweep_rule;

void sweep(void (*scenario)(void), sweep_rule rule, bool lasting);

#define SWEEP_BY_RULE(name, rule)              \
    static void name##_scenario(void);         \
    TEST_EACH(name, 2)                         \
    {                                          \
        sweep(name##_scenario, rule, _i == 1); \
    }                                          \
    static void name##_scenario(void)

#define SWEEP(name) SWEEP_BY_RULE(name, SWEEP_MUST_FAIL)

/* For code that can do without some of its allocations. When no call has failed, the scenario checks the results. */
#define SWEEP_COPING(name) SWEEP_BY_RULE(name, SWEEP_MAY_COPE)
