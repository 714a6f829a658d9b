// What the shaders that draw over the scene share.

layout(push_constant, row_major) uniform flat_block {
    mat4 to_clip;
    vec2 target_size, texture_size;
    float pixelated, additive;
} batch;
