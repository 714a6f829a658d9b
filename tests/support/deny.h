/* Makes system calls fail, as a container's sandbox does. */
#pragma once

#include <stdbool.h>

/* For good, in the calling thread and in the threads and programs that it starts from now on. On failure these return
 * false, with errno set. */
bool deny_system_call(int number, int error);
bool deny_io_uring(int error);

/* Only where any of `bits` is set in the low half of the argument with index `argument`. */
bool deny_system_call_with(int number, unsigned argument, unsigned bits, int error);
