/* Lets out what a tick does to anything outside the simulation, once however often the tick is run.
 *
 * A call that cannot be undone checks its arguments, and then hands the rest to lum_effect_emit. What becomes of that
 * depends on the tick that the caller is part of:
 *
 *     confirmed before it runs, as in live play    applied at once
 *     not yet confirmed                            held until it is, and dropped if the tick is rewound
 *     run again after it was confirmed             dropped
 *
 * The caller is part of a tick if it is one of its systems, console commands or message handlers. For anyone else the
 * effect is applied at once. Ticks are numbered here as the simulation counts them, which no loaded save changes.
 *
 * A log line is not held, since it may be the last before a crash. It is dropped if an earlier run of the same tick has
 * written it. */
#pragma once

#include "base/list.h"
#include "world/type_info.h"

#include <lumina/serial.h>

#include <pthread.h>
#include <stdatomic.h>

typedef struct lum_effect lum_effect;
struct lum_effect {
    lum_status (*apply)(lum_engine *engine, const lum_effect *effect);
    void (*discard)(const lum_effect *effect); /* in its place, to free what the arguments own; it may be NULL */

    /* Both are copied if the effect is held. */
    const void *arguments, *payload;
    size_t arguments_size, payload_size;
    const lum_type *payload_type; /* if that is a value, whose provisional handles have to be resolved */
};

/* As an initializer of those two fields. */
#define LUM_EFFECT_ARGUMENTS(value) .arguments = &(value), .arguments_size = sizeof(value)

typedef enum lum_effect_mode {
    LUM_EFFECTS_APPLY,
    LUM_EFFECTS_HOLD,
    LUM_EFFECTS_DROP,
} lum_effect_mode;

enum {
    LUM_REMEMBERED_LINES = 1 << 12
};

typedef struct lum_effects {
    _Atomic lum_effect_mode mode; /* of the tick that is running */
    uint64_t tick;                /* that one, or the last */
    uint64_t furthest;            /* that has ever run */
    uint64_t confirmed;           /* every tick up to this one is final */
    uint64_t applied;             /* and up to this one, has had its effects */
    uint16_t run;                 /* tells one run of a tick from another */
    bool logs_again;              /* the user is watching the ticks that are run again, so their lines are written */

    pthread_mutex_t lock;
    lum_list held; /* in the order of their ticks */
    size_t held_size;

    /* These take no lock, since a signal handler may quit or log. */
    _Atomic int exit_request; /* of the tick that is running: its status + 1, or 0 */
    atomic_bool ignores_exit; /* of that tick, since the user may want to go back from there */
    _Atomic uint64_t lines[LUM_REMEMBERED_LINES];
} lum_effects;

/* Any thread. The failure of an effect that has been held is logged. */
lum_status lum_effect_emit(lum_engine *engine, const lum_effect *effect);

/* The same for a command, which is checked first. The second is for `apply`. */
lum_status lum_effect_emit_command(lum_engine *engine, lum_status (*apply)(lum_engine *, const lum_effect *),
                                   const lum_command_desc *desc);
lum_command_desc lum_effect_command(const lum_effect *effect);

/* The same for lum_engine_request_exit. Safe in a signal handler. */
void lum_effect_emit_exit(lum_engine *engine, int status);

/* The rest is for the simulation, on the main thread. */
void lum_effects_init(lum_effects *effects);
void lum_effects_begin_tick(lum_engine *engine, uint64_t tick);
void lum_effects_end_tick(lum_engine *engine);

/* Applies what is held of the ticks up to that one, which may be yet to run. */
void lum_effects_confirm(lum_engine *engine, uint64_t tick);

/* Drops what is held of the ticks after that one. */
void lum_effects_rewind(lum_effects *effects, uint64_t tick);

/* Gives up the ticks after that one, even those that were confirmed. The ticks that take their place have effects. */
void lum_effects_branch(lum_effects *effects, uint64_t tick);
