/* Loads the values of one saved type. It joins each with the fields that an earlier load had kept as unknown, converts
 * it, and keeps as unknown what still has no place. */
#pragma once

#include "world/migration.h"
#include "world/unknown_fields.h"

/* All zeroes is closed. */
typedef struct lum_loader {
    lum_migration migration;
    lum_unknown *source;   /* its own: the values, if the save has them among the unknown */
    lum_unknown *leftover; /* the store's, or NULL */
    lum_vector earlier;    /* of pointers to the loaders that have more fields for these values */
    lum_vector parts;      /* of lum_packed_value: room for one from each */
    bool drops;            /* some of what was saved is in no later save */
} lum_loader;

/* Once the migration has been taken. `is_whole` is false for values that are only some fields of their type. `others`
 * are the loaders of the save's unknown values that come before it. The rest return false after lum_fail too. */
bool lum_loader_open(lum_loader *loader, lum_store *store, bool is_whole, const lum_loader *others, size_t other_count);

/* Says in the log what this load does not place, or migrates. */
void lum_loader_report(const lum_loader *loader);

/* For `count` values that one key has, as in lum_unknown_entry. With `values` NULL, it only keeps what is unknown. */
bool lum_loader_load(lum_loader *loader, uint64_t key, const char *packed, void *values, uint32_t count);

/* The same for one value of each entity. */
bool lum_loader_load_column(lum_loader *loader, const lum_entity *entities, const char *packed, void *values,
                            size_t count);

void lum_loader_close(lum_loader *loader);
