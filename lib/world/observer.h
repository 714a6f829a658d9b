/* Shows the world to an observer after each step of a tick that may have changed it, with the cause of that step. */
#pragma once

#include "world/world.h"

typedef enum lum_cause_kind {
    LUM_CAUSE_SYSTEM,           /* it has run; or for an observer that is not serial, the group that it begins */
    LUM_CAUSE_DEFERRED,         /* a system's deferred changes have been applied */
    LUM_CAUSE_NOTHING_DEFERRED, /* it had none */
    LUM_CAUSE_COMMAND,          /* of the console */
    LUM_CAUSE_HANDLER,          /* of a message */
    LUM_CAUSE_ENGINE,           /* a part of the engine, such as physics */
} lum_cause_kind;

typedef struct lum_cause {
    lum_cause_kind kind;
    uint64_t tick;
    const char *name;         /* it lasts until the next reload */
    const lum_system *system; /* or NULL */
} lum_cause;

struct lum_observer {
    void (*look)(lum_observer *observer, const lum_cause *cause); /* on the owner, while no batch runs */

    /* The systems of a group run one after another, so that even a stray write has only one suspect. */
    bool is_serial;
};

#define LUM_CAUSE_OUTSIDE_TICK "outside a tick"

enum {
    LUM_CAUSE_TEXT_SIZE = LUM_MAX_NAME_LENGTH * LUM_TERMINAL_GROWTH + 32
};

/* Such as: system "steer". */
void lum_cause_describe(const lum_cause *cause, lum_text *text);

static inline void lum_observe(lum_world *world, lum_cause_kind kind, const char *name)
{
    if (LUM_UNLIKELY(world->observer))
        world->observer->look(world->observer, &(lum_cause){ kind, lum_world_tick(world), name, NULL });
}

/* The same for what a tick does before its stages, when the world does not count it yet. */
static inline void lum_observe_before_stages(lum_world *world, lum_cause_kind kind, const char *name)
{
    if (LUM_UNLIKELY(world->observer))
        world->observer->look(world->observer, &(lum_cause){ kind, lum_world_tick(world) + 1, name, NULL });
}
