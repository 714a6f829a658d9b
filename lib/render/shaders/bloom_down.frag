// Halves an image with a blur, as the dual filter does. The variant first keeps only the light beyond white.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "tone_mapping.glsl"

layout(set = 1, binding = 5) uniform sampler2D larger;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 result;

// The most that counts is limited, or one glint would light up the whole picture.
vec3 tap(float x, float y)
{
    vec3 light = textureLod(larger, screen + vec2(x, y) / textureSize(larger, 0), 0).rgb;
    if (!lum_is_variant)
        return light;
    light = sanitized(vec4(light, 0)).rgb;
    float peak = max(lum_peak(light), 1), over = min(peak - 1, 100);
    return light * (over * over / (over + 0.5) / peak);
}

void main()
{
    result = vec4(tap(0, 0) / 2 + (tap(-1, -1) + tap(1, -1) + tap(-1, 1) + tap(1, 1)) / 8, 0);
}
