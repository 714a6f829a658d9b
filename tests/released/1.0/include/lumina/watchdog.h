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

typedef struct lum_watchdog_extension {
    uint64_t id;
} lum_watchdog_extension;

/* For a known long task: until it ends, up to `extra` of time without a beat is not counted. `reason` is copied. Up to
 * 64 may overlap; on failure the id is 0, which may be ended like any other. Any thread, with or without a watchdog. */
LUM_API lum_watchdog_extension lum_watchdog_extend(const char *reason, lum_time extra);
LUM_API void lum_watchdog_extension_end(lum_watchdog_extension extension);

/* Writes a report now, and blocks until it is done. Unless NULL, `path` gets the name of its file. Fails if there is no
 * watchdog, or the file could not be written. Any thread. Never parks. */
LUM_API lum_status lum_watchdog_report(const char *reason, char *path, size_t path_size);

/* A reporter's section of the report. It lasts until the reporter returns. */
typedef struct lum_report lum_report;

/* `write` runs on a thread of its own, while the program hangs, runs or has crashed. The report waits a second for it.
 */
typedef struct lum_reporter_desc {
    size_t size;
    const char *name; /* the section's heading; copied */
    void (*write)(void *data, lum_report *report);
    void *data;
} lum_reporter_desc;

#define LUM_REPORTER(...) LUM_DESC(lum_reporter_desc, __VA_ARGS__)

typedef struct lum_reporter {
    uint64_t id;
} lum_reporter;

/* Adds a section to every report, up to 32. Returns an id of 0 on failure. Any thread, with or without a watchdog. */
LUM_API lum_reporter lum_reporter_add(const lum_reporter_desc *desc);

/* Blocks until a call of the reporter that is under way has returned. Any thread, but not from a reporter. */
LUM_API lum_status lum_reporter_remove(lum_reporter reporter);

/* Adds one line of up to 511 bytes, with control characters escaped. A section holds 16 KiB. From the reporter. */
LUM_API void lum_report_line(lum_report *report, const char *format, ...) LUM_PRINTF(2, 3);

LUM_END_DECLS

#endif
