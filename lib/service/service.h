/* The engine as a daemon: its state folder, its control socket, its service manager, and its configuration as that
 * changes. For the main thread. */
#pragma once

#include "console/control_server.h"
#include "service/config.h"
#include "service/notify.h"
#include "subsystem/engine_state.h"

#include <limits.h>

typedef struct lum_service {
    lum_config first, reread; /* the engine's options point into both */
    lum_config *config;       /* the one in force */
    bool holds_lock;
    int lock;
    char reports[PATH_MAX];
    lum_control_server *control_server;
    lum_notifier notifier;

    /* For any thread. */
    _Atomic lum_time stop_timeout;
    atomic_bool is_hung_up;
} lum_service;

/* Fills the engine's options. */
lum_status lum_service_configure(lum_engine *engine);

/* Locks the state folder. Call the second even if this fails; the control socket goes with the lock. */
lum_status lum_service_open(lum_engine *engine);
void lum_service_close(lum_engine *engine);

/* Once there is a scheduler. The socket answers from here on, and so during a start that hangs. */
lum_status lum_service_start_control(lum_engine *engine);

/* Gives a world that has come from a save the settings of the configuration. */
void lum_service_apply_presets(lum_engine *engine);

/* Between two frames: takes up a changed module, SIGHUP and the console's requests. */
void lum_service_serve(lum_engine *engine);

/* Rereads the configuration and reopens the log, or reloads the code, or both. What fails stays as it was. */
lum_status lum_service_reload(lum_engine *engine, bool configuration, bool code);

extern const lum_subsystem lum_service_subsystem;

static inline lum_service *lum_service_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_service_subsystem);
}
