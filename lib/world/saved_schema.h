/* A type's description as saves and input records hold it. See lumina-save(5). */
#pragma once

#include "world/stream.h"

/* The last step in making a type: fills its `layout`. */
lum_status lum_layout_encode(lum_type *type);

/* A writer that hashes gets the name, the kind and the leaves alone. */
void lum_put_layout(lum_writer *writer, const lum_type *type);

/* These make a type that belongs to no world, and whose values are packed as they are in a file. The first reads it,
 * and the second takes those leaves of such a type that `is_kept` chooses by index, or with NULL all. They return NULL
 * after lum_fail. */
lum_type *lum_take_layout(lum_reader *reader);
lum_type *lum_layout_select(const lum_type *saved, bool (*is_kept)(const void *data, size_t leaf), const void *data);
