/* Files that load in the background. See lumina-assets(7) and lum_asset_load(3).
 *
 * A handle is a hash of the asset's name, so it is the same in every run, and never goes stale: an asset that has been
 * collected loads again when it is next used. Unless it says otherwise, a call here works on any thread and never
 * parks. `declare`, `start` and the systems of a tick see an asset as the input record has told of it, or as they have
 * waited for it; others see it live. */
#ifndef LUMINA_ASSET_H
#define LUMINA_ASSET_H

#include <lumina/component.h>
#include <lumina/file.h>
#include <lumina/media.h>

LUM_BEGIN_DECLS

/* Starts loading an image, a sound, a model, a map or a file of a module's own type, and returns at once. A relative
 * path is looked for in the asset roots. Returns the zero handle only for a path that cannot be a name, or at a limit.
 */
LUM_API lum_asset lum_asset_load(lum_engine *engine, const char *path);

typedef enum lum_asset_flags {
    LUM_ASSET_RAW = 1 << 0,      /* plain bytes, whatever the file holds; this is another asset than the decoded one */
    LUM_ASSET_CONFINED = 1 << 1, /* the path came from outside the game, as in a message, and cannot leave the roots */
} lum_asset_flags;

LUM_API lum_asset lum_asset_load_with(lum_engine *engine, const char *path, uint32_t flags);

/* Exactly one of `bytes`, `image` and `sound` is set. Everything is copied. */
typedef struct lum_asset_desc {
    size_t size;
    const char *name;  /* it takes the place of any file of that name */
    const void *bytes; /* what such a file would hold */
    size_t byte_count;
    const lum_image_data *image;
    const lum_sound_data *sound;
    uint32_t flags; /* LUM_ASSET_RAW, for `bytes` */
} lum_asset_desc;

#define LUM_ASSET(...) LUM_DESC(lum_asset_desc, __VA_ARGS__)

/* Makes an asset that is ready at once and is never collected, or replaces it. Returns the zero handle on failure. Only
 * in `declare`. May park. */
LUM_API lum_asset lum_asset_create(lum_engine *engine, const lum_asset_desc *desc);

typedef enum lum_asset_state {
    LUM_ASSET_LOADING = 0,
    LUM_ASSET_READY = 1,  /* and everything that it depends on is ready or has failed */
    LUM_ASSET_FAILED = 2, /* also for the zero handle, and one that this engine does not know */
} lum_asset_state;

LUM_API lum_asset_state lum_asset_get_state(lum_engine *engine, lum_asset asset);

/* The name lasts as long as the engine. Returns NULL for an unknown handle. */
LUM_API const char *lum_asset_name(lum_engine *engine, lum_asset asset);

/* What these return lasts to the end of the frame, or for as long as the caller holds the asset. They
 * return NULL unless the asset is ready and of that type; lum_error_message() then says why. */
LUM_API const lum_image_data *lum_asset_image(lum_engine *engine, lum_asset asset);
LUM_API const lum_sound_data *lum_asset_sound(lum_engine *engine, lum_asset asset);
LUM_API const lum_model_data *lum_asset_model(lum_engine *engine, lum_asset asset);
LUM_API const lum_map_data *lum_asset_map(lum_engine *engine, lum_asset asset);
LUM_API const lum_bytes *lum_asset_bytes(lum_engine *engine, lum_asset asset);

/* The pixels of one of a model's textures, wherever they are; a placeholder if they are missing or broken. They last
 * to the end of the frame. */
LUM_API const lum_image_data *lum_asset_texture(lum_engine *engine, lum_asset model, uint32_t index);

/* Likewise, why it failed; NULL unless it has. */
LUM_API const char *lum_asset_reason(lum_engine *engine, lum_asset asset);

/* An asset is kept if `declare` named it, while the world refers to it or the game goes on using it, and between these,
 * which nest. */
LUM_API lum_status lum_asset_hold(lum_engine *engine, lum_asset asset);
LUM_API lum_status lum_asset_release(lum_engine *engine, lum_asset asset);

/* Waits until it is no longer loading, and returns its failure, if any. Not in a tick. May park; can be cancelled. */
LUM_API lum_status lum_asset_wait(lum_engine *engine, lum_asset asset);

/* A group is any array of handles, in which zero handles do not count. This waits for all of them, and returns the
 * first failure among them. */
LUM_API lum_status lum_asset_group_wait(lum_engine *engine, const lum_asset *assets, size_t count, lum_time timeout);

typedef struct lum_asset_progress {
    size_t size; /* set by the caller */
    size_t loading, ready, failed;
    float fraction; /* that is no longer loading; 1 for an empty group */
} lum_asset_progress;

LUM_API lum_status lum_asset_group_progress(lum_engine *engine, const lum_asset *assets, size_t count,
                                            lum_asset_progress *progress);

/* The event in the first tick that sees an asset ready, failed, reloaded or, as LUM_ASSET_LOADING, collected. */
typedef struct lum_asset_changed {
    lum_asset asset;
    lum_asset_state state;
    uint32_t reserved;
} lum_asset_changed;

#define LUM_ASSET_CHANGED LUM_HANDLE_(lum_component, 24)

/* A module's own types. See lum_asset_type_add(3). */
typedef struct lum_asset_type {
    uint64_t id;
} lum_asset_type;

/* What a decoder is given. It lasts until the decoder returns. */
typedef struct lum_asset_file {
    size_t size;
    const char *name;
    const char *bytes; /* a zero byte follows them */
    size_t byte_count;
    void *data; /* the type's */
} lum_asset_file;

/* Both functions may run on any thread, and many at once. Text is copied. */
typedef struct lum_asset_type_desc {
    size_t size;
    const char *name;
    const char *extension; /* such as "level", in any case */
    const char *signature; /* how such files begin; it counts before any extension */
    lum_status (*decode)(lum_asset_file *file, void **value);
    void (*destroy)(void *value); /* may be NULL */
    void *data;
} lum_asset_type_desc;

#define LUM_ASSET_TYPE(...) LUM_DESC(lum_asset_type_desc, __VA_ARGS__)

/* Adding a name again replaces its description. Returns the zero handle on failure. Only in `declare`. */
LUM_API lum_asset_type lum_asset_type_add(lum_engine *engine, const lum_asset_type_desc *desc);

/* For a decoder: loads a path that its file refers to, confined to the roots, and makes its asset wait for that one and
 * keep it. `flags` may be LUM_ASSET_RAW. Returns the zero handle on failure. May park. */
LUM_API lum_asset lum_asset_depend(lum_asset_file *file, const char *reference, uint32_t flags);

/* What the type's decoder made, as for lum_asset_image. */
LUM_API const void *lum_asset_value(lum_engine *engine, lum_asset asset, lum_asset_type type);

LUM_END_DECLS

#endif
