// Colours the sky by the direction of view.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 direction;
layout(location = 0) out vec4 result;

void main()
{
    result = vec4(sky_toward(normalize(direction), 0), 1);
}
