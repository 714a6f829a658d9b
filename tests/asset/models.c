/* glTF, GLB and OBJ. */
#include "asset/fixture.h"

#include "asset/assets.h"
#include "asset/decoded.h"
#include "asset/gltf_builder.h"
#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    float positions[3][3], uvs[3][2], weights[3][4];
    uint8_t joints[3][4];
    float inverse_binds[2][16], times[2], moves[2][3], turns[6][4];
} buffer = {
    { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } },
    { { 0, 0.75f }, { 1, 0.75f }, { 0, 0.25f } },
    { { 1 }, { 0.25f, 0.75f }, { 0.25f, 0.25f } },
    { { 0 }, { 0, 1 }, { 1, 0 } },
    { { 1, [5] = 1, [10] = 1, [15] = 1 }, { 1, [5] = 1, [10] = 1, [13] = -2, [15] = 1 } },
    { 0.5f, 2 },
    { { 0, 2, 0 }, { 0, 3, 0 } },
    { { 9, 9, 9, 9 }, { 0, 0, 0, 1 }, { 9, 9, 9, 9 }, { 9, 9, 9, 9 }, { 0, 1, 0, 0 }, { 9, 9, 9, 9 } },
};

/* With ' for ". Its joints share a name, its image is a red dot, and its mesh has no normals. */
static const char rig[] =
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0,1]}],"
    "'nodes':[{'name':'body','mesh':0,'skin':0},{'name':'bone','children':[2],'scale':[2,2,2]},"
    "{'name':'bone','translation':[0,2,0]}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'WEIGHTS_0':2,'JOINTS_0':3},'material':0}]}],"
    "'skins':[{'joints':[1,2],'inverseBindMatrices':4}],"
    "'animations':[{'name':'wave','samplers':[{'input':5,'output':6,'interpolation':'STEP'},"
    "{'input':5,'output':7,'interpolation':'CUBICSPLINE'}],"
    "'channels':[{'sampler':0,'target':{'node':2,'path':'translation'}},"
    "{'sampler':1,'target':{'node':1,'path':'rotation'}}]}],"
    "'materials':[{'name':'skin','alphaMode':'MASK','alphaCutoff':0.25,'doubleSided':true,'emissiveFactor':[0,0.5,0],"
    "'normalTexture':{'index':1,'scale':2},'occlusionTexture':{'index':1,'strength':0.5},"
    "'pbrMetallicRoughness':{'baseColorFactor':[1,0.5,0.25,0.75],'metallicFactor':0.125,'roughnessFactor':0.375,"
    "'metallicRoughnessTexture':{'index':1},'baseColorTexture':{'index':0,"
    "'extensions':{'KHR_texture_transform':{'offset':[0.1,0.2],'rotation':0.3,'scale':[4,5]}}}}}],"
    "'extensionsUsed':['KHR_texture_transform'],'samplers':[{'magFilter':9728,'wrapS':33071,'wrapT':33648}],"
    "'textures':[{'source':0,'sampler':0},{'source':1}],'images':[{'uri':'My%20Maps/Skin.png'},{'uri':'data:image/png;"
    "base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR42mP4z8AAAAMBAQD3A0FDAAAAAElFTkSuQmCC'}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':36,'componentType':5126,'count':3,'type':'VEC2'},"
    "{'bufferView':0,'byteOffset':60,'componentType':5126,'count':3,'type':'VEC4'},"
    "{'bufferView':0,'byteOffset':108,'componentType':5121,'count':3,'type':'VEC4'},"
    "{'bufferView':0,'byteOffset':120,'componentType':5126,'count':2,'type':'MAT4'},"
    "{'bufferView':0,'byteOffset':248,'componentType':5126,'count':2,'type':'SCALAR'},"
    "{'bufferView':0,'byteOffset':256,'componentType':5126,'count':2,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':280,'componentType':5126,'count':6,'type':'VEC4'}],"
    "'bufferViews':[{'buffer':0,'byteLength':376}],'buffers':[{'uri':'rig%20data.bin','byteLength':376}]}";

/* The text lasts until the next call. */
static char *edited(const char *gltf, const char *old, const char *new)
{
    static char text[32 * 1024];
    const char *at = strstr(gltf, old);
    REQUIRE(at);
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - gltf), gltf, new, at + strlen(old));
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

static char *rig_with(const char *old, const char *new)
{
    return edited(rig, old, new);
}

static void write_buffer(const char *path)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(&buffer, sizeof buffer, 1, file) == 1 && fclose(file) == 0);
}

static void write_glb(const char *path)
{
    const char *json = rig_with("'uri':'rig%20data.bin',", "");
    const uint32_t size = ((uint32_t)strlen(json) + 3) / 4 * 4;
    FILE *file = fopen(path, "w");
    fwrite((uint32_t[]){ 0x46546c67, 2, 28 + size + sizeof buffer, size, 0x4e4f534a }, 4, 5, file);
    fprintf(file, "%-*s", (int)size, json);
    fwrite((uint32_t[]){ sizeof buffer, 0x4e4942 }, 4, 2, file);
    REQUIRE(fwrite(&buffer, sizeof buffer, 1, file) == 1 && fclose(file) == 0);
}

static void check_material(lum_asset asset, const lum_material_data *material)
{
    REQUIRE_TEXT(material->name, "skin");
    REQUIRE(material->base_color.z == 0.25f && material->base_color.w == 0.75f && material->emissive.y == 0.5f);
    REQUIRE(material->metallic == 0.125f && material->roughness == 0.375f && material->alpha_cutoff == 0.25f);
    REQUIRE(material->normal_scale == 2);
    REQUIRE(material->occlusion_strength == 0.5f);
    REQUIRE(material->alpha_mode == LUM_ALPHA_MASK && material->flags == LUM_MATERIAL_DOUBLE_SIDED);
    const lum_material_map *map = &material->base_color_map;
    REQUIRE(map->wrap_u == LUM_WRAP_CLAMP && map->wrap_v == LUM_WRAP_MIRROR && map->filter == LUM_FILTER_NEAREST);
    REQUIRE(map->scale.x == 4 && map->scale.y == 5 && map->rotation == 0.3f);
    REQUIRE_NEAR(map->offset.x, 0.1f);
    REQUIRE_NEAR(map->offset.y, 0.2f);
    REQUIRE_EQUAL(lum_asset_texture(engine, asset, map->texture)->width, 3);
    REQUIRE(memcmp(lum_asset_texture(engine, asset, material->normal_map.texture)->pixels, "\xff\0\0\xff", 4) == 0);
    REQUIRE_EQUAL(material->metallic_roughness_map.texture, material->normal_map.texture);
    REQUIRE_EQUAL(material->occlusion_map.texture, material->normal_map.texture);
    REQUIRE(material->emissive_map.texture == LUM_NO_INDEX && !lum_asset_texture(engine, asset, 2));
}

static void check_rig(const char *path)
{
    const lum_asset asset = loaded(path);
    const lum_model_data *model = lum_asset_model(engine, asset);
    REQUIRE(model->triangle_count == 1 && model->node_count == 4 && model->skin_count == 1);
    REQUIRE(model->bounds.max.x == 2 && model->bounds.max.y == 2 && model->bounds.min.x == 0);

    const lum_mesh_data *mesh = model->meshes;
    REQUIRE(mesh->positions[mesh->indices[1]].x == 1 && mesh->normals[2].z == 1 && mesh->uvs[2].y == 0.25f);
    REQUIRE(mesh->tangents[0].x == 1 && mesh->tangents[0].w == 1 && !mesh->colors);
    REQUIRE(mesh->influences[1].joints[0] == 1 && mesh->influences[1].weights[0] == 0.75f);
    REQUIRE(mesh->influences[2].weights[0] == 0.5f && mesh->influences[2].weights[1] == 0.5f);
    check_material(asset, &model->materials[mesh->material]);

    REQUIRE_TEXT(model->nodes[3].name, "bone");
    REQUIRE(model->nodes[1].skin == 0 && model->nodes[1].mesh_count == 1 && model->nodes[3].parent == 2);
    REQUIRE(model->nodes[2].transform.scale.y == 2 && model->nodes[3].transform.position.y == 2);
    const lum_joint_data *joints = model->skins->joints;
    REQUIRE(joints[0].node == 2 && joints[1].node == 3 && joints[1].inverse_bind[13] == -2);

    const lum_track_data *tracks = model->animations->tracks;
    REQUIRE_TEXT(model->animations->name, "wave");
    REQUIRE(model->animation_count == 1 && model->animations->track_count == 2 && model->animations->duration == 2);
    REQUIRE(tracks[0].node == 3 && tracks[0].target == LUM_TRACK_POSITION && tracks[0].key_count == 2);
    REQUIRE(tracks[0].interpolation == LUM_INTERPOLATION_STEP && tracks[0].times[0] == 0.5f &&
            tracks[0].values[1].y == 3);
    REQUIRE(tracks[1].node == 2 && tracks[1].values[0].w == 1 && tracks[1].values[1].y == 1);
}

static void check_rigs(void)
{
    check_rig("rig.gltf");
    check_rig("misnamed.obj");
    write_file("root/unbound.gltf", rig_with(",'inverseBindMatrices':4", ""));
    const float *matrix = lum_asset_model(engine, loaded("unbound.gltf"))->skins->joints[1].inverse_bind;
    REQUIRE(matrix[10] == 1 && matrix[13] == 0);
}

TEST_EACH(gltf_and_glb_keep_their_materials_nodes_skins_and_animations, ASSET_ROUNDS)
{
    needs_drivers("model");
    prepare(_i);
    write_file("root/rig.gltf", rig_with("{", "\xef\xbb\xbf\r\n{\r\n"));
    write_buffer("root/Rig Data.bin");
    write_glb("root/misnamed.obj");
    output_of("mkdir 'root/my maps' && convert -size 3x2 xc:blue 'root/my maps/skin.PNG'");
    PLAY(.story = check_rigs);
    REQUIRE(!strstr(captured(), "cannot load"));
}

/* A triangle whose buffer, given inline, holds:
 *      0  its positions
 *     36  uvs as bytes, four apart: 0 0, 255 0, 0 51
 *     48  weights as 16 bits: 65535 0 0 0, 13107 52428 0 0, and the first again
 *     72  joints: 0 1 0 0, three times
 *     84  the times 0 and 1
 *     92  rotations as signed 16 bits: 0 0 0 32767, 0 -32768 0 0
 *    108  the index 1, and at 112 the uv 102 255 that replaces that one */
static const char packed[] =
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0,1,2]}],'nodes':[{'mesh':0,'skin':0},{},{}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'WEIGHTS_0':2,'JOINTS_0':3,'COLOR_0':0}}]}],"
    "'skins':[{'joints':[1,2]}],"
    "'animations':[{'samplers':[{'input':4,'output':5}],"
    "'channels':[{'sampler':0,'target':{'node':1,'path':'rotation'}}]}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
    "{'bufferView':1,'componentType':5121,'normalized':true,'count':3,'type':'VEC2','sparse':{'count':1,"
    "'indices':{'bufferView':0,'byteOffset':108,'componentType':5121},'values':{'bufferView':0,'byteOffset':112}}},"
    "{'bufferView':0,'byteOffset':48,'componentType':5123,'normalized':true,'count':3,'type':'VEC4'},"
    "{'bufferView':0,'byteOffset':72,'componentType':5121,'count':3,'type':'VEC4'},"
    "{'bufferView':0,'byteOffset':84,'componentType':5126,'count':2,'type':'SCALAR'},"
    "{'bufferView':0,'byteOffset':92,'componentType':5122,'normalized':true,'count':2,'type':'VEC4'}],"
    "'bufferViews':[{'buffer':0,'byteLength':115},{'buffer':0,'byteOffset':36,'byteLength':12,'byteStride':4}],"
    "'buffers':[{'byteLength':115,'uri':'data:application/octet-stream;base64,"
    "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAJCf8ACQkAMwkJ//8AAAAAAAAzM8zM"
    "AAAAAP//AAAAAAAAAAEAAAABAAAAAQAAAAAAAAAAgD8AAAAAAAD/fwAAAIAAAAAAAQAAAGb/AA=='}]}";

static lum_model_data *decode_packed(void)
{
    const char *text = edited(packed, "", "");
    return lum_model_decode(text, strlen(text), &(lum_model_source){ .name = "packed" });
}

TEST(uvs_weights_and_rotations_may_be_stored_as_integers)
{
    needs_drivers("model");
    lum_model_data *model = decode_packed();
    REQUIRE(model);
    const lum_mesh_data *mesh = model->meshes;
    REQUIRE_NEAR(mesh->uvs[2].y, 0.2f);
    REQUIRE_NEAR(mesh->uvs[1].x, 0.4f);
    REQUIRE_NEAR(mesh->uvs[1].y, 1);
    REQUIRE_EQUAL(mesh->influences[1].joints[0], 1);
    REQUIRE_NEAR(mesh->influences[1].weights[0], 0.8f);
    const lum_vec4 *turns = model->animations->tracks->values;
    REQUIRE(turns[0].w == 1 && turns[1].y == -1 && model->skins->joints[1].inverse_bind[5] == 1);
    lum_model_free(model);
}

TEST(vertex_colour_with_no_alpha_is_opaque)
{
    needs_drivers("model");
    lum_model_data *model = decode_packed();
    REQUIRE(model && model->meshes->colors[1].x == 1 && model->meshes->colors[1].w == 1);
    lum_model_free(model);
}

static void require_bad_rig(const char *old, const char *new, lum_status status, const char *cause)
{
    static int count;
    char path[32];
    snprintf(path, sizeof path, "root/%d.gltf", ++count);
    write_file(path, rig_with(old, new));
    require_refusal(path + strlen("root/"), 0, status, cause);
}

static void load_bad_rigs(void)
{
    char deep[256] = "'extras':";
    strcat(strcat(memset(strchr(memset(strchr(deep, '\0'), '[', 100), '\0'), ']', 100), ","), "'scenes'");
    require_bad_rig("'scenes'", deep, LUM_ERROR_LIMIT, "its JSON nests past the limit");
    require_bad_rig("'byteLength':376}]}", "'byteLen", LUM_ERROR_INVALID, "the glTF file is truncated");
    require_bad_rig("'scenes':", "\n'scenes'", LUM_ERROR_INVALID, "damaged: line 2");
    require_bad_rig("2.0", "1.0", LUM_ERROR_INVALID, "not glTF 2.0");
    require_bad_rig("rig%20data", "lost", LUM_ERROR_NOT_FOUND, "it needs \"lost.bin\": there is no such file; tried");
    require_bad_rig("rig%20data", "../outside", LUM_ERROR_DENIED, "--assets");
    require_bad_rig("376}]}", "377}]}", LUM_ERROR_INVALID, "is truncated: it has 376 of 377 bytes");
    require_bad_rig("'count':6", "'count':7", LUM_ERROR_INVALID, "accessor 7 reaches past its buffer view");
    require_bad_rig("'count':6", "'count':6,'sparse':{'count':1}", LUM_ERROR_INVALID, "sparse accessor 7 lacks");
    require_bad_rig("rig%20data.bin", "data:;base64,AAAAAA==", LUM_ERROR_INVALID, "it has 4 of 376 bytes");
    require_bad_rig("'count':6", "'count':4000000000", LUM_ERROR_LIMIT, "4000000000 elements in an accessor");
    require_bad_rig("'translation':[0,2,0]", "'children':[1]", LUM_ERROR_LIMIT, "its nodes form a ring");
    require_bad_rig("'mesh':0", "'children':[2]", LUM_ERROR_INVALID, "has another parent");
    require_bad_rig("'extensionsUsed':[", "'extensionsRequired':['KHR_texture_basisu',", LUM_ERROR_INVALID,
                    "requires the extension KHR_texture_basisu");
    require_refusal("cut.glb", 0, LUM_ERROR_INVALID, "the GLB file is truncated");
    require_refusal("vast.gltf", 0, LUM_ERROR_LIMIT, "it has 9000000 vertices, past the limit of 8388608");
    require_refusal("points.obj", 0, LUM_ERROR_INVALID, "no faces");
    require_refusal("short.obj", 0, LUM_ERROR_INVALID, "the OBJ file is damaged");
}

TEST(damaged_or_oversized_model_is_refused_with_the_cause)
{
    needs_drivers("model");
    prepare(1);
    write_buffer("root/rig data.bin");
    write_buffer("outside.bin");
    write_glb("root/cut.glb");
    output_of("truncate -s -1 root/cut.glb");
    write_file("root/vast.gltf", "{\"asset\":{\"version\":\"2.0\"},\"accessors\":[{\"count\":9000000}],"
                                 "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}]}");
    write_file("root/points.obj", "v 0 0 0\nv 1 0");
    write_file("root/short.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3\n");
    PLAY(.story = load_bad_rigs);
}

static lum_status read_buffer(void *data, const char *reference, lum_bytes *bytes)
{
    (void)data, (void)reference;
    *bytes = (lum_bytes){ memcpy(malloc(sizeof buffer), &buffer, sizeof buffer), sizeof buffer };
    return LUM_OK;
}

static bool decodes(const char *text)
{
    lum_model_data *model = lum_model_decode(text, strlen(text), &(lum_model_source){ "rig", read_buffer, NULL });
    lum_model_free(model);
    return model;
}

/* The length of the JSON value that `text` begins with. */
static size_t value_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0, quoted = 0; quoted || depth || !strchr(",]}", text[length]); length++) {
        quoted ^= text[length] == '"';
        depth += quoted ? 0 : !!strchr("[{", text[length]) - !!strchr("]}", text[length]);
    }
    return length;
}

TEST_EACH(gltf_with_any_one_value_replaced_loads_or_is_refused, 2 * 16)
{
    needs_drivers("model");
    static const char *const values[16] = { "0",    "1",  "4",  "7",   "-1",       "5121",     "5125",       "70000",
                                            "null", "[]", "{}", "[0]", "\"VEC2\"", "\"MAT4\"", "\"SCALAR\"", "[{}]" };
    capture_start();
    char *whole = strdup(_i < 16 ? rig_with("'material':0", "'material':0,'mode':4") : edited(packed, "", ""));
    char text[sizeof rig + 32];
    size_t outcomes[2] = { 0 };
    for (const char *at = whole + 1; *at; at++) {
        const size_t length = strchr(":[,", at[-1]) && strchr("\"[{0123456789t", *at) ? value_length(at) : 0;
        snprintf(text, sizeof text, "%.*s%s%s", (int)(at - whole), whole, values[_i % 16], at + length);
        if (length)
            outcomes[decodes(text)]++;
    }
    REQUIRE(decodes(whole) && outcomes[false] > 20 && outcomes[true] > (_i < 16 ? 20 : 0));
    free(whole);
}

static void check_obj(void)
{
    const lum_asset asset = loaded("My Crate.OBJ");
    const lum_model_data *model = lum_asset_model(engine, asset);
    REQUIRE(model->triangle_count == 4 && model->mesh_count == 3 && model->bounds.max.z == 1.5f);
    const lum_mesh_data *quad = &model->meshes[0];
    REQUIRE(quad->vertex_count == 4 && quad->normals[0].z == 1 && quad->uvs[quad->indices[0]].y == 1);
    const lum_material_data *wood = &model->materials[quad->material], *glass = &model->materials[quad[1].material];
    REQUIRE_TEXT(wood->name, "old wood");
    REQUIRE_EQUAL(lum_asset_texture(engine, asset, wood->base_color_map.texture)->width, 3);
    REQUIRE(wood->roughness == 0.5f && glass->base_color.w == 0.5f && glass->alpha_mode == LUM_ALPHA_BLEND);
    REQUIRE(lum_asset_texture(engine, asset, glass->base_color_map.texture) == lum_image_placeholder());
    REQUIRE(lum_asset_texture(engine, asset, glass->emissive_map.texture) == lum_image_placeholder());
    REQUIRE_TEXT(model->nodes[2].name, "lid");
}

TEST_EACH(obj_loads_as_windows_saves_it_with_placeholders_for_lost_textures, ASSET_ROUNDS)
{
    needs_drivers("model");
    prepare(_i);
    write_file("root/My Crate.OBJ",
               "\xef\xbb\xbfmtllib MY CRATE.mtl \r\nmtllib lost.mtl\r\no box\r\n  v 0 0 0\r\n"
               "v 1 0 0 # a corner\r\nv 1 1 0\r\nv\t0 1 0\r\nv 0 0 1.5\r\nvt 0 0\r\n"
               "usemtl old wood\r\nf 1/1 2/1 \\\r\n 3/1 4/1\r\nusemtl glass\r\nf 1 2 5\r\nl 1 2\r\n"
               "o lid\r\nf -1 -2 -3");
    write_file("root/My Crate.mtl",
               "\xef\xbb\xbfnewmtl old wood\r\n\tNs 250\r\n\tmap_Kd -s 1 1 1 Maps\\Old Wood.JPG\r\n"
               "newmtl glass\r\nd 0.5\r\nmap_Kd lost.png\r\nmap_Ke ../secret.png");
    output_of("mkdir root/maps && convert -size 3x2 xc:blue 'root/maps/old wood.jpg' && convert xc:red secret.png");
    PLAY(.story = check_obj);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "/root/lost.png\"");
    REQUIRE_CONTAINS(log, "it needs \"lost.mtl\"");
    REQUIRE_CONTAINS(log, "--assets; it gets a placeholder");
}

static const char *const scientific[] = {
    "1e0",       "1e17",
    "9e17",      "-2.5E+3",
    "+12.5e-1",  ".5e1",
    "-.25e1",    "5.e0",
    "5.e2",      "0e99",
    "0.0e-5",    "007e2",
    "0.00125e3", "125e-6",
    "1e-7",      "1234.5678e2",
    "6.1e-17",   "1e-99999999999999999999",
    "3e19",      "123456789012345678901234567890e-28",
};

enum {
    SCIENTIFIC_COUNT = sizeof scientific / sizeof *scientific
};

static void check_exponents(void)
{
    const lum_model_data *model = lum_asset_model(engine, loaded("exponents.obj"));
    REQUIRE_EQUAL(model->mesh_count, SCIENTIFIC_COUNT);
    for (size_t i = 0; i < SCIENTIFIC_COUNT; i++) {
        const float expected = strtof(scientific[i], NULL);
        const lum_vec3 corner = model->meshes[i].positions[model->meshes[i].indices[0]];
        if (!(fabsf(corner.x - expected) <= fabsf(expected) * 3e-7f + 1e-15f) || corner.y != 1e17f ||
            corner.z != corner.x)
            ck_abort_msg("%s is read as %g, %g, %g", scientific[i], corner.x, corner.y, corner.z);
    }
}

TEST(obj_numbers_with_exponents_keep_their_values)
{
    char text[4096], *end = text;
    needs_drivers("model");
    prepare(0);
    for (size_t i = 0; i < SCIENTIFIC_COUNT; i++)
        end += sprintf(end, "o e%zu\nv %s\t1e17 %s # 1e9\nv 1 2 3\nv 3 2 2\nf -3 -2 -1\n", i, scientific[i],
                       scientific[i]);
    write_file("root/exponents.obj", text);
    PLAY(.story = check_exponents);
}

static void check_darts(void)
{
    const lum_model_data *model = lum_asset_model(engine, loaded("darts.obj"));
    REQUIRE(model->mesh_count == 1 && model->triangle_count == 4 * 2 + 1 + 3);
    const lum_mesh_data *mesh = model->meshes;
    for (const uint32_t *v = mesh->indices; v < mesh->indices + (size_t)3 * mesh->triangle_count; v += 3) {
        const lum_vec3 a = mesh->positions[v[0]], b = mesh->positions[v[1]], c = mesh->positions[v[2]];
        REQUIRE(lum_vec3_cross(lum_vec3_subtract(b, a), lum_vec3_subtract(c, a)).z > 0);
    }
}

TEST(obj_quad_is_split_at_its_concave_corner_among_other_faces)
{
    needs_drivers("model");
    prepare(0);
    write_file("root/darts.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nv 0 3 0\nf 1 2 3 4\nf 2 3 4 1\nf 1 3 4\n"
                                 "f 3 4 1 2\nf 1 2 3 4 5\nf 4 1 2 3\n");
    PLAY(.story = check_darts);
}

static const lum_asset_version *load_large(const char *path)
{
    char file[32];
    snprintf(file, sizeof file, "root/%s", path);
    write_file(file, gltf_text("'accessors':[{'componentType':5126,'type':'VEC3','count':400000}],'nodes':[{'mesh':0}],"
                               "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':0}}]}]"));
    const lum_asset asset = loaded(path);
    REQUIRE_OK(lum_asset_hold(engine, asset));
    lum_asset_version *version = lum_assets_pin(lum_engine_assets(engine, "test"), asset);
    lum_version_unpin(version); /* the hold keeps it */
    return version;
}

static void load_before_and_after_a_collider(void)
{
    const lum_asset_version *early = load_large("early.gltf");
    REQUIRE(early->derive_later);
    FRAMES_UNTIL(atomic_load(&early->derived));
    LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, NULL },
              { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) } });
    WAIT_TICKS(2);
    const lum_asset_version *late = load_large("late.gltf");
    REQUIRE(!late->derive_later && atomic_load(&late->derived));
}

TEST_EACH(large_model_is_ready_before_its_collision_tree_until_the_game_has_a_collider, WORKER_ROUNDS)
{
    needs_drivers("model bullet");
    prepare(_i);
    PLAY(.story = load_before_and_after_a_collider);
}

static uint64_t hash_of_file(const char *path)
{
    return lum_hash_string(contents_of(path));
}

static void check_fingerprint(void)
{
    lum_asset_version *version = lum_assets_pin(lum_engine_assets(engine, "test"), loaded("long.obj"));
    REQUIRE(version->fingerprint ==
            lum_hash_step(lum_hash_step(0, hash_of_file("root/long.obj")), hash_of_file("root/a.mtl")));
    lum_version_unpin(version);
}

TEST_EACH(fingerprint_of_a_large_model_has_its_own_file_before_its_parts, WORKER_ROUNDS)
{
    needs_drivers("model");
    prepare(_i);
    write_file("root/a.mtl", "newmtl a");
    write_file("root/long.obj", "mtllib a.mtl\nv 0 0 0\nf 1 1 1\n");
    output_of("head -c 4200000 /dev/zero | tr '\\0' '#' >>root/long.obj");
    PLAY(.story = check_fingerprint);
}
