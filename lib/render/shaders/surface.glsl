// Fills in a fragment's surface from its material, and then has a game's shader change it.

layout(set = 1, binding = 5) uniform sampler2D lum_color_map;
layout(set = 1, binding = 6) uniform sampler2D lum_emissive_map;
layout(set = 1, binding = 7) uniform sampler2D lum_metallic_roughness_map;
layout(set = 1, binding = 8) uniform sampler2D lum_normal_map;
layout(set = 1, binding = 9) uniform sampler2D lum_occlusion_map;
layout(set = 1, binding = 10) uniform sampler2D lum_extension_map;

layout(location = 0) in vec4 lum_uvs;
layout(location = 1) in vec4 lum_color;
layout(location = 2) in vec3 lum_place;
layout(location = 3) in vec3 lum_normal;
layout(location = 4) in vec4 lum_tangent;
#ifdef LUM_CUSTOM
layout(location = 5) in vec3 lum_local;
layout(location = 6) in vec4 lum_custom;
layout(location = 7) flat in uint lum_parameters_first;
#endif

#ifdef LUM_FILLS_SURFACE
void surface(inout lum_surface);
#endif

vec2 lum_uv_of(int map)
{
    vec3 uv = vec3(lum_material.uv_rows[map][0].w > 0 ? lum_uvs.zw : lum_uvs.xy, 1);
    return vec2(dot(lum_material.uv_rows[map][0].xyz, uv), dot(lum_material.uv_rows[map][1].xyz, uv));
}

// An alpha that equals the cutoff passes, though interpolation may have rounded it down.
bool lum_is_cut_out(float alpha, float cutoff)
{
    return alpha < cutoff - 1e-4;
}

// What an alpha means where the surface is blended.
float lum_coverage_of(float alpha)
{
    return lum_branch(lum_material.alpha_step < 0) ? clamp(alpha, 0, 1)
                                                   : float(!lum_is_cut_out(alpha, lum_material.alpha_step));
}

vec3 lum_smooth_normal()
{
    return normalize(lum_normal) * (gl_FrontFacing ? 1 : -1);
}

// Where the mesh has no tangents, they follow from how the place and the uv change across the screen.
vec3 lum_bumped(vec3 normal)
{
    vec2 at = lum_uv_of(LUM_NORMAL);
    vec3 bump = (texture(lum_normal_map, at).xyz * 2 - 1) * vec3(vec2(lum_material.normal_scale), 1);
    vec2 uv_x = dFdx(at), uv_y = dFdy(at);
    float turn = uv_x.x * uv_y.y - uv_y.x * uv_x.y < 0 ? -1 : 1;
    vec3 along_u = (dFdx(lum_place) * uv_y.y - dFdy(lum_place) * uv_x.y) * turn;
    vec3 against_v = (dFdx(lum_place) * uv_y.x - dFdy(lum_place) * uv_x.x) * turn;

    vec3 across = lum_material.has_tangents > 0 ? lum_tangent.xyz : along_u;
    across -= normal * dot(normal, across);
    if (lum_branch(lum_material.normal_scale == 0) || dot(across, across) < 1e-30)
        return normal;
    across = normalize(across);
    vec3 up = cross(normal, across);
    up *= (lum_material.has_tangents > 0 ? lum_tangent.w : dot(up, against_v)) < 0 ? -1 : 1;
    return normalize(mat3(across, up, normal) * bump);
}

// `extension` gets the specular colour and the glossiness, or in red the transmission.
lum_surface lum_find_surface(out vec4 extension)
{
    vec4 base = texture(lum_color_map, lum_uv_of(LUM_COLOR)) * lum_color;
    lum_surface own = lum_surface(base.rgb, base.a, lum_smooth_normal(), lum_material.metallic, lum_material.roughness, 1,
                                  lum_material.emissive, lum_place, vec3(0),
                                  normalize(lum_view.eye.xyz - lum_place * lum_view.eye.w), lum_uvs.xy,
                                  gl_FragCoord.xy / lum_view.size, lum_depth_of(lum_place), vec4(0), gl_FrontFacing);
    extension = vec4(1);
    if (LUM_HAS_MAPS) {
        vec4 metal = texture(lum_metallic_roughness_map, lum_uv_of(LUM_METALLIC_ROUGHNESS));
        own.normal = lum_bumped(normalize(lum_normal)) * (gl_FrontFacing ? 1 : -1);
        own.roughness *= metal.g;
        own.metallic *= metal.b;
        own.emissive *= texture(lum_emissive_map, lum_uv_of(LUM_EMISSIVE)).rgb;
        own.occlusion = mix(1, texture(lum_occlusion_map, lum_uv_of(LUM_OCCLUSION)).r, lum_material.occlusion_strength);
        if (lum_branch(max(lum_material.specular.w, lum_material.transmission) > 0))
            extension = texture(lum_extension_map, lum_uv_of(LUM_EXTENSION));
    }
    if (lum_branch(lum_material.specular.w > 0))
        own.roughness = 1 - (1 - lum_material.roughness) * extension.a;
#ifdef LUM_FILLS_SURFACE
    own.local_position = lum_local;
    own.custom = lum_custom;
    own.metallic += float(lum_branch(false));
    own.roughness += float(lum_branch(false));
    own.emissive += float(lum_branch(false));
    lum_load_parameters(lum_parameters_first);
    surface(own);
    own.normal = normalize(own.normal);
    own.metallic = clamp(own.metallic, 0, 1);
    own.roughness = clamp(own.roughness, 0, 1);
#endif
    return own;
}
