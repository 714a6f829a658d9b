/* One outcome of loading an asset, and how the mixer and the renderer keep it.
 *
 * A version never changes. Reloading or collecting its asset retires it, and it is freed once a new frame has begun and
 * nobody pins it. So a version that is found during a frame may be read, or pinned, until that frame ends. */
#pragma once

#include "base/vector.h"

#include <lumina/asset.h>

#include <stdatomic.h>

typedef enum lum_asset_kind {
    LUM_ASSET_KIND_FAILURE,
    LUM_ASSET_KIND_IMAGE,
    LUM_ASSET_KIND_SOUND,
    LUM_ASSET_KIND_MODEL,
    LUM_ASSET_KIND_BYTES,
    LUM_ASSET_KIND_MAP,
    LUM_ASSET_KIND_FIRST_OWN, /* and on from here, a module's types */
} lum_asset_kind;

typedef struct lum_asset_version {
    uint32_t kind; /* a lum_asset_kind */
    union {
        void *value;
        const lum_image_data *image;
        const lum_sound_data *sound;
        const lum_model_data *model;
        const struct lum_map_file *map; /* which begins with a model */
        const char *reason;             /* of a failure, with the asset's name */
    };
    lum_status status;
    uint64_t serial;      /* from 1; no two versions in an engine share one */
    uint64_t fingerprint; /* of the files that it was decoded from, or 0 */
    lum_bytes bytes;      /* of a raw asset; or the file of a long sound, if that is small */
    char *path;           /* of the file of any other long sound */

    /* Of a model: what a higher layer has made of it. Its loader calls any `derive_later` once it is ready. */
    void *_Atomic derived;
    lum_status (*derive_later)(struct lum_asset_version *version);
    void (*destroy_derived)(void *derived);

    /* The same for its parts, which are made by whoever first needs them. */
    _Atomic(struct lum_model_parts *) parts;
    void (*destroy_parts)(struct lum_model_parts *parts);

    /* The registry's. */
    _Atomic uint32_t pins;
    void (*destroy)(void *value);
    struct lum_own_type *type;     /* that has decoded its value, or NULL */
    lum_vector dependencies;       /* of lum_asset; a model has one for each texture, zero where no file holds it */
    struct lum_asset_entry *entry; /* NULL for one in static storage */
    struct lum_asset_version *next;
} lum_asset_version;

/* An empty one. Returns NULL after lum_fail. */
lum_asset_version *lum_version_create(struct lum_asset_entry *entry);

/* The caller's latest failure, as it stands. This cannot fail. */
lum_asset_version *lum_version_of_failure(struct lum_asset_entry *entry);

/* Accepts NULL. */
void lum_version_destroy(lum_asset_version *version);

/* It lasts as long as the registry. Not for a failure. */
const char *lum_version_name(const lum_asset_version *version);

/* Any thread. They neither lock nor free. Every pin must be gone before the registry is destroyed. */
static inline void lum_version_pin(lum_asset_version *version)
{
    atomic_fetch_add(&version->pins, 1);
}

static inline void lum_version_unpin(lum_asset_version *version)
{
    atomic_fetch_sub(&version->pins, 1);
}

static inline lum_asset_state lum_version_state(const lum_asset_version *version)
{
    return !version ? LUM_ASSET_LOADING : version->status == LUM_OK ? LUM_ASSET_READY : LUM_ASSET_FAILED;
}

static inline size_t lum_version_dependency_count(const lum_asset_version *version)
{
    return version ? LUM_ITEM_COUNT(&version->dependencies, lum_asset) : 0;
}

static inline lum_asset lum_version_dependency(const lum_asset_version *version, size_t index)
{
    return LUM_ITEMS(&version->dependencies, lum_asset)[index];
}
