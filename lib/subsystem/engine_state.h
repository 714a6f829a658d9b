/* What every subsystem may know of its engine: the options, the world, and how the run stands. All else is in the
 * subsystems' own states. */
#pragma once

#include "subsystem/run_options.h"
#include "subsystem/side_effects.h"
#include "subsystem/subsystem.h"
#include "world/world.h"

enum {
    LUM_EXIT_FAILURE = 1,
    LUM_EXIT_WRONG_CALL = 2,
};

struct lum_engine {
    lum_subsystems subsystems;
    lum_options options;
    int argc;
    char *const *argv;
    const char *name;        /* the game's, once its module is loaded */
    const char *module_path; /* "" for a module that is part of the program */
    const void *module_code; /* an address in the module's first build, or NULL */
    bool has_own_module;     /* rather than one that the command line names */
    bool is_replay;
    bool is_match;    /* the module has declared one, so its ticks may know nothing of this machine */
    bool has_players; /* in a match, or under replication */

    lum_scheduler *scheduler;
    struct lum_simulation *simulation; /* which owns the next two */
    lum_world *world;
    struct lum_input *input;
    lum_effects effects;

    /* The main thread's. */
    float frame_dt;
    bool frame_has_ticked;
    bool shares_world;    /* with the peers of a match, so nothing may replace it */
    uint64_t steps;       /* ticks that are to run in spite of a pause */
    lum_error failure;    /* the first that lum_engine_fail was told of */
    bool has_lost_output; /* so the exit status is to be 1, although the world is sound */

    /* For any thread. */
    atomic_bool quitting, paused;
    _Atomic int status;
    _Atomic uint64_t frame;
    _Atomic(const char *) activity; /* what main does outside the stages, for reports; or NULL */
};

/* Has the engine stop after the current tick. The first status that is not 0 becomes the exit status. Any thread, and a
 * signal handler. */
void lum_engine_request_exit(lum_engine *engine, int status);

/* Logs the caller's error, and requests an exit. Returns false. This and the next are for the main thread. */
bool lum_engine_fail(lum_engine *engine, int status);

/* If `status` is a failure, logs it and stops the engine. The world is sound, so it is still saved. */
void lum_engine_check_output(lum_engine *engine, lum_status status);

/* Whether the run waits for the disk before a tick, so that it is the same each time. */
bool lum_engine_is_repeatable(const lum_engine *engine);

/* What the program was called as; without `with_folder`, only the last part. */
const char *lum_engine_program(const lum_engine *engine, bool with_folder);
