/* The calls that tell of a text's layout. It depends on the machine's fonts, so they refuse the simulation. */
#include "text/measure.h"

#include "base/sized_struct.h"
#include "base/status.h"
#include "text/layout_cache.h"
#include "text/text_desc.h"

/* Returns the cache, locked, or NULL after lum_fail. */
static lum_layout_cache *lock_block(lum_engine *engine, const lum_text_desc *desc, const char *text,
                                    lum_text_block *block, const char *function)
{
    lum_layout_cache *cache = lum_subsystem_require(engine, &lum_text_subsystem, function);
    lum_text_desc own;
    if (!cache || lum_assets_refuse_simulation(cache->assets, function) != LUM_OK ||
        lum_text_desc_read(&own, desc, function) != LUM_OK)
        return NULL;
    const size_t length = text ? strnlen(text, LUM_MAX_TEXT_LENGTH + 1) : 0;
    if (!text || length > LUM_MAX_TEXT_LENGTH) {
        lum_fail(LUM_ERROR_INVALID, "%s needs a text of at most %d bytes", function, LUM_MAX_TEXT_LENGTH);
        return NULL;
    }
    const lum_text_format format = lum_text_format_of(&own);
    const lum_text_layout *layout = lum_layout_cache_lock(cache, own.font, &format, text, (uint32_t)length);
    if (!layout) {
        lum_error cause;
        lum_error_keep(&cause, lum_error_status());
        lum_fail(cause.status, "%s: %s", function, cause.message);
        return NULL;
    }
    *block = lum_text_block_make(layout, format);
    return cache;
}

lum_status lum_text_measure(lum_engine *engine, const lum_text_desc *desc, const char *text, lum_vec2 *size)
{
    LUM_REQUIRE_ARGUMENT(size, LUM_ERROR_INVALID);
    *size = (lum_vec2){ 0 };
    lum_text_block block;
    lum_layout_cache *cache = lock_block(engine, desc, text, &block, __func__);
    if (!cache)
        return lum_error_status();
    *size = (lum_vec2){ block.layout->width * block.format.font_size, block.size.y };
    lum_layout_cache_unlock(cache);
    return LUM_OK;
}

lum_status lum_text_get_caret(lum_engine *engine, const lum_text_desc *desc, const char *text, size_t offset,
                              lum_box *caret)
{
    LUM_REQUIRE_ARGUMENT(caret, LUM_ERROR_INVALID);
    *caret = (lum_box){ 0 };
    lum_text_block block;
    lum_layout_cache *cache = lock_block(engine, desc, text, &block, __func__);
    if (!cache)
        return lum_error_status();
    *caret = lum_caret_box(&block, offset);
    lum_layout_cache_unlock(cache);
    return LUM_OK;
}

lum_status lum_text_get_offset(lum_engine *engine, const lum_text_desc *desc, const char *text, lum_vec2 point,
                               size_t *offset)
{
    LUM_REQUIRE_ARGUMENT(offset, LUM_ERROR_INVALID);
    *offset = 0;
    lum_text_block block;
    lum_layout_cache *cache = lock_block(engine, desc, text, &block, __func__);
    if (!cache)
        return lum_error_status();
    *offset = lum_caret_nearest(&block, point);
    lum_layout_cache_unlock(cache);
    return LUM_OK;
}

lum_status lum_text_move_caret(lum_engine *engine, const lum_text_desc *desc, const char *text, lum_caret_move move,
                               size_t *offset)
{
    lum_text_block block;
    lum_layout_cache *cache = lock_block(engine, desc, text, &block, __func__);
    if (!cache)
        return lum_error_status();
    *offset = lum_caret_moved(&block, *offset, move);
    lum_layout_cache_unlock(cache);
    return LUM_OK;
}

lum_status lum_text_get_selection(lum_engine *engine, const lum_text_desc *desc, const char *text, size_t from,
                                  size_t to, lum_vector *boxes)
{
    lum_text_block block;
    lum_layout_cache *cache = lock_block(engine, desc, text, &block, __func__);
    if (!cache)
        return lum_error_status();
    const lum_status status = lum_caret_select(&block, from, to, boxes);
    lum_layout_cache_unlock(cache);
    return status;
}
