/* The rules of glTF 2.0 and of its extensions, in the order of the specification. */
#include "asset/decoded.h"
#include "asset/gltf_builder.h"

#include <stdio.h>

#define ONE_NODE "'nodes':[{'mesh':0}],"
#define MESH(primitive) "'meshes':[{'primitives':[{" primitive "}]}]"
#define PLAIN_MESH MESH("'attributes':{'POSITION':0}")

static const lum_model_data *gltf(const char *members)
{
    return decoded(gltf_text(members), NULL, NULL);
}

static void add_triangle(void)
{
    GLTF_VEC3S(0, 0, 0, 1, 0, 0, 0, 1, 0);
}

/* Each as its name and its parent. */
static const char *outline_of(const lum_model_data *model)
{
    static char text[256];
    char *end = text;
    for (uint32_t i = 0; i < model->node_count; i++)
        end += sprintf(end, "%s%s<%d", i ? " " : "", model->nodes[i].name, (int)model->nodes[i].parent);
    return text;
}

/* The x of each index's vertex. */
static const char *corners_of(const lum_mesh_data *mesh)
{
    static char text[64];
    const uint32_t count = 3 * mesh->triangle_count + 2 * mesh->line_count + mesh->point_count;
    for (uint32_t i = 0; i < count; i++)
        text[i] = (char)('0' + (int)mesh->positions[mesh->indices[i]].x);
    text[count] = '\0';
    return text;
}

TEST(gltf_of_a_later_minor_version_loads_unless_it_requires_that)
{
    gltf("'asset':{'version':'2.7','minVersion':'2.0'},'somethingNew':1");
    REQUIRE_REFUSED(gltf_text("'asset':{'version':'2.1','minVersion':'2.1'}"), LUM_ERROR_INVALID, "requires glTF 2.1");
}

TEST(gltf_integers_may_be_written_as_reals_and_minus_one_is_no_index)
{
    add_triangle();
    const lum_model_data *model = gltf(
        "'nodes':[{'mesh':0.0,'skin':-1}]," MESH("'attributes':{'POSITION':0e3,'NORMAL':-1},'mode':4.0,'indices':-1"));
    REQUIRE_EQUAL(model->triangle_count, 1);
    REQUIRE_REFUSED(gltf_text("'nodes':[{'mesh':0.5}]," PLAIN_MESH), LUM_ERROR_INVALID, "is no whole number");
}

TEST(gltf_nodes_are_depth_first_under_one_root)
{
#define NODES "'nodes':[{'name':'a'},{'name':'b','children':[3,0]},{'name':'c'},{'name':'d'}]"
    REQUIRE_TEXT(outline_of(gltf(NODES ",'scenes':[{'nodes':[1]}]")), "b<-1 d<0 a<0");
    REQUIRE_TEXT(outline_of(gltf(NODES ",'scenes':[{},{'nodes':[2,1]}],'scene':1")), "<-1 c<0 b<0 d<2 a<2");
    REQUIRE_TEXT(outline_of(gltf(NODES ",'scenes':[{'nodes':[0,1,1]}]")), "b<-1 d<0 a<0");
    REQUIRE_TEXT(outline_of(gltf(NODES ",'scenes':[{'nodes':[3]}]")), "d<-1");
    REQUIRE_TEXT(outline_of(gltf(NODES ",'scenes':[{}]")), "<-1");
    REQUIRE_TEXT(outline_of(gltf(NODES)), "<-1 b<0 d<1 a<1 c<0");
}

TEST(gltf_matrix_becomes_the_transform_that_moves_points_alike)
{
    static const char *const matrices[] = { "0,2,0,0,-3,0,0,0,0,0,4,0", "-1,0,0,0,0,1,0,0,0,0,1,0",
                                            "-1,0,0,0,0,2,0,0,0,0,-1,0", "-1,0,0,0,0,-1,0,0,0,0,1,0",
                                            "0,0,1,0,0,0,0,0,-1,0,0,0" };
    static const lum_vec3 expected[] = { { -1, 8, 19 }, { 4, 8, 10 }, { 4, 10, 4 }, { 4, 4, 10 }, { 2, 6, 8 } };
    for (size_t i = 0; i < LUM_COUNT_OF(matrices); i++) {
        char members[128];
        snprintf(members, sizeof members, "'nodes':[{'matrix':[%s,5,6,7,1]}]", matrices[i]);
        const lum_vec3 point = lum_transform_point(&gltf(members)->nodes->transform, lum_vec3_make(1, 2, 3));
        REQUIRE_VEC3(point, expected[i].x, expected[i].y, expected[i].z);
    }
}

TEST(gltf_quantized_attributes_are_fractions_only_if_normalized)
{
    GLTF_NUMBERS(int16_t, 5122, 3, "'type':'VEC3'", 0, 0, 0, -300, 0, 0, 0, 7, 0);
    GLTF_NUMBERS(int8_t, 5120, 3, "'type':'VEC3','normalized':true", 0, -128, 0, 0, 0, 127, 90, 0, 90);
    GLTF_NUMBERS(uint8_t, 5121, 2, "'type':'VEC2'", 0, 0, 255, 51, 0, 0);
#define QUANTIZED ONE_NODE MESH("'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2}")
    const lum_mesh_data *mesh = gltf(QUANTIZED ",'extensionsRequired':['KHR_mesh_quantization']")->meshes;
    REQUIRE_VEC3(mesh->positions[1], -300, 0, 0);
    REQUIRE_VEC3(mesh->normals[0], 0, -1, 0);
    REQUIRE_VEC3(mesh->normals[2], 0.7071f, 0, 0.7071f);
    REQUIRE(mesh->uvs[1].y == 51);
    REQUIRE_NEAR(gltf(QUANTIZED)->meshes->uvs[1].y, 0.2f);
}

TEST(gltf_sparse_accessor_with_no_buffer_view_starts_from_zeros_and_bad_numbers_become_zero)
{
    GLTF_VEC3S(4, 0, INFINITY, NAN, 5, 0);
    GLTF_INDICES(1, 2);
#define SPARSE(count)                                                                                          \
    ONE_NODE PLAIN_MESH ",'accessors':[{'componentType':5126,'type':'VEC3','count':3,'sparse':{'count':" count \
                        ",'values':{'bufferView':0},'indices':{'bufferView':1,'componentType':5121}}}]"
    const lum_bounds box = gltf(SPARSE("2"))->bounds;
    REQUIRE_VEC3(box.min, 0, 0, 0);
    REQUIRE_VEC3(box.max, 4, 5, 0);
    REQUIRE_REFUSED(gltf_text(SPARSE("3")), LUM_ERROR_INVALID, "sparse accessor 0 lacks");
}

TEST(gltf_packed_floats_that_are_not_finite_become_zero)
{
    GLTF_VEC3S(1, NAN, 0, -INFINITY, 2, 0, 0, 0, INFINITY);
    const lum_mesh_data *mesh = gltf(ONE_NODE MESH("'attributes':{'POSITION':0,'NORMAL':0}"))->meshes;
    REQUIRE_VEC3(mesh->positions[0], 1, 0, 0);
    REQUIRE_VEC3(mesh->positions[1], 0, 2, 0);
    REQUIRE_VEC3(mesh->positions[2], 0, 0, 0);
}

TEST(gltf_strips_loops_and_fans_become_lists)
{
    static const char *const expected[] = {
        "01234", "0123", "0112233440", "01122334", "012", "012132234", "012023034"
    };
    GLTF_VEC3S(0, 0, 0, 1, 1, 0, 2, 0, 0, 3, 1, 0, 4, 0, 0);
    for (int mode = 0; mode < 7; mode++) {
        char members[128];
        snprintf(members, sizeof members, ONE_NODE MESH("'attributes':{'POSITION':0},'mode':%d"), mode);
        const lum_model_data *model = gltf(members);
        REQUIRE_TEXT(corners_of(model->meshes), expected[mode]);
        REQUIRE_EQUAL(model->meshes->point_count > 0, mode == 0);
        REQUIRE_EQUAL(model->materials[model->meshes->material].flags, mode < 4 ? LUM_MATERIAL_UNLIT : 0);
    }
}

TEST(gltf_primitives_that_share_an_accessor_keep_only_their_own_vertices)
{
    GLTF_VEC3S(0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0, 5, 0, 0, 6, 0, 0);
    GLTF_INDICES(3, 2, 4, 4, 2, 5);
    GLTF_INDICES(6, 0, 3);
    const lum_model_data *model =
        gltf(ONE_NODE "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':0},'indices':1},{'attributes':{}},"
                      "{'attributes':{'POSITION':0,'NORMAL':0},'indices':2}]}]");
    REQUIRE(model->mesh_count == 2 && model->meshes[0].vertex_count == 4 && model->meshes[1].vertex_count == 3);
    REQUIRE_TEXT(corners_of(&model->meshes[0]), "324425");
    REQUIRE_TEXT(corners_of(&model->meshes[1]), "603");
    REQUIRE(model->meshes->bounds.min.x == 2);
}

TEST(gltf_triangle_with_an_index_out_of_range_is_left_out_with_a_warning)
{
    add_triangle();
    GLTF_INDICES(0, 1, 3, 1, 0, 2);
    const char *text = gltf_text(ONE_NODE MESH("'attributes':{'POSITION':0},'indices':1"));
    REQUIRE_TEXT(corners_of(decoded(text, NULL, "has the index 3 but only 3 vertices")->meshes), "100");
}

#define MORPHED                                                                                                   \
    "'meshes':[{'weights':[0.5,0],'extras':{'targetNames':['tilt']},'primitives':[{'attributes':{'POSITION':0},'" \
    "targets':[{'POSITION':1},{}]}]}]"

static void add_morphed_triangle(void)
{
    add_triangle();
    GLTF_VEC3S(0, 0, 0, 0, 0, 0, 0, -1, 1);
}

TEST(gltf_morph_targets_have_names_flat_normals_and_the_weights_of_their_node_or_mesh)
{
    add_morphed_triangle();
    const lum_model_data *model = gltf("'nodes':[{'mesh':0},{'mesh':0,'weights':[2,3]}]," MORPHED);
    const lum_morph_target_data *targets = model->meshes->targets;
    REQUIRE(model->mesh_count == 1 && model->meshes->target_count == 2 && model->weight_count == 4);
    REQUIRE_TEXT(targets[0].name, "tilt");
    REQUIRE_VEC3(targets[0].positions[2], 0, -1, 1);
    REQUIRE_VEC3(targets[0].normals[0], 0, -1, -1);
    REQUIRE_VEC3(targets[1].positions[2], 0, 0, 0);
    REQUIRE(model->weights[model->nodes[1].first_weight] == 0.5f &&
            model->weights[model->nodes[2].first_weight + 1] == 3);
    REQUIRE(model->bounds.max.z == 2);
}

TEST(gltf_splines_keep_their_tangents_and_channels_with_nothing_to_move_are_ignored)
{
    add_morphed_triangle();
    GLTF_SCALARS(1, 3);
    GLTF_SCALARS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    GLTF_VEC3S(1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0, 5, 0, 0, 6, 0, 0);
    const lum_animation_data *clip =
        gltf("'nodes':[{'mesh':0,'children':[1]},{},{}],'scenes':[{'nodes':[0]}]," MORPHED
             ",'animations':[{'samplers':[{'input':2,'output':3,'interpolation':'CUBICSPLINE'},"
             "{'input':2,'output':4,'interpolation':'CUBICSPLINE'}],'channels':["
             "{'sampler':0,'target':{'node':0,'path':'weights'}},{'sampler':0,'target':{'node':1,'path':'weights'}},"
             "{'sampler':1,'target':{'node':1,'path':'scale'}},{'sampler':1,'target':{'node':2,'path':'scale'}},"
             "{'sampler':1,'target':{'path':'scale'}},{'sampler':1,'target':{'node':0,'path':'pointer'}}]}]")
            ->animations;
    REQUIRE(clip->track_count == 1 && clip->weight_track_count == 1 && clip->duration == 3);
    const lum_track_data *track = clip->tracks;
    REQUIRE(track->interpolation == LUM_INTERPOLATION_CUBIC && track->values[0].x == 2 && track->values[1].x == 5);
    REQUIRE(track->tangents[0].x == 1 && track->tangents[1].x == 3 && track->tangents[3].x == 6);
    for (int i = 0; i < 8; i++) {
        REQUIRE(clip->weight_tracks->values[i / 2] == ((float[]){ 2, 3, 8, 9 })[i / 2]);
        REQUIRE(clip->weight_tracks->tangents[i] == ((float[]){ 0, 1, 4, 5, 6, 7, 10, 11 })[i]);
    }
}

TEST(gltf_key_that_is_not_later_replaces_the_one_before)
{
    GLTF_SCALARS(-1, 2, 2, 3);
    GLTF_VEC3S(1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0);
    const lum_track_data *track = gltf("'nodes':[{}],'animations':[{'samplers':[{'input':0,'output':1}],'channels':"
                                       "[{'sampler':0,'target':{'node':0,'path':'translation'}}]}]")
                                      ->animations->tracks;
    REQUIRE(track->key_count == 3 && track->times[0] == 0 && track->values[1].x == 3 && track->values[2].x == 4);
}

TEST(gltf_skins_are_shared_take_the_four_strongest_joints_and_may_lie_outside_the_scene)
{
    add_triangle();
    GLTF_NUMBERS(uint8_t, 5121, 4, "'type':'VEC4'", 0, 1, 2, 3, 0, 0, 0, 0, 9, 1, 0, 0);
    GLTF_VEC4S(1, 2, 3, 4, 0, 0, 0, 0, 5, 1, 0, 0);
    GLTF_NUMBERS(uint16_t, 5123, 4, "'type':'VEC4'", 4, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0);
    GLTF_VEC4S(11, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0);
    const lum_model_data *model =
        gltf("'scenes':[{'nodes':[0,1,2,3]}],'nodes':[{'mesh':0,'skin':0,'translation':[-50,0,0]},{'mesh':0,'skin':0},"
             "{'mesh':0},{},{'name':'far','children':[5],'translation':[7,0,0]},{'name':'bone'}],"
             "'skins':[{'joints':[3,3,3,3,5]}]," MESH(
                 "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2,'JOINTS_1':3,'WEIGHTS_1':4}"));
    REQUIRE_TEXT(outline_of(model), "<-1 <0 <0 <0 <0 far<-1 bone<5");
    REQUIRE(model->skin_count == 1 && model->nodes[2].skin == 0 && model->nodes[3].skin == LUM_NO_INDEX);
    const lum_influence *influences = model->meshes->influences;
    REQUIRE(influences[0].joints[0] == 4 && influences[0].joints[3] == 1 && influences[0].weights[3] == 0.1f);
    REQUIRE(influences[2].joints[0] == 1 && influences[2].weights[0] == 1);
    REQUIRE(model->bounds.min.x == 0 && model->bounds.max.x == 8);
}

#define TEXTURED(attributes)                                               \
    ONE_NODE "'textures':[{'source':0}],'images':[{'uri':'a.png'}]," MESH( \
        "'material':0,'attributes':{'POSITION':0," attributes "}")

TEST(gltf_maps_get_the_sets_of_uvs_that_they_name)
{
    add_triangle();
    GLTF_VEC2S(0, 0, 1, 0, 0, 1);
    GLTF_VEC2S(1, 1, 1, 0, 0, 1);
    GLTF_VEC2S(2, 2, 0, 2, 2, 0);
#define THREE_SETS \
    TEXTURED("'TEXCOORD_0':1,'TEXCOORD_1':2,'TEXCOORD_2':3") ",'materials':[{'emissiveTexture':{'index':0},"
    const lum_model_data *model = gltf(THREE_SETS "'occlusionTexture':{'index':0,'texCoord':1}}]");
    REQUIRE(model->materials->emissive_map.uv_set == 0 && model->materials->occlusion_map.uv_set == 1);
    REQUIRE(model->meshes->uvs[0].x == 0 && model->meshes->second_uvs[0].x == 1);
    model = gltf(THREE_SETS "'normalTexture':{'index':0,'extensions':{'KHR_texture_transform':{'texCoord':2}}}}]");
    REQUIRE(model->materials->normal_map.uv_set == 1 && model->meshes->second_uvs[0].x == 2);
    REQUIRE(model->meshes->tangents[0].x == -1);
    decoded(
        gltf_text(THREE_SETS "'normalTexture':{'index':0,'texCoord':2},'occlusionTexture':{'index':0,'texCoord':1}}]"),
        NULL, "more than two sets");
}

TEST(gltf_material_extensions_are_read_and_an_unknown_one_is_refused_only_if_required)
{
    add_triangle();
#define EXTENDED(extensions) \
    TEXTURED("'_OWN':0") ",'materials':[{'emissiveFactor':[0.5,0,0],'extensions':{" extensions "}}]"
#define KNOWN                                                                                            \
    "'KHR_materials_emissive_strength':{'emissiveStrength':6},'KHR_materials_unlit':{},'ACME_gloss':{}," \
    "'KHR_materials_transmission':{'transmissionFactor':0.5,'transmissionTexture':{'index':0}}"
    const lum_material_data *material = gltf(EXTENDED(KNOWN) ",'extensionsUsed':['ACME_gloss']")->materials;
    REQUIRE(material->emissive.x == 3 && material->flags == LUM_MATERIAL_UNLIT && material->transmission == 0.5f);
    REQUIRE(material->extension_map.texture == 0 && material->metallic == 1);
    material = gltf(EXTENDED("'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0,0.5,0,1],"
                             "'specularFactor':[0.25,0,0],'glossinessFactor':0.75}"))
                   ->materials;
    REQUIRE(material->flags == LUM_MATERIAL_SPECULAR_GLOSSINESS && material->base_color.y == 0.5f);
    REQUIRE(material->specular.x == 0.25f && material->roughness == 0.25f && material->metallic == 0);
    decoded(gltf_text("'extensionsRequired':['KHR_materials_sheen']"), NULL, "KHR_materials_sheen, which is ignored");
    REQUIRE_REFUSED(gltf_text("'extensionsRequired':['ACME_gloss']"), LUM_ERROR_INVALID, "the extension ACME_gloss;");
}

TEST(gltf_nodes_have_their_lights_cameras_and_extras)
{
    add_triangle();
    const lum_model_data *model = gltf(
        "'scenes':[{'nodes':[0],'extras':7}],'meshes':[{'extras':'m','primitives':[{'attributes':{'POSITION':0}}]}],"
        "'nodes':[{'children':[1,2,3],'mesh':0,'extras':{'z':[true,null,2.5],'a':{'b':'c'}}},"
        "{'camera':0,'extensions':{'KHR_lights_punctual':{'light':0}}},{'camera':1},{}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':0.5,'znear':2}},"
        "{'type':'orthographic','orthographic':{'xmag':6,'ymag':3,'znear':0,'zfar':9}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','name':'lamp','intensity':40,'spot':{}}]}}");
    const lum_property_data *items = model->nodes[0].details->extras->items;
    REQUIRE(model->extras->number == 7 && !model->nodes[3].details);
    REQUIRE_TEXT(model->nodes[0].details->mesh_extras->text, "m");
    REQUIRE(*items[0].name == 'z' && items[0].kind == LUM_PROPERTY_ARRAY && items[0].item_count == 3);
    REQUIRE(items[0].items[0].kind == LUM_PROPERTY_BOOL && items[0].items[0].number == 1 &&
            items[0].items[2].number == 2.5);
    REQUIRE(*items[1].items->name == 'b' && *items[1].items->text == 'c');
    const lum_light_data *light = model->nodes[1].details->light;
    REQUIRE(light->kind == LUM_PUNCTUAL_SPOT && light->intensity == 40 && light->color.y == 1 && light->range == 0);
    REQUIRE_NEAR(light->outer_cone_angle, LUM_PI / 4);
    const lum_camera_data *near = model->nodes[1].details->camera, *flat = model->nodes[2].details->camera;
    REQUIRE(near->field_of_view == 0.5f && near->near_plane == 2 && near->far_plane == 0 && near->height == 0);
    REQUIRE(flat->height == 6 && flat->aspect_ratio == 2 && flat->far_plane == 9);
    REQUIRE(!decoded(gltf_text("'nodes':[{'camera':3}]"), NULL, "camera 3 is missing")->nodes->details);
}

TEST(gltf_instances_are_nodes_after_all_the_others)
{
    add_triangle();
    GLTF_VEC3S(10, 0, 0, 20, 0, 0);
    GLTF_NUMBERS(int8_t, 5120, 4, "'type':'VEC4','normalized':true", 0, 0, 0, 127, 0, 0, 127, 0);
    const lum_model_data *model =
        gltf("'nodes':[{'name':'grass','mesh':0,'children':[1],'scale':[2,2,2],'extensions':{'EXT_mesh_gpu_instancing':"
             "{'attributes':{'TRANSLATION':1,'ROTATION':2}}}},{'name':'child'}]," PLAIN_MESH);
    REQUIRE_TEXT(outline_of(model), "grass<-1 child<0 <0 <0");
    REQUIRE(model->nodes->details->first_instance == 2 && model->nodes->details->instance_count == 2);
    REQUIRE(model->nodes->mesh_count == 0 && model->triangle_count == 2);
    REQUIRE_VEC3(model->bounds.min, 20, -2, 0);
    REQUIRE_VEC3(model->bounds.max, 40, 2, 0);
}

static bool is_loaded(const char *library)
{
    return strstr(contents_of("/proc/self/maps"), library);
}

TEST(gltf_draco_mesh_is_decompressed_by_a_driver_that_other_files_do_not_load)
{
    needs_drivers("draco");
    add_triangle();
    gltf(ONE_NODE PLAIN_MESH);
    REQUIRE(!is_loaded("draco") && !is_loaded("meshopt") && !is_loaded("webp"));
    const lum_mesh_data *mesh = gltf(draco_rectangle)->meshes;
    REQUIRE(is_loaded("draco") && mesh->triangle_count == 2 && mesh->vertex_count == 4);
    REQUIRE_VEC3(mesh->bounds.max, 2, 1, 0);
    for (int i = 0; i < 4; i++)
        REQUIRE(mesh->normals[i].z > 0.99f && fabsf(2 * mesh->uvs[i].x - mesh->positions[i].x) < 0.01f);
}

/* The text lasts until the next call. */
static const char *gltf_with(const char *members, const char *old, const char *new)
{
    char edited[4096];
    const char *at = strstr(members, old);
    REQUIRE(at);
    snprintf(edited, sizeof edited, "%.*s%s%s", (int)(at - members), members, new, at + strlen(old));
    return gltf_text(edited);
}

TEST(gltf_draco_mesh_that_is_damaged_or_claims_too_much_is_refused)
{
    needs_drivers("draco");
    REQUIRE_REFUSED(gltf_with(draco_rectangle, "181}", "60}"), LUM_ERROR_INVALID, "a Draco mesh is damaged");
    REQUIRE_REFUSED(gltf_with(draco_rectangle, "'NORMAL':2", "'NORMAL':7"), LUM_ERROR_INVALID,
                    "attribute 7 is missing");
    REQUIRE_REFUSED(gltf_with(draco_rectangle, "BAICAgAA", "BP///38A"), LUM_ERROR_LIMIT, "268435455 triangles");
}

TEST(gltf_meshopt_views_are_decompressed_and_their_fallback_is_not_read)
{
    needs_drivers("meshopt");
    const lum_mesh_data *meshes = gltf(meshopt_rectangle)->meshes;
    REQUIRE_TEXT(corners_of(&meshes[0]), "022020");
    REQUIRE_TEXT(corners_of(&meshes[1]), "02");
    REQUIRE_VEC3(meshes->normals[3], 0, 0, -1);
    REQUIRE_REFUSED(gltf_with(meshopt_rectangle, "'byteStride':12", "'byteStride':13"), LUM_ERROR_INVALID, "forbids");
    REQUIRE_REFUSED(gltf_with(meshopt_rectangle, "'byteLength':72", "'byteLength':60"), LUM_ERROR_INVALID,
                    "buffer view 0 cannot be decompressed");
}

TEST(gltf_webp_texture_takes_the_place_of_its_fallback)
{
    needs_drivers("webp");
    add_triangle();
    static const char members[] = TEXTURED("'_OWN':0") ",'materials':[{'emissiveTexture':{'index':0}}],"
                                                       "'textures':[{'source':0,'extensions':{'EXT_texture_webp':{'"
                                                       "source':1}}}],'images':[{'uri':'a.png'},{'uri':'?'}]";
    const lum_model_data *model = decoded(gltf_with(members, "?", webp_uri), NULL, NULL);
    REQUIRE(model->texture_count == 1 && model->textures->image->width == 2);
    REQUIRE(memcmp(model->textures->image->pixels + 4, "\0\xff\0\x80", 4) == 0);
    model = decoded(gltf_with(members, "?", "data:;base64,UklGRhwAAABXRUJQVlA4TA8AAAAv"), NULL, "the WebP file is");
    REQUIRE(model->textures->image == lum_image_placeholder());
}
