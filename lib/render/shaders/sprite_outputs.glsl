// What a vertex shader hands to sprite.frag.

const uint LUM_PIXELATED = 1 << 3, LUM_ADDITIVE = 1 << 6;

layout(location = 0) out vec4 lum_out_uvs;         // in the texture, and across the sprite
layout(location = 1) flat out vec4 lum_out_limits; // which keep the neighbours in an atlas from bleeding in
layout(location = 2) out vec4 lum_out_tint;        // linear, and not premultiplied
layout(location = 3) flat out uint lum_out_parameters;
