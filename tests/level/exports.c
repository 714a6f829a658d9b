/* What a new export does to a scene that has been spawned, under --watch and in a save. */
#include "level/fixture.h"

typedef struct door {
    float openness;
    lum_entity lever;
} door;

static lum_world *world;
static lum_component DOOR, VISITED;
static lum_entity root, old_door, old_coin;
static int updates;

static void write_first(void)
{
    write_level("level.gltf", "0,3,4,5,6,7",
                "'nodes':[{'name':'shed','mesh':1,'children':[1,2],'extras':{'collider':'mesh'}},"
                "{'name':'door','mesh':0,'extras':{'door.openness':0.25,'lifetime':999}},{'name':'window'},"
                "{'name':'coin'},{'name':'gem'},{'name':'gate','extras':{'door.lever':'switch'}},"
                "{'name':'ball','translation':[9,0,0],'extras':{'collider':'sphere','body.gravity_scale':0}},"
                "{'name':'shrub','extras':{'scene':'shrub.gltf'}}]");
    write_level("shrub.gltf", "0", "'nodes':[{'name':'twig'}]");
}

static void write_second(void)
{
    write_level("level.gltf", "0,2,3,4,5,6,7",
                "'nodes':[{'name':'barn','translation':[5,0,0],'children':[1]},"
                "{'name':'door','mesh':0,'translation':[0,0,2],'extras':{'door.openness':0.25,'junk':1}},"
                "{'name':'coin'},{'name':'gem','translation':[1,1,1]},"
                "{'name':'gate','extras':{'door.lever':'switch'}},{'name':'switch'},"
                "{'name':'ball','translation':[9,0,0],'extras':{'collider':'sphere','body.gravity_scale':0}},"
                "{'name':'shrub'}]");
}

static lum_status count_updates(lum_batch *batch)
{
    size_t count;
    const lum_scene_spawned *events = lum_batch_events(batch, LUM_SCENE_SPAWNED, &count);
    for (size_t i = 0; i < count; i++)
        updates += events[i].is_update;
    return LUM_OK;
}

static void declare(void)
{
    world = lum_engine_world(engine);
    DOOR = LUM_COMPONENT(world, door, LUM_FIELD(door, openness), LUM_FIELD(door, lever));
    VISITED = LUM_TAG(world, "visited");
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "count", .run = count_updates, .flags = LUM_SYSTEM_MAIN_THREAD,
                                                .reads = { LUM_SCENE_SPAWNED })));
}

static void play_a_while(void)
{
    loaded("shrub.gltf");
    root = spawn_level();
    old_door = named("door");
    old_coin = named("coin");
    ((door *)lum_entity_write(world, old_door, DOOR))->openness = 1;
    ((lum_transform *)lum_entity_write(world, named("ball"), LUM_TRANSFORM))->position.y = 7;
    REQUIRE_OK(lum_entity_set(world, old_door, VISITED, NULL));
    REQUIRE_OK(lum_entity_destroy(world, old_coin));
    REQUIRE_OK(lum_entity_destroy(world, named("gem")));
}

static void check_merged(void)
{
    REQUIRE_EQUAL(named("door").id, old_door.id);
    REQUIRE_EQUAL(parent_of(old_door).id, named("barn").id);
    REQUIRE_VECTOR(GET(lum_transform, "door", LUM_GLOBAL_TRANSFORM)->position, 5, 0, 2);
    REQUIRE(GET(door, "door", DOOR)->openness == 1 && has("door", VISITED) && !has("door", LUM_LIFETIME));
    REQUIRE_VECTOR(GET(lum_transform, "ball", LUM_TRANSFORM)->position, 9, 7, 0);
    REQUIRE_VECTOR(GET(lum_transform, "gem", LUM_TRANSFORM)->position, 1, 1, 1);
    REQUIRE_EQUAL(GET(door, "gate", DOOR)->lever.id, named("switch").id);
    for (const char *const *gone = (const char *const[]){ "shed", "window", "coin", "twig", NULL }; *gone; gone++)
        REQUIRE(!lum_entity_find(world, *gone).id);
}

static void export_twice(void)
{
    FRAMES_UNTIL(lum_entity_find(world, "twig").id);
    write_file("root/level.gltf", "{\"asset\":");
    FRAMES_UNTIL(strstr(captured(), "the old version stays"));
    REQUIRE(!updates && has("shed", LUM_COLLIDER));
    write_second();
    FRAMES_UNTIL(updates == 2);
    check_merged();
    REQUIRE(!strstr(captured(), "left out"));
    write_first();
    FRAMES_UNTIL(updates == 4);
    REQUIRE(has("shed", LUM_COLLIDER) && has("door", LUM_LIFETIME) && !has("gate", DOOR) && named("twig").id);
    REQUIRE(!lum_entity_find(world, "barn").id && named("door").id == old_door.id);
}

TEST(new_export_changes_what_the_artist_has_changed_and_keeps_what_the_game_has)
{
    needs_drivers("bullet");
    prepare(1);
    write_first();
    PLAY(declare, play_a_while, .story = export_twice, .options = "--fast --watch");
}

static void check_in_third_tick(lum_batch *batch)
{
    if (batch->tick == 3 + 3) {
        check_merged();
        tell("checked");
    }
}

TEST(save_takes_up_a_level_that_has_been_exported_since)
{
    needs_drivers("bullet");
    prepare(1);
    write_first();
    PLAY(declare, play_a_while, .options = "--fast --ticks 3 --save game.sav");
    PLAY(declare, .options = "--fast --ticks 3 --load game.sav");
    REQUIRE_EQUAL(updates, 0);
    write_second();
    captured();
    PLAY(declare, .tick = check_in_third_tick, .options = "--fast --ticks 3 --load game.sav");
    REQUIRE_TEXT(story, "checked");
    REQUIRE(!strstr(captured(), "left out"));
}
