/* Hands out the buffers of a roster. */
#include "log/roster.h"

#include "base/fiber_state.h"
#include "base/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

void lum_roster_init(lum_roster *roster, void (*leave)(void *seat))
{
    roster->ready = pthread_key_create(&roster->exit_hook, leave) == 0;
}

static lum_seat *reuse_seat(const lum_roster *roster)
{
    for (unsigned i = 0; i < lum_roster_count(roster); i++) {
        lum_seat *seat = lum_roster_at(roster, i);
        lum_seat_state expected = LUM_SEAT_FREE;
        if (seat->state == expected && atomic_compare_exchange_strong(&seat->state, &expected, LUM_SEAT_TAKEN))
            return seat;
    }
    return NULL;
}

/* Whoever finds the place at `count` filled moves `count` on, so nobody waits for the thread that filled it. */
static lum_seat *add_seat(lum_roster *roster, size_t size)
{
    lum_seat *seat = lum_map_pages(size, "a thread's ring");
    if (!seat)
        return NULL;
    for (unsigned index; (index = lum_roster_count(roster)) < LUM_MAX_THREADS;) {
        lum_seat *vacant = NULL;
        seat->index = index;
        const bool placed = atomic_compare_exchange_strong(&roster->seats[index], &vacant, seat);
        atomic_compare_exchange_strong(&roster->count, &index, index + 1);
        if (placed)
            return seat;
    }
    munmap(seat, size);
    return NULL;
}

static lum_seat *take_seat(lum_roster *roster, size_t size)
{
    lum_seat *seat = reuse_seat(roster);
    if (!seat && !(seat = add_seat(roster, size)))
        return NULL;
    if (pthread_setspecific(roster->exit_hook, seat) != 0) {
        seat->state = LUM_SEAT_FREE;
        return NULL;
    }
    seat->thread_id = gettid();
    prctl(PR_GET_NAME, seat->thread_name);
    return seat;
}

void *lum_roster_take(lum_roster *roster, size_t size)
{
    const int saved_errno = errno;
    const lum_error saved_error = lum_fiber_state_current()->error;
    lum_seat *seat = roster->ready ? take_seat(roster, size) : NULL;
    lum_fiber_state_current()->error = saved_error;
    errno = saved_errno;
    return seat;
}

void lum_roster_vacate(lum_roster *roster)
{
    if (roster->ready)
        pthread_setspecific(roster->exit_hook, NULL);
    for (unsigned i = 0; i < lum_roster_count(roster); i++)
        ((lum_seat *)lum_roster_at(roster, i))->state = LUM_SEAT_FREE;
}
