/* An engine's network. There is no thread for it: the main thread serves the socket around each tick.
 *
 *     endpoint.c      listens or connects, through the driver of transport_driver.h
 *     connections.c   the table of connections, and the limits on what is sent to each
 *     receiver.c      admits peers, and checks what they send. That goes to the inbox
 *     inbox.c         puts it in the input record, takes it out again, and calls the handlers
 *     outbox.c        takes what any thread sends, and sends it after the tick
 *     replication_*.c join lib/replication/ to the connections
 *
 * A replay has inbox.c alone. */
#pragma once

#include "asset/assets.h"
#include "base/log_throttle.h"
#include "net/message_schema.h"
#include "net/replication_server.h"
#include "replication/replicas.h"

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
    LUM_SUBJECT_UPDATE = 2,     /* a list of changes to the replicas */
    LUM_SUBJECT_MATCH = 3,
    LUM_SUBJECT_BARRIER = 4, /* it never reaches the inbox */
};

struct lum_net {
    lum_world *world;
    lum_input *input;
    lum_assets *assets;
    const char *game;

    pthread_mutex_t lock; /* for the outbox, the address and the names, and for changing the protocol */
    lum_protocol *protocol;
    lum_vector outbox;
    atomic_bool has_outgoing;
    char address[LUM_NET_ADDRESS_SIZE]; /* that players join at, or "" */
    char replicated_names[LUM_CODE_COUNT][LUM_MAX_NAME_LENGTH + 1];

    /* The main thread's. */
    struct lum_connections *endpoint; /* NULL until it listens or connects */
    bool is_offline;                  /* in a replay, or a match that is being checked */
    bool has_declared;                /* the module's `declare` has returned */
    lum_impairment impairment;        /* from --net-sim */
    char password[LUM_PASSWORD_SIZE]; /* from --password-file, or "" */
    lum_vector inbox, outgoing, delivery, scratch, notice;
    bool is_restored;              /* a snapshot has replaced the roster since it last agreed with the connections */
    bool was_restored;             /* before a reload */
    lum_protocol *former_protocol; /* during one */
    lum_archetypes archetypes;
    lum_delta_codec codec;
    lum_replication_server server;
    lum_replicas replicas;
    lum_vector corrected; /* of lum_corrected_pose, as the last tick began */
    lum_throttle complaints;

    /* For any thread to read. */
    _Atomic uint32_t port, hash;
    _Atomic uint64_t peers, dropped, messages_received, messages_sent, bytes_received, bytes_sent;
    _Atomic uint64_t lost_updates, corrections;
    _Atomic uint64_t replicated_bytes[LUM_CODE_COUNT]; /* relaxed, since they guard nothing */
    _Atomic lum_time round_trip, interpolation_delay;
    _Atomic double loss;
};

/* For the main thread, with each tick: before its record is taken; once that has been applied; and after it. */
lum_status lum_net_post(lum_net *net);
void lum_net_dispatch(lum_net *net);
void lum_net_flush(lum_net *net, bool has_ticked);

typedef struct lum_type_traffic {
    char name[LUM_MAX_NAME_LENGTH + 1];
    uint64_t bytes; /* of its values, that a server has sent or a client received */
} lum_type_traffic;

/* statistics.c. The first two are for any thread; the second returns how many types have had any bytes. */
lum_net_statistics lum_net_read_statistics(const lum_net *net);
size_t lum_net_read_traffic(lum_net *net, lum_type_traffic traffic[LUM_CODE_COUNT]);
void lum_net_count_updates(lum_net *net, lum_delivery_count updates);
void lum_net_publish_traffic(lum_net *net);
void lum_net_name_traffic(lum_net *net); /* once the protocol has been declared */

extern const lum_subsystem lum_net_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_net *lum_engine_net(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_net_subsystem, function);
}

/* outbox.c: lum_net_listen, outside `declare`. */
lum_status lum_outbox_listen(lum_engine *engine, const lum_listen_desc *desc);

/* inbox.c. The first two return false after lum_fail. */
bool lum_arrival_append(lum_vector *queue, uint64_t peer, uint64_t subject, const void *bytes, size_t size);
bool lum_inbox_add(lum_net *net, uint64_t peer, uint64_t subject, const void *bytes, size_t size);
void lum_inbox_add_peer_event(lum_net *net, uint64_t peer, lum_peer_event_kind event_kind);
void lum_inbox_keep_only_peer_events(lum_net *net);
