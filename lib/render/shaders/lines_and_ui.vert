// Lines, and the triangles of the debug UI.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "sprite_outputs.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

void main()
{
    gl_Position = lum_draw.to_clip * vec4(position, 1);
    lum_out_uvs = uv.xyxy;
    lum_out_limits = vec4(0, 0, 1, 1);
    lum_out_tint = lum_linear(color);
    lum_out_parameters = 0;
}
