/* Converts a glTF's meshes: each primitive becomes one of the model's, with the attributes of its vertices. */
#include "drivers/model/geometry.h"
#include "drivers/model/gltf.h"

#include <stdio.h>

/* Sets `*numbers` to the model's copy of an attribute whose integers are fractions, or to NULL without one. */
static bool keep_fractions(const lum_gltf_primitive *primitive, lum_accessor *accessor, uint32_t width, void **numbers)
{
    accessor->normalized = true;
    *numbers = accessor->bytes ? lum_accessor_keep(primitive->gltf, accessor, primitive->vertices, width) : NULL;
    return *numbers || !accessor->bytes;
}

static bool read_positions(const lum_gltf_primitive *primitive)
{
    lum_mesh_data *mesh = primitive->mesh;
    lum_accessor accessor;
    if (!lum_gltf_attribute(primitive, "POSITION", 3, &accessor) ||
        !(mesh->positions = lum_accessor_keep(primitive->gltf, &accessor, primitive->vertices, 3)))
        return false;
    mesh->bounds = lum_bounds_of_points(mesh->positions, mesh->vertex_count);
    return true;
}

static bool read_normals(const lum_gltf_primitive *primitive)
{
    lum_mesh_data *mesh = primitive->mesh;
    lum_accessor accessor;
    void *given;
    if (!lum_gltf_attribute(primitive, "NORMAL", 3, &accessor) || !keep_fractions(primitive, &accessor, 3, &given))
        return false;
    lum_vec3 *normals = given ? given : lum_decoder_keep(primitive->gltf->decoder, mesh->vertex_count, sizeof *normals);
    if (!normals)
        return false;
    for (size_t i = 0; primitive->is_flat && i < mesh->vertex_count; i += 3)
        normals[i] = normals[i + 1] = normals[i + 2] =
            lum_triangle_normal(mesh->positions[i], mesh->positions[i + 1], mesh->positions[i + 2]);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        normals[i] = lum_unit_normal(normals[i]);
    mesh->normals = normals;
    return true;
}

/* Only KHR_mesh_quantization allows integers that are not fractions, and some exporters forget to say "normalized". */
static bool read_uv_set(const lum_gltf_primitive *primitive, uint32_t set, const lum_vec2 **uvs)
{
    const lum_gltf *gltf = primitive->gltf;
    char name[32];
    lum_accessor accessor;
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    if (!lum_gltf_attribute(primitive, name, 2, &accessor))
        return false;
    accessor.normalized |= !lum_gltf_lists(gltf, "extensionsUsed", "KHR_mesh_quantization") &&
                           !lum_gltf_lists(gltf, "extensionsRequired", "KHR_mesh_quantization");
    return !accessor.bytes || (*uvs = lum_accessor_keep(gltf, &accessor, primitive->vertices, 2));
}

static bool read_uvs(const lum_gltf_primitive *primitive, const uint32_t sets[2])
{
    lum_mesh_data *mesh = primitive->mesh;
    if (!read_uv_set(primitive, sets[0], &mesh->uvs) || !read_uv_set(primitive, sets[1], &mesh->second_uvs))
        return false;
    mesh->uvs = mesh->uvs ? mesh->uvs : mesh->second_uvs;
    return mesh->uvs || !sets[0] || read_uv_set(primitive, 0, &mesh->uvs);
}

static bool read_colors(const lum_gltf_primitive *primitive)
{
    lum_accessor accessor;
    void *numbers;
    if (!lum_gltf_attribute(primitive, "COLOR_0", 3, &accessor) || !keep_fractions(primitive, &accessor, 4, &numbers))
        return false;
    lum_vec4 *colors = numbers;
    for (size_t i = 0; colors && accessor.width == 3 && i < primitive->mesh->vertex_count; i++)
        colors[i].w = 1;
    primitive->mesh->colors = colors;
    return true;
}

/* The file's tangents do not count where it has no normals. */
static bool read_tangents(const lum_gltf_primitive *primitive, const lum_material_map *normal_map)
{
    lum_mesh_data *mesh = primitive->mesh;
    lum_accessor accessor = { 0 };
    void *numbers;
    if (normal_map->texture == LUM_NO_INDEX || !mesh->uvs)
        return true;
    if ((!primitive->is_flat && !lum_gltf_attribute(primitive, "TANGENT", 3, &accessor)) ||
        !keep_fractions(primitive, &accessor, 4, &numbers))
        return false;
    lum_vec4 *tangents = numbers;
    if (!tangents)
        return !mesh->triangle_count ||
               lum_mesh_generate_tangents(primitive->gltf->decoder, mesh,
                                          normal_map->uv_set && mesh->second_uvs ? mesh->second_uvs : mesh->uvs);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        tangents[i] = lum_tangent_from(mesh->normals[i], lum_vec3_make(tangents[i].x, tangents[i].y, tangents[i].z),
                                       tangents[i].w);
    mesh->tangents = tangents;
    return true;
}

/* Points and lines with no normals are drawn unlit. */
static bool read_vertices(const lum_gltf_primitive *primitive, const lum_gltf_mesh *owner)
{
    lum_gltf *gltf = primitive->gltf;
    const bool unlit = !primitive->mesh->triangle_count && !lum_gltf_has_attribute(primitive->json, "NORMAL");
    const lum_gltf_material *read = lum_gltf_read_material(gltf, lum_json_index(primitive->json, "material"), unlit);
    if (!read)
        return false;
    const lum_material_data *material = unlit ? read->unlit : read->lit;
    primitive->mesh->material = (uint32_t)(material - gltf->model_materials);
    return read_positions(primitive) && read_normals(primitive) && read_uvs(primitive, read->uv_sets) &&
           read_colors(primitive) && read_tangents(primitive, &material->normal_map) &&
           (!owner->is_skinned || lum_gltf_read_influences(primitive, owner->joint_count)) &&
           (!owner->target_count || lum_gltf_read_targets(primitive, owner));
}

/* One with nothing to draw is left out. */
static bool read_primitive(lum_gltf *gltf, const json_t *json, lum_gltf_mesh *owner)
{
    lum_mesh_data *mesh = &gltf->model_meshes[owner->first + owner->count];
    *mesh = (lum_mesh_data){ .name = owner->name };
    lum_gltf_primitive primitive = { .gltf = gltf, .json = json, .mesh = mesh };
    const bool is_read =
        lum_gltf_primitive_open(&primitive) && (!mesh->vertex_count || read_vertices(&primitive, owner));
    lum_gltf_primitive_close(&primitive);
    owner->count += mesh->vertex_count > 0;
    return is_read;
}

bool lum_gltf_read_mesh(lum_gltf *gltf, uint32_t index)
{
    const json_t *json = lum_gltf_item(gltf, "meshes", index), *primitives = json_object_get(json, "primitives");
    lum_gltf_mesh *mesh = &gltf->meshes[index];
    if (mesh->is_read)
        return true;
    if (primitives && !json_is_array(primitives))
        return LUM_DAMAGED(gltf, "the primitives of mesh %u are no array", index);
    mesh->is_read = true;
    mesh->first = gltf->decoder->model->mesh_count;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        const uint32_t target_count = (uint32_t)json_array_size(json_object_get(primitive, "targets"));
        mesh->target_count = LUM_MAX(mesh->target_count, target_count);
        mesh->is_skinned |= mesh->joint_count && lum_gltf_has_attribute(primitive, "JOINTS_0");
    }
    if (!(mesh->name = lum_json_keep_name(gltf->decoder, json)) || !lum_gltf_name_targets(gltf, json, mesh) ||
        !lum_gltf_read_extras(gltf, json, &mesh->extras))
        return false;
    for (size_t i = 0; i < json_array_size(primitives); i++)
        if (!read_primitive(gltf, json_array_get(primitives, i), mesh))
            return false;
    gltf->decoder->model->mesh_count += mesh->count;
    return true;
}
