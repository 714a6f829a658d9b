/* Converts the morph targets of a glTF's primitives. */
#include "drivers/model/geometry.h"
#include "drivers/model/gltf.h"

/* glTF has no place for the names, so exporters put them in the mesh's extras. */
bool lum_gltf_name_targets(const lum_gltf *gltf, const json_t *json, lum_gltf_mesh *mesh)
{
    const json_t *names = json_object_get(json_object_get(json, "extras"), "targetNames");
    if (!mesh->target_count)
        return true;
    if (!(mesh->target_names = lum_decoder_scratch(gltf->decoder, mesh->target_count, sizeof *mesh->target_names)))
        return false;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        if (!(mesh->target_names[i] = lum_json_keep(gltf->decoder, json_array_get(names, i))))
            return false;
    return true;
}

/* Leaves `*deltas` NULL if the target lacks the attribute, or if that is damaged, which is a warning. */
static bool read_deltas(const lum_gltf_primitive *primitive, const json_t *target, const char *name,
                        const lum_vec3 **deltas)
{
    lum_gltf *gltf = primitive->gltf;
    lum_accessor accessor;
    if (!lum_accessor_open(gltf, lum_json_index(target, name), 3, &accessor))
        return lum_decoder_forgive(gltf->decoder);
    if (accessor.bytes && accessor.count != primitive->vertex_count)
        return LUM_WARN(gltf->decoder, "mesh \"%s\" and a morph target's %s differ in length", primitive->mesh->name,
                        name);
    return !accessor.bytes || (*deltas = lum_accessor_keep(gltf, &accessor, primitive->vertices, 3));
}

/* From each triangle's normal to that of the triangle with the target applied in full. */
static bool make_flat_normals(const lum_gltf_primitive *primitive, lum_morph_target_data *target)
{
    const lum_mesh_data *mesh = primitive->mesh;
    lum_vec3 *deltas = lum_decoder_keep(primitive->gltf->decoder, mesh->vertex_count, sizeof *deltas);
    for (size_t i = 0; deltas && i < mesh->vertex_count; i += 3) {
        lum_vec3 corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[k] = lum_vec3_add(mesh->positions[i + k], target->positions[i + k]);
        const lum_vec3 normal = lum_unit_or(lum_triangle_normal(corners[0], corners[1], corners[2]), mesh->normals[i]);
        deltas[i] = deltas[i + 1] = deltas[i + 2] = lum_vec3_subtract(normal, mesh->normals[i]);
    }
    return (target->normals = deltas);
}

static bool read_target(const lum_gltf_primitive *primitive, const json_t *json, lum_morph_target_data *target)
{
    const lum_mesh_data *mesh = primitive->mesh;
    if (!read_deltas(primitive, json, "POSITION", &target->positions))
        return false;
    if (!target->positions &&
        !(target->positions = lum_decoder_keep(primitive->gltf->decoder, mesh->vertex_count, sizeof(lum_vec3))))
        return false;
    target->bounds = lum_bounds_of_points(target->positions, mesh->vertex_count);
    if (primitive->is_flat)
        return make_flat_normals(primitive, target);
    return read_deltas(primitive, json, "NORMAL", &target->normals) &&
           (!mesh->tangents || read_deltas(primitive, json, "TANGENT", &target->tangents));
}

/* A primitive with fewer targets than the others of its mesh gets empty ones. */
bool lum_gltf_read_targets(const lum_gltf_primitive *primitive, const lum_gltf_mesh *owner)
{
    lum_mesh_data *mesh = primitive->mesh;
    if (!lum_gltf_count_deltas(primitive->gltf, owner->target_count, mesh->vertex_count))
        return false;
    lum_morph_target_data *targets = lum_decoder_keep(primitive->gltf->decoder, owner->target_count, sizeof *targets);
    mesh->targets = targets;
    mesh->target_count = owner->target_count;
    for (uint32_t i = 0; targets && i < owner->target_count; i++) {
        targets[i].name = owner->target_names[i];
        if (!read_target(primitive, json_array_get(json_object_get(primitive->json, "targets"), i), &targets[i]))
            return false;
    }
    return targets;
}
