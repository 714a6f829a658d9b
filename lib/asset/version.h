/* One outcome of loading an asset, and how the mixer and the renderer keep it.
 *
 * A version never changes. Reloading or collecting its asset retires it, and it is freed once a new frame has begun and
 * nobody pins it. So a version that is found during a frame may be read, or pinned, until that frame ends. */
#pragma once

#include "asset/decode.h"
#include "base/vector.h"

#include <lumina/asset.h>

#include <stdatomic.h>

typedef struct lum_assets lum_assets;

typedef enum lum_asset_kind {
    LUM_ASSET_KIND_FAILURE,
    LUM_ASSET_KIND_IMAGE,
    LUM_ASSET_KIND_SOUND,
    LUM_ASSET_KIND_MODEL,
    LUM_ASSET_KIND_BYTES,
    LUM_ASSET_KIND_FIRST_OWN, /* and on from here, a module's types */
} lum_asset_kind;

typedef struct lum_asset_version {
    uint32_t kind; /* a lum_asset_kind */
    union {
        const void *value;
        const lum_image_data *image;
        const lum_sound_data *sound;
        const lum_model_data *model;
        const char *reason; /* of a failure, with the asset's name */
    };
    lum_status status;
    uint64_t serial; /* from 1; no two versions in an engine share one */

    /* The registry's. */
    _Atomic uint32_t pins;
    void (*destroy)(void *value);
    lum_bytes bytes;         /* of a raw asset, or a sound that streams from memory */
    lum_file *file;          /* of a sound that streams from the disk */
    uint64_t file_size;      /* of either kind of stream */
    lum_vector dependencies; /* of lum_asset; a model has one for each texture, zero where the model holds it */
    struct lum_asset_entry *entry;
    struct lum_asset_version *next; /* once it is retired */
} lum_asset_version;

/* The asset as the caller is to see it: in `start` or a tick's system as the input record has told of it, and elsewhere
 * as it is. NULL while it loads, and a failure for an unknown handle. It starts loading an asset that has been
 * collected, and otherwise takes no lock and does not keep the asset from being collected. */
lum_asset_version *lum_assets_find(lum_assets *assets, lum_asset asset);

/* Any thread. They neither lock nor free. Every pin must be gone before the registry is destroyed. */
static inline void lum_asset_pin(lum_asset_version *version)
{
    atomic_fetch_add(&version->pins, 1);
}

static inline void lum_asset_unpin(lum_asset_version *version)
{
    atomic_fetch_sub(&version->pins, 1);
}

/* A reader of its own for a sound without samples, which is to stay pinned until the reader is closed. Its format is
 * that of the version. In a job with LUM_DECODE_STACK_SIZE of stack. May park. Returns NULL after lum_fail. */
lum_sound_reader *lum_asset_stream(lum_asset_version *version);

/* The version of the file that holds one of a model's textures. NULL if the model holds it itself, or if that file is
 * no image, which calls for lum_image_placeholder. */
lum_asset_version *lum_assets_find_texture(lum_assets *assets, const lum_asset_version *model, uint32_t index);
