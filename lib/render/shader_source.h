/* A game's shader as one text, and what is put around that for the compiler. */
#pragma once

#include "render/built_in_shaders.h"
#include "render/gpu_resources.h"

/* What a shader has, as far as its words tell. */
typedef struct lum_shader_traits {
    bool has_surface, has_vertex, has_sprite, has_effect;
    bool discards, reads_scene_color, reads_scene_depth;
} lum_shader_traits;

/* Finds the shader and all that it includes, and returns a number that changes when any of them does; or 0 while one is
 * loading. Unless `text` is NULL it gets them as one, in which a file that cannot be had is an #error. For the render
 * queue. */
uint64_t lum_shader_gather(lum_gpu_resources *library, lum_source *shader, lum_vector *text);

/* The rest is for any thread, and text has its terminator. */
lum_status lum_shader_examine(const char *text, lum_shader_traits *traits);

/* Replaces `source` with one of our shaders, the material's declarations and the game's text. */
lum_status lum_shader_compose(lum_shader_file file, const lum_shader_traits *traits, const char *declarations,
                              const char *text, lum_vector *source);

/* Appends, and leaves a terminator past the length. Returns false after lum_fail. */
bool lum_glsl_print(lum_vector *glsl, const char *format, ...) LUM_PRINTF(2, 3);

/* Of the identifier that the text begins with, or 0. */
size_t lum_glsl_name_length(const char *text);
