/* A game's calls only note its wishes, so they work the same before the window opens, and without one. */
#include "render/window.h"

#include "base/descriptor.h"

#include <lumina/window.h>

static lum_driver glfw = LUM_DRIVER("glfw", lum_platform_driver, LUM_PLATFORM_VERSION);

static void set_title(lum_window *window, const char *title)
{
    lum_text text = LUM_TEXT_IN(window->settings.title);
    lum_text_add_terminal(&text, title, strlen(title));
    lum_text_string(&text);
}

void lum_window_init(lum_window *window, lum_controls *controls, const char *title)
{
    *window = (lum_window){ .controls = controls, .settings = { .width = 1280, .height = 720 }, .vsync = true };
    set_title(window, title);
}

static void release_motion(lum_window *window)
{
    if (window->has_moved)
        lum_controls_report(window->controls, &window->motion);
    window->motion.motion = (lum_vec2){ 0, 0 };
    window->has_moved = false;
}

static void hold_motion(lum_window *window, lum_vec2 position)
{
    lum_control_event *held = &window->motion;
    if (window->has_pointer)
        held->motion = (lum_vec2){ held->motion.x + position.x - held->position.x,
                                   held->motion.y + position.y - held->position.y };
    held->kind = LUM_POINTER_MOVED;
    held->position = position;
    window->has_moved = window->has_pointer = true;
}

static void on_event(void *data, const lum_control_event *event)
{
    lum_window *window = data;
    if (window->intercept && window->intercept(window->interceptor, event))
        return;
    if (event->kind == LUM_POINTER_MOVED) {
        hold_motion(window, event->position);
    } else {
        release_motion(window);
        lum_controls_report(window->controls, event);
    }
}

lum_status lum_window_open(lum_window *window, lum_gpu_desc *desc)
{
    if (!(window->driver = lum_driver_load(&glfw)) ||
        !(window->platform = window->driver->open(&window->settings, on_event, window)))
        return lum_fail(lum_error_status(),
                        "cannot open a window: %s; run with --headless, and for a picture --screenshot FILE.png",
                        lum_error_message());
    window->controls->has_devices = true;
    desc->window = window->platform;
    desc->make_surface = window->driver->make_surface;
    desc->extensions = window->driver->list_extensions(&desc->extension_count);
    return desc->extensions ? LUM_OK : lum_error_status();
}

void lum_window_close(lum_window *window)
{
    if (window->platform)
        window->driver->close(window->platform);
    window->platform = NULL;
}

static void report_size(lum_window *window)
{
    const lum_window_state *state = &window->state;
    const lum_vec2 size = { (float)state->width / state->scale, (float)state->height / state->scale };
    const lum_vec2 known = window->controls->live.window;
    if (state->width && state->height && (size.x != known.x || size.y != known.y))
        lum_controls_report(window->controls, &(lum_control_event){ .kind = LUM_WINDOW_RESIZED, .position = size });
}

void lum_window_pump(lum_window *window)
{
    if (!window->platform) {
        window->state = (lum_window_state){ window->settings.width, window->settings.height, .scale = 1 };
        return;
    }

    /* Capturing the mouse, or letting it go, makes it jump. */
    window->has_pointer &= window->was_captured == window->settings.captured;
    window->was_captured = window->settings.captured;
    const lum_window_state before = window->state;
    window->driver->pump(window->platform, &window->settings, &window->state);
    release_motion(window);
    report_size(window);

    /* A gamepad that is not there leaves its controls to a bot. */
    for (int i = 0; i < LUM_MAX_PADS; i++)
        if (before.pads[i].is_connected || window->state.pads[i].is_connected)
            lum_controls_report_pad(window->controls, i, &window->state.pads[i]);
}

lum_status lum_window_set_title(lum_engine *engine, const char *title)
{
    LUM_REQUIRE_ARGUMENT(title, LUM_ERROR_INVALID);
    lum_window *window = lum_engine_window(engine, __func__);
    if (window)
        set_title(window, title);
    return window ? LUM_OK : lum_error_status();
}

lum_status lum_window_set_size(lum_engine *engine, uint32_t width, uint32_t height)
{
    lum_window *window = lum_engine_window(engine, __func__);
    if (!window)
        return lum_error_status();
    if (!width || !height || width > LUM_MAX_WINDOW_SIDE || height > LUM_MAX_WINDOW_SIDE)
        return lum_fail(LUM_ERROR_INVALID, "a window cannot be %u x %u; each side is from 1 to %d", width, height,
                        LUM_MAX_WINDOW_SIDE);
    window->settings.width = width;
    window->settings.height = height;
    window->settings.resizes++;
    return LUM_OK;
}

lum_status lum_window_set_fullscreen(lum_engine *engine, bool fullscreen)
{
    lum_window *window = lum_engine_window(engine, __func__);
    if (window)
        window->settings.fullscreen = fullscreen;
    return window ? LUM_OK : lum_error_status();
}

lum_status lum_window_set_minimized(lum_engine *engine, bool minimized)
{
    lum_window *window = lum_engine_window(engine, __func__);
    if (window)
        ++*(minimized ? &window->settings.minimizings : &window->settings.restores);
    return window ? LUM_OK : lum_error_status();
}

lum_status lum_window_set_vsync(lum_engine *engine, bool vsync)
{
    lum_window *window = lum_engine_window(engine, __func__);
    if (window)
        window->vsync = vsync;
    return window ? LUM_OK : lum_error_status();
}

lum_status lum_window_set_captured(lum_engine *engine, bool captured)
{
    lum_window *window = lum_engine_window(engine, __func__);
    if (window)
        window->settings.captured = captured;
    return window ? LUM_OK : lum_error_status();
}
