/* Finding, loading and starting a driver. */
#include "base/driver.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/thread.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CANNOT "cannot load the %s driver"

static const lum_driver_host host = {
    .fail = lum_fail,
    .failure = lum_error_status,
    .allocate = lum_allocate,
    .reallocate = lum_reallocate,
    .release = free,
};

typedef struct start_args {
    lum_status (*call)(void *data);
    void *data;
    lum_error error;
} start_args;

static void run_start_args(void *data)
{
    start_args *order = data;
    const uint32_t serial = lum_error_serial();
    order->error.status = order->call(order->data);
    snprintf(order->error.message, sizeof order->error.message, "%s", lum_error_since(serial, order->error.status));
}

lum_status lum_driver_call_unpinned(const char *thread_name, lum_status (*call)(void *data), void *data)
{
    start_args order = { .call = call, .data = data };
    pthread_t thread;
    if (lum_thread_start(&thread, thread_name, LUM_UNPINNED, run_start_args, &order) != LUM_OK)
        return lum_error_status();
    pthread_join(thread, NULL);
    return lum_error_raise(&order.error);
}

/* Removes the last part of a path, if that is `part` or `part` is NULL. */
static bool climb(char *path, const char *part)
{
    char *slash = strrchr(path, '/');
    if (!slash || (part && strcmp(slash + 1, part) != 0))
        return false;
    *slash = '\0';
    return true;
}

/* Only a build folder has programs with the library's code inside them. */
static bool locate_from_program(char path[PATH_MAX], const char *name)
{
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder))
        return false;
    while (climb(folder, NULL))
        if (snprintf(path, PATH_MAX, "%s/lib/libcore.la", folder) < PATH_MAX && access(path, F_OK) == 0)
            return snprintf(path, PATH_MAX, "%s/lib/drivers/.libs/%s.so", folder, name) < PATH_MAX;
    return false;
}

/* Drivers lie beside the library, so that a build folder never loads installed ones. Its origin, unlike its name,
 * stays right after a change of the current folder. */
static bool locate(char path[PATH_MAX], const char *name)
{
    char folder[PATH_MAX];
    Dl_info symbol;
    struct link_map *library;
    if (!dladdr1(&host, &symbol, (void **)&library, RTLD_DL_LINKMAP))
        return false;
    if (!*library->l_name)
        return locate_from_program(path, name);
    if (dlinfo(library, RTLD_DI_ORIGIN, folder) != 0)
        return false;
    const char *below = climb(folder, ".libs") ? "drivers/.libs" : "lumina/drivers";
    return snprintf(path, PATH_MAX, "%s/%s/%s.so", folder, below, name) < PATH_MAX;
}

/* On a thread of its own, so what a library's constructors do to the floating-point mode ends with it. */
static lum_status load_and_start(void *data)
{
    lum_driver *driver = data;
    const char *name = driver->name;
    char path[PATH_MAX];
    if (!locate(path, name))
        return lum_fail(LUM_ERROR_NOT_FOUND, CANNOT ": the library's own folder is unknown", name);
    if (access(path, F_OK) != 0)
        return lum_fail(LUM_ERROR_NOT_FOUND, CANNOT ": there is no \"%s\"; build Lumina with --with-%s", name, path,
                        name);

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return lum_fail(LUM_ERROR_NOT_FOUND, CANNOT ": %s", name, dlerror());
    const lum_driver_header *header = dlsym(library, "lum_driver_table");
    if (!header || header->version != driver->version || header->size != driver->size)
        return lum_fail(LUM_ERROR_INVALID, CANNOT ": \"%s\" belongs to another version of Lumina; install both again",
                        name, path);

    const uint32_t serial = lum_error_serial();
    const lum_status status = header->start(&host);
    if (status != LUM_OK)
        return lum_fail(status, "cannot start the %s driver: %s", name, lum_error_since(serial, status));
    atomic_store(&driver->table, header);
    return LUM_OK;
}

const void *lum_driver_load(lum_driver *driver)
{
    const void *table = atomic_load(&driver->table);
    if (table)
        return table;
    pthread_mutex_lock(&driver->loading);
    if (!atomic_load(&driver->table))
        lum_driver_call_unpinned("lum-driver", load_and_start, driver);
    table = atomic_load(&driver->table);
    pthread_mutex_unlock(&driver->loading);
    return table;
}
