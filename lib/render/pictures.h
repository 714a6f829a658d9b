/* Turns a picture of lum_draw_picture into sprites. For the render queue. */
#pragma once

#include "render/text.h"

/* Appends lum_gpu_sprite. `image` is NULL for a plain rectangle. Returns false after lum_fail. */
bool lum_picture_add_sprites(const lum_overlay_item *note, const lum_gpu_image *image, const lum_placement *place,
                             lum_vector *sprites);
