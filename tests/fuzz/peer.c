/* A libFuzzer target for all that a peer sends once the transport has decrypted it: the hello, frames, fragments,
 * updates and inputs. An input's first byte makes this end a server or a client, with a password or without, and has
 * the peer begin with a proper greeting or not. Then come deliveries: a byte for the kind, one for the size, and that
 * many more.
 */
#include "fuzz/engine.h"
#include "net/connections.h"
#include "net/receiver.h"
#include "net/replication_client.h"
#include "net/replication_server.h"
#include "simulation/simulation.h"

#include <stdlib.h>

enum {
    IS_SERVER = 1 << 0,
    HAS_PASSWORD = 1 << 1,
    IS_GREETED = 1 << 2,
};

enum {
    STREAM,
    DATAGRAM,
    FULL_DATAGRAM, /* padded to the largest size, as all but a message's last fragment are */
    OTHER_STREAM,
    TICK, /* of replication: a server takes an input and sends a round, and a client shows what is due */
    KIND_COUNT
};

typedef struct bulk {
    float first;
    char text[1200]; /* so that a full datagram and a short one make it */
} bulk;

static lum_reader input;
static bool is_closed;

static lum_status take_bytes(lum_session *session, unsigned stream, const void *bytes, size_t size)
{
    (void)session, (void)stream, (void)bytes, (void)size;
    LUM_ASSERT(!is_closed);
    return LUM_OK;
}

static lum_status take_datagram(lum_session *session, const void *bytes, size_t size)
{
    return take_bytes(session, 0, bytes, size);
}

static lum_session_statistics get_session_statistics(const lum_session *session)
{
    (void)session;
    return (lum_session_statistics){ 0 };
}

static void set_send_window(lum_session *session, size_t size)
{
    (void)session, (void)size;
}

static void close_session(lum_session *session, uint64_t code)
{
    (void)session;
    LUM_ASSERT(!is_closed && code != LUM_PEER_CONNECTED);
    is_closed = true;
}

static lum_status derive_proof(lum_session *session, const char *secret, uint8_t proof[LUM_PROOF_SIZE])
{
    (void)session;
    memset(proof, *secret, LUM_PROOF_SIZE);
    return LUM_OK;
}

static void get_peer_name(const lum_session *session, char name[LUM_PEER_NAME_SIZE])
{
    (void)session;
    *name = '\0';
}

static const lum_transport_driver stand_in = { .write = take_bytes,
                                               .send_datagram = take_datagram,
                                               .get_session_statistics = get_session_statistics,
                                               .set_send_window = set_send_window,
                                               .close = close_session,
                                               .derive_proof = derive_proof,
                                               .get_peer_name = get_peer_name };

static lum_status take_sample(lum_engine *engine, lum_peer from, const void *message)
{
    const sample *taken = message;
    (void)engine, (void)from;
    LUM_ASSERT(isfinite(taken->real) && memchr(taken->text, '\0', sizeof taken->text));
    return LUM_OK;
}

static lum_status take_bulk(lum_engine *engine, lum_peer from, const void *message)
{
    (void)engine, (void)from;
    LUM_ASSERT(isfinite(((const bulk *)message)->first));
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    const lum_component small = LUM_EVENT_TYPE(engine->world, sample, SAMPLE_FIELDS),
                        large = LUM_EVENT_TYPE(engine->world, bulk, LUM_FIELD(bulk, first), LUM_FIELD(bulk, text));
    lum_net_replicate_field(engine,
                            LUM_REPLICATED_FIELD(.type = LUM_TRANSFORM, .field = "position", .precision = 0.01));
    lum_net_replicate(engine, LUM_NAME);
    lum_net_replicate(engine, LUM_COLLIDER);
    lum_net_replicate(engine, LUM_SHAPES);
    lum_replication_declare(engine, LUM_REPLICATION(.input = small));
    lum_message_add(engine, LUM_MESSAGE(.type = small, .on_server = take_sample, .on_client = take_sample));
    return lum_message_add(engine, LUM_MESSAGE(.type = large, .on_server = take_bulk));
}

static lum_connection *open_connection(lum_net *net, unsigned mode)
{
    lum_session *session = (lum_session *)&input;
    lum_net_settings settings;
    lum_net_settings_for_server(&settings, LUM_LISTEN(.address = "0", .max_clients = 1, .max_rate = 8,
                                                      .password = mode & HAS_PASSWORD ? "p" : NULL));
    net->endpoint = lum_connections_create(&stand_in, &settings, mode & IS_SERVER);
    net->endpoint->next_peer = 100;
    is_closed = false;
    if (mode & IS_SERVER)
        return lum_receiver.accepted(net, session);
    lum_connection *server = lum_connections_add(net, session, LUM_CONNECTING);
    lum_connections_name(net, server, LUM_SERVER.id);
    lum_receiver.connected(server);
    return server;
}

static void greet(const lum_net *net, lum_connection *peer)
{
    struct {
        uint32_t size;
        lum_hello hello;
    } frame = { net->endpoint->is_server ? sizeof frame.hello : 0, { .protocol = net->hash } };
    derive_proof(NULL, "p", frame.hello.proof);
    lum_receiver.stream_received(peer, LUM_MESSAGE_STREAM, (const char *)&frame, sizeof frame.size + frame.size);
    const struct __attribute__((packed)) {
        uint32_t size;
        uint16_t tag;
        uint8_t kind;
        lum_welcome welcome;
    } notice = { sizeof notice - sizeof notice.size, LUM_UPDATE_TAG, LUM_NOTICE_WELCOME, { 1, 60, 1, 1, 1 } };
    if (!net->endpoint->is_server)
        lum_receiver.stream_received(peer, LUM_MESSAGE_STREAM, (const char *)&notice, sizeof notice);
    LUM_ASSERT(peer->stage == LUM_ADMITTED);
}

static void tick(lum_net *net, lum_connection *peer)
{
    if (peer->client) {
        lum_replication_post_players(net);
        lum_replication_end_tick(net);
    } else if (peer->server) {
        lum_replication_present(net, peer);
        net->world->engine->simulation->tick++;
    }
}

/* Each is in memory of its own, so that ASan sees a read past its end. */
static void deliver_next(lum_net *net, lum_connection *peer)
{
    const uint8_t *head = (const uint8_t *)lum_take(&input, 2, 1);
    const unsigned kind = head[0] % KIND_COUNT;
    const size_t given = LUM_MIN(head[1], input.left), size = kind == FULL_DATAGRAM ? LUM_MAX_DATAGRAM_SIZE : given;
    if (kind == TICK)
        tick(net, peer);
    char *bytes = size && kind != TICK ? calloc(1, size) : NULL;
    if (!bytes)
        return;
    memcpy(bytes, lum_take(&input, given, 1), given);
    if (kind == DATAGRAM || kind == FULL_DATAGRAM)
        lum_receiver.datagram_received(peer, bytes, size);
    else
        lum_receiver.stream_received(peer, kind == STREAM ? LUM_MESSAGE_STREAM : 1, bytes, size);
    free(bytes);
}

static void give(lum_engine *engine)
{
    lum_net *net = lum_engine_net(engine, __func__);
    const unsigned mode = (uint8_t)*lum_take(&input, 1, 1);
    lum_connection *peer = open_connection(net, mode);
    if (mode & IS_GREETED)
        greet(net, peer);
    const uint64_t first_tick = engine->simulation->tick;
    while (input.left >= 2 && !is_closed)
        deliver_next(net, peer);
    engine->simulation->tick = first_tick;
    if (!is_closed)
        lum_receiver.ended(peer, &(lum_session_end){ LUM_END_CLOSED, mode >> 3, "it has left" });
    LUM_ASSERT(!net->peers && !net->endpoint->by_peer.count);
    lum_connections_destroy(net->endpoint);
    net->endpoint = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (lum_reader){ (const char *)data, size, false };
    if (size)
        run_briefly(give);
    return 0;
}

/* It leaves its seed in the folder "corpus": a server gets a sample in a frame, and a bulk in two fragments. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const uint8_t frame[2 + 50] = { STREAM, 50, 46, 0, 0, 0, 2 };
    static const uint8_t first[2 + 8] = { FULL_DATAGRAM, 8, 1, 0, 0, 0, 0, 2, 1, 0 };
    static const uint8_t last[2 + 68] = { DATAGRAM, 68, 1, 0, 0, 0, 1, 2 };
    (void)argc, (void)argv;
    FILE *seed = fopen("corpus/seed", "w");
    fputc(IS_SERVER | IS_GREETED, seed);
    fwrite(frame, 1, sizeof frame, seed);
    fwrite(first, 1, sizeof first, seed);
    fwrite(last, 1, sizeof last, seed);
    start_engine(declare);
    return fclose(seed);
}
