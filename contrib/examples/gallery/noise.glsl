// Smooth value noise, from 0 to 1.

float hash(vec3 cell)
{
    uvec3 bits = uvec3(ivec3(cell)) * uvec3(1597334677u, 3812015801u, 2798796415u);
    return float((bits.x ^ bits.y ^ bits.z) * 1597334677u >> 8) / 16777216;
}

float noise(vec3 at)
{
    vec3 cell = floor(at), share = smoothstep(0, 1, at - cell);
    vec2 step = vec2(0, 1);
    vec4 near = vec4(hash(cell), hash(cell + step.yxx), hash(cell + step.xyx), hash(cell + step.yyx));
    vec4 far = vec4(hash(cell + step.xxy), hash(cell + step.yxy), hash(cell + step.xyy), hash(cell + step.yyy));
    vec4 square = mix(near, far, share.z);
    vec2 line = mix(square.xy, square.zw, share.y);
    return mix(line.x, line.y, share.x);
}
