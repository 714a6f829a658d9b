/* Making and freeing the outcome of a load. */
#include "asset/version.h"

#include "asset/registry.h"
#include "base/memory.h"

#include <stdlib.h>

lum_asset_version *lum_version_create(struct lum_asset_entry *entry)
{
    lum_asset_version *version = lum_allocate(1, sizeof *version, "an asset");
    if (version)
        version->entry = entry;
    return version;
}

lum_asset_version *lum_version_of_failure(struct lum_asset_entry *entry)
{
    static lum_asset_version no_memory = { .reason = "out of memory for an asset", .status = LUM_ERROR_NO_MEMORY };
    const lum_status status = lum_error_status();
    char *reason = lum_copy_string(lum_error_message(), "an asset");
    lum_asset_version *version = reason ? lum_version_create(entry) : NULL;
    if (!version) {
        free(reason);
        return &no_memory;
    }
    version->value = reason;
    version->destroy = free;
    version->status = status;
    return version;
}

void lum_version_destroy(lum_asset_version *version)
{
    if (!version || !version->entry)
        return;
    if (version->destroy_parts)
        version->destroy_parts(version->parts);
    if (version->destroy_derived)
        version->destroy_derived(version->derived);
    if (version->destroy)
        version->destroy(version->value);
    if (version->type)
        atomic_fetch_sub(&version->type->values, 1);
    lum_bytes_free(&version->bytes);
    free(version->path);
    lum_vector_free(&version->dependencies);
    free(version);
}

const char *lum_version_name(const lum_asset_version *version)
{
    return version->entry->name;
}
