/* Takes packets into the scene, and draws it. */
#include "render/renderer.h"

#include "base/memory.h"

#include <lumina/trace.h>

#include <stdlib.h>

#define SWAP(a, b)                      \
    do {                                \
        const __typeof__(a) held = (a); \
        (a) = (b);                      \
        (b) = held;                     \
    } while (0)

static lum_status take_changes(lum_renderer *renderer, lum_packet *packet)
{
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&packet->made, lum_made); i++) {
        lum_made *made = &LUM_ITEMS(&packet->made, lum_made)[i];
        status = lum_gpu_resources_put(&renderer->library, *made);
        made->value = NULL;
    }
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&packet->changes, lum_block_change); i++) {
        lum_block_change *change = &LUM_ITEMS(&packet->changes, lum_block_change)[i];
        status = lum_proxies_put(&renderer->proxies[change->kind], change->slot, change->block, renderer->pool);
        change->block = NULL;
    }
    return status;
}

lum_status lum_renderer_take(lum_renderer *renderer, lum_packet *packet)
{
    const lum_time start = lum_clock_now();
    const lum_status status = take_changes(renderer, packet);
    renderer->statistics.dropped += renderer->latest.purpose == LUM_PACKET_TO_DRAW && !renderer->is_drawn;
    if (packet->purpose == LUM_PACKET_TO_CAPTURE) {
        SWAP(packet->canvas, renderer->latest.canvas);
        SWAP(packet->ui, renderer->latest.ui);
    }
    SWAP(*packet, renderer->latest);
    lum_packet_clear(packet, renderer->pool);
    renderer->is_drawn = renderer->latest.purpose == LUM_PACKET_TO_KEEP;
    renderer->library.awaited = 0;
    renderer->spent += lum_clock_now() - start;
    return status;
}

static lum_status plan(lum_renderer *renderer, lum_gpu_frame *frame)
{
    LUM_ZONE("plan draws");
    const lum_time start = lum_clock_now();
    lum_packet *packet = &renderer->latest;
    lum_render_statistics *statistics = &renderer->statistics;
    *statistics = (lum_render_statistics){ sizeof *statistics, statistics->frames + 1, statistics->dropped,
                                           .copied = packet->copied, .gather_time = packet->gather_time };
    lum_gpu_resources_begin_frame(&renderer->library);
    lum_status status = lum_model_pass_plan(&renderer->model_pass, &renderer->proxies[LUM_MODELS], &renderer->library,
                                            packet, frame, statistics);
    if (status == LUM_OK)
        status = lum_draw_2d_pass_plan(&renderer->pass_2d, &renderer->proxies[LUM_SPRITES], &renderer->library, packet,
                                       frame, statistics);
    statistics->drain_time = renderer->spent + lum_clock_now() - start;
    renderer->spent = 0;
    return status;
}

static bool is_loading(const lum_gpu_resources *library)
{
    lum_asset_version *version =
        library->awaited ? lum_assets_pin(library->assets, (lum_asset){ library->awaited }) : NULL;
    if (version)
        lum_version_unpin(version);
    return library->awaited && !version;
}

/* A capture finds out what it lacks by being drawn, and is drawn again once that has loaded. */
static lum_status draw(lum_renderer *renderer)
{
    const lum_gpu_resources *library = &renderer->library;
    const bool captures = renderer->latest.purpose == LUM_PACKET_TO_CAPTURE;
    renderer->awaited = "an asset";
    if (captures && is_loading(library))
        return LUM_ERROR_TIMEOUT;

    lum_gpu_frame frame = { 0 };
    renderer->awaited = renderer->latest.target.is_shown ? "the GPU or the display" : "the GPU";
    lum_status status = library->driver->begin(library->gpu, &renderer->latest.target);
    if (status == LUM_OK)
        status = plan(renderer, &frame);
    if (status == LUM_OK)
        status = library->driver->draw(library->gpu, &frame, captures && !library->awaited);
    if (status != LUM_OK || (captures && library->awaited))
        return status == LUM_OK ? LUM_ERROR_TIMEOUT : status;
    renderer->is_drawn = true;
    renderer->step = captures                           ? LUM_RENDERER_MUST_READ
                     : renderer->latest.target.is_shown ? LUM_RENDERER_MUST_PRESENT
                                                        : LUM_RENDERER_IS_IDLE;
    return LUM_OK;
}

static lum_status read_back(lum_renderer *renderer)
{
    const lum_gpu_target *target = &renderer->latest.target;
    if (!renderer->captured) {
        if (!(renderer->captured =
                  lum_allocate(1, sizeof(lum_image_data) + (size_t)target->width * target->height * 4, "a screenshot")))
            return lum_error_status();
        *renderer->captured =
            *LUM_IMAGE_DATA(target->width, target->height, .pixels = (uint8_t *)(renderer->captured + 1));
    }
    return renderer->library.driver->read_pixels(renderer->library.gpu, (uint8_t *)(renderer->captured + 1));
}

static lum_status follow_through(lum_renderer *renderer)
{
    if (renderer->step == LUM_RENDERER_IS_IDLE)
        return LUM_OK;
    renderer->awaited = "the GPU";
    const lum_status status = renderer->step == LUM_RENDERER_MUST_READ
                                  ? read_back(renderer)
                                  : renderer->library.driver->present(renderer->library.gpu);
    if (status == LUM_OK)
        renderer->step = LUM_RENDERER_IS_IDLE;
    return status;
}

lum_status lum_renderer_try(lum_renderer *renderer)
{
    lum_status status = follow_through(renderer);
    if (status == LUM_OK && !renderer->is_drawn)
        status = draw(renderer);
    return status == LUM_OK ? follow_through(renderer) : status;
}

void lum_renderer_free(lum_renderer *renderer)
{
    for (int kind = 0; kind < LUM_BLOCK_KINDS; kind++)
        lum_proxies_free(&renderer->proxies[kind], renderer->pool);
    lum_model_pass_free(&renderer->model_pass);
    lum_draw_2d_pass_free(&renderer->pass_2d, &renderer->library);
    lum_gpu_resources_free(&renderer->library);
    lum_packet_clear(&renderer->latest, renderer->pool);
    free(renderer->captured);
}
