/* Local state: a second world, which the simulation's world owns, for what belongs to this machine.
 *
 * It has its own store, schedule and clock, so nothing in it can shift the simulation's handles, order or stamps. It
 * shares the simulation's component and buffer types, and the two draw their type ids from one range. Its `owner` is
 * NULL, so that every call on it takes the slow path, where a tick is refused. See lum_world_local(3). */
#pragma once

#include "world/world.h"

/* Gives a world that has no types yet its local world. Even after a failure, that is destroyed with it. */
lum_status lum_local_create(lum_world *simulation);

/* Makes a type that the simulation has just declared usable in its local world, if it is of a kind that is shared. */
void lum_local_share_type(lum_world *simulation, lum_type *type);

/* Whether the caller may use the local world now. Returns false after lum_fail. */
bool lum_local_admit_caller(lum_world *local, const char *function);

/* Runs the local systems of one of a frame's stages, after the simulation's. */
void lum_local_run_stage(lum_world *local, lum_stage stage, float dt);

/* Places children, and frees the events and the buffers that have had their use. */
void lum_local_end_frame(lum_world *local);

/* The local world's references to simulated entities, with their serials. All zeroes is empty. */
typedef struct lum_local_references {
    lum_vector entries;
} lum_local_references;

/* A rewind gives handles out again. The first comes before one, and leaves nothing to free if it fails. The second
 * follows, and sets to zero each reference that now means another entity, or could come to. */
lum_status lum_local_references_collect(lum_local_references *references, const lum_world *simulation);
void lum_local_references_validate(lum_local_references *references, const lum_world *simulation);
