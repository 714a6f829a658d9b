/* Messages among updates, assets, and animation, between two engines. */
#include "replication/pair.h"

#include <stdio.h>

typedef struct round_state {
    uint32_t number;
} round_state;

typedef struct notice {
    lum_entity about;
    lum_asset picture;
    uint32_t number;
} notice;

static lum_component ROUND, NOTICE;
static notice heard;
static size_t heard_count;
static uint32_t number_when_heard;
static bool has_left;

static uint32_t round_number(void)
{
    return ((const round_state *)lum_singleton_read(here, ROUND))->number;
}

static lum_status hear(lum_engine *own, lum_peer from, const void *message)
{
    (void)own, (void)from;
    heard = *(const notice *)message;
    heard_count++;
    number_when_heard = round_number();
    return LUM_OK;
}

static lum_status note_peer(lum_engine *own, lum_peer from, const void *message)
{
    (void)own, (void)from;
    has_left = ((const lum_peer_event *)message)->kind != LUM_PEER_CONNECTED;
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    ROUND = LUM_SINGLETON(here, round_state, LUM_FIELD(round_state, number));
    NOTICE =
        LUM_EVENT_TYPE(here, notice, LUM_FIELD(notice, about), LUM_FIELD(notice, picture), LUM_FIELD(notice, number));
    lum_message_add(own, LUM_MESSAGE(.type = NOTICE, .on_client = hear));
    lum_message_add(own, LUM_MESSAGE(.type = LUM_PEER_EVENT, .on_client = note_peer));
    const lum_component replicated[] = { ROUND, LUM_TRANSFORM, LUM_MODEL, LUM_SPRITE, LUM_FLIPBOOK, LUM_ANIMATOR };
    for (size_t i = 0; i < LUM_COUNT_OF(replicated); i++)
        lum_net_replicate(own, replicated[i]);
    return lum_replication_declare(own, LUM_REPLICATION(.update_rate = 10, .budget = 20000));
}

static void start(const char *client_options)
{
    enter_scratch_directory();
    output_of("mkdir assets; echo hello >assets/word.txt; echo secret >outside.txt;"
              "printf 'v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3\\n' >assets/fin.obj");
    char options[128];
    snprintf(options, sizeof options, "--assets assets %s", client_options);
    start_pair(declare, "--assets assets", options, false);
}

static lum_entity put(lum_component component, const void *value)
{
    return LUM_SPAWN(here, { LUM_TRANSFORM, NULL }, { LUM_REPLICATED, NULL }, { component, value });
}

static void announce(lum_entity about, lum_asset picture)
{
    const uint32_t player = 0;
    REQUIRE_EQUAL(lum_peer_player(engine, lum_player_peer(engine, player)), player);
    REQUIRE_OK(lum_net_send(engine, lum_player_peer(engine, player), NOTICE,
                            &(notice){ about, picture, ++((round_state *)lum_singleton_write(here, ROUND))->number }));
}

static void announce_last_of_many(void)
{
    for (int i = 0; i < 9000; i++)
        put(LUM_PERSISTENT, NULL);
    announce(put(LUM_SPRITE, NULL), (lum_asset){ 0 });
}

static void announce_secret(void)
{
    announce(put(LUM_INTEREST, &(lum_interest){ .flags = LUM_INTEREST_OWNER_ONLY }), (lum_asset){ 0 });
}

TEST(message_comes_with_the_state_of_its_tick_and_the_entity_that_it_names_but_never_names_a_secret)
{
    start("");
    on_server(announce_last_of_many);
    STEP_UNTIL(heard_count == 1);
    REQUIRE(lum_entity_has(here, heard.about, LUM_SPRITE) && number_when_heard == 1 && lum_entity_count(here) < 3000);
    on_server(announce_secret);
    STEP_UNTIL(heard_count == 2);
    REQUIRE(!heard.about.id && number_when_heard == 2);
    stop_pair();
}

static void end_round_and_part(void)
{
    announce((lum_entity){ 0 }, (lum_asset){ 0 });
    REQUIRE_OK(lum_net_disconnect(engine, LUM_ALL_CLIENTS));
}

TEST(client_has_the_last_singletons_and_messages_before_it_hears_of_a_parting)
{
    start("");
    step_pair(1);
    on_server(end_round_and_part);
    STEP_UNTIL(has_left);
    REQUIRE(heard_count == 1 && round_number() == 1);
    stop_pair();
}

static void announce_model(void)
{
    announce(put(LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "fin.obj") }),
             lum_asset_load_with(engine, "word.txt", LUM_ASSET_RAW));
}

static void announce_outside(void)
{
    announce((lum_entity){ 0 }, lum_asset_load_with(engine, "../outside.txt", LUM_ASSET_RAW));
}

TEST(assets_arrive_by_name_within_the_clients_own_roots_and_replay)
{
    start("--record client.replay");
    on_server(announce_model);
    STEP_UNTIL(heard_count == 1);
    const lum_asset model = ((const lum_model *)lum_entity_read(here, heard.about, LUM_MODEL))->asset;
    REQUIRE_OK(lum_asset_group_wait(engine, (lum_asset[]){ model, heard.picture }, 2, LUM_FOREVER));
    REQUIRE_EQUAL(lum_asset_model(engine, model)->triangle_count, 1);
    REQUIRE_EQUAL(lum_asset_bytes(engine, heard.picture)->size, 6);
    on_server(announce_outside);
    STEP_UNTIL(heard_count == 2);
    REQUIRE(lum_asset_wait(engine, heard.picture) != LUM_OK);
    REQUIRE_TEXT(lum_asset_name(engine, heard.picture), "../outside.txt");
    stop_pair();
    REQUIRE_EQUAL(run_module(pair_module(), "--fast --log-level error --assets assets --replay client.replay"), 0);
}

static void announce_flipbook(void)
{
    const lum_entity entity = put(LUM_SPRITE, NULL);
    const lum_flipbook book = { .cell = { 0, 0, 8, 8 }, .frame_count = 600, .rate = 60 };
    REQUIRE_OK(lum_entity_set(here, entity, LUM_FLIPBOOK, &book));
    announce(entity, (lum_asset){ 0 });
}

TEST(animation_advances_in_every_tick_between_updates)
{
    start("");
    step_pair(120);
    on_server(announce_flipbook);
    STEP_UNTIL(heard_count == 1);
    step_pair(60);
    for (int i = 0; i < 30; i++) {
        const int before = ((const lum_sprite *)lum_entity_read(here, heard.about, LUM_SPRITE))->region.x;
        step_pair(1);
        REQUIRE_EQUAL(((const lum_sprite *)lum_entity_read(here, heard.about, LUM_SPRITE))->region.x, before + 8);
    }
    stop_pair();
}

static void announce_blend(void)
{
    announce(put(LUM_BLENDS, &(lum_blends){ .clip.share = 0.25f }), (lum_asset){ 0 });
}

TEST(blends_go_with_the_animator)
{
    start("");
    on_server(announce_blend);
    STEP_UNTIL(heard_count == 1);
    REQUIRE(((const lum_blends *)lum_entity_read(here, heard.about, LUM_BLENDS))->clip.share == 0.25f);
    stop_pair();
}
