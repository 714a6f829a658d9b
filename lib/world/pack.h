/* Values on the wire: each leaf's bytes, in order. A handle means nothing to the other side, so an entity is
 * translated, and a buffer becomes none. */
#pragma once

#include "world/type_info.h"

typedef struct lum_translator {
    uint64_t (*translate)(void *data, uint64_t entity);
    void *data;
} lum_translator;

/* It leaves each handle as it is. */
extern const lum_translator lum_same_entities;

/* Either way between a value's leaf and its packed bytes. Whatever `from` holds, what comes out is sound: a bool is 0
 * or 1, and text ends, with only zeroes after it. */
void lum_leaf_convey(const lum_leaf *leaf, const char *from, char *to, const lum_translator *translator);

void lum_value_pack(const lum_type *type, const char *value, char *packed, const lum_translator *translator);
void lum_value_unpack(const lum_type *type, const char *packed, char *value, const lum_translator *translator);

/* The same for an array. */
void lum_values_pack(const lum_type *type, const char *values, size_t count, char *packed,
                     const lum_translator *translator);
void lum_values_unpack(const lum_type *type, const char *packed, size_t count, char *values,
                       const lum_translator *translator);

/* The first field of a value, or of a packed one, that holds an infinity or a NaN; or NULL. */
const char *lum_value_invalid_field(const lum_type *type, const char *bytes, bool is_packed);
