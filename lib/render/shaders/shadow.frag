// Discards the fragments that cast no shadow: those that are cut out, or mostly transparent.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "material.glsl"
#include "surface.glsl"

void main()
{
    vec4 extension;
    lum_surface own = lum_find_surface(extension);
    float alpha = own.alpha;
    if (lum_branch(lum_material.transmission > 0))
        alpha = lum_coverage_of(alpha) * (1 - lum_material.transmission * extension.r * (1 - own.metallic));
    if (lum_alpha_mode != LUM_OPAQUE && lum_is_cut_out(alpha, lum_material.cutoff))
        discard;
}
