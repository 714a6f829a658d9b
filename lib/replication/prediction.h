/* Client-side prediction, within the simulation: runs the predicted systems again, and finds how far that has moved the
 * predicted entities. For the main thread, as a tick begins. */
#pragma once

#include "replication/schema.h"

/* Fails for a predicted system that writes what the server would not correct. */
lum_status lum_prediction_check_systems(const lum_world *world, const lum_schema *schema);

/* Runs the predicted systems once on the predicted entities, with those packed inputs as the client's own. */
void lum_prediction_repeat(lum_world *world, const lum_schema *schema, const char *input, const char *previous);

typedef struct lum_corrected_pose {
    lum_entity entity;
    lum_transform before, after;
} lum_corrected_pose;

/* Around a tick's updates. The first lists the predicted roots in a vector of lum_corrected_pose, and the second keeps
 * those that have moved. They are for the picture alone, so without memory some are left out. */
void lum_prediction_note_poses(const lum_world *world, lum_vector *poses);
void lum_prediction_keep_corrected(const lum_world *world, lum_vector *poses);
