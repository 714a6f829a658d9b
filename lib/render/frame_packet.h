/* All that a frame hands to the render queue. It holds no pointer into the world. */
#pragma once

#include "base/vector.h"
#include "render/proxy_block.h"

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

/* The few things that are copied in every frame. Without a camera or an environment, its fields are the defaults. */
typedef struct lum_view_settings {
    bool has_camera, has_camera_2d;
    lum_camera camera;
    lum_camera_2d camera_2d;
    lum_transform eye, eye_2d;
    lum_environment environment;
    lum_vector lights; /* of lum_placed_light */
} lum_view_settings;

/* A picture, or a text, whose font and colour are in the sprite's image and tint. */
typedef struct lum_overlay_item {
    lum_sprite sprite;
    lum_vec3 position;
    lum_vec2 anchor;
    lum_vec2 design_size;
    lum_draw_space space;
    uint32_t order;
    uint32_t text_offset, text_length; /* which is not zero for a text */
    float font_size, wrap_width;
} lum_overlay_item;

typedef struct lum_canvas {
    lum_vector lines; /* of lum_gpu_vertex */
    lum_vector notes, text;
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
} lum_made_material;

typedef struct lum_made {
    uint64_t id;
    lum_made_kind kind;
    void *value; /* for free(); NULL to destroy what has the id */
} lum_made;

typedef enum lum_packet_purpose {
    LUM_PACKET_TO_KEEP, /* nothing is drawn for it */
    LUM_PACKET_TO_DRAW,
    LUM_PACKET_TO_CAPTURE, /* once its assets have loaded; what lies over the world stays that of the packet before */
} lum_packet_purpose;

typedef struct lum_packet {
    lum_packet_purpose purpose;
    uint64_t number;
    lum_gpu_target target;
    float scale;
    lum_vector changes, made; /* of lum_block_change and lum_made */
    lum_view_settings setting;
    lum_canvas canvas;
    lum_ui_lists ui;
    uint64_t copied;
    lum_time gather_time;
} lum_packet;

void lum_canvas_free(lum_canvas *canvas);
void lum_made_list_free(lum_vector *made);

/* Frees whatever it still holds, and leaves it empty. */
void lum_packet_clear(lum_packet *packet, lum_block_pool *pool);
