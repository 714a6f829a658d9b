/* The components that make an entity visible, which animation writes and the renderer reads. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/scene.h>

#define LUM_DRAW_FLAG_NAMES                                                                                           \
    LUM_FLAG_NAMES(flags, "hidden|jumps|no_shadow|pixelated|flip_x|flip_y|additive|literal|shadow|overlay|2d|sort_y|" \
                          "blend_srgb")

lum_status lum_scene_types_declare(lum_world *world);

extern const lum_subsystem lum_scene_subsystem;
