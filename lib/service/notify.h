/* Tells a service manager how the engine is, as sd_notify(3) describes. It does nothing without NOTIFY_SOCKET. For the
 * main thread. */
#pragma once

#include <lumina/clock.h>

#include <sys/socket.h>
#include <sys/un.h>

/* All zeroes is closed. */
typedef struct lum_notifier {
    int descriptor;
    struct sockaddr_un address;
    socklen_t address_size;
    lum_time feed_interval, next_feed;
} lum_notifier;

void lum_notifier_open(lum_notifier *notifier);
void lum_notifier_close(lum_notifier *notifier);

/* Such as "READY=1". */
void lum_notifier_send(const lum_notifier *notifier, const char *state);
void lum_notifier_send_reloading(const lum_notifier *notifier);

/* Call it with each heartbeat. */
void lum_notifier_feed(lum_notifier *notifier, lum_time now);
