// Looks a point up in the shadow maps. It is first moved off its surface by some texels, so that it cannot shade itself.

layout(set = 0, binding = 4) readonly buffer lum_lamp_block {
    vec4 lum_lamp_vectors[]; // see render/lamps.h
};

layout(set = 0, binding = 5) uniform sampler2DShadow lum_sun_shadows;
layout(set = 0, binding = 6) uniform sampler2DShadow lum_lamp_shadows;

// Percentage-closer filtering with a tent of 3 x 3 texels, from four bilinear taps.
float lum_filter_shadow(sampler2DShadow map, vec3 at)
{
    vec2 size = textureSize(map, 0), corner = floor(at.xy * size + 0.5), share = at.xy * size + 0.5 - corner;
    vec2 before = 3 - 2 * share, after = 1 + 2 * share;
    vec2 low = (corner - 1.5 + (2 - share) / before) / size, high = (corner + 0.5 + share / after) / size;
    return (before.y * (before.x * textureLod(map, vec3(low, at.z), 0) +
                        after.x * textureLod(map, vec3(high.x, low.y, at.z), 0)) +
            after.y * (before.x * textureLod(map, vec3(low.x, high.y, at.z), 0) +
                       after.x * textureLod(map, vec3(high, at.z), 0))) / 16;
}

// It takes the finest cascade that holds the point. Shadows fade toward the edge of the last.
float lum_sunshine(vec3 place, vec3 normal)
{
    if (!LUM_HAS_SUN_SHADOWS || lum_branch(lum_view.cascade_count == 0))
        return 1;
    vec3 spot = lum_view.to_sun_space * vec4(place, 1);
    vec4 cascade = lum_view.cascades[3];
    uint index = lum_view.cascade_count - 1;
    for (int i = 2; i >= 0; i--) {
        vec2 within = abs(spot.xy - lum_view.cascades[i].xy) * lum_view.cascades[i].z;
        bool holds = max(within.x, within.y) < 0.98;
        cascade = holds ? lum_view.cascades[i] : cascade;
        index = holds ? min(uint(i), index) : index;
    }
    spot += lum_view.to_sun_space * vec4((normal * 2 + lum_view.to_sun.xyz) * cascade.w, 0);
    vec2 within = (spot.xy - cascade.xy) * cascade.z;
    vec2 uv = (within / 2 + 0.5 + vec2(index & 1, index >> 1)) / (lum_view.cascade_count > 1 ? 2 : 1);
    float edge = index + 1 == lum_view.cascade_count ? smoothstep(0.9, 0.99, max(abs(within.x), abs(within.y))) : 0;
    return mix(lum_filter_shadow(lum_sun_shadows, vec3(uv, spot.z)), 1, spot.z < 0 ? 1 : edge);
}

// `first` is where the lamp's faces begin, or 0.
float lum_lamplight(uint first, vec3 place, vec3 normal, vec3 to_lamp)
{
    if (!LUM_HAS_LAMP_SHADOWS || first == 0)
        return 1;
    vec4 terms = lum_lamp_vectors[first];
    vec3 offset = (normal * 2 * length(to_lamp) + to_lamp) * terms.x, away = offset - to_lamp, size = abs(away);
    uint axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    float along = axis == 0 ? away.x : axis == 1 ? away.y : away.z;
    uint rows = first + 1 + (terms.z > 0 ? 6 * axis + (along < 0 ? 3 : 0) : 0);
    vec4 point = vec4(place + offset, 1);
    vec3 at = vec3(dot(lum_lamp_vectors[rows], point), dot(lum_lamp_vectors[rows + 1], point), terms.y);
    return lum_filter_shadow(lum_lamp_shadows, at / max(dot(lum_lamp_vectors[rows + 2], point), terms.y));
}
