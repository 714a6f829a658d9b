/* Reads and decodes the file of one asset. */
#pragma once

#include "asset/registry.h"

/* Starts loading an asset that the file refers to. It is called with the registry's lock held. */
typedef void lum_dependency_request(lum_assets *assets, lum_asset_entry *entry, bool has_new_rights);

/* With `made` it decodes those bytes instead, and frees them. It needs LUM_DECODE_STACK_SIZE of stack, and always
 * returns a version. */
lum_asset_version *lum_entry_load(lum_assets *assets, lum_asset_entry *entry, lum_bytes *made,
                                  lum_dependency_request *request);
