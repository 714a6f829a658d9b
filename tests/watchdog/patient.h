/* A program with no engine that goes wrong on request: `patient AILMENT [WORKERS]`. It reports to ./reports.
 *
 * A hang is reported only once it has set in, however slow the machine: until then an extension is open. The scripts
 * find the lines that a report must point at by the comments on them. */
#pragma once

#include <lumina.h>

#include <stdatomic.h>

#define APART __attribute__((noinline))

typedef struct ailment {
    const char *name;
    void (*run)(void);
    lum_on_hang on_hang;
    const struct ailment *next;
} ailment;

void ailment_register(ailment *entry);

#define AILMENT_WITH(name, on_hang)                                \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        static ailment entry = { #name, name, on_hang, NULL };     \
        ailment_register(&entry);                                  \
    }                                                              \
    static APART void name(void)

#define AILMENT(name) AILMENT_WITH(name, LUM_ON_HANG_ABORT)

extern lum_scheduler *pool;
extern lum_counter all_done;

/* The hang has set in once this is true, or once every thread sleeps after hang_when_quiet. */
extern volatile bool spinning;
void hang_when_quiet(void);

/* On one line, with no call in it. */
#define SPIN_WHILE(condition) \
    do                        \
        spinning = true;      \
    while (condition)
#define SPINNER __attribute__((noinline, no_sanitize("thread")))

/* A job that `all_done` counts. */
void start_job(const char *name, lum_job_function *run, void *data);

/* Waits for `all_done`, which is not to happen. */
void await_jobs(void);

void start_thread(const char *name, void *(*run)(void *));
_Noreturn void block_for_ever(void);

/* Waits for the watchdog to log `text`, for the `times`th time. */
void await_log(const char *text, int times);

/* Stores through it fault, with no sanitizer's objection. */
extern int *volatile unmapped;
