// What the shaders of the 3D scene share. The blocks are those of render/gpu_driver.h.

struct point_light {
    vec3 place;
    float range;
    vec4 color;
};

layout(set = 0, binding = 0, row_major) uniform view_block {
    mat4 to_clip, to_shadow;
    vec4 eye;
    vec4 right, down, forward;
    vec4 sky, horizon, ground, ambient;
    vec4 to_sun, sunlight;
    float exposure, fog_density, shadow_texel;
    uint light_count;
    point_light lights[32];
} view;

const int COLOR = 0, EMISSIVE = 1, METALLIC_ROUGHNESS = 2, NORMAL = 3, OCCLUSION = 4, EXTENSION = 5;

layout(set = 0, binding = 1, row_major) uniform surface_block {
    mat4x3 node;
    vec4 color;
    vec3 emissive;
    float cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    float unlit, has_tangents;
    uint posing, first_matrix;
    vec4 uv_rows[6][2];
    vec4 specular;
    float transmission, alpha_step;
    uint first_weight, weight_count, vertex_count, morph_stride;
} surface;

// `sets` has both of a vertex's uvs.
vec2 uv_of(int map, vec4 sets)
{
    vec2 uv = surface.uv_rows[map][0].w > 0 ? sets.zw : sets.xy;
    return vec2(dot(surface.uv_rows[map][0].xyz, vec3(uv, 1)), dot(surface.uv_rows[map][1].xyz, vec3(uv, 1)));
}

// An alpha that equals the cutoff passes, though interpolation may have rounded it down.
bool is_cut_out(float alpha, float cutoff)
{
    return alpha < cutoff - 1e-4;
}

// What an alpha means where the surface is blended.
float coverage_of(float alpha)
{
    return surface.alpha_step < 0 ? alpha : float(!is_cut_out(alpha, surface.alpha_step));
}

// `spread` blurs it, for a rough reflection.
vec3 sky_toward(vec3 direction, float spread)
{
    float height = direction.y;
    vec3 above = mix(view.horizon.rgb, view.sky.rgb, smoothstep(-spread, 0.6 + spread, height));
    return mix(above, view.ground.rgb, 1 - smoothstep(-0.7 - spread, spread, height));
}
