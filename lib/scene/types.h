/* The components that make an entity visible, which animation writes and the renderer reads. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/scene.h>

lum_status lum_scene_types_declare(lum_world *world);

extern const lum_subsystem lum_scene_subsystem;
