/* The files of render/shaders, which the build has compiled and put into the library. A build without the Vulkan driver
 * has their text alone. */
#pragma once

#include "render/gpu_driver.h"

typedef enum lum_shader_file {
    LUM_NO_SHADER,
    LUM_MESH_VERT,
    LUM_MESH_FRAG,
    LUM_SHADOW_FRAG,
    LUM_SPRITE_FRAG,
    LUM_EFFECT_FRAG,         /* it is nothing without a game's shader */
    LUM_CUSTOM_SHADER_FILES, /* the files above can have one appended */

    LUM_FULLSCREEN_VERT = LUM_CUSTOM_SHADER_FILES,
    LUM_SPRITE_VERT,
    LUM_PARTICLE_VERT,
    LUM_LINES_AND_UI_VERT,
    LUM_SKY_FRAG,
    LUM_RESOLVE_FRAG,
    LUM_DEPTH_FRAG,
    LUM_BLOOM_DOWN_FRAG,
    LUM_BLOOM_UP_FRAG,
    LUM_TONE_MAP_FRAG,
    LUM_SHADER_FILES
} lum_shader_file;

lum_spirv lum_built_in_spirv(lum_shader_file file);

/* Of a file that can have a game's shader appended, with all that it includes. */
const char *lum_built_in_glsl(lum_shader_file file);
