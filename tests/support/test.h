/* The test harness, on Check. Each test runs in a process of its own, under a deadline.
 *
 * CK_RUN_CASE=name runs one test, CK_RUN_SUITE=file (as in "counter") one file's, and CK_FORK=no suits a debugger. */
#pragma once

#include <lumina.h>

#include <check.h>
#include <string.h>

void test_register(const char *file, const TTest *test, int rounds);

/* Defines a test that runs `rounds` times, with the round's number in `_i`. */
#define TEST_EACH(name, rounds)                                        \
    static void name(int _i);                                          \
    __attribute__((constructor)) static void register_##name(void)     \
    {                                                                  \
        static const TTest test = { #name, name, __FILE__, __LINE__ }; \
        test_register(__FILE__, &test, (int)(rounds));                 \
    }                                                                  \
    static void name(int _i __attribute__((unused)))

#define TEST(name) TEST_EACH(name, 1)

/* Ends the test, which is reported as skipped for that reason. */
_Noreturn void test_skip(const char *reason);

#define NEEDS_SECCOMP(denial) ((denial) ? (void)0 : test_skip("seccomp is not available"))

bool has_driver(const char *name);

/* Skips the test if a driver is not built. Spaces separate the names. */
void needs_drivers(const char *names);

/* Check's own assertions take a lock and write to a file even when they hold, which would slow loops and hide races
 * from TSan. These reach Check only to fail, and work on any thread or fiber. */
#define REQUIRE(condition) ((condition) ? (void)0 : (void)ck_abort_msg("%s is false", #condition))

#define REQUIRE_EQUAL(actual, expected)                                        \
    do {                                                                       \
        const long long actual_ = (long long)(actual);                         \
        const long long expected_ = (long long)(expected);                     \
        if (actual_ != expected_)                                              \
            ck_abort_msg("%s is %lld, not %lld", #actual, actual_, expected_); \
    } while (0)

#define REQUIRE_CONTAINS(text, part)                                   \
    do {                                                               \
        const char *text_ = (text);                                    \
        if (!strstr(text_, part))                                      \
            ck_abort_msg("\"%s\" is not in \"%.2000s\"", part, text_); \
    } while (0)

#define REQUIRE_STATUS(call, expected)                                                                                 \
    do {                                                                                                               \
        const lum_status status_ = (call);                                                                             \
        if (status_ != (expected))                                                                                     \
            ck_abort_msg("%s gave \"%s\", not \"%s\": %s", #call, lum_status_text(status_), lum_status_text(expected), \
                         lum_error_message());                                                                         \
    } while (0)

#define REQUIRE_OK(call) REQUIRE_STATUS(call, LUM_OK)

/* The call fails with `status`, and its message contains `part`. */
#define REQUIRE_FAILURE(call, status, part)          \
    do {                                             \
        REQUIRE_STATUS(call, status);                \
        REQUIRE_CONTAINS(lum_error_message(), part); \
    } while (0)

/* Polls, without running jobs, until the condition holds. The test's deadline ends a wait in vain. */
#define AWAIT(condition) \
    while (!(condition)) \
    test_pause()

void test_pause(void);

/* For a call that fails by returning NULL. */
#define STATUS_OF(pointer) ((pointer) ? LUM_OK : lum_error_status())
