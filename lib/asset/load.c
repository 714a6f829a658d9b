/* What a loader does for one asset: find its file, choose a decoder, and request what the file refers to. */
#include "asset/load.h"

#include "asset/color_key.h"
#include "asset/locate.h"
#include "asset/map_codec.h"
#include "asset/shader_text.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sized_struct.h"

#include <lumina/log.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGE_FILE = 4 << 20, /* which is worth a job to hash */
    SMALL_FILE = 1 << 20  /* a larger one must show a known format before it is read */
};

typedef struct loading {
    lum_asset_file file;
    lum_assets *assets;
    lum_asset_entry *entry;
    lum_asset_version *version;
    lum_dependency_request *request;
    bool has_loader;   /* it is read from a file by a job, and not made by the game */
    lum_rights rights; /* of what it refers to */
    char home[LUM_NAME_SIZE];
    bool has_key; /* its name gives a colour that is transparent */
    uint32_t key;
    lum_bytes unhashed; /* its own file, until that is in the fingerprint */
    lum_counter hashing;
} loading;

/* Returns the type's index, or -1. */
static int own_type_by(const lum_assets *assets, const char *name, const char *bytes, size_t size)
{
    for (int i = 0; i < LUM_MAX_ASSET_TYPES && assets->types[i]; i++) {
        const lum_own_type *own = atomic_load(&assets->types[i]);
        const lum_asset_type_desc *type = &own->desc;
        const char *signature = type->signature;
        if (atomic_load(&own->is_withdrawn))
            continue;
        if (name ? type->extension && lum_name_has_extension(name, type->extension)
                 : signature && size >= strlen(signature) && memcmp(bytes, signature, strlen(signature)) == 0)
            return i;
    }
    return -1;
}

static bool is_shader(const loading *work)
{
    return !work->entry->raw && lum_name_has_extension(work->entry->name, "glsl");
}

/* Content counts before the extension, except that a module's extension wins over a guess at a text format. Returns
 * LUM_ASSET_KIND_FAILURE after lum_fail. */
static uint32_t kind_of(const loading *work, const char *bytes, size_t size)
{
    static const lum_asset_kind kinds[] = { [LUM_MEDIA_IMAGE] = LUM_ASSET_KIND_IMAGE,
                                            [LUM_MEDIA_SOUND] = LUM_ASSET_KIND_SOUND,
                                            [LUM_MEDIA_MODEL] = LUM_ASSET_KIND_MODEL,
                                            [LUM_MEDIA_MAP] = LUM_ASSET_KIND_MAP };
    if (work->entry->raw)
        return LUM_ASSET_KIND_BYTES;
    const size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    int own = own_type_by(work->assets, NULL, bytes + mark, size - mark);
    if (own < 0 && !lum_media_has_signature(bytes, size))
        own = own_type_by(work->assets, work->entry->name, NULL, 0);
    if (own < 0 && (lum_media_is_font(bytes, size) || is_shader(work)))
        return LUM_ASSET_KIND_BYTES;
    return own < 0 ? kinds[lum_media_identify(bytes, size, work->entry->name)]
                   : LUM_ASSET_KIND_FIRST_OWN + (uint32_t)own;
}

static lum_status check_length(const lum_location *file)
{
    if (file->length <= LUM_MAX_ASSET_SIZE)
        return LUM_OK;
    return lum_fail(LUM_ERROR_LIMIT, "the file has %" PRIu64 " bytes, past the limit of 1 GiB", file->length);
}

/* Such a sound stays in its file, so its version is then complete. */
static lum_status take_if_long_sound(const loading *work, const lum_location *location, lum_file *file)
{
    const lum_sound_source source = lum_sound_source_in_file(file, location->length);
    lum_sound_data *sound;
    const lum_status status = lum_sound_measure(&source, &sound);
    if (!sound)
        return status;
    lum_asset_version *version = work->version;
    version->kind = LUM_ASSET_KIND_SOUND;
    version->fingerprint = lum_hash_step(location->length, sound->frame_count);
    version->value = sound;
    version->destroy = free;
    return (version->path = lum_copy_string(location->path, "a sound")) ? LUM_OK : lum_error_status();
}

static lum_status check_head(const loading *work, const lum_location *location, lum_file *file)
{
    char head[LUM_MEDIA_HEAD_SIZE];
    size_t size = 0;
    if (lum_file_read_at(file, 0, head, sizeof head, &size) != LUM_OK)
        return lum_error_status();
    const uint32_t kind = kind_of(work, head, size);
    if (kind == LUM_ASSET_KIND_SOUND)
        return take_if_long_sound(work, location, file);
    if (check_length(location) != LUM_OK || kind == LUM_ASSET_KIND_FAILURE)
        return lum_error_status();
    return kind == LUM_ASSET_KIND_IMAGE ? lum_media_require(head, size, LUM_MEDIA_IMAGE) : LUM_OK;
}

static lum_status look_into(const loading *work, const lum_location *location)
{
    lum_file *file = lum_file_open(work->assets->scheduler, LUM_FILE(.path = location->path));
    const lum_status status = file ? check_head(work, location, file) : lum_error_status();
    lum_file_close(file);
    return status;
}

static lum_status read_own_file(loading *work, lum_bytes *bytes)
{
    lum_assets *assets = work->assets;
    pthread_mutex_lock(&assets->lock);
    const lum_rights rights = { work->entry->trusted, work->entry->home };
    work->entry->watch_keys.length = 0; /* the search watches what it finds on its way now */
    pthread_mutex_unlock(&assets->lock);

    lum_location file;
    char name[LUM_NAME_SIZE];
    work->has_key = lum_color_key_split(work->entry->name, name, &work->key);
    lum_status status = lum_locate(assets, name, rights, work->entry, &file);
    if (status == LUM_OK && file.length > SMALL_FILE && !work->entry->raw)
        status = look_into(work, &file);
    if (status != LUM_OK || work->version->path)
        return status;
    if ((status = check_length(&file)) != LUM_OK)
        return status;
    memcpy(work->home, file.path, sizeof work->home);
    lum_name_cut_to_folder(work->home);
    work->rights.home = rights.anywhere ? work->home : rights.home;
    return lum_file_read(assets->scheduler, file.path, LUM_MAX_ASSET_SIZE, bytes);
}

static void add_fingerprint(lum_asset_version *version, const lum_bytes *bytes)
{
    version->fingerprint = lum_hash_step(version->fingerprint, lum_hash_bytes(bytes->data, bytes->size));
}

static lum_status hash_own_file(void *data)
{
    loading *work = data;
    add_fingerprint(work->version, &work->unhashed);
    work->unhashed = (lum_bytes){ 0 };
    return LUM_OK;
}

/* A large file is hashed by another job while it is decoded. The main thread takes no job of low priority, but
 * has no frame to delay while the game waits to start. */
static void begin_fingerprint(loading *work, const lum_bytes *bytes)
{
    const lum_priority priority = atomic_load(&work->assets->start_waits) ? LUM_PRIORITY_NORMAL : LUM_PRIORITY_LOW;
    work->unhashed = *bytes;
    if (!work->has_loader || bytes->size < LARGE_FILE ||
        lum_job_submit(work->assets->scheduler, LUM_JOB(.name = "hash asset", .run = hash_own_file, .data = work,
                                                        .counter = &work->hashing, .priority = priority)) != LUM_OK)
        hash_own_file(work);
}

/* The job may have failed before it started. */
static void finish_fingerprint(loading *work)
{
    if (!lum_counter_done(&work->hashing))
        lum_counter_wait(&work->hashing);
    if (work->unhashed.data)
        hash_own_file(work);
}

/* Under --watch, a change to that file reloads this asset. */
static lum_status read_reference(loading *work, const char *referrer, const char *reference, char name[LUM_NAME_SIZE],
                                 lum_bytes *bytes)
{
    lum_location file;
    finish_fingerprint(work);
    if (lum_locate_reference(work->assets, referrer, reference, work->rights, work->entry, name, &file) != LUM_OK ||
        check_length(&file) != LUM_OK)
        return lum_error_status();
    return lum_file_read(work->assets->scheduler, file.path, LUM_MAX_ASSET_SIZE, bytes);
}

static lum_status read_part(void *data, const char *referrer, const char *reference, char name[LUM_NAME_SIZE],
                            lum_bytes *bytes)
{
    loading *work = data;
    const lum_status status = read_reference(work, referrer, reference, name, bytes);
    if (status == LUM_OK)
        add_fingerprint(work->version, bytes);
    return status;
}

static lum_status read_part_of_model(void *data, const char *reference, lum_bytes *bytes)
{
    const loading *work = data;
    char name[LUM_NAME_SIZE];
    return read_part(data, work->entry->name, reference, name, bytes);
}

static lum_asset request_name(loading *work, const char *name, bool raw)
{
    lum_assets *assets = work->assets;
    pthread_mutex_lock(&assets->lock);
    lum_asset_entry *entry = lum_entry_intern(assets, name, raw);
    if (entry) {
        const bool has_new_rights =
            !entry->home && work->rights.home && (entry->home = lum_copy_string(work->rights.home, "an asset"));
        entry->referrer = entry->referrer ? entry->referrer : work->entry;
        work->request(assets, entry, has_new_rights);
    }
    pthread_mutex_unlock(&assets->lock);
    return (lum_asset){ entry ? entry->id : 0 };
}

/* A missing file is requested all the same: its failure is logged, and --watch may see it appear. */
static lum_asset request_reference(loading *work, const char *reference, bool raw)
{
    char name[LUM_NAME_SIZE];
    lum_location file;
    const lum_status status =
        lum_locate_reference(work->assets, work->entry->name, reference, work->rights, NULL, name, &file);
    if (!*name || status == LUM_ERROR_DENIED || status == LUM_ERROR_CANCELLED) {
        lum_fail(status, "cannot load \"%s\", which \"%s\" refers to: %s", reference, work->entry->name,
                 lum_error_message());
        return (lum_asset){ 0 };
    }
    return request_name(work, name, raw);
}

static lum_status note_dependency(loading *work, lum_asset dependency)
{
    if (lum_version_dependency_count(work->version) == LUM_MAX_DEPENDENCIES)
        return lum_fail(LUM_ERROR_LIMIT, "it refers to more than %d files, which is the limit", LUM_MAX_DEPENDENCIES);
    lum_asset *noted = LUM_PUSH(&work->version->dependencies, lum_asset, "an asset");
    if (noted)
        *noted = dependency;
    return noted ? LUM_OK : lum_error_status();
}

lum_asset lum_asset_depend(lum_asset_file *file, const char *reference, uint32_t flags)
{
    LUM_REQUIRE_ARGUMENT(file, (lum_asset){ 0 });
    LUM_REQUIRE_ARGUMENT(reference, (lum_asset){ 0 });
    if (flags & ~(uint32_t)(LUM_ASSET_RAW | LUM_ASSET_CONFINED)) {
        lum_fail(LUM_ERROR_INVALID, "%s: unknown flags %#x", __func__, flags);
        return (lum_asset){ 0 };
    }
    loading *work = LUM_CONTAINER_OF(file, loading, file);
    const lum_asset dependency = request_reference(work, reference, flags & LUM_ASSET_RAW);
    return dependency.id && note_dependency(work, dependency) == LUM_OK ? dependency : (lum_asset){ 0 };
}

static lum_status request_textures(loading *work, const lum_model_data *model)
{
    for (uint32_t i = 0; i < model->texture_count; i++) {
        const char *path = model->textures[i].path;
        const lum_asset texture = path ? request_reference(work, path, false) : (lum_asset){ 0 };
        if (path && !texture.id) {
            if (lum_error_status() != LUM_ERROR_DENIED && lum_error_status() != LUM_ERROR_INVALID)
                return lum_error_status();
            LUM_LOG_WARNING("asset", "%s; it gets a placeholder", lum_error_message());
        }
        if (note_dependency(work, texture) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_assets_derive_from_models(lum_assets *assets, lum_model_deriver *derive)
{
    assets->derive_from_model = derive;
}

void lum_assets_stop_deferring(lum_assets *assets)
{
    if (!atomic_load(&assets->derives_at_once))
        atomic_store(&assets->derives_at_once, true);
}

static lum_status decode_model(loading *work, const lum_bytes *bytes)
{
    lum_asset_version *version = work->version;
    lum_model_deriver *derive = work->assets->derive_from_model;
    version->value =
        lum_model_decode(bytes->data, bytes->size, &(lum_model_source){ work->entry->name, read_part_of_model, work });
    version->destroy = lum_model_free;
    if (!version->value || request_textures(work, version->model) != LUM_OK)
        return lum_error_status();
    return derive ? derive(version, work->has_loader && !atomic_load(&work->assets->derives_at_once)) : LUM_OK;
}

/* A map's tiles are numbered by the image's real size, as in Tiled, so that size is part of the fingerprint. */
static lum_status load_image_of_map(void *data, const char *referrer, const char *reference, lum_map_image *image)
{
    loading *work = data;
    char name[LUM_NAME_SIZE] = "";
    lum_bytes bytes = { 0 };
    lum_status status = read_reference(work, referrer, reference, name, &bytes);
    if (status == LUM_OK)
        status = lum_image_measure(bytes.data, bytes.size, &image->width, &image->height);
    lum_bytes_free(&bytes);
    if (!*name || status == LUM_ERROR_DENIED || status == LUM_ERROR_CANCELLED || status == LUM_ERROR_NO_MEMORY)
        return status;
    lum_error_message(); /* the image's own load tells of any other failure */
    work->version->fingerprint =
        lum_hash_step(work->version->fingerprint, (uint64_t)image->width << 32 | image->height);
    if ((image->has_key && lum_color_key_append(name, image->key) != LUM_OK) ||
        !(image->asset = request_name(work, name, false)).id)
        return lum_error_status();
    return note_dependency(work, image->asset);
}

/* It has a dependency for each #include, which is zero for a path that is refused. */
static lum_status request_includes(loading *work, const lum_bytes *bytes)
{
    lum_glsl_reader reader = { bytes->data, .end = bytes->data + bytes->size };
    lum_status status = lum_glsl_check(bytes->data, bytes->size);
    for (lum_glsl_line line; status == LUM_OK && lum_glsl_read_line(&reader, &line);) {
        char path[LUM_NAME_SIZE];
        if (!line.include)
            continue;
        snprintf(path, sizeof path, "%.*s", (int)line.include_length, line.include);
        const lum_asset included = request_reference(work, path, !lum_name_has_extension(path, "glsl"));
        if (!included.id)
            LUM_LOG_WARNING("asset", "%s", lum_error_message());
        status = note_dependency(work, included);
    }
    return status;
}

static lum_status decode_own(loading *work, const lum_bytes *bytes)
{
    lum_asset_version *version = work->version;
    version->type = atomic_load(&work->assets->types[version->kind - LUM_ASSET_KIND_FIRST_OWN]);
    atomic_fetch_add(&version->type->values, 1);
    const lum_asset_type_desc *type = &version->type->desc;
    work->file = (lum_asset_file){ sizeof work->file, work->entry->name, bytes->data, bytes->size, type->data };
    const uint32_t serial = lum_error_serial();
    const lum_status status = type->decode(&work->file, &version->value);
    if (status != LUM_OK)
        return lum_fail(status, "%s", lum_error_since(serial, status));
    version->destroy = type->destroy;
    return version->value ? LUM_OK : lum_fail(LUM_ERROR_INVALID, "the decoder of %s has made no value", type->name);
}

static void keep_bytes(lum_asset_version *version, lum_bytes *bytes)
{
    version->bytes = *bytes;
    *bytes = (lum_bytes){ 0 };
}

static lum_status decode(loading *work, lum_bytes *bytes)
{
    lum_asset_version *version = work->version;
    begin_fingerprint(work, bytes);
    version->kind = kind_of(work, bytes->data, bytes->size);
    switch (version->kind) {
    case LUM_ASSET_KIND_FAILURE:
        break;
    case LUM_ASSET_KIND_IMAGE:
        version->value = lum_image_decode(bytes->data, bytes->size);
        version->destroy = free;
        if (version->value && work->has_key)
            lum_color_key_apply(version->value, work->key);
        break;
    case LUM_ASSET_KIND_SOUND:
        version->value = lum_sound_decode(bytes->data, bytes->size);
        version->destroy = free;
        if (version->sound && !version->sound->samples)
            keep_bytes(version, bytes);
        break;
    case LUM_ASSET_KIND_MODEL:
        return decode_model(work, bytes);
    case LUM_ASSET_KIND_MAP:
        version->value = lum_map_decode(bytes->data, bytes->size,
                                        &(lum_map_source){ work->entry->name, read_part, load_image_of_map, work });
        version->destroy = lum_model_free;
        break;
    case LUM_ASSET_KIND_BYTES:
        if (is_shader(work) && request_includes(work, bytes) != LUM_OK)
            return lum_error_status();
        keep_bytes(version, bytes);
        version->value = &version->bytes;
        break;
    default:
        return decode_own(work, bytes);
    }
    return version->value ? LUM_OK : lum_error_status();
}

lum_asset_version *lum_entry_load(lum_assets *assets, lum_asset_entry *entry, lum_bytes *made,
                                  lum_dependency_request *request)
{
    loading work = {
        .assets = assets, .entry = entry, .request = request, .has_loader = !made, .version = lum_version_create(entry)
    };
    lum_bytes bytes = made ? *made : (lum_bytes){ 0 };
    const bool loaded = work.version && (made || read_own_file(&work, &bytes) == LUM_OK) &&
                        (work.version->path || decode(&work, &bytes) == LUM_OK);
    finish_fingerprint(&work);
    lum_bytes_free(&bytes);
    if (loaded)
        return work.version;

    pthread_mutex_lock(&assets->lock);
    const lum_asset_entry *referrer = entry->referrer;
    pthread_mutex_unlock(&assets->lock);
    if (referrer)
        lum_fail(lum_error_status(), "cannot load \"%s\", which \"%s\" refers to: %s", entry->name, referrer->name,
                 lum_error_message());
    else
        lum_fail(lum_error_status(), "cannot load \"%s\": %s", entry->name, lum_error_message());
    lum_asset_version *failure = lum_version_of_failure(entry);
    lum_version_destroy(work.version);
    return failure;
}
