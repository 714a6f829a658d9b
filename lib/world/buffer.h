/* Buffers, for the rest of the world. Each type has its own table of handles, so systems that may run at once never
 * share one, and the handles do not depend on which runs first. */
#pragma once

#include "world/world.h"

/* Gives a body `count` elements, without setting the new ones. Returns false after lum_fail. */
bool lum_buffer_body_resize(lum_buffer_body *body, const lum_type *type, size_t count);

/* Destroys the buffers whose owners have died. */
void lum_buffers_sweep(lum_world *world);
