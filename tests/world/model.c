/* Random changes, made to the world and to a naive model of it. They come from the main thread or, deferred, from a
 * system; now and then both go back to a snapshot. */
#include "world/fixture.h"

#include <stdlib.h>

enum {
    MAX_RECORDS = 400,
    NONE = -1,
    PARTS = 3,
};

typedef struct record {
    lum_entity entity;
    bool alive, has[PARTS];
    int32_t values[PARTS];
    int parent, name;
} record;

typedef struct model {
    record records[MAX_RECORDS];
    int count;
} model;

static model now;
static lum_random dice;
static lum_component parts[PARTS];

static int roll(int sides)
{
    return (int)lum_random_index(&dice, (uint32_t)sides);
}

static bool descends(int index, int ancestor)
{
    while (index != NONE && index != ancestor)
        index = now.records[index].parent;
    return index == ancestor;
}

static int holder_of(int name)
{
    for (int i = 0; i < now.count; i++)
        if (now.records[i].alive && now.records[i].name == name)
            return i;
    return NONE;
}

static void create(void)
{
    record *made = &now.records[now.count++];
    lum_part given[PARTS];
    size_t count = 0;
    *made = (record){ .alive = true, .parent = NONE, .name = NONE };
    for (int part = 0; part < PARTS; part++) {
        made->values[part] = roll(1000);
        if ((made->has[part] = roll(2)))
            given[count++] = (lum_part){ parts[part], &made->values[part] };
    }
    REQUIRE((made->entity = lum_entity_create_with(world, given, count)).id);
}

/* A deferred change reports nothing to its caller, so one that would be refused is left out there. */
static void change(bool deferred)
{
    const int index = roll(now.count), other = roll(now.count), part = roll(PARTS), name = roll(26);
    record *subject = &now.records[index];
    const lum_status expected = subject->alive || deferred ? LUM_OK : LUM_ERROR_NOT_FOUND;
    switch (roll(9)) {
    case 0:
        REQUIRE_OK(lum_entity_destroy(world, subject->entity));
        for (int i = 0; i < now.count; i++)
            now.records[i].alive &= !descends(i, index);
        break;
    case 1:
    case 2:
        subject->has[part] = false;
        REQUIRE_STATUS(lum_entity_remove(world, subject->entity, parts[part]), expected);
        break;
    case 3:
        if (!subject->alive || !now.records[other].alive || (deferred && descends(other, index)))
            break;
        REQUIRE_EQUAL(lum_entity_set_parent(world, subject->entity, now.records[other].entity) != LUM_OK,
                      descends(other, index));
        subject->parent = descends(other, index) ? subject->parent : other;
        break;
    case 4:
        if (holder_of(name) == NONE) {
            subject->name = name;
            REQUIRE_STATUS(lum_entity_set_name(world, subject->entity, (char[]){ (char)('a' + name), 0 }), expected);
        }
        break;
    default:
        subject->has[part] = true;
        subject->values[part] = roll(1000);
        REQUIRE_STATUS(lum_entity_set(world, subject->entity, parts[part], &subject->values[part]), expected);
    }
}

static void act(bool deferred)
{
    for (int left = roll(20); left; left--) {
        if (!now.count || (now.count < MAX_RECORDS && roll(4) == 0))
            create();
        else
            change(deferred);
    }
}

static lum_status act_in_system(lum_batch *batch)
{
    (void)batch;
    act(true);
    return LUM_OK;
}

/* Swaps provisional handles for lasting ones, which is what storing one in the world does. */
static void settle_handles(void)
{
    const lum_entity scribe = lum_entity_create(world);
    for (int i = 0; i < now.count; i++) {
        REQUIRE_OK(lum_entity_set(world, scribe, TARGET, &now.records[i].entity));
        now.records[i].entity = GET(target, scribe, TARGET)->entity;
    }
    REQUIRE_OK(lum_entity_destroy(world, scribe));
}

static lum_status add_up(lum_batch *batch)
{
    const int32_t *values = lum_batch_read(batch, parts[0]);
    for (size_t i = 0; i < batch->count; i++)
        *(int64_t *)batch->data -= values[i] + 1;
    return LUM_OK;
}

static void compare_record(const record *expected)
{
    REQUIRE_EQUAL(lum_entity_alive(world, expected->entity), expected->alive);
    for (int part = 0; part < PARTS; part++) {
        const int32_t *value = lum_entity_read(world, expected->entity, parts[part]);
        REQUIRE(expected->alive && expected->has[part] ? value && *value == expected->values[part] : !value);
    }
    const lum_family *family = lum_entity_read(world, expected->entity, LUM_FAMILY);
    REQUIRE_EQUAL(family ? family->parent.id : 0,
                  expected->alive && expected->parent != NONE ? now.records[expected->parent].entity.id : 0);
}

static void compare(void)
{
    size_t alive = 0;
    int64_t sum = 0;
    for (const record *next = now.records; next < now.records + now.count; next++) {
        compare_record(next);
        alive += next->alive;
        sum += next->alive && next->has[0] && next->has[1] && !next->has[2] ? next->values[0] + 1 : 0;
    }
    REQUIRE_OK(lum_system_run(world, LUM_SYSTEM(.run = add_up, .data = &sum, .reads = { parts[0] },
                                                .with = { parts[1] }, .without = { parts[2] })));
    REQUIRE(sum == 0 && lum_entity_count(world) == alive);
    for (int name = 0; name < 26; name++)
        REQUIRE_EQUAL(lum_entity_find(world, (char[]){ (char)('a' + name), 0 }).id,
                      holder_of(name) == NONE ? 0 : now.records[holder_of(name)].entity.id);
}

static void play(uint64_t seed)
{
    static model then;
    lum_snapshot *snapshot = NULL;
    const lum_field field = { .name = "value", .size = 4, .type = LUM_TYPE_INT32 };
    dice.state = seed;
    now.count = 0;
    start_world(0);
    for (int part = 0; part < PARTS; part++)
        parts[part] = lum_component_declare(
            world, LUM_DESC(lum_component_desc, .name = (char[]){ (char)('p' + part), 0 }, .value_size = 4,
                            .value_alignment = 4, .fields = &field, .field_count = 1, .field_size = sizeof field));
    ADD_SYSTEM(act_in_system);
    for (int round = 0; round < 100; round++) {
        act(false);
        step(1);
        settle_handles();
        if (roll(10) == 0) {
            lum_snapshot_destroy(snapshot);
            REQUIRE(snapshot = lum_snapshot_create(world));
            then = now;
        } else if (snapshot && roll(20) == 0) {
            REQUIRE_OK(lum_snapshot_restore(snapshot, world));
            now = then;
        }
        compare();
    }
    lum_snapshot_destroy(snapshot);
    stop_world();
}

TEST_EACH(world_agrees_with_a_naive_model, 4)
{
    const char *seed = getenv("LUMINA_TEST_SEED");
    for (int i = 0; i < 5; i++)
        play((seed ? strtoull(seed, NULL, 0) : 0) + (uint64_t)(_i * 5 + i));
}
