// A strip of four corners for each particle of the 3D scene, which faces the camera, and fades in the fog.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "sprite_outputs.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 across; // along the view's right and up
layout(location = 2) in vec4 color;

void main()
{
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    vec2 offset = mat2(across.x, -across.y, across.y, across.x) * (corner - 0.5);
    vec3 place = position + normalize(lum_view.right.xyz) * offset.x + normalize(lum_view.down.xyz) * offset.y;
    gl_Position = lum_draw.to_clip * vec4(place, 1);
    lum_out_uvs = corner.xyxy;
    lum_out_limits = vec4(0, 0, 1, 1);
    lum_out_tint = vec4(color.rgb * lum_view.exposure, color.a * lum_visibility(position));
    lum_out_parameters = lum_draw.parameters;
}
