/* replicate lumina|baseline|traffic: prints a server's share of one processor in percent, or the kilobytes a second
 * that it sends each client, for workloads/server.cpp.
 *
 * One client is an engine, which checks what it has. The others are sockets in one process, which acknowledge each
 * update. The baseline has the transport alone send those as many datagrams as Lumina has, and of the same size. */
#include "net/endpoint.h"
#include "net/framing.h"
#include "replication/packet.h"

#include <lumina.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CLIENTS = 64,
    MOVERS = 5000,
    NEAR_EACH = 200,
    UPDATE_RATE = 30,
    FIRST_ROUND = 60, /* that counts */
    LAST_ROUND = 180,
};

/* In metres. What is in view is kept up to a tenth further away, which makes up the rest of NEAR_EACH. */
static const float field_width = 440, interest_radius = 48;

typedef struct figures {
    double cpu_share, bytes_a_second;
} figures;

/* What the processes share. */
static struct {
    lum_net_statistics server;
    _Atomic uint64_t datagrams, bytes; /* that the sockets have had */
    _Atomic bool is_counting;
} * shared;

static const lum_transport_driver *driver;
static const lum_transport_limits limits = { LUM_SECONDS(10), LUM_MILLISECONDS(500), .receive_window = 1 << 20,
                                             .max_handshakes = CLIENTS };
static int go[2]; /* a pipe, which the server closes once it listens */
static figures measured;

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "replicate: %s\n", lum_error_message());
    _Exit(EXIT_FAILURE);
}

static void sleep_until(lum_time time)
{
    const struct timespec due = lum_time_to_timespec(time);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

static void measure(uint64_t round, uint64_t bytes_sent)
{
    static figures before;
    struct timespec cpu;
    if (round != FIRST_ROUND && round != LAST_ROUND)
        return;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    const double seconds = (double)(LAST_ROUND - FIRST_ROUND) / UPDATE_RATE;
    const figures now = { ((double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec) / seconds, (double)bytes_sent / seconds };
    measured = (figures){ now.cpu_share - before.cpu_share, now.bytes_a_second - before.bytes_a_second };
    before = now;
    shared->is_counting = round == FIRST_ROUND;
}

typedef struct socket_client {
    lum_endpoint *endpoint;
    lum_session *session;
    lum_acknowledgements received;
    bool has_news;
} socket_client;

static void greet(void *context)
{
    const lum_hello hello = { .protocol = shared->server.protocol };
    lum_frame_send(driver, ((socket_client *)context)->session, (lum_slice){ (const char *)&hello, sizeof hello });
}

static void take_update(void *context, const char *bytes, size_t size)
{
    socket_client *client = context;
    uint32_t sequence;
    client->has_news = lum_unsequenced_read(&(lum_slice){ bytes, size }, &sequence);
    if (client->has_news)
        lum_acknowledgements_add(&client->received, sequence);
    shared->datagrams += shared->is_counting;
    shared->bytes += shared->is_counting ? size : 0;
}

static void ignore_stream(void *context, unsigned stream, const char *bytes, size_t size)
{
    (void)context, (void)stream, (void)bytes, (void)size;
}

static void ignore_acknowledgement(void *context, unsigned stream, uint64_t total)
{
    (void)context, (void)stream, (void)total;
}

static void end_process(void *context, const lum_session_end *end)
{
    (void)context;
    _Exit(end->kind != LUM_END_CLOSED || shared->is_counting);
}

static _Noreturn void run_sockets(size_t count)
{
    static const lum_session_handlers handlers = {
        NULL, greet, ignore_stream, take_update, ignore_acknowledgement, end_process
    };
    static socket_client clients[CLIENTS];
    lum_endpoint_desc desc = { "127.0.0.1", (uint16_t)shared->server.port, LUM_WIRE_PROTOCOL, .limits = &limits,
                               .handlers = &handlers };
    require((desc.credentials = driver->create_client_credentials(&(lum_trust){ 0 })));
    for (size_t i = 0; i < count; i++) {
        desc.data = &clients[i];
        require((clients[i].endpoint = driver->connect(&desc, &clients[i].session)));
    }
    for (lum_time next = lum_clock_now();; sleep_until(next += LUM_SECONDS(1) / 60)) {
        for (socket_client *each = clients; each < clients + count; each++) {
            driver->receive(each->endpoint, LUM_FOREVER);
            if (each->has_news)
                lum_unsequenced_send(driver, each->session, each->received.newest,
                                     (lum_slice){ (const char *)each->received.bits, sizeof each->received.bits });
            each->has_news = false;
            driver->flush(each->endpoint);
        }
    }
}

/* A mover runs in a circle on the ground. */
typedef struct mover {
    lum_vec3 velocity;
    float turn_rate;
} mover;

static lum_component MOVER;
static bool is_server;

static lum_status move(lum_batch *batch)
{
    mover *movers = lum_batch_write(batch, MOVER);
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        lum_vec3 *velocity = &movers[i].velocity;
        velocity->x -= velocity->z * movers[i].turn_rate * batch->dt;
        velocity->z += velocity->x * movers[i].turn_rate * batch->dt;
        places[i].position = lum_vec3_add_scaled(places[i].position, *velocity, batch->dt);
    }
    return LUM_OK;
}

/* The first are the players', and start far enough from the edge to have their share around them. */
static lum_status spawn_movers(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_random random = { 1 };
    for (uint32_t i = 0; is_server && i < MOVERS; i++) {
        const float half = field_width / 2 - (i < CLIENTS ? 1.5f * interest_radius : 0);
        lum_transform place = LUM_TRANSFORM_IDENTITY;
        place.position.x = lum_random_between(&random, -half, half);
        place.position.z = lum_random_between(&random, -half, half);
        const float heading = lum_random_between(&random, 0, 2 * LUM_PI), speed = lum_random_between(&random, 2, 8);
        const mover motion = { { speed * lum_cos(heading), 0, speed * lum_sin(heading) },
                               lum_random_between(&random, -1, 1) };
        const lum_entity entity =
            LUM_SPAWN(world, { LUM_TRANSFORM, &place }, { MOVER, &motion }, { LUM_REPLICATED, NULL });
        require(entity.id &&
                (i >= CLIENTS || lum_entity_set(world, entity, LUM_OWNER, &(lum_owner){ .player = i }) == LUM_OK));
    }
    return LUM_OK;
}

static lum_status watch_server(lum_batch *batch)
{
    static uint64_t last_round;
    lum_net_statistics now = { .size = sizeof now };
    require(lum_net_get_statistics(batch->engine, &now) == LUM_OK);
    if (!shared->server.port) {
        shared->server = now;
        close(go[1]);
    }
    for (; last_round < batch->tick / 2 && last_round < LAST_ROUND; measure(++last_round, now.bytes_sent))
        require(last_round < FIRST_ROUND || now.peers == CLIENTS);
    if (last_round == LAST_ROUND)
        lum_engine_quit(batch->engine, 0);
    return LUM_OK;
}

static lum_status count_rows(lum_batch *batch)
{
    *(size_t *)batch->data += batch->count;
    return LUM_OK;
}

static lum_status watch_client(lum_batch *batch)
{
    static bool has_counted;
    size_t count = 0;
    lum_system_run(batch->world, LUM_SYSTEM(.run = count_rows, .data = &count, .with = { LUM_REPLICA }));
    if (shared->is_counting && (count < NEAR_EACH * 3 / 4 || count > NEAR_EACH * 5 / 4))
        return lum_fail(LUM_ERROR_FAILED, "a client has %zu replicas", count);
    if ((has_counted |= shared->is_counting) && !shared->is_counting)
        lum_engine_quit(batch->engine, 0);
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    char port[8];
    snprintf(port, sizeof port, "%u", (unsigned)shared->server.port);
    MOVER = LUM_COMPONENT(world, mover, LUM_FIELD(mover, velocity), LUM_FIELD(mover, turn_rate));
    lum_system_add(world, LUM_SYSTEM(.name = "move", .run = move, .writes = { MOVER, LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "watch", .run = is_server ? watch_server : watch_client,
                                     .stage = LUM_STAGE_FRAME_END, .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_net_replicate_field(engine,
                            LUM_REPLICATED_FIELD(.type = LUM_TRANSFORM, .field = "position", .precision = 0.01));
    lum_replication_declare(engine, LUM_REPLICATION(.update_rate = UPDATE_RATE, .interest_radius = interest_radius));
    return is_server ? lum_net_listen(engine, LUM_LISTEN(.address = port)) : lum_net_connect(engine, port);
}

static int run_engine(void)
{
    char *options[] = { "replicate", "--headless", "--workers=0", "--no-pin", "--log-level=error" };
    const lum_module module = { sizeof module, LUM_ABI_VERSION, "replicate", declare, spawn_movers, NULL };
    lum_engine *engine =
        lum_engine_create(LUM_ENGINE(.argc = LUM_COUNT_OF(options), .argv = options, .module = &module));
    require(engine);
    const int status = lum_engine_run(engine);
    lum_engine_destroy(engine);
    return status;
}

static lum_session *sessions[CLIENTS];
static size_t session_count;

static void *admit(void *data, lum_session *session)
{
    (void)data;
    return sessions[session_count++] = session;
}

static int run_baseline(double datagrams_a_round, size_t size)
{
    static const lum_session_handlers handlers = { .accepted = admit,
                                                   .stream_received = ignore_stream,
                                                   .ended = end_process };
    static char key[LUM_KEY_TEXT_SIZE], datagram[LUM_MAX_DATAGRAM_SIZE];
    lum_endpoint_desc desc = { "127.0.0.1", 0, LUM_WIRE_PROTOCOL, .limits = &limits, .handlers = &handlers };
    memset(datagram, 1, sizeof datagram);
    require(driver->generate_key(key) == LUM_OK);
    require((desc.credentials = driver->create_server_credentials(key, NULL, (uint8_t[LUM_FINGERPRINT_SIZE]){ 0 })));
    lum_endpoint *endpoint = driver->listen(&desc);
    require(endpoint);
    shared->server.port = driver->get_endpoint_statistics(endpoint).port;
    close(go[1]);
    double owed = 0;
    lum_time next = lum_clock_now();
    for (uint64_t round = 1; round <= LAST_ROUND; round++, sleep_until(next += LUM_SECONDS(1) / UPDATE_RATE)) {
        driver->receive(endpoint, LUM_FOREVER);
        while (driver->accept(endpoint))
            continue;
        for (size_t i = 0; i < session_count; i++) {
            const size_t count = (size_t)(owed += datagrams_a_round);
            owed -= (double)count;
            for (size_t k = 0; k < count; k++)
                require(driver->send_datagram(sessions[i], datagram, size) == LUM_OK);
        }
        driver->flush(endpoint);
        require(round < FIRST_ROUND || session_count == CLIENTS);
        measure(round, driver->get_endpoint_statistics(endpoint).bytes_sent);
    }
    driver->close(sessions[0], 0);
    driver->flush(endpoint);
    return 0;
}

/* With no sockets it is the client that is an engine. */
static void start_clients(size_t sockets)
{
    const pid_t child = fork();
    require(child >= 0);
    if (child)
        return;
    require(close(go[1]) == 0 && read(go[0], &(char){ 0 }, 1) == 0);
    if (sockets)
        run_sockets(sockets);
    _Exit(run_engine());
}

static void await_clients(void)
{
    for (int status; wait(&status) > 0;)
        require(status == 0);
}

int main(int argc, char **argv)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(argc == 2 && shared != MAP_FAILED && (driver = lum_transport_load()) && pipe(go) == 0);
    start_clients(CLIENTS - 1);
    start_clients(0);
    is_server = true;
    require(run_engine() == 0);
    await_clients();
    if (strcmp(argv[1], "baseline") == 0) {
        const double datagrams = (double)shared->datagrams / (CLIENTS - 1) / (LAST_ROUND - FIRST_ROUND);
        const size_t size = shared->bytes / shared->datagrams;
        require(pipe(go) == 0);
        start_clients(CLIENTS);
        require(run_baseline(datagrams, size) == 0);
        await_clients();
    }
    printf("%f\n",
           strcmp(argv[1], "traffic") == 0 ? measured.bytes_a_second / CLIENTS / 1e3 : 100 * measured.cpu_share);
    return 0;
}
