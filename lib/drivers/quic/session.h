/* An endpoint and its sessions, and how a session begins and ends. */
#pragma once

#include "drivers/quic/routes.h"
#include "drivers/quic/send_queue.h"
#include "drivers/quic/socket.h"
#include "drivers/quic/tls.h"

/* A session only goes forward, and may skip any. */
typedef enum quic_state {
    QUIC_WAITING, /* a server has the first packet of a client whose address is real */
    QUIC_HANDSHAKING,
    QUIC_OPEN,
    QUIC_CLOSING,   /* the next flush tells the peer */
    QUIC_LINGERING, /* it has done so, and keeps only that packet and its ids */
    QUIC_DEAD,      /* the next flush frees it */
} quic_state;

struct lum_endpoint {
    lum_endpoint_desc desc;
    bool is_server, is_loopback;
    lum_list sessions;
    lum_list handshakes; /* a server's sessions that are not open yet, the oldest first */
    size_t handshake_count, lingering_count;
    uint8_t token_secret[32];
    quic_routes routes;
    quic_socket socket;
};

struct lum_session {
    lum_link link, handshake_link;
    lum_endpoint *endpoint;
    quic_state state;
    bool has_work;      /* a packet has come or something has been queued, since it last sent */
    bool is_asking;     /* it has asked the peer to answer, and heard nothing since */
    lum_time asked_at;  /* when it first did */
    lum_time probed_at; /* when it last did, or last had an acknowledgement */
    lum_time expiry;    /* of ngtcp2's next timer, or of lingering */
    lum_time created_at;
    void *context; /* NULL unless the handlers know of it */

    ngtcp2_conn *conn;
    ngtcp2_conn_info path_info; /* as of the last time that it sent */
    size_t send_window;
    unsigned turn; /* the stream that is served first in the next packet; after the last, the datagrams */
    int64_t stream_ids[LUM_STREAM_COUNT];
    quic_stream_queue streams[LUM_STREAM_COUNT];
    quic_datagram_queue datagrams;
    quic_route routes[QUIC_MAX_IDS];
    ngtcp2_cid original_id; /* that a client chose for its server, before the Retry */
    ngtcp2_ccerr farewell;
    quic_tls tls;

    /* The packet that is waiting; a client's latest of the handshake; or the one that has closed the connection. */
    quic_packet kept;
};

/* `id` is not in use. Returns NULL after a failure. */
lum_session *quic_session_create(lum_endpoint *endpoint, const ngtcp2_cid *id);
void quic_session_destroy(lum_session *session);

void quic_session_advance(lum_session *session, quic_state state);

/* Frees all that only a live connection needs. Not within a call to ngtcp2. */
void quic_session_release(lum_session *session);

/* Each has a session end that has not ended yet: at the user's wish; in silence; or for an error of ngtcp2. */
void quic_session_close(lum_session *session, uint64_t code);
void quic_session_time_out(lum_session *session);
void quic_session_fail(lum_session *session, int error);
