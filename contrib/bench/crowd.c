/* The clients of the server_load workload: crowd PORT PROTOCOL CLIENTS MESSAGES RATE. Each has a socket of its own, and
 * sends its messages at that rate a second, spread evenly among the others'. It succeeds once all have been echoed. */
#include "net/endpoint.h"
#include "net/framing.h"

#include <stdlib.h>

typedef struct __attribute__((packed)) move {
    uint16_t tag;
    uint32_t client, number;
    float place[3];
} move;

typedef struct client {
    lum_endpoint *endpoint;
    lum_session *session;
    size_t received; /* bytes */
    uint32_t sent;
} client;

static const lum_transport_driver *driver;
static lum_hello hello;

static void on_connected(void *context)
{
    lum_frame_send(driver, ((client *)context)->session, (lum_slice){ (const char *)&hello, sizeof hello });
}

static void on_stream(void *context, unsigned stream, const char *bytes, size_t size)
{
    (void)stream, (void)bytes;
    ((client *)context)->received += size;
}

static void on_acknowledged(void *context, unsigned stream, uint64_t total)
{
    (void)context, (void)stream, (void)total;
}

static void on_ended(void *context, const lum_session_end *end)
{
    (void)context;
    fprintf(stderr, "a client has lost its server: %s\n", end->cause);
    exit(EXIT_FAILURE);
}

static bool connect_all(client *clients, uint32_t count, uint16_t port)
{
    static const lum_session_handlers handlers = { .connected = on_connected,
                                                   .stream_received = on_stream,
                                                   .stream_acknowledged = on_acknowledged,
                                                   .ended = on_ended };
    static const lum_transport_limits limits = { LUM_SECONDS(10), LUM_MILLISECONDS(500), .receive_window = 1 << 20 };
    lum_endpoint_desc desc = { "127.0.0.1", port, LUM_WIRE_PROTOCOL, .limits = &limits, .handlers = &handlers };
    if (!(driver = lum_transport_load()) || !(desc.credentials = driver->create_client_credentials(&(lum_trust){ 0 })))
        return false;
    for (client *each = clients; each < clients + count; each++) {
        desc.data = each;
        if (!(each->endpoint = driver->connect(&desc, &each->session)))
            return false;
    }
    return true;
}

/* Returns whether it has had all of its echoes. The server's first frame, which admits it, is empty. */
static bool play(client *player, uint32_t index, uint32_t messages)
{
    driver->receive(player->endpoint, LUM_FOREVER);
    if (player->received && player->sent < messages)
        lum_frame_send(driver, player->session,
                       (lum_slice){ (const char *)&(move){ 1, index, player->sent++, { 0 } }, sizeof(move) });
    driver->flush(player->endpoint);
    return player->received == LUM_FRAME_HEADER_SIZE + messages * (LUM_FRAME_HEADER_SIZE + sizeof(move));
}

int main(int argc, char **argv)
{
    static client clients[LUM_MAX_CLIENTS];
    uint32_t numbers[5] = { 0 };
    for (int i = 1; argc == 6 && i < argc; i++)
        numbers[i - 1] = (uint32_t)strtoul(argv[i], NULL, 10);
    const uint32_t count = numbers[2], messages = numbers[3], rate = numbers[4];
    hello.protocol = numbers[1];
    if (!count || count > LUM_MAX_CLIENTS || !rate || !connect_all(clients, count, (uint16_t)numbers[0])) {
        fprintf(stderr, "the crowd cannot start: %s\n", lum_error_message());
        return EXIT_FAILURE;
    }
    lum_time next = lum_clock_now();
    for (uint32_t round = 0, done = 0; done < count; round++) {
        if (round > 2 * messages)
            return EXIT_FAILURE;
        done = 0;
        for (uint32_t i = 0; i < count; i++) {
            const struct timespec due = lum_time_to_timespec(next += LUM_SECONDS(1) / count / rate);
            done += play(&clients[i], i, messages);
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        driver->close(clients[i].session, LUM_PEER_DISCONNECTED);
        driver->flush(clients[i].endpoint);
    }
    return EXIT_SUCCESS;
}
