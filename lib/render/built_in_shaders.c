/* Gives names to the arrays that the build has made of the shaders. */
#include "render/built_in_shaders.h"

#include "render/shader_files.h"

#define SPIRV(name)                       \
    {                                     \
        name##_spirv, sizeof name##_spirv \
    }

lum_spirv lum_built_in_spirv(lum_shader_file file)
{
    static const lum_spirv files[LUM_SHADER_FILES] = {
        [LUM_MESH_VERT] = SPIRV(mesh_vert),
        [LUM_MESH_FRAG] = SPIRV(mesh_frag),
        [LUM_SHADOW_FRAG] = SPIRV(shadow_frag),
        [LUM_SPRITE_FRAG] = SPIRV(sprite_frag),
        [LUM_FULLSCREEN_VERT] = SPIRV(fullscreen_vert),
        [LUM_SPRITE_VERT] = SPIRV(sprite_vert),
        [LUM_PARTICLE_VERT] = SPIRV(particle_vert),
        [LUM_LINES_AND_UI_VERT] = SPIRV(lines_and_ui_vert),
        [LUM_SKY_FRAG] = SPIRV(sky_frag),
        [LUM_RESOLVE_FRAG] = SPIRV(resolve_frag),
        [LUM_DEPTH_FRAG] = SPIRV(depth_frag),
        [LUM_BLOOM_DOWN_FRAG] = SPIRV(bloom_down_frag),
        [LUM_BLOOM_UP_FRAG] = SPIRV(bloom_up_frag),
        [LUM_TONE_MAP_FRAG] = SPIRV(tone_map_frag),
    };
    return files[file];
}

const char *lum_built_in_glsl(lum_shader_file file)
{
    static const char *const files[LUM_CUSTOM_SHADER_FILES] = {
        [LUM_MESH_VERT] = mesh_vert_glsl,     [LUM_MESH_FRAG] = mesh_frag_glsl,
        [LUM_SHADOW_FRAG] = shadow_frag_glsl, [LUM_SPRITE_FRAG] = sprite_frag_glsl,
        [LUM_EFFECT_FRAG] = effect_frag_glsl,
    };
    return files[file];
}
