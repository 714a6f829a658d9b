/* Pins workers where a pool has its CPUs to itself, and leaves them to the kernel elsewhere.
 *
 * Processes in separate containers share CPUs but no file or socket, so they cannot agree on who takes which. Three
 * rules need no agreement. A pool that does not fill its CPUs is not pinned. One that does takes them in an order of
 * its own, since its first workers are the busiest. And a worker that often has to wait for its CPU is unpinned. */
#include "job/cpu_pinning.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "base/thread.h"

#include <lumina/log.h>

#include <stdlib.h>
#include <string.h>

#define REVIEW_INTERVAL LUM_SECONDS(1)

enum {
    TOLERATED_DELAY_PERCENT = 10
};

bool lum_pinning_helps(const lum_cpus *cpus, uint32_t worker_count)
{
    const uint32_t cpu_count = (uint32_t)cpus->count;
    return cpus->usable == cpus->count && (worker_count + 1 == cpu_count || worker_count == cpu_count);
}

/* The first CPU is the one that the main thread is on, and the kernel can take many milliseconds to move it away. */
int lum_pinning_cpu(const lum_cpus *cpus, uint32_t worker)
{
    return cpus->order[(worker + 1) % (uint32_t)cpus->count];
}

/* How long the calling thread has been runnable without running, or 0 where the kernel does not tell. */
static lum_time run_queue_delay(void)
{
    char text[96];
    const char *second = lum_kernel_text(text, sizeof text, "/proc/thread-self/schedstat") ? strchr(text, ' ') : NULL;
    return second ? strtoll(second, NULL, 10) : 0;
}

void lum_pin_review(lum_pin *pin)
{
    const int cpu = atomic_load(&pin->cpu);
    if (cpu == LUM_UNPINNED)
        return;
    const lum_time now = lum_clock_coarse();
    if (now - pin->reviewed_at < REVIEW_INTERVAL)
        return;
    const lum_time delay = run_queue_delay();
    if (delay - pin->delay > (now - pin->reviewed_at) / 100 * TOLERATED_DELAY_PERCENT) {
        lum_thread_place(LUM_UNPINNED);
        atomic_store(&pin->cpu, LUM_UNPINNED);
        LUM_LOG_DEBUG("job", "a worker is no longer pinned to CPU %d, which others use too", cpu);
    }
    pin->reviewed_at = now;
    pin->delay = delay;
}
