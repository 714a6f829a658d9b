/* What the tests of the log and the trace share: seeing lines, scratch files and child processes. */
#pragma once

#include "base/compiler.h"
#include "support/test.h"

/* Puts a sink that keeps every line in the place of stderr. */
void capture_start(void);

/* Flushes, and returns the messages since the last call, unescaped, with a newline between them. */
const char *captured(void);

/* Moves into an empty directory that is removed when the test ends. */
void enter_scratch_directory(void);

/* Moves into such a directory, and makes this the only sink. */
void log_to_file(const lum_log_sink_desc *desc);

/* Returns the file's text, which lasts until the next call. */
const char *contents_of(const char *path);

/* Runs a shell command that must succeed, and returns its output without the last newline, until the next call. */
const char *output_of(const char *command);

size_t count_of(const char *text, const char *part);

/* Runs `body` in a child process that then calls exit(0), and returns the wait status. */
int in_child(void (*body)(void));

/* Runs `body` to its end on a new thread with this name. */
void on_thread(const char *name, void (*body)(void));

/* Runs `body` on up to 8 threads at once. */
void on_threads(size_t count, void (*body)(void));

/* Makes the log's thread stand still in a sink, and returns once it does. */
void hold_backend(void);
void release_backend(void);

/* From now on a file cannot grow past `bytes`, as if the disk were full. Negative lifts the limit. */
void limit_file_size(long bytes);

#define REQUIRE_TEXT(actual, expected)                                          \
    do {                                                                        \
        const char *actual_ = (actual), *expected_ = (expected);                \
        if (strcmp(actual_, expected_) != 0)                                    \
            ck_abort_msg("got \"%.900s\", not \"%.900s\"", actual_, expected_); \
    } while (0)
