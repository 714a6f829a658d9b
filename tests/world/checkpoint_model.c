/* Random changes of every kind, among random checkpoints, wrong guesses and rewinds. At each tick the world must have
 * the snapshot that it had in a straight run, byte for byte. */
#include "world/fixture.h"

#include "world/checkpoint.h"
#include "world/snapshot.h"

enum {
    TICKS = 40,
    MOVES = 160,
    TAGS = 10, /* enough sets of them that tables are freed */
    BAGS = 6,
    NAMES = 40,
};

typedef struct inventory {
    lum_buffer bags[BAGS];
} inventory;

typedef struct cached {
    void *pointer;
    int32_t value;
} cached;

static lum_component tags[TAGS], INVENTORY, CACHED;
static lum_random dice;

static uint32_t roll(size_t sides)
{
    return lum_random_index(&dice, (uint32_t)sides);
}

static lum_entity anyone(void)
{
    const size_t count = lum_entity_count(world);
    return count ? lum_store_entity_at(&world->store, roll(count)) : spawn(0);
}

static const char *any_name(void)
{
    static char name[16];
    snprintf(name, sizeof name, "n%u", roll(NAMES));
    return name;
}

static void toggle(lum_entity entity, lum_component component)
{
    REQUIRE_OK(lum_entity_has(world, entity, component) ? lum_entity_remove(world, entity, component)
                                                        : lum_entity_set(world, entity, component, NULL));
}

static void change_entities(void)
{
    const lum_entity entity = anyone();
    const char *name = any_name();
    switch (roll(9)) {
    case 0:
        REQUIRE_OK(lum_entity_create_many(world, &(lum_part){ HEALTH, NULL }, 1, NULL, roll(700)));
        break;
    case 1:
        for (uint32_t left = roll(500); left; left--)
            REQUIRE_OK(lum_entity_destroy(world, anyone()));
        break;
    case 2:
        for (uint32_t left = roll(200); left; left--)
            toggle(entity, tags[roll(TAGS)]);
        break;
    case 3:
        REQUIRE_OK(lum_entity_set(world, entity, HEALTH, &(health){ (int32_t)roll(100) }));
        break;
    case 4:
        if (lum_entity_find(world, name).id)
            REQUIRE_OK(lum_entity_set_name(world, lum_entity_find(world, name), NULL));
        REQUIRE_OK(lum_entity_set_name(world, entity, name));
        break;
    case 5:
        REQUIRE_OK(lum_entity_set_parent(world, LUM_SPAWN(world, { LUM_TRANSFORM, &LUM_TRANSFORM_IDENTITY }), entity));
        break;
    case 6:
        REQUIRE_OK(lum_entity_set(world, entity, CACHED, &(cached){ &dice, (int32_t)roll(100) }));
        break;
    case 7:
        if (lum_entity_has(world, entity, HEALTH))
            ((health *)lum_entity_write(world, entity, HEALTH))->points++;
        break;
    default:
        toggle(entity, TARGET);
    }
}

static void change_buffer(void)
{
    lum_buffer *bag = &((inventory *)lum_singleton_write(world, INVENTORY))->bags[roll(BAGS)];
    size_t count;
    if (!lum_buffer_read(world, *bag, ITEM, &count)) {
        *bag = lum_buffer_create(world, ITEM, roll(1500), roll(2) ? anyone() : nobody);
    } else if (!roll(6)) {
        REQUIRE_OK(lum_buffer_destroy(world, *bag, ITEM));
    } else if (!count || !roll(3)) {
        REQUIRE_OK(lum_buffer_resize(world, *bag, ITEM, roll(1500)));
    } else if (!roll(4)) {
        item *items = lum_buffer_write(world, *bag, ITEM, NULL);
        items[roll(count)].weight++;
    } else {
        const size_t first = roll(count), length = 1 + roll(count - first);
        item *items = lum_buffer_write_range(world, *bag, ITEM, first, length);
        items[0].weight++;
        items[length - 1].weight++;
    }
}

static void play_tick(uint64_t seed)
{
    dice = (lum_random){ seed };
    for (uint32_t left = roll(10); left; left--)
        (roll(3) ? change_entities : change_buffer)();
    if (!roll(3))
        REQUIRE_OK(lum_world_emit(world, HIT, &(hit){ anyone(), 3 }));
    if (!roll(10))
        REQUIRE_OK(lum_world_set_time_scale(world, 1 + roll(3)));
    if (!roll(50))
        REQUIRE_OK(lum_world_change_level(world, 1));
    step(1);
}

static lum_status hear_hits(lum_batch *batch)
{
    size_t count;
    const hit *hits = lum_batch_events(batch, HIT, &count);
    for (size_t i = 0; i < count; i++)
        ((score *)lum_singleton_write(world, SCORE))->total += (uint64_t)hits[i].damage;
    return LUM_OK;
}

static lum_status count_changes(lum_batch *batch)
{
    ((score *)lum_singleton_write(world, SCORE))->total += batch->count;
    return LUM_OK;
}

/* It stores a provisional handle, and leaves an event for the next tick. */
static lum_status shoot(lum_batch *batch)
{
    if (batch->tick % 3)
        return LUM_OK;
    target *targets = lum_batch_write(batch, TARGET);
    targets[0].entity = LUM_SPAWN(world, { PLACE, NULL });
    return lum_world_emit(world, HIT, &(hit){ targets[0].entity, 1 });
}

static void declare(void)
{
    for (int i = 0; i < TAGS; i++) {
        const char name[] = { 't', (char)('0' + i), '\0' };
        tags[i] = LUM_TAG(world, name);
    }
    INVENTORY = LUM_SINGLETON(world, inventory, LUM_FIELD(inventory, bags));
    CACHED = LUM_COMPONENT(world, cached, LUM_FIELD_TRANSIENT(cached, pointer), LUM_FIELD(cached, value));
    ADD_SYSTEM(hear_hits, .reads = { HIT }, .writes = { SCORE });
    ADD_SYSTEM(count_changes, .changed = { HEALTH }, .writes = { SCORE });
    ADD_SYSTEM(shoot, .writes = { TARGET, HIT });
}

/* Finding by name goes through an index that no snapshot holds. */
typedef struct observation {
    lum_snapshot *snapshot;
    lum_entity named[NAMES];
} observation;

static observation observe(void)
{
    observation seen = { .snapshot = lum_snapshot_create(world) };
    REQUIRE(seen.snapshot);
    for (int i = 0; i < NAMES; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        seen.named[i] = lum_entity_find(world, name);
    }
    return seen;
}

static void require_same(const observation *straight)
{
    const observation now = observe();
    const lum_vector *bytes = &now.snapshot->bytes, *expected = &straight->snapshot->bytes;
    REQUIRE(bytes->length == expected->length && memcmp(bytes->bytes, expected->bytes, bytes->length) == 0);
    REQUIRE(memcmp(now.named, straight->named, sizeof now.named) == 0);
    lum_snapshot_destroy(now.snapshot);
}

static void guess_wrongly(lum_random *moves, const observation *straight)
{
    for (uint32_t left = lum_random_index(moves, 4); left; left--) {
        play_tick(lum_random_bits(moves));
        if (!lum_random_index(moves, 3))
            lum_world_checkpoint_destroy(lum_world_checkpoint_create(world));
        if (!lum_random_index(moves, 20))
            REQUIRE_OK(lum_snapshot_restore(straight[lum_random_index(moves, TICKS)].snapshot, world));
    }
}

static void wander(uint64_t seed, const observation *straight)
{
    lum_world_checkpoint *kept[TICKS + 1] = { lum_world_checkpoint_create(world) };
    lum_random moves = { seed };
    for (uint32_t move = 0, tick = 0; move < MOVES; move++) {
        if (tick == TICKS || !lum_random_index(&moves, 5)) {
            guess_wrongly(&moves, straight);
            for (tick = lum_random_index(&moves, 2) ? TICKS : lum_random_index(&moves, TICKS); !kept[tick];)
                tick--;
            REQUIRE_OK(lum_world_rewind(world, kept[tick]));
        } else {
            play_tick(seed * TICKS + tick++);
            lum_world_checkpoint_destroy(kept[tick]);
            kept[tick] = lum_random_index(&moves, 3) ? lum_world_checkpoint_create(world) : NULL;
        }
        require_same(&straight[tick]);
    }
    for (size_t tick = 0; tick <= TICKS; tick++)
        lum_world_checkpoint_destroy(kept[tick]);
}

TEST_EACH(random_rewinds_match_a_straight_run, 8)
{
    const uint64_t seed = (uint64_t)_i + 1;
    observation straight[TICKS + 1];
    start_world(0);
    declare();
    straight[0] = observe();
    for (size_t tick = 0; tick < TICKS; tick++) {
        play_tick(seed * TICKS + tick);
        straight[tick + 1] = observe();
    }
    stop_world();

    start_world(0);
    declare();
    wander(seed, straight);
    stop_world();
    for (size_t tick = 0; tick <= TICKS; tick++)
        lum_snapshot_destroy(straight[tick].snapshot);
}
