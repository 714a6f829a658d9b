// Turns the depth buffer into distances along the view, for a game's shaders.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(set = 1, binding = 5) uniform sampler2DMS depths;

layout(location = 0) in vec2 screen;
layout(location = 0) out float result;

void main()
{
    float depth = texelFetch(depths, ivec2(screen * lum_view.size), 0).r;
    vec4 terms = lum_view.depth_terms;
    result = (terms.x + terms.y * depth) / max(terms.z + terms.w * depth, 1e-9);
}
