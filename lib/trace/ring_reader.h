/* Reading the rings while they are written. Nothing here locks or allocates, so it is safe in a signal handler. */
#pragma once

#include "trace/ring.h"

/* It and its strings last until the visitor returns. */
typedef struct lum_trace_event {
    lum_event_kind kind;
    lum_zone_category category;
    uint32_t number;
    bool open; /* a zone that has not ended */
    lum_stamp begin, end;
    double value;
    const char *name; /* with no terminator */
    size_t name_length;
    uint32_t ring_index;
    int32_t thread_id;
    const char *thread_name;
} lum_trace_event;

typedef void lum_trace_visitor(const lum_trace_event *event, void *data);

/* A reader's place in every ring. */
typedef struct lum_trace_cursor {
    uint64_t dropped; /* events that were overwritten before they were read */
    struct lum_trace_place {
        uint64_t position, serial;
    } places[LUM_MAX_THREADS];
} lum_trace_cursor;

/* Moves a zeroed cursor to the present. */
void lum_trace_cursor_start(lum_trace_cursor *cursor);

/* Visits the events written since the last call, a ring at a time. */
void lum_trace_read_new(lum_trace_cursor *cursor, lum_trace_visitor *visit, void *data);

/* Visits the events still kept that ended from `from` to `to`. */
void lum_trace_read_kept(lum_stamp from, lum_stamp to, lum_trace_visitor *visit, void *data);

/* Visits the zones that began by `now` and are still open, as if they ended then. */
void lum_trace_read_open(lum_stamp now, lum_trace_visitor *visit, void *data);
