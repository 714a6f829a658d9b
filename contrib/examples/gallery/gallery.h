/* What the parts of the gallery share. */
#pragma once

#include <lumina.h>

/* Render layers. */
enum {
    WORLD_LAYER = 1 << 0,
    HAND_LAYER = 1 << 1,
    MAP_LAYER = 1 << 2,
};

/* pictures.c */
lum_asset make_sky(lum_engine *engine);
lum_texture make_tiles(lum_engine *engine);
lum_texture make_leaves(lum_engine *engine);
lum_mesh make_grid(lum_engine *engine);

/* exhibits.c */
lum_status declare_exhibits(lum_engine *engine, lum_sky panorama, lum_texture monitor);
void spawn_exhibits(lum_world *world);
lum_entity spawn_shape(lum_world *world, lum_model model, lum_vec3 place, lum_vec3 size);

/* cameras.c */
lum_status declare_cameras(lum_engine *engine, lum_texture target);
void spawn_cameras(lum_world *local, size_t stop);
