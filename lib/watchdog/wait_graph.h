/* Copies the threads, jobs and queues into a dump. All that the watchdog knows of the scheduler's insides is here.
 * It takes no lock and trusts no pointer. */
#pragma once

#include "watchdog/freeze_threads.h"

/* For each thread first. */
void lum_wait_graph_add_thread(lum_dump *dump, const lum_frozen_thread *frozen, lum_time deadline);

/* Then the fibers that were on none of them, and the serial queues. */
void lum_wait_graph_add_schedulers(lum_dump *dump, lum_time deadline);
