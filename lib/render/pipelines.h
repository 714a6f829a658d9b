/* The pipelines of the built-in shaders and of a game's, each of which is made by a task.
 *
 * A GPU gets shaders that have every feature, so its built-in pipelines are few, and are all made as it opens. A
 * software rasterizer runs every branch of a shader, so it gets a variant for just the features that a draw has. */
#pragma once

#include "base/id_map.h"
#include "render/built_in_shaders.h"
#include "render/pass_list.h"
#include "render/render_jobs.h"

typedef enum lum_technique {
    LUM_TECHNIQUE_MESH,
    LUM_TECHNIQUE_SOLID_SHADOW,
    LUM_TECHNIQUE_CUT_OUT_SHADOW,
    LUM_TECHNIQUE_SKY,
    LUM_TECHNIQUE_PARTICLES,
    LUM_TECHNIQUE_DEPTH,
    LUM_TECHNIQUE_RESOLVE,
    LUM_TECHNIQUE_RESOLVE_AND_TONE_MAP,
    LUM_TECHNIQUE_BLOOM_THRESHOLD,
    LUM_TECHNIQUE_BLOOM_DOWN,
    LUM_TECHNIQUE_BLOOM_UP,
    LUM_TECHNIQUE_TONE_MAP,
    LUM_TECHNIQUE_SPRITES,
    LUM_TECHNIQUE_LINES,
    LUM_TECHNIQUE_UI,
    LUM_TECHNIQUE_HDR_EFFECT, /* these two are only for a game's shaders */
    LUM_TECHNIQUE_DISPLAY_EFFECT,
    LUM_TECHNIQUES
} lum_technique;

/* All but the first are for meshes; the sky has one of the features too, and sprites that interlock have
 * LUM_ALPHA_MASK. */
typedef struct lum_pipeline_key {
    lum_technique technique;
    lum_topology topology;
    lum_alpha_mode alpha_mode;
    uint32_t features; /* lum_shader_features */
} lum_pipeline_key;

/* Some compiled shaders, and the pipelines that have been made of them. */
typedef struct lum_program lum_program;
struct lum_program {
    lum_spirv code[LUM_CUSTOM_SHADER_FILES]; /* a game's, in the place of the built-in ones; for free() */
    const char *name;                        /* of a game's shader; NULL for the built-in program */
    lum_program *fallback;                   /* draws until this has the pipeline; may be NULL */
    lum_id_map pipelines;
    bool has_drawn; /* with a pipeline of its own */
    size_t references;
};

/* All but the first three start as zeroes. */
typedef struct lum_pipelines {
    lum_pass_list *passes;
    lum_render_jobs *jobs;
    bool specializes;
    lum_program built_in;

    /* Whether something has been asked for that a task is still making; and that no frame can do without. */
    bool lacks_any, lacks_essential;
} lum_pipelines;

/* Starts the tasks for the built-in pipelines that a GPU will need. */
void lum_pipelines_prepare(lum_pipelines *pipelines);
void lum_pipelines_free(lum_pipelines *pipelines);

/* `program` may be NULL, for the built-in one. While the pipeline is being made, this gives one that differs only in
 * the scene's features, or is of the fallback; or else NULL. */
const lum_gpu_pipeline *lum_pipelines_find(lum_pipelines *pipelines, lum_program *program, lum_pipeline_key key);

/* It has no code yet. Returns NULL after lum_fail. */
lum_program *lum_program_create(const char *name);
void lum_program_destroy(lum_program *program); /* and its fallback; accepts NULL */
