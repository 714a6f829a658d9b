// glTF's metallic-roughness model. Light is counted so that 1 makes a white surface that faces it white, which takes
// the usual 1/pi out of the diffuse term and out of the distribution of facets.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

const int OPAQUE = 0, MASK = 1, BLEND = 2;
layout(constant_id = 1) const int alpha_mode = OPAQUE;
layout(constant_id = 2) const bool detailed = false; // it has a map besides the colour's

layout(set = 0, binding = 3) uniform sampler2DShadow shadow_map;
layout(set = 1, binding = 0) uniform sampler2D color_map;
layout(set = 1, binding = 1) uniform sampler2D emissive_map;
layout(set = 1, binding = 2) uniform sampler2D metallic_roughness_map;
layout(set = 1, binding = 3) uniform sampler2D normal_map;
layout(set = 1, binding = 4) uniform sampler2D occlusion_map;
layout(set = 1, binding = 5) uniform sampler2D extension_map;

layout(location = 0) in vec4 uv;
layout(location = 1) in vec4 color;
layout(location = 2) in vec3 place;
layout(location = 3) in vec3 smooth_normal;
layout(location = 4) in vec4 tangent;

layout(location = 0) out vec4 result;

struct point {
    vec3 normal, to_eye;
    vec3 diffuse, specular;
    float roughness;
};

// Where the mesh has no tangents, they follow from how the place and the uv change across the screen.
vec3 bumped(vec3 normal)
{
    vec2 at = uv_of(NORMAL, uv);
    vec3 bump = (texture(normal_map, at).xyz * 2 - 1) * vec3(surface.normal_scale, surface.normal_scale, 1);
    vec2 uv_x = dFdx(at), uv_y = dFdy(at);
    float turn = uv_x.x * uv_y.y - uv_y.x * uv_x.y < 0 ? -1 : 1;
    vec3 along_u = (dFdx(place) * uv_y.y - dFdy(place) * uv_x.y) * turn;
    vec3 against_v = (dFdx(place) * uv_y.x - dFdy(place) * uv_x.x) * turn;

    vec3 across = surface.has_tangents > 0 ? tangent.xyz : along_u;
    across -= normal * dot(normal, across);
    if (surface.normal_scale == 0 || dot(across, across) < 1e-30)
        return normal;
    across = normalize(across);
    vec3 up = cross(normal, across);
    up *= (surface.has_tangents > 0 ? tangent.w : dot(up, against_v)) < 0 ? -1 : 1;
    return normalize(mat3(across, up, normal) * bump);
}

// GGX facets, with Smith's correlated visibility in its linear approximation, and Schlick's Fresnel.
vec3 reflected(point at, vec3 to_light)
{
    vec3 halfway = normalize(to_light + at.to_eye + 1e-6);
    float lit = max(dot(at.normal, to_light), 0), seen = max(dot(at.normal, at.to_eye), 1e-4);
    float aligned = max(dot(at.normal, halfway), 0), width = max(at.roughness * at.roughness, 0.004);
    float spread = width / (1 + aligned * aligned * (width * width - 1));
    float visible = 0.5 / mix(2 * lit * seen, lit + seen, width);
    float grazing = pow(clamp(1 - dot(at.to_eye, halfway), 0, 1), 5);
    return mix(at.diffuse, vec3(0), grazing) * lit + mix(at.specular, vec3(1), grazing) * spread * spread * visible * lit;
}

// The point is moved off its surface, so that it cannot shade itself. Shadows fade toward the edge of their map.
float sunshine(vec3 normal)
{
    if (view.shadow_texel == 0)
        return 1;
    vec3 spot = (view.to_shadow * vec4(place + (normal * 2 + view.to_sun.xyz) * view.shadow_texel, 1)).xyz;
    vec3 at = vec3(spot.xy / 2 + 0.5, spot.z);
    vec2 step = vec2(0.75, -0.75) / textureSize(shadow_map, 0).x;
    float sum = textureLod(shadow_map, at + vec3(step.xx, 0), 0) + textureLod(shadow_map, at + vec3(step.xy, 0), 0) +
                textureLod(shadow_map, at + vec3(step.yx, 0), 0) + textureLod(shadow_map, at + vec3(step.yy, 0), 0);
    return mix(sum / 4, 1, spot.z < 0 ? 1 : smoothstep(0.92, 1, max(abs(spot.x), abs(spot.y))));
}

vec3 from_lamps(point at)
{
    vec3 sum = vec3(0);
    for (uint i = 0; i < view.light_count; i++) {
        vec3 offset = view.lights[i].place - place;
        float square = max(dot(offset, offset), 1e-4), share = square / (view.lights[i].range * view.lights[i].range);
        float cut = max(1 - share * share, 0);
        sum += reflected(at, offset * inversesqrt(square)) * view.lights[i].color.rgb * cut * cut / square;
    }
    return sum;
}

vec3 from_all_around(point at)
{
    float grazing = pow(clamp(1 - dot(at.normal, at.to_eye), 0, 1), 5) * (1 - at.roughness);
    vec3 mirrored = sky_toward(reflect(-at.to_eye, at.normal), at.roughness);
    return at.diffuse * view.ambient.rgb * (0.75 + at.normal.y / 4) + mix(at.specular, vec3(1), grazing) * mirrored;
}

// What is below the knee stays as it is. Above it the brightest channel creeps up to 1, and the hue pales to white.
vec3 tone_mapped(vec3 light)
{
    const float knee = 0.7, room = 1 - knee;
    float peak = max(max(light.r, light.g), max(light.b, knee)), over = peak - knee;
    float shown = knee + room * over / (over + room), lost = peak - shown;
    return mix(light * (shown / peak), vec3(shown), lost / (lost + 6));
}

// Glass does not refract. It lets the grey part of its colour through, but for what it mirrors, and scatters the rest.
// Returns the share of the background that shows.
float transmit(inout point at, float transmission)
{
    float grey = dot(at.diffuse, vec3(1.0 / 3));
    at.diffuse = max(at.diffuse - grey * transmission, 0);
    return min(grey, 1) * transmission * (1 - pow(clamp(1 - dot(at.normal, at.to_eye), 0, 1), 5));
}

vec3 shaded(vec3 base, out float seen_through)
{
    float side = gl_FrontFacing ? 1 : -1, metallic = surface.metallic, open = 1;
    vec3 normal = normalize(smooth_normal), to_eye = view.eye.xyz - place * view.eye.w, glow = surface.emissive;
    point at;
    at.normal = (detailed ? bumped(normal) : normal) * side;
    at.to_eye = normalize(to_eye);
    at.roughness = surface.roughness;
    vec4 extension = vec4(1);
    if (detailed) {
        vec4 metal = texture(metallic_roughness_map, uv_of(METALLIC_ROUGHNESS, uv));
        at.roughness *= metal.g;
        metallic *= metal.b;
        glow *= texture(emissive_map, uv_of(EMISSIVE, uv)).rgb;
        open = mix(1, texture(occlusion_map, uv_of(OCCLUSION, uv)).r, surface.occlusion_strength);
        if (surface.specular.w > 0 || surface.transmission > 0)
            extension = texture(extension_map, uv_of(EXTENSION, uv));
    }
    at.specular = mix(vec3(0.04), base, metallic);
    at.diffuse = base * 0.96 * (1 - metallic);
    if (surface.specular.w > 0) {
        at.specular = surface.specular.rgb * extension.rgb;
        at.diffuse = base * (1 - max(max(at.specular.r, at.specular.g), at.specular.b));
        at.roughness = 1 - (1 - surface.roughness) * extension.a;
    }
    seen_through = alpha_mode == BLEND ? transmit(at, surface.transmission * extension.r) : 0;

    vec3 sun = reflected(at, view.to_sun.xyz) * view.sunlight.rgb * sunshine(normal * side);
    return tone_mapped((sun + from_lamps(at) + from_all_around(at) * open + glow) * view.exposure);
}

void main()
{
    vec4 base = texture(color_map, uv_of(COLOR, uv)) * color;
    float seen_through = 0;
    vec3 seen = surface.unlit > 0 ? base.rgb : shaded(base.rgb, seen_through);
    float depth = view.eye.w > 0 ? distance(place, view.eye.xyz) : dot(vec4(place, 1), view.forward);
    seen = mix(view.horizon.rgb * (1 - seen_through), seen, exp2(-depth * view.fog_density));
    result = vec4(seen, 1 - seen_through) * (alpha_mode == BLEND ? coverage_of(base.a) : 1);
    if (alpha_mode == MASK && is_cut_out(base.a, surface.cutoff))
        discard;
}
