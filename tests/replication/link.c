#include "replication/link.h"

#include "replication/delivery.h"

#include <stdlib.h>

typedef struct packet {
    uint64_t due;
    bool is_answer;
    lum_acknowledgements acknowledgements; /* of an update, only its sequence number */
    size_t size;
    char bytes[LUM_MAX_PACKET_SIZE];
} packet;

lum_component HEALTH, TARGET, FROZEN, SCORE, ITEM, BAG, DIAL, MARK;
side server;
lum_world *world;
uint64_t tick;

static rules game;
static lum_shadows shadows;
static lum_interest_query interest;
static lum_packer packer;
static lum_random luck;
static client *clients[8];
static size_t client_count;

static void start_side(side *own)
{
    *own =
        (side){ .world = lum_world_create(NULL), .codec = { .schema = &own->schema, .archetypes = &own->archetypes } };
    REQUIRE(own->world && lum_replicas_declare(own->world) == LUM_OK);
    HEALTH = LUM_COMPONENT(own->world, health, LUM_FIELD(health, points));
    TARGET = LUM_COMPONENT(own->world, target, LUM_FIELD(target, entity));
    FROZEN = LUM_TAG(own->world, "frozen");
    SCORE = LUM_SINGLETON(own->world, score, LUM_FIELD(score, total), LUM_FIELD(score, leader), LUM_FIELD(score, map));
    ITEM = LUM_BUFFER_TYPE(own->world, item, LUM_FIELD(item, maker), LUM_FIELD(item, weight));
    BAG = LUM_COMPONENT(own->world, bag, LUM_FIELD(bag, items), LUM_FIELD(bag, notes));
    DIAL = LUM_COMPONENT(own->world, dial, LUM_FIELD(dial, angle), LUM_FIELD(dial, level));
    MARK = LUM_TAG(own->world, "mark");
    const lum_component types[] = {
        HEALTH, TARGET, FROZEN, SCORE, ITEM, BAG, DIAL, LUM_BYTES, LUM_TRANSFORM, LUM_NAME
    };
    for (size_t i = 0; i < LUM_COUNT_OF(types); i++)
        REQUIRE_OK(lum_schema_add_type(&own->schema, own->world, types[i]));
    for (size_t i = 0; i < LUM_COUNT_OF(game.fields) && game.fields[i].desc.field; i++) {
        game.fields[i].desc.type = game.fields[i].type ? *game.fields[i].type : LUM_TRANSFORM;
        REQUIRE_OK(lum_schema_add_field(&own->schema, own->world, &game.fields[i].desc));
    }
    REQUIRE_OK(lum_schema_add_players(&own->schema, own->world, &game.settings));
}

static void stop_side(side *own)
{
    lum_vector_free(&own->codec.scratch);
    lum_archetypes_free(&own->archetypes);
    lum_schema_free(&own->schema);
    lum_world_destroy(own->world);
}

void start_server(const rules *wanted)
{
    game = *wanted;
    start_side(&server);
    world = server.world;
    tick = 1;
    luck = (lum_random){ 1 };
    interest = (lum_interest_query){ .shadows = &shadows, .schema = &server.schema };
    packer = (lum_packer){ .shadows = &shadows, .codec = &server.codec };
}

client *add_client(uint32_t player)
{
    client *own = clients[client_count++] = calloc(1, sizeof *own);
    start_side(&own->own);
    own->replicas.world = own->own.world;
    own->tracks.codec = &own->own.codec;
    own->presenter.tracks = &own->tracks;
    own->clock =
        (lum_playback_clock){ .tick_rate = TICK_RATE, .period = lum_schema_update_period(&server.schema, TICK_RATE) };
    own->view = (lum_client_view){ .player = player, .last_tick = tick };
    lum_playback_clock_observe(&own->clock, tick);
    return own;
}

void stop_all(void)
{
    while (client_count) {
        client *own = clients[--client_count];
        lum_client_view_free(&own->view);
        lum_presenter_free(&own->presenter);
        lum_tracks_free(&own->tracks);
        lum_id_map_free(&own->replicas.locals, NULL);
        lum_vector_free(&own->in_flight);
        lum_vector_free(&own->stream);
        stop_side(&own->own);
        free(own);
    }
    lum_packer_free(&packer);
    lum_interest_query_free(&interest);
    lum_shadows_free(&shadows);
    stop_side(&server);
}

static void post(client *own, packet *sent)
{
    sent->due = tick + own->delay + lum_random_index(&luck, own->jitter + 1);
    if (lum_random_float(&luck) >= own->loss && !own->is_cut && !(own->is_mute && sent->is_answer))
        REQUIRE(lum_vector_append(&own->in_flight, sent, sizeof *sent, "a link"));
}

static void count(client *own, const char *bytes, size_t size)
{
    own->bytes += size;
    lum_hasher_add(&own->digest, bytes, size);
}

static bool send_datagram(void *data, uint32_t sequence, const char *bytes, size_t size)
{
    packet sent = { .acknowledgements.newest = sequence, .size = size };
    REQUIRE(size <= sizeof sent.bytes);
    memcpy(sent.bytes, bytes, size);
    count(data, bytes, size);
    post(data, &sent);
    return true;
}

static bool write_stream(void *data, const char *bytes, size_t size)
{
    count(data, bytes, size);
    return lum_vector_append(&((client *)data)->stream, bytes, size, "a link");
}

static void take_frames(client *own)
{
    for (uint32_t size; own->stream.length >= sizeof size;) {
        memcpy(&size, own->stream.bytes, sizeof size);
        if (own->stream.length < sizeof size + size)
            return;
        REQUIRE(lum_tracks_take_update(&own->tracks, own->stream.bytes + sizeof size, size, &(uint64_t){ 0 }) !=
                LUM_UPDATE_REFUSED);
        memmove(own->stream.bytes, own->stream.bytes + sizeof size + size, own->stream.length -= sizeof size + size);
        lum_client_view_acknowledge_stream(&own->view, own->stream_taken += sizeof size + size);
    }
}

static void take_packet(client *own, const packet *arrived)
{
    uint64_t sent_in;
    if (arrived->is_answer) {
        REQUIRE_OK(lum_client_view_acknowledge(&own->view, &arrived->acknowledgements, 7));
        return;
    }
    const lum_update_outcome outcome = lum_tracks_take_update(&own->tracks, arrived->bytes, arrived->size, &sent_in);
    ck_assert_msg(outcome != LUM_UPDATE_REFUSED, "%s", lum_error_message());
    if (outcome != LUM_UPDATE_TAKEN)
        return;
    lum_playback_clock_observe(&own->clock, sent_in);
    lum_acknowledgements_add(&own->received, arrived->acknowledgements.newest);
}

static void take_due(client *own, bool answers)
{
    packet *all = LUM_ITEMS(&own->in_flight, packet);
    size_t kept = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&own->in_flight, packet); i++) {
        if (all[i].due <= tick && all[i].is_answer == answers)
            take_packet(own, &all[i]);
        else
            memmove(&all[kept++], &all[i], sizeof *all);
    }
    own->in_flight.length = kept * sizeof *all;
}

static bool apply(void *data, const char *bytes, size_t size)
{
    client *own = data;
    REQUIRE_OK(lum_replicas_apply(&own->replicas, &own->own.schema, bytes, size));
    return true;
}

static void run_client(client *own)
{
    take_due(own, false);
    take_frames(own);
    post(own, &(packet){ .is_answer = true, .acknowledgements = own->received });
    take_due(own, true);
    lum_playback_clock_advance(&own->clock, 1.0 / TICK_RATE, own->loss);
    REQUIRE(lum_presenter_run(&own->presenter, &(lum_moment){ own->clock.time, TICK_RATE, 1.0 / TICK_RATE }, NULL,
                              apply, own));
    REQUIRE_OK(lum_world_step(own->own.world));
}

static void run_round(void)
{
    REQUIRE_OK(lum_shadows_update(&shadows, world, &server.schema, &server.archetypes, tick));
    for (size_t i = 0; i < client_count; i++) {
        lum_update_link link = { send_datagram, write_stream, clients[i], SIZE_MAX / 2, false };
        REQUIRE(lum_client_view_follow(&clients[i]->view, &interest));
        REQUIRE(lum_packer_send(&packer, &clients[i]->view, &link, TICK_RATE, 0));
    }
}

void run(size_t ticks)
{
    while (ticks--) {
        REQUIRE_OK(lum_world_step(world));
        if (++tick % lum_schema_update_period(&server.schema, TICK_RATE) == 0)
            run_round();
        for (size_t i = 0; i < client_count; i++)
            run_client(clients[i]);
    }
}

static bool is_settled(const client *own)
{
    for (size_t i = 0; i < own->view.slots.capacity; i++) {
        const lum_client_view_slot *slot = own->view.slots.entries[i].value;
        if (slot && (slot->in_flight || lum_bitset_has(&own->view.sets[LUM_VIEW_DIRTY], slot->id)))
            return false;
    }
    return !own->tracks.active.length;
}

void settle(void)
{
    run((size_t)3 * lum_schema_update_period(&server.schema, TICK_RATE));
    for (size_t i = 0; i < client_count; i++)
        while (!is_settled(clients[i]))
            run(1);
}

lum_entity spawn(int32_t points)
{
    const lum_entity entity = LUM_SPAWN(world, { HEALTH, &(health){ points } }, { LUM_REPLICATED, NULL });
    REQUIRE(entity.id);
    return entity;
}

lum_entity spawn_at(int32_t points, float x)
{
    const lum_entity entity = spawn(points);
    move_to(entity, x);
    return entity;
}

void move_to(lum_entity entity, float x)
{
    const lum_transform place = lum_transform_at(lum_vec3_make(x, 0, 0));
    REQUIRE_OK(lum_entity_set(world, entity, LUM_TRANSFORM, &place));
}

void toggle(lum_entity entity, lum_component tag)
{
    REQUIRE_OK(lum_entity_has(world, entity, tag) ? lum_entity_remove(world, entity, tag)
                                                  : lum_entity_set(world, entity, tag, NULL));
}

lum_entity replica_of(client *own, lum_entity original)
{
    return (lum_entity){ lum_replicas_local(&own->replicas, original.id) };
}

const void *value_on(client *own, lum_entity original, lum_component component)
{
    return lum_world_value(own->own.world, replica_of(own, original), component.id);
}

float x_on(client *own, lum_entity original)
{
    const lum_transform *place = value_on(own, original, LUM_TRANSFORM);
    return place ? place->position.x : NAN;
}
