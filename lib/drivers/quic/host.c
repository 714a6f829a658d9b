/* Keeps the library's services, and reads the clock and the generator of random bytes. */
#include "drivers/quic/host.h"

#include <gnutls/crypto.h>
#include <time.h>

const lum_driver_host *quic_host;

lum_time quic_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return LUM_SECONDS(now.tv_sec) + now.tv_nsec;
}

void quic_random(void *bytes, size_t size)
{
    gnutls_rnd(GNUTLS_RND_RANDOM, bytes, size);
}
