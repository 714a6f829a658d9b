/* A client has what is near it and what the game allows it, and learns nothing of the rest. */
#include "replication/link.h"

static bool has(client *own, lum_entity entity)
{
    return replica_of(own, entity).id;
}

static lum_entity spawn_viewer(uint32_t player, float x, float radius)
{
    const lum_entity entity = spawn_at(0, x);
    REQUIRE_OK(lum_entity_set(world, entity, LUM_OWNER, &(lum_owner){ .player = player, .radius = radius }));
    return entity;
}

static lum_entity with_flags(lum_entity entity, uint32_t flags)
{
    REQUIRE_OK(lum_entity_set(world, entity, LUM_INTEREST, &(lum_interest){ .flags = flags }));
    return entity;
}

static bool is_on_team(lum_engine *none, uint32_t player, lum_entity entity)
{
    (void)none;
    return (uint32_t)((const health *)lum_entity_read(world, entity, HEALTH))->points == player;
}

TEST(entity_comes_within_the_radius_and_goes_a_tenth_beyond_it)
{
    start_server(&(rules){ .settings.interest_radius = 10 });
    client *own = add_client(0), *bodiless = add_client(1), *farsighted = add_client(2);
    spawn_viewer(0, 0, 0);
    spawn_viewer(2, -5000, 6000);
    const lum_entity bullet = spawn_viewer(0, 500, -1), beside_bullet = spawn_at(0, 501), walker = spawn(0);
    const lum_entity placeless = spawn(0), beacon = with_flags(spawn_at(0, 900), LUM_INTEREST_EVERYWHERE);
    static const struct {
        float x;
        bool is_seen;
    } steps[] = { { 10.5f, false }, { 9.9f, true }, { 10.9f, true }, { 11.1f, false }, { -10, true } };
    for (size_t i = 0; i < LUM_COUNT_OF(steps); i++) {
        move_to(walker, steps[i].x);
        settle();
        REQUIRE_EQUAL(has(own, walker), steps[i].is_seen);
        REQUIRE(has(farsighted, walker));
    }
    REQUIRE(has(own, bullet) && !has(own, beside_bullet) && has(own, placeless) && has(own, beacon));
    REQUIRE(has(bodiless, placeless) && has(bodiless, beacon) && lum_entity_count(bodiless->own.world) == 2);
    stop_all();
}

TEST(filter_and_owner_decide_who_gets_a_secret)
{
    start_server(&(rules){ .settings.filter = is_on_team });
    client *first = add_client(0), *second = add_client(1);
    const lum_entity hand = with_flags(spawn_viewer(1, 0, 0), LUM_INTEREST_OWNER_ONLY);
    const lum_entity mine = with_flags(spawn(0), LUM_INTEREST_FILTERED), card = spawn(0);
    REQUIRE_OK(lum_entity_set_parent(world, card, hand));
    settle();
    REQUIRE(!has(first, hand) && !has(first, card) && has(first, mine));
    REQUIRE(has(second, hand) && has(second, card) && !has(second, mine));
    REQUIRE_OK(lum_entity_set(world, mine, HEALTH, &(health){ 1 }));
    settle();
    REQUIRE(!has(first, mine) && has(second, mine));
    stop_all();
}

TEST(filtered_entity_goes_to_nobody_in_a_game_without_a_filter)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity secret = with_flags(spawn(0), LUM_INTEREST_FILTERED), plain = spawn(0);
    settle();
    REQUIRE(!has(own, secret) && has(own, plain));
    stop_all();
}

TEST(near_child_brings_its_far_ancestors_but_not_their_other_children)
{
    start_server(&(rules){ .settings.interest_radius = 10 });
    client *own = add_client(0);
    spawn_viewer(0, 0, 0);
    const lum_entity level = spawn_at(0, 100), door = spawn_at(0, -99), far_door = spawn_at(0, 0);
    REQUIRE_OK(lum_entity_set_parent(world, door, level));
    REQUIRE_OK(lum_entity_set_parent(world, far_door, level));
    settle();
    REQUIRE(has(own, level) && has(own, door) && !has(own, far_door));
    stop_all();
}

/* The two games differ in all that the client may not see: the secrets' values, names, buffers and movements, and which
 * of them its own entities refer to. */
TEST(bytes_that_a_client_gets_do_not_depend_on_what_it_may_not_see)
{
    uint64_t digests[3];
    for (int32_t game = 0; game < 3; game++) {
        start_server(&(rules){ .settings = { .interest_radius = 10, .filter = is_on_team } });
        client *own = add_client(0);
        const lum_entity viewer = spawn_viewer(0, 0, 0);
        const lum_entity secrets[] = { spawn_at(game, 50), with_flags(spawn_at(1 + game, 1), LUM_INTEREST_FILTERED),
                                       with_flags(spawn_viewer(1, 2, 0), LUM_INTEREST_OWNER_ONLY) };
        const bag kit = { lum_buffer_create(world, ITEM, 1, viewer), { 0 } };
        *(item *)lum_buffer_write(world, kit.items, ITEM, NULL) = (item){ secrets[game], 1 };
        REQUIRE_OK(lum_entity_set(world, viewer, BAG, &kit));
        REQUIRE_OK(lum_entity_set(world, viewer, TARGET, &(target){ secrets[game] }));
        REQUIRE_OK(lum_entity_set_name(world, secrets[game], "treasure"));
        ((score *)lum_singleton_write(world, SCORE))->leader = secrets[game];
        for (int i = 0; i < 50; i++) {
            move_to(viewer, 0.01f * (float)i);
            move_to(secrets[0], game == 2 && i == 40 ? 5 : 50 + (float)(i * game));
            move_to(secrets[1], 0.1f * (float)(i * game));
            run(1);
        }
        digests[game] = lum_hasher_result(&own->digest);
        stop_all();
    }
    REQUIRE_EQUAL(digests[0], digests[1]);
    REQUIRE(digests[2] != digests[0]);
}
