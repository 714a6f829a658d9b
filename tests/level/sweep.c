#include "sweep/sweep.h"

#include <lumina.h>

static lum_asset level;

static lum_status declare(lum_engine *engine)
{
    static const char text[] =
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,2]}],\"skins\":[{\"joints\":[1]}],\"nodes\":["
        "{\"name\":\"a\",\"children\":[1],\"extras\":{\"joint.body\":\"b\",\"junk\":1}},{\"name\":\"bone\"},"
        "{\"name\":\"b\",\"extras\":{\"light\":\"point\"}}]}";
    level = lum_asset_create(engine, LUM_ASSET(.name = "level.gltf", .bytes = text, .byte_count = sizeof text - 1));
    return level.id ? LUM_OK : lum_error_status();
}

static lum_status start(lum_engine *engine)
{
    return lum_scene_spawn(engine, level, NULL).id ? LUM_OK : lum_error_status();
}

static lum_status declare_map(lum_engine *engine)
{
    static const char text[] =
        "<map width='2' height='1' tilewidth='8' tileheight='8'><layer width='2' height='1'>"
        "<data encoding='base64' compression='zlib'>eJxjYIAAAAAIAAE=</data></layer><objectgroup>"
        "<object id='1' name='a'><polygon points='0,0 4,0 4,4'/><properties><property name='collider'/>"
        "<property name='joint.body' type='object' value='2'/></properties></object>"
        "<object id='2'><text>hello</text></object></objectgroup></map>";
    level = lum_asset_create(engine, LUM_ASSET(.name = "level.tmx", .bytes = text, .byte_count = sizeof text - 1));
    return level.id ? LUM_OK : lum_error_status();
}

static void spawn_with(lum_status (*declare_level)(lum_engine *engine))
{
    sweep_module((lum_module){ .declare = declare_level, .start = start }, (char *[3]){ "--ticks=0" });
}

SWEEP_COPING(engine_spawns_a_scene)
{
    needs_drivers("model");
    spawn_with(declare);
}

SWEEP_COPING(engine_spawns_a_map)
{
    needs_drivers("tiled");
    spawn_with(declare_map);
}
