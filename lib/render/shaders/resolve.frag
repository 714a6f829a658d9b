// Averages a pixel's samples as they would look, since a plain mean leaves the edge of a bright thing jagged. The variant
// gives the tone-mapped colour, for a frame with nothing to do in between; otherwise the mean is taken back to light.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "tone_mapping.glsl"

const int SAMPLES = 4;

layout(set = 1, binding = 5) uniform sampler2DMS scene;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 result;

// It stops short of 1, so that compressing can be undone.
float knee_for(float exact_share)
{
    return mix(LIT_KNEE, 0.99, exact_share);
}

void main()
{
    ivec2 pixel = ivec2(screen * lum_view.size);
    vec4 mean = vec4(0);
    float brightest = 0;
    for (int i = 0; i < SAMPLES; i++) {
        vec4 texel = sanitized(texelFetch(scene, pixel, i));
        float peak = max(lum_peak(texel.rgb), 1e-9);
        brightest = max(brightest, peak);
        texel.rgb = lum_is_variant ? tone_mapped(texel) : texel.rgb * (compress(peak, knee_for(texel.a)) / peak);
        mean += texel / SAMPLES;
    }
    float shown = max(lum_peak(mean.rgb), 1e-9), knee = knee_for(mean.a), over = max(shown - knee, 0);
    float peak = min(min(shown, knee) + (1 - knee) * over / max(1 - knee - over, 1e-9), brightest);
    result = lum_is_variant ? vec4(mean.rgb, 1) : vec4(mean.rgb * (peak / shown), mean.a);
}
