/* An engine's physics, as the layers above see it. physics_state.h tells how it works. */
#pragma once

#include "asset/assets.h"

typedef struct lum_physics lum_physics;

/* Draws every collider as wire, where the last tick left it. The main thread; a step may be in flight. */
typedef void lum_physics_draw_line(void *data, lum_vec3 from, lum_vec3 to, lum_color color);
void lum_physics_outline(const lum_physics *physics, lum_physics_draw_line *draw_line, void *data);

extern const lum_subsystem lum_physics_subsystem;

/* The system that moves characters. It is listed apart, so that root motion can come before it. */
extern const lum_subsystem lum_characters_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_physics *lum_engine_physics(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_physics_subsystem, function);
}
