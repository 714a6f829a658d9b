// glTF's metallic-roughness model. Light is counted so that 1 makes a white surface that faces it white, which takes
// the usual 1/pi out of the diffuse term and out of the distribution of facets.

layout(set = 0, binding = 4) readonly buffer lum_cluster_block {
    uint lum_cluster_words[]; // the same bytes as the lamps'; see render/light_clusters.h
};

layout(set = 0, binding = 7) uniform sampler2D lum_reflections;
layout(set = 0, binding = 8) uniform sampler2D lum_irradiance;

struct lum_point {
    vec3 place, normal, smooth_normal, to_eye;
    vec3 diffuse, specular;
    float roughness;
};

float lum_grazing(float cosine)
{
    float rest = clamp(1 - cosine, 0, 1), square = rest * rest;
    return square * square * rest;
}

// GGX facets, with Smith's correlated visibility in its linear approximation, and Schlick's Fresnel.
vec3 lum_reflected(lum_point at, vec3 to_light)
{
    vec3 halfway = normalize(to_light + at.to_eye + 1e-6);
    float lit = max(dot(at.normal, to_light), 0), seen = max(dot(at.normal, at.to_eye), 1e-4);
    float aligned = max(dot(at.normal, halfway), 0), width = max(at.roughness * at.roughness, 0.004);
    float spread = width / (1 + aligned * aligned * (width * width - 1));
    float visible = 0.5 / mix(2 * lit * seen, lit + seen, width), grazing = lum_grazing(dot(at.to_eye, halfway));
    return (at.diffuse * (1 - grazing) + mix(at.specular, vec3(1), grazing) * spread * spread * visible) * lit;
}

vec3 lum_from_sun(lum_point at)
{
    return lum_reflected(at, lum_view.to_sun.xyz) * lum_view.sunlight.rgb * lum_sunshine(at.place, at.smooth_normal);
}

vec3 lum_from_lamp(lum_point at, uint first)
{
    vec4 source = lum_lamp_vectors[first], color = lum_lamp_vectors[first + 1], cone = lum_lamp_vectors[first + 2];
    vec3 offset = source.xyz - at.place;
    float square = max(dot(offset, offset), 1e-4), share = square * source.w;
    vec3 to_lamp = offset * inversesqrt(square);
    float cut = max(1 - share * share, 0) * clamp(dot(cone.xyz, to_lamp) + cone.w, 0, 1);
    return lum_reflected(at, to_lamp) * color.rgb *
           (cut * cut / square * lum_lamplight(uint(color.w), at.place, at.smooth_normal, offset));
}

vec3 lum_from_lamps(lum_point at, vec2 screen, float depth)
{
    vec3 sum = vec3(0);
    uvec3 counts = lum_view.cluster_counts;
    if (!LUM_HAS_LAMPS || lum_branch(counts.x == 0))
        return sum;
    float slice = log2(max(depth, 1e-9)) * lum_view.slice_scale + lum_view.slice_bias;
    uvec3 cell = uvec3(clamp(vec3(screen * counts.xy, slice), vec3(0), vec3(counts - 1)));
    uint cluster = lum_view.first_cluster + (cell.z * counts.y + cell.y) * counts.x + cell.x;
    for (uint i = lum_cluster_words[cluster], end = lum_cluster_words[cluster + 1]; i < end; i++)
        sum += lum_from_lamp(at, lum_cluster_words[i]);
    return sum;
}

// The split-sum approximation, with Karis's fit for the BRDF's integral. The light that leaves after several bounces
// among the facets is added as Fdez-Aguera does, so that a white surface gives back just what it gets.
vec3 lum_from_panorama(lum_point at)
{
    vec4 fit = at.roughness * vec4(-1, -0.0275, -0.572, 0.022) + vec4(1, 0.0425, 1.04, -0.04);
    float facing = max(dot(at.normal, at.to_eye), 0);
    vec2 terms = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y) + fit.zw;
    vec3 once = at.specular * terms.x + terms.y, average = at.specular + (1 - at.specular) / 21;
    float missing = 1 - terms.x - terms.y;
    vec3 again = once * average * missing / (1 - average * missing);
    vec3 diffuse = at.diffuse / max(1 - lum_peak(at.specular), 0.96) * (1 - once - again);

    vec3 mirrored = normalize(mix(reflect(-at.to_eye, at.normal), at.normal, at.roughness * at.roughness));
    float level = min(10 * at.roughness, 1 + 5 * at.roughness);
    return once * lum_panorama_toward(lum_reflections, mirrored, level) +
           (again + diffuse) * lum_panorama_toward(lum_irradiance, at.normal, 0);
}

vec3 lum_from_all_around(lum_point at)
{
    if (LUM_HAS_SKY_MAP && lum_branch(lum_view.has_sky_map))
        return lum_from_panorama(at);
    float grazing = lum_grazing(dot(at.normal, at.to_eye)) * (1 - at.roughness);
    return at.diffuse * lum_view.ambient.rgb * (0.75 + at.normal.y / 4) +
           mix(at.specular, vec3(1), grazing) * lum_gradient_toward(reflect(-at.to_eye, at.normal), at.roughness);
}
