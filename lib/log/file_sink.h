/* A sink's file or descriptor: batches lines, rotates, and counts what it could not write. */
#pragma once

#include "base/text.h"
#include "log/safe_write.h"
#include "log/spool.h"

#include <lumina/log.h>

enum {
    LUM_LOG_BATCH_SIZE = 64 * 1024
};

typedef struct lum_log_file {
    lum_output output;
    lum_layout layout;
    bool has_reader;         /* it is a pipe, a socket or a terminal */
    lum_spool *spool;        /* for such a file, from its first line on */
    bool lags, lag_reported; /* the spool has dropped lines since it was last empty */
    char *path;              /* NULL for a descriptor of the caller's */
    uint64_t size;           /* without the batch */
    uint64_t rotate_size;    /* 0 for never */
    uint32_t rotate_keep;
    int rotate_error; /* not yet reported */
    uint64_t lost;    /* lines, since the file last worked */
    bool failure_reported;
    bool torn; /* it ends in the middle of a line */
    atomic_bool writing;
    size_t batch_length;
    char batch[LUM_LOG_BATCH_SIZE];
} lum_log_file;

/* The part of opening that follows once there is a descriptor. Safe in a signal handler. */
void lum_log_file_attach(lum_log_file *file, int descriptor);

lum_status lum_log_file_open(lum_log_file *file, const lum_log_sink_desc *desc);
void lum_log_file_close(lum_log_file *file);

/* These are safe in a signal handler. */
void lum_log_file_add(lum_log_file *file, const char *line, size_t length);
void lum_log_file_write(lum_log_file *file);

/* Returns true, with the words in `message`, if the file has failed, fallen behind or recovered since it was last
 * asked. */
bool lum_log_file_status_change(lum_log_file *file, lum_text *message);
