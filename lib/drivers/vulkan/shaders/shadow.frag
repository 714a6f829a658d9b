// Discards the texels that cast no shadow: those that are cut out, or mostly transparent. An opaque material has none.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(set = 1, binding = 0) uniform sampler2D color_map;
layout(set = 1, binding = 2) uniform sampler2D metallic_roughness_map;
layout(set = 1, binding = 5) uniform sampler2D extension_map;

layout(location = 0) in vec4 uv;
layout(location = 1) in vec4 color;

void main()
{
    float alpha = texture(color_map, uv_of(COLOR, uv)).a * color.a;
    if (surface.transmission > 0) {
        float metallic = surface.metallic * texture(metallic_roughness_map, uv_of(METALLIC_ROUGHNESS, uv)).b;
        float transmission = surface.transmission * texture(extension_map, uv_of(EXTENSION, uv)).r;
        alpha = coverage_of(alpha) * (1 - transmission * (1 - metallic));
    }
    if (is_cut_out(alpha, surface.cutoff))
        discard;
}
