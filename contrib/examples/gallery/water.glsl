// Waves that move the mesh and tilt its normals, over a bottom that is refracted and fades with depth.
#include "noise.glsl"

// The height, and its slopes along X and Z.
vec3 waves(vec2 at, int count)
{
    vec3 sum = vec3(0);
    for (int i = 0; i < count; i++) {
        float frequency = 2.1 * pow(1.52, i), height = parameters.wave_height * pow(0.56, i);
        vec2 way = vec2(cos(i * 2.4 + 0.5), sin(i * 2.4 + 0.5));
        float phase = dot(way, at) * frequency + lum_time() * sqrt(frequency) * 1.3;
        sum += height * vec3(sin(phase), way * frequency * cos(phase));
    }
    return sum;
}

void vertex(inout lum_vertex v)
{
    v.position.y += waves(v.position.xz, 3).x;
}

void surface(inout lum_surface s)
{
    vec2 slopes = waves(s.position.xz, 7).yz;
    s.normal = normalize(vec3(-slopes.x, 1, -slopes.y));

    // What stands in front of the water must not be bent into it.
    float way = lum_scene_depth(s.screen) - s.depth;
    vec2 bent = s.screen + slopes * min(way, 1) * 1.2 / s.depth;
    bent = lum_scene_depth(bent) > s.depth ? bent : s.screen;
    vec3 through = exp(-(lum_scene_depth(bent) - s.depth) * parameters.absorption);

    float foam = 1 - smoothstep(0.02, 0.1, way * s.to_camera.y + 0.08 * noise(vec3(s.position.xz * 9, lum_time())));
    float mirrored = pow(1 - max(dot(s.normal, s.to_camera), 0), 5);
    s.color = mix(s.color * (1 - through), vec3(0.9), foam);
    s.emissive = lum_scene_color(bent) * through * (1 - mirrored) * (1 - foam);
    s.roughness = mix(s.roughness, 0.8, foam);
}
