// Morphs, skins and transforms a mesh's vertices. The variant is for a shadow map.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "material.glsl"

struct lum_instance {
    vec4 rows[3];
    uint tint;
};

layout(set = 0, binding = 1) readonly buffer lum_instance_block {
    lum_instance lum_instances[];
};

layout(set = 0, binding = 2) readonly buffer lum_matrix_block {
    mat3x4 lum_matrices[]; // each column is a row
};

layout(set = 0, binding = 2) readonly buffer lum_weight_block {
    float lum_palette_floats[]; // the same bytes, among which are the morph weights
};

layout(set = 1, binding = 1) readonly buffer lum_morph_block {
    float lum_displacements[]; // target after target, and within one vertex after vertex
};

const uint LUM_AT_REST = 0, LUM_BY_NODE = 1;

layout(location = 0) in vec3 lum_position;
layout(location = 1) in vec3 lum_normal;
layout(location = 2) in vec4 lum_uvs;
layout(location = 3) in vec4 lum_tangent;
layout(location = 4) in vec4 lum_color;
layout(location = 5) in uvec3 lum_entry; // the instance, its palette and its parameters
layout(location = 6) in uvec4 lum_joints;
layout(location = 7) in vec4 lum_weights;

layout(location = 0) out vec4 lum_out_uvs;
layout(location = 1) out vec4 lum_out_color;
layout(location = 2) out vec3 lum_out_place;
layout(location = 3) out vec3 lum_out_normal;
layout(location = 4) out vec4 lum_out_tangent;
#ifdef LUM_CUSTOM
layout(location = 5) out vec3 lum_out_local;
layout(location = 6) out vec4 lum_out_custom;
layout(location = 7) flat out uint lum_out_parameters;
#endif

#ifdef LUM_MOVES_VERTICES
void vertex(inout lum_vertex);
#endif

mat4x3 lum_place_in_model()
{
    if (lum_branch(lum_material.posing == LUM_AT_REST))
        return lum_material.node;
    uint first = lum_entry.y + lum_material.first_matrix;
    if (lum_branch(lum_material.posing == LUM_BY_NODE))
        return transpose(lum_matrices[first]);
    uvec4 joints = first + lum_joints;
    mat3x4 sum = lum_matrices[joints.x] * lum_weights.x + lum_matrices[joints.y] * lum_weights.y +
                 lum_matrices[joints.z] * lum_weights.z + lum_matrices[joints.w] * lum_weights.w;
    return transpose(sum) / dot(lum_weights, vec4(1));
}

vec3 lum_displacement(uint index)
{
    return vec3(lum_displacements[3 * index], lum_displacements[3 * index + 1], lum_displacements[3 * index + 2]);
}

// Its columns are the position, the normal and the tangent.
mat3 lum_morphed_vertex()
{
    mat3 morphed = mat3(lum_position, lum_normal, lum_tangent.xyz);
    for (uint target = 0; lum_branch(target < lum_material.weight_count); target++) {
        float weight = lum_palette_floats[12 * lum_entry.y + lum_material.first_weight + target];
        if (weight == 0)
            continue;
        uint first = (target * lum_material.vertex_count + gl_VertexIndex) * lum_material.morph_stride;
        morphed[0] += weight * lum_displacement(first);
        if (lum_branch(lum_material.morph_stride > 1))
            morphed[1] += weight * lum_displacement(first + 1);
        if (!lum_is_variant && lum_branch(lum_material.morph_stride > 2))
            morphed[2] += weight * lum_displacement(first + 2);
    }
    return morphed;
}

void main()
{
    lum_instance own = lum_instances[lum_entry.x];
    mat3 morphed = lum_morphed_vertex();
    mat4x3 placing = transpose(mat3x4(own.rows[0], own.rows[1], own.rows[2])), within = lum_place_in_model();
    mat4x3 pose = placing * mat4(within);

    // The cofactors turn normals as the inverse transpose would, but for a factor, of which only the sign matters.
    mat3 cofactors = mat3(cross(pose[1], pose[2]), cross(pose[2], pose[0]), cross(pose[0], pose[1]));
    float handedness = dot(pose[0], cofactors[0]) < 0 ? -1 : 1;
    lum_vertex made = lum_vertex(pose * vec4(morphed[0], 1), normalize(cofactors * morphed[1]) * handedness, lum_uvs.xy,
                                 lum_color * lum_material.color * lum_linear(unpackUnorm4x8(own.tint)), vec4(0),
                                 within * vec4(morphed[0], 1), placing[3]);
#ifdef LUM_MOVES_VERTICES
    lum_load_parameters(lum_entry.z);
    vertex(made);
#endif
#ifdef LUM_CUSTOM
    lum_out_local = made.local_position;
    lum_out_custom = made.custom;
    lum_out_parameters = lum_entry.z;
#endif
    gl_Position = lum_draw.to_clip * vec4(made.position, 1);
    gl_PointSize = 1;
    lum_out_uvs = vec4(made.uv, lum_uvs.zw);
    lum_out_color = made.color;
    lum_out_place = made.position;
    lum_out_normal = made.normal;
    lum_out_tangent = vec4(mat3(pose) * morphed[2], lum_tangent.w * handedness);
}
