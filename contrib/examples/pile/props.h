/* The example's assets, made in memory. Each is for `declare`, and returns the zero handle on failure. */
#pragma once

#include <lumina.h>

lum_asset make_bowl(lum_engine *engine); /* of radius 1, with its bottom at the origin */
lum_asset make_rock(lum_engine *engine);
lum_asset make_knock(lum_engine *engine);
