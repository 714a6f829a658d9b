/* A module, built with -O2 -fPIC, where a compiler is keenest to keep what it has read from one thread's storage. */
#include <lumina.h>

static char key;

/* Returns how often the job changed thread, or -1 as soon as it is told something false. */
int migrate(int waits, int (*true_worker_index)(void))
{
    int moves = 0;
    const lum_fiber self = lum_fiber_current();
    if (lum_fiber_local_set(&key, &moves, NULL) != LUM_OK)
        return -1;
    for (int i = 0; i < waits; i++) {
        const int before = lum_worker_index();
        if (i % 2)
            lum_yield();
        else
            lum_sleep(LUM_MICROSECONDS(20));
        const int after = lum_worker_index();
        if (after != true_worker_index() || lum_fiber_local_get(&key) != &moves || lum_fiber_current().id != self.id)
            return -1;
        moves += after != before;
    }
    return moves;
}
