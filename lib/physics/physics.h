/* An engine's physics, as the layers above see it. proxies.h tells how it works. All of this is for the main thread.
 *
 *     kick    starts the step, unless one that still holds is in flight. It changes nothing in the world
 *     join    waits for the step, and gives the world its results and events. A tick begins with it
 *     flush   gives the simulation what has changed in the world. A tick ends with it
 *
 * A snapshot or a restore voids the step in flight: the next kick builds the simulation again from the components, and
 * takes the step again. That is what makes a saved game and a restored one go on alike. */
#pragma once

#include "asset/assets.h"

typedef struct lum_physics lum_physics;

/* It goes with the world, and loads no driver until the world has a collider. Returns NULL after lum_fail. */
lum_physics *lum_physics_create(lum_world *world, lum_assets *assets);

/* Waits for the step in flight, and drops it. Accepts NULL. */
void lum_physics_stop(lum_physics *physics);

/* After a failure of one of these the game cannot go on. */
lum_status lum_physics_kick(lum_physics *physics);
lum_status lum_physics_join(lum_physics *physics);
lum_status lum_physics_flush(lum_physics *physics);

/* The engine calls this for each snapshot that counts. A restore is noticed without it. */
void lum_physics_void(lum_physics *physics);

/* Draws every collider as wire, where the last tick left it. A step may be in flight. */
typedef void lum_physics_draw_line(void *data, lum_vec3 from, lum_vec3 to, lum_color color);
void lum_physics_outline(const lum_physics *physics, lum_physics_draw_line *pen, void *data);

/* The engine implements this, for the public calls. It returns NULL after lum_fail. */
lum_physics *lum_engine_physics(const lum_engine *engine, const char *function);
