// Colours the background by the direction of view.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "environment.glsl"

layout(set = 1, binding = 5) uniform sampler2D panorama;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 result;

void main()
{
    vec2 corner = screen * 2 - 1;
    vec3 direction = normalize(lum_view.forward.xyz + corner.x * lum_view.right.xyz + corner.y * lum_view.down.xyz);
    if (LUM_HAS_SKY_MAP && lum_branch(lum_view.has_sky_map))
        result = vec4(min(lum_panorama_toward(panorama, direction, 0) * lum_view.exposure, LUM_BRIGHTEST), 0);
    else
        result = vec4(lum_gradient_toward(direction, 0), 1);
}
