/* Assertions that stay in a release build. See LUM_ASSERT(3). */
#ifndef LUMINA_ASSERT_H
#define LUMINA_ASSERT_H

#include <lumina/api.h>

LUM_BEGIN_DECLS

/* Evaluates `condition` once, whatever NDEBUG says. If it is false, the log is flushed, the watchdog writes a crash
 * report, and the process dies by SIGABRT. With no watchdog the report is one line. Any thread. */
#define LUM_ASSERT(condition) \
    (__builtin_expect(!!(condition), 1) ? (void)0 : lum_assert_fail(#condition, __FILE__, __LINE__))

/* This serves the macro. */
LUM_API void lum_assert_fail(const char *condition, const char *file, int line) __attribute__((noreturn, cold));

LUM_END_DECLS

#endif
