/* An engine's fonts, and the layouts of the texts that it has lately measured or drawn. The frame and the render queue
 * share them, so a text that is measured and then drawn is laid out once. No tick reads them. */
#pragma once

#include "asset/assets.h"
#include "base/id_map.h"
#include "base/list.h"
#include "text/layout.h"

enum {
    LUM_LAYOUT_CACHE_SIZE = 32 << 20, /* bytes */
    LUM_LAYOUT_LIFETIME = 128,        /* frames without a use */
};

typedef struct lum_layout_cache {
    lum_engine *engine;
    lum_assets *assets;

    pthread_mutex_t lock;
    lum_id_map fonts;   /* by their assets' ids */
    lum_id_map entries; /* by a hash of the font, the wrap width and the text */
    lum_list by_use;    /* the entries, from the least recently used */
    size_t size;
    uint64_t misses;
} lum_layout_cache;

/* Locks the cache, and returns a layout which, like its font, may be used until the cache is unlocked. A font that is
 * loading or broken gives way to the system's. Returns NULL after lum_fail, and the cache is then not locked. Any
 * thread; the caller must not park meanwhile. */
const lum_text_layout *lum_layout_cache_lock(lum_layout_cache *cache, lum_asset font, const lum_text_format *format,
                                             const char *text, uint32_t length);
void lum_layout_cache_unlock(lum_layout_cache *cache);

/* Its state is the cache. */
extern const lum_subsystem lum_text_subsystem;
