// Colours sprites, particles, lines and the debug UI from a premultiplied texture and a tint.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

const uint LUM_ADDITIVE = 1 << 6;

layout(set = 1, binding = 5) uniform sampler2D lum_picture;

layout(location = 0) in vec4 lum_uvs;
layout(location = 1) flat in vec4 lum_limits;
layout(location = 2) in vec4 lum_tint;
layout(location = 3) flat in uint lum_parameters_first;

layout(location = 0) out vec4 lum_result;

vec4 lum_texel(vec2 uv)
{
    return texture(lum_picture, clamp(uv, lum_limits.xy, lum_limits.zw));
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
                                pixel / lum_draw.target_size, 1 / lum_draw.texture_size,
                                (terms.x + terms.y * gl_FragCoord.z) / max(terms.z + terms.w * gl_FragCoord.z, 1e-9));
    lum_load_parameters(lum_parameters_first);
    sprite(own);
    lum_result = lum_premultiplied(clamp(own.color, vec4(0), vec4(vec3(LUM_BRIGHTEST), 1)));
#else
    lum_result = lum_texel(lum_uvs.xy) * lum_premultiplied(lum_tint);
#endif
    lum_result.a = (lum_draw.flags & LUM_ADDITIVE) != 0 ? 0 : lum_result.a;
}
