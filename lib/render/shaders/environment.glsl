// The sky in a direction: a gradient, or a panorama.

// `spread` blurs it, for a rough reflection.
vec3 lum_gradient_toward(vec3 direction, float spread)
{
    float height = direction.y;
    vec3 above = mix(lum_view.horizon.rgb, lum_view.sky.rgb, smoothstep(-spread, 0.6 + spread, height));
    return mix(above, lum_view.ground.rgb, 1 - smoothstep(-0.7 - spread, spread, height));
}

vec3 lum_panorama_toward(sampler2D panorama, vec3 direction, float level)
{
    vec2 turn = lum_view.sky_turn;
    float across = direction.x * turn.x - direction.z * turn.y, ahead = -direction.z * turn.x - direction.x * turn.y;
    vec2 uv = vec2(atan(across, ahead + 1e-12) / (2 * LUM_PI) + 0.5, acos(clamp(direction.y, -1, 1)) / LUM_PI);
    return textureLod(panorama, uv, level).rgb * lum_view.sky_intensity;
}
