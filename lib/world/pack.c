/* Packs values for the wire, and unpacks them.
 *
 * One function serves both ways, so what is checked on the way in is what was made on the way out. */
#include "world/pack.h"

#include "world/defer.h"

static uint64_t as_it_is(void *unused, uint64_t entity)
{
    (void)unused;
    return entity;
}

const lum_translator lum_same_entities = { as_it_is, NULL };

static void translate(const lum_leaf *leaf, char *bytes, const lum_translator *translator)
{
    for (uint64_t id, i = 0; i < leaf->count; i++) {
        memcpy(&id, bytes + i * sizeof id, sizeof id);
        id = id ? translator->translate(translator->data, id) : 0;
        id = id & LUM_PROVISIONAL ? 0 : id;
        memcpy(bytes + i * sizeof id, &id, sizeof id);
    }
}

/* Each row of an array of char is a text, and nothing that follows its end is sent. */
static void convey_texts(const char *from, char *to, size_t size, size_t row)
{
    for (size_t at = 0; at < size; at += row) {
        const size_t length = strnlen(from + at, row - 1);
        memset(mempcpy(to + at, from + at, length), 0, row - length);
    }
}

void lum_leaf_convey(const lum_leaf *leaf, const char *from, char *to, const lum_translator *translator)
{
    const size_t size = lum_leaf_size(leaf);
    const size_t row = leaf->extents.rank ? leaf->extents.sizes[leaf->extents.rank - 1] : size;
    if (leaf->scalar == LUM_TYPE_BUFFER)
        memset(to, 0, size);
    else if (leaf->scalar == LUM_TYPE_CHAR && row > 1)
        convey_texts(from, to, size, row);
    else
        memcpy(to, from, size);
    for (size_t i = 0; leaf->scalar == LUM_TYPE_BOOL && i < size; i++)
        to[i] = (char)(to[i] != 0);
    if (leaf->scalar == LUM_TYPE_ENTITY)
        translate(leaf, to, translator);
}

void lum_value_pack(const lum_type *type, const char *value, char *packed, const lum_translator *translator)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        lum_leaf_convey(leaf, value + leaf->offset, packed, translator);
        packed += lum_leaf_size(leaf);
    }
}

void lum_value_unpack(const lum_type *type, const char *packed, char *value, const lum_translator *translator)
{
    lum_type_fill(type, value, 1);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        lum_leaf_convey(leaf, packed, value + leaf->offset, translator);
        packed += lum_leaf_size(leaf);
    }
}

/* Whether a value is the same packed or not. */
static bool is_plain(const lum_type *type)
{
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        if (leaf->scalar == LUM_TYPE_BOOL || leaf->scalar == LUM_TYPE_ENTITY || leaf->scalar == LUM_TYPE_BUFFER ||
            (leaf->scalar == LUM_TYPE_CHAR && leaf->count > 1))
            return false;
    }
    return type->packed_size == type->size;
}

void lum_values_pack(const lum_type *type, const char *values, size_t count, char *packed,
                     const lum_translator *translator)
{
    if (is_plain(type))
        memcpy(packed, values, count * type->size);
    else
        for (size_t i = 0; i < count; i++)
            lum_value_pack(type, values + i * type->size, packed + i * type->packed_size, translator);
}

void lum_values_unpack(const lum_type *type, const char *packed, size_t count, char *values,
                       const lum_translator *translator)
{
    if (is_plain(type))
        memcpy(values, packed, count * type->size);
    else
        for (size_t i = 0; i < count; i++)
            lum_value_unpack(type, packed + i * type->packed_size, values + i * type->size, translator);
}

static bool is_finite(lum_field_type scalar, const char *bytes)
{
    float real;
    double long_real;
    if (scalar == LUM_TYPE_FLOAT)
        return isfinite(*(float *)memcpy(&real, bytes, sizeof real));
    return isfinite(*(double *)memcpy(&long_real, bytes, sizeof long_real));
}

const char *lum_value_invalid_field(const lum_type *type, const char *bytes, bool is_packed)
{
    for (size_t i = 0, at = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        const char *first = bytes + (is_packed ? at : leaf->offset);
        for (size_t k = 0; (leaf->scalar == LUM_TYPE_FLOAT || leaf->scalar == LUM_TYPE_DOUBLE) && k < leaf->count; k++)
            if (!is_finite(leaf->scalar, first + k * lum_scalar_size(leaf->scalar)))
                return leaf->path;
        at += lum_leaf_size(leaf);
    }
    return NULL;
}
