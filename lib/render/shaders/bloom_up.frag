// Adds a level of the bloom to the next larger one, through a tent filter.
#version 450

layout(set = 1, binding = 5) uniform sampler2D smaller;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 result;

vec3 tap(float x, float y)
{
    return textureLod(smaller, screen + vec2(x, y) / textureSize(smaller, 0), 0).rgb;
}

void main()
{
    vec3 corners = tap(-0.5, -0.5) + tap(0.5, -0.5) + tap(-0.5, 0.5) + tap(0.5, 0.5);
    result = vec4(corners / 6 + (tap(-1, 0) + tap(1, 0) + tap(0, -1) + tap(0, 1)) / 12, 0);
}
