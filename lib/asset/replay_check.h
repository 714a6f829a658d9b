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

/* The name behind a handle, with no fingerprint. It is empty for one that is not known. */
lum_asset_note lum_assets_note_of(const lum_assets *assets, lum_asset asset);

/* Makes the handle of a note known, and loads nothing. */
lum_status lum_assets_learn_name(lum_assets *assets, const lum_asset_note *note);

/* Learns the name, and warns, now or once it has loaded, if the contents are not the same. */
lum_status lum_assets_check_note(lum_assets *assets, const lum_asset_note *note);

/* For a match. Until it is given NULL, this has each asset visited whose loading is posted to the ticks. */
void lum_assets_watch_posts(lum_assets *assets, lum_asset_note_visitor *visit, void *data);

/* Loads the asset of a peer's note, and fails by its name unless the contents are the same. It does that only if
 * `is_trusted` says whether the game has named it: those must go first, since they make their textures reachable. */
lum_status lum_assets_require_same(lum_assets *assets, const lum_asset_note *note, bool is_trusted);
