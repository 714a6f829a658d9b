/* Stands in for what surrounds a server, on loopback alone. Its arguments are one of:
 *
 *     manager PATH         prints each datagram of a notify socket; "@" begins an abstract name
 *     relay PORT           prints its own port, and passes datagrams on, dropping a fifth and delaying a fifth
 *     relay PORT COUNT     the same, but it only drops the client's first COUNT
 *     peer PORT HASH HEX   connects as a client, sends those bytes, and prints the news that it is dropped with
 *     mutes PORT COUNT     that many clients, which connect and say nothing; prints the same for each
 *     isolated COMMAND...  brings up loopback in a new network namespace, and runs the command
 *     callers PATH COUNT   that many control clients, which send stdin and never read; prints "holding"
 *     caller PATH          one that sends stdin, and prints the answer */
#include "net/endpoint.h"
#include "net/framing.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/un.h>
#include <unistd.h>

static char bytes[1 << 16];

static socklen_t name_socket(struct sockaddr_un *address, const char *path)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    snprintf(address->sun_path, sizeof address->sun_path, "%s", path);
    address->sun_path[0] = *path == '@' ? '\0' : *path;
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path));
}

static int manage(const char *path)
{
    struct sockaddr_un address;
    const int own = socket(AF_UNIX, SOCK_DGRAM, 0);
    if (bind(own, (struct sockaddr *)&address, name_socket(&address, path)) != 0)
        return 1;
    puts("listening");
    for (ssize_t size; (size = recv(own, bytes, sizeof bytes, 0)) >= 0;)
        printf("%.*s\n", (int)size, bytes);
    return 1;
}

/* A datagram that is held goes after the next one in its direction. */
static int relay(uint16_t port, unsigned long outage)
{
    static char held[2][sizeof bytes];
    ssize_t held_sizes[2] = { 0 };
    struct sockaddr_in own = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } }, ends[2] = { own, own }, from = own;
    const int wire = socket(AF_INET, SOCK_DGRAM, 0);
    socklen_t size = sizeof own;
    if (bind(wire, (struct sockaddr *)&own, size) != 0 || getsockname(wire, (struct sockaddr *)&own, &size) != 0)
        return 1;
    ends[0].sin_port = htons(port);
    printf("%d\n", ntohs(own.sin_port));
    for (unsigned counts[2] = { 0 };;) {
        const ssize_t length = recvfrom(wire, bytes, sizeof bytes, 0, (struct sockaddr *)&from, &size);
        const int to = from.sin_port == ends[0].sin_port;
        const unsigned fate = ++counts[to] * 2654435761u / 1000 % 5;
        ends[!to] = from;
        if (length <= 0 || (outage ? !to && counts[to] <= outage : fate == 0)) {
            puts("dropped");
        } else if (!outage && fate == 1 && !held_sizes[to]) {
            memcpy(held[to], bytes, (size_t)(held_sizes[to] = length));
        } else {
            sendto(wire, bytes, (size_t)length, 0, (struct sockaddr *)&ends[to], size);
            if (held_sizes[to] && sendto(wire, held[to], (size_t)held_sizes[to], 0, (struct sockaddr *)&ends[to], size))
                puts("reordered");
            held_sizes[to] = 0;
        }
    }
}

typedef struct raw_client {
    lum_endpoint *endpoint;
    lum_session *session;
} raw_client;

static const lum_transport_driver *driver;
static size_t clients_left;

static void ignore_connection(void *context)
{
    (void)context;
}

static void ignore_bytes(void *context, unsigned stream, const char *received, size_t size)
{
    (void)context, (void)stream, (void)received, (void)size;
}

static void ignore_acknowledgement(void *context, unsigned stream, uint64_t total)
{
    (void)context, (void)stream, (void)total;
}

static void print_code(void *context, const lum_session_end *end)
{
    (void)context;
    printf("%d\n", end->kind == LUM_END_CLOSED ? (int)end->code : -1);
    clients_left--;
}

/* Each sends the frames, and stays until it is dropped. */
static int run_clients(uint16_t port, size_t count, const lum_slice *frames, size_t frame_count)
{
    static const lum_session_handlers handlers = { .connected = ignore_connection,
                                                   .stream_received = ignore_bytes,
                                                   .stream_acknowledged = ignore_acknowledgement,
                                                   .ended = print_code };
    static const lum_transport_limits limits = { LUM_SECONDS(60), LUM_MILLISECONDS(200), .receive_window = 1 << 20 };
    static raw_client clients[1000];
    lum_endpoint_desc desc = { "127.0.0.1", port, LUM_WIRE_PROTOCOL, NULL, &limits, &handlers, clients, { 0 } };
    if (count > LUM_COUNT_OF(clients) || !(driver = lum_transport_load()) ||
        !(desc.credentials = driver->create_client_credentials(&(lum_trust){ 0 })))
        return 1;
    for (raw_client *client = clients; client < clients + count; client++) {
        if (!(client->endpoint = driver->connect(&desc, &client->session)))
            return 1;
        for (size_t i = 0; i < frame_count; i++)
            lum_frame_send(driver, client->session, frames[i]);
    }
    for (clients_left = count; clients_left; usleep(5000)) {
        for (raw_client *client = clients; client < clients + count; client++) {
            driver->receive(client->endpoint, LUM_FOREVER);
            driver->flush(client->endpoint);
        }
    }
    return 0;
}

static int misbehave(uint16_t port, uint32_t hash, const char *hex)
{
    const lum_hello hello = { .protocol = hash };
    size_t size = 0;
    for (; *hex; hex += 2)
        bytes[size++] = (char)strtol((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
    return run_clients(port, 1, (lum_slice[]){ { (const char *)&hello, sizeof hello }, { bytes, size } }, 2);
}

static int run_isolated(char **command)
{
    struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
    if (ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) == 0)
        execvp(*command, command);
    return 1;
}

static int call(const char *path, size_t size)
{
    struct sockaddr_un address;
    const int own = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(own, (struct sockaddr *)&address, name_socket(&address, path)) != 0)
        exit(1);
    send(own, bytes, size, MSG_NOSIGNAL);
    return own;
}

static int converse(const char *path, long count)
{
    const size_t size = fread(bytes, 1, sizeof bytes, stdin);
    for (long i = 0; i < count; i++)
        call(path, size);
    if (count)
        return puts("holding") < 0 || pause();
    const int own = call(path, size);
    shutdown(own, SHUT_WR);
    for (ssize_t length; (length = read(own, bytes, sizeof bytes)) > 0;)
        fwrite(bytes, 1, (size_t)length, stdout);
    return 0;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    const unsigned long numbers[] = { argc > 2 ? strtoul(argv[2], NULL, 10) : 0,
                                      argc > 3 ? strtoul(argv[3], NULL, 10) : 0 };
    if (argc == 3 && strcmp(argv[1], "manager") == 0)
        return manage(argv[2]);
    if (argc >= 3 && strcmp(argv[1], "relay") == 0)
        return relay((uint16_t)numbers[0], numbers[1]);
    if (argc == 5 && strcmp(argv[1], "peer") == 0)
        return misbehave((uint16_t)numbers[0], (uint32_t)numbers[1], argv[4]);
    if (argc == 4 && strcmp(argv[1], "mutes") == 0)
        return run_clients((uint16_t)numbers[0], numbers[1], NULL, 0);
    if (argc >= 3 && strcmp(argv[1], "isolated") == 0)
        return run_isolated(argv + 2);
    return argc >= 3 && strncmp(argv[1], "caller", 6) == 0 ? converse(argv[2], (long)numbers[1]) : 2;
}
