// Adds the bloom to the scene, and tone maps it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "tone_mapping.glsl"

layout(set = 1, binding = 5) uniform sampler2D scene;
layout(set = 1, binding = 6) uniform sampler2D bloom;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 result;

void main()
{
    vec4 texel = sanitized(texelFetch(scene, ivec2(screen * lum_view.size), 0));
    texel.rgb += textureLod(bloom, screen, 0).rgb * lum_view.bloom;
    result = vec4(tone_mapped(texel), 1);
}
