/* How an OBJ's statements become nodes, meshes and materials. */
#include "asset/decoded.h"

#include <stdio.h>

#define POINTS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define FACE "f 1 2 3\n"

static const lum_material_data *material_of(const char *obj, const char *mtl, const char *warning)
{
    const lum_model_data *model = decoded(obj, mtl, warning);
    return &model->materials[model->meshes->material];
}

TEST(obj_finds_its_material_however_the_name_is_written)
{
    static const char *const names[][2] = {
        { "red # the paint", "red" },
        { "red", "red\t# the paint" },
        { "red#paint", "red" },
        { "RED", "Red" },
        { "\"deep red\"", "deep red" },
        { "Material #25", "Material #25" },
        { "Material #25 # a", "material #25" },
        { "a #b", "a #b" },
        { "#f00", "#f00" },
    };
    for (size_t i = 0; i < LUM_COUNT_OF(names); i++) {
        char obj[256], mtl[256];
        snprintf(obj, sizeof obj, POINTS "UseMtl %s\n" FACE "mtllib a.mtl", names[i][0]);
        snprintf(mtl, sizeof mtl, "newmtl Material #24\nnewmtl a #c\nNEWMTL %s\rkd 1 0 0 # red\rnewmtl z\nKd 0 1 0",
                 names[i][1]);
        if (material_of(obj, mtl, NULL)->base_color.x != 1)
            ck_abort_msg("\"%s\" does not find \"%s\"", names[i][0], names[i][1]);
    }
    REQUIRE(material_of("mtllib a\nusemtl RED\n" POINTS FACE, "newmtl red\nnewmtl RED\nKd 1", NULL)->base_color.y == 1);
    REQUIRE(material_of("mtllib a\n" POINTS FACE, "newmtl only\nKd 1 0 0", NULL)->base_color.x == 1);
}

TEST(obj_warns_of_a_material_that_it_cannot_find)
{
    material_of("mtllib a\nusemtl Material #2\n" POINTS FACE, "newmtl Material #1", "\"Material #2\", which no");
    material_of("usemtl red\n" POINTS FACE, NULL, "has no \"mtllib\"");
    material_of("usemtl (null)\n" POINTS FACE, NULL, NULL);
}

TEST(obj_names_material_files_with_blanks_quotes_and_comments)
{
    decoded("mtllib my a.mtl b.MTL # c.mtl\nmtllib \"d e.mtl\"\nmtllib f #1.mtl#g\nmtllib h # i\n" POINTS FACE, "",
            NULL);
    REQUIRE_TEXT(files_read, "my a.mtl|b.MTL|d e.mtl|f #1.mtl|h|");
}

TEST(obj_material_has_its_factors_and_the_options_of_its_maps)
{
    const lum_model_data *model =
        decoded("mtllib a\nusemtl m\n" POINTS "vt 0 0\nf 1/1 2/1 3/1\n",
                "newmtl m\nPm 0.25\nPr 0.5\nNs 1000\nmap_Kd -clamp on -s 2 4 -o 0.5 0.25 0 -mm 0 1 1 a.png # b\n"
                "map_d 1 a.png\nmap_Ke 1 a.png\nnorm -bm 2 n.png\n",
                NULL);
    const lum_material_data *material = model->materials;
    const lum_material_map *map = &material->base_color_map;
    REQUIRE(material->metallic == 0.25f && material->roughness == 0.5f && material->emissive.y == 1);
    REQUIRE(map->wrap_v == LUM_WRAP_CLAMP && map->scale.y == 4 && map->offset.x == 0.5f && map->offset.y == -3.25f);
    REQUIRE(model->texture_count == 2 && material->alpha_mode == LUM_ALPHA_MASK && model->meshes->tangents);
    REQUIRE_TEXT(model->textures[map->texture].path, "1 a.png");
    REQUIRE(material_of("mtllib a\n" POINTS FACE, "newmtl m\nTr 0.25", NULL)->base_color.w == 0.75f);
}

TEST(obj_objects_and_groups_are_nodes_in_the_order_of_the_file)
{
    static const char *const names[] = { "", "defaultobject", "door", "left leg", "", "left leg" };
    const lum_model_data *model =
        decoded(POINTS FACE "o door frame\n" FACE "g left leg\ng left leg\n" FACE "g\ng left leg\no door\n" FACE FACE,
                NULL, NULL);
    REQUIRE_EQUAL(model->node_count, LUM_COUNT_OF(names));
    for (size_t i = 0; i < LUM_COUNT_OF(names); i++)
        REQUIRE_TEXT(model->nodes[i].name, names[i]);
    REQUIRE(model->nodes[2].mesh_count == 2 && model->meshes[model->nodes[2].first_mesh + 1].triangle_count == 2);
}

TEST(obj_vertices_may_have_commas_weights_and_colours_and_follow_their_faces)
{
    const lum_mesh_data *mesh = decoded(FACE "v 0,5 0 0\nv 2 4 6 2\nv 0 1 nan 1 0.5 0\n", NULL, NULL)->meshes;
    REQUIRE_VEC3(mesh->positions[0], 0.5f, 0, 0);
    REQUIRE_VEC3(mesh->positions[1], 1, 2, 3);
    REQUIRE(mesh->colors[0].z == 1 && mesh->colors[2].y == 0.5f && mesh->positions[2].z == 0);
    REQUIRE(decoded(POINTS "v 0 0 2.5f\nf 1 2 4", NULL, "line 4: \"2.5f\" is no number")->bounds.max.z == 2.5f);
    REQUIRE_REFUSED(POINTS "f 1 2 -4", LUM_ERROR_INVALID, "line 4: \"-4\" names no vertex");
}

TEST(obj_without_normals_is_smooth_only_across_gentle_edges)
{
#define ROOF(height) "v 0 " height " 0\nv 0 " height " 1\nv 1 0 0\nv -1 0 0\nv -0 " height " 0\nf 1 2 3\nf 2 5 4\n"
    const lum_mesh_data *mesh = decoded(ROOF("0.55"), NULL, NULL)->meshes;
    REQUIRE_EQUAL(mesh->vertex_count, 4);
    REQUIRE_VEC3(mesh->normals[0], 0, 1, 0);
    REQUIRE_EQUAL(decoded(ROOF("0.6"), NULL, NULL)->meshes->vertex_count, 6);
}

/* A comb with 200 teeth, in the plane of Y and Z. */
TEST(obj_concave_polygon_is_covered_exactly)
{
    static char text[32768];
    char *end = text + sprintf(text, "v 0 400 -1\nv 0 0 -1\n");
    for (int i = 0; i < 400; i += 2)
        end += sprintf(end, "v 0 %d 5\nv 0 %d 5\nv 0 %d 0\nv 0 %d 0\n", i, i + 1, i + 1, i + 2);
    end += sprintf(end, "f");
    for (int i = 1; i <= 802; i++)
        end += sprintf(end, " %d", i);
    const lum_mesh_data *mesh = decoded(text, NULL, NULL)->meshes;
    float area = 0;
    for (const uint32_t *v = mesh->indices; v < mesh->indices + (size_t)3 * mesh->triangle_count; v += 3) {
        const lum_vec3 a = mesh->positions[v[0]], b = mesh->positions[v[1]], c = mesh->positions[v[2]];
        area += fabsf(lum_vec3_cross(lum_vec3_subtract(b, a), lum_vec3_subtract(c, a)).x) / 2;
    }
    REQUIRE(mesh->triangle_count == 800 && area == 400 + 200 * 5);
}
