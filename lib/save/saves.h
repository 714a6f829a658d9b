/* A game's requests to save and load. A request waits for the end of the tick; a save then costs the main thread one
 * copy, and a serial queue does the rest. What comes of it reaches the ticks through the input record. */
#pragma once

#include "base/log_throttle.h"
#include "save/autosaves.h"
#include "save/spare_pages.h"
#include "subsystem/engine_state.h"

#include <lumina/serial.h>

#include <pthread.h>

/* What the watchdog allows for copying the world, and again for writing it. */
#define LUM_TIME_TO_SAVE LUM_SECONDS(60)

enum {
    LUM_MAX_SAVE_REQUESTS = 16 /* that have not ended */
};

typedef struct lum_saves {
    lum_save_slots slots;
    lum_autosaves autosaves;
    lum_serial *queue; /* made for the first request */
    lum_throttle complaints;
    bool is_autosave_due, is_prefault_due;

    pthread_mutex_t lock;
    lum_save_event requests[LUM_MAX_SAVE_REQUESTS];
    _Atomic size_t request_count;
    lum_vector preview; /* that the world is to get */
    atomic_bool has_preview;
    _Atomic size_t under_way;

    /* Other saves borrow the black box's, so that a game which never saves keeps none for that. --autosave has its own,
     * since it often falls on the tick at which the black box restarts. */
    lum_spare_pages black_box_pages, autosave_pages;

    _Atomic(struct lum_save_task *) fetched; /* a load that is ready for the main thread */
    atomic_bool has_failed;
} lum_saves;

/* All of these are for the main thread. This is for once the module is loaded. */
lum_status lum_saves_prepare(lum_engine *engine);

/* Between ticks. The first takes up the requests, and with `has_ticked` the autosave if that is due. The second puts a
 * save that has been read in the world's place; a repeatable run first waits for all that is under way. */
void lum_saves_serve(lum_engine *engine);

/* That tick is confirmed, and has left the world sound. The next lum_saves_serve does what has fallen due. */
void lum_saves_note_tick(lum_engine *engine, uint64_t tick);
void lum_saves_deliver(lum_engine *engine);

/* Between ticks, a save that the game is not told of. Unless this fails, `outcome` is filled in time, and then
 * `has_ended` is set. */
lum_status lum_saves_begin_for_operator(lum_engine *engine, const char *slot, lum_error *outcome,
                                        atomic_bool *has_ended);

/* Fails unless the save is of this game. */
lum_status lum_saves_check_origin(const lum_engine *engine, const lum_snapshot *save);

/* After lum_saves_finish: adds an autosave, and waits for it. */
lum_status lum_saves_write_last(lum_engine *engine, const lum_snapshot *snapshot);

/* Waits for what has been asked. */
void lum_saves_finish(lum_engine *engine);

extern const lum_subsystem lum_saves_subsystem;

static inline lum_saves *lum_saves_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_saves_subsystem);
}
