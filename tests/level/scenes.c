/* The entities that a scene's nodes become. */
#include "level/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define LONG_NAME "a name of sixty-four bytes, which is one more than an entity has"

static lum_world *world;
static lum_entity root;

static void declare(void)
{
    world = lum_engine_world(engine);
}

static lum_vec3 place_of(lum_entity entity)
{
    const lum_transform *global = lum_entity_read(world, entity, LUM_GLOBAL_TRANSFORM);
    return (global ? global : (const lum_transform *)component_of(entity, LUM_TRANSFORM))->position;
}

static void write_house(void)
{
    write_level("level.gltf", "0,3,4,5",
                "'nodes':[{'name':'house','translation':[10,0,0],'scale':[2,2,2],'children':[1,2]},"
                "{'name':'wall','mesh':0,'translation':[0,1,0]},{'name':'" LONG_NAME "','mesh':0},"
                "{'name':'sun','extensions':{'KHR_lights_punctual':{'light':0}}},"
                "{'name':'lamp','extensions':{'KHR_lights_punctual':{'light':1}}},{'name':'eye','camera':0}],"
                "'cameras':[{'type':'perspective','perspective':{'yfov':0.5,'znear':0.25}}],"
                "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional','intensity':2145.708},"
                "{'type':'point','color':[1,0.214,0],'intensity':0,'range':7,'extras':{'light.flags':'jumps'}}]}}");
}

static void check_house(void)
{
    const lum_transform where = lum_transform_at(lum_vec3_make(0, 0, 5));
    root = lum_scene_spawn(engine, loaded("level.gltf"), &where);
    REQUIRE_EQUAL(parent_of(named("wall")).id, named("house").id);
    REQUIRE_VECTOR(GET(lum_transform, "wall", LUM_TRANSFORM)->position, 0, 1, 0);
    REQUIRE_VECTOR(place_of(named("wall")), 10, 2, 5);
    REQUIRE(!has("house", LUM_MODEL) && !has("wall", LUM_COLLIDER));
    REQUIRE_EQUAL(GET(lum_scene_node, "wall", LUM_SCENE_NODE)->scene.id, root.id);

    const lum_entity unnamed = lum_scene_find(world, root, LONG_NAME);
    const lum_model *first = GET(lum_model, "wall", LUM_MODEL), *second = component_of(unnamed, LUM_MODEL);
    REQUIRE(!lum_entity_has(world, unnamed, LUM_NAME));
    REQUIRE(first->asset.id == loaded("level.gltf").id && first->node.id && first->node.id == second->node.id);

    const lum_light *sun = GET(lum_light, "sun", LUM_LIGHT), *lamp = GET(lum_light, "lamp", LUM_LIGHT);
    REQUIRE(sun->kind == LUM_LIGHT_SUN && fabsf(sun->intensity - 1) < 1e-4f);
    REQUIRE(lamp->kind == LUM_LIGHT_POINT && lamp->intensity == 0 && lamp->range == 7 && lamp->flags == LUM_DRAW_JUMPS);
    REQUIRE(fabsf(lamp->color.g - 0.5f) < 1e-3f);
    const lum_camera *eye = GET(lum_camera, "eye", LUM_CAMERA);
    REQUIRE(eye->field_of_view == 0.5f && eye->near_plane == 0.25f && eye->priority < 0);

    const lum_entity again = spawn_level(), wall = lum_scene_find(world, again, "wall");
    REQUIRE(wall.id != named("wall").id && !lum_entity_has(world, wall, LUM_NAME));
    REQUIRE_VECTOR(place_of(wall), 10, 2, 0);
    REQUIRE_EQUAL(lum_scene_find(world, root, "wall").id, named("wall").id);
    REQUIRE(!lum_scene_find(world, root, "roof").id && !lum_scene_find(world, wall, "wall").id);
    REQUIRE_OK(lum_entity_destroy(world, wall));
    REQUIRE(!lum_scene_find(world, again, "wall").id);
}

TEST(nodes_become_entities_with_their_names_parents_meshes_lights_and_cameras)
{
    prepare(1);
    write_house();
    PLAY(declare, check_house, .options = "--fast --ticks 2");
    REQUIRE_TEXT(captured(), "");
}

static lum_status spawn_in_parallel(lum_batch *batch)
{
    if (batch->tick == 1)
        root = lum_scene_spawn(engine, lum_asset_load(engine, "level.gltf"), NULL);
    return LUM_OK;
}

static lum_status hear(lum_batch *batch)
{
    size_t count;
    const lum_scene_spawned *events = lum_batch_events(batch, LUM_SCENE_SPAWNED, &count);
    const bool is_ready = lum_asset_get_state(engine, lum_asset_load(engine, "level.gltf")) == LUM_ASSET_READY;
    REQUIRE_EQUAL(lum_entity_find(world, "wall").id != 0, is_ready);
    if (!count)
        return LUM_OK;
    REQUIRE(count == 1 && !events->is_update && !events->skipped_count);
    REQUIRE_EQUAL(lum_scene_find(world, root, "wall").id, named("wall").id);
    REQUIRE_EQUAL(lum_scene_find(world, events->scene, "wall").id, named("wall").id);
    REQUIRE_VECTOR(place_of(named("wall")), 10, 2, 0);
    tell("spawned");
    lum_engine_quit(engine, 0);
    return LUM_OK;
}

static void declare_spawner(void)
{
    declare();
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "spawn", .run = spawn_in_parallel)));
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "hear", .run = hear, .flags = LUM_SYSTEM_MAIN_THREAD,
                                                .reads = { LUM_SCENE_SPAWNED })));
}

TEST_EACH(scene_that_is_still_loading_is_there_in_the_first_tick_that_sees_it_ready, WORKER_ROUNDS)
{
    prepare(_i);
    write_house();
    PLAY(declare_spawner, .options = "--fast --validate");
    REQUIRE_TEXT(story, "spawned");
}

static void wait_for_the_file(void)
{
    loaded("level.gltf");
}

TEST_EACH(scene_that_a_parallel_system_spawns_from_a_ready_model_is_there_at_the_barrier, WORKER_ROUNDS)
{
    prepare(_i);
    write_house();
    PLAY(declare_spawner, wait_for_the_file, .options = "--fast --ticks 1");
    REQUIRE_TEXT(story, "spawned");
}

static void spawn_yard(void)
{
    root = lum_scene_spawn(engine, loaded("level.gltf"),
                           &(lum_transform){ { 0, 10, 0 }, { 0, 0, 0, 1 }, .scale = { 1, 1, 1 } });
    const lum_shape *box = &GET(lum_collider, "box", LUM_COLLIDER)->shape;
    REQUIRE_VECTOR(box->size, 2, 1, 4);
    REQUIRE_VECTOR(box->position, 0, 0.5f, 0);
    const lum_shape *pillar = &GET(lum_collider, "pillar", LUM_COLLIDER)->shape;
    REQUIRE(pillar->radius == 0.25f && pillar->height == 1);
    REQUIRE_VECTOR(GET(lum_collider, "zone", LUM_COLLIDER)->shape.size, 2, 2, 2);
    REQUIRE(!parent_of(named("crate")).id);
    REQUIRE_VECTOR(place_of(named("crate")), 20, 13, 0);
}

static float height_at(float x)
{
    lum_hit hit;
    REQUIRE_OK(lum_physics_cast(engine, LUM_CAST(.from = { x, 50, 0 }, .to = { x, 0, 0 }), &hit));
    return hit.entity.id ? roundf(hit.point.y * 10) / 10 : 0;
}

static void drop_the_crate(lum_batch *batch)
{
    if (batch->tick == 1)
        REQUIRE(height_at(0) == 11 && height_at(10) == 12 && height_at(30) == 0 && height_at(40) == 13);
    if (batch->tick == 90) {
        REQUIRE(fabsf(place_of(named("crate")).y - 11) < 0.05f);
        REQUIRE_OK(lum_entity_destroy(world, root));
    }
    if (batch->tick == 91) {
        REQUIRE_EQUAL(lum_entity_count(world), 1);
        REQUIRE(has("keepsake", LUM_BODY));
    }
}

TEST(collider_fits_its_own_node_and_a_body_leaves_its_parent_but_goes_with_its_scene)
{
    needs_drivers("bullet");
    prepare(1);
    write_level("level.gltf", "0,1,2,4,5,6,7,8",
                "'nodes':[{'name':'box','mesh':0,'extras':{'collider':'box'}},"
                "{'mesh':0,'translation':[10,0,0],'scale':[1,2,1],'extras':{'collider':'mesh','model':false}},"
                "{'mesh':0,'translation':[20,0,0],'children':[3],'extras':{'collider':'mesh'}},"
                "{'name':'crate','mesh':0,'translation':[0,3,0],'scale':[0.4,0.4,0.4],"
                "'extras':{'collider':'hull','body':'dynamic'}},{'mesh':0,'translation':[30,0,0]},"
                "{'mesh':0,'translation':[40,2,0],'extras':{'collider':'hull'}},"
                "{'name':'pillar','mesh':0,'translation':[50,0,0],"
                "'extras':{'collider.shape':'capsule','collider.shape.radius':0.25}},"
                "{'name':'zone','translation':[60,0,0],'extras':{'collider.flags':'trigger'}},"
                "{'name':'keepsake','translation':[70,0,0],'extras':{'collider':'sphere','body':1,'persistent':1}}]");
    PLAY(declare, spawn_yard, drop_the_crate, .options = "--fast --ticks 91");
    REQUIRE_TEXT(captured(), "");
}

static void collide_with_a_node_by_name(void)
{
    const lum_asset kit = loaded("level.gltf");
    const lum_collider right = { .shape = { LUM_SHAPE_MESH, .model = kit, .node = lum_node_named("wall") } },
                       wrong = { .shape = { LUM_SHAPE_MESH, .model = kit, .node = lum_node_named("house") } };
    LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_COLLIDER, &right });
    root = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_COLLIDER, &wrong });
}

static void find_only_the_node(lum_batch *batch)
{
    REQUIRE(height_at(0) == 1);
    REQUIRE(height_at(10) == (batch->tick < 2 ? 0 : 4));
    lum_collider *junk = lum_entity_write(world, root, LUM_COLLIDER);
    *junk = (lum_collider){ .shape = { LUM_SHAPE_MESH, .model = junk->shape.model, .node = { 0xdeadbeef } } };
}

TEST(collider_takes_one_node_by_name_and_the_whole_model_for_what_was_left_in_reserved_bytes)
{
    needs_drivers("bullet");
    prepare(1);
    write_house();
    REQUIRE_EQUAL(
        play(&(script){ declare, collide_with_a_node_by_name, find_only_the_node, .options = "--fast --ticks 2" }), 1);
    REQUIRE_CONTAINS(captured(), "its .model, \"level.gltf\", has no mesh at its .node");
}

static void spawn_guards(void)
{
    root = spawn_level();
    REQUIRE(has("guard", LUM_MODEL) && !has("body", LUM_MODEL) && !lum_scene_find(world, root, "hip").id);
    REQUIRE(!lum_scene_find(world, root, "sword").id && !has("torch", LUM_MODEL));
    REQUIRE_EQUAL(parent_of(named("torch")).id, named("guard").id);
    REQUIRE_VECTOR(place_of(named("torch")), 10, 0, 3);
    REQUIRE_OK(lum_animation_play(engine, named("other"), LUM_ANIMATION(.speed = 0.5f)));
}

static void watch_the_guards(lum_batch *batch)
{
    if (batch->tick != 31)
        return;
    REQUIRE_VECTOR(place_of(named("torch")), 10, 2, 3);
    REQUIRE_VECTOR(place_of(named("hat")), -10, 1, 0);
    REQUIRE_VECTOR(place_of(named("lift")), 0, 2, 0);
    REQUIRE_VECTOR(place_of(named("guard")), 10, 0, 0);
}

TEST(each_skeleton_is_one_entity_with_its_own_clips_and_a_clip_moves_a_plain_node)
{
    prepare(1);
    write_level("level.gltf", "0,5,7,9",
                "'nodes':[{'name':'guard','translation':[10,0,0],'children':[1,4],'extras':{'animator':'rise'}},"
                "{'name':'hip','children':[2,3],'extras':{'rigify_type':'spine'}},{'name':'sword','mesh':0},"
                "{'name':'torch','mesh':0,'translation':[0,0,3],'extras':{'light':'point'}},"
                "{'name':'body','mesh':1,'skin':0},{'name':'other','translation':[-10,0,0],'children':[6]},"
                "{'name':'hip','children':[8]},{'name':'elsewhere','mesh':1,'skin':1},"
                "{'name':'hat','extras':{'persistent':true}},{'name':'lift','mesh':0,'extras':{'animator':true}}],"
                "'skins':[{'joints':[1]},{'joints':[6]}],"
                "'animations':[" LIFT("rise", 1) "," LIFT("stretch", 6) "," LIFT("up", 9) "]");
    PLAY(declare, spawn_guards, watch_the_guards, .options = "--fast --ticks 31");
    REQUIRE_TEXT(captured(), "");
}

static void spawn_only(void)
{
    root = spawn_level();
}

static void ride_the_lift(lum_batch *batch)
{
    if (batch->tick != 50)
        return;
    const float floor = place_of(named("lift")).y + 1;
    REQUIRE(floor > 2.5f && fabsf(place_of(named("crate")).y - floor) < 0.1f);
    REQUIRE(fabsf(place_of(named("rider")).y - floor) < 0.1f);
}

TEST(lift_that_a_clip_moves_carries_a_body_and_a_character)
{
    needs_drivers("bullet");
    prepare(1);
    write_level(
        "level.gltf", "0,1,2",
        "'nodes':[{'name':'lift','mesh':0,'extras':{'collider':'box','body':'kinematic','animator':'up',"
        "'animator.clip.playhead.speed':0.5}},"
        "{'name':'crate','mesh':0,'translation':[0,1,1],'scale':[0.2,0.2,0.2],'extras':{'collider':1,'body':1}},"
        "{'name':'rider','mesh':0,'translation':[0,1.02,-1],'scale':[0.5,1,0.5],"
        "'extras':{'collider':'capsule','character':1}}],'animations':[" LIFT("up", 0) "]");
    PLAY(declare, spawn_only, ride_the_lift, .options = "--fast --ticks 50");
    REQUIRE_TEXT(captured(), "");
}

static void count_instances(void)
{
    root = spawn_level();
    size_t count = 0;
    for (lum_entity child = GET(lum_family, "trees", LUM_FAMILY)->first_child; child.id; count++) {
        REQUIRE(lum_entity_has(world, child, LUM_MODEL) && lum_entity_has(world, child, LUM_PERSISTENT));
        child = ((const lum_family *)component_of(child, LUM_FAMILY))->next_sibling;
    }
    REQUIRE(count == 2 && !has("trees", LUM_MODEL) && !has("trees", LUM_PERSISTENT));
}

TEST(each_gpu_instance_is_an_entity_with_the_properties_of_its_node)
{
    prepare(1);
    write_level("level.gltf", "0",
                "'nodes':[{'name':'trees','mesh':0,'extras':{'persistent':1},"
                "'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':5}}}}]");
    PLAY(declare, count_instances, .options = "--ticks 0");
}

static void find_the_nested(lum_batch *batch)
{
    if (batch->tick == 5)
        REQUIRE_VECTOR(place_of(lum_scene_find(world, named("second"), "leaf")), 2, 0, 1);
}

TEST(property_spawns_another_scene_but_not_one_that_it_is_inside)
{
    prepare(1);
    write_level("level.gltf", "0,1",
                "'nodes':[{'name':'first','extras':{'scene':'tree.gltf'}},"
                "{'name':'second','translation':[2,0,0],'extras':{'scene':'tree.gltf'}}]");
    write_level("tree.gltf", "0", "'nodes':[{'name':'leaf','translation':[0,0,1],'extras':{'scene':'level.gltf'}}]");
    REQUIRE_EQUAL(play(&(script){ declare, spawn_only, find_the_nested, .options = "--fast --ticks 5" }), 1);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "cannot spawn \"level.gltf\" at entity \"leaf\": it would be inside itself");
    REQUIRE_CONTAINS(log, "systems failed 2 times");
}

static void spawn_what_is_no_model(void)
{
    REQUIRE_FAILURE(STATUS_OF(lum_scene_spawn(engine, (lum_asset){ 0 }, NULL).id), LUM_ERROR_INVALID, "needs a model");
    REQUIRE_FAILURE(STATUS_OF(lum_scene_spawn(engine, loaded("a.note"), NULL).id), LUM_ERROR_INVALID,
                    "it is not a model");
    REQUIRE_EQUAL(lum_entity_count(world), 0);
    root = lum_scene_spawn(engine, lum_asset_load(engine, "lost.glb"), NULL);
    REQUIRE_FAILURE(lum_entity_set(world, root, LUM_SCENE, NULL), LUM_ERROR_WRONG_PLACE, "use lum_scene_spawn");
}

TEST(what_is_no_model_is_refused_and_a_missing_file_spawns_nothing)
{
    prepare(1);
    write_file("root/a.note", "a");
    PLAY(declare, spawn_what_is_no_model, .options = "--fast --ticks 3");
    REQUIRE_CONTAINS(captured(), "cannot load \"lost.glb\"");
}

enum {
    MANY = 20000,
    DEPTH = 200,
};

static void count_many(void)
{
    root = spawn_level();
    REQUIRE(lum_entity_count(world) > MANY);
    REQUIRE_VECTOR(place_of(lum_scene_find(world, root, "tip")), DEPTH, 0, 0);
}

/* Work that grew with the square of the nodes would miss the deadline. */
TEST(many_deep_chains_of_nodes_with_one_name_spawn)
{
    char *json = malloc(MANY * 128), *roots = malloc(MANY), *end = json + sprintf(json, "'nodes':["), *last = roots;
    for (int i = 0; i < MANY; i++) {
        if (i % DEPTH == 0)
            last += sprintf(last, "%s%d", i ? "," : "", i);
        end += sprintf(end, "%s{'translation':[1,0,0],'mesh':0,", i ? "," : "");
        if (i % DEPTH == DEPTH - 1)
            end += sprintf(end, "'name':'tip'}");
        else
            end += sprintf(end, "'name':'link','children':[%d],'extras':{'lifetime':9}}", i + 1);
    }
    sprintf(end, "]");
    prepare(1);
    write_level("level.gltf", roots, json);
    free(json);
    free(roots);
    PLAY(declare, count_many, .options = "--fast --ticks 1");
}
