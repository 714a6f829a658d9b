// Colours sprites, lines and the debug UI from a texture and a tint.
#version 450

layout(set = 1, binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 limits; // which keep the neighbours in an atlas from bleeding in
layout(location = 2) in vec4 color;

layout(location = 0) out vec4 result;

void main()
{
    result = texture(picture, clamp(uv, limits.xy, limits.zw)) * color;
}
