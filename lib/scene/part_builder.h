/* Puts one part of a model together, from copies of its nodes, skins and tracks. */
#pragma once

#include "scene/model_parts.h"

typedef struct lum_part_builder {
    lum_model_part part;
    const lum_animation_data *last_clip; /* of the whole model */
    lum_vector nodes, weights, skins, joints, clips, tracks, weight_tracks;
} lum_part_builder;

/* These return NULL or false after lum_fail. What is added must already refer to the part's own nodes and skins. */
lum_part_builder *lum_part_builder_create(const lum_model_data *whole);
bool lum_part_add_node(lum_part_builder *builder, const lum_model_data *whole, lum_node_data node);

/* `slots` has each of the whole model's nodes' index in its part. */
bool lum_part_add_skin(lum_part_builder *builder, const lum_skin_data *skin, const uint32_t *slots);

/* The tracks of one clip come one after another. */
bool lum_part_add_track(lum_part_builder *builder, const lum_animation_data *clip, lum_track_data track);
bool lum_part_add_weight_track(lum_part_builder *builder, const lum_animation_data *clip, lum_weight_track_data track);

/* Makes `part.model` whole. */
bool lum_part_finish(lum_part_builder *builder);

void lum_part_builder_destroy(lum_part_builder *builder);
