/* The pixels of what only a glTF file can ask for. */
#include "asset/gltf_builder.h"
#include "render/fixture.h"

#include <stdio.h>

static void show_file(void)
{
    stage_flat_on();
    put(LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "a.gltf") }, 0, 0, 0, 1);
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = unlit("wall", LUM_RGB(0x0000ff), 0) }, 0, 0, -30, 40);
}

/* Accessor 0 is a strip that makes a square of 20 pixels. The wall behind is blue, and the texture is red and green. */
static void look_at_gltf(const char *members)
{
    needs_drivers("model");
    prepare(0);
    write_file("root/a.gltf", gltf_text(members));
    output_of("convert xc:red xc:lime +append root/a.png");
    LOOK(.start = show_file);
}

static void add_square(void)
{
    GLTF_VEC3S(-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0);
}

#define TEXTURE "'textures':[{'source':0,'sampler':0}],'samplers':[{'magFilter':9728}],'images':[{'uri':'a.png'}],"
#define SQUARE(material) \
    "{'primitives':[{'mode':5,'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2},'material':" #material "}]}"
#define FOUR_SQUARES                                                                                               \
    "'meshes':[" SQUARE(0) "," SQUARE(1) "," SQUARE(2) "," SQUARE(                                                 \
        3) "],'nodes':[{'mesh':0,'translation':[-6,0,0]},{'mesh':1,'translation':[-3,0,0]},{'mesh':2},{'mesh':3,'" \
           "translation':[3,0,0]}],"

/* The first set of uvs is all in the red texel, and the second all in the green one. */
static void add_textured_square(void)
{
    add_square();
    GLTF_VEC2S(0.25f, 0, 0.25f, 0, 0.25f, 0, 0.25f, 0);
    GLTF_VEC2S(0.75f, 0, 0.75f, 0, 0.75f, 0, 0.75f, 0);
}

#define UNLIT(texture) \
    "{'extensions':{'KHR_materials_unlit':{}},'pbrMetallicRoughness':{'baseColorTexture':{'index':0" texture "}}}"

TEST(maps_follow_their_own_set_of_uvs_and_their_transform)
{
    add_textured_square();
#define SECOND UNLIT(",'texCoord':1")
#define SHIFTED UNLIT(",'texCoord':1,'extensions':{'KHR_texture_transform':{'offset':[-0.5,0]}}")
#define TURNED UNLIT(",'extensions':{'KHR_texture_transform':{'rotation':3.1416}}")
    look_at_gltf(TEXTURE FOUR_SQUARES "'materials':[" UNLIT("") "," SECOND "," SHIFTED "," TURNED "]");
    for (int i = 0; i < 4; i++)
        REQUIRE_PIXEL(20 + 30 * i, 60, i % 2 ? 0x00ff00 : 0xff0000, 1);
}

#define GLASS(more)                                                                                          \
    "{'pbrMetallicRoughness':{'metallicFactor':0,'baseColorFactor':[1,1,1,0]},'extensions':{'KHR_materials_" \
    "transmission':{'transmissionFactor':1" more "}}}"
#define GLOSSY(more) "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{'glossinessFactor':0," more "}}}"

TEST(glass_shows_what_is_behind_it_and_a_specular_colour_takes_the_place_of_the_diffuse_one)
{
    add_textured_square();
    look_at_gltf(TEXTURE FOUR_SQUARES
                 "'materials':[" GLASS("") "," GLASS(",'transmissionTexture':{'index':0,'texCoord':1}") "," GLOSSY(
                     "'diffuseFactor':[1,0,0,1],'specularFactor':[0,0,0]") "," GLOSSY("'diffuseFactor':[1,0,0,1],'"
                                                                                      "specularGlossinessTexture':{'"
                                                                                      "index':0,'texCoord':1}") "]");
    REQUIRE((pixel(20, 60) & 255) > 240 && pixel(20, 60) >> 16 < 60);
    REQUIRE(pixel(50, 60) >> 16 > 100 && (pixel(50, 60) & 255) <= pixel(50, 60) >> 16);
    REQUIRE(pixel(80, 60) >> 16 > 100 && (pixel(80, 60) & 0xffff) < 0x1000);
    REQUIRE(pixel(110, 60) >> 16 < 20 && (pixel(110, 60) >> 8 & 255) > 60);
}

/* Only a perspective camera's interpolation rounds. */
static void show_in_perspective(void)
{
    put(LUM_CAMERA, &(lum_camera){ 0 }, 0, 0, 0, 1);
    put(LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "a.gltf") }, 0, 0, -3, 1);
}

TEST(mask_keeps_an_alpha_that_equals_its_cutoff)
{
    needs_drivers("model");
    prepare(0);
    GLTF_VEC3S(-1, -1, 0.7f, 1, -1, 0, -1, 1, 0, 1, 1, -0.7f);
    write_file("root/a.gltf",
               gltf_text("'materials':[{'alphaMode':'MASK','extensions':{'KHR_materials_unlit':{}},"
                         "'pbrMetallicRoughness':{'baseColorFactor':[1,0,0,0.5]}}],'nodes':[{'mesh':0}],"
                         "'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0},'material':0}]}]"));
    LOOK(.start = show_in_perspective);
    for (int i = 0; i < 900; i++)
        REQUIRE_PIXEL(65 + i % 30, 45 + i / 30, 0xff0000, 1);
}

TEST(points_and_lines_are_one_pixel_wide_and_unlit_and_each_instance_has_them)
{
    GLTF_VEC3S(0.05f, 0.05f, 0, 2.05f, 0.05f, 0);
    GLTF_VEC3S(0, 0, 0, 0, 2, 0);
    look_at_gltf("'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[1,0,0,0]},'emissiveFactor':[0,1,0]}],"
                 "'meshes':[{'primitives':[{'mode':1,'attributes':{'POSITION':0},'material':0}]},"
                 "{'primitives':[{'mode':0,'attributes':{'POSITION':0}}]}],'nodes':[{'mesh':1,'translation':[0,-2,0]},"
                 "{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1}}}}]");
    REQUIRE_PIXEL(90, 59, 0xffff00, 1);
    REQUIRE_PIXEL(90, 39, 0xffff00, 1);
    REQUIRE_PIXEL(90, 61, 0x0000ff, 1);
    REQUIRE_PIXEL(100, 79, 0xffffff, 1);
    REQUIRE_PIXEL(90, 79, 0x0000ff, 1);
}

TEST(skin_of_a_model_with_no_animation_is_drawn_as_its_joints_rest)
{
    add_square();
    GLTF_NUMBERS(uint8_t, 5121, 4, "'type':'VEC4'", 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0);
    GLTF_VEC4S(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    look_at_gltf(
        "'materials':[{'extensions':{'KHR_materials_unlit':{}}}],'skins':[{'joints':[1,2]}],"
        "'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2},'material':0}]}],"
        "'nodes':[{'mesh':0,'skin':0,'translation':[0,3,0]},{},{'translation':[4,0,0]}]");
    REQUIRE_PIXEL(125, 60, 0xffffff, 1);
    REQUIRE_PIXEL(135, 60, 0x0000ff, 1);
}
