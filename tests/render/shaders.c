/* A game's shaders on models, sprites and the screen, and what happens when one is wrong. */
#include "render/fixture.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct paint {
    lum_vec3 color;
    int8_t shift;
    bool is_cut;
    lum_entity ignored;
    double weights[5];
} paint;

static lum_component PAINT;

static void declare(void)
{
    needs_drivers("glslang");
    PAINT = LUM_COMPONENT(the_world(), paint, LUM_FIELD(paint, color), LUM_FIELD(paint, shift),
                          LUM_FIELD(paint, is_cut), LUM_FIELD(paint, ignored), LUM_FIELD(paint, weights));
}

/* The file takes its place whole, so that --watch sees one change. */
static void write_shader(const char *name, const char *text)
{
    char path[64];
    snprintf(path, sizeof path, "root/%s", name);
    write_file("next.tmp", text);
    REQUIRE(rename("next.tmp", path) == 0);
}

static lum_material shaded(const char *name, const char *text, lum_material_desc desc)
{
    if (text)
        write_shader(name, text);
    desc.size = sizeof desc;
    desc.name = desc.name ? desc.name : name;
    desc.shader = lum_asset_load(engine, name);
    desc.parameters = PAINT;
    const lum_material material = lum_material_create(engine, &desc);
    REQUIRE(material.id);
    return material;
}

static void set_paint(lum_entity entity, paint value)
{
    REQUIRE_OK(lum_entity_set(the_world(), entity, PAINT, &value));
}

static lum_entity own_wall;

static void paint_walls(void)
{
    stage_flat_on();
    write_file("root/lib/half.glsl", "#include \"half.glsl\"\nfloat view(float x) { return x / 2; }\n");
    const lum_material material = shaded(
        "paint.glsl",
        "\xef\xbb\xbf#version 450\r\n#include \"lib/half.glsl\"\r\n/*\n#include \"none.glsl\"\n*/\n"
        "void vertex(inout lum_vertex v) { v.position.y += parameters.shift; v.custom.x = v.local_position.x; }\n"
        "void surface(inout lum_surface s) {\n"
        "    if (parameters.is_cut && s.custom.x + 0 * fwidth(s.uv.x) > 0) discard;\n"
        "    s.color = parameters.color * view(parameters.weights[4]) * texture(dye, s.uv).rgb;\n}",
        (lum_material_desc){ .flags = LUM_MATERIAL_UNLIT,
                             .values = &(paint){ { 1, 0, 1 }, .weights[4] = 1 },
                             .bounds_margin = 20,
                             .shader_maps = { { "dye", .texture = texture_of("dye", 1, 1, &(uint32_t){ 0xff80ffff }),
                                                .is_data = true } } });
    put_wall(material, -6, 0, 0, 2);
    own_wall = put_wall(material, -2, 0, 0, 2);
    set_paint(own_wall, (paint){ .color = { 1, 0, 0 } });
    set_paint(put_wall(material, 2, 0, 0, 2), (paint){ { 0, 1, 0 }, .is_cut = true, .weights[4] = 2 });
    set_paint(put_wall(material, 6, 20, 0, 2), (paint){ { 1, 1, 0 }, -17, .weights[4] = 2 }); /* from out of sight */
}

static void repaint(lum_batch *batch)
{
    if (batch->tick == 3)
        set_paint(own_wall, (paint){ { 0, 1, 0 }, .weights[4] = 1 });
}

TEST(shader_moves_vertices_and_fills_a_surface_from_the_materials_or_the_entitys_parameters)
{
    prepare(1);
    LOOK(declare, paint_walls, repaint, .options = "--offscreen --fast --ticks 4");
    REQUIRE_PIXEL(20, 60, 0xbc0089, 1);
    REQUIRE_PIXEL(60, 60, 0x00bc00, 1);
    REQUIRE_PIXEL(95, 60, 0x00ff00, 0);
    REQUIRE_PIXEL(105, 60, 0, 0);
    REQUIRE_PIXEL(140, 30, 0xffff00, 0);
}

/* The sun comes from the right, at 45 degrees. */
static void cut_a_shadow(void)
{
    stage_flat_on();
    transform_of(put(LUM_LIGHT, &(lum_light){ .intensity = 0.5f }, 0, 0, 0, 1))->rotation =
        lum_quat_looking(lum_vec3_make(-1, 0, -1));
    put_wall(lum_material_create(engine, LUM_MATERIAL(.name = "chalk")), 0, 0, 0, 20);
    put_wall(shaded("half.glsl",
                    "void vertex(inout lum_vertex v) { v.position.y += 3; }\n"
                    "void surface(inout lum_surface s) { if (s.uv.x > 0.5) discard; s.color = vec3(0, 1, 0); "
                    "s.emissive.r = 0.5; }",
                    (lum_material_desc){ .bounds_margin = 3 }),
             2, 0, 4, 2);
    put_wall(shaded("glass.glsl",
                    "void surface(inout lum_surface s) {\n"
                    "    s.color = vec3(lum_scene_color(s.screen).g, (lum_scene_depth(s.screen) - s.depth) / 4, "
                    "lum_time());\n}",
                    (lum_material_desc){ .alpha_mode = LUM_ALPHA_BLEND, .flags = LUM_MATERIAL_UNLIT }),
             5, -3, 2, 1);
}

TEST(shader_is_lit_casts_the_shadow_of_what_it_leaves_and_reads_the_scene_behind_it)
{
    prepare(1);
    LOOK(declare, cut_a_shadow, .options = "--fast --ticks 15");
    REQUIRE_PIXEL(95, 30, 0xbc9e10, 8);
    REQUIRE_PIXEL(105, 30, 0x9e9e9e, 3);
    REQUIRE_PIXEL(55, 30, 0, 0);
    REQUIRE_PIXEL(65, 30, 0x9e9e9e, 3);
    REQUIRE_PIXEL(55, 60, 0x9e9e9e, 3);
    REQUIRE_PIXEL(130, 90, 0x9ebc89, 3);
}

static void put_effect(lum_material material, lum_effect_stage stage, int32_t order, paint value)
{
    set_paint(put(LUM_POST_EFFECT, &(lum_post_effect){ material, stage, .order = order }, 0, 0, 0, 1), value);
}

static lum_entity put_sprite(lum_material material, float x, const paint *own)
{
    const lum_entity sprite = put(LUM_SPRITE, &(lum_sprite){ .size = { 20, 20 } }, x, -40, 0, 1);
    REQUIRE_OK(
        lum_entity_set(the_world(), sprite, LUM_SPRITE_MATERIAL, &(lum_sprite_material){ .material = material }));
    if (own)
        set_paint(sprite, *own);
    return sprite;
}

static void stack_painted_sprites(void)
{
    const lum_material dyed = shaded("dyed.glsl", "void sprite(inout lum_sprite s) { s.color.rgb = parameters.color; }",
                                     (lum_material_desc){ .values = &(paint){ .color = { 0, 1, 0 } } });
    transform_of(put_sprite(dyed, 0, &(paint){ .color = { 1, 0, 0 } }))->position.z = 3;
    transform_of(put_sprite(dyed, 30, &(paint){ .color = { 0, 0, 1 } }))->position.z = -1;
    transform_of(put_sprite(dyed, 10, NULL))->position.z = 2;
    put(LUM_SPRITE, &(lum_sprite){ .size = { 20, 20 } }, 20, -40, 0, 1);
}

TEST(sorted_sprites_keep_their_own_parameters)
{
    prepare(1);
    LOOK(declare, stack_painted_sprites, .options = "--fast --ticks 15");
    REQUIRE_PIXEL(85, 100, 0xff0000, 0);
    REQUIRE_PIXEL(95, 100, 0x00ff00, 0);
    REQUIRE_PIXEL(105, 100, 0xffffff, 0);
    REQUIRE_PIXEL(115, 100, 0x0000ff, 0);
}

/* The wall's light is 4. In order, it becomes 4 / 16, then 0.5, and is tone mapped, and then loses its green. */
static void chain_effects(void)
{
    stage_flat_on();
    put_wall(lum_material_create(engine, LUM_MATERIAL(.name = "lamp", .color = LUM_RGB(0), .emissive = { 1, 1, 1, 4 })),
             0, 2, 0, 4);
    put(LUM_LIGHT, &(lum_light){ .flags = LUM_DRAW_HIDDEN }, 0, 0, 0, 1);
    const lum_material linear =
        shaded("linear.glsl",
               "void effect(inout lum_pixel p) {\n    p.color *= parameters.color;\n"
               "    if (parameters.is_cut && lum_scene_depth(p.screen) < 21) p.color += 0.25;\n}",
               (lum_material_desc){ 0 });
    const lum_material filter = shaded("filter.glsl", "void effect(inout lum_pixel p) { p.color *= parameters.color; }",
                                       (lum_material_desc){ 0 });
    put_effect(filter, LUM_EFFECT_DISPLAY, -9, (paint){ .color = { 1, 0, 1 } });
    put_effect(linear, LUM_EFFECT_HDR, 2, (paint){ { 1, 1, 1 }, .is_cut = true });
    put_effect(linear, LUM_EFFECT_HDR, 1, (paint){ .color = { 1 / 16.0f, 1 / 16.0f, 1 / 16.0f } });

    const lum_material dyed =
        shaded("dyed.glsl", "void sprite(inout lum_sprite s) { s.color *= vec4(parameters.color, s.local.x < 0.5); }",
               (lum_material_desc){ .values = &(paint){ .color = { 1, 1, 0 } } });
    put_sprite(dyed, -40, NULL);
    put_sprite(dyed, 0, &(paint){ .color = { 0, 0, 1 } });
    put_sprite(dyed, 40, &(paint){ .color = { 0.5f, 0, 0 } });
}

static void draw_green_corner(lum_batch *batch)
{
    lum_draw_picture(batch->engine, LUM_PICTURE(.sprite = { .tint = LUM_RGB(0x00ff00), .size = { 10, 10 } }));
}

TEST(effects_run_by_stage_and_order_on_light_and_then_on_sprites_and_spare_the_hud)
{
    prepare(1);
    LOOK(declare, chain_effects, .tick = draw_green_corner);
    REQUIRE_PIXEL(80, 40, 0xbc00bc, 2);
    REQUIRE_PIXEL(20, 40, 0, 0);
    REQUIRE_PIXEL(35, 100, 0xff0000, 0);
    REQUIRE_PIXEL(75, 100, 0x0000ff, 0);
    REQUIRE_PIXEL(115, 100, 0xbc0000, 1);
    REQUIRE_PIXEL(125, 100, 0, 0);
    REQUIRE_PIXEL(5, 5, 0x00ff00, 0);
}

static const char *const mistakes[][2] = {
    { "void surface(inout lum_surface s)\n{\n    s.color = hue;\n}", "wrong.glsl:3: 'hue' : undeclared identifier" },
    { "\n#include \"part.glsl\"\nvoid surface(inout lum_surface s) {}", "part.glsl:2: " },
    { "#include \"good.glsl\"\r\rvoid surface(inout lum_surface s) { parameters.size; }",
      "wrong.glsl:3: 'size' : no such field" },
    { "\n#include \"absent.glsl\"", "wrong.glsl:2: '#error' : cannot include" },
    { "#include \"../../outside.glsl\"", "wrong.glsl:1: '#error' : cannot include" },
    { "// void surface\nvoid main2() {}", "a model needs \"void surface(inout lum_surface s)\"" },
    { "", "a model needs" },
    { "void surface(lum_surface s) {}", "the function's parameter must be inout" },
    { NULL, "its brackets nest deeper than 256" },
};

static const char *text;

static void put_wrong_wall(void)
{
    stage_flat_on();
    write_file("root/part.glsl", "\nfloat x = ;");
    write_file("root/good.glsl", "\n\n\n\nconst int x = 1;");
    put_wall(shaded("wrong.glsl", text, (lum_material_desc){ 0 }), 0, 0, 0, 8);
}

TEST_EACH(mistake_in_a_shader_is_named_with_its_file_and_line_and_shows_as_checks, LUM_COUNT_OF(mistakes))
{
    static char brackets[100000];
    text = mistakes[_i][0] ? mistakes[_i][0] : memset(brackets, '(', sizeof brackets - 1);
    prepare(1);
    const char *log = look_at((script){ declare, .start = put_wrong_wall }, mistakes[_i][1]);
    REQUIRE_CONTAINS(log, "a shader cannot be used, which fails a run with --validate");
    REQUIRE_EQUAL(count_of(log, "cannot use \"wrong.glsl\""), 1);
    REQUIRE_PIXEL(50, 30, 0xff00ff, 0);
    REQUIRE_PIXEL(70, 30, 0, 0);
}

static const char *const misplaced[][2] = {
    { "void surface(inout lum_surface s) { s.color = lum_scene_color(s.screen); }", "needs LUM_ALPHA_BLEND" },
    { "void effect(inout lum_pixel p) { p.color.r = lum_scene_depth(p.screen); }", "needs the stage LUM_EFFECT_HDR" },
    { "void effect(inout lum_pixel p) {}", "for sprites, use the stage LUM_EFFECT_DISPLAY" },
};

static void misplace(void)
{
    const lum_material material = shaded("misplaced.glsl", text, (lum_material_desc){ 0 });
    put(LUM_SPRITE, NULL, 0, 0, 0, 1);
    if (text == misplaced[0][0])
        put_wall(material, 0, 0, 0, 1);
    else
        put(LUM_POST_EFFECT, &(lum_post_effect){ material, .stage = text == misplaced[1][0] }, 0, 0, 0, 1);
}

TEST_EACH(shader_where_it_cannot_work_is_told_where_it_can, LUM_COUNT_OF(misplaced))
{
    text = misplaced[_i][0];
    prepare(1);
    look_at((script){ declare, .start = misplace }, misplaced[_i][1]);
}

static void shade_two_models(void)
{
    const char swap[] = "void surface(inout lum_surface s) { s.color = s.color.gbr; }";
    const lum_material_desc descs[] = { { .name = "only" },
                                        { .name = "own", .color = LUM_RGB(0x0000ff), .flags = LUM_MATERIAL_UNLIT } };
    stage_flat_on();
    write_file("root/red.gltf",
               "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0}],\"materials\":[{\"extensions\":{"
               "\"KHR_materials_unlit\":{}},\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0,0,1]}}],"
               "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]}],"
               "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
               "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36,\"uri\":"
               "\"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}");
    for (int i = 0; i < 2; i++)
        put(LUM_MODEL,
            &(lum_model){ lum_asset_load(engine, "red.gltf"), .material = shaded("swap.glsl", swap, descs[i]) },
            5.0f * i - 5, 0, 0, 4);
}

TEST(material_that_is_only_a_shader_keeps_a_models_own_colours)
{
    needs_drivers("model");
    prepare(1);
    LOOK(declare, .start = shade_two_models);
    REQUIRE_PIXEL(40, 50, 0x0000ff, 0);
    REQUIRE_PIXEL(90, 50, 0x00ff00, 0);
}

static void put_watched_wall(void)
{
    stage_flat_on();
    write_shader("hue.glsl", "const vec3 hue = vec3(1, 0, 0);");
    put_wall(shaded("wall.glsl", "#include \"hue.glsl\"\nvoid surface(inout lum_surface s) { s.color = hue; }",
                    (lum_material_desc){ .flags = LUM_MATERIAL_UNLIT }),
             0, 0, 0, 8);
}

static uint32_t middle_now(void)
{
    const lum_image_data *image;
    REQUIRE_OK(lum_render_screenshot(engine, NULL, 0));
    FRAMES_UNTIL((image = lum_render_get_screenshot(engine)));
    const uint8_t *at = image->pixels + (size_t)4 * (HEIGHT / 2 * WIDTH + WIDTH / 2);
    return at[0] << 16 | at[1] << 8 | at[2];
}

static void edit_the_include(void)
{
    REQUIRE_EQUAL(middle_now(), 0xff0000);
    write_shader("hue.glsl", "const vec3 hue = vec3(0, 1, 0)");
    while (!strstr(captured(), "its last good version stays"))
        REQUIRE_EQUAL(middle_now(), 0xff0000);
    REQUIRE_EQUAL(middle_now(), 0xff0000);
    write_shader("hue.glsl", "const vec3 hue = vec3(0, 0, 1);");
    for (uint32_t color; (color = middle_now()) != 0x0000ff;)
        REQUIRE_EQUAL(color, 0xff0000);
}

TEST(watch_follows_an_include_and_an_error_keeps_the_last_good_version)
{
    prepare(1);
    look_at((script){ declare, put_watched_wall, .story = edit_the_include, "--offscreen --fast --watch" },
            "compiled \"wall.glsl\"");
    REQUIRE_PIXEL(80, 60, 0x0000ff, 0);
}

static void make_wrong_materials(void)
{
    typedef struct huge {
        float numbers[257];
    } huge;
    const lum_component type = LUM_COMPONENT(the_world(), huge, LUM_FIELD(huge, numbers));
    const lum_material_desc wrong[] = { { .parameters = type },
                                        { .parameters = { 999 } },
                                        { .values = "" },
                                        { .bounds_margin = -1 },
                                        { .shader_maps = { { .name = "a; b" } } },
                                        { .shader_maps[1].texture = { 5 } } };
    const char *const causes[] = {
        "huge has 257 numbers", "no type of this world",         "no type for them",
        ".bounds_margin",       ".shader_maps[0] needs a .name", ".shader_maps[1] needs a .name"
    };
    for (size_t i = 0; i < LUM_COUNT_OF(wrong); i++) {
        lum_material_desc desc = wrong[i];
        desc.size = sizeof desc;
        desc.name = "odd";
        REQUIRE(!lum_material_create(engine, &desc).id);
        REQUIRE_CONTAINS(lum_error_message(), causes[i]);
    }
    REQUIRE(!lum_texture_create(engine, LUM_TEXTURE(.name = "flat", .width = 4)).id);
    REQUIRE_CONTAINS(lum_error_message(), "a .width and a .height from 1 to 8192");
}

TEST(wrong_material_or_render_texture_is_refused_even_with_no_picture)
{
    prepare(1);
    PLAY(make_wrong_materials, .options = "--ticks 0");
}
