// Converts sRGB to linear. Colours arrive as sRGB, and the target turns linear ones back into that.

vec3 linear_from(vec3 srgb)
{
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

vec4 premultiplied(vec4 srgb)
{
    return vec4(linear_from(srgb.rgb) * srgb.a, srgb.a);
}
