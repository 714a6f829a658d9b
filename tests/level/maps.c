/* What the layers, tile sets and objects of Tiled's maps become. tiled.sh compares their pictures with Tiled's own. */
#include "level/fixture.h"

typedef struct door {
    float speed;
    lum_entity lever;
    lum_asset creak;
    lum_color paint;
    bool light;
    int32_t code[2];
    char label[16];
} door;

typedef struct route {
    lum_entity next;
} route;

#define MAP(attributes, body) "<map width='3' height='2' tilewidth='16' tileheight='8' " attributes ">\n" body "</map>"
#define SHEET "<tileset firstgid='1' tilewidth='16' tileheight='8'><image source='sheet.png'/></tileset>"
#define PROPERTY(name, type, value) "<property name='" name "' type='" type "' value='" value "'/>"
#define PROPERTIES(list) "<properties>" list "</properties>"
#define XML_LAYER(data) MAP("", SHEET "<layer name='ground' width='3' height='2'>" data "</layer>")
#define JSON_LAYER(data)                                                                                      \
    "{'width':3,'height':2,'tilewidth':16,'tileheight':8,'layers':[{'type':'tilelayer','name':'ground'," data \
    ",'width':3,'height':2}],'tilesets':[{'firstgid':1,'tilewidth':16,'tileheight':8,'image':'sheet.png'}]}"

static lum_world *world;
static lum_component DOOR, ROUTE;
static lum_entity root;
static const char *path;

static void declare(void)
{
    world = lum_engine_world(engine);
    DOOR = LUM_COMPONENT(world, door, LUM_FIELD(door, speed), LUM_FIELD(door, lever), LUM_FIELD(door, creak),
                         LUM_FIELD(door, paint), LUM_FIELD(door, light), LUM_FIELD(door, code), LUM_FIELD(door, label));
    ROUTE = LUM_COMPONENT(world, route, LUM_FIELD(route, next));
}

static void begin(const char *name)
{
    needs_drivers("tiled");
    prepare(1);
    write_image("sheet.png", 32, 16);
    path = name;
}

static void spawn(void)
{
    root = lum_scene_spawn(engine, loaded(path), NULL);
    REQUIRE_OK(STATUS_OF(root.id));
}

#define SPAWN_AND(check) PLAY(declare, check, .options = "--fast --ticks 0")

static const lum_tile_map *layer(const char *name)
{
    return GET(lum_tile_map, name, LUM_TILE_MAP);
}

static lum_tile tile_at(const char *name, int32_t x, int32_t y)
{
    return lum_tile_get(world, layer(name), (lum_cell){ x, y });
}

static const lum_tile_type *types_of(const char *name)
{
    return lum_buffer_read(world, layer(name)->types, LUM_TILE_TYPES, NULL);
}

static lum_vec3 position_of(const char *name)
{
    return GET(lum_transform, name, LUM_GLOBAL_TRANSFORM)->position;
}

#define REQUIRE_PAIR(pair, x_, y_) REQUIRE_VECTOR(lum_vec3_make((pair).x, (pair).y, 0), x_, y_, 0)

static const char *const encodings[] = {
    XML_LAYER("<data encoding='csv'>\r\n1,0,2,\r\n2147483651,4,1610612737\r\n</data>"),
    XML_LAYER("<data><tile gid='1'/><tile/><tile gid='2'/><tile gid='2147483651'/><tile gid='4'/>"
              "<tile gid='1610612737'/></data>"),
    XML_LAYER("<data encoding='base64'>\n AQAAAAAAAAACAAAA\n AwAAgAQAAAABAABg\n</data>"),
    XML_LAYER("<data encoding='base64' compression='zlib'>eJxjZIAAJiBmZmBoYAHSjAwMCQAFeADs</data>"),
    XML_LAYER("<data encoding='base64' compression='gzip'>H4sIAAAAAAACA2NkgAAmIGZmYGhgAdKMDAwJABxQy8UYAAAA</data>"),
    "\xef\xbb\xbf<?xml version='1.0'?><!DOCTYPE map SYSTEM 'map.dtd'>" XML_LAYER(
        "<data encoding='base64' compression='zstd'>KLUv/QRYwQAAAQAAAAAAAAACAAAAAwAAgAQAAAABAABgqiIoOA==</data>"),
    JSON_LAYER("'data':[1,0,2,2147483651,4,1610612737]"),
    JSON_LAYER("'encoding':'base64','compression':'','data':'AQAAAAAAAAACAAAAAwAAgAQAAAABAABg'"),
    JSON_LAYER("'encoding':'base64','compression':'zlib','data':'eJxjZIAAJiBmZmBoYAHSjAwMCQAFeADs'"),
};

static void check_tiles(void)
{
    static const lum_tile expected[] = {
        1, 0, 2, 3 | LUM_TILE_FLIP_X, 4, 1 | LUM_TILE_FLIP_Y | LUM_TILE_FLIP_DIAGONAL
    };
    spawn();
    for (int32_t i = 0; i < 6; i++)
        REQUIRE_EQUAL(tile_at("ground", i % 3, i / 3), expected[i]);
    const lum_map_data *map = lum_asset_map(engine, loaded(path));
    REQUIRE(map->width == 3 && map->height == 2 && map->layer_count == 1);
    REQUIRE_VECTOR(map->bounds.min, 0, -16, 0);
    REQUIRE_VECTOR(map->bounds.max, 48, 0, 0);
}

TEST_EACH(each_encoding_of_either_syntax_gives_the_same_tiles, (int)LUM_COUNT_OF(encodings))
{
    begin("map.data");
    write_asset(path, "%s", encodings[_i]);
    SPAWN_AND(check_tiles);
}

static void check_layers(void)
{
    spawn();
    const lum_tile_map *near = layer("near");
    const lum_sprite *sky = GET(lum_sprite, "sky", LUM_SPRITE);
    REQUIRE_EQUAL(parent_of(named("near")).id, named("set").id);
    REQUIRE_EQUAL(lum_scene_find(world, root, "near").id, named("near").id);
    REQUIRE_VECTOR(position_of("near"), 11 - 4 * 16, -22 + 2 * 8, 0);
    REQUIRE(near->width == 10 && near->height == 6 && layer("far")->width == 10 && layer("far")->height == 6);
    REQUIRE(tile_at("near", 1, 0) == 2 && tile_at("near", 9, 5) == 0 && tile_at("far", 9, 5) == 4);
    REQUIRE(near->tint.r == 1 && near->tint.g == 0 && near->tint.a == 0.125f && near->flags & LUM_DRAW_HIDDEN);
    REQUIRE(sky->layer == 0 && near->layer == 1 && layer("far")->layer == 2 && !(sky->flags & LUM_DRAW_HIDDEN));
    REQUIRE(near->layout == (LUM_TILES_RIGHT_TO_LEFT | LUM_TILES_BOTTOM_TO_TOP) && sky->flags & LUM_DRAW_ADDITIVE);
    REQUIRE(lum_asset_image(engine, sky->image)->pixels[3] == 0 &&
            lum_asset_image(engine, sky->image)->pixels[7] == 255);
    REQUIRE_EQUAL(lum_asset_image(engine, types_of("near")[1].image)->pixels[3], 255);
    REQUIRE_EQUAL(lum_asset_map(engine, loaded(path))->first_column, -4);
    REQUIRE(GET(door, "map", DOOR)->speed == 3);
    REQUIRE(layer("hills")->width == 6 && layer("hills")->height == 1 && tile_at("hills", 5, 0) == 1);
    REQUIRE_VECTOR(position_of("hills"), 5 - 3 * 32, 0, 0);
}

TEST(layers_of_an_infinite_map_share_a_grid_and_take_after_their_group)
{
    begin("map.tmx");
    write_asset(path, MAP("infinite='1' renderorder='left-up'", PROPERTIES(PROPERTY("door.speed", "int", "3")) SHEET
                          "<imagelayer name='sky' mode='add'><image source='sheet.png' trans='ff00ff'/></imagelayer>"
                          "<group name='set' offsetx='10' offsety='20' opacity='0.5' visible='0' tintcolor='#ff00ff'>"
                          "<layer name='near' offsetx='1' offsety='2' opacity='0.25'><data encoding='csv'>"
                          "<chunk x='-4' y='-2' width='2' height='2'>1,2,3,4</chunk></data></layer></group>"
                          "<layer name='far'><data encoding='csv'>"
                          "<chunk x='4' y='2' width='2' height='2'>1,2,3,4</chunk></data></layer>"
                          "<imagelayer name='hills' repeatx='1' offsetx='5'><image source='sheet.png'/></imagelayer>"
                          "<layer name='empty'><data encoding='csv'>\n</data></layer>"));
    SPAWN_AND(check_layers);
}

static void check_types(void)
{
    spawn();
    const lum_tile_type *types = types_of("ground");
    REQUIRE(memcmp(&types[4].region, &(lum_rectangle){ 13, 8, 10, 5 }, sizeof(lum_rectangle)) == 0);
    REQUIRE_PAIR(types[4].offset, 2, -3);
    REQUIRE_TEXT(lum_asset_name(engine, types[4].image), "sheet.png");
    REQUIRE(types[1].flags == LUM_TILE_SOLID && types[2].flags == LUM_TILE_SOLID && !types[3].flags && !types[4].flags);
    REQUIRE(types[3].cost == 2.5f && types[4].frame_count == 2);
    const lum_tile_type *frames = &types[types[4].first_frame];
    REQUIRE(frames[0].region.x == 13 && frames[0].duration == 0.25f && frames[1].region.x == 1 &&
            !frames[1].frame_count);
    REQUIRE(types[17].region.x == 4 && types[17].region.width == 8 && types[17].region.height == 16);
    REQUIRE_PAIR(types[17].size, 4, 8);
    REQUIRE_PAIR(types[17].offset, 6, 0);
    REQUIRE(tile_at("ground", 0, 0) == 17 && tile_at("ground", 1, 0) == 0 && tile_at("ground", 2, 0) == 1);
    REQUIRE_CONTAINS(captured(), "line 2: no tile set has tile 12, so its cells are empty");
}

TEST(tile_sets_give_regions_animations_solidity_and_cost)
{
    begin("maps/map.tmx");
    write_asset("sets/sheet.tsx",
                "<tileset tilewidth='10' tileheight='5' margin='1' spacing='2'><tileoffset x='2' y='3'/>"
                "<image source='../sheet.png' width='99' height='99'/>"
                "<tile id='0'>" PROPERTIES(PROPERTY(
                    "solid", "bool",
                    "true")) "</tile>"
                             "<tile id='1'><objectgroup><object width='4' height='4'/></objectgroup></tile>"
                             "<tile id='2'><objectgroup><object/></objectgroup>" PROPERTIES(
                                 PROPERTY("solid", "bool", "false") PROPERTY(
                                     "cost", "float", "2.5")) "</tile>"
                                                              "<tile id='3'><animation><frame tileid='1' "
                                                              "duration='250'/><frame tileid='0' duration='50'/>"
                                                              "</animation></tile></tileset>");
    write_asset("sets/parts.tsj", "{'type':'tileset','tilerendersize':'grid','fillmode':'preserve-aspect-fit',"
                                  "'tiles':[{'id':7,'image':'..\\/sheet.png','x':4,'width':8}]}");
    write_asset(path, MAP("", "<tileset firstgid='1' source='../sets/sheet.tsx'/>"
                              "<tileset firstgid='10' source='../sets/parts.tsj'/><layer name='ground' width='3' "
                              "height='2'><data encoding='csv'>17,12,268435457,0,0,0</data></layer>"));
    SPAWN_AND(check_types);
}

static const lum_shape *shape_of(const char *name)
{
    return &GET(lum_collider, name, LUM_COLLIDER)->shape;
}

static void check_shapes(void)
{
    spawn();
    const lum_map_object *box = GET(lum_map_object, "box", LUM_MAP_OBJECT);
    REQUIRE(box->shape == LUM_MAP_RECTANGLE && box->id == 1 && !has("box", LUM_SPRITE));
    REQUIRE_VECTOR(lum_transform_point(GET(lum_transform, "box", LUM_GLOBAL_TRANSFORM), shape_of("box")->position), 7,
                   -24, 0);
    REQUIRE_VECTOR(shape_of("box")->size, 8, 6, 8);
    REQUIRE(shape_of("ball")->kind == LUM_SHAPE_SPHERE && shape_of("ball")->radius == 3);
    REQUIRE(shape_of("log")->kind == LUM_SHAPE_CAPSULE && shape_of("log")->radius == 2 &&
            shape_of("log")->height == 10);
    REQUIRE_VECTOR(lum_quat_rotate(shape_of("log")->rotation, lum_vec3_make(0, 1, 0)), -1, 0, 0);
    REQUIRE(GET(lum_map_object, "spot", LUM_MAP_OBJECT)->shape == LUM_MAP_POINT && !has("spot", LUM_COLLIDER));
    REQUIRE_TEXT(lum_buffer_read(world, GET(lum_map_object, "sign", LUM_MAP_OBJECT)->text, LUM_BYTES, NULL), "a & b");

    size_t count;
    const lum_map_object *hill = GET(lum_map_object, "hill", LUM_MAP_OBJECT);
    REQUIRE_PAIR(((const lum_vec2 *)lum_buffer_read(world, hill->points, LUM_MAP_POINTS, NULL))[2], 8, 6);
    REQUIRE_PAIR(hill->center, 4, 3);
    const lum_shape *edges = lum_buffer_read(world, shape_of("hill")->parts, LUM_SHAPES, &count);
    REQUIRE(count == 3 && edges[2].size.x == 10);
    REQUIRE_VECTOR(lum_quat_rotate(edges[2].rotation, lum_vec3_make(5, 0, 0)), 4, 3, 0);
    REQUIRE(lum_buffer_read(world, shape_of("fence")->parts, LUM_SHAPES, &count) && count == 2);

    const lum_shape *strips = lum_buffer_read(world, shape_of("pond")->parts, LUM_SHAPES, &count);
    float area = 0;
    for (size_t i = 0; i < count; i++)
        area += strips[i].size.x * strips[i].size.y;
    REQUIRE(count == 32 + 16 && area == 128 * 64 - 64 * 32);
}

#define SOLID PROPERTIES(PROPERTY("collider", "bool", "true")) "</object>"

TEST(objects_keep_their_shapes_and_colliders_fit_them)
{
    begin("map.tmx");
    write_asset(path,
                MAP("", "<objectgroup><object id='1' name='box' x='10' y='20' width='8' height='6' rotation='90'>" SOLID
                        "<object name='ball' width='6' height='6'><ellipse/>" SOLID
                        "<object name='log' width='10' height='4'><capsule/>" SOLID
                        "<object name='hill'><polygon points='0,0 8,0 8,-6'/>" SOLID
                        "<object name='fence'><polyline points='0,0 8,0 8,-6'/>" SOLID
                        "<object name='pond'><polygon points='0,0 64,32 128,0 128,64 0,64'/>" PROPERTIES(
                            PROPERTY("collider.flags", "string",
                                     "trigger")) "</object>"
                                                 "<object name='spot'><point/></object>"
                                                 "<object name='sign'><text>a &amp; b</text></object></objectgroup>"));
    SPAWN_AND(check_shapes);
}

static void check_isometric(void)
{
    spawn();
    const lum_map_object *yard = GET(lum_map_object, "yard", LUM_MAP_OBJECT);
    const lum_vec2 middle = lum_tile_map_center(layer("ground"), (lum_cell){ 2, 1 });
    REQUIRE(yard->shape == LUM_MAP_POLYGON);
    REQUIRE_VECTOR(position_of("yard"), middle.x - yard->center.x, middle.y - yard->center.y, 0);
    REQUIRE_PAIR(yard->size, 16, 8);
}

TEST(rectangle_of_an_isometric_map_covers_its_cell)
{
    begin("map.tmx");
    write_asset(path, MAP("orientation='isometric'",
                          "<layer name='ground' width='3' height='2'/><objectgroup>"
                          "<object name='yard' x='16' y='8' width='8' height='8'/></objectgroup>"));
    SPAWN_AND(check_isometric);
}

static void check_properties(void)
{
    spawn();
    for (const char *const *name = (const char *const[]){ "gate", "hatch", NULL }; *name; name++) {
        const door *own = GET(door, *name, DOOR);
        REQUIRE(own->speed == 1.5f && own->lever.id == named("lever").id && own->light && !has(*name, LUM_LIGHT));
        REQUIRE(own->paint.r == 1 && own->paint.b == 0 && own->paint.a == 0.2f && own->code[1] == -7);
        REQUIRE_TEXT(own->label, "two\nlines");
        REQUIRE_TEXT(lum_asset_name(engine, own->creak), "sheet.png");
    }
    REQUIRE_EQUAL(GET(route, "lever", ROUTE)->next.id, named("gate").id);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "object 3 \"lever\" of \"maps/map\": \"dor\" is skipped: there is no component \"dor\"");
    REQUIRE_CONTAINS(log, "\"door.lever\" is skipped: no object has the ID 9");
    REQUIRE_EQUAL(((const lum_scene *)component_of(root, LUM_SCENE))->skipped_count, 2);
}

#define XML_MEMBERS                                                                                                  \
    PROPERTIES(PROPERTY("speed", "float", "1.5") PROPERTY("lever", "object", "3") PROPERTY("light", "bool", "true")  \
                   PROPERTY("creak", "file", "../sheet.png") PROPERTY(                                               \
                       "paint", "color",                                                                             \
                       "#33ff0000") "<property name='label'>two\nlines</property><property name='code' type='list'>" \
                                    "<item type='int' value='4'/><item type='int' value='-7'/></property>")
#define JSON_LIST "[{'type':'int','value':4},{'type':'int','value':-7}]"

TEST_EACH(properties_of_each_type_set_fields_of_a_class_or_of_the_component_that_they_name, 2)
{
    static const char *const texts[] = {
        MAP("", "<objectgroup><object id='1' name='gate' type='door'>" XML_MEMBERS "</object>"
                "<object id='2' name='hatch'><properties><property name='door' type='class'>" XML_MEMBERS
                "</property></properties></object><object id='3' name='lever' class='dor'>" PROPERTIES(
                    PROPERTY("route", "object", "1") PROPERTY("door.lever", "object", "9")
                        PROPERTY("door.paint", "color", "")) "</object></objectgroup>"),
        "{'tiledversion':'1.12','width':3,'height':2,'tilewidth':16,'tileheight':8,'layers':[{'type':'objectgroup',"
        "'objects':[{'id':1,'name':'gate','type':'door','properties':[{'name':'speed','type':'float','value':1.5},"
        "{'name':'lever','type':'object','value':3},{'name':'light','type':'bool','value':true},"
        "{'name':'creak','type':'file','value':'../sheet.png'},{'name':'paint','type':'color','value':'#33ff0000'},"
        "{'name':'label','value':'two\\nlines'},{'name':'code','type':'list','value':" JSON_LIST "}]},"
        "{'id':2,'name':'hatch','properties':[{'name':'door','type':'class','value':{'speed':1.5,'lever':3,"
        "'light':true,'creak':'../sheet.png','paint':'#33ff0000','label':'two\\nlines','code':" JSON_LIST "}}]},"
        "{'id':3,'name':'lever','class':'dor','properties':[{'name':'route','type':'object','value':1},"
        "{'name':'door.lever','type':'object','value':9}]}]}]}",
    };
    begin("maps/map");
    write_asset(path, "%s", texts[_i]);
    SPAWN_AND(check_properties);
}

static void check_instances(void)
{
    spawn();
    const lum_sprite *plain = GET(lum_sprite, "gate", LUM_SPRITE), *own = GET(lum_sprite, "own", LUM_SPRITE);
    REQUIRE(plain->region.x == 16 && plain->flags & LUM_DRAW_FLIP_X && plain->flags & LUM_DRAW_SORT_Y);
    REQUIRE_EQUAL(GET(lum_map_object, "gate", LUM_MAP_OBJECT)->tile, 6 | LUM_TILE_FLIP_X);
    REQUIRE_PAIR(plain->size, 32, 8);
    REQUIRE_PAIR(plain->pivot, 0, 0.5f);
    REQUIRE(GET(door, "gate", DOOR)->speed == 2 && GET(door, "gate", DOOR)->code[0] == 5 && !has("gate", LUM_LIFETIME));
    REQUIRE_TEXT(lum_asset_name(engine, GET(door, "gate", DOOR)->creak), "parts/creak.wav");

    REQUIRE(own->region.x == 0 && !(own->flags & LUM_DRAW_FLIP_X) && own->flags & LUM_DRAW_HIDDEN && own->size.y == 4);
    REQUIRE(GET(door, "own", DOOR)->speed == 3 && has("own", LUM_LIFETIME));
    REQUIRE(types_of("torch")[tile_at("torch", 0, 0)].frame_count == 1 && !has("torch", LUM_SPRITE));
}

TEST(instance_overrides_its_template_which_overrides_its_tile)
{
    begin("map.tmx");
    write_asset("sheet.tsx",
                "<tileset tilewidth='16' tileheight='8' objectalignment='top'><image source='sheet.png'/>"
                "<tile id='0' type='door'/><tile id='1' type='door'>" PROPERTIES(
                    PROPERTY("speed", "int", "1") PROPERTY("code[0]", "int", "5")
                        PROPERTY("solid", "bool", "true")) "</tile><tile id='2'><animation><frame tileid='3' "
                                                           "duration='1'/></animation></tile></tileset>");
    write_asset("parts/gate.tx",
                "<template><tileset firstgid='1' source='../sheet.tsx'/><object name='gate' gid='2147483650' "
                "width='32' height='8'>" PROPERTIES(PROPERTY("speed", "int", "2") PROPERTY("creak", "file", "creak.wav")
                                                        PROPERTY("lifetime", "bool", "false")) "</object></template>");
    write_asset(path,
                MAP("", SHEET
                    "<tileset firstgid='5' source='sheet.tsx'/><objectgroup>"
                    "<object template='parts/gate.tx'/><object name='torch' gid='7'/>"
                    "<object template='parts/gate.tx' name='own' gid='5' width='4' height='4' visible='0'>" PROPERTIES(
                        PROPERTY("speed", "int", "3") PROPERTY("lifetime", "int", "9")) "</object></objectgroup>"));
    SPAWN_AND(check_instances);
}

static void write_version(const char *wall, const char *first_coin, int cost)
{
    write_asset("sheet.tsx",
                "<tileset tilewidth='16' tileheight='8'><image source='sheet.png'/><tile id='0'>" PROPERTIES(
                    PROPERTY("cost", "int", "%d")) "</tile></tileset>",
                cost);
    if (wall)
        write_asset(path,
                    MAP("", "<tileset firstgid='1' source='sheet.tsx'/>"
                            "<layer name='ground' width='3' height='2'><data encoding='csv'>1,1,1,1,1,1</data></layer>"
                            "<layer name='walls' width='3' height='2'><data encoding='csv'>%s,0,0,0,0,0</data></layer>"
                            "<objectgroup name='coins'>%s<object id='2' gid='2' x='20'/><object id='3' gid='2' x='40'/>"
                            "</objectgroup>"),
                    wall, first_coin);
}

static void write_first_version(void)
{
    begin("map.tmx");
    write_version("2", "<object id='1' gid='2'/>", 2);
}

/* The zero handle if it is not there. */
static lum_entity coin(uint32_t id)
{
    lum_entity next = GET(lum_family, "coins", LUM_FAMILY)->first_child;
    while (next.id && ((const lum_map_object *)component_of(next, LUM_MAP_OBJECT))->id != id)
        next = ((const lum_family *)component_of(next, LUM_FAMILY))->next_sibling;
    return next;
}

static void dig_and_collect(void)
{
    spawn();
    REQUIRE_OK(lum_tile_set(world, layer("ground"), (lum_cell){ 1, 1 }, 3));
    REQUIRE_OK(lum_entity_destroy(world, coin(3)));
}

static void check_new_version(void)
{
    REQUIRE(tile_at("ground", 1, 1) == 3 && tile_at("walls", 0, 0) == 4 && types_of("ground")[1].cost == 5);
    REQUIRE(!coin(1).id && coin(2).id && !coin(3).id);
}

static void save_twice(void)
{
    const lum_buffer walls = layer("walls")->tiles;
    write_version(NULL, NULL, 5);
    FRAMES_UNTIL(types_of("ground")[1].cost == 5);
    write_version("4", "", 5);
    FRAMES_UNTIL(tile_at("walls", 0, 0) == 4);
    check_new_version();
    REQUIRE_EQUAL(layer("walls")->tiles.id, walls.id);
}

TEST(new_save_of_a_map_or_its_tile_set_changes_only_what_the_artist_has)
{
    write_first_version();
    PLAY(declare, dig_and_collect, .story = save_twice, .options = "--fast --watch");
}

static void check_in_last_tick(lum_batch *batch)
{
    if (batch->tick == 3 + 3) {
        check_new_version();
        tell("checked");
    }
}

TEST(saved_game_takes_up_a_map_that_has_changed_since)
{
    write_first_version();
    PLAY(declare, dig_and_collect, .options = "--fast --ticks 3 --save game.sav");
    write_version("4", "", 5);
    PLAY(declare, .tick = check_in_last_tick, .options = "--fast --ticks 3 --load game.sav");
    REQUIRE_TEXT(story, "checked");
}
