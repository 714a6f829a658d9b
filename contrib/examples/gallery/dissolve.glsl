// Burns a model away by its entity's `amount`, with a glowing edge. Its shadow goes with it.
#include "noise.glsl"

void surface(inout lum_surface s)
{
    float grain = 0.7 * noise(s.local_position * 4) + 0.3 * noise(s.local_position * 11);
    float left = grain - parameters.amount;
    if (left < 0)
        discard;
    float edge = 1 - smoothstep(0, 0.05, left);
    s.color *= smoothstep(0.02, 0.12, left) * (s.is_front ? 1 : 0.3);
    s.emissive = lum_linear(parameters.glow.rgb) * 9 * edge * edge;
}
