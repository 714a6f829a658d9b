/* The log. It needs no set-up: lines of level info and above go to stderr. See lum_log_flush(3). */
#ifndef LUMINA_LOG_H
#define LUMINA_LOG_H

#include <lumina/clock.h>
#include <lumina/status.h>

LUM_BEGIN_DECLS

typedef enum lum_log_level {
    LUM_LOG_LEVEL_DEBUG = 0,
    LUM_LOG_LEVEL_INFO = 1,
    LUM_LOG_LEVEL_WARNING = 2,
    LUM_LOG_LEVEL_ERROR = 3,
} lum_log_level;

/* LUM_LOG_INFO(category, format, ...) logs one line. The category and the printf format are string literals. The
 * arguments are copied, strings included, and are not evaluated if the level is off. errno and lum_error_message() are
 * kept. Any thread, but no signal handler. Never parks; see lum_log_overflow for when it blocks. */
#define LUM_LOG_DEBUG(category, ...) LUM_LOG_AT_(LUM_LOG_LEVEL_DEBUG, category, __VA_ARGS__)
#define LUM_LOG_INFO(category, ...) LUM_LOG_AT_(LUM_LOG_LEVEL_INFO, category, __VA_ARGS__)
#define LUM_LOG_WARNING(category, ...) LUM_LOG_AT_(LUM_LOG_LEVEL_WARNING, category, __VA_ARGS__)
#define LUM_LOG_ERROR(category, ...) LUM_LOG_AT_(LUM_LOG_LEVEL_ERROR, category, __VA_ARGS__)

/* Replaces the levels with those of a list such as "info,audio=debug". A bad list changes nothing. Any thread. */
LUM_API lum_status lum_log_set_levels(const char *levels);

/* Blocks until the sinks have been given every line logged so far. For a slow reader of a pipe, a socket or a terminal
 * they stay queued. Fails with LUM_ERROR_TIMEOUT if a sink is stuck. Any thread, but not from a sink. Never parks. */
LUM_API lum_status lum_log_flush(void);

/* What a call does when its thread is so far ahead of the sinks that its ring is full. */
typedef enum lum_log_overflow {
    LUM_LOG_OVERFLOW_WAIT = 0, /* blocks while files and callbacks make progress; drops after a second of none */
    LUM_LOG_OVERFLOW_DROP = 1, /* drops the line at once */
} lum_log_overflow;

/* Any thread. */
LUM_API void lum_log_set_overflow(lum_log_overflow policy);

/* Returns how often a line was dropped by its caller, refused by a sink's file, or missed by a slow reader.
 * Any thread. */
LUM_API uint64_t lum_log_dropped(void);

/* A line, as a callback sees it. It and its strings last until the callback returns. */
typedef struct lum_log_line {
    size_t size;
    lum_time time; /* since 1970, UTC */
    lum_log_level level;
    int32_t thread_id;
    const char *thread_name;
    const char *category;
    const char *message; /* as formatted, with nothing escaped */
    size_t message_length;
    const char *text; /* the whole line in the sink's format, escaped, with its newline */
    size_t text_length;
} lum_log_line;

typedef enum lum_log_format {
    LUM_LOG_FORMAT_TEXT = 0, /* coloured on a terminal, unless NO_COLOR is set */
    LUM_LOG_FORMAT_JSON = 1, /* one object a line */
} lum_log_format;

/* Set one of `path`, `descriptor` and `callback`. With none the sink writes to stderr. */
typedef struct lum_log_sink_desc {
    size_t size;
    const char *path;                                       /* created if need be, and appended to */
    void (*callback)(void *data, const lum_log_line *line); /* called for one line at a time, on the log's thread */
    void *data;
    int descriptor; /* stays the caller's, and must stay open until the sink is removed */
    lum_log_format format;
    lum_log_level level;  /* the sink skips lines below this */
    uint32_t rotate_keep; /* how many old files to keep, as PATH.1 and so on; 0 is 3 */
    uint64_t rotate_size; /* a new file is begun before `path` outgrows this; 0 is never */
} lum_log_sink_desc;

#define LUM_LOG_SINK(...) LUM_DESC(lum_log_sink_desc, __VA_ARGS__)

typedef struct lum_log_sink {
    uint64_t id;
} lum_log_sink;

/* Adds a sink for the lines logged from now on. Returns an id of 0 on failure. Any thread. Blocks as lum_log_flush. */
LUM_API lum_log_sink lum_log_sink_add(const lum_log_sink_desc *desc);

/* Gives the sink the lines logged so far, and removes it. After LUM_ERROR_TIMEOUT it is removed too, but a call of its
 * callback may still be under way. Any thread, but not from a sink. Blocks as lum_log_flush. */
LUM_API lum_status lum_log_sink_remove(lum_log_sink sink);

/* Returns the stderr sink that a process starts with, so that it can be removed. Any thread. */
LUM_API lum_log_sink lum_log_default_sink(void);

/* The rest serves the macros. The library keeps no pointer to a site or its strings, so a module may be unloaded while
 * its lines are queued. */
typedef struct lum_log_site {
    const char *gate; /* points to 0 if the line is off, 1 if it is on, and 2 until lum_log_site_open has run */
    const void *form;
} lum_log_site;

LUM_API bool lum_log_site_open(lum_log_site *site, lum_log_level level, const char *category);
LUM_API void lum_log_site_write(lum_log_site *site, const char *format, ...) LUM_PRINTF(2, 3);

/* The acquire pairs with the release in lum_log_site_open. The gate itself guards no data. */
#define LUM_LOG_AT_(level, category, ...)                                                                             \
    do {                                                                                                              \
        static lum_log_site lum_site_ = { "\2", 0 };                                                                  \
        const char lum_gate_ = __atomic_load_n(__atomic_load_n(&lum_site_.gate, __ATOMIC_ACQUIRE), __ATOMIC_RELAXED); \
        if (lum_gate_ && (__builtin_expect(lum_gate_ == 1, 1) || lum_log_site_open(&lum_site_, level, "" category)))  \
            lum_log_site_write(&lum_site_, "" __VA_ARGS__);                                                           \
    } while (0)

LUM_END_DECLS

#endif
