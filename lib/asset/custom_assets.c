/* What a module adds in `declare`: assets from memory, and types of its own. */
#include "asset/decode.h"
#include "asset/load.h"
#include "asset/registry.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "world/access_check.h"

#include <stdlib.h>

enum {
    MAX_TYPE_TEXT = 127
};

lum_status lum_assets_require_declaring(const lum_assets *assets, const char *function)
{
    if (lum_caller_is_owner(assets->world) && atomic_load(&assets->phase) == LUM_ASSETS_DECLARING)
        return LUM_OK;
    return lum_fail(LUM_ERROR_WRONG_PLACE, "%s belongs in the module's declare function", function);
}

static lum_assets *require_declare(lum_engine *engine, const char *function)
{
    lum_assets *assets = lum_engine_assets(engine, function);
    return assets && lum_assets_require_declaring(assets, function) == LUM_OK ? assets : NULL;
}

typedef struct making {
    lum_assets *assets;
    lum_asset_entry *entry;
    const lum_asset_desc *desc;
    lum_asset_version *version;
} making;

static lum_status decode_bytes(void *data)
{
    making *work = data;
    const size_t size = work->desc->byte_count;
    if (size > LUM_MAX_ASSET_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "cannot make \"%s\": %zu bytes are past the limit of 1 GiB", work->entry->name,
                        size);
    lum_bytes copy = { lum_allocate(1, size + 1, "an asset"), size };
    if (!copy.data)
        return lum_error_status();
    memcpy(copy.data, work->desc->bytes, size);
    work->version = lum_entry_load(work->assets, work->entry, &copy, lum_entry_request_dependency);
    return work->version->status == LUM_OK ? LUM_OK : lum_fail(work->version->status, "%s", work->version->reason);
}

static lum_status make_from_bytes(making *work)
{
    lum_counter done = { 0 };
    lum_status status =
        lum_job_submit(work->assets->scheduler, LUM_JOB(.name = "make an asset", .run = decode_bytes, .data = work,
                                                        .counter = &done, .stack_size = LUM_DECODE_STACK_SIZE));
    if (status == LUM_OK)
        status = lum_counter_wait(&done);
    for (size_t i = 0; status == LUM_OK && i < lum_version_dependency_count(work->version); i++) {
        lum_asset_entry *dependency = lum_entry_find(work->assets, lum_version_dependency(work->version, i));
        status = dependency ? lum_entry_wait(work->assets, dependency, LUM_FOREVER) : LUM_OK;
    }
    return status;
}

static lum_status make_from_media(making *work)
{
    const lum_asset_desc *desc = work->desc;
    lum_asset_version *version = work->version = lum_version_create(work->entry);
    if (!version)
        return lum_error_status();
    version->kind = desc->image ? LUM_ASSET_KIND_IMAGE : LUM_ASSET_KIND_SOUND;
    version->value = desc->image ? (void *)lum_image_copy(desc->image) : (void *)lum_sound_copy(desc->sound);
    version->destroy = free;
    if (!version->value)
        return lum_fail(lum_error_status(), "cannot make \"%s\": %s", work->entry->name, lum_error_message());
    return LUM_OK;
}

static lum_status make(making *work)
{
    const lum_asset_desc *desc = work->desc;
    lum_assets *assets = work->assets;
    char name[LUM_NAME_SIZE];
    if (!desc->name || !!desc->bytes + !!desc->image + !!desc->sound != 1)
        return lum_fail(LUM_ERROR_INVALID, "lum_asset_create: give a .name, and one of .bytes, .image and .sound");
    if (desc->flags & ~(uint32_t)(desc->bytes ? LUM_ASSET_RAW : 0))
        return lum_fail(LUM_ERROR_INVALID, "cannot make \"%s\": the only flag is LUM_ASSET_RAW, for .bytes",
                        desc->name);
    if (lum_name_join(name, "", desc->name) != LUM_OK)
        return lum_error_status();

    pthread_mutex_lock(&assets->lock);
    work->entry = lum_entry_intern(assets, name, desc->flags & LUM_ASSET_RAW);
    pthread_mutex_unlock(&assets->lock);
    if (!work->entry || (desc->bytes ? make_from_bytes : make_from_media)(work) != LUM_OK)
        return lum_error_status();

    pthread_mutex_lock(&assets->lock);
    work->entry->made = true;
    lum_entry_make_resident(assets, work->entry);
    lum_entry_set_live(assets, work->entry, work->version);
    pthread_mutex_unlock(&assets->lock);
    lum_entry_show_to_ticks(assets, work->entry);
    return LUM_OK;
}

lum_asset lum_asset_create(lum_engine *engine, const lum_asset_desc *desc)
{
    lum_asset_desc own;
    making work = { .assets = require_declare(engine, __func__), .desc = &own };
    if (!work.assets)
        return (lum_asset){ 0 };
    if (LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK && make(&work) == LUM_OK && work.entry)
        return (lum_asset){ work.entry->id };
    lum_world_note_refusal(work.assets->world);
    lum_version_destroy(work.version);
    return (lum_asset){ 0 };
}

static const char *keep_text(char **room, const char *text)
{
    const char *kept = text ? *room : NULL;
    if (text)
        *room = stpcpy(*room, text) + 1;
    return kept;
}

static bool is_usable(const char *text)
{
    return !text || (*text && strlen(text) <= MAX_TYPE_TEXT);
}

/* Returns the type's index, or -1 after lum_fail. */
static int add_type(lum_assets *assets, lum_asset_type_desc desc)
{
    if (desc.extension && *desc.extension == '.')
        desc.extension++;
    if (!desc.name || !desc.decode || (!desc.extension && !desc.signature) || !is_usable(desc.name) ||
        !is_usable(desc.extension) || !is_usable(desc.signature)) {
        lum_fail(LUM_ERROR_INVALID,
                 "lum_asset_type_add: give .decode, a .name, and an .extension or a .signature, of 1 to %d bytes each",
                 MAX_TYPE_TEXT);
        return -1;
    }
    int index = 0;
    while (index < LUM_MAX_ASSET_TYPES && assets->types[index] &&
           strcmp(atomic_load(&assets->types[index])->desc.name, desc.name) != 0)
        index++;
    if (index == LUM_MAX_ASSET_TYPES) {
        lum_fail(LUM_ERROR_LIMIT, "cannot add %s: a module can have %d types of asset", desc.name, LUM_MAX_ASSET_TYPES);
        return -1;
    }

    lum_own_type *type = lum_allocate(1, sizeof *type + (size_t)3 * (MAX_TYPE_TEXT + 1), "a type of asset");
    if (!type)
        return -1;
    char *room = type->text;
    desc.name = keep_text(&room, desc.name);
    desc.extension = keep_text(&room, desc.extension);
    desc.signature = keep_text(&room, desc.signature);
    type->desc = desc;
    type->declaration = assets->declaration;
    type->replaced = assets->types[index];
    atomic_store(&assets->types[index], type);
    if (type->replaced)
        lum_assets_decode_again(assets, LUM_ASSET_KIND_FIRST_OWN + (uint32_t)index);
    return index;
}

lum_asset_type lum_asset_type_add(lum_engine *engine, const lum_asset_type_desc *desc)
{
    lum_asset_type_desc own;
    lum_assets *assets = require_declare(engine, __func__);
    const int index = assets && LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? add_type(assets, own) : -1;
    if (assets && index < 0)
        lum_world_note_refusal(assets->world);
    return (lum_asset_type){ index < 0 ? 0 : LUM_ASSET_KIND_FIRST_OWN + (uint64_t)index };
}
