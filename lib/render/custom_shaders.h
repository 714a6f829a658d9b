/* A game's shaders, compiled. For the render queue. */
#pragma once

#include "render/pipelines.h"
#include "render/shader_source.h"

typedef enum lum_shader_kind {
    LUM_SHADER_FOR_MESHES,
    LUM_SHADER_FOR_SPRITES,
    LUM_SHADER_FOR_EFFECTS,
} lum_shader_kind;

typedef enum lum_shader_state {
    LUM_SHADER_READY,
    LUM_SHADER_PENDING, /* its first version is loading or compiling */
    LUM_SHADER_BROKEN,  /* it has never had a good version, and the log has said why */
} lum_shader_state;

/* One shader with one material's declarations. */
typedef struct lum_custom_shader {
    lum_shader_state state;
    lum_program *program; /* of its last good version, as are the traits */
    lum_shader_traits traits;

    struct compilation *compilation; /* of a later version; or NULL */
    uint64_t revision;               /* of the files that were last given to the compiler */
    uint64_t key, asked;             /* the second is a frame */
    lum_link link;
} lum_custom_shader;

/* All zeroes is empty. */
typedef struct lum_custom_shaders {
    lum_id_map index;
    lum_list all;
} lum_custom_shaders;

/* The material has a shader. This starts compiling any new version of it. Never NULL. */
const lum_custom_shader *lum_custom_shaders_find(lum_custom_shaders *shaders, lum_gpu_resources *library,
                                                 const lum_made_material *material, lum_shader_kind kind);

bool lum_custom_shaders_any_broken(const lum_custom_shaders *shaders);

/* Frees those that have been unused for long. Before a frame. */
void lum_custom_shaders_trim(lum_custom_shaders *shaders, uint64_t frame);
void lum_custom_shaders_free(lum_custom_shaders *shaders);
