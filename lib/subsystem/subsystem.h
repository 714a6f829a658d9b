/* The table through which the engine drives a subsystem, and the slots that hold each subsystem's state.
 *
 * engine/subsystems.c lists the tables. Every function in one is optional, and runs on the main thread. They are called
 * in the order of the list, or in reverse where that is noted, so that a subsystem outlasts those that use it. */
#pragma once

#include <lumina/api.h>
#include <lumina/status.h>

#include <stdbool.h>
#include <stddef.h>

typedef struct lum_subsystem {
    const char *name;
    size_t size; /* of its state, which comes from calloc(3), and lasts as long as the engine */

    /* With the engine object, before any option is read. `free` is reversed, and also follows a failed `init`. */
    lum_status (*init)(void *state, lum_engine *engine);
    void (*free)(void *state);

    /* With the game. The functions from here on are called only for a subsystem whose `create` has succeeded. */
    lum_status (*create)(void *state, lum_engine *engine); /* the world is new: declare built-in types and systems */
    lum_status (*declared)(void *state);                   /* the module's first `declare` has returned */
    lum_status (*open)(void *state);                       /* the world has been filled: open devices and files */
    void (*close)(void *state);     /* reversed; the ticks are over, and `stop` is still to run */
    void (*stop_jobs)(void *state); /* reversed; the module's `stop` has returned */
    void (*finish)(void *state);    /* reversed; every job has ended, and the world is saved */
    void (*destroy)(void *state);   /* reversed; the world is destroyed next */

    /* Before FRAME_START, and reversed after FRAME_END. */
    void (*begin_frame)(void *state);
    void (*end_frame)(void *state);

    /* Around the simulation. Only these two may use a clock, a file, a device or a socket for a tick. Neither is called
     * for a tick that is only run again. */
    lum_status (*gather_input)(void *state); /* post what the next input record is to hold */
    void (*present_tick)(void *state);       /* bring an output up to date with the latest tick */

    /* Within the simulation. A failure ends the game. */
    lum_status (*prepare_tick)(void *state); /* start work that needs no input; it may be called twice */
    lum_status (*take_input)(void *state);   /* the record's events are in the world */
    void (*begin_tick)(void *state);         /* the module's code may be called from here on */
    lum_status (*end_tick)(void *state);     /* the systems have run */

    /* For state that is kept outside the world: copy it, put the copy back, and free the copy. A copy may be NULL. */
    lum_status (*checkpoint)(void *state, void **copy);
    void (*rewind)(void *state, void *copy);
    void (*release)(void *copy);

    /* Between two ticks, before the world is saved: bring it to a tick that is confirmed. */
    lum_status (*settle)(void *state);

    /* The world's state has been replaced by that of a checkpoint, or of a snapshot. */
    void (*rewound)(void *state);
    void (*restored)(void *state);

    /* Around the `declare` of a new build, while no job runs. The first sets aside what the module has registered.
     * Unless it fails, one of the other two follows, reversed: to drop that, or to put it back. */
    lum_status (*begin_reload)(void *state);
    void (*commit_reload)(void *state);
    void (*abort_reload)(void *state);
} lum_subsystem;

typedef struct lum_subsystem_slot {
    const lum_subsystem *table;
    void *state;
} lum_subsystem_slot;

typedef struct lum_subsystems {
    lum_subsystem_slot *slots;
    size_t count;
    size_t created; /* how many, from the first */
} lum_subsystems;

/* Each slot of a created subsystem that has the function. */
#define LUM_FOR_EACH_SUBSYSTEM(slot, engine, function)                             \
    for (const lum_subsystem_slot *slot = (engine)->subsystems.slots;              \
         slot < (engine)->subsystems.slots + (engine)->subsystems.created; slot++) \
        if (slot->table->function)

#define LUM_NOTIFY_SUBSYSTEMS(engine, function)         \
    do {                                                \
        LUM_FOR_EACH_SUBSYSTEM(slot_, engine, function) \
            slot_->table->function(slot_->state);       \
    } while (0)

#define LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, function)               \
    do {                                                               \
        const lum_subsystem_slot *slots_ = (engine)->subsystems.slots; \
        for (size_t i_ = (engine)->subsystems.created; i_--;)          \
            if (slots_[i_].table->function)                            \
                slots_[i_].table->function(slots_[i_].state);          \
    } while (0)

/* For a function that returns a status. It stops at the first failure, and gives that. */
#define LUM_CALL_SUBSYSTEMS(engine, function)                               \
    ({                                                                      \
        lum_status status_ = LUM_OK;                                        \
        LUM_FOR_EACH_SUBSYSTEM(slot_, engine, function) {                   \
            if ((status_ = slot_->table->function(slot_->state)) != LUM_OK) \
                break;                                                      \
        }                                                                   \
        status_;                                                            \
    })

/* Each second one undoes the first, even after a failure. */
lum_status lum_subsystems_init(lum_engine *engine, const lum_subsystem *const *tables, size_t count);
void lum_subsystems_free(lum_engine *engine);
lum_status lum_subsystems_create(lum_engine *engine);
void lum_subsystems_destroy(lum_engine *engine);

/* After a failure, those that had begun have been aborted. */
lum_status lum_subsystems_begin_reload(lum_engine *engine);

/* The state of a subsystem that is in the list. Any thread, and a signal handler. */
void *lum_subsystem_state(const lum_engine *engine, const lum_subsystem *table) __attribute__((returns_nonnull));

/* The same for the public call `function`. Returns NULL after lum_fail, unless the subsystem has been created. */
void *lum_subsystem_require(const lum_engine *engine, const lum_subsystem *table, const char *function);
