// A game's full-screen pass.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec2 lum_screen;
layout(location = 0) out vec4 lum_result;

struct lum_pixel {
    vec3 color;
    vec2 screen;
};

void effect(inout lum_pixel);

void main()
{
    vec4 before = texelFetch(lum_scene_colors, ivec2(gl_FragCoord.xy), 0);
    lum_pixel own = lum_pixel(before.rgb, lum_screen);
    lum_load_parameters(lum_draw.parameters);
    effect(own);
    lum_result = vec4(clamp(own.color, 0, LUM_BRIGHTEST), before.a);
}
