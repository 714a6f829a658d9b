// Colours sprites, tiles, particles, lines and the debug UI from a premultiplied texture and a tint.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

const uint LUM_ADDITIVE = 1 << 6;

layout(set = 1, binding = 5) uniform sampler2D lum_picture;

layout(location = 0) in vec4 lum_uvs;
layout(location = 1) flat in vec4 lum_limits;
layout(location = 2) in vec4 lum_tint;
layout(location = 3) flat in uint lum_parameters_first;
layout(location = 4) flat in float lum_level;
layout(location = 5) flat in vec4 lum_finer_limits;
layout(location = 6) flat in vec4 lum_coarser_limits;

layout(location = 0) out vec4 lum_result;

vec4 lum_texel_within(vec2 uv, vec4 limits, float level)
{
    return textureLod(lum_picture, min(max(uv, limits.xy), limits.zw), level);
}

vec4 lum_nearest_texel(vec2 uv)
{
    vec2 within = clamp(min(max(uv, lum_limits.xy), lum_limits.zw), vec2(0), 1 - 0.5 / lum_draw.texture_size);
    return texelFetch(lum_picture, ivec2(within * lum_draw.texture_size), 0);
}

// Diamonds and hexagons interlock by their alphas. Filtered edges would let the background through between them, so
// the alpha is that of the nearest texel. Where rounding could tell neighbours different things, both cover the pixel.
vec4 lum_interlocked(vec4 filtered, vec2 uv)
{
    vec2 doubt = fwidth(uv) / 256 + 2e-7;
    vec4 one = lum_nearest_texel(uv - doubt), other = lum_nearest_texel(uv + doubt);
    vec4 nearest = one.a > other.a ? one : other;
    return filtered.a > 0.05 ? filtered * (nearest.a / filtered.a) : nearest;
}

// The variant follows sprite.vert, and filters trilinearly by hand, since each level has its own limits.
vec4 lum_texel(vec2 uv)
{
    if (!lum_is_variant)
        return texture(lum_picture, clamp(uv, lum_limits.xy, lum_limits.zw));
    vec4 filtered = lum_texel_within(uv, lum_finer_limits, floor(lum_level));
    if (fract(lum_level) > 0)
        filtered = mix(filtered, lum_texel_within(uv, lum_coarser_limits, ceil(lum_level)), fract(lum_level));
    return lum_alpha_mode == LUM_MASK ? lum_interlocked(filtered, uv) : filtered;
}

#ifdef LUM_CUSTOM
struct lum_sprite {
    vec4 color, tint;
    vec2 uv, local, screen, texel_size;
    float depth;
};

void sprite(inout lum_sprite);

vec4 lum_sprite_color(vec2 uv)
{
    vec4 texel = lum_texel(uv);
    return vec4(texel.rgb / max(texel.a, 1e-4), texel.a);
}
#endif

void main()
{
#ifdef LUM_CUSTOM
    vec2 pixel = gl_FragCoord.xy - vec2(lum_draw.origin & 0xffff, lum_draw.origin >> 16);
    vec4 terms = lum_view.depth_terms;
    lum_sprite own = lum_sprite(lum_sprite_color(lum_uvs.xy) * lum_tint, lum_tint, lum_uvs.xy, lum_uvs.zw,
                                pixel / lum_draw.target_size, 1 / lum_draw.texture_size + float(lum_branch(false)),
                                (terms.x + terms.y * gl_FragCoord.z) / max(terms.z + terms.w * gl_FragCoord.z, 1e-9));
    lum_load_parameters(lum_parameters_first);
    sprite(own);
    lum_result = lum_premultiplied(clamp(own.color, vec4(0), vec4(vec3(LUM_BRIGHTEST), 1)));
#else
    lum_result = lum_texel(lum_uvs.xy) * lum_premultiplied(lum_tint);
#endif
    if (LUM_IS_ENCODED)
        lum_result.rgb = lum_encoded(min(lum_result.rgb / max(lum_result.a, 1e-4), 1)) * lum_result.a;
    lum_result.a = (lum_draw.flags & LUM_ADDITIVE) != 0 ? 0 : lum_result.a;
}
