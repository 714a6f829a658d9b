/* The watchdog, and the reports that it writes of a hang or a crash. See lum_watchdog_start(3) and
 * lumina-debugging(7). */
#ifndef LUMINA_WATCHDOG_H
#define LUMINA_WATCHDOG_H

#include <lumina/clock.h>
#include <lumina/status.h>

LUM_BEGIN_DECLS

typedef enum lum_on_hang {
    LUM_ON_HANG_REPORT = 0, /* the process goes on, and may recover */
    LUM_ON_HANG_ABORT = 1,  /* after the report it dies by SIGABRT */
} lum_on_hang;

typedef enum lum_watchdog_flags {
    LUM_WATCHDOG_CRASHES = 1 << 0, /* report a fatal signal, and then die by it */
    LUM_WATCHDOG_SIGQUIT = 1 << 1, /* SIGQUIT asks for a report, and the process goes on */
} lum_watchdog_flags;

typedef struct lum_watchdog_desc {
    size_t size;
    lum_time limit;               /* the longest gap between beats; 0 is 8 s, and LUM_FOREVER never reports one */
    const char *report_directory; /* copied, and created if need be; NULL is $XDG_STATE_HOME/lumina/reports */
    lum_on_hang on_hang;
    uint32_t flags; /* lum_watchdog_flags */
} lum_watchdog_desc;

#define LUM_WATCHDOG(...) LUM_DESC(lum_watchdog_desc, __VA_ARGS__)

/* Starts the process's one watchdog, which counts as a beat. `desc` may be NULL. Any thread. */
LUM_API lum_status lum_watchdog_start(const lum_watchdog_desc *desc);

/* Waits for a report under way, and puts the signal handlers back. Does nothing if there is no watchdog. Any thread. */
LUM_API void lum_watchdog_stop(void);

/* Says that the program is alive. A hang report starts from the thread that beat last. Any thread; one store. */
LUM_API void lum_watchdog_beat(void);

typedef struct lum_extension {
    uint64_t id;
} lum_extension;

/* For a known long task: until it ends, up to `extra` of time without a beat is not counted. `reason` is copied. Up to
 * 64 may overlap; on failure the id is 0, which may be ended like any other. Any thread, with or without a watchdog. */
LUM_API lum_extension lum_watchdog_extend(const char *reason, lum_time extra);
LUM_API void lum_watchdog_extension_end(lum_extension extension);

LUM_END_DECLS

#endif
