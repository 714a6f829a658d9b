/* The C half of the native fiber switch: what switch_x86_64.S relies on. */
#include "job/switch.h"

#include <stddef.h>

#define REGISTER_AT(name, offset) \
    _Static_assert(offsetof(ucontext_t, uc_mcontext.gregs[REG_##name]) == (offset), #name " has moved in ucontext_t")

REGISTER_AT(R12, 72);
REGISTER_AT(R13, 80);
REGISTER_AT(R14, 88);
REGISTER_AT(R15, 96);
REGISTER_AT(RBP, 120);
REGISTER_AT(RBX, 128);
REGISTER_AT(RSP, 160);
REGISTER_AT(RIP, 168);

/* This switch leaves the signal mask alone. */
void lum_switch_prepare_thread(void)
{
}
