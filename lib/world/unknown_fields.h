/* Saved types and fields that this build does not declare. They are no part of the state: no system sees them and no
 * hash covers them. They only go into each snapshot again, so that a build which has them finds them as they were. */
#pragma once

#include "world/entity_store.h"
#include "world/stream.h"

enum {
    LUM_MAX_UNKNOWN = 4096 /* lum_unknown in a store */
};

/* What comes before each in a save. */
typedef enum lum_unknown_tag {
    LUM_UNKNOWN_END,
    LUM_UNKNOWN_FIELDS,
    LUM_UNKNOWN_TYPE,
} lum_unknown_tag;

/* The values of one entity or buffer. */
typedef struct lum_unknown_entry {
    uint64_t key;  /* its handle, without the mark of a buffer's type; 0 for a singleton */
    size_t offset; /* in `values` */
    uint32_t count;
} lum_unknown_entry;

/* What one load could not place of one type. */
typedef struct lum_unknown {
    lum_type *type;     /* as it was saved, with only the leaves that are kept */
    bool is_whole;      /* the type itself was unknown, and not only these fields of it */
    bool is_superseded; /* by a later copy */
    uint16_t owner;     /* otherwise the declared type that they belong to, or 0 */
    size_t sharers;     /* checkpoints and stores besides the first; each calls lum_unknown_destroy */
    lum_vector entries, values;
    lum_versions versions; /* of the entries */
    lum_storage storage;   /* in their place, for a whole type that is no component */
} lum_unknown;

/* Takes the type over, even if it fails, and takes NULL for a failure. Returns NULL after lum_fail. */
lum_unknown *lum_unknown_create(lum_type *type, bool is_whole);

/* Accepts NULL. */
void lum_unknown_destroy(lum_unknown *unknown);

/* Returns room for `count` values, or NULL after lum_fail. Entries may come in any order, until they are sorted. */
char *lum_unknown_push(lum_unknown *unknown, uint64_t key, uint32_t count);
void lum_unknown_sort(lum_unknown *unknown);

/* NULL if it has none. */
lum_unknown_entry *lum_unknown_find(const lum_unknown *unknown, uint64_t key);

/* Takes it over, even if it fails, and returns false after lum_fail. */
bool lum_store_add_unknown(lum_store *store, lum_unknown *unknown);

/* The key has only `kept` values of that type left, so the unknown fields of the others go. */
void lum_store_forget_unknown(const lum_store *store, const lum_type *type, uint64_t key, size_t kept);

/* Whether its entity or buffer is still there. */
bool lum_unknown_is_live(const lum_store *store, const lum_unknown *unknown, const lum_unknown_entry *entry);

static inline bool lum_unknown_has_storage(const lum_unknown *unknown)
{
    return unknown->is_whole && unknown->type->kind != LUM_KIND_COMPONENT;
}

static inline size_t lum_unknown_entry_count(const lum_unknown *unknown)
{
    return LUM_ITEM_COUNT(&unknown->entries, lum_unknown_entry);
}

static inline lum_unknown_entry *lum_unknown_entry_at(const lum_unknown *unknown, size_t index)
{
    return &LUM_ITEMS(&unknown->entries, lum_unknown_entry)[index];
}

static inline size_t lum_store_unknown_count(const lum_store *store)
{
    return LUM_ITEM_COUNT(&store->unknown, lum_unknown *);
}

/* The oldest first. */
static inline lum_unknown *lum_store_unknown(const lum_store *store, size_t index)
{
    return LUM_ITEMS(&store->unknown, lum_unknown *)[index];
}
