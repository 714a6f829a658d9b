/* What the renderer hands to its shaders, laid out as they read it. A packed colour is sRGB bytes, red first, and any
 * other colour is linear. */
#pragma once

#include "render/gpu_driver.h"
#include "scene/affine.h"

#include <lumina/resource.h>
#include <lumina/scene.h>

enum {
    LUM_MAX_CASCADES = 4,
    LUM_PIVOT_ONE = 4096,
};

/* The first set of bindings is a view's, and the second a material's. */
typedef enum lum_view_buffer {
    LUM_BUFFER_INSTANCES,
    LUM_BUFFER_PALETTES,
    LUM_BUFFER_PARAMETERS,
    LUM_BUFFER_LAMPS,
    LUM_VIEW_BUFFERS
} lum_view_buffer;

typedef enum lum_view_texture {
    LUM_TEXTURE_SUN_SHADOWS,
    LUM_TEXTURE_LAMP_SHADOWS,
    LUM_TEXTURE_REFLECTIONS,
    LUM_TEXTURE_IRRADIANCE,
    LUM_TEXTURE_SCENE_COLOR,
    LUM_TEXTURE_SCENE_DEPTH,
    LUM_VIEW_TEXTURES
} lum_view_texture;

/* A material's shader maps follow these. Its one buffer has morph targets. */
typedef enum lum_map_slot {
    LUM_MAP_COLOR,
    LUM_MAP_EMISSIVE,
    LUM_MAP_METALLIC_ROUGHNESS,
    LUM_MAP_NORMAL,
    LUM_MAP_OCCLUSION,
    LUM_MAP_EXTENSION, /* specular and glossiness, or transmission */
    LUM_MAP_COUNT
} lum_map_slot;

/* The code that a pipeline has. Where it has that of one of the first five, the uniforms may still turn it off. */
typedef enum lum_shader_features {
    LUM_HAS_SUN_SHADOWS = 1 << 0,
    LUM_HAS_LAMPS = 1 << 1,
    LUM_HAS_LAMP_SHADOWS = 1 << 2,
    LUM_HAS_SKY_MAP = 1 << 3,
    LUM_SCENE_FEATURES = (1 << 4) - 1,
    LUM_HAS_MAPS = 1 << 4, /* besides the colour's */
    LUM_IS_UNLIT = 1 << 5,
    LUM_IS_ENCODED = 1 << 6, /* a sprite is blended in sRGB */
} lum_shader_features;

/* To clip space, where +Y is down and the nearest depth is 1. */
typedef struct lum_projection {
    lum_vec4 rows[4];
} lum_projection;

typedef struct lum_gpu_view {
    lum_vec4 eye; /* a place; or with w at 0, the way to an orthographic camera */
    lum_vec4 position;
    lum_vec4 right, down; /* from the middle of the sky to its edges */
    lum_vec4 forward;     /* a row that gives a point's depth */
    lum_vec4 depth_terms; /* that depth is (x + y * d) / (z + w * d), where the depth buffer has d */
    lum_vec4 sky, horizon, ground, ambient;
    lum_vec4 blended_fog; /* the light that tone mapping turns into the horizon's colour */
    lum_vec4 to_sun, sunlight;
    lum_affine to_sun_space;             /* units across a shadow map, and its depth */
    lum_vec4 cascades[LUM_MAX_CASCADES]; /* a middle in that space, 1 / half a side, and a texel; the last repeats */
    uint32_t cluster_counts[3], first_cluster;
    lum_vec2 sky_turn, size; /* a cosine and a sine; pixels */
    float sky_intensity, time, exposure, fog_density;
    float slice_scale, slice_bias; /* from the logarithm of a depth to its clusters */
    float bloom;                   /* over the number of its levels */
    uint32_t cascade_count, tone_mapping, has_sky_map;
} lum_gpu_view;

/* A draw's push constants. */
typedef struct lum_gpu_constants {
    lum_projection to_clip;
    lum_vec2 target_size, texture_size;    /* the first is the viewport's */
    uint16_t origin[2];                    /* of the viewport */
    uint32_t flags;                        /* of LUM_2D_FLAGS */
    uint32_t parameters, parameter_stride; /* in words: those of its first instance, and from one to the next */
} lum_gpu_constants;

typedef struct lum_gpu_instance {
    lum_affine pose;
    uint32_t tint;
    uint32_t unused[3];
} lum_gpu_instance;

/* An instance, as one frame draws it. */
typedef struct lum_gpu_entry {
    uint32_t instance;
    uint32_t palette;    /* its first matrix, if it is animated */
    uint32_t parameters; /* its first word, if its material has a shader */
} lum_gpu_entry;

typedef enum lum_posing {
    LUM_POSED_AT_REST, /* by the material's `node` */
    LUM_POSED_BY_NODE, /* by one matrix of the instance's palette */
    LUM_POSED_BY_SKIN, /* by those that the vertex names, counting from that one */
} lum_posing;

/* A mesh's material, and its place in a model. */
typedef struct lum_gpu_material {
    lum_affine node;
    lum_vec4 color;
    lum_vec3 emissive;
    float cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    float transmission, has_tangents;
    lum_posing posing;
    uint32_t first_matrix;
    lum_vec4 uv_rows[LUM_MAP_COUNT][2]; /* the first row's w is the set of uvs */
    lum_vec4 specular;                  /* w is 1 for the specular-glossiness model */
    float alpha_step; /* when blending: the alpha from which it is opaque, or -1 if alpha is its opacity */

    /* Of a mesh with morph targets. The first counts floats from the start of the instance's palette. */
    uint32_t first_weight, weight_count;
    uint32_t vertex_count, morph_stride;
} lum_gpu_material;

typedef struct lum_gpu_mesh_vertex {
    lum_vec3 position, normal;
    lum_vec2 uvs[2];
    lum_vec4 tangent;
    uint16_t color[4];
} lum_gpu_mesh_vertex;

typedef struct lum_gpu_influence {
    uint16_t joints[4], weights[4];
} lum_gpu_influence;

/* The lum_draw_flags that all sprites of one draw share. */
#define LUM_2D_FLAGS (LUM_DRAW_PIXELATED | LUM_DRAW_ADDITIVE)

typedef struct lum_gpu_sprite {
    lum_vec2 position;
    lum_vec2 across, up; /* what its own X and Y become */
    lum_vec2 size;       /* zero is the region's */
    uint16_t region[4];  /* with no width, the whole texture */
    int16_t pivot[2];    /* in parts of LUM_PIVOT_ONE */
    uint32_t tint;
} lum_gpu_sprite;

typedef struct lum_gpu_particle {
    lum_vec3 position;
    lum_vec2 across; /* what its own X becomes, with its size */
    lum_vec4 color;
} lum_gpu_particle;

/* An end of a line. */
typedef struct lum_gpu_vertex {
    lum_vec3 position;
    uint32_t color;
} lum_gpu_vertex;

typedef struct lum_gpu_ui_vertex {
    lum_vec2 position, uv; /* the first in pixels */
    uint32_t color;
} lum_gpu_ui_vertex;
