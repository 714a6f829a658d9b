/* Futex wait and wake. Both calls keep errno, and are safe in a signal handler. */
#pragma once

#include <lumina/clock.h>

#include <stdatomic.h>

/* Sleeps while `*word` is `expected`, and may return early. Returns false once `deadline` has passed. */
bool lum_futex_wait(_Atomic uint32_t *word, uint32_t expected, lum_time deadline);

/* Wakes every sleeper. It does not touch `word`, which may already have been freed. */
void lum_futex_wake(_Atomic uint32_t *word);
