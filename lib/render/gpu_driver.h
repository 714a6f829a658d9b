/* The table of the GPU driver. The renderer decides what is drawn and in what order; the driver owns the
 * device, its memory and its shaders. A struct with "the shaders'" in its comment is laid out as they read it. */
#pragma once

#include "base/driver.h"
#include "scene/affine.h"

#include <lumina/media.h>
#include <lumina/scene.h>

enum {
    LUM_GPU_VERSION = 4,
    LUM_MAX_POINT_LIGHTS = 32,
    LUM_SHADOW_MAP_SIDE = 2048,
};

typedef struct lum_gpu lum_gpu;
typedef struct lum_gpu_texture lum_gpu_texture;
typedef struct lum_gpu_mesh lum_gpu_mesh;

/* To clip space, where +Y is down and the nearest depth is 1. */
typedef struct lum_projection {
    lum_vec4 rows[4];
} lum_projection;

typedef struct lum_gpu_desc {
    const char *name;
    bool validate;
    const void *cache; /* what `save_cache` gave in an earlier run, or NULL */
    size_t cache_size;

    /* With no extensions there is no window. Surfaces and instances are Vulkan's. */
    const char *const *extensions;
    uint32_t extension_count;
    lum_status (*make_surface)(void *window, void *instance, void *surface);
    void *window;

    void (*complain)(void *data, const char *message); /* for the validation layer; any thread */
    void *data;
    lum_status (*call_unpinned)(const char *thread_name, lum_status (*call)(void *data), void *data);
} lum_gpu_desc;

typedef struct lum_gpu_info {
    char name[256];
    bool validates;
} lum_gpu_info;

typedef enum lum_texel_format {
    LUM_TEXELS_SRGB,     /* four bytes, with mipmaps */
    LUM_TEXELS_LINEAR,   /* the same */
    LUM_TEXELS_COVERAGE, /* one byte, which is read as all four, without mipmaps */
} lum_texel_format;

/* Memory that the GPU reads, which lasts for the frame. It is slow for the processor to read. */
typedef struct lum_gpu_span {
    void *memory;
    const void *buffer;
    size_t offset;
} lum_gpu_span;

/* The shaders'. A packed colour is sRGB bytes, red first. */
typedef struct lum_gpu_instance {
    lum_affine pose;
    uint32_t tint;
    uint32_t palette; /* of an animated one: its first among the frame's `matrices`; otherwise 0 */
    uint32_t unused[2];
} lum_gpu_instance;

typedef enum lum_map_slot {
    LUM_MAP_COLOR,
    LUM_MAP_EMISSIVE,
    LUM_MAP_METALLIC_ROUGHNESS,
    LUM_MAP_NORMAL,
    LUM_MAP_OCCLUSION,
    LUM_MAP_EXTENSION, /* specular and glossiness, or transmission */
    LUM_MAP_COUNT
} lum_map_slot;

typedef enum lum_posing {
    LUM_POSED_AT_REST, /* by the surface's `node` */
    LUM_POSED_BY_NODE, /* by one matrix of the instance's palette */
    LUM_POSED_BY_SKIN, /* by those that the vertex names, counting from that one */
} lum_posing;

/* The shaders'. */
typedef struct lum_gpu_surface {
    lum_affine node;
    lum_vec4 color;
    lum_vec3 emissive;
    float cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    float unlit, has_tangents;
    lum_posing posing;
    uint32_t first_matrix;
    lum_vec4 uv_rows[LUM_MAP_COUNT][2]; /* the first row's w is the set of uvs */
    lum_vec4 specular;                  /* w is 1 for the specular-glossiness model */
    float transmission;
    float alpha_step; /* when blending: the alpha from which it is opaque, or -1 if alpha is its opacity */

    /* Of a mesh with morph targets. The first counts floats from the start of the instance's palette. */
    uint32_t first_weight, weight_count;
    uint32_t vertex_count, morph_stride;
} lum_gpu_surface;

typedef struct lum_gpu_map {
    const lum_gpu_texture *texture; /* NULL is white */
    lum_wrap wrap_u, wrap_v;
    lum_filter filter;
} lum_gpu_map;

typedef enum lum_topology {
    LUM_TOPOLOGY_POINTS,
    LUM_TOPOLOGY_LINES,
    LUM_TOPOLOGY_TRIANGLES,
} lum_topology;

static inline lum_topology lum_topology_of(const lum_mesh_data *mesh)
{
    return mesh->point_count ? LUM_TOPOLOGY_POINTS : mesh->line_count ? LUM_TOPOLOGY_LINES : LUM_TOPOLOGY_TRIANGLES;
}

static inline uint32_t lum_index_count_of(const lum_mesh_data *mesh)
{
    return 3 * mesh->triangle_count + 2 * mesh->line_count + mesh->point_count;
}

/* How many vectors each morph target has for a vertex: its position, and then its normal and its tangent if any does.
 */
static inline uint32_t lum_morph_stride_of(const lum_mesh_data *mesh)
{
    uint32_t stride = 1;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        stride = LUM_MAX(stride, mesh->targets[i].tangents ? 3U : 1U + (mesh->targets[i].normals != NULL));
    return stride;
}

/* A mesh with its material, at its place in a model. */
typedef struct lum_gpu_part {
    lum_gpu_surface surface;
    lum_gpu_map maps[LUM_MAP_COUNT];
    const lum_gpu_mesh *mesh;
    uint32_t triangle_count;
    lum_alpha_mode alpha_mode; /* points and lines are always blended */
    bool double_sided, mirrored;
} lum_gpu_part;

/* Some of the frame's `visible`. */
typedef struct lum_gpu_draw {
    uint32_t part, first, count;
} lum_gpu_draw;

/* The shaders'. Colours are linear. */
typedef struct lum_gpu_view {
    lum_projection to_clip, to_shadow;
    lum_vec4 eye;                  /* a place; or with w at 0, the way to an orthographic camera */
    lum_vec4 right, down, forward; /* from the middle of the sky to its edges, and to the middle */
    lum_vec4 sky, horizon, ground, ambient;
    lum_vec4 to_sun, sunlight;
    float exposure, fog_density, shadow_texel /* in units; 0 without shadows */;
    uint32_t light_count;
    struct lum_gpu_light {
        lum_vec3 place;
        float range;
        lum_vec4 color;
    } lights[LUM_MAX_POINT_LIGHTS];
} lum_gpu_view;

enum {
    LUM_PIVOT_ONE = 4096
};

/* The shaders'. */
typedef struct lum_gpu_sprite {
    lum_vec2 position;
    lum_vec2 across, up; /* what its own X and Y become */
    lum_vec2 size;       /* zero is the region's */
    uint16_t region[4];  /* with no width, the whole texture */
    int16_t pivot[2];    /* in parts of LUM_PIVOT_ONE */
    uint32_t tint;
} lum_gpu_sprite;

/* The shaders'. */
typedef struct lum_gpu_vertex {
    lum_vec3 position;
    uint32_t color;
} lum_gpu_vertex;

/* The shaders'. */
typedef struct lum_gpu_ui_vertex {
    lum_vec2 position, uv; /* the first in pixels */
    uint32_t color;
} lum_gpu_ui_vertex;

typedef enum lum_draw_2d_kind {
    LUM_2D_SPRITES,
    LUM_2D_LINES,
    LUM_2D_TRIANGLES,
} lum_draw_2d_kind;

/* The lum_draw_flags that all sprites of one draw share. */
#define LUM_2D_FLAGS (LUM_DRAW_PIXELATED | LUM_DRAW_ADDITIVE)

/* One draw over the 3D scene. Its texture is premultiplied. */
typedef struct lum_gpu_draw_2d {
    lum_draw_2d_kind kind;
    lum_projection to_clip;
    const lum_gpu_texture *texture; /* NULL is white */
    uint32_t flags;                 /* of LUM_2D_FLAGS */
    lum_gpu_span vertices, indices; /* the second of 16 bits, for triangles */
    uint32_t count;                 /* of sprites, of vertices or of indices */
    uint32_t clip[4];               /* left, top, right and bottom, for triangles */
} lum_gpu_draw_2d;

typedef struct lum_gpu_draws {
    const lum_gpu_draw *items;
    size_t count;
} lum_gpu_draws;

typedef struct lum_gpu_frame {
    const lum_gpu_view *view; /* NULL if there is no 3D scene */
    lum_vec4 background;      /* for that case */
    const lum_gpu_part *parts;
    size_t part_count;
    lum_gpu_span visible;  /* of uint32_t: the numbers of instances */
    lum_gpu_span matrices; /* of lum_affine */
    size_t matrix_count;
    lum_gpu_draws shadows, solid, clear;
    const lum_gpu_draw_2d *draws_2d;
    size_t draw_2d_count;
} lum_gpu_frame;

typedef struct lum_gpu_target {
    uint32_t width, height;
    bool vsync;
    bool is_shown; /* in the window */
} lum_gpu_target;

/* A function that returns a pointer returns NULL on failure. LUM_ERROR_TIMEOUT means that the GPU or the display is not
 * ready, and that nothing has been done. Nothing here waits for either, but for `close`, which gives up in the end. */
typedef struct lum_gpu_driver {
    lum_driver_header header;

    /* The main thread, while the render queue is idle. */
    lum_gpu *(*open)(const lum_gpu_desc *desc, lum_gpu_info *info);
    void *(*save_cache)(lum_gpu *gpu, size_t *size); /* for free() */
    lum_status (*close)(lum_gpu *gpu);               /* after a failure the window must be left open too */

    /* The render queue, as is the rest. They accept NULL, and wait for the frames that have used the thing. */
    void (*destroy_texture)(lum_gpu *gpu, lum_gpu_texture *texture);
    void (*destroy_mesh)(lum_gpu *gpu, lum_gpu_mesh *mesh);

    /* The window may make it change the target's size. */
    lum_status (*begin)(lum_gpu *gpu, lum_gpu_target *target);

    /* Between `begin` and `draw`. A new texture is to be written whole, row after row. */
    lum_gpu_span (*reserve)(lum_gpu *gpu, size_t size);
    lum_gpu_texture *(*make_texture)(lum_gpu *gpu, uint32_t width, uint32_t height, lum_texel_format format);
    void (*write_texture)(lum_gpu *gpu, lum_gpu_texture *texture, lum_gpu_span texels, uint32_t first_row,
                          uint32_t rows);
    lum_gpu_mesh *(*make_mesh)(lum_gpu *gpu, const lum_mesh_data *mesh);

    /* Instances last from frame to frame, until room is made for more. */
    lum_status (*make_room)(lum_gpu *gpu, size_t instance_count);
    void (*write_instances)(lum_gpu *gpu, size_t first, lum_gpu_span instances, size_t count);

    /* Records and submits. If the target is shown, `present` must then succeed before the next `begin`. */
    lum_status (*draw)(lum_gpu *gpu, const lum_gpu_frame *frame, bool keep_pixels);
    lum_status (*present)(lum_gpu *gpu);

    /* Those of the last frame, if it was to keep them, as RGBA. */
    lum_status (*read_pixels)(lum_gpu *gpu, uint8_t *pixels);
} lum_gpu_driver;
