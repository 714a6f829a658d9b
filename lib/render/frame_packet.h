/* All that a frame hands to the render queue. It holds no pointer into the world. */
#pragma once

#include "base/vector.h"
#include "render/plane_transform.h"
#include "render/proxy_block.h"
#include "render/shader_parameters.h"
#include "render/tile_chunks.h"
#include "render/tileset.h"
#include "text/layout.h"

#include <lumina/clock.h>
#include <lumina/draw.h>

typedef struct lum_block_change {
    lum_block_kind kind;
    uint32_t slot;
    lum_block *block; /* or NULL to empty the slot */
} lum_block_change;

typedef struct lum_placed_light {
    lum_light light;
    lum_transform pose;
} lum_placed_light;

typedef struct lum_placed_camera {
    bool is_2d;
    union {
        lum_camera camera;
        lum_camera_2d camera_2d;
    };
    lum_viewport viewport;
    lum_transform pose;
    int32_t priority;
    uint32_t flags;
    uint32_t rank; /* among all; of equal ones the first is used */
} lum_placed_camera;

/* What an entity has besides an effect or an emitter. */
typedef struct lum_entity_traits {
    uint32_t layers;
    uint32_t first_section, sections_size; /* of its parameters, in bytes of the setting's */
} lum_entity_traits;

typedef struct lum_placed_effect {
    lum_post_effect effect;
    lum_entity_traits traits;
} lum_placed_effect;

typedef struct lum_placed_emitter {
    lum_particles settings;
    lum_entity_traits traits;
    lum_transform pose;
    lum_entity entity;
    bool is_local;
} lum_placed_emitter;

typedef struct lum_placed_map {
    lum_tile_map map;
    lum_transform pose;
    lum_entity entity;
    uint32_t layers;
} lum_placed_map;

/* What one view sees of a tile map. It has a reference to the grid and to the set. */
typedef struct lum_seen_map {
    lum_placed_map placed;
    uint32_t camera;             /* its rank */
    lum_plane_transform to_clip; /* from the map's axes */
    lum_cell_range cells;        /* which the grid has */
    bool is_overview;            /* otherwise the grid is at level 0 */
    lum_chunk_grid *grid;
    lum_tileset *set;
} lum_seen_map;

/* The few things that are copied in every frame. Without an environment or a sky, its fields are the defaults. */
typedef struct lum_view_settings {
    lum_environment environment;
    lum_sky sky;
    lum_vector cameras, lights, effects, emitters, tile_maps; /* of lum_placed_camera and so on */
    lum_vector parameter_sections;
    bool has_spare_sun; /* one world has more than one */
} lum_view_settings;

typedef struct lum_overlay_span {
    uint32_t start, end; /* within its text */
    uint32_t tint;
} lum_overlay_span;

typedef struct lum_overlay_text {
    uint32_t offset, length;         /* in the canvas's text; a picture has no length */
    uint32_t first_span, span_count; /* and in its spans */
    lum_text_format format;
    float outline_width;
    uint32_t outline_tint;
} lum_overlay_text;

/* A picture, or a text, whose font and colour are in the sprite's image and tint. */
typedef struct lum_overlay_item {
    lum_sprite sprite;
    lum_vec3 position;
    lum_vec2 anchor;
    lum_vec2 design_size;
    lum_draw_space space;
    uint32_t order;
    lum_box clip;
    lum_edges border;
    float border_scale;
    lum_overlay_text text;
} lum_overlay_item;

typedef struct lum_canvas {
    lum_vector lines, notes, spans; /* of lum_gpu_vertex, lum_overlay_item and lum_overlay_span */
    lum_vector text;
} lum_canvas;

typedef struct lum_ui_command {
    uint32_t first_vertex, first_index, index_count;
    uint32_t clip[4];
} lum_ui_command;

typedef struct lum_ui_lists {
    lum_vector vertices, indices, commands; /* of lum_gpu_ui_vertex, uint16_t and lum_ui_command */
    lum_texture texture;
} lum_ui_lists;

typedef enum lum_made_kind {
    LUM_MADE_TEXTURE,  /* a lum_image_data */
    LUM_MADE_MESH,     /* a lum_model_data */
    LUM_MADE_MATERIAL, /* a lum_made_material */
} lum_made_kind;

/* Each map's `texture` is an index into `sources`. */
typedef struct lum_made_material {
    lum_material_data data;
    uint64_t sources[LUM_MAP_COUNT];

    uint64_t shader;                                 /* an asset's id, or 0 */
    lum_shader_map shader_maps[LUM_MAX_SHADER_MAPS]; /* without their names */
    float bounds_margin;
    bool is_only_shader;     /* so a model keeps its own colours and maps */
    uint64_t parameter_type; /* the hash of its name, or 0 */
    lum_parameter_layout layout;
    const char *declarations; /* GLSL; it lies after the values */
    uint64_t declarations_hash;
    uint32_t values[];
} lum_made_material;

typedef struct lum_made {
    uint64_t id;
    lum_made_kind kind;
    void *value; /* for free(); NULL to destroy what has the id */
} lum_made;

typedef enum lum_packet_purpose {
    LUM_PACKET_TO_KEEP, /* nothing is drawn for it */
    LUM_PACKET_TO_DRAW,
    LUM_PACKET_TO_REDRAW, /* what lies over the world stays that of the packet before */
} lum_packet_purpose;

typedef struct lum_screenshot_request {
    uint64_t serial; /* from 1 */
    char *path;      /* for free(), or NULL */
    uint32_t flags;
} lum_screenshot_request;

typedef struct lum_packet {
    lum_packet_purpose purpose;
    uint64_t number;
    uint32_t width, height;
    float scale;
    bool is_shown, vsync;
    double time, frame_time;               /* the game's, where the picture is; and the sum of all frames' */
    bool has_jumped;                       /* to another time, by a load */
    lum_vector changes, made, screenshots; /* of lum_block_change, lum_made and lum_screenshot_request */
    lum_view_settings setting;
    lum_vector seen_maps;
    lum_canvas canvas;
    lum_ui_lists ui;
    uint64_t copied, copied_tiles;
    lum_time gather_time;
} lum_packet;

void lum_canvas_free(lum_canvas *canvas);
void lum_made_list_free(lum_vector *made);
void lum_screenshot_requests_free(lum_vector *requests);

/* Frees whatever it still holds, and leaves it empty. */
void lum_packet_clear(lum_packet *packet, lum_block_pool *pool);
