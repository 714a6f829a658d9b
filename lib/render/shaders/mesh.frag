// Lights a surface, and puts it in the fog. For the alpha of the target, see tone_mapping.glsl.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "material.glsl"
#include "surface.glsl"
#include "environment.glsl"
#include "shadows.glsl"
#include "lighting.glsl"

layout(location = 0) out vec4 lum_result;

// Glass does not refract. It lets the grey part of its colour through, but for what it mirrors, and scatters the rest.
// Returns the share of the background that shows.
float lum_transmit(inout lum_point at, float transmission)
{
    float grey = dot(at.diffuse, vec3(1.0 / 3));
    at.diffuse = max(at.diffuse - grey * transmission, 0);
    return min(grey, 1) * transmission * (1 - lum_grazing(dot(at.normal, at.to_eye)));
}

vec3 lum_shade(lum_surface own, vec4 extension, out float seen_through)
{
    lum_point at = lum_point(lum_place, own.normal, lum_smooth_normal(), own.to_camera,
                             own.color * 0.96 * (1 - own.metallic), mix(vec3(0.04), own.color, own.metallic),
                             own.roughness);
    if (lum_branch(lum_material.specular.w > 0)) {
        at.specular = lum_material.specular.rgb * extension.rgb;
        at.diffuse = own.color * (1 - lum_peak(at.specular));
    }
    seen_through = lum_alpha_mode == LUM_BLEND ? lum_transmit(at, lum_material.transmission * extension.r) : 0;
    vec3 lamps = lum_from_lamps(at, gl_FragCoord.xy / lum_view.size, lum_depth_of(lum_place));
    return (lum_from_sun(at) + lamps + lum_from_all_around(at) * own.occlusion + own.emissive) * lum_view.exposure;
}

void main()
{
    vec4 extension;
    lum_surface own = lum_find_surface(extension);
    float seen_through = 0, visibility = lum_visibility(lum_place);
    vec3 light = clamp(LUM_IS_UNLIT ? own.color : lum_shade(own, extension, seen_through), 0, LUM_BRIGHTEST);
    vec3 fog = lum_alpha_mode == LUM_BLEND && !LUM_IS_UNLIT ? lum_view.blended_fog.rgb : lum_view.horizon.rgb;
    light = mix(fog * (1 - seen_through), light, visibility);
    if (lum_alpha_mode == LUM_BLEND)
        lum_result = vec4(light, 1 - seen_through) * lum_coverage_of(own.alpha);
    else
        lum_result = vec4(light, LUM_IS_UNLIT ? 1 : 1 - visibility);
    if (lum_alpha_mode == LUM_MASK && lum_is_cut_out(own.alpha, lum_material.cutoff))
        discard;
}
