/* Opens fonts as they are first used, and keeps layouts until they are the least recently used of too many, or old. */
#include "text/layout_cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/status.h"

#include <lumina/log.h>

#include <stdlib.h>

static lum_driver pango = LUM_DRIVER("pango", lum_text_driver, LUM_TEXT_DRIVER_VERSION);

typedef struct font_slot {
    lum_font font; /* without a set if it has failed */
    lum_error failure;
} font_slot;

typedef struct cache_entry {
    lum_link link;
    uint64_t hash, frame; /* of its last use */
    lum_text_layout *layout;
} cache_entry;

static void evict(lum_layout_cache *cache, cache_entry *entry)
{
    lum_id_map_remove(&cache->entries, entry->hash);
    lum_list_remove(&cache->by_use, &entry->link);
    cache->size -= sizeof *entry + entry->layout->size;
    free(entry->layout);
    free(entry);
}

static void evict_all(lum_layout_cache *cache)
{
    LUM_LIST_FOR_EACH(link, &cache->by_use)
        evict(cache, LUM_CONTAINER_OF(link, cache_entry, link));
}

static void make_room(lum_layout_cache *cache, size_t size, uint64_t frame)
{
    LUM_LIST_FOR_EACH(link, &cache->by_use) {
        cache_entry *entry = LUM_CONTAINER_OF(link, cache_entry, link);
        if (cache->size + size <= LUM_LAYOUT_CACHE_SIZE && entry->frame + LUM_LAYOUT_LIFETIME >= frame)
            break;
        evict(cache, entry);
    }
}

static void free_font(void *data)
{
    font_slot *slot = data;
    if (slot->font.set)
        slot->font.driver->close(slot->font.set);
    free(slot);
}

typedef struct font_request {
    lum_font *font;
    lum_bytes file;
} font_request;

static lum_status open_font(void *data)
{
    const font_request *request = data;
    lum_font *font = request->font;
    if ((font->driver = lum_driver_load(&pango)))
        font->set = font->driver->open(request->file.data, request->file.size, &font->metrics);
    return font->set ? LUM_OK : lum_error_status();
}

/* Without a version it is the system's font. Returns NULL after lum_fail. */
static font_slot *add_font(lum_layout_cache *cache, lum_asset asset, const lum_asset_version *version)
{
    font_slot *slot = lum_allocate(1, sizeof *slot, "a font");
    if (!slot || !lum_id_map_add(&cache->fonts, asset.id, slot, "a font")) {
        free(slot);
        return NULL;
    }
    slot->font.serial = version ? version->serial : 0;
    font_request request = { .font = &slot->font };
    if (version && version->kind == LUM_ASSET_KIND_BYTES)
        request.file = *(const lum_bytes *)version->value;
    lum_error_keep(&slot->failure, version && !request.file.size
                                       ? lum_fail(LUM_ERROR_INVALID, "it is not a font")
                                       : lum_driver_call_unpinned("lum-fonts", open_font, &request));
    if (version && !slot->font.set)
        LUM_LOG_WARNING("text", "cannot use \"%s\" as a font: %s", lum_version_name(version), slot->failure.message);
    return slot;
}

/* NULL unless it can be used. The registry has logged an asset that has failed, and what has been opened is kept while
 * a collected one loads again. */
static const lum_font *find_own_font(lum_layout_cache *cache, lum_asset asset)
{
    lum_asset_version *version = lum_assets_pin(cache->assets, asset);
    font_slot *slot = lum_id_map_find(&cache->fonts, asset.id);
    if (lum_version_state(version) == LUM_ASSET_READY && !(slot && slot->font.serial == version->serial)) {
        if (slot) {
            evict_all(cache);
            lum_id_map_remove(&cache->fonts, asset.id);
            free_font(slot);
        }
        slot = add_font(cache, asset, version);
    }
    if (version)
        lum_version_unpin(version);
    return slot && slot->font.set ? &slot->font : NULL;
}

/* Returns NULL after lum_fail. */
static const lum_font *find_font(lum_layout_cache *cache, lum_asset asset)
{
    const lum_font *own = asset.id ? find_own_font(cache, asset) : NULL;
    if (own)
        return own;
    const font_slot *slot = lum_id_map_find(&cache->fonts, 0);
    if (!slot && !(slot = add_font(cache, (lum_asset){ 0 }, NULL)))
        return NULL;
    return lum_error_raise(&slot->failure) == LUM_OK ? &slot->font : NULL;
}

/* Takes the layout over, which may be NULL. Returns NULL after lum_fail. */
static cache_entry *add_entry(lum_layout_cache *cache, uint64_t hash, lum_text_layout *layout, uint64_t frame)
{
    cache_entry *entry = layout ? lum_allocate(1, sizeof *entry, "a text") : NULL;
    if (!entry || !lum_id_map_add(&cache->entries, hash, entry, "a text")) {
        free(entry);
        free(layout);
        return NULL;
    }
    make_room(cache, sizeof *entry + layout->size, frame);
    *entry = (cache_entry){ .hash = hash, .layout = layout };
    cache->size += sizeof *entry + layout->size;
    cache->misses++;
    return entry;
}

static bool is_layout_of(const lum_text_layout *layout, const lum_font *font, float wrap_width, const char *text,
                         uint32_t length)
{
    return layout->font == font && layout->wrap_width == wrap_width && layout->length == length &&
           memcmp(layout->text, text, length) == 0;
}

static const lum_text_layout *find_layout(lum_layout_cache *cache, const lum_font *font, float wrap_width,
                                          const char *text, uint32_t length)
{
    const uint64_t frame = atomic_load(&cache->engine->frame);
    uint32_t width_bits;
    memcpy(&width_bits, &wrap_width, sizeof width_bits);
    const uint64_t hash = lum_hash_step(lum_hash_bytes(text, length), font->serial << 32 ^ width_bits);
    cache_entry *entry = lum_id_map_find(&cache->entries, hash);
    if (entry && is_layout_of(entry->layout, font, wrap_width, text, length)) {
        lum_list_remove(&cache->by_use, &entry->link);
    } else {
        if (entry)
            evict(cache, entry);
        if (!(entry = add_entry(cache, hash, lum_text_layout_create(font, text, length, wrap_width), frame)))
            return NULL;
    }
    entry->frame = frame;
    lum_list_append(&cache->by_use, &entry->link);
    return entry->layout;
}

const lum_text_layout *lum_layout_cache_lock(lum_layout_cache *cache, lum_asset font, const lum_text_format *format,
                                             const char *text, uint32_t length)
{
    pthread_mutex_lock(&cache->lock);
    const lum_font *found = find_font(cache, font);
    const lum_text_layout *layout =
        found ? find_layout(cache, found, format->wrap_width / format->font_size, text, length) : NULL;
    if (!layout)
        pthread_mutex_unlock(&cache->lock);
    return layout;
}

void lum_layout_cache_unlock(lum_layout_cache *cache)
{
    pthread_mutex_unlock(&cache->lock);
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_layout_cache *cache = state;
    *cache = (lum_layout_cache){ .engine = engine, .assets = lum_subsystem_state(engine, &lum_assets_subsystem) };
    pthread_mutex_init(&cache->lock, NULL);
    return LUM_OK;
}

static void destroy(void *state)
{
    lum_layout_cache *cache = state;
    evict_all(cache);
    lum_id_map_free(&cache->entries, NULL);
    lum_id_map_free(&cache->fonts, free_font);
    pthread_mutex_destroy(&cache->lock);
}

const lum_subsystem lum_text_subsystem = {
    .name = "text",
    .size = sizeof(lum_layout_cache),
    .create = create,
    .destroy = destroy,
};
