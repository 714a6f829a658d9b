// Morphs, skins and transforms a mesh's vertices, for the scene or for the shadow map.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "color.glsl"
#include "scene.glsl"

layout(constant_id = 0) const bool for_shadow = false;

struct instance {
    vec4 rows[3];
    uint tint, palette;
};

layout(set = 0, binding = 2) readonly buffer instance_block {
    instance instances[];
};

layout(set = 0, binding = 4) readonly buffer matrix_block {
    mat3x4 matrices[]; // each column is a row
};

layout(set = 0, binding = 4) readonly buffer weight_block {
    float palette_floats[]; // the same bytes, among which are the morph weights
};

layout(set = 2, binding = 0) readonly buffer morph_block {
    float displacements[]; // target after target, and within one vertex after vertex
};

const uint AT_REST = 0, BY_NODE = 1;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 uv;
layout(location = 3) in vec4 tangent;
layout(location = 4) in vec4 color;
layout(location = 5) in uint number;
layout(location = 6) in uvec4 joints;
layout(location = 7) in vec4 weights;

layout(location = 0) out vec4 out_uv;
layout(location = 1) out vec4 out_color;
layout(location = 2) out vec3 out_place;
layout(location = 3) out vec3 out_normal;
layout(location = 4) out vec4 out_tangent;

mat4x3 place_in_model(uint palette)
{
    if (surface.posing == AT_REST)
        return surface.node;
    uint first = palette + surface.first_matrix;
    if (surface.posing == BY_NODE)
        return transpose(matrices[first]);
    mat3x4 sum = matrices[first + joints.x] * weights.x + matrices[first + joints.y] * weights.y +
                 matrices[first + joints.z] * weights.z + matrices[first + joints.w] * weights.w;
    return transpose(sum) / dot(weights, vec4(1));
}

vec3 displacement(uint index)
{
    return vec3(displacements[3 * index], displacements[3 * index + 1], displacements[3 * index + 2]);
}

// Its columns are the position, the normal and the tangent.
mat3 morphed_vertex(uint palette)
{
    mat3 vertex = mat3(position, normal, tangent.xyz);
    for (uint target = 0; target < surface.weight_count; target++) {
        float weight = palette_floats[12 * palette + surface.first_weight + target];
        if (weight == 0)
            continue;
        uint first = (target * surface.vertex_count + gl_VertexIndex) * surface.morph_stride;
        vertex[0] += weight * displacement(first);
        if (!for_shadow && surface.morph_stride > 1)
            vertex[1] += weight * displacement(first + 1);
        if (!for_shadow && surface.morph_stride > 2)
            vertex[2] += weight * displacement(first + 2);
    }
    return vertex;
}

void main()
{
    instance own = instances[number];
    mat3 vertex = morphed_vertex(own.palette);
    mat4x3 pose = transpose(mat3x4(own.rows[0], own.rows[1], own.rows[2])) * mat4(place_in_model(own.palette));
    out_place = pose * vec4(vertex[0], 1);
    gl_Position = (for_shadow ? view.to_shadow : view.to_clip) * vec4(out_place, 1);
    gl_PointSize = 1;

    vec4 tint = unpackUnorm4x8(own.tint);
    out_color = color * surface.color * vec4(linear_from(tint.rgb), tint.a);
    out_uv = uv;

    // The cofactors turn normals as the inverse transpose would, but for a factor, of which only the sign matters.
    mat3 cofactors = mat3(cross(pose[1], pose[2]), cross(pose[2], pose[0]), cross(pose[0], pose[1]));
    float handedness = dot(pose[0], cofactors[0]) < 0 ? -1 : 1;
    out_normal = normalize(cofactors * vertex[1]) * handedness;
    out_tangent = vec4(mat3(pose) * vertex[2], tangent.w * handedness);
}
