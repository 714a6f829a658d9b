/* --watch: reloading an asset when one of its files changes. Without it, all but the first of these do nothing. */
#pragma once

#include "asset/registry.h"

lum_status lum_watch_start(lum_assets *assets);
void lum_watch_stop(lum_assets *assets);

/* Call before reading `path`, a full one that need not exist. `entry` may be NULL. Any thread. */
void lum_watch_add(lum_assets *assets, lum_asset_entry *entry, const char *path);

/* Calls `reload`, under the registry's lock, for each entry whose files have changed. The main thread. */
void lum_watch_poll(lum_assets *assets, void (*reload)(lum_assets *assets, lum_asset_entry *entry));
