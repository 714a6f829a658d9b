/* Resizable arrays that are part of the world: a tile map, an inventory, a text. See lum_buffer_create(3).
 *
 * Each call names the type of the elements. A system declares that type in .reads to read such buffers, and in .writes
 * for every other call, which then takes effect at once. No call here parks. */
#ifndef LUMINA_BUFFER_H
#define LUMINA_BUFFER_H

#include <lumina/world.h>

LUM_BEGIN_DECLS

/* The built-in type whose elements are uint8_t. */
#define LUM_BYTES LUM_HANDLE_(lum_component, 8)

/* Makes a buffer of `count` initial values, of at most 1 GiB. Unless `owner` is the zero handle, the buffer goes at the
 * end of the tick in which its owner dies. Returns the zero handle on failure. */
LUM_API lum_buffer lum_buffer_create(lum_world *world, lum_component type, size_t count, lum_entity owner);
LUM_API lum_status lum_buffer_destroy(lum_world *world, lum_buffer buffer, lum_component type);

/* Keeps the elements that fit, and gives new ones the initial value. */
LUM_API lum_status lum_buffer_resize(lum_world *world, lum_buffer buffer, lum_component type, size_t count);

/* The elements in place, aligned to 64 bytes, until the buffer is resized or destroyed. `count`, if not NULL, gets
 * their number. They return NULL only on failure. Write through the pointer only until the tick ends or, outside a
 * tick, the next one begins. */
LUM_API const void *lum_buffer_read(lum_world *world, lum_buffer buffer, lum_component type, size_t *count);
LUM_API void *lum_buffer_write(lum_world *world, lum_buffer buffer, lum_component type, size_t *count);

/* lum_buffer_write for `count` elements from index `first` on, so that a checkpoint copies only that part. Returns the
 * element at `first`, or NULL on failure. */
LUM_API void *lum_buffer_write_range(lum_world *world, lum_buffer buffer, lum_component type, size_t first,
                                     size_t count);

LUM_END_DECLS

#endif
