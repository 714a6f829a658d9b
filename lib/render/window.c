/* Opens the window, and passes its events to the controls.
 *
 * A game's calls only note its wishes, so they work the same before the window opens, and without one. */
#include "render/window.h"

#include "asset/assets.h"
#include "asset/locate.h"
#include "base/memory.h"
#include "base/sized_struct.h"

#include <lumina/log.h>
#include <lumina/window.h>

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <wctype.h>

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

void lum_window_free(lum_window *window)
{
    lum_gamepads_free(&window->gamepads);
    free(window->clipboard);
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

static void open_gamepads(lum_window *window)
{
    const lum_engine *engine = window->controls->world->engine;
    lum_location found;
    const lum_status status = lum_locate(lum_subsystem_state(engine, &lum_assets_subsystem), LUM_GAME_PAD_MAPPINGS,
                                         (lum_rights){ .anywhere = true }, NULL, &found);
    if (status != LUM_OK && status != LUM_ERROR_NOT_FOUND)
        LUM_LOG_WARNING("controls", LUM_GAME_PAD_MAPPINGS " is ignored: %s", lum_error_message());
    lum_gamepads_open(&window->gamepads, engine->scheduler, status == LUM_OK ? found.path : NULL);
}

lum_status lum_window_open(lum_window *window, lum_gpu_desc *desc)
{
    if (!(window->driver = lum_driver_load(&glfw)) ||
        !(window->platform = window->driver->open(&window->settings, on_event, window)))
        return lum_fail(lum_error_status(),
                        "cannot open a window: %s; run with --headless, and for a picture --screenshot FILE.png",
                        lum_error_message());
    window->controls->has_devices = true;
    open_gamepads(window);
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

/* A gamepad that is not there leaves its controls to a bot. */
static void report_pads(lum_window *window)
{
    lum_pad pads[LUM_MAX_PADS] = { 0 };
    lum_gamepads_warn_of_forbidden(&window->gamepads);
    for (int i = 0; i < LUM_MAX_JOYSTICKS; i++) {
        lum_joystick joystick;
        const bool is_there = window->driver->read_joystick(window->platform, i, &joystick);
        lum_gamepads_update(&window->gamepads, i, is_there ? &joystick : NULL, pads);
    }
    for (int i = 0; i < LUM_MAX_PADS; i++) {
        if (window->had_pad[i] || pads[i].is_connected)
            lum_controls_report_pad(window->controls, i, &pads[i]);
        window->had_pad[i] = pads[i].is_connected;
    }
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
    window->driver->pump(window->platform, &window->settings, &window->state);
    release_motion(window);
    report_size(window);
    report_pads(window);
}

/* Keys have capitals on them. Where the C library has no table of those, the letter stays small. */
static void capitalize(const char *character, char label[LUM_CONTROL_NAME_SIZE])
{
    uint32_t code;
    const size_t length = strlen(character);
    const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    snprintf(label, LUM_CONTROL_NAME_SIZE, "%s", character);
    if (!unicode)
        return;
    const locale_t former = uselocale(unicode);
    if (lum_utf8_decode(character, length, &code) == length)
        snprintf(label, LUM_CONTROL_NAME_SIZE, "%lc", towupper(code));
    uselocale(former);
    freelocale(unicode);
}

bool lum_window_label_key(const lum_window *window, lum_control control, char label[LUM_CONTROL_NAME_SIZE])
{
    const bool types = window->platform && control > LUM_KEY_SPACE && control <= LUM_KEY_EXTRA_2;
    const char *character = types ? window->driver->label_key(window->platform, control) : NULL;
    if (!character || !*character)
        return false;
    capitalize(character, label);
    return true;
}

typedef enum window_property {
    TITLE,
    SIZE,
    FULLSCREEN,
    MINIMIZED,
    VSYNC,
    CAPTURED,
    POINTER,
} window_property;

typedef struct window_change {
    window_property property;
    bool is_on;
    uint32_t width, height;
    lum_vec2 position;
    lum_window *window;
} window_change;

/* A position means nothing to a game without the size, which a run with no window has not been told. */
static void move_pointer(lum_window *window, lum_vec2 position)
{
    if (!window->platform)
        lum_window_pump(window);
    report_size(window);
    hold_motion(window, position);
    release_motion(window);
}

static lum_status apply_change(lum_engine *engine, const lum_effect *effect)
{
    (void)engine;
    const window_change *change = effect->arguments;
    lum_window_settings *settings = &change->window->settings;
    switch (change->property) {
    case TITLE:
        set_title(change->window, effect->payload);
        break;
    case SIZE:
        settings->width = change->width;
        settings->height = change->height;
        settings->resizes++;
        break;
    case FULLSCREEN:
        settings->fullscreen = change->is_on;
        break;
    case MINIMIZED:
        ++*(change->is_on ? &settings->minimizings : &settings->restores);
        break;
    case VSYNC:
        change->window->vsync = change->is_on;
        break;
    case CAPTURED:
        settings->captured = change->is_on;
        break;
    case POINTER:
        move_pointer(change->window, change->position);
        break;
    }
    return LUM_OK;
}

static lum_status request(lum_engine *engine, window_change change, const char *title, const char *function)
{
    if (!(change.window = lum_engine_window(engine, function)))
        return lum_error_status();
    return lum_effect_emit(engine, &(lum_effect){ apply_change, LUM_EFFECT_ARGUMENTS(change), .payload = title,
                                                  .payload_size = title ? strlen(title) + 1 : 0 });
}

lum_status lum_window_set_title(lum_engine *engine, const char *title)
{
    LUM_REQUIRE_ARGUMENT(title, LUM_ERROR_INVALID);
    return request(engine, (window_change){ .property = TITLE }, title, __func__);
}

lum_status lum_window_set_size(lum_engine *engine, uint32_t width, uint32_t height)
{
    if (!width || !height || width > LUM_MAX_WINDOW_SIDE || height > LUM_MAX_WINDOW_SIDE)
        return lum_fail(LUM_ERROR_INVALID, "a window cannot be %u x %u; each side is from 1 to %d", width, height,
                        LUM_MAX_WINDOW_SIDE);
    return request(engine, (window_change){ SIZE, .width = width, .height = height }, NULL, __func__);
}

lum_status lum_window_set_fullscreen(lum_engine *engine, bool fullscreen)
{
    return request(engine, (window_change){ FULLSCREEN, .is_on = fullscreen }, NULL, __func__);
}

lum_status lum_window_set_minimized(lum_engine *engine, bool minimized)
{
    return request(engine, (window_change){ MINIMIZED, .is_on = minimized }, NULL, __func__);
}

lum_status lum_window_set_vsync(lum_engine *engine, bool vsync)
{
    return request(engine, (window_change){ VSYNC, .is_on = vsync }, NULL, __func__);
}

lum_status lum_pointer_set(lum_engine *engine, lum_vec2 position)
{
    if (!isfinite(position.x + position.y))
        return lum_fail(LUM_ERROR_INVALID, "%s: the position is not finite", __func__);
    return request(engine, (window_change){ POINTER, .position = position }, NULL, __func__);
}

lum_status lum_window_set_captured(lum_engine *engine, bool captured)
{
    return request(engine, (window_change){ CAPTURED, .is_on = captured }, NULL, __func__);
}

/* Returns NULL after lum_fail. */
static lum_window *window_for_clipboard(lum_engine *engine, const char *function)
{
    lum_window *window = lum_engine_window(engine, function);
    if (!window || !lum_assets_caller_simulates(lum_engine_assets(engine, function)))
        return window;
    lum_fail(LUM_ERROR_WRONG_PLACE,
             "%s uses this machine's clipboard, which the simulation must not; call it in a frame", function);
    return NULL;
}

const char *lum_window_get_clipboard(lum_engine *engine)
{
    const lum_window *window = window_for_clipboard(engine, __func__);
    if (!window)
        return NULL;
    const char *text = window->platform ? window->driver->get_clipboard(window->platform) : window->clipboard;
    return text ? text : "";
}

/* It is copied first, since it may be what lum_window_get_clipboard has returned. */
lum_status lum_window_set_clipboard(lum_engine *engine, const char *text)
{
    LUM_REQUIRE_ARGUMENT(text, LUM_ERROR_INVALID);
    lum_window *window = window_for_clipboard(engine, __func__);
    if (window && strnlen(text, LUM_MAX_CLIPBOARD_SIZE + 1) > LUM_MAX_CLIPBOARD_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "%s: the text is past the limit of 1 MiB", __func__);
    char *copy = window ? lum_copy_string(text, "the clipboard") : NULL;
    if (!copy)
        return lum_error_status();
    free(window->clipboard);
    window->clipboard = copy;
    if (window->platform)
        window->driver->set_clipboard(window->platform, copy);
    return LUM_OK;
}
