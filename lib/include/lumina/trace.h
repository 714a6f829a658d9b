/* The trace: what each thread did and when. The last seconds are always kept. See lum_zone_begin(3) and
 * lum_trace_save(3). */
#ifndef LUMINA_TRACE_H
#define LUMINA_TRACE_H

#include <lumina/clock.h>
#include <lumina/status.h>

LUM_BEGIN_DECLS

/* The fields are the library's. */
typedef struct lum_zone {
    const char *name;
    uint64_t begin;
    void *entry;
    uint32_t parks;
    uint32_t detail;
} lum_zone;

/* Times a stretch of code. The name must last until the zone ends. A zone ends in the job or thread that began it, and
 * before any zone around it; it may span a wait. Any thread, but no signal handler. Never parks, blocks or fails. */
LUM_API lum_zone lum_zone_begin(const char *name);
LUM_API void lum_zone_end(lum_zone zone);

/* Begins a zone that ends with the enclosing block. */
#define LUM_ZONE(name) \
    __attribute__((cleanup(lum_zone_cleanup), unused)) lum_zone LUM_ZONE_NAME_(__COUNTER__) = lum_zone_begin(name)

/* Records a value, to be drawn as a graph. One that is not finite is ignored. Called as lum_zone_begin is. */
LUM_API void lum_trace_counter(const char *name, double value);

/* Mark the work of one frame, leaving out the wait for the next. The engine calls these itself. Both from one thread,
 * outside any job. */
LUM_API void lum_trace_frame_begin(void);
LUM_API void lum_trace_frame_end(void);

/* Files are in the Chrome trace format, which Perfetto opens. Any thread may make the calls below. They never park, but
 * block while they open or finish a file. */

/* Writes the last `span` of the trace to `path`, or with LUM_FOREVER all that is still kept. */
LUM_API lum_status lum_trace_save(const char *path, lum_time span);

/* Writes all that happens from now to `path`, in the background, until lum_trace_stream_stop or the process exits. */
LUM_API lum_status lum_trace_stream_start(const char *path);

/* Finishes the file, and fails if any of it could not be written. Unless NULL, `dropped` gets the number of events that
 * the writer could not keep up with. */
LUM_API lum_status lum_trace_stream_stop(uint64_t *dropped);

/* Saves the trace around each frame that takes longer than `threshold`, in the background, and keeps the 16 slowest.
 * `directory` is created if need be; NULL is the current one. Older traces of slow frames there are pruned. */
LUM_API lum_status lum_trace_slow_frames_start(lum_time threshold, const char *directory);
LUM_API lum_status lum_trace_slow_frames_stop(void);

/* Gathers the times of systems and zones in the background. Stopping prints their table to `descriptor`. */
LUM_API lum_status lum_trace_profile_start(void);
LUM_API lum_status lum_trace_profile_stop(int descriptor);

/* The rest serves LUM_ZONE. */
#define LUM_ZONE_JOIN_(number) lum_zone_##number##_
#define LUM_ZONE_NAME_(number) LUM_ZONE_JOIN_(number)

static inline void lum_zone_cleanup(const lum_zone *zone)
{
    lum_zone_end(*zone);
}

LUM_END_DECLS

#endif
