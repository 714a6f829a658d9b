/* Keeps a failed job's error message until its waiter collects it. A counter has no room for one and no destructor, so
 * it keeps a ticket. A message that nobody has collected goes to the log when its place is needed or its scheduler is
 * destroyed. Like the log, the store is process-wide: a counter may be waited for after its scheduler has gone. */
#pragma once

#include <lumina/scheduler.h>

/* Returns a ticket, which is never zero. */
uint32_t lum_failure_deposit(const lum_scheduler *owner, const char *message);

/* Fails with `status` and the ticket's message. Any number of times. */
lum_status lum_failure_collect(uint32_t ticket, lum_status status);

/* Log now what has not been collected. */
void lum_failure_abandon(uint32_t ticket);
void lum_failures_abandon_all(const lum_scheduler *owner);
