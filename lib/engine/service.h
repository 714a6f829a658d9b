/* The engine as a daemon: its state folder, its control socket, its service manager, and its configuration as that
 * changes. For the main thread. */
#pragma once

#include "console/control_server.h"
#include "engine/config.h"
#include "engine/notify.h"

#include <limits.h>

/* All zeroes is ready for lum_service_configure. */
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

/* Between two frames: takes up SIGHUP and the console's requests. */
void lum_service_serve(lum_engine *engine);

/* Rereads the configuration and reopens the log, or reloads the code, or both. What fails stays as it was. */
lum_status lum_service_reload(lum_engine *engine, bool configuration, bool code);
