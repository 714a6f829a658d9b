// A strip of four corners for each sprite or tile.
//
// A corner's pixel depends only on its place in the world, so neighbours agree on it and leave no gap. The mip levels
// are chosen here, with limits that keep the filter to the texels that hold nothing from outside the region.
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

const bool INTERLOCKS = lum_alpha_mode == LUM_MASK; // see sprite.frag
const float SHARPENING = 0.25;                      // of a level, so that rounding never blurs what has its own size
const vec2 TIE_BREAK = vec2(1.0 / 64);              // in pixels; it moves their centres off the edges of texels

vec2 in_pixels(vec2 point, float w)
{
    return (lum_draw.to_clip * vec4(point, 0, w)).xy * lum_draw.target_size / 2;
}

// The least is above the greatest if the region has no texel to itself in that level. Halving an odd side spreads a
// texel by up to half of its width.
vec4 limits_in(int level, vec4 region)
{
    vec2 whole = lum_draw.texture_size, halved = whole / float(1 << level), size = max(floor(halved), 1);
    vec2 spread = 0.5 * vec2(notEqual(size, halved)), scale = size / whole, end = region.xy + region.zw;
    vec2 first = mix(ceil(region.xy * scale + spread - 0.004), vec2(0), equal(region.xy, vec2(0)));
    vec2 last = mix(floor(end * scale - spread + 0.004), size, greaterThanEqual(end, whole));
    return vec4(first + 0.5, last - 0.5) / size.xyxy;
}

bool is_empty(vec4 limits)
{
    return any(greaterThan(limits.xy, limits.zw));
}

void choose_levels(vec4 region, mat2 sides)
{
    vec2 texels = region.zw / max(vec2(length(sides[0]), length(sides[1])), 1e-4);
    float level = clamp(log2(max(texels.x, texels.y)) - SHARPENING, 0, 14);
    int coarser = int(ceil(level));
    vec4 limits = limits_in(coarser, region);
    while (coarser > 0 && is_empty(limits))
        limits = limits_in(--coarser, region);
    lum_out_level = min(level, coarser);
    lum_out_limits = limits_in(0, region);
    lum_out_finer_limits = limits_in(int(lum_out_level), region);
    lum_out_coarser_limits = limits;
}

void main()
{
    vec4 region = given_region.z > 0 ? vec4(given_region) : vec4(0, 0, lum_draw.texture_size);
    vec2 size = given_size == vec2(0) ? region.zw : given_size;
    vec2 across = axes.xy * size.x, down = -axes.zw * size.y;
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    vec2 from_pivot = corner - 0.5 - vec2(pivot.x, -pivot.y) / 4096;
    precise vec2 point = position + (across * from_pivot.x + down * from_pivot.y);
    vec2 pixel = in_pixels(point, 1) + lum_draw.target_size / 2;

    mat2 sides = mat2(in_pixels(across, 0), in_pixels(down, 0));
    vec2 lengths = vec2(length(sides[0]), length(sides[1]));
    bool is_pixelated = (lum_draw.flags & LUM_PIXELATED) != 0;
    bool has_own_size = all(lessThan(abs(lengths - region.zw), vec2(0.01)));
    if (INTERLOCKS && !has_own_size)
        pixel -= TIE_BREAK;

    // Edges along the screen's axes go to the nearest edge of a pixel. The image goes with them where it would
    // otherwise blur, or lose some of an outer texel.
    vec4 parts = abs(vec4(sides[0], sides[1]));
    if (all(lessThan(min(parts.xz, parts.yw), 1e-5 * lengths)) && determinant(sides) != 0) {
        vec2 rounded = floor(pixel + 0.501);
        if (INTERLOCKS || !(is_pixelated || has_own_size))
            corner += inverse(sides) * (rounded - pixel);
        else if (!has_own_size)
            corner += inverse(sides) * TIE_BREAK;
        pixel = rounded;
    }

    gl_Position = vec4(pixel / lum_draw.target_size * 2 - 1, 0, 1);
    lum_out_uvs = vec4((region.xy + region.zw * corner) / lum_draw.texture_size, corner);
    lum_out_tint = lum_linear(tint);
    lum_out_parameters = lum_draw.parameters + gl_InstanceIndex * lum_draw.parameter_stride;
    choose_levels(region, sides);
}
