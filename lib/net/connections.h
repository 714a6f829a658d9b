/* The connections of a server or of a client. For the main thread. */
#pragma once

#include "net/framing.h"
#include "net/net.h"
#include "net/send_window.h"

enum {
    LUM_UPDATE_TAG = 0, /* a packet begins with a uint16_t: this, the next, or a message's index + 1 */
    LUM_MATCH_TAG = UINT16_MAX - 1,
    LUM_MAX_FRAME_SIZE = 16 << 20, /* that a client takes among its messages */
};

typedef enum lum_connection_stage {
    LUM_CONNECTING, /* a client's, until the handshake is over */
    LUM_GREETING,   /* until the other end's first frame */
    LUM_ADMITTED,
} lum_connection_stage;

/* One without a session is free, and all zeroes. */
struct lum_connection {
    lum_peer peer; /* zero unless the game has been told of it, and not of its end; a client's has one from the start */
    lum_session *session;
    lum_net *net;
    lum_connection_stage stage;
    bool is_parting;      /* it closes once all that was sent has been taken */
    lum_time since;       /* when it began to greet or to part, or in parting last took something */
    double tokens;        /* messages that it may still send */
    size_t waiting;       /* its bytes in the inbox */
    double packet_tokens; /* likewise, its packets of input and acknowledgements */
    uint32_t sequence;    /* of the last unreliable message that it has been sent */
    lum_send_window window;
    lum_frame_reader frames, bulk_frames;
    lum_fragment_reader fragments;
    uint64_t written, acknowledged; /* bytes of the stream of messages */

    /* While it has a peer, in a game that replicates: what a server keeps of a client, or the reverse. */
    struct lum_remote_client *client;
    struct lum_remote_server *server;
};

typedef struct lum_connections {
    const lum_transport_driver *driver;
    lum_credentials *credentials;
    lum_endpoint *transport;
    lum_transport_limits limits;
    lum_endpoint_statistics counted; /* the traffic that is in the network's totals */
    lum_net_settings settings;
    bool is_server;
    bool is_declared; /* by the module's `declare`, so a reload can change its settings */
    bool is_closing;
    lum_id_map by_peer;
    uint64_t next_peer;
    lum_time served_at;
    lum_vector held;        /* a client's reliable messages from before its hello, as frames */
    size_t count, capacity; /* those past the count have never been used */
    lum_connection connections[];
} lum_connections;

#define LUM_FOR_EACH_CONNECTION(each, endpoint) \
    for (lum_connection *each = (endpoint)->connections; each < (endpoint)->connections + (endpoint)->count; each++)

/* With no transport yet. Returns NULL after lum_fail. */
lum_connections *lum_connections_create(const lum_transport_driver *driver, const lum_net_settings *settings,
                                        bool is_server);

/* Tells no peer. */
void lum_connections_destroy(lum_connections *endpoint);

bool lum_connections_have_room(const lum_connections *endpoint, size_t clients);

/* Takes a free place, or else that of the connection that has been longest without a peer. */
lum_connection *lum_connections_add(lum_net *net, lum_session *session, lum_connection_stage stage);

/* Returns false after lum_fail. */
bool lum_connections_name(lum_net *net, lum_connection *connection, uint64_t peer);

/* Before and after the socket is read. The second adapts the send windows, and ends greetings and partings. */
void lum_connections_refill_tokens(lum_connections *endpoint, double tick_rate);
void lum_connections_serve(lum_net *net);

/* `bytes` begin with their tag. */
void lum_connections_send(lum_net *net, lum_connection *to, const lum_vector *bytes, bool is_reliable);

/* Sends a hello or its answer, and then what has been held for that. Returns false if the connection has been dropped.
 */
bool lum_connections_greet(lum_net *net, lum_connection *to, lum_slice greeting);

void lum_connections_acknowledge(lum_connection *connection, uint64_t total);

/* `cause` is for the log, and NULL for a parting that has been asked for, which lets the last messages through. */
void lum_connections_drop(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind, const char *cause);
void lum_connections_drop_all(lum_net *net, lum_peer_event_kind event_kind, const char *cause);

/* At once, for one that has no peer. */
void lum_connections_hang_up(const lum_connections *endpoint, lum_connection *connection,
                             lum_peer_event_kind event_kind);

/* For a connection whose session has ended. Without a `cause` nothing is logged. */
void lum_connections_remove(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind,
                            const char *cause);

/* NULL if it has gone. */
static inline lum_connection *lum_connections_find(const lum_net *net, uint64_t peer)
{
    return net->endpoint ? lum_id_map_find(&net->endpoint->by_peer, peer) : NULL;
}
