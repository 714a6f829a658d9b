// Lines, and the triangles of the debug UI.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "color.glsl"
#include "draw_2d.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

layout(location = 0) out vec2 out_uv;
layout(location = 1) flat out vec4 out_limits;
layout(location = 2) out vec4 out_color;

void main()
{
    gl_Position = batch.to_clip * vec4(position, 1);
    out_uv = uv;
    out_limits = vec4(0, 0, 1, 1);
    out_color = premultiplied(color);
}
