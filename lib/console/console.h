/* Takes each request to the place where its command runs. */
#pragma once

#include "asset/assets.h"
#include "console/registry.h"
#include "console/request.h"

#include <pthread.h>

#define LUM_CONSOLE_LINE LUM_HANDLE_(lum_component, 69) /* the event that carries a line into a tick */

enum {
    LUM_MAX_REQUESTS = 1024 /* that the main thread has yet to finish; and again, that wait for a tick */
};

typedef struct lum_request_list {
    lum_request *first, **end;
} lum_request_list;

typedef struct lum_console {
    lum_engine *engine;
    const lum_console_entry *table; /* the engine's own commands */
    const lum_vector *presets;      /* of lum_preset */
    int wake_event; /* unless -1, an eventfd that is signalled for each request that the main thread finishes */

    pthread_mutex_t lock;
    lum_request_list given;
    atomic_size_t unfinished;
    atomic_bool is_closed;

    /* The main thread's. */
    lum_world *world;
    lum_input *input;
    lum_assets *assets;
    lum_registry registry, former_registry;
    lum_request_list waiting; /* they go on, or have a ticket */
    uint64_t last_ticket;
    size_t posted;       /* since the last input record */
    const char *refusal; /* why no line can enter a tick now, or NULL */
} lum_console;

void lum_console_init(lum_console *console, lum_engine *engine, const lum_console_entry *table);

/* Any thread. The giver keeps its hold, and calls lum_console_poll until that says that the request is done. */
void lum_console_give(lum_console *console, lum_request *request);
bool lum_console_poll(lum_console *console, lum_request *request);

/* Whether polling is what moves the request on. Otherwise `wake_event` tells when to. */
static inline bool lum_request_needs_polling(const lum_request *request)
{
    return request->entry != NULL;
}

/* The rest is for the main thread. */

/* Has the next tick run a line, for which nobody waits. */
lum_status lum_console_post(lum_console *console, const char *line);

/* Between two ticks. */
void lum_console_serve(lum_console *console, bool is_paused);

/* Ends what has yet to run, and refuses what comes later. It may be called again. */
void lum_console_close(lum_console *console);

extern const lum_subsystem lum_console_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_console *lum_engine_console(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_console_subsystem, function);
}

/* The same before the game has begun, or after it has ended. */
static inline lum_console *lum_console_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_console_subsystem);
}
