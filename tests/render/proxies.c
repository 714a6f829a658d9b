/* What RENDER copies for the render queue, and what the render queue makes of it from frame to frame. */
#include "render/proxies.h"
#include "render/fixture.h"
#include "render/render.h"
#include "scene/types.h"
#include "world/checkpoint.h"

#include <stdlib.h>

typedef struct mirror {
    lum_world *world;
    lum_render render; /* only its extractor is used */
    lum_block_pool pool;
    lum_proxies sprites;
    uint64_t copied;
} mirror;

static void follow(mirror *scene, float share)
{
    lum_packet packet = { 0 };
    REQUIRE_OK(lum_extract(&scene->render.extractor, scene->world, share, &scene->pool, &packet));
    for (size_t i = 0; i < LUM_ITEM_COUNT(&packet.changes, lum_block_change); i++) {
        lum_block_change *change = &LUM_ITEMS(&packet.changes, lum_block_change)[i];
        REQUIRE_OK(lum_proxies_put(&scene->sprites, change->slot, change->block, &scene->pool));
        change->block = NULL;
    }
    scene->copied = packet.copied;
    lum_packet_clear(&packet, &scene->pool);
}

static void free_mirror(mirror *scene)
{
    lum_proxies_free(&scene->sprites, &scene->pool);
    lum_extractor_free(&scene->render.extractor);
    lum_block_pool_free(&scene->pool);
}

enum {
    MOST = 1500
};

/* A sprite's number is its width, and says its layer too. */
static struct {
    lum_entity entity;
    float before, now;
} model[MOST];

static void require_mirrored(const mirror *scene, float share)
{
    bool seen[MOST] = { false };
    for (size_t slot = 0; slot < lum_proxies_slot_count(&scene->sprites); slot++) {
        const lum_block *block = lum_proxies_block(&scene->sprites, slot);
        for (uint32_t r = 0; block && r < block->run_count; r++) {
            for (uint32_t i = block->runs[r].first; i < block->runs[r].first + block->runs[r].count; i++) {
                const int n = (int)block->sprites[i].size.x;
                REQUIRE(model[n].entity.id && !seen[n] && block->runs[r].batch->key.layer == n % 7);
                REQUIRE(block->sprites[i].position.x == model[n].before + (model[n].now - model[n].before) * share);
                seen[n] = true;
            }
        }
    }
    for (int n = 0; n < MOST; n++)
        REQUIRE_EQUAL(seen[n], model[n].entity.id != 0);
}

static void stir(lum_world *world, lum_random *random, int changes)
{
    for (int n = 0; n < MOST; n++)
        model[n].before = model[n].now;
    while (changes--) {
        const int n = lum_random_index(random, MOST), deed = lum_random_index(random, 8);
        if (!model[n].entity.id) {
            model[n].entity = LUM_SPAWN(world, { LUM_TRANSFORM, NULL },
                                        { LUM_SPRITE, &(lum_sprite){ .size = { n, 1 }, .layer = n % 7 } });
            model[n].before = NAN;
        } else if (deed == 0) {
            REQUIRE_OK(lum_entity_destroy(world, model[n].entity));
            model[n].entity.id = 0;
            continue;
        } else if (deed < 3) {
            REQUIRE_OK(deed == 1 ? lum_entity_set(world, model[n].entity, LUM_PERSISTENT, NULL)
                                 : lum_entity_remove(world, model[n].entity, LUM_PERSISTENT));
        }
        model[n].now = ((lum_transform *)lum_entity_write(world, model[n].entity, LUM_TRANSFORM))->position.x =
            lum_random_index(random, 1000);
    }
    for (int n = 0; n < MOST; n++)
        model[n].before = isnan(model[n].before) ? model[n].now : model[n].before;
    REQUIRE_OK(lum_world_step(world));
}

TEST_EACH(proxies_follow_births_deaths_and_moves_between_tables_and_are_interpolated, 3)
{
    lum_scheduler *scheduler =
        lum_scheduler_create(LUM_SCHEDULER(.workers = _i ? 2 : LUM_NO_WORKERS, .chaos_seed = _i == 2));
    mirror scene = { .world = lum_world_create(LUM_WORLD(.scheduler = scheduler, .seed = _i)) };
    REQUIRE_OK(lum_scene_types_declare(scene.world));
    lum_random random = lum_world_random(scene.world, 0);
    for (int frame = 0; frame < 120; frame++) {
        const int changes = (int[]){ 2000, 1, 0, 40, 3, 0, 0, 0 }[frame % 8];
        if (frame % 5 == 0)
            stir(scene.world, &random, changes);
        REQUIRE_OK(lum_extractor_remember(&scene.render.extractor, scene.world));
        stir(scene.world, &random, changes);
        for (int quarter = 1; quarter <= 1 + frame % 4; quarter++) {
            follow(&scene, quarter / 4.0f);
            require_mirrored(&scene, quarter / 4.0f);
        }
        if (frame % 8 == 7)
            REQUIRE_EQUAL(scene.copied, 0);
    }

    /* A tick that nothing was remembered for, as while the window is hidden, is shown at its end. */
    stir(scene.world, &random, 100);
    follow(&scene, 0.5f);
    require_mirrored(&scene, 1);

    lum_snapshot *snapshot = lum_snapshot_create(scene.world);
    REQUIRE_OK(lum_world_change_level(scene.world, 1));
    REQUIRE_OK(lum_world_step(scene.world));
    follow(&scene, 1);
    REQUIRE_OK(lum_snapshot_restore(snapshot, scene.world));
    follow(&scene, 0.5f);
    require_mirrored(&scene, 1);

    lum_snapshot_destroy(snapshot);
    free_mirror(&scene);
    lum_world_destroy(scene.world);
    lum_scheduler_destroy(scheduler);
}

static lum_world *start_scene(mirror *scene)
{
    lum_scheduler *scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS));
    *scene = (mirror){ .world = lum_world_create(LUM_WORLD(.scheduler = scheduler)) };
    REQUIRE_OK(lum_scene_types_declare(scene->world));
    return scene->world;
}

static void stop_scene(mirror *scene)
{
    lum_scheduler *scheduler = scene->world->scheduler;
    free_mirror(scene);
    lum_world_destroy(scene->world);
    lum_scheduler_destroy(scheduler);
}

/* A moment to go back to, either way. */
typedef struct moment {
    lum_world_checkpoint *checkpoint;
    lum_snapshot *save;
    char model[sizeof model];
} moment;

static void keep_moment(moment *kept, lum_world *world)
{
    REQUIRE(kept->checkpoint = lum_world_checkpoint_create(world));
    REQUIRE(kept->save = lum_snapshot_create(world));
    memcpy(kept->model, model, sizeof model);
}

static void drop_moment(const moment *kept)
{
    lum_world_checkpoint_destroy(kept->checkpoint);
    lum_snapshot_destroy(kept->save);
}

/* It tells the renderer as the simulation does. */
static void go_back(mirror *scene, const moment *kept, bool loads)
{
    REQUIRE_OK(loads ? lum_snapshot_restore(kept->save, scene->world)
                     : lum_world_rewind(scene->world, kept->checkpoint));
    (loads ? lum_render_subsystem.restored : lum_render_subsystem.rewound)(&scene->render);
    memcpy(model, kept->model, sizeof model);
}

static void require_fresh_mirror_agrees(lum_world *world)
{
    mirror fresh = { .world = world };
    follow(&fresh, 1);
    require_mirrored(&fresh, 1);
    free_mirror(&fresh);
}

TEST(proxies_and_previous_poses_are_right_among_rewinds_and_loads)
{
    static moment kept[3];
    mirror scene;
    lum_world *world = start_scene(&scene);
    lum_random random = lum_world_random(world, 0);
    for (size_t i = 0; i < LUM_COUNT_OF(kept); i++) {
        keep_moment(&kept[i], world);
        stir(world, &random, 1000);
    }
    for (int frame = 0; frame < 200; frame++) {
        moment *other = &kept[lum_random_index(&random, LUM_COUNT_OF(kept))];
        const size_t deed = lum_random_index(&random, 8);
        if (deed < 4) {
            go_back(&scene, other, deed == 0);
        } else if (deed < 6 && other != kept) {
            drop_moment(other);
            keep_moment(other, world);
        }
        if (frame % 2) {
            follow(&scene, 1);
            require_mirrored(&scene, 1);
            require_fresh_mirror_agrees(world);
        }
        REQUIRE_OK(lum_extractor_remember(&scene.render.extractor, world));
        stir(world, &random, frame % 7 ? 2 : 700);
        follow(&scene, 0.5f);
        require_mirrored(&scene, 0.5f);
    }
    for (size_t i = 0; i < LUM_COUNT_OF(kept); i++)
        drop_moment(&kept[i]);
    stop_scene(&scene);
}

/* The tick's number and the handles agree on both timelines, and the poses do not. */
TEST_EACH(nothing_is_interpolated_from_another_timeline, 2)
{
    static moment start;
    mirror scene;
    lum_world *world = start_scene(&scene);
    lum_random random = lum_world_random(world, 0);
    stir(world, &random, 500);
    keep_moment(&start, world);
    stir(world, &random, 500);
    REQUIRE_OK(lum_extractor_remember(&scene.render.extractor, world));
    stir(world, &random, 500);
    follow(&scene, 0.5f);

    go_back(&scene, &start, _i);
    stir(world, &random, 500);
    stir(world, &random, 500);
    follow(&scene, 0.5f);
    require_mirrored(&scene, 1);
    drop_moment(&start);
    stop_scene(&scene);
}

static float *x_of(lum_world *world, lum_entity entity)
{
    return &((lum_transform *)lum_entity_write(world, entity, LUM_TRANSFORM))->position.x;
}

static lum_entity spawn_sprite(lum_world *world)
{
    return LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_SPRITE, NULL });
}

TEST(rewind_has_only_the_chunks_that_it_changes_copied)
{
    static moment start;
    mirror scene;
    lum_world *world = start_scene(&scene);
    const lum_entity walker = spawn_sprite(world);
    for (int i = 1; i < 4 * LUM_CHUNK_ROWS; i++)
        spawn_sprite(world);
    REQUIRE_OK(lum_world_step(world));
    keep_moment(&start, world);
    *x_of(world, walker) = 1;
    REQUIRE_OK(lum_extractor_remember(&scene.render.extractor, world));
    follow(&scene, 1);

    go_back(&scene, &start, false);
    follow(&scene, 1);
    REQUIRE_EQUAL(scene.copied, LUM_CHUNK_ROWS);

    /* A mark in the previous poses lasts only if its chunk is left alone. */
    const lum_previous_poses *history = &scene.render.extractor.simulation.history;
    const lum_entity idler = { walker.id + LUM_CHUNK_ROWS };
    ((lum_transform *)lum_previous_poses_search(history, idler))->position.x = -1;
    REQUIRE_OK(lum_extractor_remember(&scene.render.extractor, world));
    REQUIRE(lum_previous_poses_search(history, walker)->position.x == 0);
    REQUIRE(lum_previous_poses_search(history, idler)->position.x == -1);
    drop_moment(&start);
    stop_scene(&scene);
}

TEST(child_follows_its_parent_through_a_rewind_before_the_first_tick)
{
    static moment start;
    mirror scene;
    lum_world *world = start_scene(&scene);
    const lum_entity parent = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    REQUIRE_OK(lum_entity_set_parent(world, spawn_sprite(world), parent));
    *x_of(world, parent) = 1;
    keep_moment(&start, world);
    *x_of(world, parent) = 2;
    follow(&scene, 1);
    go_back(&scene, &start, false);
    follow(&scene, 1);
    REQUIRE(lum_proxies_block(&scene.sprites, 0)->sprites[0].position.x == 1);
    drop_moment(&start);
    stop_scene(&scene);
}

static lum_entity mover;
static lum_mesh shard;
static lum_texture paint;
static lum_render_statistics drawn = { .size = sizeof drawn };

static lum_status remake_resources(void *tick)
{
    const lum_vec3 corners[] = { { -1, -1, 0 }, { 1, -1, 0 }, { 0, 1, 0 } };
    REQUIRE_OK(lum_mesh_destroy(engine, shard));
    paint = texture_of("paint", 1, 1, &(uint32_t){ 0xff000000 | *(const uint64_t *)tick * 20 });
    shard = lum_mesh_create(engine,
                            LUM_MESH(.name = "shard", .vertex_count = 3, .triangle_count = 1, .positions = corners));
    return shard.id ? LUM_OK : lum_error_status();
}

static void build_crowd(void)
{
    stage_flat_on();
    put(LUM_LIGHT, &(lum_light){ .flags = LUM_DRAW_NO_SHADOW }, 0, 0, 0, 1);
    REQUIRE_OK(remake_resources(&(uint64_t){ 0 }));
    const lum_material white = unlit("white", LUM_RGB(0xffffff), 0);
    for (int i = 0; i < 2000; i++)
        put(LUM_MODEL, &(lum_model){ .mesh = i % 2 ? LUM_CUBE : shard, .material = white },
            i % 100 ? 50 + i : i / 300.0f, 4, 0, 1);
    for (int i = 0; i < 1000; i++)
        put(LUM_SPRITE, &(lum_sprite){ .texture = i % 2 ? paint : (lum_texture){ 0 }, .layer = i % 3 },
            i % 2 ? -60 : 60, -40, 0, 4);
    mover = put(LUM_MODEL, &(lum_model){ .mesh = shard, .material = white }, 0, 0, 0, 1);
    REQUIRE_OK(lum_entity_set(the_world(), mover, LUM_PERSISTENT, NULL));
}

static void stir_crowd(lum_batch *batch)
{
    lum_counter done = { 0 };
    transform_of(mover)->position.x = -(float)batch->tick / 2;
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine),
                              LUM_JOB(.run = remake_resources, .data = &batch->tick, .counter = &done)));
    REQUIRE_OK(lum_counter_wait(&done));
}

static void read_statistics(void)
{
    WAIT_TICKS(10);
    REQUIRE_OK(lum_render_get_statistics(engine, &drawn));
}

TEST_EACH(only_what_moves_is_copied_only_what_shows_is_drawn_and_resources_may_change_in_flight, 3)
{
    prepare(_i == 2 ? 3 : _i);
    LOOK(.start = build_crowd, .tick = stir_crowd, .story = read_statistics, .options = "--offscreen --fast");
    REQUIRE(drawn.frames >= 9 && drawn.frames <= 10 && !drawn.dropped);
    REQUIRE_EQUAL(drawn.copied, 1);
    REQUIRE(drawn.models == 2001 && drawn.visible_models == 21 && drawn.sprites == 1000);
    REQUIRE_EQUAL(drawn.draw_calls, 1 + 2 * 3);
    REQUIRE_PIXEL(30, 60, 0xffffff, 0);
    REQUIRE_PIXEL(80, 60, 0, 0);
    REQUIRE_PIXEL(20, 100, 0xc80000, 0);
}

#define REQUIRE_REFUSED(handle, part)                \
    do {                                             \
        REQUIRE(!(handle).id);                       \
        REQUIRE_CONTAINS(lum_error_message(), part); \
    } while (0)

static void make_nonsense(void)
{
    const lum_vec3 corners[] = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { NAN, 0, 0 } };
    REQUIRE_REFUSED(lum_mesh_create(engine, LUM_MESH(.name = "torn", 3, 1, corners, (uint32_t[]){ 0, 1, 3 })),
                    "cannot make mesh \"torn\": triangle 0 has a vertex past its 3");
    REQUIRE_REFUSED(lum_mesh_create(engine, LUM_MESH(.name = "lost", 4, 1, corners)), "vertex 3 is not a number");
    REQUIRE_REFUSED(lum_mesh_create(engine, LUM_MESH(.name = "vast", SIZE_MAX, 1, corners)), "the limit is");
    REQUIRE_REFUSED(lum_mesh_create(engine, LUM_MESH(.name = NULL, 3, 1, corners)), "a mesh needs a .name");
    REQUIRE_REFUSED(lum_texture_create(engine, LUM_TEXTURE(.name = "blank")), "cannot make texture \"blank\"");
    REQUIRE_REFUSED(lum_material_create(engine, LUM_MATERIAL(.name = "odd", .metallic = NAN)), ".metallic is nan");
    REQUIRE_FAILURE(lum_draw_text(engine, LUM_TEXT(.font_size = 1e9f), "a"), LUM_ERROR_INVALID, ".font_size");
    REQUIRE_FAILURE(lum_window_set_size(engine, 0, 100), LUM_ERROR_INVALID, "cannot be 0 x 100");

    /* Saves hold handles, so they can never change. */
    REQUIRE_EQUAL(lum_mesh_create(engine, LUM_MESH(.name = "shard", 3, 1, corners)).id, -2779624607086205561);
}

TEST(nonsense_is_refused_by_name_even_when_nothing_is_drawn)
{
    prepare(1);
    PLAY(.start = make_nonsense, .options = "--ticks 0");
}
