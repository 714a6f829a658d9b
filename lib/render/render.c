/* The renderer as a subsystem: opens the window and the GPU, and hands each frame to the render queue. */
#include "render/render.h"

#include "asset/decode.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "render/camera_picking.h"
#include "render/device.h"
#include "world/access_check.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>
#include <lumina/window.h>

#include <inttypes.h>
#include <stdlib.h>

/* Ticks go on at least this often, whatever the display does. */
static const lum_time longest_wait = LUM_MILLISECONDS(50);

static const lum_time time_for_screenshot = LUM_SECONDS(120);

static lum_render_output output_for(const lum_options *options)
{
    if (options->offscreen)
        return LUM_RENDER_OFFSCREEN;
    return !options->headless ? LUM_RENDER_WINDOW : options->screenshot ? LUM_RENDER_LAST_FRAME : LUM_RENDER_NOWHERE;
}

static void destroy(void *state)
{
    lum_render *render = state;
    lum_render_queue_free(&render->queue);
    lum_draw_list_free(&render->draw_list);
    lum_extractor_free(&render->extractor);
    lum_packet_clear(&render->packet, &render->pool);
    lum_block_pool_free(&render->pool);
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_render *render = state;
    render->world = engine->world;
    render->assets = lum_subsystem_state(engine, &lum_assets_subsystem);
    render->output = output_for(&engine->options);
    render->draw_list.is_wanted = render->output != LUM_RENDER_NOWHERE;
    pthread_mutex_init(&render->draw_list.lock, NULL);
    lum_window_init(&render->window, lum_subsystem_state(engine, &lum_controls_subsystem), engine->name);
    if (lum_render_queue_init(&render->queue, engine->scheduler) == LUM_OK)
        return LUM_OK;
    destroy(render);
    return lum_error_status();
}

static void complain(void *data, const char *message)
{
    lum_render *render = data;
    atomic_fetch_add(&render->complaints, 1);
    LUM_LOG_ERROR("vulkan", "%s", message);
}

static lum_status end_picture(lum_render *render)
{
    render->output = LUM_RENDER_NOWHERE;
    atomic_store(&render->draw_list.is_wanted, false);
    return lum_error_status();
}

static lum_status fail_to_draw(lum_render *render)
{
    lum_gpu_explain_failure();
    return end_picture(render);
}

/* Opens the window and the GPU, as far as the output needs them. */
static lum_status open_output(void *state)
{
    lum_render *render = state;
    const lum_world *world = render->world;
    const lum_size_option *size = &world->engine->options.size;
    if (size->width)
        lum_window_set_size(world->engine, size->width, size->height);
    lum_gpu_desc desc = {
        .name = world->engine->name, .validate = world->validate, .complain = complain, .data = render
    };
    if (render->output == LUM_RENDER_NOWHERE)
        return LUM_OK;
    if (render->output == LUM_RENDER_WINDOW && lum_window_open(&render->window, &desc) != LUM_OK)
        return render->window.platform ? fail_to_draw(render) : end_picture(render);

    lum_gpu_info info = { 0 };
    lum_renderer *renderer = lum_allocate(1, sizeof *renderer, "the renderer");
    if (!renderer || lum_gpu_open(&renderer->library, world->scheduler, &desc, &info) != LUM_OK) {
        free(renderer);
        return fail_to_draw(render);
    }
    renderer->library.assets = render->assets;
    renderer->pool = &render->pool;
    render->queue.renderer = renderer;
    memcpy(render->queue.device, info.name, sizeof info.name);
    LUM_LOG_DEBUG("render", "drawing on %s%s", info.name, info.validates ? ", with validation" : "");
    if (world->validate && !info.validates)
        LUM_LOG_INFO("render", "Vulkan is not validated, since its validation layer is not installed");
    lum_window_pump(&render->window);
    return LUM_OK;
}

/* It fails if the validation layer has complained. After it the render queue runs each command on the spot. */
static lum_status close_devices(lum_render *render)
{
    lum_renderer *renderer = render->queue.renderer;
    end_picture(render);
    lum_render_queue_stop_painting(&render->queue);
    lum_status status = LUM_OK;
    if (renderer) {
        lum_renderer_free(renderer);
        status = renderer->library.driver->close(renderer->library.gpu);
        free(renderer);
    }
    render->queue.renderer = NULL;
    if (status == LUM_OK)
        lum_window_close(&render->window);
    lum_serial_stop(render->queue.queue);
    const uint64_t complaints = atomic_load(&render->complaints);
    return complaints
               ? lum_fail(LUM_ERROR_FAILED, "Vulkan's validation layer has complained %" PRIu64 " times", complaints)
               : status;
}

static bool is_drawing(const lum_render *render)
{
    const lum_window_state *state = &render->window.state;
    return render->output == LUM_RENDER_OFFSCREEN ||
           (render->output == LUM_RENDER_WINDOW && state->is_visible && state->width && state->height);
}

lum_status lum_render_remember(lum_render *render)
{
    if (!is_drawing(render))
        return LUM_OK;
    LUM_ZONE("remember poses");
    const lum_time start = lum_clock_now();
    const lum_status status = lum_extractor_remember(&render->extractor, render->world);
    render->packet.gather_time += lum_clock_now() - start;
    return status == LUM_OK ? LUM_OK : fail_to_draw(render);
}

static void account_for(lum_render *render, lum_time start, lum_status status)
{
    render->packet.gather_time += lum_clock_now() - start;
    if (status != LUM_OK)
        lum_engine_check_output(render->world->engine, fail_to_draw(render));
}

void lum_render_begin_correction(lum_render *render)
{
    if (!is_drawing(render))
        return;
    LUM_ZONE("begin correction");
    const lum_time start = lum_clock_now();
    account_for(render, start, lum_extractor_begin_correction(&render->extractor, render->world, render->share));
}

void lum_render_end_correction(lum_render *render)
{
    if (!is_drawing(render)) {
        lum_corrections_cancel(&render->extractor.corrections);
        return;
    }
    LUM_ZONE("end correction");
    const lum_time start = lum_clock_now();
    account_for(render, start, lum_extractor_end_correction(&render->extractor, render->world));
}

void lum_render_smooth_correction(lum_render *render, lum_entity root, const lum_transform *before,
                                  const lum_transform *after)
{
    const lum_time start = lum_clock_now();
    if (is_drawing(render))
        account_for(render, start,
                    lum_corrections_add(&render->extractor.corrections, render->world, root, before, after));
}

static lum_status gather(lum_render *render, float share, lum_packet_purpose purpose)
{
    LUM_ZONE("gather");
    const lum_window_state *state = &render->window.state;
    lum_packet *packet = &render->packet;
    packet->purpose = purpose;
    packet->scale = state->scale;
    packet->target = (lum_gpu_target){ LUM_MAX(state->width, 1), LUM_MAX(state->height, 1), render->window.vsync,
                                       render->window.platform && purpose == LUM_PACKET_TO_DRAW };
    const lum_time start = lum_clock_now();
    const lum_status status = lum_extract(&render->extractor, render->world, share, &render->pool, packet);
    render->extractor.corrections.longest_error_2d =
        lum_camera_2d_half_height(&packet->setting.camera_2d, (float)packet->target.height / packet->scale);
    packet->gather_time += lum_clock_now() - start;
    return status == LUM_OK ? LUM_OK : fail_to_draw(render);
}

lum_status lum_render_gather(lum_render *render)
{
    return is_drawing(render) ? gather(render, render->share, LUM_PACKET_TO_DRAW) : LUM_OK;
}

/* With no display to set the pace, no frame is dropped. */
static lum_status submit_frame(lum_render *render)
{
    const lum_render_output output = render->output;
    if (output == LUM_RENDER_NOWHERE) {
        lum_render_queue_end_frame(&render->queue, NULL);
        return LUM_OK;
    }
    if (lum_draw_list_hand_over(&render->draw_list, &render->packet) != LUM_OK ||
        (output == LUM_RENDER_OFFSCREEN && lum_render_queue_await(&render->queue, false, LUM_FOREVER) != LUM_OK) ||
        lum_render_queue_end_frame(&render->queue, &render->packet) != LUM_OK)
        return fail_to_draw(render);
    return LUM_OK;
}

/* The monitor's rate is kept here too, a shade fast, for the displays whose vsync holds nothing back. */
bool lum_render_keep_pace(lum_render *render)
{
    if (render->output != LUM_RENDER_WINDOW || !is_drawing(render))
        return false;
    lum_render_queue_await(&render->queue, false, longest_wait);
    const lum_time now = lum_clock_now(), wait = render->next_frame - now;
    const float rate = LUM_MAX(lum_positive_or(render->window.state.refresh_rate, 60), 24);
    render->next_frame = LUM_MAX(render->next_frame, now - LUM_MILLISECONDS(2)) + LUM_SECONDS(0.98 / rate);
    if (!render->window.vsync)
        render->next_frame = now;
    else if (wait > 0)
        lum_sleep(wait);
    return true;
}

/* Draws the world as it is, under what the last frame had over it, and writes that as a PNG file. */
static lum_status take_screenshot(lum_render *render, const char *path)
{
    if (gather(render, 1, LUM_PACKET_TO_CAPTURE) != LUM_OK || submit_frame(render) != LUM_OK)
        return lum_error_status();
    if (lum_render_queue_await(&render->queue, true, LUM_FOREVER) != LUM_OK)
        return fail_to_draw(render);
    lum_bytes file = { 0 };
    lum_status status = lum_image_encode(render->queue.renderer->captured, &file);
    if (status == LUM_OK)
        status = lum_file_replace(render->world->scheduler, path, file.data, file.size);
    lum_bytes_free(&file);
    return status == LUM_OK ? LUM_OK : lum_fail(status, "cannot write the screenshot: %s", lum_error_message());
}

static void close_output(void *state)
{
    lum_render *render = state;
    lum_engine *engine = render->world->engine;
    if (engine->options.screenshot && render->queue.renderer && render->output != LUM_RENDER_NOWHERE) {
        const lum_watchdog_extension extension = lum_watchdog_extend("taking the screenshot", time_for_screenshot);
        lum_engine_check_output(engine, take_screenshot(render, engine->options.screenshot));
        lum_watchdog_extension_end(extension);
    }
    lum_watchdog_beat();
    lum_engine_check_output(engine, close_devices(render));
}

static void begin_frame(void *state)
{
    lum_render *render = state;
    lum_engine *engine = render->world->engine;
    atomic_store(&engine->activity, "pumping the window's events");
    lum_window_pump(&render->window);
    atomic_store(&engine->activity, NULL);
    if (render->window.state.is_closing)
        lum_engine_request_exit(engine, 0);
    lum_corrections_decay(&render->extractor.corrections, render->world, engine->frame_dt);
}

static void end_frame(void *state)
{
    lum_render *render = state;
    lum_engine *engine = render->world->engine;
    atomic_store(&engine->activity, "waiting for the render queue");
    lum_engine_check_output(engine, submit_frame(render));
    atomic_store(&engine->activity, NULL);
}

/* What a tick draws replaces what the one before drew, so only its last run shows. */
static void begin_tick(void *render)
{
    lum_draw_list_set_in_tick(&((lum_render *)render)->draw_list, true);
}

static lum_status end_tick(void *render)
{
    lum_draw_list_set_in_tick(&((lum_render *)render)->draw_list, false);
    return LUM_OK;
}

static void forget_poses(void *render)
{
    lum_extractor_forget(&((lum_render *)render)->extractor);
}

static void forget_poses_and_corrections(void *render)
{
    forget_poses(render);
    lum_corrections_cancel(&((lum_render *)render)->extractor.corrections);
}

static lum_status begin_reload(void *state)
{
    lum_render *render = state;
    render->former_made_count = lum_draw_list_count_made(&render->draw_list);
    render->former_settings = render->window.settings;
    return LUM_OK;
}

static void abort_reload(void *state)
{
    lum_render *render = state;
    lum_draw_list_retract_made(&render->draw_list, render->former_made_count);
    render->window.settings = render->former_settings;
}

const lum_subsystem lum_render_subsystem = {
    .name = "the renderer",
    .size = sizeof(lum_render),
    .create = create,
    .open = open_output,
    .close = close_output,
    .destroy = destroy,
    .begin_frame = begin_frame,
    .end_frame = end_frame,
    .begin_tick = begin_tick,
    .end_tick = end_tick,
    .rewound = forget_poses,
    .restored = forget_poses_and_corrections,
    .begin_reload = begin_reload,
    .abort_reload = abort_reload,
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
