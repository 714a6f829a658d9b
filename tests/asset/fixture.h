/* Runs a test's steps inside an engine, in a scratch directory that is its only asset root. */
#pragma once

#include "engine/host.h"
#include "log/capture.h"

/* For TEST_EACH: each round of `workers`, with io_uring and without. */
enum {
    ASSET_ROUNDS = 2 * WORKER_ROUNDS
};

/* Enters the directory, and starts capturing the log. */
void prepare(int round);

/* Makes the folders above it too. */
void write_file(const char *path, const char *text);

/* A type whose files end in .note. The value is the text, and each line that begins with > names a dependency. One that
 * begins with ! is broken, and one that begins with ? takes until `gate` is set. */
typedef struct note {
    char text[256];
    lum_asset needs[4];
} note;

extern lum_asset_type NOTE;
extern lum_event *gate;
extern _Atomic int notes_made, notes_alive;

/* NULL unless it is ready. */
const char *text_of(lum_asset asset);

/* Loads it and waits, which must succeed, or fail with `cause`. */
lum_asset loaded(const char *path);
void require_refusal(const char *path, uint32_t flags, lum_status status, const char *cause);

/* Any of these may be NULL. The engine stops when `story` ends, or without one after the ticks in `options`. */
typedef struct script {
    void (*declare)(void);
    void (*start)(void);
    void (*tick)(lum_batch *batch); /* a main-thread system that reads LUM_ASSET_CHANGED */
    void (*story)(void);            /* a coroutine */
    const char *options;
} script;

/* Returns the exit status. */
int play(const script *steps);
#define PLAY(...) REQUIRE_EQUAL(play(&(script){ __VA_ARGS__ }), 0)

/* For a story. */
#define FRAMES_UNTIL(condition) \
    while (!(condition))        \
    REQUIRE_OK(lum_coroutine_wait_frame(engine))
#define WAIT_TICKS(count) REQUIRE_OK(lum_coroutine_wait_ticks(engine, count))
