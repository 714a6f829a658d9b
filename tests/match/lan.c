/* Simulates the nodes' frames and the packets between them, a millisecond at a time. */
#include "match/lan.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum packet_kind {
    MESSAGE,
    CONNECTION,
    DISCONNECTION,
} packet_kind;

typedef struct packet {
    struct packet *next;
    packet_kind kind;
    lum_peer_event_kind reason;
    uint64_t id; /* the client's */
    bool is_to_host, is_reliable;
    lum_time arrival;
    size_t size;
    char *bytes;
} packet;

lan net;
static packet *in_flight; /* in the order of arrival */
static uint64_t last_id;

static lum_time trip(void)
{
    return net.round_trip / 2 + (lum_time)(lum_random_between(&net.random, -0.5f, 0.5f) * (float)net.jitter);
}

static bool is_lost(void)
{
    return lum_random_between(&net.random, 0, 1) < net.loss;
}

/* NULL if it has gone. */
static node *client_with(uint64_t id)
{
    for (node *each = net.nodes + 1; each < net.nodes + MAX_NODES; each++)
        if (each->id == id)
            return each;
    return NULL;
}

static void post(const node *from, uint64_t peer, packet head, const void *bytes)
{
    head.is_to_host = from != net.nodes;
    head.id = head.is_to_host ? from->id : peer;
    head.arrival = net.now + trip();
    node *client = client_with(head.id);
    if (!client || (!head.is_reliable && is_lost()))
        return;
    while (head.is_reliable && is_lost())
        head.arrival += net.round_trip + TICK_PERIOD;
    if (head.is_reliable)
        head.arrival = client->last_reliable[head.is_to_host] =
            LUM_MAX(head.arrival, client->last_reliable[head.is_to_host]);
    packet **link = &in_flight, *own = malloc(sizeof *own + head.size);
    while (*link && (*link)->arrival <= head.arrival)
        link = &(*link)->next;
    head.next = *link;
    head.bytes = memcpy(own + 1, bytes, head.size);
    *(*link = own) = head;
}

static void send_message(void *link, uint64_t peer, const lum_vector *message, bool is_reliable)
{
    REQUIRE(is_reliable || message->length < LUM_FRAGMENT_SIZE);
    post(link, peer, (packet){ .is_reliable = is_reliable, .size = message->length }, message->bytes);
}

static size_t backlog(void *link, uint64_t peer)
{
    size_t size = 0;
    for (const packet *each = in_flight; link == net.nodes && each; each = each->next)
        size += each->id == peer && !each->is_to_host && each->is_reliable ? each->size : 0;
    return size;
}

static void drop(void *link, uint64_t peer, lum_peer_event_kind kind, const char *cause)
{
    (void)cause;
    post(link, peer, (packet){ .kind = DISCONNECTION, .reason = kind, .is_reliable = true }, "");
}

static const lum_match_link network = { send_message, backlog, drop };

static lum_status step(void *game, const lum_tick_input *input, lum_step_kind kind, bool is_last, bool is_new)
{
    (void)is_last, (void)is_new;
    node *self = game;
    toy *state = &self->state;
    state->sum = lum_hash_step(state->sum, lum_hash_bytes(input->players, sizeof input->players) + input->present);
    state->sum += input->events.size ? lum_hash_bytes(input->events.bytes, input->events.size) : 0;
    state->sum += ++state->tick == self->wrong_tick;
    if (kind != LUM_STEP_REVIEW) {
        self->runs[state->tick % LUM_ROLLBACK_RING] = state->sum;
        self->inputs[state->tick % LUM_ROLLBACK_RING] = *input;
    }
    self->ticks_in_frame++;
    return LUM_OK;
}

static bool confirm(void *game, uint64_t tick)
{
    node *self = game;
    const uint64_t sum = self->runs[tick % LUM_ROLLBACK_RING];
    REQUIRE_EQUAL(tick, ++self->confirmed);
    if (self->wrong_tick)
        return true;
    net.agreements += net.sums[tick] != 0;
    net.sums[tick] = net.sums[tick] ? net.sums[tick] : sum;
    REQUIRE_EQUAL(sum, net.sums[tick]);
    net.present[tick] = self->inputs[tick % LUM_ROLLBACK_RING].present;
    for (size_t player = 0; player < LUM_MAX_PLAYERS; player++)
        net.inputs[tick][player] = (uint8_t)self->inputs[tick % LUM_ROLLBACK_RING].players[player][0];
    return true;
}

static void *checkpoint(void *game)
{
    return memcpy(malloc(sizeof(toy)), &((node *)game)->state, sizeof(toy));
}

static lum_status rewind_toy(void *game, void *copy)
{
    ((node *)game)->state = *(const toy *)copy;
    return LUM_OK;
}

static lum_status hash(void *game, uint64_t *result)
{
    *result = ((const node *)game)->state.sum;
    return LUM_OK;
}

static lum_status sample(void *game, uint32_t local, uint32_t player, char input[LUM_MAX_INPUT_SIZE])
{
    (void)player;
    node *self = game;
    self->samples += !local;
    if (self->counts_up || lum_random_index(&net.random, 8) == 0)
        self->input = self->counts_up ? self->samples : lum_random_index(&net.random, 256);
    memset(input, (int)(self->input + local), net.input_size);
    return LUM_OK;
}

/* Some are too long for a datagram. */
static lum_status gather_events(void *game, lum_vector *events)
{
    (void)game;
    const size_t size = lum_random_index(&net.random, 50) ? 0 : 1 + lum_random_index(&net.random, 1500);
    if (size)
        memset(lum_vector_push(events, size, "events"), (int)size, size);
    return LUM_OK;
}

static bool is_valid_input(void *game, const char *input)
{
    return game && input;
}

static void put_manifest(void *game, lum_writer *writer)
{
    (void)game;
    lum_put_string(writer, "toy");
}

static lum_status check_manifest(void *game, lum_slice manifest)
{
    (void)game;
    REQUIRE(memmem(manifest.bytes, manifest.size, "toy", 3));
    return LUM_OK;
}

static lum_status snapshot(void *game, lum_vector *bytes)
{
    REQUIRE(lum_vector_push(bytes, sizeof(toy) + net.snapshot_size, "a snapshot"));
    memcpy(bytes->bytes + net.snapshot_size, &((node *)game)->state, sizeof(toy));
    return LUM_OK;
}

static toy toy_in(lum_slice bytes)
{
    toy state;
    REQUIRE_EQUAL(bytes.size, sizeof state + net.snapshot_size);
    memcpy(&state, bytes.bytes + net.snapshot_size, sizeof state);
    return state;
}

static lum_status adopt(void *game, lum_slice bytes, uint64_t *tick)
{
    node *self = game;
    self->state = toy_in(bytes);
    *tick = self->confirmed = self->state.tick;
    return LUM_OK;
}

static lum_status compare(void *game, lum_slice bytes)
{
    const toy own = ((const node *)game)->state, hosts = toy_in(bytes);
    REQUIRE_EQUAL(own.tick, hosts.tick);
    return lum_fail(LUM_ERROR_FAILED, "the sums are %" PRId64 " apart", (int64_t)(own.sum - hosts.sum));
}

static void report(void *game, const char *finding)
{
    node *self = game;
    snprintf(self->finding, sizeof self->finding, "%s", finding);
    self->found_at = net.now;
}

static const lum_match_game table = { step,   confirm,       checkpoint,     rewind_toy,   free,           hash,
                                      sample, gather_events, is_valid_input, put_manifest, check_manifest, snapshot,
                                      adopt,  compare,       report,         report };

static void free_session(node *self)
{
    if (self->session)
        lum_session_free(self->session);
    free(self->session);
    self->session = NULL;
}

void reset_lan(uint64_t seed)
{
    for (packet *next; in_flight; in_flight = next) {
        next = in_flight->next;
        free(in_flight);
    }
    for (size_t i = 0; i < MAX_NODES; i++)
        free_session(&net.nodes[i]);
    memset(&net, 0, sizeof net);
    net.min_players = net.max_players = net.input_size = 2;
    net.last_tick = 600;
    net.random = (lum_random){ seed };
    for (size_t i = 0; i < MAX_NODES; i++)
        net.nodes[i] = (node){ .local_players = 1, .input_delay = 2, .window = 12, .speed = 1 };
}

void join(size_t index)
{
    node *self = &net.nodes[index];
    self->session = calloc(1, sizeof *self->session);
    *self->session =
        (lum_match_session){ &table, self, &network, self,
                             .settings = { net.input_size, net.min_players, net.max_players, self->local_players,
                                           .last_tick = net.last_tick, TICK_PERIOD, LUM_SECONDS(10) } };
    self->next_frame = self->next_tick = net.now;
    self->ended_by = LUM_PEER_CONNECTED;
    if (index == HOST) {
        REQUIRE_OK(lum_host_begin(self->session, 0, 0));
        return;
    }
    self->id = last_id += 100;
    post(self, 0, (packet){ .kind = CONNECTION, .is_reliable = true }, "");
    REQUIRE_OK(lum_session_connect(self->session, LUM_SERVER.id));
}

void leave(size_t index)
{
    drop(&net.nodes[index], 0, LUM_PEER_DISCONNECTED, NULL);
    free_session(&net.nodes[index]);
}

static void deliver(const packet *own, lum_match_session *session)
{
    const uint64_t peer = own->is_to_host ? own->id : LUM_SERVER.id;
    if (own->kind == MESSAGE)
        REQUIRE_OK(lum_session_receive(session, peer, (lum_slice){ own->bytes, own->size }));
    else
        REQUIRE_OK(own->kind == CONNECTION ? lum_session_connect(session, peer)
                                           : lum_session_disconnect(session, peer, own->reason));
}

/* Delivering may post more, so the search begins anew each time. */
static void receive(node *self)
{
    for (packet **link = &in_flight, *own; (own = *link) && own->arrival <= net.now;) {
        const node *to = own->is_to_host ? net.nodes : client_with(own->id);
        if (to && to != self && to->session) {
            link = &own->next;
            continue;
        }
        *link = own->next;
        if (to == self)
            deliver(own, self->session);
        free(own);
        link = &in_flight;
    }
}

static void run_frame(node *self)
{
    lum_match_session *session = self->session;
    uint64_t due = 0;
    const lum_time period = TICK_PERIOD;
    self->next_tick = LUM_MAX(self->next_tick, net.now - LUM_MILLISECONDS(250));
    for (; self->next_tick <= net.now; due++)
        self->next_tick += (lum_time)((double)period / self->speed * (1 + lum_session_stretch(session)));
    session->now = net.now;
    session->settings.input_delay = self->input_delay;
    session->settings.window = self->window;
    self->ticks_in_frame = 0;
    receive(self);
    REQUIRE_OK(lum_session_advance_clock(session, due));
    REQUIRE_OK(lum_session_serve(session));
    REQUIRE_OK(lum_session_correct(session));
    for (bool has_arrived = false; !has_arrived;)
        REQUIRE_OK(lum_session_step(session, &has_arrived));
    self->most_ticks_in_a_frame = LUM_MAX(self->most_ticks_in_a_frame, self->ticks_in_frame);
    self->next_frame = LUM_MAX(self->next_tick, net.now + self->tick_cost * self->ticks_in_frame);
    if (lum_session_is_over(session)) {
        self->ended_by = session->ended_by;
        free_session(self);
    }
}

void run_for(lum_time duration)
{
    for (const lum_time end = net.now + duration; net.now < end; net.now += LUM_MILLISECONDS(1))
        for (node *each = net.nodes; each < net.nodes + MAX_NODES; each++)
            if (each->session && each->next_frame <= net.now)
                run_frame(each);
}

void run_to_end(void)
{
    for (const node *each = net.nodes; each < net.nodes + MAX_NODES; each++) {
        while (each->session && (!each->session->has_world || each->confirmed < net.last_tick)) {
            REQUIRE(net.now < LUM_SECONDS(600));
            run_for(TICK_PERIOD);
        }
    }
}
