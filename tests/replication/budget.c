/* What a client gets when not all fits. */
#include "replication/link.h"

enum {
    COUNT = 400,
    BUDGET = 12000,
};

static lum_entity crowd[COUNT];
static int32_t seen[COUNT], updates[COUNT];

static void count_updates(client *own, int32_t ticks)
{
    memset(updates, 0, sizeof updates);
    while (ticks--) {
        for (size_t i = 0; i < COUNT; i++)
            REQUIRE_OK(lum_entity_set(world, crowd[i], HEALTH, &(health){ (int32_t)tick }));
        run(1);
        for (size_t i = 0; i < COUNT; i++) {
            const health *now = value_on(own, crowd[i], HEALTH);
            updates[i] += now && now->points != seen[i];
            seen[i] = now ? now->points : 0;
        }
    }
}

TEST(budget_holds_and_what_matters_or_is_near_goes_more_often_while_nothing_starves)
{
    start_server(&(rules){ .settings = { .budget = BUDGET, .interest_radius = COUNT, .update_rate = 30 } });
    client *own = add_client(0);
    for (size_t i = 0; i < COUNT; i++)
        crowd[i] = spawn_at(0, (float)i);
    const size_t near = 1, far = COUNT - 1, important = COUNT - 2, trifling = 2;
    REQUIRE_OK(lum_entity_set(world, crowd[0], LUM_OWNER, &(lum_owner){ .player = 0 }));
    REQUIRE_OK(lum_entity_set(world, crowd[important], LUM_INTEREST, &(lum_interest){ .priority = 100 }));
    REQUIRE_OK(lum_entity_set(world, crowd[trifling], LUM_INTEREST, &(lum_interest){ .priority = 0.02f }));
    count_updates(own, 2 * TICK_RATE);
    own->bytes = 0;
    count_updates(own, 10 * TICK_RATE);
    REQUIRE(own->bytes <= 10 * BUDGET && own->bytes > 8 * BUDGET);
    REQUIRE(updates[important] >= 299);
    REQUIRE(updates[near] > 3 * updates[far] && updates[far] > 3 * updates[trifling]);
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE(updates[i] >= 2);
    stop_all();
}

TEST(singletons_and_a_players_own_do_not_wait_for_a_large_world_to_arrive)
{
    start_server(&(rules){ .settings.budget = 50000 });
    for (int32_t i = 0; i < 20000; i++)
        spawn(i);
    const lum_entity mine = spawn(0);
    REQUIRE_OK(lum_entity_set(world, mine, LUM_OWNER, &(lum_owner){ .player = 0 }));
    ((score *)lum_singleton_write(world, SCORE))->total = 7;
    client *own = add_client(0);
    run(6);
    REQUIRE(replica_of(own, mine).id && lum_entity_count(own->own.world) < 2000);
    REQUIRE_EQUAL(((const score *)lum_world_singleton(own->own.world, SCORE.id))->total, 7);
    settle();
    REQUIRE_EQUAL(lum_entity_count(own->own.world), 20001);
    REQUIRE(own->bytes < 20001 * 12);
    stop_all();
}

TEST(world_at_rest_costs_only_heartbeats)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    for (int32_t i = 0; i < 1000; i++)
        spawn_at(i, (float)i);
    settle();
    own->bytes = 0;
    run(TICK_RATE);
    REQUIRE(own->bytes > 0 && own->bytes <= 30);
    stop_all();
}
