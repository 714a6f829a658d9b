// Darkens the corners of the window.

void effect(inout lum_pixel p)
{
    p.color *= 1 - 0.45 * smoothstep(0.35, 0.8, distance(p.screen, vec2(0.5)));
}
