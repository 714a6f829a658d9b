/* Structural changes from systems that run in parallel, and events. */
#include "world/fixture.h"

static lum_entity victim, outside;
static lum_buffer bag;

static lum_status destroy_victim(lum_batch *batch)
{
    REQUIRE_OK(lum_entity_destroy(batch->world, victim));
    REQUIRE(lum_entity_alive(batch->world, victim));
    spawn(7);
    return LUM_OK;
}

static lum_status freeze_victim(lum_batch *batch)
{
    REQUIRE_OK(lum_entity_set(batch->world, victim, FROZEN, NULL));
    return lum_entity_set(batch->world, victim, HEALTH, &(health){ -1 });
}

TEST_IN_WORLDS(change_to_an_entity_that_dies_in_the_same_stage_spares_the_heir_of_its_slot)
{
    victim = spawn(1);
    ADD_SYSTEM(freeze_victim, .name = "before");
    ADD_SYSTEM(destroy_victim);
    ADD_SYSTEM(freeze_victim, .name = "after");
    step(1);
    REQUIRE(!lum_entity_alive(world, victim));
    REQUIRE_TEXT(all_points(), "7 ");
    const lum_entity heir = { victim.id + (UINT64_C(1) << 32) };
    REQUIRE(lum_entity_alive(world, heir) && !lum_entity_has(world, heir, FROZEN));
}

static lum_status make_and_refer(lum_batch *batch)
{
    const lum_entity child = outside = spawn(2);
    REQUIRE(lum_entity_alive(world, child));
    ((target *)lum_batch_write(batch, TARGET))->entity = child;
    bag = lum_buffer_create(world, ITEM, 1, child);
    ((item *)lum_buffer_write(world, bag, ITEM, NULL))->maker = child;
    REQUIRE_OK(lum_entity_set(world, child, PLACE, &(place){ 3, 4 }));
    REQUIRE_OK(lum_entity_set_name(world, child, "child"));
    REQUIRE_OK(lum_entity_set_parent(world, child, batch->entities[0]));
    return lum_world_emit(world, HIT, &(hit){ child, 1 });
}

static lum_status check_hit(lum_batch *batch)
{
    size_t count;
    const hit *hits = lum_batch_events(batch, HIT, &count);
    REQUIRE(count == 1 && hits->entity.id == lum_entity_find(world, "child").id);
    note('h');
    return LUM_OK;
}

TEST_IN_WORLDS(deferred_entity_can_be_referred_to_at_once)
{
    const lum_entity parent = LUM_SPAWN(world, { TARGET, NULL });
    ADD_SYSTEM(make_and_refer, .writes = { TARGET, ITEM, HIT });
    ADD_SYSTEM(check_hit, .stage = LUM_STAGE_AI, .reads = { HIT });
    step(1);
    const lum_entity child = lum_entity_find(world, "child");
    REQUIRE_EQUAL(GET(target, parent, TARGET)->entity.id, child.id);
    REQUIRE_EQUAL(((const item *)lum_buffer_read(world, bag, ITEM, NULL))->maker.id, child.id);
    REQUIRE_EQUAL(GET(lum_family, child, LUM_FAMILY)->parent.id, parent.id);
    REQUIRE_EQUAL(GET(place, outside, PLACE)->y, 4);
    REQUIRE_TEXT(notes(), "h");
}

static lum_status make_litter(lum_batch *batch)
{
    lum_entity litter[3];
    REQUIRE_OK(lum_entity_create_many(world, &(lum_part){ HEALTH, (health[]){ { 7 }, { 8 }, { 9 } } }, 1, litter, 3));
    ((target *)lum_batch_write(batch, TARGET))->entity = litter[1];
    return LUM_OK;
}

TEST_IN_WORLDS(entities_that_a_system_makes_in_one_call_each_get_their_own_value)
{
    const lum_entity parent = LUM_SPAWN(world, { TARGET, NULL });
    ADD_SYSTEM(make_litter, .writes = { TARGET });
    step(1);
    REQUIRE_TEXT(all_points(), "7 8 9 ");
    REQUIRE_EQUAL(GET(health, GET(target, parent, TARGET)->entity, HEALTH)->points, 8);
}

/* The delays come from the clock, and so differ on every run. */
static lum_status churn(lum_batch *batch)
{
    target *targets = lum_batch_write(batch, TARGET);
    lum_sleep(lum_clock_now() % 3 ? 0 : lum_clock_now() % 50000);
    for (size_t i = 0; targets && i < batch->count; i++) {
        lum_random random = lum_batch_random(batch, batch->entities[i]);
        const uint32_t roll = lum_random_index(&random, 8);
        if (roll == 0)
            REQUIRE_OK(lum_entity_destroy(world, targets[i].entity.id ? targets[i].entity : batch->entities[i]));
        else if (roll == 1)
            targets[i].entity = LUM_SPAWN(world, { TARGET, &batch->entities[i] }, { HEALTH, &(health){ (int32_t)i } });
        else if (roll == 2)
            REQUIRE_OK(lum_world_emit(world, HIT, &(hit){ batch->entities[i], 1 }));
    }
    return LUM_OK;
}

static lum_status freeze_some(lum_batch *batch)
{
    lum_sleep(lum_clock_now() % 3 ? 0 : lum_clock_now() % 50000);
    for (size_t i = 0; i < batch->count; i += 7)
        REQUIRE_OK(batch->tick % 2 ? lum_entity_set(world, batch->entities[i], FROZEN, NULL)
                                   : lum_entity_remove(world, batch->entities[i], FROZEN));
    return LUM_OK;
}

static lum_status add_up_hits(lum_batch *batch)
{
    size_t count;
    const hit *hits = lum_batch_events(batch, HIT, &count);
    score *sum = lum_singleton_write(world, SCORE);
    for (size_t i = 0; i < count; i++)
        sum->total = sum->total * 31 + hits[i].entity.id;
    return LUM_OK;
}

static uint64_t hash_after_churn(int round)
{
    start_pool(round, NULL);
    start_world(0);
    REQUIRE_OK(lum_entity_create_many(world, (lum_part[]){ { TARGET, NULL }, { HEALTH, NULL } }, 2, NULL, 1500));
    ADD_SYSTEM(churn, .batch_size = 50, .writes = { TARGET, HIT });
    ADD_SYSTEM(freeze_some, .batch_size = 70, .with = { HEALTH });
    ADD_SYSTEM(add_up_hits, .reads = { HIT }, .writes = { SCORE });
    step(20);
    REQUIRE(lum_entity_count(world) > 1000 && ((const score *)lum_singleton_read(world, SCORE))->total);
    const uint64_t result = hash();
    stop_world();
    stop_pool();
    return result;
}

TEST(parallel_births_and_deaths_give_one_hash_whatever_the_timing)
{
    const uint64_t first = hash_after_churn(0);
    for (int round = 1; round < ALL_POOLS; round++)
        REQUIRE(hash_after_churn(round) == first);
}

static lum_status shout(lum_batch *batch)
{
    const health *healths = lum_batch_read(batch, HEALTH);
    lum_yield();
    return batch->tick == 1 ? lum_world_emit(world, HIT, &(hit){ .damage = healths->points }) : LUM_OK;
}

static lum_status listen(lum_batch *batch)
{
    size_t count;
    const hit *hits = lum_batch_events(batch, HIT, &count);
    for (size_t i = 0; i < count; i++)
        note((char)('0' + hits[i].damage));
    return note_letter(batch->data);
}

TEST_IN_WORLDS(each_reader_sees_each_event_once_in_the_order_of_batches)
{
    spawn_many(4);
    ADD_SYSTEM(listen, .name = "early", .data = as_data('e'), .reads = { HIT });
    ADD_SYSTEM(shout, .batch_size = 1, .reads = { HEALTH }, .writes = { HIT });
    ADD_SYSTEM(listen, .name = "late", .data = as_data('l'), .reads = { HIT });
    step(3);
    REQUIRE_TEXT(notes(), "e0123l0123elel");
}

static lum_status replace_each(lum_batch *batch)
{
    const health *healths = lum_batch_read(batch, HEALTH);
    for (size_t i = 0; i < batch->count; i++) {
        REQUIRE_OK(lum_entity_destroy(world, batch->entities[i]));
        spawn(healths[i].points + 10);
    }
    return LUM_OK;
}

TEST_IN_A_WORLD(query_on_the_main_thread_defers_its_changes_until_it_ends)
{
    spawn_many(3);
    REQUIRE_OK(lum_system_run(world, LUM_SYSTEM(.run = replace_each, .batch_size = 1, .reads = { HEALTH })));
    REQUIRE(strlen(all_points()) == 9 && strstr(all_points(), "10 ") && strstr(all_points(), "12 "));
}
