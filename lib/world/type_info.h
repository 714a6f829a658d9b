/* A described type, flattened into the forms that its users need. A type never changes once it is declared. */
#pragma once

#include "base/vector.h"
#include "world/array_reshape.h"

#include <lumina/component.h>

#include <string.h>

enum {
    LUM_MAX_TYPES = 1024,
    LUM_FIRST_USER_TYPE = 128, /* the ids below are for built-in types, whose handles are constants */
    LUM_MAX_VALUE_SIZE = 64 * 1024,
    LUM_MAX_LEAVES = 4096,
    LUM_MAX_NAME_LENGTH = 127,
    LUM_MAX_PATH_LENGTH = 255,
};

/* Scalars of one type, side by side. A vector is a leaf of floats, and a nested struct is all of its own leaves. */
typedef struct lum_leaf {
    char *path; /* such as slots[2].count */
    uint64_t path_hash;
    lum_field_type scalar;
    uint32_t offset, count;
    lum_extents extents;
    uint32_t naming; /* one of the LUM_FIELD_NAMES flags, or 0 */
    char *names;     /* with `naming`: those of its values, with bars between */
} lum_leaf;

/* A nested struct that is an array, or has a version. */
typedef struct lum_substruct {
    char *path; /* such as rooms[1].cells */
    uint64_t path_hash;
    uint32_t offset, stride, count;
    lum_extents extents;
    uint32_t version;
    lum_migrate_function *migrate; /* or NULL */
} lum_substruct;

typedef struct lum_span {
    uint32_t offset, size;
} lum_span;

/* A saved path that is `former`, or goes on from it with a dot or an index, is to begin with `current` instead; or
 * if that is empty, is dropped. */
typedef struct lum_renaming {
    char former[LUM_MAX_PATH_LENGTH + 1], current[LUM_MAX_PATH_LENGTH + 1];
} lum_renaming;

typedef struct lum_type {
    uint32_t size;
    uint16_t id;
    lum_component_kind kind;
    const char *setter; /* if the library alone may write it, the function to call instead */
    void (*resolve_defaults)(void *values, size_t count); /* of a built-in type, as values enter the world; or NULL */
    bool has_transient, has_bools;
    bool is_removed; /* it only says that saved values of this name are dropped */
    bool unhashed;   /* saved, but no part of a hash; only a built-in singleton */
    uint32_t alignment;
    uint32_t packed_size;     /* of its state alone */
    lum_vector leaves;        /* of lum_leaf: the state, by offset */
    lum_vector spans;         /* of lum_span: the same bytes, with neighbours joined */
    lum_vector references;    /* of uint32_t: the offset of each entity handle, transient ones too */
    lum_vector substructs;    /* of lum_substruct */
    lum_vector renamings;     /* of lum_renaming, the outer ones first */
    lum_vector former_hashes; /* of uint64_t: those of its former names */
    lum_vector layout;        /* see saved_schema.h */
    uint32_t version;
    lum_migrate_function *migrate; /* or NULL */
    struct lum_type *next_retired;
    size_t sharers; /* besides its first owner; each calls lum_type_destroy */
    void *initial;
    uint64_t name_hash;
    char name[LUM_MAX_NAME_LENGTH + 1];
} lum_type;

/* Returns NULL after lum_fail. `desc` has been through lum_descriptor_read. */
lum_type *lum_type_create(const lum_world *world, const lum_component_desc *desc);
void lum_type_destroy(lum_type *type);

/* While a type is made. Each copies the text, and fills in its hash. Leaves come by rising offset. */
lum_status lum_type_add_leaf(lum_type *type, const char *path, lum_leaf leaf);
lum_status lum_type_add_substruct(lum_type *type, const char *path, lum_substruct nested);

/* While a type is made, once it has its leaves. `note` has one of the LUM_FIELD_NAMES flags. */
lum_status lum_type_name_values(lum_type *type, const lum_field *note);

/* NULL if it has none. The search for a leaf begins at the index `guess`. */
const lum_leaf *lum_type_find_leaf(const lum_type *type, const char *path, size_t guess);
lum_substruct *lum_type_find_substruct(const lum_type *type, uint64_t path_hash);

bool lum_types_agree(const lum_type *a, const lum_type *b);

/* For qsort, on pointers to types. */
int lum_types_by_name(const void *a, const void *b);

/* 0 unless `scalar` is one. */
uint32_t lum_scalar_size(lum_field_type scalar);
const char *lum_scalar_name(lum_field_type scalar);

/* Writes a number as a bool, an integer or a real. Returns false if it would change. */
bool lum_scalar_store(lum_field_type scalar, char *bytes, long double number);

/* Such as "a singleton". */
const char *lum_kind_name(lum_component_kind kind);

/* Writes `count` initial values. */
void lum_type_fill(const lum_type *type, void *values, size_t count);

/* Copies `count` values, and leaves the transient fields of `to` as they are. */
void lum_type_copy_state(const lum_type *type, void *to, const void *from, size_t count);

/* A memset can leave another byte than 0 or 1 in a bool. It counts as true, which the second makes it. */
bool lum_type_has_stray_bools(const lum_type *type, const void *values, size_t count);
void lum_type_normalize_bools(const lum_type *type, void *values, size_t count);

static inline size_t lum_type_leaf_count(const lum_type *type)
{
    return LUM_ITEM_COUNT(&type->leaves, lum_leaf);
}

static inline const lum_leaf *lum_type_leaf(const lum_type *type, size_t index)
{
    return &LUM_ITEMS(&type->leaves, lum_leaf)[index];
}

static inline uint32_t lum_leaf_size(const lum_leaf *leaf)
{
    return leaf->count * lum_scalar_size(leaf->scalar);
}

/* memcpy, without the call for the sizes that most components have. */
static LUM_INLINE void lum_copy_value(char *restrict to, const char *restrict from, size_t size)
{
    if (size > 64 || size < 4) {
        memcpy(to, from, size);
    } else if (size > 32) {
        memcpy(to, from, 32);
        memcpy(to + size - 32, from + size - 32, 32);
    } else if (size > 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    }
}
