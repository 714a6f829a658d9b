/* Starts and serves the ends of sessions, and the relay. */
#include "net/loopback.h"

#include "net/endpoint.h"

#include <arpa/inet.h>

typedef struct queued_packet {
    lum_time due;
    size_t size;
    char bytes[1500];
} queued_packet;

const lum_transport_driver *transport;
lum_transport_limits limits = { .timeout = LUM_SECONDS(3600),
                                .keep_alive = LUM_MILLISECONDS(100),
                                .datagram_lifetime = LUM_SECONDS(3600),
                                .linger = LUM_SECONDS(3600),
                                .handshake_patience = LUM_SECONDS(3600),
                                .max_handshakes = 8,
                                .max_lingering = 8,
                                .receive_window = 256 << 10 };
lum_impairment impairment;
lum_endpoint *server, *client;
test_side near, far;
size_t accepted_count;
uint8_t server_fingerprint[LUM_FINGERPRINT_SIZE];
test_relay relay;

static lum_session *connecting;
static uint16_t server_port;

/* ASan guesses where a loaded library's thread-locals end, and for GnuTLS a wrong guess crashes the check for leaks. */
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "intercept_tls_get_addr=0";
}

static void *on_accepted(void *data, lum_session *session)
{
    static test_side others;
    (void)data;
    test_side *side = accepted_count++ ? &others : &far;
    side->session = session;
    return side;
}

static void on_connected(void *side)
{
    ((test_side *)side)->session = connecting;
}

static void on_stream(void *side, unsigned stream, const char *bytes, size_t size)
{
    REQUIRE(lum_vector_append(&((test_side *)side)->streams[stream], bytes, size, "a stream"));
}

static void on_datagram(void *side, const char *bytes, size_t size)
{
    (void)bytes, (void)size;
    ((test_side *)side)->datagrams++;
}

static void on_acknowledged(void *side, unsigned stream, uint64_t total)
{
    ((test_side *)side)->acknowledged[stream] = total;
}

static void on_ended(void *context, const lum_session_end *end)
{
    test_side *side = context;
    side->session = NULL;
    side->has_ended = true;
    side->end = end->kind;
    side->code = end->code;
}

static lum_endpoint_desc describe(uint16_t port, lum_credentials *credentials, test_side *side)
{
    static const lum_session_handlers handlers = { on_accepted, on_connected,    on_stream,
                                                   on_datagram, on_acknowledged, on_ended };
    REQUIRE(credentials);
    return (lum_endpoint_desc){ "127.0.0.1", port, "test", credentials, &limits, &handlers, side, { 0 } };
}

uint16_t start_server(void)
{
    char key[LUM_KEY_TEXT_SIZE];
    needs_drivers("quic");
    REQUIRE((transport = lum_transport_load()));
    REQUIRE_OK(transport->generate_key(key));
    const lum_endpoint_desc desc =
        describe(0, transport->create_server_credentials(key, NULL, server_fingerprint), NULL);
    REQUIRE((server = transport->listen(&desc)));
    return server_port = transport->get_endpoint_statistics(server).port;
}

/* All of a test's clients have the trust of its first. */
lum_endpoint *start_client(uint16_t port, const uint8_t *fingerprint, test_side *side)
{
    static lum_credentials *credentials;
    if (!credentials)
        credentials = transport->create_client_credentials(&(lum_trust){ .fingerprint = fingerprint });
    lum_endpoint_desc desc = describe(port, credentials, side);
    desc.impairment = impairment;
    lum_endpoint *endpoint = transport->connect(&desc, &connecting);
    REQUIRE(endpoint);
    return endpoint;
}

int open_socket(const char *host)
{
    const struct sockaddr_in own = { .sin_family = AF_INET, .sin_addr = { inet_addr(host) } };
    const int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    REQUIRE(bind(descriptor, (const struct sockaddr *)&own, sizeof own) == 0);
    return descriptor;
}

void send_to_port(int socket, uint16_t port, const void *bytes, size_t size)
{
    const struct sockaddr_in to = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
    sendto(socket, bytes, size, 0, (const struct sockaddr *)&to, sizeof to);
}

uint16_t start_relay(void)
{
    struct sockaddr_in own = { 0 };
    relay.front = open_socket("127.0.0.1");
    for (size_t i = 0; i < LUM_COUNT_OF(relay.backs); i++)
        relay.backs[i] = open_socket(i < 2 ? "127.0.0.1" : "127.0.0.2");
    REQUIRE(getsockname(relay.front, (struct sockaddr *)&own, &(socklen_t){ sizeof own }) == 0);
    return relay.port = ntohs(own.sin_port);
}

void connect_through_relay(void)
{
    start_server();
    client = start_client(start_relay(), server_fingerprint, &near);
    SERVE_UNTIL(near.session && far.session);
}

/* Returns false if none is there. One that is lost is left empty. */
static bool intercept(int socket, queued_packet *packet, struct sockaddr_in *from, unsigned *count)
{
    const ssize_t size =
        recvfrom(socket, packet->bytes, sizeof packet->bytes, 0, (struct sockaddr *)from, &(socklen_t){ sizeof *from });
    if (size < 0)
        return false;
    REQUIRE(size <= 1200);
    REQUIRE(!relay.secret || !memmem(packet->bytes, (size_t)size, relay.secret, strlen(relay.secret)));
    packet->size = relay.loses_one_in && ++*count % relay.loses_one_in == 0 ? 0 : (size_t)size;
    return true;
}

static void relay_to_server(void)
{
    const lum_time now = lum_clock_now();
    for (queued_packet packet; intercept(relay.front, &packet, &relay.client, &relay.counts[0]);) {
        relay.free_at = LUM_MAX(relay.free_at, now) + (relay.rate ? LUM_SECONDS(packet.size / relay.rate) : 0);
        packet.due = relay.free_at;
        REQUIRE(lum_vector_append(&relay.queue, &packet, packet.size ? sizeof packet : 0, "a queue"));
    }
    const queued_packet *packets = LUM_ITEMS(&relay.queue, queued_packet);
    const size_t count = LUM_ITEM_COUNT(&relay.queue, queued_packet);
    size_t sent = 0;
    relay.longest_queue = LUM_MAX(relay.longest_queue, count);
    for (; sent < count && packets[sent].due <= now; sent++)
        send_to_port(relay.backs[relay.back], server_port, packets[sent].bytes, packets[sent].size);
    if (sent)
        memmove(relay.queue.bytes, packets + sent, relay.queue.length -= sent * sizeof *packets);
}

void serve_relay(void)
{
    queued_packet packet;
    struct sockaddr_in from;
    relay_to_server();
    for (size_t i = 0; i < LUM_COUNT_OF(relay.backs); i++)
        while (intercept(relay.backs[i], &packet, &from, &relay.counts[1]))
            if (i == relay.back && packet.size)
                send_to_port(relay.front, ntohs(relay.client.sin_port), packet.bytes, packet.size);
}

void serve_endpoint(lum_endpoint *endpoint)
{
    transport->receive(endpoint, LUM_FOREVER);
    while (transport->accept(endpoint))
        continue;
    transport->flush(endpoint);
}

void serve_all(void)
{
    lum_endpoint *const endpoints[] = { client, server };
    for (size_t i = 0; i < LUM_COUNT_OF(endpoints); i++) {
        if (endpoints[i])
            serve_endpoint(endpoints[i]);
        if (relay.port)
            serve_relay();
    }
    test_pause();
}
