// A strip of four corners for each sprite.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "sprite_outputs.glsl"

layout(location = 0) in vec2 position;
layout(location = 1) in vec4 axes;
layout(location = 2) in vec2 given_size;
layout(location = 3) in uvec4 given_region;
layout(location = 4) in ivec2 pivot;
layout(location = 5) in vec4 tint;

vec2 in_pixels(vec2 point, float w)
{
    return (lum_draw.to_clip * vec4(point, 0, w)).xy * lum_draw.target_size / 2;
}

void main()
{
    vec4 region = given_region.z > 0 ? vec4(given_region) : vec4(0, 0, lum_draw.texture_size);
    vec2 size = given_size == vec2(0) ? region.zw : given_size;
    vec2 across = axes.xy * size.x, down = -axes.zw * size.y;
    vec2 first = position - across * (0.5 + pivot.x / 4096.0) - down * (0.5 - pivot.y / 4096.0);

    // A sprite whose texels are as large as pixels is moved to lie on them, or it would blur.
    vec2 origin = in_pixels(first, 1) + lum_draw.target_size / 2;
    mat2 sides = mat2(in_pixels(across, 0), in_pixels(down, 0));
    vec4 misfit = abs(abs(vec4(sides[0], sides[1])) - vec4(region.z, 0, 0, region.w));
    if ((lum_draw.flags & LUM_PIXELATED) != 0 || all(lessThan(misfit, vec4(0.01))))
        origin = floor(origin + 0.501);

    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4((origin + sides * corner) / lum_draw.target_size * 2 - 1, 0, 1);
    lum_out_uvs = vec4((region.xy + region.zw * corner) / lum_draw.texture_size, corner);
    lum_out_limits = vec4(region.xy + 0.5, region.xy + region.zw - 0.5) / lum_draw.texture_size.xyxy;
    lum_out_tint = lum_linear(tint);
    lum_out_parameters = lum_draw.parameters + gl_InstanceIndex * lum_draw.parameter_stride;
}
