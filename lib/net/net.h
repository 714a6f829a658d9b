/* An engine's network. There is no thread for it: the main thread serves the socket around each tick.
 *
 *     endpoint.c      listens or connects, through the driver of transport_driver.h
 *     connections.c   the table of connections, and the limits on what is sent to each
 *     receiver.c      admits peers, and checks what they send. That goes to the inbox
 *     inbox.c         puts it in the input record, takes it out again, and calls the handlers
 *     outbox.c        takes what any thread sends, and sends it with the updates of replication_server.c
 *
 * A replay has inbox.c alone. */
#pragma once

#include "asset/assets.h"
#include "base/log_throttle.h"
#include "net/replication_client.h"
#include "net/transport_driver.h"

#include <pthread.h>

#define LUM_NET_BYTES LUM_HANDLE_(lum_component, 67)  /* events that carry the inbox */
#define LUM_NET_ROSTER LUM_HANDLE_(lum_component, 68) /* the one buffer of the peers that the ticks know of */

/* In the inbox each is followed by `size` bytes. Zeroes are padding. */
typedef struct lum_arrival {
    uint64_t peer;
    uint64_t subject; /* the hash of a message's name, or one of these */
    uint64_t size;
} lum_arrival;

enum {
    LUM_SUBJECT_PEER_EVENT = 1, /* a uint32_t, which is a lum_peer_event_kind */
    LUM_SUBJECT_UPDATE = 2,
    LUM_SUBJECT_MATCH = 3,
};

typedef struct lum_net {
    lum_world *world;
    lum_input *input;
    lum_assets *assets;
    const char *game;

    pthread_mutex_t lock; /* for the outbox and the address, and for changing the protocol */
    lum_protocol *protocol;
    lum_vector outbox;
    atomic_bool has_outgoing;
    char address[LUM_NET_ADDRESS_SIZE]; /* that players join at, or "" */

    /* The main thread's. */
    struct lum_connections *endpoint; /* NULL until it listens or connects */
    bool is_offline;                  /* in a replay, or a match that is being checked */
    bool has_declared;                /* the module's `declare` has returned */
    lum_impairment impairment;        /* from --net-sim */
    char password[LUM_PASSWORD_SIZE]; /* from --password-file, or "" */
    lum_vector inbox, outgoing, delivery, scratch;
    bool is_restored;              /* a snapshot has replaced the roster since it last agreed with the connections */
    bool was_restored;             /* before a reload */
    lum_protocol *former_protocol; /* during one */
    lum_replicator replicator;
    lum_replicas replicas;
    lum_throttle complaints;

    /* For any thread to read. */
    _Atomic uint32_t port, hash;
    _Atomic uint64_t peers, dropped, messages_received, messages_sent, bytes_received, bytes_sent;
    _Atomic lum_time round_trip;
} lum_net;

/* For the main thread, with each tick: before its record is taken; once that has been applied; and after it. */
lum_status lum_net_post(lum_net *net);
void lum_net_dispatch(lum_net *net);
void lum_net_flush(lum_net *net, bool has_ticked);

/* Any thread. */
lum_net_statistics lum_net_read_statistics(const lum_net *net);

extern const lum_subsystem lum_net_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_net *lum_engine_net(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_net_subsystem, function);
}

/* outbox.c: lum_net_listen, outside `declare`. */
lum_status lum_outbox_listen(lum_engine *engine, const lum_listen_desc *desc);

/* inbox.c. The first returns false after lum_fail. */
bool lum_inbox_add(lum_net *net, uint64_t peer, uint64_t subject, const void *bytes, size_t size);
void lum_inbox_add_peer_event(lum_net *net, uint64_t peer, lum_peer_event_kind event_kind);
void lum_inbox_keep_only_peer_events(lum_net *net);
