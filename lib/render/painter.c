/* Takes packets into the scene, and draws it. */
#include "render/painter.h"

#include "base/memory.h"

#include <lumina/trace.h>

#include <stdlib.h>

#define SWAP(a, b)                      \
    do {                                \
        const __typeof__(a) held = (a); \
        (a) = (b);                      \
        (b) = held;                     \
    } while (0)

static lum_status take_changes(lum_painter *painter, lum_packet *packet)
{
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&packet->made, lum_made); i++) {
        lum_made *made = &LUM_ITEMS(&packet->made, lum_made)[i];
        status = lum_library_put(&painter->library, *made);
        made->value = NULL;
    }
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&packet->changes, lum_block_change); i++) {
        lum_block_change *change = &LUM_ITEMS(&packet->changes, lum_block_change)[i];
        status = lum_proxies_put(&painter->proxies[change->kind], change->slot, change->block, painter->pool);
        change->block = NULL;
    }
    return status;
}

lum_status lum_painter_take(lum_painter *painter, lum_packet *packet)
{
    const lum_time start = lum_clock_now();
    const lum_status status = take_changes(painter, packet);
    painter->statistics.dropped += painter->latest.purpose == LUM_PACKET_TO_DRAW && !painter->is_drawn;
    if (packet->purpose == LUM_PACKET_TO_CAPTURE) {
        SWAP(packet->canvas, painter->latest.canvas);
        SWAP(packet->ui, painter->latest.ui);
    }
    SWAP(*packet, painter->latest);
    lum_packet_clear(packet, painter->pool);
    painter->is_drawn = painter->latest.purpose == LUM_PACKET_TO_KEEP;
    painter->library.awaited = 0;
    painter->spent += lum_clock_now() - start;
    return status;
}

static lum_status plan(lum_painter *painter, lum_gpu_frame *frame)
{
    LUM_ZONE("plan draws");
    const lum_time start = lum_clock_now();
    lum_packet *packet = &painter->latest;
    lum_render_statistics *statistics = &painter->statistics;
    *statistics = (lum_render_statistics){ sizeof *statistics, statistics->frames + 1, statistics->dropped,
                                           .copied = packet->copied, .gather_time = packet->gather_time };
    lum_library_begin_frame(&painter->library);
    lum_status status = lum_model_pass_plan(&painter->model_pass, &painter->proxies[LUM_MODELS], &painter->library,
                                            packet, frame, statistics);
    if (status == LUM_OK)
        status = lum_flat_pass_plan(&painter->flat_pass, &painter->proxies[LUM_SPRITES], &painter->library, packet,
                                    frame, statistics);
    statistics->drain_time = painter->spent + lum_clock_now() - start;
    painter->spent = 0;
    return status;
}

static bool is_loading(const lum_library *library)
{
    lum_asset_version *version =
        library->awaited ? lum_assets_pin(library->assets, (lum_asset){ library->awaited }) : NULL;
    if (version)
        lum_version_unpin(version);
    return library->awaited && !version;
}

/* A capture finds out what it lacks by being drawn, and is drawn again once that has loaded. */
static lum_status draw(lum_painter *painter)
{
    const lum_library *library = &painter->library;
    const bool captures = painter->latest.purpose == LUM_PACKET_TO_CAPTURE;
    painter->awaited = "an asset";
    if (captures && is_loading(library))
        return LUM_ERROR_TIMEOUT;

    lum_gpu_frame frame = { 0 };
    painter->awaited = painter->latest.target.is_shown ? "the GPU or the display" : "the GPU";
    lum_status status = library->driver->begin(library->gpu, &painter->latest.target);
    if (status == LUM_OK)
        status = plan(painter, &frame);
    if (status == LUM_OK)
        status = library->driver->draw(library->gpu, &frame, captures && !library->awaited);
    if (status != LUM_OK || (captures && library->awaited))
        return status == LUM_OK ? LUM_ERROR_TIMEOUT : status;
    painter->is_drawn = true;
    painter->step = captures                          ? LUM_PAINTER_MUST_READ
                    : painter->latest.target.is_shown ? LUM_PAINTER_MUST_PRESENT
                                                      : LUM_PAINTER_IS_IDLE;
    return LUM_OK;
}

static lum_status read_back(lum_painter *painter)
{
    const lum_gpu_target *target = &painter->latest.target;
    if (!painter->captured) {
        if (!(painter->captured =
                  lum_allocate(1, sizeof(lum_image_data) + (size_t)target->width * target->height * 4, "a screenshot")))
            return lum_error_status();
        *painter->captured =
            *LUM_IMAGE_DATA(target->width, target->height, .pixels = (uint8_t *)(painter->captured + 1));
    }
    return painter->library.driver->read_pixels(painter->library.gpu, (uint8_t *)(painter->captured + 1));
}

static lum_status follow_through(lum_painter *painter)
{
    if (painter->step == LUM_PAINTER_IS_IDLE)
        return LUM_OK;
    painter->awaited = "the GPU";
    const lum_status status = painter->step == LUM_PAINTER_MUST_READ
                                  ? read_back(painter)
                                  : painter->library.driver->present(painter->library.gpu);
    if (status == LUM_OK)
        painter->step = LUM_PAINTER_IS_IDLE;
    return status;
}

lum_status lum_painter_try(lum_painter *painter)
{
    lum_status status = follow_through(painter);
    if (status == LUM_OK && !painter->is_drawn)
        status = draw(painter);
    return status == LUM_OK ? follow_through(painter) : status;
}

void lum_painter_free(lum_painter *painter)
{
    for (int kind = 0; kind < LUM_BLOCK_KINDS; kind++)
        lum_proxies_free(&painter->proxies[kind], painter->pool);
    lum_model_pass_free(&painter->model_pass);
    lum_flat_pass_free(&painter->flat_pass, &painter->library);
    lum_library_free(&painter->library);
    lum_packet_clear(&painter->latest, painter->pool);
    free(painter->captured);
}
