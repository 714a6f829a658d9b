/* What every file of the driver needs: the library's services, the clock and random bytes. */
#pragma once

#include "base/compiler.h"
#include "net/transport_driver.h"

extern const lum_driver_host *quic_host;

/* The same clock as lum_clock_now. */
lum_time quic_now(void);

/* Unpredictable. */
void quic_random(void *bytes, size_t size);
