/* The connections of a server or of a client. For the main thread. */
#pragma once

#include "net/net.h"

#include <enet/enet.h>

enum {
    LUM_UPDATE_TAG = 0, /* a packet begins with a uint16_t: this, or a message's index + 1 */
    LUM_MAX_UPDATE_SIZE = 16 << 20,
};

typedef struct lum_connection {
    lum_peer peer; /* zero unless the game has been told of it, and not of its end */
    ENetPeer *wire;
    double tokens;    /* messages that it may still send */
    size_t waiting;   /* its bytes in the inbox */
    size_t backlog;   /* bytes of messages that it has yet to take */
    uint32_t updates; /* likewise */
    uint64_t round;   /* of the last update that it has been sent */
} lum_connection;

typedef struct lum_connections {
    ENetHost *host;
    bool is_server;
    char address[LUM_ADDRESS_SIZE]; /* as it was asked for */
    lum_id_map by_peer;
    uint64_t next_peer;
    lum_time served_at;
    lum_vector held; /* a client's reliable messages from before it has connected, each after its size_t length */
    size_t count;
    lum_connection connections[];
} lum_connections;

lum_status lum_connections_listen(lum_net *net, const char *address);

/* A failure becomes news of the server. */
void lum_connections_connect(lum_net *net, const char *address);

/* Moves what has come to the inbox. */
void lum_connections_receive(lum_net *net);

/* `bytes` begin with their tag. */
void lum_connections_send(lum_net *net, lum_connection *to, const lum_vector *bytes, bool is_reliable);

/* `cause` is for the log, and NULL for a parting that has been asked for, which lets the last messages through. */
void lum_connections_drop(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind, const char *cause);
void lum_connections_drop_all(lum_net *net, lum_peer_event_kind event_kind, const char *cause);

void lum_connections_close(lum_net *net);

/* NULL if it has gone. */
static inline lum_connection *lum_connections_find(const lum_net *net, uint64_t peer)
{
    return net->endpoint ? lum_id_map_find(&net->endpoint->by_peer, peer) : NULL;
}
