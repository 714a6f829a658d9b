/* The assets' part of a checkpoint: what the ticks see of each asset, and the holds that they have made. These are the
 * functions of a lum_subsystem. */
#pragma once

#include <lumina/status.h>

lum_status lum_assets_checkpoint(void *state, void **copy);
void lum_assets_rewind(void *state, void *copy);
void lum_assets_release(void *copy);
