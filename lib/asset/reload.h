/* The assets' part in a reload: a module's own types, and what it has made. For the main thread, within one frame. */
#pragma once

#include "asset/registry.h"

/* Unless this fails, lum_assets_settle must follow. */
lum_status lum_assets_set_aside(lum_assets *assets);

/* Keeps what has been declared since, or puts back what was there. Either way it waits until the ticks see no value
 * that another decoder has made, since its struct may be another too. */
void lum_assets_settle(lum_assets *assets, bool keeps_new);

/* Whether a value is left that a type of that call of `declare` has decoded. */
bool lum_assets_have_values_of(const lum_assets *assets, uint64_t declaration);

/* After a rewind to before a reload: gives the ticks the latest version of each asset that they have, since the older
 * may have been made by other code. */
void lum_assets_show_latest(lum_assets *assets);
