/* What a recording says of assets: the name behind a handle, and a fingerprint of the contents. For the main thread. */
#pragma once

#include "asset/assets.h"

typedef struct lum_asset_note {
    const char *name;
    bool raw;
    uint64_t fingerprint; /* or 0 */
} lum_asset_note;

/* Visits all that the ticks know of, or else those in the record that has just been applied. */
typedef void lum_asset_note_visitor(void *data, const lum_asset_note *note);
void lum_assets_take_notes(lum_assets *assets, bool all, lum_asset_note_visitor *visit, void *data);

/* Learns the name, and warns, now or once it has loaded, if the contents are not the same. */
lum_status lum_assets_check_note(lum_assets *assets, const lum_asset_note *note);
