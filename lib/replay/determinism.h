/* The determinism checker, --check-determinism. The process forks before anything has started, so that each of three
 * runs has the module's statics to itself:
 *
 *     the serial run     has no workers, and leads. The others replay its recorder as it is written
 *     the shuffled run   has workers in chaos mode
 *     the restored run   begins from a snapshot that the leader takes halfway
 *
 * Whenever the world may have changed, each follower sends its hash, and waits. At the first that differs the leader
 * asks for its state, and compares. So a race is caught in the act, and does not have to happen twice. */
#pragma once

#include "subsystem/engine_state.h"
#include "world/observer.h"

#include <sys/types.h>

typedef struct lum_follower {
    const char *name;
    pid_t process;
    int replay_file, line; /* the pipe for the recorder, until that takes it; and the socket for hashes and answers */
    bool has_joined;
} lum_follower;

/* All zeroes is no check. */
typedef struct lum_checker {
    lum_observer observer;
    lum_engine *engine;
    uint64_t hash; /* at the last look */
    uint64_t ticks, ticks_before_save, save_tick;
    lum_follower followers[2];
    bool has_failed;

    /* A follower's. */
    bool follows, runs_start;
    int line;
} lum_checker;

/* Returns in each of the three processes, with the options of its run. */
lum_status lum_checker_fork(lum_engine *engine);

/* These do nothing unless there is a check. The first is for once the game has begun, and the last for its end. */
void lum_checker_begin(lum_engine *engine);
void lum_checker_compare(lum_engine *engine, const char *culprit);
void lum_checker_end_tick(lum_engine *engine);
void lum_checker_finish(lum_engine *engine);

/* A follower runs no `stop`, and must not return to the program that hosts the engine. */
void lum_checker_exit_if_follower(const lum_engine *engine);

extern const lum_subsystem lum_checker_subsystem;

static inline lum_checker *lum_checker_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_checker_subsystem);
}
