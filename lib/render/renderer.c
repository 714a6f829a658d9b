/* Takes packets into the scene, and decides when it is drawn.
 *
 * A frame for the window goes out with whatever is ready, but for built-in pipelines, which only a software rasterizer
 * ever lacks. Any other frame waits for shaders and skies, and one for a screenshot for its assets too. A frame finds
 * out what it lacks by being planned; its uploads are then submitted without its passes. */
#include "render/renderer.h"

#include "base/memory.h"

#include <lumina/trace.h>

#include <stdlib.h>

static const lum_time time_for_display = LUM_SECONDS(5);

#define SWAP(a, b)                      \
    do {                                \
        const __typeof__(a) held = (a); \
        (a) = (b);                      \
        (b) = held;                     \
    } while (0)

_Static_assert((int)LUM_RENDER_PASSES <= (int)LUM_GPU_TIMERS, "each has a timer");

#define COUNTER_PREFIX "GPU ms: "

static const char *const counter_names[LUM_RENDER_PASSES] = {
    COUNTER_PREFIX "shadows", COUNTER_PREFIX "opaque",       COUNTER_PREFIX "transparent", COUNTER_PREFIX "effects",
    COUNTER_PREFIX "bloom",   COUNTER_PREFIX "tone mapping", COUNTER_PREFIX "sprites",     COUNTER_PREFIX "HUD",
};

const char *lum_render_pass_name(lum_render_pass pass)
{
    return counter_names[pass] + strlen(COUNTER_PREFIX);
}

lum_renderer *lum_renderer_create(lum_scheduler *scheduler, lum_layout_cache *layouts, lum_assets *assets,
                                  lum_block_pool *pool, const lum_gpu_desc *desc)
{
    lum_renderer *renderer = lum_allocate(1, sizeof *renderer, "the renderer");
    if (!renderer || lum_gpu_device_open(&renderer->device, scheduler, *desc) != LUM_OK) {
        free(renderer);
        return NULL;
    }
    const lum_gpu_device *device = &renderer->device;
    renderer->pool = pool;
    renderer->scene.hud.text.layouts = layouts;
    renderer->jobs.scheduler = scheduler;
    renderer->library = (lum_gpu_resources){ device->driver, device->gpu, &renderer->jobs, .assets = assets };
    renderer->passes = (lum_pass_list){ device->driver, .gpu = device->gpu };
    renderer->pipelines =
        (lum_pipelines){ &renderer->passes, &renderer->jobs, .specializes = device->info.is_software };
    renderer->plan = (lum_frame_plan){ &renderer->latest, &renderer->library, &renderer->passes, &renderer->pipelines,
                                       .shaders = &renderer->shaders };
    if (desc->window && !device->info.is_software) {
        lum_pipelines_prepare(&renderer->pipelines);
        renderer->wait = LUM_WAITS_FOR_PIPELINES;
    }
    return renderer;
}

/* Another core has just written them, and each lies on pages of its own. */
static void prefetch_change(const lum_vector *changes, size_t index)
{
    const lum_block *block =
        index < LUM_ITEM_COUNT(changes, lum_block_change) ? LUM_ITEMS(changes, lum_block_change)[index].block : NULL;
    if (!block)
        return;
    __builtin_prefetch(&block->count);
    for (size_t i = 0; i < 4; i++)
        __builtin_prefetch(&block->runs[i], 1);
}

static lum_status take_changes(lum_renderer *renderer, lum_packet *packet)
{
    lum_render_scene *scene = &renderer->scene;
    lum_status status = lum_screenshots_request(&scene->screenshots, &packet->screenshots);
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&packet->made, lum_made); i++) {
        lum_made *made = &LUM_ITEMS(&packet->made, lum_made)[i];
        status = lum_gpu_resources_put(&renderer->library, *made);
        made->value = NULL;
    }
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&packet->changes, lum_block_change); i++) {
        lum_block_change *change = &LUM_ITEMS(&packet->changes, lum_block_change)[i];
        prefetch_change(&packet->changes, i + 6);
        status = change->kind == LUM_MODELS
                     ? lum_model_scene_put(&scene->in_3d.models, change->slot, change->block, renderer->pool)
                     : lum_proxies_put(&scene->sprites.proxies, change->slot, change->block, renderer->pool);
        change->block = NULL;
    }
    scene->particles.has_jumped |= packet->has_jumped;
    return status;
}

lum_status lum_renderer_take(lum_renderer *renderer, lum_packet *packet)
{
    const lum_time start = lum_clock_now();
    const lum_status status = take_changes(renderer, packet);
    renderer->statistics.dropped += renderer->latest.purpose == LUM_PACKET_TO_DRAW && !renderer->is_drawn;
    if (packet->purpose == LUM_PACKET_TO_REDRAW) {
        SWAP(packet->canvas, renderer->latest.canvas);
        SWAP(packet->ui, renderer->latest.ui);
    }
    SWAP(*packet, renderer->latest);
    lum_packet_clear(packet, renderer->pool);
    renderer->is_drawn = renderer->latest.purpose == LUM_PACKET_TO_KEEP;
    if (renderer->wait != LUM_WAITS_FOR_PIPELINES)
        renderer->wait = LUM_WAITS_FOR_NOTHING;
    renderer->spent += lum_clock_now() - start;
    return status;
}

static bool is_loading(const lum_gpu_resources *library)
{
    lum_asset_version *version = lum_assets_pin(library->assets, (lum_asset){ library->awaited });
    if (version)
        lum_version_unpin(version);
    return !version;
}

static bool is_waiting(lum_renderer *renderer)
{
    renderer->awaited = renderer->wait == LUM_WAITS_FOR_ASSET ? "an asset" : "its shaders";
    switch (renderer->wait) {
    case LUM_WAITS_FOR_PIPELINES:
        return renderer->jobs.essential_count;
    case LUM_WAITS_FOR_TASKS:
        return !lum_list_empty(&renderer->jobs.running);
    case LUM_WAITS_FOR_ASSET:
        return is_loading(&renderer->library);
    default:
        return false;
    }
}

static lum_renderer_wait find_wait(const lum_renderer *renderer)
{
    if (renderer->pipelines.lacks_essential)
        return LUM_WAITS_FOR_PIPELINES;
    if (renderer->latest.is_shown)
        return LUM_WAITS_FOR_NOTHING;
    if (renderer->pipelines.lacks_any || renderer->library.awaits_task)
        return LUM_WAITS_FOR_TASKS;
    return renderer->library.awaited && lum_screenshots_want_frame(&renderer->scene.screenshots)
               ? LUM_WAITS_FOR_ASSET
               : LUM_WAITS_FOR_NOTHING;
}

/* A display that never lets go of the GPU would keep a run from ending. */
static lum_status begin(lum_renderer *renderer, const lum_gpu_progress *progress)
{
    renderer->awaited = renderer->latest.is_shown ? "the GPU or the display" : "the GPU";
    const lum_status status = renderer->device.driver->begin(renderer->device.gpu, renderer->latest.is_shown);
    if (status != LUM_ERROR_TIMEOUT || renderer->latest.purpose != LUM_PACKET_TO_REDRAW ||
        progress->finished < progress->submitted)
        return status;
    renderer->blocked_since = renderer->blocked_since ? renderer->blocked_since : lum_clock_now();
    if (lum_clock_now() - renderer->blocked_since < time_for_display)
        return status;
    return lum_fail(LUM_ERROR_FAILED,
                    "the display has not let go of the GPU for a screenshot; the window may be hidden");
}

static void note_frame(lum_renderer *renderer, lum_render_statistics *statistics, const lum_gpu_progress *progress)
{
    for (int pass = 0; pass < LUM_RENDER_PASSES; pass++) {
        statistics->pass_times[pass] = progress->times[pass];
        if (progress->times[pass] || renderer->statistics.pass_times[pass])
            lum_trace_counter(counter_names[pass], (double)progress->times[pass] * 1e-6);
    }
    statistics->drain_time = renderer->spent;
    renderer->statistics = *statistics;
    renderer->spent = 0;
    renderer->is_drawn = true;
    lum_screenshots_commit(&renderer->scene.screenshots, progress->submitted + 1);
}

static lum_gpu_image *plan(lum_renderer *renderer, lum_render_statistics *statistics)
{
    LUM_ZONE("plan draws");
    const lum_time start = lum_clock_now();
    renderer->plan.statistics = statistics;
    lum_gpu_image *image = lum_frame_passes_add(&renderer->scene, &renderer->plan);
    renderer->plan.statistics = NULL;
    renderer->spent += lum_clock_now() - start;
    return image;
}

static lum_status draw(lum_renderer *renderer, const lum_gpu_progress *progress)
{
    const lum_packet *packet = &renderer->latest;
    lum_status status = is_waiting(renderer) ? LUM_ERROR_TIMEOUT : begin(renderer, progress);
    if (status != LUM_OK)
        return status;
    lum_render_statistics statistics = {
        sizeof statistics,        renderer->statistics.frames + 1,    renderer->statistics.dropped,
        .copied = packet->copied, .gather_time = packet->gather_time, .copied_tiles = packet->copied_tiles
    };
    lum_gpu_image *image = plan(renderer, &statistics);
    if ((status = lum_error_raise(&renderer->passes.failure)) != LUM_OK)
        return status;

    lum_gpu_frame frame = { 0 };
    if ((renderer->wait = find_wait(renderer)) == LUM_WAITS_FOR_NOTHING) {
        frame = lum_pass_list_frame(&renderer->passes);
        frame.shown = packet->is_shown ? image : NULL;
        frame.vsync = packet->vsync;
    }
    LUM_ZONE("submit passes");
    if ((status = renderer->device.driver->submit(renderer->device.gpu, &frame)) != LUM_OK || !frame.pass_count)
        return status == LUM_OK ? LUM_ERROR_TIMEOUT : status;
    note_frame(renderer, &statistics, progress);
    return LUM_OK;
}

lum_status lum_renderer_try(lum_renderer *renderer)
{
    const lum_gpu_device *device = &renderer->device;
    lum_gpu_progress progress;
    lum_render_jobs_poll(&renderer->jobs);
    if (device->driver->get_progress(device->gpu, &progress) != LUM_OK)
        return lum_error_status();
    const lum_status drawing = renderer->is_drawn ? LUM_OK : draw(renderer, &progress);
    if (drawing != LUM_OK && drawing != LUM_ERROR_TIMEOUT)
        return drawing;
    if (drawing == LUM_OK)
        renderer->awaited = "the GPU";
    const lum_status reading =
        lum_screenshots_deliver(&renderer->scene.screenshots, device, &renderer->jobs, progress.finished);
    return reading != LUM_OK ? reading : drawing;
}

lum_status lum_renderer_destroy(lum_renderer *renderer, bool *has_given_up)
{
    lum_render_scene *scene = &renderer->scene;
    lum_render_jobs_finish(&renderer->jobs);
    lum_scene_passes_free(&scene->in_3d, &renderer->library, renderer->pool);
    lum_sprite_scene_free(&scene->sprites, &renderer->library, renderer->pool);
    lum_particle_scene_free(&scene->particles);
    lum_hud_free(&scene->hud, &renderer->library);
    lum_screenshots_free(&scene->screenshots, &renderer->device);
    lum_plan_free(&renderer->plan);
    lum_custom_shaders_free(&renderer->shaders);
    lum_pipelines_free(&renderer->pipelines);
    lum_pass_list_free(&renderer->passes);
    lum_gpu_resources_free(&renderer->library);
    lum_packet_clear(&renderer->latest, renderer->pool);
    const lum_status status = lum_gpu_device_close(&renderer->device, renderer->jobs.scheduler, has_given_up);
    free(renderer);
    return status;
}
