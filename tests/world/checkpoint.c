/* What a rewind does beyond the state: versions, serials, transient fields, and types that have changed. */
#include "world/fixture.h"

#include "world/buffer.h"
#include "world/checkpoint.h"
#include "world/reload.h"
#include "world/run_stage.h"
#include "world/snapshot.h"

#include <stdlib.h>

typedef struct cached {
    int32_t value, handle;
} cached;

#define CACHED_FIELDS \
    LUM_FIELD(cached, value), LUM_FIELD_TRANSIENT(cached, handle), LUM_INITIAL(&(cached){ .handle = -1 })

static lum_world_checkpoint *checkpoint(void)
{
    lum_world_checkpoint *taken = lum_world_checkpoint_create(world);
    REQUIRE(taken);
    return taken;
}

static void rewind_and_destroy(lum_world_checkpoint *taken)
{
    REQUIRE_OK(lum_world_rewind(world, taken));
    lum_world_checkpoint_destroy(taken);
}

static const lum_column *column_of(lum_entity entity, lum_component component)
{
    const lum_table *table = lum_store_table_of(&world->store, entity);
    return &table->columns[table->column_of[component.id]];
}

TEST_IN_A_WORLD(rewind_raises_the_versions_of_only_what_it_changes)
{
    const lum_column *column = column_of(spawn_many(100 * LUM_CHUNK_ROWS), HEALTH);
    const lum_buffer bytes = lum_buffer_create(world, LUM_BYTES, 10 * LUM_CHUNK_BYTES, nobody);
    const lum_buffer_body *body = lum_buffer_find(world, lum_world_type(world, LUM_BYTES), bytes);
    lum_world_checkpoint *before = checkpoint();
    REQUIRE(lum_entity_write(world, lum_store_entity_at(&world->store, 70 * LUM_CHUNK_ROWS), HEALTH));
    *(char *)lum_buffer_write_range(world, bytes, LUM_BYTES, 3 * LUM_CHUNK_BYTES, 1) = 1;
    lum_world_checkpoint *unscored = checkpoint();
    ((score *)lum_singleton_write(world, SCORE))->total = 1;

    uint64_t since = lum_world_version_advance(world);
    rewind_and_destroy(unscored);
    REQUIRE(lum_type_changed_since(world, SCORE, since) && !lum_buffer_changed_since(body, since));
    REQUIRE(lum_column_next_changed(column, since, 0, 100) == 100);

    since = lum_world_version_advance(world);
    rewind_and_destroy(before);
    REQUIRE(!lum_type_changed_since(world, SCORE, since) && lum_type_changed_since(world, LUM_BYTES, since));
    REQUIRE(lum_column_next_changed(column, since, 0, 100) == 70);
    REQUIRE(lum_column_next_changed(column, since, 71, 100) == 100);
    REQUIRE(lum_versions_next(&body->versions, since, 0, 10) == 3);
    REQUIRE(lum_versions_next(&body->versions, since, 4, 10) == 10);
}

TEST_IN_A_WORLD(load_gives_everything_a_new_version)
{
    const lum_entity entity = spawn(1);
    const lum_buffer bag = lum_buffer_create(world, ITEM, 1, nobody);
    lum_snapshot *snapshot = lum_snapshot_create(world);
    for (int i = 0; i < 10; i++)
        lum_world_version_advance(world);
    const uint64_t since = lum_world_version_advance(world);
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    REQUIRE(lum_column_changed_since(column_of(entity, HEALTH), 0, since));
    REQUIRE(lum_type_changed_since(world, SCORE, since));
    REQUIRE(lum_buffer_changed_since(lum_buffer_find(world, lum_world_type(world, ITEM), bag), since));
    lum_snapshot_destroy(snapshot);
}

TEST_IN_A_WORLD(serial_tells_apart_entities_that_share_a_handle)
{
    const lum_entity old = spawn(0);
    const uint64_t old_serial = lum_world_serial_of(world, old);
    lum_world_checkpoint *before = checkpoint();
    REQUIRE_OK(lum_entity_destroy(world, old));
    const lum_entity first = spawn(1);
    const uint64_t first_serial = lum_world_serial_of(world, first);
    lum_world_checkpoint *after = checkpoint();

    rewind_and_destroy(before);
    REQUIRE(old_serial && lum_world_serial_of(world, old) == old_serial && !lum_world_serial_of(world, first));
    REQUIRE_OK(lum_entity_destroy(world, old));
    REQUIRE(spawn(2).id == first.id && lum_world_serial_of(world, first) != first_serial);
    rewind_and_destroy(after);
    REQUIRE(lum_world_serial_of(world, first) == first_serial);
}

static void check_transient_fields(bool migrates)
{
    const lum_component component = LUM_COMPONENT(world, cached, CACHED_FIELDS);
    typedef cached global, element;
    const lum_component singleton = LUM_SINGLETON(world, global, CACHED_FIELDS),
                        type = LUM_BUFFER_TYPE(world, element, CACHED_FIELDS);
    const lum_entity dies = LUM_SPAWN(world, { component, &(cached){ 1, 10 } }),
                     lives = LUM_SPAWN(world, { component, &(cached){ 2, 20 } });
    const lum_buffer goes = lum_buffer_create(world, type, 1, nobody),
                     stays = lum_buffer_create(world, type, 1, nobody);
    *(cached *)lum_buffer_write(world, goes, type, NULL) = (cached){ 3, 30 };
    lum_world_checkpoint *before = checkpoint();
    REQUIRE_OK(lum_entity_destroy(world, dies));
    REQUIRE_OK(lum_entity_set(world, lives, FROZEN, NULL));
    REQUIRE_OK(lum_buffer_destroy(world, goes, type));
    *(cached *)lum_entity_write(world, lives, component) = (cached){ 9, 21 };
    *(cached *)lum_buffer_write(world, stays, type, NULL) = (cached){ 9, 41 };
    *(cached *)lum_singleton_write(world, singleton) = (cached){ 9, 51 };
    if (migrates)
        REQUIRE(LUM_TAG(world, "late").id);

    rewind_and_destroy(before);
    const cached found[] = { *GET(cached, dies, component), *GET(cached, lives, component),
                             *(const cached *)lum_buffer_read(world, goes, type, NULL),
                             *(const cached *)lum_buffer_read(world, stays, type, NULL),
                             *(const cached *)lum_singleton_read(world, singleton) },
                 expected[] = { { 1, -1 }, { 2, 21 }, { 3, -1 }, { 0, 41 }, { 0, 51 } };
    REQUIRE(memcmp(found, expected, sizeof found) == 0);
}

TEST_IN_A_WORLD(rewind_never_brings_back_a_transient_field)
{
    check_transient_fields(false);
}

TEST_IN_A_WORLD(migrating_rewind_never_brings_back_a_transient_field)
{
    check_transient_fields(true);
}

static size_t seen;

static lum_status count_rows(lum_batch *batch)
{
    seen += batch->count;
    return LUM_OK;
}

static size_t rows_that_a_frame_sees(void)
{
    seen = 0;
    lum_stage_run(world, LUM_STAGE_RENDER, 0);
    return seen;
}

TEST_IN_A_WORLD(frame_system_sees_a_rewind_as_a_change)
{
    world->engine = (lum_engine *)world; /* only a world that has one accepts a frame's system */
    ADD_SYSTEM(count_rows, .stage = LUM_STAGE_RENDER, .changed = { HEALTH });
    world->engine = NULL;
    const lum_entity first = spawn_many(3 * LUM_CHUNK_ROWS);
    rows_that_a_frame_sees();
    lum_world_checkpoint *before = checkpoint();
    REQUIRE_OK(lum_entity_set(world, first, HEALTH, NULL));
    rows_that_a_frame_sees();
    rewind_and_destroy(before);
    REQUIRE(rows_that_a_frame_sees() == LUM_CHUNK_ROWS);
    REQUIRE(rows_that_a_frame_sees() == 0);
}

static lum_entity promised;

static lum_status promise(lum_batch *batch)
{
    promised = lum_entity_create(batch->world);
    return batch->tick == 2 ? lum_fail(LUM_ERROR_FAILED, "on purpose") : LUM_OK;
}

TEST_ACROSS_BUILDS(rewind_covers_failures_and_provisional_handles)
{
    ADD_SYSTEM(promise);
    step(1);
    const lum_entity early = promised;
    lum_world_checkpoint *before = checkpoint();
    REQUIRE(lum_world_step(world) != LUM_OK);
    lum_world_checkpoint *after = checkpoint();
    rewind_and_destroy(before);
    REQUIRE(atomic_load(&world->failures) == 0 && lum_entity_alive(world, early));
    lum_entity_create(world);
    REQUIRE(!lum_entity_alive(world, promised));
    rewind_and_destroy(after);
    REQUIRE(atomic_load(&world->failures) == 1 && lum_entity_alive(world, promised));
}

static void reload(void (*declare)(void))
{
    lum_former_world *former = calloc(1, sizeof *former);
    REQUIRE_OK(lum_world_set_aside(world, former));
    declare();
    REQUIRE_OK(lum_world_carry_over(world, former));
    free(former);
    lum_type_expiry expiry = { 0 };
    lum_world_expire_types(world, &expiry, 0);
    lum_world_expire_types(world, &expiry, LUM_SECONDS(100));
}

static lum_status count_hits(lum_batch *batch)
{
    lum_batch_events(batch, HIT, &seen);
    return LUM_OK;
}

static void declare_wider_health(void)
{
    typedef struct health {
        int64_t armour, points;
    } health;
    HEALTH = LUM_COMPONENT(world, health, LUM_FIELD(health, armour), LUM_FIELD(health, points));
    HIT = LUM_EVENT_TYPE(world, hit, LUM_FIELD(hit, entity), LUM_FIELD(hit, damage));
    ADD_SYSTEM(count_hits, .reads = { HIT });
}

TEST_IN_A_WORLD(rewind_to_before_a_reload_migrates_by_name)
{
    capture_start();
    ADD_SYSTEM(count_hits, .reads = { HIT });
    const lum_entity entity = spawn(7);
    const uint64_t serial = lum_world_serial_of(world, entity);
    step(1);
    REQUIRE_OK(lum_world_emit(world, HIT, &(hit){ entity, 1 }));
    lum_world_checkpoint *before = checkpoint();
    REQUIRE_OK(lum_entity_set(world, entity, HEALTH, &(health){ 8 }));
    step(2);
    reload(declare_wider_health);
    REQUIRE(lum_world_serial_of(world, entity) == serial);
    lum_world_checkpoint *after = checkpoint();

    rewind_and_destroy(before);
    REQUIRE(lum_world_tick(world) == 1 && GET(int64_t, entity, HEALTH)[1] == 7);
    REQUIRE(lum_world_serial_of(world, entity) == serial);
    step(1);
    REQUIRE(seen == 1);
    rewind_and_destroy(after);
    REQUIRE(lum_world_tick(world) == 3 && GET(int64_t, entity, HEALTH)[1] == 8);
}

static void declare_health_as_a_singleton(void)
{
    HEALTH = LUM_SINGLETON(world, health, LUM_FIELD(health, points));
}

TEST_IN_A_WORLD(rewind_that_cannot_migrate_changes_nothing)
{
    capture_start();
    const lum_entity entity = spawn(7);
    lum_world_checkpoint *before = checkpoint();
    REQUIRE_OK(lum_entity_destroy(world, entity));
    reload(declare_health_as_a_singleton);
    const uint64_t expected = hash();
    REQUIRE(lum_world_rewind(world, before) == LUM_ERROR_INVALID && strstr(lum_error_message(), "health"));
    REQUIRE(hash() == expected);
    lum_world_checkpoint_destroy(before);
}

static lum_component declare_place(bool has_y)
{
    return has_y ? LUM_COMPONENT(world, place, LUM_FIELD(place, x), LUM_FIELD(place, y))
                 : LUM_COMPONENT(world, place, LUM_FIELD(place, x), LUM_FIELD_TRANSIENT(place, y));
}

TEST_ACROSS_BUILDS(rewind_brings_back_unknown_fields_that_were_dropped)
{
    const lum_entity entity = LUM_SPAWN(world, { declare_place(true), &(place){ 1, 2 } });
    change_build();
    PLACE = declare_place(false);
    REQUIRE_OK(carry_on());
    lum_world_checkpoint *before = checkpoint();
    REQUIRE_OK(lum_entity_remove(world, entity, PLACE));
    rewind_and_destroy(before);
    change_build();
    PLACE = declare_place(true);
    REQUIRE_OK(carry_on());
    REQUIRE(GET(place, entity, PLACE)->y == 2);
}

TEST_IN_A_WORLD(checkpoint_of_another_world_is_refused)
{
    lum_world *other = lum_world_create(NULL);
    lum_world_checkpoint *foreign = lum_world_checkpoint_create(other);
    REQUIRE(lum_world_rewind(world, foreign) == LUM_ERROR_INVALID);
    lum_world_checkpoint_destroy(foreign);
    lum_world_destroy(other);
}

TEST_IN_A_WORLD(range_to_write_must_lie_within_its_buffer)
{
    const lum_buffer bag = lum_buffer_create(world, ITEM, 4, nobody);
    const item *items = lum_buffer_read(world, bag, ITEM, NULL);
    REQUIRE(lum_buffer_write_range(world, bag, ITEM, 1, 3) == items + 1);
    REQUIRE(lum_buffer_write_range(world, bag, ITEM, 4, 0) == items + 4);
    REQUIRE(!lum_buffer_write_range(world, bag, ITEM, 2, 3) && lum_error_status() == LUM_ERROR_INVALID);
    REQUIRE(!lum_buffer_write_range(world, bag, ITEM, 2, SIZE_MAX) && !lum_buffer_write_range(world, bag, ITEM, 5, 0));
}

static uint64_t fresh_hash(void)
{
    uint64_t value;
    REQUIRE_OK(lum_world_hash_afresh(world, &value));
    return value;
}

TEST_IN_A_WORLD(hash_of_a_large_buffer_follows_writes_kept_pointers_resizes_and_rewinds)
{
    const lum_buffer buffer = lum_buffer_create(world, LUM_BYTES, 100000, nobody);
    lum_world_checkpoint *first = lum_world_checkpoint_create(world);
    const uint64_t empty = hash();
    for (size_t i = 0; i < 40; i++) {
        step(i % 3);
        const uint64_t before = hash();
        uint8_t *kept = lum_buffer_write_range(world, buffer, LUM_BYTES, i * 2477, 1);
        for (size_t j = 0; j < i % 4; j++)
            REQUIRE_EQUAL(hash(), before);
        *kept = 1;
        if (i % 7 == 0)
            REQUIRE_OK(lum_buffer_resize(world, buffer, LUM_BYTES, 100000 + i * 1000 % 5000));
        step(i % 2);
        REQUIRE(hash() != before && hash() == fresh_hash());
    }
    REQUIRE_OK(lum_world_rewind(world, first));
    REQUIRE_EQUAL(hash(), empty);
    lum_world_checkpoint_destroy(first);
}
