/* A server's side of replication: its rounds of updates, and its clients' inputs. For the main thread.
 *
 * Updates and inputs are datagrams of their own kind (framing.h), and an entry that is too large for one goes on the
 * bulk stream. The frames below go among the reliable messages, after LUM_UPDATE_TAG and a byte for their kind. */
#pragma once

#include "net/framing.h"
#include "replication/packer.h"

typedef enum lum_notice_kind {
    LUM_NOTICE_WELCOME,    /* a lum_welcome; it comes again when the pace changes */
    LUM_NOTICE_BARRIER,    /* lum_barriers, which the messages after it wait for */
    LUM_NOTICE_ASSET,      /* the name of one that a message holds */
    LUM_NOTICE_SINGLETONS, /* a last update, before a parting */
} lum_notice_kind;

typedef struct lum_welcome {
    uint64_t tick;
    double tick_rate, time_scale;
    uint32_t player; /* or LUM_NO_PLAYER */
    uint32_t period; /* of the updates, in ticks */
} lum_welcome;

/* It is passed once the client shows the entity with that id as of that tick, or later; with the id 0, anything. */
typedef struct lum_barrier {
    uint64_t id, tick;
} lum_barrier;

/* All zeroes is a server without clients. */
typedef struct lum_replication_server {
    uint64_t tick; /* it counts those that have run, so no load or rewind sets it back */
    lum_shadows shadows;
    lum_interest_query interest;
    lum_packer packer;
    lum_vector by_player; /* of pointers to connections, or NULL */
    size_t client_count;
} lum_replication_server;

typedef struct lum_net lum_net;
typedef struct lum_connection lum_connection;

/* For a client that has been admitted. A failure drops it. */
void lum_replication_admit(lum_net *net, lum_connection *client);

/* For a client that is going. If it is parting, it first gets the singletons as of the last round. */
void lum_replication_dismiss(lum_net *net, lum_connection *client, bool is_parting);

/* These two are for what a client has sent. The first drops it for a bad packet. */
void lum_replication_take_inputs(lum_net *net, lum_connection *from, uint32_t sequence, lum_slice packet);
void lum_replication_acknowledge_stream(lum_connection *from, uint64_t total);

/* Gives the next tick the players of a game that is no client. */
lum_status lum_replication_post_players(lum_net *net);

/* After a tick. The second has its round even if none is due, for a message that names an entity, or a parting. */
void lum_replication_end_tick(lum_net *net);
void lum_replication_catch_up(lum_net *net);

/* Packs a message as one client is to have it, and sends what must come before it. */
void lum_replication_pack_message(lum_net *net, lum_connection *to, const lum_type *type, const char *value,
                                  char *packed, bool is_reliable);

/* Once no client is left. */
void lum_replication_server_clear(lum_replication_server *server);
