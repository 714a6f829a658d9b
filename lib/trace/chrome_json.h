/* Writes events in the Chrome trace format. Safe in a signal handler. */
#pragma once

#include "base/text.h"
#include "log/safe_write.h"
#include "trace/ring_reader.h"

enum {
    LUM_JSON_NAMED_FIBERS = 1 << 17 /* a fiber with a higher number has its track named at every event */
};

typedef struct lum_trace_json {
    lum_output output;
    int error;        /* of the first write that failed. Nothing is written after it */
    bool cut;         /* the output's deadline has passed, or the file is at its limit, so events are dropped */
    uint64_t dropped; /* for the file's last line */
    uint64_t size;    /* of the file without its last line */
    uint64_t size_limit;
    bool keep_whole; /* each write ends with the last line, which the next one overwrites */
    lum_stamp_scale scale;
    int32_t process_id;
    int32_t named_threads[LUM_MAX_THREADS]; /* by ring */
    uint8_t named_fibers[LUM_JSON_NAMED_FIBERS / 8];
    lum_text text;
    char buffer[64 * 1024];
} lum_trace_json;

/* With `own_file`, the descriptor is a new file that may be rewound. It is then valid JSON after every write, whatever
 * becomes of the process or the disk. */
void lum_trace_json_begin(lum_trace_json *json, int descriptor, bool own_file);

/* A lum_trace_visitor, whose data is a lum_trace_json. */
void lum_trace_json_add(const lum_trace_event *event, void *data);

void lum_trace_json_write(lum_trace_json *json);

/* Returns 0 or an error number. */
int lum_trace_json_end(lum_trace_json *json);
