/* A server and its clients on the transport driver, and a relay that can stand between them. All have real sockets on
 * loopback, and one thread serves them. */
#pragma once

#include "base/vector.h"
#include "net/transport_driver.h"
#include "support/test.h"

#include <netinet/in.h>

/* One end of a session, with all that it has been given. */
typedef struct test_side {
    lum_session *session; /* NULL unless it is open */
    lum_vector streams[LUM_STREAM_COUNT];
    uint64_t acknowledged[LUM_STREAM_COUNT];
    size_t datagrams;
    bool has_ended;
    lum_session_end_kind end;
    uint64_t code;
} test_side;

typedef struct test_relay {
    int front;    /* where clients send */
    int backs[3]; /* at 127.0.0.1, at another port there, and at 127.0.0.2 */
    size_t back;  /* the one in use: what comes to the others is lost */
    uint16_t port;
    struct sockaddr_in client;
    unsigned loses_one_in; /* of the packets each way; 0 is none */
    unsigned counts[2];
    double rate;          /* bytes a second toward the server; 0 is no limit */
    lum_time free_at;     /* when that link has sent all that it has taken */
    lum_vector queue;     /* for that link */
    size_t longest_queue; /* in packets */
    const char *secret;   /* which no packet may show */
} test_relay;

extern const lum_transport_driver *transport;
extern lum_transport_limits limits;
extern lum_impairment impairment; /* for later clients */
extern lum_endpoint *server, *client;
extern test_side near, far; /* the client's, and the server's of its first session */
extern size_t accepted_count;
extern uint8_t server_fingerprint[LUM_FINGERPRINT_SIZE];
extern test_relay relay;

/* Each returns its port. */
uint16_t start_server(void);
uint16_t start_relay(void);

/* `fingerprint` may be NULL. The caller destroys it, unless it becomes `client`. */
lum_endpoint *start_client(uint16_t port, const uint8_t *fingerprint, test_side *side);

/* Starts all three, and returns when both sides are open. */
void connect_through_relay(void);

void serve_endpoint(lum_endpoint *endpoint);
void serve_relay(void);

/* The server, the relay and `client`, as far as they have been started. */
void serve_all(void);

#define SERVE_UNTIL(condition) \
    while (!(condition))       \
    serve_all()

/* A socket on that host of loopback, which never blocks. */
int open_socket(const char *host);
void send_to_port(int socket, uint16_t port, const void *bytes, size_t size);
