/* Entities, their handles and their names, and buffers. */
#include "world/fixture.h"

#include <stdlib.h>
#include <unistd.h>

TEST_IN_A_WORLD(values_survive_the_adding_and_removing_of_others)
{
    const lum_entity first = spawn(1), second = spawn(2), third = spawn(3);
    REQUIRE_OK(lum_entity_set(world, first, PLACE, &(place){ 4, 5 }));
    REQUIRE_OK(lum_entity_set(world, second, FROZEN, NULL));
    REQUIRE_OK(lum_entity_remove(world, first, HEALTH));
    REQUIRE_OK(lum_entity_remove(world, first, FROZEN));
    REQUIRE(!GET(health, first, HEALTH) && !lum_entity_has(world, first, HEALTH) &&
            lum_entity_has(world, second, FROZEN));
    REQUIRE_EQUAL(GET(place, first, PLACE)->y, 5);
    REQUIRE_EQUAL(GET(health, second, HEALTH)->points, 2);
    REQUIRE_EQUAL(GET(health, third, HEALTH)->points, 3);
}

TEST_IN_A_WORLD(value_may_be_copied_from_the_column_that_grows_to_take_it)
{
    lum_entity last = spawn(9);
    for (int i = 0; i < 100000; i++)
        last = LUM_SPAWN(world, { HEALTH, lum_entity_read(world, last, HEALTH) });
    REQUIRE_EQUAL(GET(health, last, HEALTH)->points, 9);
}

TEST_IN_A_WORLD(dead_entity_takes_no_changes)
{
    const lum_entity gone = spawn(1);
    REQUIRE_OK(lum_entity_destroy(world, gone));
    const lum_entity heir = spawn(2);
    REQUIRE_OK(lum_entity_destroy(world, gone));
    REQUIRE_FAILURE(lum_entity_set(world, gone, HEALTH, NULL), LUM_ERROR_NOT_FOUND, "is dead");
    REQUIRE_FAILURE(lum_entity_remove(world, nobody, HEALTH), LUM_ERROR_NOT_FOUND, "the zero handle");
    REQUIRE(!lum_entity_write(world, gone, HEALTH) && !lum_entity_alive(world, (lum_entity){ UINT64_MAX }));
    REQUIRE_EQUAL(GET(health, heir, HEALTH)->points, 2);
}

/* 40 slots go through more generations than a handle can count. */
TEST_IN_A_WORLD(old_handles_stay_dead_through_millions_of_births)
{
    lum_entity first[40], latest[40];
    REQUIRE_OK(lum_entity_create_many(world, NULL, 0, first, 40));
    REQUIRE_OK(lum_entity_destroy_many(world, first, 40));
    for (int round = 0; round < 70000; round++) {
        const lum_entity previous = round ? latest[round % 40] : nobody;
        REQUIRE_OK(lum_entity_create_many(world, NULL, 0, latest, 40));
        REQUIRE(!lum_entity_alive(world, previous));
        REQUIRE(!lum_entity_alive(world, first[round % 40]) && lum_entity_alive(world, latest[round % 40]));
        REQUIRE_OK(lum_entity_destroy_many(world, latest, 40));
    }
    REQUIRE_EQUAL(lum_entity_count(world), 0);
}

TEST_IN_A_WORLD(bulk_calls_agree_with_single_ones)
{
    health healths[200];
    lum_entity entities[200];
    const void *values[200];
    for (int i = 0; i < 200; i++)
        healths[i].points = i;
    REQUIRE_OK(lum_entity_create_many(world, (lum_part[]){ { HEALTH, healths }, { FROZEN, NULL } }, 2, entities, 200));
    REQUIRE_OK(lum_entity_destroy_many(world, entities + 50, 100));
    REQUIRE_OK(lum_entity_read_many(world, entities, 200, HEALTH, values));
    for (int i = 0; i < 200; i++)
        REQUIRE(i >= 50 && i < 150 ? !values[i] : ((const health *)values[i])->points == i);
}

TEST_IN_A_WORLD(bad_parts_are_refused_and_make_nothing)
{
    REQUIRE_REFUSAL(LUM_SPAWN(world, { HEALTH, NULL }, { HEALTH, NULL }).id, LUM_ERROR_INVALID, "health twice");
    REQUIRE_REFUSAL(LUM_SPAWN(world, { SCORE, NULL }).id, LUM_ERROR_INVALID, "not a singleton");
    REQUIRE_REFUSAL(LUM_SPAWN(world, { { 999 }, NULL }).id, LUM_ERROR_INVALID, "has not declared");
    REQUIRE_REFUSAL(LUM_SPAWN(world, { LUM_FAMILY, NULL }).id, LUM_ERROR_WRONG_PLACE, "use lum_entity_set_parent");
    REQUIRE_FAILURE(lum_entity_create_many(world, NULL, 0, NULL, SIZE_MAX), LUM_ERROR_LIMIT, "the limit");
    REQUIRE_EQUAL(lum_entity_count(world), 0);
}

TEST_IN_A_WORLD(name_finds_its_one_entity_for_as_long_as_it_has_it)
{
    const lum_entity first = spawn(1), second = spawn(2);
    REQUIRE_OK(lum_entity_set_name(world, first, "Zoë"));
    REQUIRE_FAILURE(lum_entity_set_name(world, second, "Zoë"), LUM_ERROR_INVALID, "already named \"Zoë\"");
    REQUIRE_EQUAL(lum_entity_find(world, "Zoë").id, first.id);
    REQUIRE_OK(lum_entity_set_name(world, first, "other"));
    REQUIRE_EQUAL(lum_entity_find(world, "Zoë").id, 0);
    REQUIRE_OK(lum_entity_destroy(world, first));
    REQUIRE_OK(lum_entity_set_name(world, second, "other"));
    REQUIRE_EQUAL(lum_entity_find(world, "other").id, second.id);
    REQUIRE_OK(lum_entity_set_name(world, second, NULL));
    REQUIRE_EQUAL(lum_entity_find(world, "other").id, 0);

    char name[65] = "";
    REQUIRE_FAILURE(lum_entity_set_name(world, second, memset(name, 'a', 64)), LUM_ERROR_LIMIT, "1 to 63 bytes");
    for (int i = 0; i < 20000; i++) {
        snprintf(name, sizeof name, "guard %d", i);
        REQUIRE_OK(lum_entity_set_name(world, spawn(i), name));
    }
    REQUIRE_EQUAL(GET(health, lum_entity_find(world, "guard 12345"), HEALTH)->points, 12345);
}

TEST_IN_A_WORLD(buffer_keeps_its_elements_as_it_is_resized)
{
    const lum_buffer bag = lum_buffer_create(world, ITEM, 2, nobody);
    size_t count;
    ((item *)lum_buffer_write(world, bag, ITEM, NULL))[1].weight = 7;
    REQUIRE_OK(lum_buffer_resize(world, bag, ITEM, 100000));
    const item *items = lum_buffer_read(world, bag, ITEM, &count);
    REQUIRE(count == 100000 && items[1].weight == 7 && (uintptr_t)items % 64 == 0);
    REQUIRE_OK(lum_buffer_resize(world, bag, ITEM, 1));
    REQUIRE_OK(lum_buffer_resize(world, bag, ITEM, 2));
    REQUIRE_EQUAL(((const item *)lum_buffer_read(world, bag, ITEM, NULL))[1].weight, 0);

    REQUIRE_FAILURE(lum_buffer_resize(world, bag, ITEM, SIZE_MAX), LUM_ERROR_LIMIT, "1 GiB");
    REQUIRE_REFUSAL(lum_buffer_read(world, bag, LUM_BYTES, NULL), LUM_ERROR_NOT_FOUND, "is not of lum_bytes");
    REQUIRE_OK(lum_buffer_destroy(world, bag, ITEM));
    REQUIRE(lum_buffer_create(world, ITEM, 2, nobody).id);
    REQUIRE_REFUSAL(lum_buffer_read(world, bag, ITEM, &count), LUM_ERROR_NOT_FOUND, "has been destroyed");
}

TEST_IN_A_WORLD(buffer_goes_at_the_end_of_the_tick_in_which_its_owner_dies)
{
    const lum_entity owner = spawn(1);
    const lum_buffer owned = lum_buffer_create(world, ITEM, 1, owner),
                     unowned = lum_buffer_create(world, ITEM, 1, nobody);
    step(1);
    REQUIRE_OK(lum_entity_destroy(world, owner));
    REQUIRE(lum_buffer_read(world, owned, ITEM, NULL));
    step(1);
    REQUIRE(!lum_buffer_read(world, owned, ITEM, NULL) && lum_buffer_read(world, unowned, ITEM, NULL));
}

/* A sanitizer's shadow memory would be counted too. */
#if !LUM_ASAN && !LUM_TSAN
static size_t resident_bytes(void)
{
    return strtoul(strchr(contents_of("/proc/self/statm"), ' '), NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

TEST_IN_A_WORLD(entity_costs_its_components_and_at_most_32_bytes_more)
{
    const size_t count = 1000000, before = resident_bytes();
    for (size_t i = 0; i < count; i++)
        REQUIRE(LUM_SPAWN(world, { PLACE, NULL }, { HEALTH, NULL }).id);
    const size_t each = (resident_bytes() - before) / count;
    REQUIRE(each >= sizeof(place) + sizeof(health) && each <= sizeof(place) + sizeof(health) + 32);
}
#endif

static lum_component effect(unsigned number)
{
    char name[24];
    snprintf(name, sizeof name, "effect %u", number);
    return LUM_TAG(world, name);
}

static lum_status heal(lum_batch *batch)
{
    health *healths = lum_batch_write(batch, HEALTH);
    for (size_t i = 0; i < batch->count; i++)
        healths[i].points++;
    return LUM_OK;
}

/* A Gray code: each number differs from the last in one effect. */
static void go_through_sets(lum_entity entity, const lum_component *effects, unsigned first, unsigned end)
{
    for (unsigned set = first; set < end; set++) {
        const lum_component changed = effects[__builtin_ctz(set)];
        REQUIRE_OK(lum_entity_has(world, entity, changed) ? lum_entity_remove(world, entity, changed)
                                                          : lum_entity_set(world, entity, changed, NULL));
        if (set % 64 == 0)
            step(1);
    }
}

TEST_IN_A_WORLD(entity_goes_through_more_sets_of_components_than_there_can_be_tables)
{
    lum_component effects[16];
    for (unsigned i = 0; i < 16; i++)
        effects[i] = effect(i);
    ADD_SYSTEM(heal, .writes = { HEALTH });
    const lum_entity bystander = spawn(0), victim = spawn(0);
    go_through_sets(victim, effects, 1, 20000);
    lum_snapshot *halfway = lum_snapshot_create(world);
    go_through_sets(victim, effects, 20000, 40001);
    REQUIRE_EQUAL(GET(health, victim, HEALTH)->points, 40000 / 64);
    REQUIRE_EQUAL(GET(health, bystander, HEALTH)->points, 40000 / 64);

    const uint64_t straight = hash();
    REQUIRE_OK(lum_snapshot_restore(halfway, world));
    go_through_sets(victim, effects, 20000, 40001);
    REQUIRE_EQUAL(hash(), straight);
    lum_snapshot_destroy(halfway);
}

TEST_IN_A_WORLD(limit_of_tables_counts_only_those_that_are_in_use)
{
    lum_part parts[15];
    lum_component effects[15];
    lum_entity last = nobody, made;
    for (unsigned i = 0; i < 15; i++)
        effects[i] = effect(i);
    size_t count;
    unsigned set = 0;
    do {
        count = 0;
        set++;
        for (unsigned i = 0; i < 15; i++)
            if (set >> i & 1)
                parts[count++] = (lum_part){ effects[i], NULL };
    } while ((made = lum_entity_create_with(world, parts, count)).id && (last = made).id);
    REQUIRE_FAILURE(lum_error_status(), LUM_ERROR_LIMIT, "16384 different sets");
    REQUIRE_EQUAL(set, 16384);
    REQUIRE_OK(lum_entity_destroy(world, last));
    REQUIRE(lum_entity_create_with(world, parts, count).id);
}
