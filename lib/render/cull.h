/* Which models each camera and each shadow map sees. */
#pragma once

#include "render/model_scene.h"

/* Some of a set's entries. */
typedef struct lum_visible_run {
    lum_draw_batch *batch;
    uint32_t first, count;
} lum_visible_run;

typedef struct lum_visible_set {
    lum_frustum frustum;
    uint32_t layers;                 /* 0 for a shadow map, which has the casters of every layer */
    lum_vector runs, entries;        /* of lum_visible_run, by their batches' indices; and of lum_gpu_entry */
    lum_gpu_span uploaded;           /* the entries */
    lum_vector groups, hits, counts; /* scratch; the last has a zero for each batch */
} lum_visible_set;

/* All zeroes is ready for use. The sets keep their memory from frame to frame. */
typedef struct lum_visibility {
    lum_vector sets;
    size_t count; /* that this frame has */
} lum_visibility;

/* Returns the set's index. */
uint32_t lum_visibility_add(lum_visibility *visibility, lum_frame_plan *plan, const lum_projection *to_clip,
                            uint32_t layers);

/* Fills every set's runs, and the instances of its entries. */
void lum_visibility_cull(lum_visibility *visibility, const lum_frame_plan *plan, const lum_model_scene *scene);
void lum_visibility_free(lum_visibility *visibility);

static inline lum_visible_set *lum_visibility_set(const lum_visibility *visibility, size_t index)
{
    return &LUM_ITEMS(&visibility->sets, lum_visible_set)[index];
}
