/* What the render queue knows by id: assets, resources that the game has made, and built-in shapes. Each goes to the
 * GPU in the first frame that shows it. An asset is pinned while it is here, and leaves when no frame has asked for it
 * for a while. */
#pragma once

#include "animation/pose_bounds.h"
#include "asset/assets.h"
#include "base/id_map.h"
#include "base/list.h"
#include "render/frame_packet.h"

/* No asset's id has both of its low bits set, and a shape's is small. */
#define LUM_MADE_MARK (UINT64_C(3) | UINT64_C(1) << 63)

typedef enum lum_texture_use {
    LUM_USE_AS_COLOR,
    LUM_USE_AS_NUMBERS,
    LUM_USE_AS_SPRITE, /* premultiplied, so that filtering leaves no dark fringe */
    LUM_TEXTURE_USES
} lum_texture_use;

typedef struct lum_uploads {
    lum_gpu_texture *by_use[LUM_TEXTURE_USES];
    bool is_refused; /* by the GPU */
} lum_uploads;

/* At most one of `image`, `model`, `material` and `bytes` is set. */
typedef struct lum_source {
    uint64_t id;
    const lum_image_data *image;
    const lum_model_data *model;
    const lum_made_material *material;
    const lum_bytes *bytes;
    bool is_loading;
    lum_affine *nodes; /* a model's, at rest, relative to the model */

    /* Of a model: where each skin begins in a palette, and then where the morph weights do. */
    uint32_t *skin_starts;
    lum_model_reach reach;

    lum_link link;
    uint64_t asked; /* in this frame */
    lum_asset_version *version;
    void *made;
    bool is_misused, has_refused_mesh, lacks_node; /* each of which has had its warning */
    lum_id_map parts;      /* of a model: sources by their nodes, which borrow its version and uploads */
    lum_uploads *textures; /* the image, or each of the model's own */
    lum_gpu_mesh **meshes;
} lum_source;

typedef struct lum_gpu_resources {
    const lum_gpu_driver *driver;
    lum_gpu *gpu;
    lum_assets *assets;
    lum_id_map index;
    lum_list sources;
    uint64_t frame;
    uint64_t awaited; /* an asset that this frame has asked for and that is loading, or 0 */
    lum_source nothing;
    uint8_t premultiplied[256][256]; /* by alpha and value; a row is filled when it is first needed */
} lum_gpu_resources;

/* Takes the value over. */
lum_status lum_gpu_resources_put(lum_gpu_resources *library, lum_made made);

void lum_gpu_resources_begin_frame(lum_gpu_resources *library);
void lum_gpu_resources_free(lum_gpu_resources *library);

/* It lasts for the frame. Never NULL: what is unknown, or cannot be had, is a source with nothing in it. */
lum_source *lum_gpu_resources_find(lum_gpu_resources *library, uint64_t id);

/* The same for what a lum_model's .node selects. */
lum_source *lum_gpu_resources_find_part(lum_gpu_resources *library, uint64_t id, lum_node node);

/* Warns, once, that `field` names a node which the model lacks. */
void lum_source_miss_node(lum_source *source, const char *field);

/* Warns, once, if it is there and is not what is `wanted`. */
void lum_source_complain(lum_source *source, const char *wanted);

/* These are for between the driver's `begin` and `draw`, and return NULL for what is loading or does not fit the GPU. A
 * missing image gives the placeholder. */
const lum_gpu_texture *lum_gpu_resources_texture(lum_gpu_resources *library, lum_source *source, lum_texture_use use);
const lum_gpu_texture *lum_gpu_resources_model_texture(lum_gpu_resources *library, lum_source *source, uint32_t index,
                                                       lum_texture_use use);
const lum_gpu_mesh *lum_gpu_resources_mesh(lum_gpu_resources *library, lum_source *source, uint32_t index);

/* Copies bytes for this frame. On failure the span has no memory. */
lum_gpu_span lum_gpu_resources_stream(const lum_gpu_resources *library, const lum_vector *bytes);

static inline bool lum_source_is_made(uint64_t id)
{
    return (id & LUM_MADE_MARK) == LUM_MADE_MARK;
}
