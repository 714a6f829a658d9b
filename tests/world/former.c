/* Types and fields that have been renamed. */
#include "world/fixture.h"

static lum_entity saved;

static lum_snapshot *save_under_old_names(void)
{
    typedef struct {
        int16_t amount, kind;
    } stack;
    typedef struct {
        stack slots[2];
        lum_buffer notes;
    } bag;
    typedef struct {
        uint8_t value;
    } letter;
    world = lum_world_create(NULL);
    const lum_component STACK = LUM_COMPONENT(world, stack, LUM_FIELD(stack, amount), LUM_FIELD(stack, kind));
    const lum_component BAG = LUM_COMPONENT(world, bag, LUM_FIELD_STRUCT(bag, slots, STACK), LUM_FIELD(bag, notes));
    const lum_buffer notes =
        lum_buffer_create(world, LUM_BUFFER_TYPE(world, letter, LUM_FIELD(letter, value)), 5, nobody);
    saved = LUM_SPAWN(world, { BAG, &(bag){ { { 1, 2 }, { 3, 4 } }, notes } }, { LUM_TAG(world, "cursed"), NULL });
    LUM_SPAWN(world, { STACK, NULL });
    lum_snapshot *snapshot = lum_snapshot_create(world);
    lum_world_destroy(world);
    world = lum_world_create(NULL);
    return snapshot;
}

typedef struct pile {
    int32_t count, kind;
} pile;

typedef struct rucksack {
    float weight;
    pile pockets[2];
    lum_buffer notes;
} rucksack;

#define PILE_FIELDS LUM_FIELD(pile, count), LUM_FIELD(pile, kind)

TEST(save_loads_after_a_type_a_buffer_type_a_field_and_a_field_within_that_are_renamed)
{
    typedef struct {
        uint8_t value;
    } rune;
    lum_snapshot *snapshot = save_under_old_names();
    const lum_component PILE = LUM_COMPONENT(world, pile, PILE_FIELDS, LUM_FORMER_NAME("stack"),
                                             LUM_FORMER_FIELD(count, "number"), LUM_FORMER_FIELD(count, "amount"));
    const lum_component RUCKSACK =
        LUM_COMPONENT(world, rucksack, LUM_FORMER_NAME("sack"), LUM_FORMER_NAME("bag"), LUM_FIELD(rucksack, weight),
                      LUM_FIELD_STRUCT(rucksack, pockets, PILE), LUM_FORMER_FIELD(pockets, "slots"),
                      LUM_FIELD(rucksack, notes), LUM_INITIAL(&(rucksack){ .weight = 1.5f, .pockets[1].kind = 9 }));
    const lum_component RUNE = LUM_BUFFER_TYPE(world, rune, LUM_FIELD(rune, value), LUM_FORMER_NAME("letter"));
    const lum_component CURSED = LUM_TAG(world, "cursed");
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    lum_snapshot_destroy(snapshot);

    /* Its components are in another order now, which the next save has to get right too. */
    REQUIRE_OK(lum_snapshot_restore(snapshot = lum_snapshot_create(world), world));
    const rucksack *now = GET(rucksack, saved, RUCKSACK);
    size_t count;
    REQUIRE(now->weight == 1.5f && now->pockets[0].count == 1 && now->pockets[1].count == 3 &&
            now->pockets[1].kind == 4);
    REQUIRE(lum_buffer_read(world, now->notes, RUNE, &count) && count == 5 && lum_entity_has(world, saved, CURSED));
    REQUIRE(!lum_buffer_read(world, now->notes, LUM_BYTES, &count));
    lum_snapshot_destroy(snapshot);
    lum_world_destroy(world);
}

TEST(former_name_that_makes_no_sense_is_refused)
{
    lum_snapshot *snapshot = save_under_old_names();
    REQUIRE(!LUM_COMPONENT(world, pile, PILE_FIELDS, LUM_FORMER_FIELD(cuont, "amount")).id);
    REQUIRE_CONTAINS(lum_error_message(), "pile has no saved field cuont");
    REQUIRE(!LUM_COMPONENT(world, pile, PILE_FIELDS, LUM_FORMER_FIELD(count, "kind")).id);
    REQUIRE_CONTAINS(lum_error_message(), "pile.count cannot have been called kind, since another field still is");
    REQUIRE(LUM_COMPONENT(world, pile, PILE_FIELDS, LUM_FORMER_NAME("stack"), LUM_FORMER_NAME("bag")).id);
    REQUIRE_FAILURE(lum_snapshot_restore(snapshot, world), LUM_ERROR_INVALID,
                    "both pile and what that was formerly called");
    lum_snapshot_destroy(snapshot);
    lum_world_destroy(world);
}
