/* Finds and resizes buffers, for the rest of the library. Each type has its own table of handles, so systems that may
 * run at once never share one, and the handles do not depend on which runs first. */
#pragma once

#include "world/world.h"

/* Gives a body `count` elements, without setting the new ones. Returns false after lum_fail. */
bool lum_buffer_body_resize(lum_buffer_body *body, const lum_type *type, size_t count);

/* Raises the versions of `count` elements from `first` on, and of their buffer. The count may be SIZE_MAX, for all. */
void lum_buffer_note_write(const lum_store *store, const lum_type *type, lum_buffer_body *body, size_t first,
                           size_t count);

/* NULL if it has been destroyed, or is of another type. */
lum_buffer_body *lum_buffer_find(const lum_world *world, const lum_type *element, lum_buffer buffer);

/* Destroys the buffers whose owners have died. */
void lum_buffers_sweep(lum_world *world);

/* For a hidden type that has one buffer at most, which is made when it is first resized. The first returns NULL until
 * then, and the second after lum_fail. The elements from `first` on count as written; new ones are not set. */
lum_buffer_body *lum_buffer_sole(const lum_world *world, lum_component type);
lum_buffer_body *lum_buffer_resize_sole(lum_world *world, lum_component type, size_t count, size_t first);

/* One element, for writing. */
void *lum_buffer_edit_element(lum_world *world, lum_component type, lum_buffer_body *body, size_t index);
