/* Hashes a large buffer as the sum of its chunks' hashes, so that the next hash need read only those that have changed.
 * lumina-save(5) defines it. */
#pragma once

#include "world/world.h"

enum {
    LUM_LARGE_BUFFER_SIZE = 64 << 10 /* one with more bytes of state is hashed in this way */
};

/* If the writer has a `version`, it keeps the chunks' hashes in the body, if there is the memory. It cannot fail. */
void lum_put_buffer_hash(lum_writer *writer, const lum_type *type, lum_buffer_body *body);
