// Discards the cut-out texels of a masked material in the shadow pass. No other material needs it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(set = 1, binding = 0) uniform sampler2D color_map;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;

void main()
{
    if (texture(color_map, uv_of(COLOR, uv)).a * color.a < surface.cutoff)
        discard;
}
