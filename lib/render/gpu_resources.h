/* What the render queue knows by id: assets, resources that the game has made, and built-in shapes. Each goes to the
 * GPU in the first frame that shows it. An asset is pinned while it is here, and leaves when no frame has asked for it
 * for a while. */
#pragma once

#include "animation/pose_bounds.h"
#include "asset/assets.h"
#include "base/id_map.h"
#include "base/list.h"
#include "render/frame_packet.h"
#include "render/mesh_upload.h"
#include "render/texture_upload.h"

/* No asset's id has both of its low bits set, and a shape's is small. */
#define LUM_MADE_MARK (UINT64_C(3) | UINT64_C(1) << 63)

/* An image that has no file. */
#define LUM_SOFT_DOT UINT64_C(8)

/* An image has one for each way that it has been used. */
typedef struct lum_upload lum_upload;
struct lum_upload {
    lum_texture_use use;
    lum_gpu_image *image; /* NULL if the GPU has refused it */
    lum_upload *next;
};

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
    lum_upload **textures; /* a list for the image, or for each of the model's own */
    lum_uploaded_mesh *meshes;
    lum_render_task *sky_map; /* of an image that has been a sky */
} lum_source;

typedef struct lum_gpu_resources {
    const lum_gpu_driver *driver;
    lum_gpu *gpu;
    lum_render_jobs *jobs;
    lum_assets *assets;
    lum_id_map index;
    lum_list sources;
    uint64_t frame;
    uint64_t changes; /* how often one has been made, loaded, reloaded or destroyed */
    uint64_t awaited; /* an asset that this frame has asked for and that is loading, or 0 */
    bool awaits_task; /* it has asked for something that a task is still making */
    lum_source nothing;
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

/* These are for between the driver's `begin` and `submit`, and return NULL for what is loading or does not fit the GPU.
 * A missing image gives the placeholder. */
lum_gpu_image *lum_gpu_resources_texture(lum_gpu_resources *library, uint64_t id, lum_texture_use use);
lum_gpu_image *lum_gpu_resources_placeholder(lum_gpu_resources *library, lum_texture_use use);
lum_gpu_image *lum_gpu_resources_model_texture(lum_gpu_resources *library, lum_source *source, uint32_t index,
                                               lum_texture_use use);
const lum_uploaded_mesh *lum_gpu_resources_mesh(lum_gpu_resources *library, lum_source *source, uint32_t index);

/* The same for a camera's target. It warns of what is no render texture. */
lum_gpu_image *lum_gpu_resources_render_texture(lum_gpu_resources *library, uint64_t id);

static inline bool lum_source_is_made(uint64_t id)
{
    return (id & LUM_MADE_MARK) == LUM_MADE_MARK;
}
