/* SIGINT, SIGTERM, SIGHUP, SIGPIPE and SIGXFSZ, for an engine that has asked for them. */
#pragma once

#include <lumina/engine.h>

/* The second puts the former handlers back, except that SIGPIPE and SIGXFSZ stay harmless: exit(3) writes too. */
void lum_signals_catch(lum_engine *engine);
void lum_signals_release(void);

/* Stops the engine, and has the watchdog end the process by the signal `number` if that takes too long. Any thread. */
void lum_engine_stop_by_deadline(lum_engine *engine, int number);
