/* A model whose poses can be worked out by hand. It is flat, white and unlit, and faces +Z.
 *
 * A skinned bar, 1 thick, runs from x = 0 to 4. Its near end follows the joint "arm", at the origin, and its far end
 * that joint's child "hand", at x = 2. The node "lamp" is a square, 1 across, at x = -4. Each clip lasts a second:
 *
 *     raise   turns the arm from +X to +Y
 *     slide   takes the lamp up by 4 in the first half, and then to x = -24
 *     blink   makes the lamp twice as large from the middle on, in one step */
#pragma once

#include "asset/fixture.h"

/* Writes root/rig.gltf. */
void write_rig(void);

/* For `start`. */
lum_entity add_rig(float x, float y);
