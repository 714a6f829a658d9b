/* What the I/O tests share: a scheduler on either backend, an empty current folder, and files to put in it. */
#pragma once

#include "support/test.h"

#include <stdatomic.h>

extern lum_scheduler *scheduler;

typedef struct setting {
    int workers;
    int denial;        /* the errno that io_uring's system calls give, or 0 */
    bool unregistered; /* the test runs on a thread that the scheduler does not know */
    bool in_job;
} setting;

/* Runs `test` in a folder of its own, and requires that it leaves no descriptor open. It may destroy `scheduler`, and
 * then sets it to NULL. */
void run_in_setting(setting chosen, void (*test)(void));

/* Even rounds have io_uring, and odd ones do not. */
setting setting_of_round(int round);

#define IO_TEST_ROUNDS(name, rounds)                       \
    static void name##_body(void);                         \
    TEST_EACH(name, rounds)                                \
    {                                                      \
        run_in_setting(setting_of_round(_i), name##_body); \
    }                                                      \
    static void name##_body(void)

/* Each runs with and without io_uring: on the main thread with two workers; also with none; and also in a job and on an
 * unregistered thread. */
#define IO_TEST(name) IO_TEST_ROUNDS(name, 2)
#define IO_TEST_ANY_POOL(name) IO_TEST_ROUNDS(name, 4)
#define IO_TEST_ANY_CALLER(name) IO_TEST_ROUNDS(name, 12)

/* `size` bytes that differ with `seed` and with their place, for free(). */
char *make_pattern(size_t size, unsigned seed);
bool is_pattern(const char *data, size_t size, unsigned seed);

void put_bytes(const char *path, const void *data, size_t size);
void put_text(const char *path, const char *text);
void put_pattern(const char *path, size_t size, unsigned seed);

/* These read with stdio, not with what is under test. */
bool holds_text(const char *path, const char *text);
bool holds_pattern(const char *path, size_t size, unsigned seed);

/* Drops a file from the page cache, where its file system has one to drop it from. */
void evict(const char *path);

int count_entries(const char *folder);

/* Runs jobs until the backend has `count` requests in flight. */
void await_requests(uint32_t count);
