/* The public calls that ask the renderer about its picture, and the ways from an engine to its parts. */
#include "render/render.h"

#include "base/sized_struct.h"
#include "subsystem/side_effects.h"
#include "world/access_check.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/window.h>

#include <limits.h>

enum {
    MAX_PENDING_SCREENSHOTS = 16
};

lum_draw_list *lum_engine_draw_list(const lum_engine *engine, const char *function)
{
    lum_render *render = lum_engine_render(engine, function);
    return render ? &render->draw_list : NULL;
}

lum_render_queue *lum_engine_render_queue(const lum_engine *engine, const char *function)
{
    lum_render *render = lum_engine_render(engine, function);
    return render ? &render->queue : NULL;
}

lum_window *lum_engine_window(const lum_engine *engine, const char *function)
{
    lum_render *render = lum_engine_render(engine, function);
    return render && lum_caller_require_main(render->world, function) == LUM_OK ? &render->window : NULL;
}

lum_status lum_window_get_info(lum_engine *engine, lum_window_info *info)
{
    const lum_window *window = lum_engine_window(engine, __func__);
    if (!window || lum_assets_refuse_simulation(lum_engine_assets(engine, __func__), __func__) != LUM_OK)
        return lum_error_status();
    const lum_window_state *state = &window->state;
    const bool has_picture = lum_engine_render(engine, __func__)->output != LUM_RENDER_NOWHERE;
    const lum_window_info own = { sizeof own,
                                  has_picture ? state->width : 0,
                                  has_picture ? state->height : 0,
                                  state->scale,
                                  window->platform != NULL,
                                  state->is_visible,
                                  state->is_focused,
                                  state->is_fullscreen };
    return LUM_DESCRIPTOR_WRITE(info, &own);
}

lum_status lum_render_get_statistics(lum_engine *engine, lum_render_statistics *statistics)
{
    lum_render_queue *render_queue = lum_engine_render_queue(engine, __func__);
    if (!render_queue || lum_assets_refuse_simulation(lum_engine_assets(engine, __func__), __func__) != LUM_OK)
        return lum_error_status();
    lum_spinlock_lock(&render_queue->statistics_lock);
    const lum_render_statistics own = render_queue->statistics;
    lum_spinlock_unlock(&render_queue->statistics_lock);
    return LUM_DESCRIPTOR_WRITE(statistics, &own);
}

lum_status lum_entity_get_drawn_transform(lum_engine *engine, lum_entity entity, lum_transform *transform)
{
    LUM_REQUIRE_ARGUMENT(transform, LUM_ERROR_INVALID);
    const lum_render *render = lum_engine_render(engine, __func__);
    if (!render || lum_caller_require_main(render->world, __func__) != LUM_OK ||
        lum_assets_refuse_simulation(render->assets, __func__) != LUM_OK ||
        !lum_caller_check_entity(&(lum_caller){ render->world, NULL, __func__ }, entity))
        return lum_error_status();
    if (lum_extract_pose(&render->extractor, render->world, render->share, entity, transform))
        return LUM_OK;
    return lum_fail(LUM_ERROR_NOT_FOUND, "%s: %s is not alive, or has no transform", __func__,
                    lum_world_label(render->world, entity).text);
}

/* A failure would show a tick whether there is a picture, so what cannot be taken is only warned of. */
static lum_status apply_screenshot(lum_engine *engine, const lum_effect *effect)
{
    lum_render *render = lum_engine_render(engine, __func__);
    const bool has_picture = atomic_load(&render->draw_list.is_wanted);
    if (has_picture && lum_render_pending_screenshots(render) < MAX_PENDING_SCREENSHOTS)
        return lum_draw_list_add_screenshot(&render->draw_list, effect->payload_size ? effect->payload : NULL,
                                            *(const uint32_t *)effect->arguments);
    if (effect->payload_size && lum_throttle_admit(&render->draw_list.complaints, &(uint64_t){ 0 }))
        LUM_LOG_WARNING("render", "the screenshot \"%s\" is not taken: %s", (const char *)effect->payload,
                        has_picture ? "16 are waiting already" : "nothing is drawn; run with --offscreen");
    return LUM_OK;
}

lum_status lum_render_screenshot(lum_engine *engine, const char *path, uint32_t flags)
{
    if (!lum_engine_render(engine, __func__))
        return lum_error_status();
    if (flags & ~(uint32_t)LUM_SCREENSHOT_NO_HUD)
        return lum_fail(LUM_ERROR_INVALID, "%s: unknown flags %#x", __func__, flags);
    if (path && (!*path || strnlen(path, PATH_MAX) == PATH_MAX))
        return lum_fail(LUM_ERROR_INVALID, "%s: the path is empty, or too long", __func__);
    return lum_effect_emit(engine, &(lum_effect){ apply_screenshot, LUM_EFFECT_ARGUMENTS(flags), .payload = path,
                                                  .payload_size = path ? strlen(path) + 1 : 0 });
}

const lum_image_data *lum_render_get_screenshot(lum_engine *engine)
{
    const lum_render *render = lum_engine_render(engine, __func__);
    if (!render || lum_caller_require_main(render->world, __func__) != LUM_OK ||
        lum_assets_refuse_simulation(render->assets, __func__) != LUM_OK)
        return NULL;
    return render->screenshot && !lum_render_pending_screenshots(render) ? &render->screenshot->image : NULL;
}
