/* The cameras that a frame uses, each with its place on a target and its projection. */
#pragma once

#include "render/frame_plan.h"
#include "render/projection.h"

enum {
    LUM_MAX_VIEWS = 32
};

/* One part of a shadow atlas. */
typedef struct lum_shadow_map {
    lum_projection to_clip;
    uint32_t casters; /* the index of a visible set */
} lum_shadow_map;

typedef struct lum_view lum_view;
struct lum_view {
    lum_placed_camera camera;
    bool is_default;        /* there is no camera, so it has been made up */
    lum_gpu_image *texture; /* that it draws into; NULL for the window */
    lum_gpu_rectangle area;
    lum_gpu_rectangle whole_area; /* of its viewport, which includes the bars of a letterbox */
    uint32_t layers;
    const lum_view *base; /* that a 3D overlay draws over; otherwise NULL */
    lum_projection to_clip;
    lum_gpu_view gpu;

    /* Of a 3D one. */
    lum_frustum frustum;
    uint32_t visible;  /* the index of its visible set */
    uint32_t features; /* of LUM_SCENE_FEATURES */
    lum_shadow_map cascades[LUM_MAX_CASCADES];
    uint32_t cascade_side;
};

/* All zeroes is ready for use. They are in the order of drawing: by target, the window last, and on each the 3D ones
 * first. */
typedef struct lum_views {
    lum_view all[LUM_MAX_VIEWS + 2];
    size_t count;
    lum_sphere framed; /* by the default camera, which keeps still while the scene only stirs */
} lum_views;

/* `find` gives a render texture by its id, or NULL. Only its size is read. */
typedef struct lum_target_finder {
    lum_gpu_image *(*find)(void *data, uint64_t id);
    void *data;
} lum_target_finder;

/* Finds the views, and the projections of the 2D ones. Without `has_models` there is no default 3D camera. It sorts the
 * packet's cameras, and returns false if there is no room for all. For whoever has the packet. */
bool lum_views_select(lum_views *views, const lum_packet *packet, bool has_models, lum_target_finder targets);

/* The same for the render queue, with all else that a frame needs of them. `scene` is around all models. */
void lum_views_choose(lum_views *views, lum_frame_plan *plan, bool has_models, lum_sphere scene);

bool lum_setting_has_3d_camera(const lum_view_settings *setting);

/* The window's first 2D camera, or a default one. */
lum_placed_camera lum_setting_main_camera_2d(const lum_view_settings *setting);

static inline bool lum_areas_equal(lum_gpu_rectangle a, lum_gpu_rectangle b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

static inline bool lum_view_is_letterboxed(const lum_view *view)
{
    return !lum_areas_equal(view->area, view->whole_area);
}
