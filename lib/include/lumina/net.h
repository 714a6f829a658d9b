/* Connections and messages between a server and its clients. See lum_net_listen(3) and lumina-server(7).
 *
 * All that arrives reaches the game through the input record, and no call here tells a tick anything of the network. So
 * a run replays without one. */
#ifndef LUMINA_NET_H
#define LUMINA_NET_H

#include <lumina/clock.h>
#include <lumina/player.h>

LUM_BEGIN_DECLS

#define LUM_PEER_EVENT LUM_HANDLE_(lum_component, 64) /* the event lum_peer_event */

#define LUM_ALL_CLIENTS LUM_HANDLE_(lum_peer, 2) /* to send to */

#define LUM_NET_ADDRESS_SIZE 320 /* holds any address, with its terminator */

typedef enum lum_peer_event_kind {
    LUM_PEER_CONNECTED = 0,
    LUM_PEER_DISCONNECTED = 1, /* either side has asked for it, or has stopped */
    LUM_PEER_TIMED_OUT = 2,    /* also a server that has never answered */
    LUM_PEER_SERVER_FULL = 3,
    LUM_PEER_OTHER_GAME = 4, /* the two do not declare the same messages and replicated components */
    LUM_PEER_TOO_FAST = 5,   /* it has sent too much */
    LUM_PEER_TOO_SLOW = 6,   /* it has not taken what was sent to it */
    LUM_PEER_BAD_MESSAGE = 7,
    LUM_PEER_NOT_TRUSTED = 8, /* the server has not shown that it is the one in the address */
    LUM_PEER_WRONG_PASSWORD = 9,
    LUM_PEER_CANNOT_LISTEN = 10, /* of LUM_SERVER: a lum_net_listen outside `declare` has failed */
    LUM_PEER_DESYNC = 11,        /* in a match, its world has come to differ from the host's */
} lum_peer_event_kind;

/* Any kind but the first is the last of that peer. */
typedef struct lum_peer_event {
    lum_peer peer;
    lum_peer_event_kind kind;
    uint32_t reserved[5];
} lum_peer_event;

/* Returns a few words for a player, such as "timed out", in static storage. Any thread. */
LUM_API const char *lum_peer_event_text(lum_peer_event_kind kind);

/* It runs on the main thread as a tick begins, and may touch the whole world. An error drops the peer. */
typedef lum_status lum_message_handler(lum_engine *engine, lum_peer from, const void *message);

typedef enum lum_message_flags {
    LUM_MESSAGE_UNRELIABLE = 1 << 0, /* it may be lost, but never comes after a later one of its kind */
} lum_message_flags;

typedef struct lum_message_desc {
    size_t size;
    lum_component type;             /* an event type, or LUM_PEER_EVENT */
    lum_message_handler *on_server; /* without one, a client that sends it is dropped */
    lum_message_handler *on_client;
    uint32_t flags; /* lum_message_flags */
} lum_message_desc;

#define LUM_MESSAGE(...) LUM_DESC(lum_message_desc, __VA_ARGS__)

typedef enum lum_listen_flags {
    LUM_LISTEN_ANY_PORT = 1 << 0, /* if the port is taken, the kernel chooses another */
} lum_listen_flags;

typedef struct lum_listen_desc {
    size_t size;
    const char *address;  /* "PORT", "HOST:PORT" or "[IPV6]:PORT"; the host is 127.0.0.1 unless it is given */
    uint32_t max_clients; /* default 64; at most 4,000 */
    uint32_t max_rate;    /* messages a second from each; default 500 */
    lum_time timeout;     /* after which one that does not answer is dropped; default 10 s */
    uint32_t flags;       /* lum_listen_flags */
    const char *password; /* that clients must know, of up to 255 bytes; NULL or "" is none */
} lum_listen_desc;

#define LUM_LISTEN(...) LUM_DESC(lum_listen_desc, __VA_ARGS__)

typedef struct lum_join_desc {
    size_t size;
    const char *address;  /* as for listening, and then "/FINGERPRINT" or "/ca" to verify the server */
    const char *password; /* it is offered only to a server that has been verified */
} lum_join_desc;

#define LUM_JOIN(...) LUM_DESC(lum_join_desc, __VA_ARGS__)

/* In the module's `declare`, which fails if this does. Anywhere else it is carried out like lum_net_connect. */
LUM_API lum_status lum_net_listen(lum_engine *engine, const lum_listen_desc *desc);

/* For the module's `declare`, which fails if this does. */
LUM_API lum_status lum_message_add(lum_engine *engine, const lum_message_desc *desc);

/* These are carried out in order when the tick or the frame ends, and do nothing to a peer that has gone. Any thread,
 * job or system; none parks. */
LUM_API lum_status lum_net_connect(lum_engine *engine, const char *address);
LUM_API lum_status lum_net_join(lum_engine *engine, const lum_join_desc *desc);
LUM_API lum_status lum_net_send(lum_engine *engine, lum_peer to, lum_component type, const void *message);
LUM_API lum_status lum_net_disconnect(lum_engine *engine, lum_peer peer);
LUM_API lum_status lum_net_close(lum_engine *engine); /* it is then neither a server nor a client */

typedef struct lum_net_statistics {
    size_t size;       /* set by the caller */
    uint32_t port;     /* that it listens on, or 0 */
    uint32_t protocol; /* the hash that both sides must share */
    uint64_t peers;
    uint64_t dropped; /* for a timeout or a limit */
    uint64_t messages_received, messages_sent;
    uint64_t bytes_received, bytes_sent;
    lum_time round_trip; /* to a client's server, or the mean of a server's clients */

    /* Of replication. */
    double loss; /* the share of the latest updates that have been lost */
    uint64_t lost_updates;
    lum_time interpolation_delay; /* a client's */
    uint64_t corrections;         /* ticks in which the server has moved an entity that a client predicts */
} lum_net_statistics;

/* Any thread, but not `start` or a tick. */
LUM_API lum_status lum_net_get_statistics(lum_engine *engine, lum_net_statistics *statistics);

/* Copies the address that players join at, with the server's fingerprint. Fails with LUM_ERROR_CLOSED unless the engine
 * is listening. Any thread, but not `start` or a tick. */
LUM_API lum_status lum_net_get_address(lum_engine *engine, char address[LUM_NET_ADDRESS_SIZE]);

LUM_END_DECLS

#endif
