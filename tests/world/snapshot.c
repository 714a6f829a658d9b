/* Snapshots, their migration, and what a damaged one can do. */
#include "world/fixture.h"

#include "world/snapshot.h"

#include <stdlib.h>

static lum_status wander(lum_batch *batch)
{
    const health *healths = lum_batch_read(batch, HEALTH);
    for (size_t i = 0; i < batch->count; i++) {
        lum_random random = lum_batch_random(batch, batch->entities[i]);
        if (lum_random_index(&random, 4) == 0) {
            lum_entity_destroy(world, batch->entities[i]);
            lum_world_emit(world, HIT, &(hit){ spawn(healths[i].points + 1), healths[i].points });
        }
    }
    return LUM_OK;
}

static lum_status tally(lum_batch *batch)
{
    size_t count;
    const hit *hits = lum_batch_events(batch, HIT, &count);
    score *sum = lum_singleton_write(world, SCORE);
    sum->total = sum->total * 3 + batch->count;
    for (size_t i = 0; i < count; i++)
        sum->total += hits[i].entity.id;
    return LUM_OK;
}

/* The first system reads what the second did in the tick before, so events and changes are always under way. */
static void add_systems(void)
{
    ADD_SYSTEM(tally, .reads = { HIT }, .writes = { SCORE }, .changed = { HEALTH });
    ADD_SYSTEM(wander, .reads = { HEALTH }, .writes = { HIT });
}

static void populate(size_t count)
{
    const lum_entity first = spawn_many(count), parent = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    REQUIRE_OK(lum_entity_set_name(world, parent, "parent"));
    REQUIRE_OK(lum_entity_set_parent(world, LUM_SPAWN(world, { TARGET, &first }, { FROZEN, NULL }), parent));
    REQUIRE_OK(lum_buffer_destroy(world, lum_buffer_create(world, ITEM, 1, nobody), ITEM));
    REQUIRE(lum_buffer_create(world, LUM_BYTES, 3, parent).id);
    add_systems();
    step(3);
}

static lum_snapshot *snap(void)
{
    lum_snapshot *snapshot = lum_snapshot_create(world);
    REQUIRE(snapshot);
    return snapshot;
}

TEST_IN_A_WORLD(ids_and_order_after_a_restore_are_those_of_the_first_time)
{
    lum_entity entities[9];
    char order[64];
    for (int i = 0; i < 6; i++)
        entities[i] = spawn(i);
    REQUIRE_OK(lum_entity_destroy_many(world, (lum_entity[]){ entities[1], entities[4] }, 2));
    lum_snapshot *snapshot = snap();
    for (int i = 6; i < 9; i++)
        entities[i] = spawn(i);
    snprintf(order, sizeof order, "%s", all_points());
    LUM_SPAWN(world, { HEALTH, NULL }, { PLACE, NULL });

    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    REQUIRE(!lum_entity_alive(world, entities[6]));
    for (int i = 6; i < 9; i++)
        REQUIRE_EQUAL(spawn(i).id, entities[i].id);
    REQUIRE_TEXT(all_points(), order);
    lum_snapshot_destroy(snapshot);
}

TEST_IN_WORLDS(new_world_goes_on_from_a_file_as_the_old_one_did)
{
    enter_scratch_directory();
    populate(700);
    lum_snapshot *snapshot = snap();
    REQUIRE_OK(lum_snapshot_save(snapshot, pool, "a save"));
    lum_snapshot_destroy(snapshot);
    step(10);
    const uint64_t expected = hash();

    stop_world();
    start_world(0);
    add_systems();
    REQUIRE(snapshot = lum_snapshot_load(pool, "a save"));
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    lum_snapshot_destroy(snapshot);
    REQUIRE(lum_world_tick(world) == 3 && lum_entity_find(world, "parent").id);
    step(10);
    REQUIRE(hash() == expected);
}

static lum_entity saved;

static lum_snapshot *snapshot_of_old_ship(void)
{
    typedef struct ship {
        uint8_t crew;
        float speed, cargo[2];
        char name[8];
        int16_t depth;
        lum_entity port;
    } ship;
    start_world(0);
    const lum_component type =
        LUM_COMPONENT(world, ship, LUM_FIELD(ship, crew), LUM_FIELD(ship, speed), LUM_FIELD(ship, cargo),
                      LUM_FIELD(ship, name), LUM_FIELD(ship, depth), LUM_FIELD(ship, port));
    saved = LUM_SPAWN(world, { type, &(ship){ 200, 1.5f, { 3, 4 }, "Argo", -300, spawn(1) } }, { FROZEN, NULL });
    lum_snapshot *snapshot = snap();
    stop_world();
    capture_start();
    REQUIRE(world = lum_world_create(NULL));
    return snapshot;
}

TEST(save_loads_after_fields_are_gained_lost_reordered_and_widened)
{
    typedef struct ship {
        int64_t depth;
        double cargo[3];
        uint32_t sails, crew;
        char name[32];
    } ship;
    lum_snapshot *snapshot = snapshot_of_old_ship();
    const lum_field fields[] = { LUM_FIELD(ship, depth), LUM_FIELD(ship, cargo), LUM_FIELD(ship, sails),
                                 LUM_FIELD(ship, crew), LUM_FIELD(ship, name) };
    const lum_component type = lum_component_declare(
        world,
        LUM_DESC(lum_component_desc, .name = "ship", .value_size = sizeof(ship), .value_alignment = 8, .fields = fields,
                 .field_count = 5, .field_size = sizeof *fields, .initial = &(ship){ .sails = 3, .cargo[2] = 9 }));
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    const ship *now = GET(ship, saved, type);
    REQUIRE(now->depth == -300 && now->cargo[1] == 4 && now->cargo[2] == 9 && now->sails == 3 && now->crew == 200);
    REQUIRE_TEXT(now->name, "Argo");
    const char *log = captured();
    REQUIRE_CONTAINS(log, "ship.speed and 1 more field have no place in this build");
    REQUIRE_CONTAINS(log, "frozen has no place in this build");
    lum_snapshot_destroy(snapshot);
    stop_world();
}

TEST_EACH(value_that_would_change_is_refused_and_the_world_stays_as_it_was, 3)
{
    static const struct {
        lum_field field;
        const char *cause;
    } cases[] = {
        { { .name = "depth", .size = 1, .type = LUM_TYPE_INT8 }, "ship.depth is -300, which int8_t cannot hold" },
        { { .name = "name", .size = 4, .type = LUM_TYPE_CHAR }, "ship.name does not fit 4 bytes" },
        { { .name = "port", .size = 8, .type = LUM_TYPE_UINT64 }, "saved as lum_entity, which cannot become" },
    };
    lum_snapshot *snapshot = snapshot_of_old_ship();
    const lum_field *field = &cases[_i].field;
    const lum_component type =
        lum_component_declare(world, LUM_DESC(lum_component_desc, .name = "ship", .value_size = field->size,
                                              .fields = field, .field_count = 1, .field_size = sizeof *field));
    REQUIRE(LUM_SPAWN(world, { type, NULL }).id);
    const uint64_t before = hash();
    REQUIRE_FAILURE(lum_snapshot_restore(snapshot, world), LUM_ERROR_INVALID, cases[_i].cause);
    REQUIRE(hash() == before);
    lum_snapshot_destroy(snapshot);
    stop_world();
}

/* With a checksum that is right, so that the damage reaches the reader. */
static bool restores(char *bytes, size_t size)
{
    lum_save_header header;
    memcpy(&header, bytes, sizeof header);
    header.length = size - sizeof header;
    header.checksum = lum_hash_bytes(bytes + sizeof header, header.length);
    memcpy(bytes, &header, sizeof header);
    lum_snapshot *snapshot = lum_snapshot_from_bytes(bytes, size);
    const bool restored = snapshot && lum_snapshot_restore(snapshot, world) == LUM_OK;
    lum_snapshot_destroy(snapshot);
    return restored;
}

TEST_IN_A_WORLD(no_truncation_or_flipped_byte_harms_the_world)
{
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
    populate(5);
    lum_snapshot *good = snap();
    lum_snapshot_seal(good);
    const size_t size = good->bytes.length;
    const uint64_t before = hash();
    char *copy = malloc(size);
    for (size_t at = 0; at < size; at++) {
        memcpy(copy, good->bytes.bytes, size);
        REQUIRE(!lum_snapshot_from_bytes(copy, at));
        REQUIRE(at < sizeof(lum_save_header) || !restores(copy, at));
        memcpy(copy, good->bytes.bytes, size);
        copy[at] ^= (char)(1 << at % 8);
        REQUIRE(!lum_snapshot_from_bytes(copy, size));
        if (restores(copy, size)) {
            lum_world_step(world);
            REQUIRE_OK(lum_snapshot_restore(good, world));
        }
        REQUIRE(hash() == before);
    }
    free(copy);
    lum_snapshot_destroy(good);
}
