/* Time. See lum_clock_now(3). */
#ifndef LUMINA_CLOCK_H
#define LUMINA_CLOCK_H

#include <lumina/api.h>

LUM_BEGIN_DECLS

/* A span of time, or a reading of the clock, in nanoseconds. */
typedef int64_t lum_time;

#define LUM_MICROSECONDS(count) ((lum_time)((count)*INT64_C(1000)))
#define LUM_MILLISECONDS(count) ((lum_time)((count)*INT64_C(1000000)))
#define LUM_SECONDS(count) ((lum_time)((count)*INT64_C(1000000000)))
#define LUM_FOREVER INT64_MAX

/* Reads the monotonic clock. Any thread, and signal handlers. */
LUM_API lum_time lum_clock_now(void);

LUM_END_DECLS

#endif
