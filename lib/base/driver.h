/* Drivers: the loadable libraries that keep codecs, sound, graphics and C++ out of liblumina.so.
 *
 * A driver exports one table of functions, which begins with a lum_driver_header. It does not link liblumina.so, so
 * that it serves the test programs too, and reaches the library only through the tables that it is given.
 *
 *     LUM_DRIVER_EXPORT const lum_bell_driver lum_driver_table = {
 *         .header = LUM_DRIVER_HEADER(lum_bell_driver, LUM_BELL_DRIVER_VERSION, start),
 *         .ring = ring,
 *     };
 *
 *     static lum_driver bell = LUM_DRIVER("bell", lum_bell_driver, LUM_BELL_DRIVER_VERSION);
 *     const lum_bell_driver *table = lum_driver_load(&bell);
 */
#pragma once

#include <lumina/status.h>

#include <pthread.h>

/* lum_fail, lum_error_status, base/memory.h and free. */
typedef struct lum_driver_host {
    lum_status (*fail)(lum_status status, const char *format, ...) LUM_PRINTF(2, 3);
    lum_status (*failure)(void);
    void *(*allocate)(size_t count, size_t size, const char *what);
    void *(*reallocate)(void *memory, size_t count, size_t size, const char *what);
    void (*release)(void *memory);
} lum_driver_host;

typedef struct lum_driver_header {
    uint32_t version; /* raised with every change to the table, or to what passes through it */
    uint32_t size;
    lum_status (*start)(const lum_driver_host *host); /* runs until it has succeeded once; `host` lasts for ever */
} lum_driver_header;

#define LUM_DRIVER_EXPORT __attribute__((visibility("default")))
#define LUM_DRIVER_HEADER(type, table_version, start_function)                      \
    {                                                                               \
        .version = (table_version), .size = sizeof(type), .start = (start_function) \
    }

#ifndef __cplusplus
/* A static of the layer that uses the driver. */
typedef struct lum_driver {
    const char *name; /* as in NAME.so and --with-NAME */
    uint32_t version, size;
    pthread_mutex_t loading;
    const void *_Atomic table;
} lum_driver;

#define LUM_DRIVER(driver_name, type, table_version)                                                                  \
    {                                                                                                                 \
        .name = (driver_name), .version = (table_version), .size = sizeof(type), .loading = PTHREAD_MUTEX_INITIALIZER \
    }

/* Returns the driver's table, which lasts for ever, or NULL after lum_fail; a later call then tries again. The first
 * call blocks its thread while the driver loads and starts. Any thread; never parks. */
const void *lum_driver_load(lum_driver *driver);

/* Runs `call` on a new, unpinned thread and returns its status and message, blocking meanwhile. It is for a call that
 * starts threads, which would inherit a worker's one CPU and its signal mask. */
lum_status lum_driver_call_unpinned(const char *thread_name, lum_status (*call)(void *data), void *data);
#endif
