// A mesh's material, and what a game's shader may change of a vertex or a surface.

const int LUM_COLOR = 0, LUM_EMISSIVE = 1, LUM_METALLIC_ROUGHNESS = 2, LUM_NORMAL = 3, LUM_OCCLUSION = 4;
const int LUM_EXTENSION = 5;

layout(set = 1, binding = 0, row_major) uniform lum_material_block {
    mat4x3 node;
    vec4 color;
    vec3 emissive;
    float cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    float transmission, has_tangents;
    uint posing, first_matrix;
    vec4 uv_rows[6][2];
    vec4 specular;
    float alpha_step;
    uint first_weight, weight_count, vertex_count, morph_stride;
} lum_material;

struct lum_vertex {
    vec3 position, normal;
    vec2 uv;
    vec4 color, custom;
    vec3 local_position, origin;
};

struct lum_surface {
    vec3 color;
    float alpha;
    vec3 normal;
    float metallic, roughness, occlusion;
    vec3 emissive;
    vec3 position, local_position, to_camera;
    vec2 uv, screen;
    float depth;
    vec4 custom;
    bool is_front;
};
