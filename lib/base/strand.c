/* Which strand each thread is running. */
#include "base/strand.h"

static _Thread_local lum_strand own;
static _Thread_local lum_strand *entered;

LUM_NOINLINE lum_strand *lum_strand_current(void)
{
    lum_strand *strand = entered ? entered : &own;
    LUM_OPAQUE(strand);
    return strand;
}

LUM_NOINLINE void lum_strand_enter(lum_strand *strand)
{
    entered = strand;
}
