/* Which fiber state each thread is running. */
#include "base/fiber_state.h"

static _Thread_local lum_fiber_state own;
static _Thread_local lum_fiber_state *entered;

LUM_NOINLINE lum_fiber_state *lum_fiber_state_current(void)
{
    lum_fiber_state *fiber_state = entered ? entered : &own;
    LUM_OPAQUE(fiber_state);
    return fiber_state;
}

LUM_NOINLINE void lum_fiber_state_enter(lum_fiber_state *fiber_state)
{
    entered = fiber_state;
}
