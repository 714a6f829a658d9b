// Takes the scene's light to the display's range.
//
// An unlit surface and the sky's gradient keep their exact colours. So the alpha of an HDR target is the share of a
// pixel that they have, and tone mapping spares that share of it.

const uint NEUTRAL = 0, FILMIC = 1;
const float LIT_KNEE = 0.7;

// What is below the knee stays as it is, and what is above creeps up to 1.
float compress(float peak, float knee)
{
    float over = max(peak - knee, 0), room = 1 - knee;
    return min(peak, knee) + room * over / (over + room + 1e-9);
}

// The hue pales toward white with the light that is lost.
vec3 neutral(vec3 light, float knee)
{
    float peak = max(lum_peak(light), 1e-9), shown = compress(peak, knee), lost = peak - shown;
    return mix(light * (shown / peak), vec3(shown), lost / (lost + 6));
}

// Narkowicz's fit of the ACES curve, on channels that are mixed a little, so that a pure colour too ends in white.
vec3 filmic(vec3 light)
{
    vec3 x = 0.7 * mix(light, vec3(dot(light, vec3(1.0 / 3))), 0.04);
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

// A game's shader may have written anything.
vec4 sanitized(vec4 texel)
{
    return clamp(mix(texel, vec4(0), isnan(texel)), vec4(0), vec4(vec3(LUM_BRIGHTEST), 1));
}

vec3 tone_mapped(vec4 texel)
{
    if (lum_branch(lum_view.tone_mapping == NEUTRAL))
        return neutral(texel.rgb, mix(LIT_KNEE, 1, texel.a));
    return min(lum_branch(lum_view.tone_mapping == FILMIC) ? mix(filmic(texel.rgb), texel.rgb, texel.a) : texel.rgb, 1);
}
