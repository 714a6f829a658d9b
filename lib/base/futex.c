/* The futex system call. */
#include "base/futex.h"

#include "base/clock.h"
#include "base/compiler.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

bool lum_futex_wait(_Atomic uint32_t *word, uint32_t expected, lum_time deadline)
{
    const int saved_errno = errno;
    const struct timespec until = lum_time_to_timespec(deadline);
    const long result = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                                deadline == LUM_FOREVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    const bool timed_out = result < 0 && errno == ETIMEDOUT;
    errno = saved_errno;
    return !timed_out;
}

LUM_UNINSTRUMENTED void lum_futex_wake(_Atomic uint32_t *word)
{
    const int saved_errno = errno;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    errno = saved_errno;
}
