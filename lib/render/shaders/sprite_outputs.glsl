// What a vertex shader hands to sprite.frag.

const uint LUM_PIXELATED = 1 << 3, LUM_ADDITIVE = 1 << 6;

layout(location = 0) out vec4 lum_out_uvs;         // in the texture, and across the sprite
layout(location = 1) flat out vec4 lum_out_limits; // the least and the greatest uv of the region, in the first level
layout(location = 2) out vec4 lum_out_tint;        // linear, and not premultiplied
layout(location = 3) flat out uint lum_out_parameters;

// Only from sprite.vert: the mip level, and the same limits in the levels on either side of it.
layout(location = 4) flat out float lum_out_level;
layout(location = 5) flat out vec4 lum_out_finer_limits;
layout(location = 6) flat out vec4 lum_out_coarser_limits;
