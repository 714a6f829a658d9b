/* Each way in which a value enters the world gives it its defaults, and after that zero means zero. */
#include "replication/replicas.h"
#include "scene/types.h"
#include "world/builtin.h"
#include "world/fixture.h"

enum {
    LAMPS = 1000 /* several chunks */
};

static lum_entity lamps[LAMPS];
static const lum_light fresh = { .kind = LUM_LIGHT_POINT };

static void spawn_lamps(void)
{
    REQUIRE_OK(lum_scene_types_declare(world));
    for (int i = 0; i < LAMPS; i++)
        lamps[i] = LUM_SPAWN(world, { LUM_LIGHT, &(lum_light){ .intensity = 5 } }, { HEALTH, NULL });
}

static float intensity_of(lum_entity entity)
{
    return GET(lum_light, entity, LUM_LIGHT)->intensity;
}

static void require_defaults(const lum_light *light)
{
    REQUIRE(light->intensity == 1 && light->color.g == 1 && light->zeros == LUM_ZEROS_LITERAL);
    REQUIRE(light->range == 0);
}

static void require_lamp(lum_entity entity)
{
    require_defaults(GET(lum_light, entity, LUM_LIGHT));
}

TEST_IN_A_WORLD(value_that_is_spawned_or_set_has_its_defaults_at_once)
{
    spawn_lamps();
    require_lamp(LUM_SPAWN(world, { LUM_LIGHT, &fresh }));
    require_lamp(LUM_SPAWN(world, { LUM_LIGHT, NULL }));
    const lum_entity targets[] = { lamps[0], spawn(0) };
    for (size_t i = 0; i < LUM_COUNT_OF(targets); i++) {
        REQUIRE_OK(lum_entity_set(world, targets[i], LUM_LIGHT, &fresh));
        require_lamp(targets[i]);
    }
    REQUIRE_OK(lum_entity_create_many(world, &(lum_part){ LUM_LIGHT, NULL }, 1, lamps, LAMPS));
    require_lamp(lamps[LAMPS - 1]);
}

TEST_IN_A_WORLD(only_the_mark_makes_a_zero_literal_and_a_copy_keeps_it)
{
    spawn_lamps();
    const lum_entity dark = LUM_SPAWN(world, { LUM_LIGHT, &(lum_light){ .zeros = LUM_ZEROS_LITERAL } });
    REQUIRE(intensity_of(dark) == 0);
    REQUIRE(intensity_of(LUM_SPAWN(world, { LUM_LIGHT, GET(lum_light, dark, LUM_LIGHT) })) == 0);
    require_lamp(LUM_SPAWN(world, { LUM_LIGHT, &(lum_light){ .zeros = UINT32_MAX, .reserved = { 7 } } }));
}

static lum_status defer_fresh(lum_batch *batch)
{
    LUM_SPAWN(batch->world, { LUM_LIGHT, &fresh }, { FROZEN, NULL });
    return lum_entity_set(batch->world, batch->entities[0], LUM_LIGHT, &fresh);
}

static lum_status assign_column(lum_batch *batch)
{
    lum_light *lights = lum_batch_write(batch, LUM_LIGHT);
    for (size_t i = 0; i < batch->count; i++)
        lights[i] = fresh;
    return LUM_OK;
}

static lum_status assign_each(lum_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        *(lum_light *)lum_entity_write(batch->world, batch->entities[i], LUM_LIGHT) = fresh;
    return LUM_OK;
}

static lum_status assign_in_a_query(lum_batch *batch)
{
    return lum_system_run(batch->world, LUM_SYSTEM(.run = assign_column, .writes = { LUM_LIGHT }));
}

static lum_status check_then_darken(lum_batch *batch)
{
    lum_light *lights = lum_batch_write(batch, LUM_LIGHT);
    for (size_t i = 0; i < batch->count; i++) {
        require_defaults(&lights[i]);
        lights[i].intensity = 0;
    }
    return LUM_OK;
}

/* Each writer is followed, in the same stage, by a system that must find the defaults. */
static void assign_in_every_way(void)
{
    const lum_system_desc *writers[] = {
        LUM_SYSTEM(.name = "column", .run = assign_column, .writes = { LUM_LIGHT }),
        LUM_SYSTEM(.name = "each", .run = assign_each, .writes = { LUM_LIGHT }, .batch_size = 100),
        LUM_SYSTEM(.name = "whole", .run = assign_each, .writes = { LUM_LIGHT }, .batch_size = LAMPS),
        LUM_SYSTEM(.name = "main", .run = assign_column, .writes = { LUM_LIGHT }, .flags = LUM_SYSTEM_MAIN_THREAD),
        LUM_SYSTEM(.name = "query", .run = assign_in_a_query, .flags = LUM_SYSTEM_MAIN_THREAD),
    };
    spawn_lamps();
    for (size_t i = 0; i < LUM_COUNT_OF(writers); i++) {
        char name[32];
        snprintf(name, sizeof name, "after %s", writers[i]->name);
        REQUIRE_OK(lum_system_add(world, writers[i]));
        ADD_SYSTEM(check_then_darken, .name = name, .writes = { LUM_LIGHT });
    }
    step(2);
    for (int i = 0; i < LAMPS; i++)
        REQUIRE(intensity_of(lamps[i]) == 0);
}

TEST_IN_WORLDS(fresh_struct_has_its_defaults_before_the_next_system_whose_zero_then_stays)
{
    assign_in_every_way();
}

TEST_WITH_VALIDATION(resolving_defaults_is_no_stray_write)
{
    assign_in_every_way();
}

TEST_IN_WORLDS(deferred_value_gets_its_defaults)
{
    REQUIRE_OK(lum_scene_types_declare(world));
    const lum_entity first = spawn_many(LAMPS);
    ADD_SYSTEM(defer_fresh, .reads = { HEALTH });
    step(1);
    require_lamp(first);
    REQUIRE_OK(lum_system_run(world, LUM_SYSTEM(.run = check_then_darken, .writes = { LUM_LIGHT })));
}

TEST_IN_A_WORLD(fresh_struct_is_found_after_its_row_has_moved_and_before_a_hash)
{
    spawn_lamps();
    step(1);
    *(lum_light *)lum_entity_write(world, lamps[LAMPS - 1], LUM_LIGHT) = fresh;
    *(lum_light *)lum_entity_write(world, lamps[600], LUM_LIGHT) = fresh;
    REQUIRE_OK(lum_entity_destroy(world, lamps[0]));
    REQUIRE_OK(lum_entity_set(world, lamps[600], FROZEN, NULL));
    const uint64_t before = hash();
    require_lamp(lamps[LAMPS - 1]);
    require_lamp(lamps[600]);

    lum_snapshot *snapshot = lum_snapshot_create(world);
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    lum_snapshot_destroy(snapshot);
    REQUIRE(hash() == before);
}

TEST_IN_A_WORLD(load_keeps_a_faded_zero_and_resolves_a_value_with_no_mark)
{
    spawn_lamps();
    ((lum_light *)lum_entity_write(world, lamps[0], LUM_LIGHT))->intensity = 0;
    step(1);
    *(lum_light *)lum_store_value(&world->store, lamps[1], LUM_LIGHT.id) = fresh;
    lum_snapshot *snapshot = lum_snapshot_create(world);
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    lum_snapshot_destroy(snapshot);
    REQUIRE(intensity_of(lamps[0]) == 0);
    require_lamp(lamps[1]);
}

static _Atomic size_t changed_rows;

static lum_status count_changed(lum_batch *batch)
{
    changed_rows += batch->count;
    return LUM_OK;
}

TEST_IN_A_WORLD(resolving_defaults_marks_no_chunk_as_changed)
{
    spawn_lamps();
    ADD_SYSTEM(idle, .writes = { LUM_LIGHT });
    ADD_SYSTEM(count_changed, .reads = { LUM_LIGHT }, .changed = { LUM_LIGHT });
    step(1);
    changed_rows = 0;
    *(lum_light *)lum_entity_write(world, lamps[0], LUM_LIGHT) = fresh;
    step(3);
    REQUIRE_EQUAL(changed_rows, LUM_CHUNK_ROWS);
}

static lum_status flip_and_fade(lum_batch *batch)
{
    lum_sprite *sprites = lum_batch_write(batch, LUM_SPRITE);
    lum_model *models = lum_batch_write(batch, LUM_MODEL);
    sprites->flags = LUM_DRAW_FLIP_X;
    sprites->tint.a -= 0.5f;
    models->flags = LUM_DRAW_NO_SHADOW;
    models->tint = (lum_color){ 0 };
    return LUM_OK;
}

TEST_IN_A_WORLD(fade_goes_on_while_the_flags_are_assigned)
{
    REQUIRE_OK(lum_scene_types_declare(world));
    const lum_entity entity = LUM_SPAWN(world, { LUM_SPRITE, NULL }, { LUM_MODEL, NULL });
    ADD_SYSTEM(flip_and_fade, .writes = { LUM_SPRITE, LUM_MODEL });
    step(2);
    const lum_sprite *sprite = GET(lum_sprite, entity, LUM_SPRITE);
    const lum_model *model = GET(lum_model, entity, LUM_MODEL);
    REQUIRE(sprite->tint.r == 1 && sprite->tint.a == 0 && sprite->flags == (LUM_DRAW_FLIP_X | LUM_DRAW_LITERAL));
    REQUIRE(model->tint.a == 0 && model->flags == LUM_DRAW_NO_SHADOW);
}

/* The tint's alpha of a replica that is born with a tint of all zeroes, and these flags. */
static float replicated_alpha(uint32_t flags)
{
    lum_schema schema = { 0 };
    REQUIRE_OK(lum_schema_add_type(&schema, world, LUM_SPRITE));
    const struct __attribute__((packed)) {
        uint64_t end_of_deaths, born, end_of_births, changed;
        uint8_t type, leaves;
        lum_color tint;
        uint32_t flags;
    } update = { .born = 9, .changed = 9, .leaves = 1 << 2 | 1 << 7, .flags = flags };
    lum_replicas replicas = { .world = world };
    REQUIRE_OK(lum_replicas_apply(&replicas, &schema, (const char *)&update, sizeof update));
    const float alpha = GET(lum_sprite, (lum_entity){ lum_replicas_local(&replicas, 9) }, LUM_SPRITE)->tint.a;
    lum_replicas_destroy_all(&replicas);
    lum_schema_free(&schema);
    return alpha;
}

TEST_IN_A_WORLD(replica_keeps_a_faded_zero_and_resolves_a_value_with_no_mark)
{
    REQUIRE_OK(lum_scene_types_declare(world));
    REQUIRE_OK(lum_replicas_declare(world));
    REQUIRE(replicated_alpha(LUM_DRAW_LITERAL) == 0 && replicated_alpha(0) == 1);
}

TEST_IN_A_WORLD(reserved_bytes_of_a_transform_change_no_global_transform)
{
    const lum_entity root = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    REQUIRE_OK(lum_entity_set_parent(world, spawn(0), root));
    ADD_SYSTEM(count_changed, .reads = { LUM_GLOBAL_TRANSFORM }, .changed = { LUM_GLOBAL_TRANSFORM });
    step(2);
    changed_rows = 0;
    ((lum_transform *)lum_entity_write(world, root, LUM_TRANSFORM))->reserved[0] = 1;
    step(2);
    REQUIRE_EQUAL(changed_rows, 0);
}
