/* Sends readiness and watchdog notifications to systemd.
 *
 * The protocol is one datagram of text, which is not worth a dependency on libsystemd. */
#include "service/notify.h"

#include "base/value_parser.h"

#include <lumina/log.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FEEDS_PER_LIMIT = 4
};

static uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);
    uint64_t number;
    return text && lum_word_whole(text, &number) ? number : otherwise;
}

void lum_notifier_open(lum_notifier *notifier)
{
    const char *path = getenv("NOTIFY_SOCKET");
    if (!path || !*path)
        return;
    *notifier = (lum_notifier){ .address.sun_family = AF_UNIX };
    if (!strchr("/@", *path) || !memccpy(notifier->address.sun_path, path, '\0', sizeof notifier->address.sun_path) ||
        (notifier->descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) < 0) {
        LUM_LOG_WARNING("service", "NOTIFY_SOCKET is \"%s\", which cannot be used", path);
        return;
    }
    notifier->address.sun_path[0] = *path == '@' ? '\0' : *path;
    notifier->address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path));
    const uint64_t own = (uint64_t)getpid(), microseconds = number_in("WATCHDOG_USEC", 0);
    if (number_in("WATCHDOG_PID", own) == own && microseconds < INT64_MAX / 2000)
        notifier->feed_interval = LUM_MICROSECONDS((lum_time)microseconds) / FEEDS_PER_LIMIT;
}

void lum_notifier_close(lum_notifier *notifier)
{
    if (notifier->address_size)
        close(notifier->descriptor);
    *notifier = (lum_notifier){ 0 };
}

void lum_notifier_send(const lum_notifier *notifier, const char *state)
{
    if (notifier->address_size && sendto(notifier->descriptor, state, strlen(state), MSG_NOSIGNAL,
                                         (const struct sockaddr *)&notifier->address, notifier->address_size) < 0)
        LUM_LOG_WARNING("service", "cannot tell the service manager %s: %m", state);
}

void lum_notifier_send_reloading(const lum_notifier *notifier)
{
    char state[64];
    snprintf(state, sizeof state, "RELOADING=1\nMONOTONIC_USEC=%lld",
             (long long)(lum_clock_now() / LUM_MICROSECONDS(1)));
    lum_notifier_send(notifier, state);
}

void lum_notifier_feed(lum_notifier *notifier, lum_time now)
{
    if (!notifier->feed_interval || now < notifier->next_feed)
        return;
    notifier->next_feed = now + notifier->feed_interval;
    lum_notifier_send(notifier, "WATCHDOG=1");
}
