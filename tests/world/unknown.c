/* A newer build's types and fields, on their way through an older build. */
#include "world/fixture.h"

#include "world/snapshot.h"

#include <stdlib.h>

static lum_entity heroes[3];
static lum_buffer bag, map;
static lum_component HERO, PURSE, BLESSED, REALM, SEASON, LOOT, TILE, DECREE;

typedef struct hero {
    int32_t health, mana;
    lum_entity pet;
} hero;

typedef struct purse {
    int64_t gold;
} purse;

typedef struct realm {
    int32_t age, tax;
} realm;

typedef struct loot {
    uint16_t kind, charm;
} loot;

typedef purse season, tile, decree;

static void declare_new(void)
{
    HERO = LUM_COMPONENT(world, hero, LUM_FIELD(hero, health), LUM_FIELD(hero, mana), LUM_FIELD(hero, pet),
                         LUM_INITIAL(&(hero){ .mana = -1 }));
    PURSE = LUM_COMPONENT(world, purse, LUM_FIELD(purse, gold));
    BLESSED = LUM_TAG(world, "blessed");
    REALM = LUM_SINGLETON(world, realm, LUM_FIELD(realm, age), LUM_FIELD(realm, tax));
    SEASON = LUM_SINGLETON(world, season, LUM_FIELD(season, gold));
    LOOT = LUM_BUFFER_TYPE(world, loot, LUM_FIELD(loot, kind), LUM_FIELD(loot, charm));
    TILE = LUM_BUFFER_TYPE(world, tile, LUM_FIELD(tile, gold));
    DECREE = LUM_EVENT_TYPE(world, decree, LUM_FIELD(decree, gold));
    ADD_SYSTEM(idle, .reads = { DECREE });
}

static void declare_old(void)
{
    typedef struct {
        int32_t health;
    } hero;
    typedef struct {
        int32_t age;
    } realm;
    typedef struct {
        uint16_t kind;
    } loot;
    HERO = LUM_COMPONENT(world, hero, LUM_FIELD(hero, health));
    REALM = LUM_SINGLETON(world, realm, LUM_FIELD(realm, age));
    LOOT = LUM_BUFFER_TYPE(world, loot, LUM_FIELD(loot, kind));
}

static void populate(void)
{
    declare_new();
    for (int i = 0; i < 3; i++)
        heroes[i] = LUM_SPAWN(world, { HERO, &(hero){ 10 + i, 20 + i, heroes[0] } }, { PURSE, &(purse){ 500 + i } });
    REQUIRE_OK(lum_entity_set(world, heroes[2], BLESSED, NULL));
    *(realm *)lum_singleton_write(world, REALM) = (realm){ 1, 15 };
    *(season *)lum_singleton_write(world, SEASON) = (season){ 4 };
    ((loot *)lum_buffer_write(world, bag = lum_buffer_create(world, LOOT, 2, nobody), LOOT, NULL))[1] = (loot){ 3, 9 };
    ((tile *)lum_buffer_write(world, map = lum_buffer_create(world, TILE, 5, heroes[0]), TILE, NULL))[4].gold = 8;
    REQUIRE_OK(lum_world_emit(world, DECREE, &(decree){ 6 }));
}

static void switch_to(void (*declare)(void))
{
    change_build();
    if (declare)
        declare();
    REQUIRE_OK(carry_on());
}

static size_t save_size(void)
{
    lum_snapshot *snapshot = lum_snapshot_create(world);
    const size_t size = snapshot->bytes.length;
    lum_snapshot_destroy(snapshot);
    return size;
}

TEST_ACROSS_BUILDS(world_is_the_same_after_any_number_of_older_builds_and_its_saves_do_not_grow)
{
    populate();
    const uint64_t before = hash();
    const size_t size = save_size();
    void (*const builds[])(void) = { declare_old, declare_old, NULL, declare_old, NULL, NULL, declare_old };
    for (size_t count = 1; count <= LUM_COUNT_OF(builds); count++) {
        for (size_t i = 0; i < count; i++) {
            switch_to(builds[i]);
            REQUIRE(!world->store.is_migrated);
        }
        switch_to(declare_new);
        REQUIRE_EQUAL(hash(), before);
        REQUIRE(save_size() == size && !world->store.unknown.length);
    }
}

TEST_ACROSS_BUILDS(what_the_older_build_has_done_stands_beside_what_it_has_not_known)
{
    populate();
    switch_to(declare_old);
    *(int32_t *)lum_entity_write(world, heroes[0], HERO) = 99;
    *(int32_t *)lum_singleton_write(world, REALM) = 2;
    REQUIRE_OK(lum_entity_destroy(world, heroes[1]));
    const lum_entity newcomer = LUM_SPAWN(world, { HERO, NULL });
    REQUIRE_EQUAL((uint32_t)newcomer.id, (uint32_t)heroes[1].id);
    REQUIRE_OK(lum_entity_remove(world, heroes[2], HERO));
    REQUIRE_OK(lum_entity_set(world, heroes[2], HERO, NULL));
    REQUIRE_OK(lum_buffer_resize(world, bag, LOOT, 3));
    step(2);

    switch_to(declare_new);
    REQUIRE(GET(hero, heroes[0], HERO)->health == 99 && GET(hero, heroes[0], HERO)->mana == 20);
    REQUIRE(GET(hero, newcomer, HERO)->mana == -1 && !lum_entity_has(world, newcomer, PURSE));
    REQUIRE(GET(hero, heroes[2], HERO)->mana == -1 && GET(purse, heroes[2], PURSE)->gold == 502);
    REQUIRE(lum_entity_has(world, heroes[2], BLESSED) && !lum_entity_has(world, heroes[0], BLESSED));
    const realm *own = lum_singleton_read(world, REALM);
    const loot *items = lum_buffer_read(world, bag, LOOT, NULL);
    REQUIRE(own->age == 2 && own->tax == 15 && items[1].charm == 9 && items[2].charm == 0);
    REQUIRE_EQUAL(((const tile *)lum_buffer_read(world, map, TILE, NULL))[4].gold, 8);
}

TEST_ACROSS_BUILDS(new_element_of_a_buffer_gets_no_unknown_field_of_one_that_was_there_before)
{
    populate();
    switch_to(declare_old);
    REQUIRE(lum_buffer_resize(world, bag, LOOT, 1) == LUM_OK && lum_buffer_resize(world, bag, LOOT, 2) == LUM_OK);
    switch_to(declare_new);
    REQUIRE_EQUAL(((const loot *)lum_buffer_read(world, bag, LOOT, NULL))[1].charm, 0);
}

TEST_ACROSS_BUILDS(unknown_values_have_no_effect_on_the_hash)
{
    declare_old();
    LUM_SPAWN(world, { HERO, NULL });
    const uint64_t plain = hash();
    switch_to(declare_new);
    switch_to(declare_old);
    REQUIRE(world->store.unknown.length && hash() == plain);
}

static void declare_without_mana_or_purse(void)
{
    typedef struct {
        int32_t health;
        lum_entity pet;
    } hero;
    LUM_COMPONENT(world, hero, LUM_FIELD(hero, health), LUM_FIELD(hero, pet), LUM_REMOVED_FIELD("mana"));
    REQUIRE(LUM_REMOVED_TYPE(world, "purse").id && LUM_REMOVED_TYPE(world, "tile").id);
}

TEST_ACROSS_BUILDS(type_or_field_that_the_game_says_is_removed_is_dropped_and_that_counts_as_a_migration)
{
    populate();
    switch_to(declare_old);
    switch_to(declare_without_mana_or_purse);
    REQUIRE(world->store.is_migrated);
    switch_to(declare_new);
    REQUIRE(GET(hero, heroes[2], HERO)->mana == -1 && GET(hero, heroes[2], HERO)->pet.id == heroes[0].id);
    REQUIRE(!lum_entity_has(world, heroes[2], PURSE) && lum_entity_has(world, heroes[2], BLESSED));
    REQUIRE(!lum_buffer_read(world, map, TILE, NULL));
}

typedef struct champion {
    int32_t vigour, spirit;
} champion;

static void declare_renamed(void)
{
    HERO = LUM_COMPONENT(world, champion, LUM_FIELD(champion, vigour), LUM_FIELD(champion, spirit),
                         LUM_FORMER_NAME("hero"), LUM_FORMER_FIELD(vigour, "health"), LUM_FORMER_FIELD(spirit, "mana"));
}

TEST_ACROSS_BUILDS(older_build_finds_its_values_under_the_names_that_a_newer_one_has_given_them)
{
    populate();
    switch_to(declare_renamed);
    ((champion *)lum_entity_write(world, heroes[1], HERO))->vigour = 50;
    switch_to(declare_old);
    int32_t *health = lum_entity_write(world, heroes[1], HERO);
    REQUIRE_EQUAL((*health)++, 50);
    switch_to(declare_renamed);
    REQUIRE(GET(champion, heroes[1], HERO)->vigour == 51 && GET(champion, heroes[1], HERO)->spirit == 21);
}

static lum_status add_mana(void *value, const lum_saved_value *old)
{
    int32_t mana = 0;
    const lum_status status = LUM_SAVED_READ(old, "mana", mana);
    *(int32_t *)value += mana;
    return status;
}

TEST_ACROSS_BUILDS(migration_function_sees_a_field_that_has_been_through_an_older_build)
{
    typedef struct {
        int32_t health;
    } hero;
    populate();
    switch_to(declare_old);
    change_build();
    HERO = LUM_COMPONENT(world, hero, LUM_FIELD(hero, health), LUM_MIGRATE(1, add_mana));
    REQUIRE_OK(carry_on());
    REQUIRE_EQUAL(GET(hero, heroes[1], HERO)->health, 11 + 21);
}

TEST_ACROSS_BUILDS(unknown_value_whose_name_now_means_something_else_blocks_no_load_and_is_not_lost)
{
    typedef struct {
        int32_t health;
        char mana[4];
    } hero;
    populate();
    switch_to(declare_old);
    change_build();
    HERO = LUM_COMPONENT(world, hero, LUM_FIELD(hero, health), LUM_FIELD(hero, mana));
    LUM_SINGLETON(world, purse, LUM_FIELD(purse, gold));
    REQUIRE_OK(carry_on());
    REQUIRE_TEXT(GET(hero, heroes[1], HERO)->mana, "");
    switch_to(declare_old);
    switch_to(declare_new);
    REQUIRE(GET(struct hero, heroes[1], HERO)->mana == 21 && GET(purse, heroes[1], PURSE)->gold == 501);
}

TEST_ACROSS_BUILDS(type_that_is_declared_only_after_each_load_does_not_pile_up)
{
    size_t sizes[4];
    for (size_t i = 0; i < 4; i++) {
        LUM_SINGLETON(world, season, LUM_FIELD(season, gold));
        sizes[i] = save_size();
        switch_to(NULL);
    }
    REQUIRE_EQUAL(sizes[3], sizes[1]);
}

TEST_ACROSS_BUILDS(no_flipped_byte_in_a_save_with_unknown_values_harms_the_world)
{
    populate();
    switch_to(declare_old);
    lum_snapshot *good = lum_snapshot_create(world);
    switch_to(declare_new);
    REQUIRE_OK(lum_log_set_levels("error"));
    const uint64_t before = hash();
    char *state = (char *)good->state.next;
    for (size_t at = 0; at < good->state.left; at++) {
        state[at] ^= (char)(1 << at % 8);
        const bool is_restored = lum_snapshot_restore(good, world) == LUM_OK;
        state[at] ^= (char)(1 << at % 8);
        if (is_restored) {
            lum_snapshot *again = lum_snapshot_create(world);
            REQUIRE_OK(lum_snapshot_restore(again, world));
            lum_snapshot_destroy(again);
            REQUIRE_OK(lum_snapshot_restore(good, world));
        }
        REQUIRE_EQUAL(hash(), before);
    }
    lum_snapshot_destroy(good);
}
