/* The components that make an entity visible, which animation writes and the renderer reads. */
#pragma once

#include <lumina/scene.h>

lum_status lum_scene_types_declare(lum_world *world);
