/* The renderer as a subsystem: opens the window and the GPU, and hands each frame to the render queue. */
#include "render/render.h"

#include "render/camera_picking.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>
#include <lumina/window.h>

#include <inttypes.h>
#include <stdlib.h>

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
    lum_tile_extractor_free(&render->tile_extractor);
    lum_packet_clear(&render->packet, &render->pool);
    lum_block_pool_free(&render->pool);
    lum_window_free(&render->window);
    free(render->screenshot);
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

    lum_layout_cache *layouts = lum_subsystem_state(world->engine, &lum_text_subsystem);
    if (!(render->queue.renderer =
              lum_renderer_create(world->scheduler, layouts, render->assets, &render->pool, &desc)))
        return fail_to_draw(render);
    const lum_gpu_info info = render->queue.renderer->device.info;
    memcpy(render->queue.device, info.name, sizeof info.name);
    LUM_LOG_DEBUG("render", "drawing on %s%s", info.name, info.validates ? ", with validation" : "");
    if (world->validate && !info.validates)
        LUM_LOG_INFO("render", "Vulkan is not validated, since its validation layer is not installed");
    lum_window_pump(&render->window);
    return LUM_OK;
}

/* Under --validate, it fails for a complaint or a broken shader. After it the render queue runs each command on the
 * spot. */
static lum_status close_devices(lum_render *render)
{
    lum_renderer *renderer = render->queue.renderer;
    end_picture(render);
    lum_render_queue_stop_painting(&render->queue);
    const bool is_broken = renderer && render->world->validate && lum_custom_shaders_any_broken(&renderer->shaders);
    bool has_given_up = false;
    const lum_status status = renderer ? lum_renderer_destroy(renderer, &has_given_up) : LUM_OK;
    render->queue.renderer = NULL;
    if (!has_given_up)
        lum_window_close(&render->window);
    lum_serial_stop(render->queue.queue);
    const uint64_t complaints = atomic_load(&render->complaints);
    if (complaints)
        return lum_fail(LUM_ERROR_FAILED, "Vulkan's validation layer has complained %" PRIu64 " times", complaints);
    return is_broken ? lum_fail(LUM_ERROR_FAILED, "a shader cannot be used, which fails a run with --validate")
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

/* What a camera sees depends on its render texture, which may not have been handed to a packet yet. */
static lum_status extract_tiles(lum_render *render)
{
    pthread_mutex_lock(&render->draw_list.lock);
    const lum_status status = lum_tile_extractor_note_targets(&render->tile_extractor, &render->draw_list.made);
    pthread_mutex_unlock(&render->draw_list.lock);
    const bool is_held = lum_corrections_are_pending(&render->extractor.corrections, render->world);
    return status == LUM_OK ? lum_tile_extract(&render->tile_extractor, render->world, is_held, &render->packet)
                            : status;
}

static lum_status gather(lum_render *render, float share, lum_packet_purpose purpose)
{
    LUM_ZONE("gather");
    const lum_window_state *state = &render->window.state;
    lum_packet *packet = &render->packet;
    packet->purpose = purpose;
    packet->scale = state->scale;
    packet->width = LUM_MAX(state->width, 1);
    packet->height = LUM_MAX(state->height, 1);
    packet->is_shown = render->window.platform && purpose == LUM_PACKET_TO_DRAW && is_drawing(render);
    packet->vsync = render->window.vsync;
    packet->frame_time = render->frame_time;
    const lum_time start = lum_clock_now();
    lum_status status = lum_draw_list_copy_parameter_types(&render->draw_list, &render->extractor.parameter_types);
    if (status == LUM_OK)
        status = lum_extract(&render->extractor, render->world, share, &render->pool, packet);
    if (status == LUM_OK)
        status = extract_tiles(render);
    const lum_placed_camera flat = lum_setting_main_camera_2d(&packet->setting);
    const lum_vec2 points = { (float)packet->width / packet->scale, (float)packet->height / packet->scale };
    render->extractor.corrections.longest_error_2d = points.y / lum_camera_2d_zoom(&flat.camera_2d, points) / 2;
    packet->gather_time += lum_clock_now() - start;
    return status == LUM_OK ? LUM_OK : fail_to_draw(render);
}

lum_status lum_render_gather(lum_render *render)
{
    return is_drawing(render) ? gather(render, render->share, LUM_PACKET_TO_DRAW) : LUM_OK;
}

static void collect_screenshot(lum_render *render)
{
    lum_renderer *renderer = render->queue.renderer;
    lum_screenshot *taken = renderer ? atomic_exchange(&renderer->scene.screenshots.latest, NULL) : NULL;
    if (!taken)
        return;
    free(render->screenshot);
    render->screenshot = taken;
    atomic_store(&render->taken_count, taken->serial);
}

uint64_t lum_render_pending_screenshots(const lum_render *render)
{
    const uint64_t taken = atomic_load(&render->taken_count);
    return atomic_load(&render->draw_list.screenshot_count) - taken;
}

static lum_status await_screenshots(lum_render *render)
{
    const lum_watchdog_extension extension = lum_watchdog_extend("taking the screenshot", time_for_screenshot);
    const lum_status status = lum_render_queue_await(&render->queue, true, LUM_FOREVER);
    lum_watchdog_extension_end(extension);
    return status;
}

/* With no display to set the pace, no frame is dropped, and a screenshot is of the frame that has asked for it. A frame
 * that would not be drawn is, for a screenshot. */
static lum_status submit_frame(lum_render *render)
{
    const lum_render_output output = render->output;
    lum_packet *packet = &render->packet;
    if (output == LUM_RENDER_NOWHERE) {
        lum_render_queue_end_frame(&render->queue, NULL);
        return LUM_OK;
    }
    if (lum_draw_list_hand_over(&render->draw_list, packet) != LUM_OK ||
        lum_tile_extractor_note_targets(&render->tile_extractor, &packet->made) != LUM_OK)
        return fail_to_draw(render);
    const bool waits =
        packet->screenshots.length && (output != LUM_RENDER_WINDOW || packet->purpose == LUM_PACKET_TO_REDRAW);
    if (lum_render_pending_screenshots(render) && packet->purpose == LUM_PACKET_TO_KEEP &&
        gather(render, 1, LUM_PACKET_TO_DRAW) != LUM_OK)
        return lum_error_status();
    if ((output == LUM_RENDER_OFFSCREEN && lum_render_queue_await(&render->queue, false, LUM_FOREVER) != LUM_OK) ||
        lum_render_queue_end_frame(&render->queue, packet) != LUM_OK || (waits && await_screenshots(render) != LUM_OK))
        return fail_to_draw(render);
    return LUM_OK;
}

/* The monitor's rate is kept here too, a shade fast, for the displays whose vsync holds nothing back. */
bool lum_render_keep_pace(lum_render *render, lum_time next_tick)
{
    if (render->output != LUM_RENDER_WINDOW || !is_drawing(render))
        return false;
    const float rate = LUM_MAX(lum_positive_or(render->window.state.refresh_rate, 60), 24);
    const lum_time longest = LUM_SECONDS(1.25 / rate), until_tick = LUM_MAX(next_tick - lum_clock_now(), 0);
    render->is_display_late =
        lum_render_queue_await(&render->queue, false,
                               render->is_display_late ? LUM_MIN(until_tick, longest) : longest) != LUM_OK;
    const lum_time now = lum_clock_now(), wait = render->next_frame - now;
    render->next_frame = LUM_MAX(render->next_frame, now - LUM_MILLISECONDS(2)) + LUM_SECONDS(0.98 / rate);
    if (!render->window.vsync || render->is_display_late)
        render->next_frame = now;
    else if (wait > 0)
        lum_sleep(wait);
    return true;
}

/* Draws the world as it is, under what the last frame had over it: for --screenshot, and for any that the game has yet
 * to get. `path` may be NULL. */
static lum_status take_last_screenshot(lum_render *render, const char *path)
{
    if (lum_draw_list_add_screenshot(&render->draw_list, NULL, 0) != LUM_OK ||
        gather(render, 1, LUM_PACKET_TO_REDRAW) != LUM_OK || submit_frame(render) != LUM_OK)
        return lum_error_status();
    collect_screenshot(render);
    return path ? lum_screenshot_write(render->screenshot, render->world->scheduler, path) : LUM_OK;
}

static void close_output(void *state)
{
    lum_render *render = state;
    lum_engine *engine = render->world->engine;
    collect_screenshot(render);
    if ((engine->options.screenshot || lum_render_pending_screenshots(render)) && render->queue.renderer &&
        render->output != LUM_RENDER_NOWHERE)
        lum_engine_check_output(engine, take_last_screenshot(render, engine->options.screenshot));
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
    collect_screenshot(render);
    render->frame_time += engine->frame_dt;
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

static void forget_the_past(void *state)
{
    lum_render *render = state;
    forget_poses(render);
    lum_corrections_cancel(&render->extractor.corrections);
    render->packet.has_jumped = true;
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
    .restored = forget_the_past,
    .begin_reload = begin_reload,
    .abort_reload = abort_reload,
};
