// What every shader shares. The blocks and constants are those of render/shader_data.h.
//
// A game's shader is appended to ours, with LUM_CUSTOM defined. So each global name here begins with lum_, and what
// lumina-shaders(7) lists can never change.

layout(constant_id = 0) const uint lum_features = 0;
layout(constant_id = 1) const uint lum_alpha_mode = 0;
layout(constant_id = 2) const bool lum_is_variant = false; // what that means is up to each shader

const bool LUM_HAS_SUN_SHADOWS = (lum_features & 1) != 0, LUM_HAS_LAMPS = (lum_features & 2) != 0;
const bool LUM_HAS_LAMP_SHADOWS = (lum_features & 4) != 0, LUM_HAS_SKY_MAP = (lum_features & 8) != 0;
const bool LUM_HAS_MAPS = (lum_features & 16) != 0, LUM_IS_UNLIT = (lum_features & 32) != 0;
const bool LUM_IS_ENCODED = (lum_features & 64) != 0;
const uint LUM_OPAQUE = 0, LUM_MASK = 1, LUM_BLEND = 2;
const float LUM_PI = 3.14159265, LUM_BRIGHTEST = 60000;

layout(set = 0, binding = 0, row_major) uniform lum_view_block {
    vec4 eye, position;
    vec4 right, down, forward;
    vec4 depth_terms;
    vec4 sky, horizon, ground, ambient, blended_fog;
    vec4 to_sun, sunlight;
    mat4x3 to_sun_space;
    vec4 cascades[4];
    uvec3 cluster_counts;
    uint first_cluster;
    vec2 sky_turn, size;
    float sky_intensity, time, exposure, fog_density;
    float slice_scale, slice_bias, bloom;
    uint cascade_count, tone_mapping;
    bool has_sky_map;
} lum_view;

layout(push_constant, row_major) uniform lum_draw_block {
    mat4 to_clip;
    vec2 target_size, texture_size;
    uint origin, flags, parameters, parameter_stride;
} lum_draw;

// Returns its argument, in a way that no compiler can tell. Where a branch depends on uniforms alone, lavapipe may
// compile the shader anew for their values: Mesa 22 does so for every frame, and never frees the result. So each such
// condition goes through here, as does each uniform that a game's shader might branch on.
bool lum_branch(bool condition)
{
#ifdef GL_VERTEX_SHADER
    return condition != (gl_VertexIndex < 0);
#else
    return condition != (gl_FragCoord.x < 0);
#endif
}

vec3 lum_linear(vec3 srgb)
{
    return mix(pow((max(srgb, 0) + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

vec4 lum_linear(vec4 srgb)
{
    return vec4(lum_linear(srgb.rgb), srgb.a);
}

vec3 lum_encoded(vec3 light)
{
    return mix(1.055 * pow(max(light, 0), vec3(1 / 2.4)) - 0.055, light * 12.92, lessThan(light, vec3(0.0031308)));
}

vec4 lum_premultiplied(vec4 color)
{
    return vec4(color.rgb * color.a, color.a);
}

float lum_peak(vec3 color)
{
    return max(max(color.r, color.g), color.b);
}

float lum_depth_of(vec3 place)
{
    return dot(vec4(place, 1), lum_view.forward);
}

// The share of a surface's light that the fog lets through.
float lum_visibility(vec3 place)
{
    float way = lum_branch(lum_view.eye.w > 0) ? distance(place, lum_view.eye.xyz) : lum_depth_of(place);
    return exp2(-way * lum_view.fog_density);
}

#ifdef LUM_CUSTOM
layout(set = 0, binding = 3) readonly buffer lum_parameter_block {
    uint lum_parameter_words[];
};

layout(set = 0, binding = 9) uniform sampler2D lum_scene_colors;
layout(set = 0, binding = 10) uniform sampler2D lum_scene_depths;

void lum_load_parameters(uint first);

float lum_time()
{
    return lum_view.time + float(lum_branch(false));
}

vec3 lum_camera_position()
{
    return lum_view.position.xyz + float(lum_branch(false));
}

vec2 lum_viewport_size()
{
    return lum_view.size + float(lum_branch(false));
}

vec3 lum_scene_color(vec2 screen)
{
    return textureLod(lum_scene_colors, screen, 0).rgb;
}

float lum_scene_depth(vec2 screen)
{
    return textureLod(lum_scene_depths, screen, 0).r;
}
#endif
