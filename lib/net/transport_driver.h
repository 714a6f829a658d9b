/* The table of the driver that carries encrypted connections over UDP.
 *
 * An endpoint is one socket, and a session is its connection with one peer. A session has a few reliable, ordered
 * streams of bytes in each direction, and unreliable datagrams. None of them waits for what another has lost. A session
 * outlasts a change of its client's address or port.
 *
 * An endpoint and its sessions are for one thread at a time. The driver has no thread: packets and timers are served
 * only within `receive`, `accept` and `flush`, and only those call the handlers. A function that fails does so through
 * lum_fail. */
#pragma once

#include "base/driver.h"

#include <lumina/clock.h>

enum {
    LUM_TRANSPORT_DRIVER_VERSION = 1,
    LUM_STREAM_COUNT = 4,
    LUM_MAX_DATAGRAM_SIZE = 1150,
    LUM_FINGERPRINT_SIZE = 16, /* the first bytes of the SHA-256 of a public key, in DER */
    LUM_PROOF_SIZE = 32,
    LUM_KEY_TEXT_SIZE = 1024,
    LUM_PEER_NAME_SIZE = 80,
};

typedef struct lum_credentials lum_credentials;
typedef struct lum_endpoint lum_endpoint;
typedef struct lum_session lum_session;

/* What a client requires of its server. With neither a fingerprint nor a name, it takes any. */
typedef struct lum_trust {
    const uint8_t *fingerprint;
    const char *name;        /* that an authority has certified */
    const char *authorities; /* their certificates, in PEM; NULL for the system's */
} lum_trust;

/* What is done to each packet, in each direction. All zeroes is nothing. */
typedef struct lum_impairment {
    lum_time least_delay, most_delay;
    double loss; /* from 0 to 1 */
} lum_impairment;

typedef struct lum_transport_limits {
    lum_time timeout;            /* a session ends when its peer has not answered for this long */
    lum_time keep_alive;         /* a peer is asked to answer when it has acknowledged nothing for this long */
    lum_time datagram_lifetime;  /* one that has waited this long for the send window is dropped */
    lum_time linger;             /* how long a closed session tells its peer so again, whenever that sends something */
    lum_time handshake_patience; /* how long a handshake keeps its place against a host that has others under way */
    size_t max_handshakes;       /* under way, or waiting for `accept` */
    size_t max_lingering;
    size_t receive_window; /* bytes of streams that a peer may send ahead; it holds for later sessions */
} lum_transport_limits;

typedef enum lum_session_end_kind {
    LUM_END_CLOSED, /* by the peer, with a code */
    LUM_END_TIMED_OUT,
    LUM_END_NOT_TRUSTED, /* the server does not meet the client's lum_trust */
    LUM_END_FAILED,
} lum_session_end_kind;

typedef struct lum_session_end {
    lum_session_end_kind kind;
    uint64_t code;
    const char *cause; /* a clause, such as "it does not answer" */
} lum_session_end;

/* They may call the functions that take a session, for any session. Bytes last only for the call. */
typedef struct lum_session_handlers {
    /* A client has finished its handshake. Returns the `context` of the other handlers, or closes the session. */
    void *(*accepted)(void *data, lum_session *session);

    /* The server has finished its handshake, and is trusted. */
    void (*connected)(void *context);

    void (*stream_received)(void *context, unsigned stream, const char *bytes, size_t size);
    void (*datagram_received)(void *context, const char *bytes, size_t size);

    /* The peer has been given the first `total` bytes that were written to the stream. */
    void (*stream_acknowledged)(void *context, unsigned stream, uint64_t total);

    /* The session may not be used any more, except for `get_peer_name` within this call. */
    void (*ended)(void *context, const lum_session_end *end);
} lum_session_handlers;

/* All that it points to outlasts the endpoint, except `host`. */
typedef struct lum_endpoint_desc {
    const char *host; /* to listen on, or to connect to; of a name's addresses, those of IPv4 are tried first */
    uint16_t port;
    const char *protocol; /* a name that both ends must share */
    lum_credentials *credentials;
    const lum_transport_limits *limits; /* which may change between calls */
    const lum_session_handlers *handlers;
    void *data; /* for `accepted`; on a client, the context of its session */
    lum_impairment impairment;
} lum_endpoint_desc;

typedef struct lum_endpoint_statistics {
    uint16_t port;
    bool is_loopback; /* the address that it listens on, or connects to */
    bool is_wildcard; /* it listens on all of this machine's addresses */
    size_t handshakes;
    uint64_t bytes_received, bytes_sent;
} lum_endpoint_statistics;

typedef struct lum_session_statistics {
    lum_time round_trip, latest_round_trip; /* smoothed, and the last sample; 0 before the first */
    size_t in_flight;                       /* bytes that are neither acknowledged nor known to be lost */
    size_t unsent_stream_bytes, unsent_datagram_bytes;
} lum_session_statistics;

typedef struct lum_transport_driver {
    lum_driver_header header;

    /* A new private key, in PEM. */
    lum_status (*generate_key)(char key[LUM_KEY_TEXT_SIZE]);

    /* Both texts are in PEM. Without a chain of certificates, the key signs one for itself. */
    lum_credentials *(*create_server_credentials)(const char *key, const char *chain,
                                                  uint8_t fingerprint[LUM_FINGERPRINT_SIZE]);
    lum_credentials *(*create_client_credentials)(const lum_trust *trust);
    void (*destroy_credentials)(lum_credentials *credentials);

    /* Both block while a name is looked up, and fail with LUM_ERROR_NOT_FOUND if it is not known. */
    lum_endpoint *(*listen)(const lum_endpoint_desc *desc);
    lum_endpoint *(*connect)(const lum_endpoint_desc *desc, lum_session **session);

    /* Frees its sessions too, and tells nobody. */
    void (*destroy)(lum_endpoint *endpoint);

    /* Reads until the socket is empty or the clock is past `deadline`, and then ends the sessions that have timed out.
     */
    void (*receive)(lum_endpoint *endpoint, lum_time deadline);

    /* Does the costly part of the handshake that has waited longest. Returns false if none is waiting. */
    bool (*accept)(lum_endpoint *endpoint);

    /* Sends what is due. Returns false while the impairment holds some of it back. */
    bool (*flush)(lum_endpoint *endpoint);

    lum_endpoint_statistics (*get_endpoint_statistics)(const lum_endpoint *endpoint);

    /* Both copy the bytes for a flush after the handshake, without limit. A datagram is not empty. */
    lum_status (*write)(lum_session *session, unsigned stream, const void *bytes, size_t size);
    lum_status (*send_datagram)(lum_session *session, const void *bytes, size_t size);

    /* Nothing new is sent while this many bytes are in flight. At first there is no such limit. */
    void (*set_send_window)(lum_session *session, size_t size);

    /* Drops what has not been acknowledged, and has the next flush tell the peer. The session may not be used any more,
     * and no handler hears of it again. */
    void (*close)(lum_session *session, uint64_t code);

    /* After the handshake: a value that only the two ends of this session can compute, and only with the secret. */
    lum_status (*derive_proof)(lum_session *session, const char *secret, uint8_t proof[LUM_PROOF_SIZE]);

    lum_session_statistics (*get_session_statistics)(const lum_session *session);

    /* Its present address and port. */
    void (*get_peer_name)(const lum_session *session, char name[LUM_PEER_NAME_SIZE]);
} lum_transport_driver;
