/* The whole public API of Lumina. lumina(7) is the map. */
#ifndef LUMINA_H
#define LUMINA_H

#include <lumina/api.h>
#include <lumina/clock.h>
#include <lumina/file.h>
#include <lumina/future.h>
#include <lumina/graph.h>
#include <lumina/job.h>
#include <lumina/log.h>
#include <lumina/parallel.h>
#include <lumina/queue.h>
#include <lumina/scheduler.h>
#include <lumina/serial.h>
#include <lumina/status.h>
#include <lumina/sync.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>

#endif
