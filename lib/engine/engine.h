/* The engine's state. run.c has the order in which its parts start and stop, and frame.c the loop between. */
#pragma once

#include "asset/assets.h"
#include "audio/audio.h"
#include "base/arena.h"
#include "engine/coroutine.h"
#include "engine/determinism.h"
#include "engine/diagnostics.h"
#include "engine/metrics.h"
#include "engine/recorder.h"
#include "engine/reload.h"
#include "engine/replay.h"
#include "engine/saves.h"
#include "engine/service.h"
#include "engine/watch.h"
#include "net/net.h"
#include "physics/physics.h"
#include "ui/ui.h"
#include "world/world.h"

#include <lumina/engine.h>
#include <lumina/queue.h>

enum {
    LUM_EXIT_FAILURE = 1,
    LUM_EXIT_WRONG_CALL = 2,
    LUM_CHECKPOINT_TICKS = 1800, /* how often every run rebuilds its physics, as a save does */
    LUM_FRAME_ARENAS = 2,        /* taking turns, so that a pointer kept for a frame too long meets poison under ASan */
};

struct lum_engine {
    lum_engine_desc desc;
    lum_options options;
    lum_module module;
    lum_module_watch watch;
    lum_registrations registered[2]; /* before and after its `declare` */
    lum_vector arguments;            /* of pointers into the world's origin */
    bool has_run;
    lum_diagnostics diagnostics;
    lum_service service;
    lum_console console;
    lum_metrics metrics;

    lum_scheduler *scheduler;
    lum_world *world;
    lum_input *input;
    lum_assets *assets;
    lum_physics *physics;
    lum_controls *controls;
    lum_audio *audio;
    lum_render *render;
    lum_ui *ui;
    lum_net *net;
    bool has_lost_output;
    lum_queue *commands;
    lum_coroutines coroutines;
    lum_recorder recorder;
    lum_replay replay;
    lum_saves saves;
    lum_checker checker;

    atomic_bool quitting, paused;
    uint64_t steps; /* ticks that are to run in spite of a pause */
    _Atomic int status;
    _Atomic uint64_t frame;
    _Atomic(const char *) activity; /* what main does outside the stages, for reports; or NULL */
    lum_arenas arenas[LUM_FRAME_ARENAS];
};

/* Logs the caller's error, and makes `status` the exit status unless there is one. Returns false. */
bool lum_engine_fail(lum_engine *engine, int status);

/* What the program was called as; without `with_folder`, only the last part. */
const char *lum_engine_program(const lum_engine *engine, bool with_folder);

/* Once there is a world and its input. */
lum_status lum_engine_make_assets(lum_engine *engine);

/* outputs.c. They are made once there are assets, opened once the game has begun, and closed before its `stop`. */
lum_status lum_engine_make_outputs(lum_engine *engine);
lum_status lum_engine_open_outputs(lum_engine *engine);
void lum_engine_close_outputs(lum_engine *engine, bool begun);
void lum_engine_free_outputs(lum_engine *engine);

/* If `status` is a failure, logs it and stops the engine. The world is sound, so it is still saved. */
void lum_engine_check_output(lum_engine *engine, lum_status status);

/* tick.c. The first takes up what has been asked between ticks. The second returns false if no tick was left. */
void lum_engine_serve_boundary(lum_engine *engine);
bool lum_engine_run_tick(lum_engine *engine, bool is_last);

/* Runs frames until the engine is to stop. */
void lum_engine_run_frames(lum_engine *engine);
