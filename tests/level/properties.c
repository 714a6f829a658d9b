/* What a node's custom properties do to its entity. */
#include "level/fixture.h"

#include <stdio.h>

typedef struct slot {
    uint8_t count;
    char item[8];
} slot;

typedef struct door {
    float speed;
    int32_t state;
    uint32_t keys;
    bool is_locked;
    lum_entity lever, guards[2];
    lum_asset sound;
    lum_color paint;
    int16_t grid[2][2];
    slot slots[2];
    uint64_t code;
    lum_buffer contents;
} door;

typedef struct label {
    char name[16], type[16];
} label;

static lum_world *world;
static lum_component DOOR, LABEL, START;
static lum_entity root;
static void (*check)(void);

static void declare(void)
{
    world = lum_engine_world(engine);
    const lum_component SLOT = LUM_BUFFER_TYPE(world, slot, LUM_FIELD(slot, count), LUM_FIELD(slot, item));
    DOOR = LUM_COMPONENT(world, door, LUM_FIELD(door, speed), LUM_FIELD(door, state), LUM_FIELD(door, keys),
                         LUM_FIELD(door, is_locked), LUM_FIELD(door, lever), LUM_FIELD(door, guards),
                         LUM_FIELD(door, sound), LUM_FIELD(door, paint), LUM_FIELD(door, grid),
                         LUM_FIELD_STRUCT(door, slots, SLOT), LUM_FIELD(door, code), LUM_FIELD(door, contents),
                         LUM_ENUM_NAMES(state, "closed|ajar|wide_open"), LUM_FLAG_NAMES(keys, "red|green|blue"),
                         LUM_INITIAL(&(door){ .speed = 9 }));
    LABEL = LUM_COMPONENT(world, label, LUM_FIELD(label, name), LUM_FIELD(label, type));
    START = LUM_TAG(world, "game.start");
    REQUIRE(DOOR.id && LABEL.id && START.id);
}

static void start(void)
{
    root = spawn_level();
    check();
}

/* The level is a node "it" with mesh 0 and those properties, and an empty, "Lever.001". Returns the log. */
static const char *spawn_with(const char *extras, void (*then)(void))
{
    char json[2048];
    snprintf(json, sizeof json, "'nodes':[{'name':'it','mesh':0,'extras':{%s}},{'name':'Lever.001'}]", extras);
    write_level("level.gltf", "0,1", json);
    check = then;
    PLAY(declare, start, .options = "--ticks 0");
    return captured();
}

static uint32_t skipped(void)
{
    return ((const lum_scene *)component_of(root, LUM_SCENE))->skipped_count;
}

static void check_every_field(void)
{
    const door *it = GET(door, "it", DOOR);
    REQUIRE(it->speed == 0.1f && it->state == 2 && it->keys == 5 && it->is_locked);
    REQUIRE(it->lever.id == named("Lever.001").id && !it->guards[0].id && it->guards[1].id == named("it").id);
    REQUIRE_TEXT(lum_asset_name(engine, it->sound), "sounds/creak.note");
    REQUIRE(it->paint.r == 1 && it->paint.g == 0 && it->paint.b == 0.2f && it->paint.a == 1);
    REQUIRE(it->grid[0][1] == -2 && it->grid[1][0] == 3);
    REQUIRE(it->slots[0].count == 7 && strcmp(it->slots[1].item, "rope") == 0);
    REQUIRE(it->code == UINT64_MAX);
}

TEST_EACH(fields_are_set_by_dotted_names_by_groups_and_by_both, 3)
{
    static const char *const ways[] = {
        "'door.speed':0.1,'door.state':'wide_open','door.keys':'red|blue','door.is_locked':1,"
        "'door.lever':{'name':'Lever.001','type':'Object'},'door.guards[1]':'it','door.sound':'//sounds/creak.note',"
        "'door.paint':'#ff0033','door.grid[0][1]':-2,'door.grid[1]':[3.0,0],'door.slots[0].count':7,"
        "'door.slots[1].item':'rope','door.code':'0xffffffffffffffff'",

        "'door':{'speed':0.1,'state':2,'keys':['red','blue'],'is_locked':true,'lever':'Lever.001',"
        "'guards':['',{'name':'it','type':'Object'}],'sound':'sounds/creak.note','paint':[1,0,0.2,1],"
        "'grid':[[0,-2],[3]],'slots':[{'count':7},{'item':'rope'}],'code':'18446744073709551615','contents':null}",

        "'door':0.1,'door.state':'Wide-Open','door.keys':'blue, red','door.is_locked':'yes','door.lever':'Lever.001',"
        "'door.guards':[null,'it'],'door.sound':{'name':'sounds/creak.note','type':'Sound'},'door.paint':[1,0],"
        "'door.paint.z':'0.2','door.paint[3]':1,'door.grid':[[0,-2],[3]],'door.slots':7,"
        "'door.slots[1]':{'item':'rope'},'door.code':'0xFFFFFFFFFFFFFFFF'",
    };
    prepare(1);
    write_file("root/sounds/creak.note", "creak");
    REQUIRE_TEXT(spawn_with(ways[_i], check_every_field), "");
}

static bool is_expected;

static void check_presence(void)
{
    REQUIRE_EQUAL(has("it", START), is_expected);
    REQUIRE_EQUAL(has("it", LUM_CHARACTER), is_expected);
    REQUIRE_EQUAL(has("it", LUM_MODEL), is_expected);
    REQUIRE_EQUAL(has("it", LUM_BODY), is_expected);
    REQUIRE(!is_expected || GET(lum_body, "it", LUM_BODY)->kind == LUM_BODY_DYNAMIC);
}

TEST_EACH(value_of_a_whole_component_may_only_say_whether_it_is_there, 6)
{
    static const char *const values[] = { "true", "1.0", "''", "{}", "false", "0" };
    char extras[128];
    const char *value = values[_i];
    snprintf(extras, sizeof extras, "'game.start':%s,'character':%s,'lum_model':%s,'body':%s,'model.flags':'jumps'",
             value, value, value, value);
    prepare(1);
    is_expected = _i < 4;
    REQUIRE_TEXT(spawn_with(extras, check_presence), "");
}

static void check_defaults(void)
{
    const lum_collider *collider = GET(lum_collider, "it", LUM_COLLIDER);
    const lum_light *light = GET(lum_light, "it", LUM_LIGHT);
    REQUIRE(collider->friction == 0 && collider->flags == LUM_COLLIDER_TRIGGER);
    REQUIRE(light->kind == LUM_LIGHT_POINT && light->intensity == 1 && light->color.g == 0 && light->color.a == 1);
    REQUIRE(GET(door, "it", DOOR)->speed == 9);
    REQUIRE_TEXT(GET(label, "it", LABEL)->type, "sign");
    REQUIRE(GET(lum_node_filter, "it", LUM_NODE_FILTER)->nodes[1].id == lum_node_named("2").id);
}

TEST(zero_is_a_true_zero_and_what_is_left_out_has_its_default)
{
    prepare(1);
    REQUIRE_TEXT(spawn_with("'collider':{'friction':0,'flags':'trigger'},'light':'point','light.color':[1,0,0],"
                            "'door.state':'ajar','label':{'name':'Exit','type':'sign'},'node_filter':['hat','2']",
                            check_defaults),
                 "");
}

static void check_that_only_the_bad_one_is_skipped(void)
{
    REQUIRE_EQUAL(skipped(), 1);
    REQUIRE(has("it", START) && has("it", LUM_MODEL) && !has("it", DOOR) && !has("it", LUM_BODY));
}

static const char *const mistakes[][2] = {
    { "'dor.speed':1", "\"dor.speed\" is skipped: there is no component \"dor\"; did you mean door?" },
    { "'door':{'sped':1}", "\"door.sped\" is skipped: door has no field \"sped\" in its state, only speed, state" },
    { "'door.state':'ajr'", "\"ajr\" is not one of closed|ajar|wide_open; did you mean ajar?" },
    { "'door.keys':['red',2]", "it takes the names of flags, not 2" },
    { "'door.slots.count':256", "uint8_t cannot hold 256" },
    { "'door.state':1.5", "int32_t cannot hold 1.5" },
    { "'door.speed':1e39", "float cannot hold 1e+39" },
    { "'door.speed':'fast'", "it takes a number, not \"fast\"" },
    { "'door.code':'open'", "it takes a number, having no LUM_ENUM_NAMES" },
    { "'door.slots.item':'lanterns'", "its text has 8 bytes, and the limit is 7" },
    { "'door.paint':'#12345g'", "it takes an array of 4" },
    { "'door.guards[2]':'it'", "counted from 0" },
    { "'door.lever':'Lever'", "no node and no entity is named \"Lever\"" },
    { "'door.sound':4", "it takes a path, not 4" },
    { "'door.contents':1", "it is a buffer" },
    { "'name':'other'", "lum_name is read only" },
    { "'game.start.side':2", "game.start has no field \"side\"" },
    { "'body':{'addon_setting':3}", "lum_body has no field \"addon_setting\"" },
};

TEST_EACH(wrong_property_is_named_with_its_node_and_adds_nothing, LUM_COUNT_OF(mistakes))
{
    char extras[256];
    snprintf(extras, sizeof extras, "%s,'game.start':true", mistakes[_i][0]);
    prepare(1);
    const char *log = spawn_with(extras, check_that_only_the_bad_one_is_skipped);
    REQUIRE_CONTAINS(log, "node \"it\" of \"level.gltf\": ");
    REQUIRE_CONTAINS(log, mistakes[_i][1]);
    REQUIRE_EQUAL(count_of(log, "is skipped"), 1);
}

static void spawn_two_empties(void)
{
    root = spawn_level();
    const lum_shape *shape = &GET(lum_collider, "guard", LUM_COLLIDER)->shape;
    REQUIRE(shape->height == 1.8f && shape->position.y == 0.9f);
    REQUIRE_FAILURE(lum_animation_play(engine, root, LUM_ANIMATION(.name = "walk")), LUM_ERROR_INVALID,
                    "it is the root of a scene");
}

TEST(character_from_another_file_stands_on_its_origin_and_nothing_is_animated_without_a_model)
{
    prepare(1);
    write_level("level.gltf", "0,1",
                "'nodes':[{'name':'guard','extras':{'model':'level.gltf','collider':'capsule'}},"
                "{'name':'ghost','extras':{'animator':'walk'}}]");
    PLAY(declare, spawn_two_empties, .options = "--ticks 0");
    REQUIRE_CONTAINS(captured(), "node \"ghost\" of \"level.gltf\": \"animator\" is skipped: the node has no model");
}

static void spawn_twice(void)
{
    root = spawn_level();
    spawn_level();
    REQUIRE_EQUAL(skipped(), 2 * 500);
    REQUIRE(has("wall499", START));
}

TEST(what_add_ons_leave_on_every_node_is_logged_once_and_stops_nothing)
{
    static char json[128 * 1024], roots[4096];
    char *end = json + sprintf(json, "'nodes':["), *last = roots;
    for (int i = 0; i < 500; i++) {
        last += sprintf(last, "%s%d", i ? "," : "", i);
        end += sprintf(end,
                       "%s{'name':'wall%d','extras':{'_RNA_UI':{'a':{'min':0}},'hops':{'status':[[1],{}]},'':null,"
                       "'game.start':1}}",
                       i ? "," : "", i);
    }
    sprintf(end, "]");
    prepare(1);
    write_level("level.gltf", roots, json);
    PLAY(declare, spawn_twice, .options = "--fast --ticks 2");
    const char *log = captured();
    REQUIRE_CONTAINS(log, "node \"wall0\" of \"level.gltf\": \"hops\" is skipped");
    REQUIRE_CONTAINS(log, "has 1000 properties that are skipped");
    REQUIRE_EQUAL(count_of(log, "skipped"), 3);
}

static void check_references(void)
{
    const lum_entity player = lum_entity_create(world);
    REQUIRE_OK(lum_entity_set_name(world, player, "player"));
    for (int copy = 0; copy < 2; copy++) {
        root = lum_scene_spawn(engine, loaded("maps/rooms.gltf"), NULL);
        for (const char *const *room = (const char *const[]){ "north", "south", NULL }; *room; room++) {
            const lum_entity place = lum_scene_find(world, root, *room);
            lum_entity child = ((const lum_family *)component_of(place, LUM_FAMILY))->first_child;
            while (!lum_entity_has(world, child, DOOR))
                child = ((const lum_family *)component_of(child, LUM_FAMILY))->next_sibling;
            const door *own = component_of(child, DOOR);
            REQUIRE_EQUAL(parent_of(parent_of(own->lever)).id, place.id);
            REQUIRE_EQUAL(own->guards[0].id, player.id);
            REQUIRE_TEXT(lum_asset_name(engine, own->sound), "maps/creak.note");
        }
    }
}

#define ROOM_DOOR "{'name':'door','extras':{'door':{'lever':'lever','guards':['player'],'sound':'./creak.note'}}}"

TEST(reference_is_to_the_nearest_node_of_that_name_in_the_same_copy)
{
    prepare(1);
    write_file("root/maps/creak.note", "creak");
    write_level("maps/rooms.gltf", "0,4",
                "'nodes':[{'name':'north','children':[1,2]}," ROOM_DOOR ",{'name':'wall','children':[3]},"
                "{'name':'lever'},{'name':'south','children':[5,6]}," ROOM_DOOR
                ",{'name':'wall','children':[7]},{'name':'lever'}]");
    PLAY(declare, check_references, .options = "--ticks 0");
    REQUIRE_TEXT(captured(), "");
}

static void check_confinement(void)
{
    REQUIRE_FAILURE(lum_asset_wait(engine, GET(door, "it", DOOR)->sound), LUM_ERROR_DENIED, "secret.note");
}

TEST(path_in_a_property_cannot_leave_the_asset_roots)
{
    prepare(1);
    write_file("secret.note", "secret");
    spawn_with("'door.sound':'../secret.note'", check_confinement);
}

TEST(names_for_values_need_an_integer_field_and_one_list)
{
    world = lum_world_create(NULL);
#define SLOT_WITH(...) \
    STATUS_OF(LUM_COMPONENT(world, slot, LUM_FIELD(slot, count), LUM_FIELD(slot, item), __VA_ARGS__).id)
    REQUIRE_FAILURE(SLOT_WITH(LUM_ENUM_NAMES(item, "a|b")), LUM_ERROR_INVALID, "not one of its integer fields");
    REQUIRE_FAILURE(SLOT_WITH(LUM_FLAG_NAMES(amount, "a|b")), LUM_ERROR_INVALID, "names the values of .amount");
    REQUIRE_FAILURE(SLOT_WITH(LUM_NODE_NAMES(count)), LUM_ERROR_INVALID, "not one of its lum_node fields");
    REQUIRE_FAILURE(SLOT_WITH(LUM_ENUM_NAMES(count, "a"), LUM_FLAG_NAMES(count, "b")), LUM_ERROR_INVALID,
                    "exactly one");
    lum_world_destroy(world);
}
