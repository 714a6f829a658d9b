/* Two generated models, for what the rig is too simple for.
 *
 * "figure.gltf" is a skinned stick figure of boxes, with one arm and one leg, that faces +Z. No bone is turned at rest:
 *
 *     root (0 0 0)   hips (0 1 0)   chest (0 1.2 0)   head (0 1.6 0)
 *                                                     arm (0.2 1.5 0)   forearm (0.5 1.5 0)   hand (0.8 1.5 0)
 *                                   thigh (0 0.9 0)   shin (0 0.5 0)    foot (0 0.1 0)
 *                    tail (0 1 -0.15)
 *
 * The hand is tiny, and the node of the mesh is called "head" too. Its clips:
 *
 *     walk    in 1 s, takes the root 1 along Z, and raises the arm by 40 degrees
 *     run     in 0.5 s, takes it 2, and raises the arm by 80
 *     curve   in 1 s, takes it to (1 0.5 1), and turns it by 90 degrees about Y
 *     kneel   in 1 s, bends the shin back by 2 radians
 *     wave    takes no time; it has the arm straight up, and the thigh straight back
 *
 * "flag.gltf" is flat, white and unlit. Two nodes draw a square, 1 across, through one skin, whose joint "pole" has
 * been moved from the origin to (-4 0 0) since it was bound. The morph target "wide" takes the right side out by 2, and
 * "tall" the top. Their weights at rest are 0.5 and 0 in one node, and 0 and 1 in the other. The clip "grow" takes the
 * first node's "wide" from 0 to 20 in 1 s. */
#pragma once

#include "asset/fixture.h"

/* Writes both under root/. */
void write_figures(void);

/* For `start`. */
lum_entity add_figure(lum_vec3 position);
lum_entity add_flag(float x, float y);
