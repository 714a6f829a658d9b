/* The sun, and the cascades of its shadows. */
#pragma once

#include "render/cull.h"
#include "render/views.h"

/* Tells a 3D view of the sun. If that casts shadows, it fits the view's cascades, and adds a visible set for each; an
 * overlay shares its base's. `scene` is around all models. */
void lum_sun_light_view(lum_frame_plan *plan, lum_visibility *visibility, lum_view *view, lum_sphere scene);
