/* The debug UI as a subsystem, and the calls of <lumina/ui.h>.
 *
 * The toolkit aborts when it is misused, so every call of a game's is checked here first. */
#include "ui/ui.h"

#include "timeline/playback.h"
#include "world/access_check.h"

#include <lumina/log.h>
#include <lumina/resource.h>
#include <lumina/trace.h>
#include <lumina/ui.h>

#include <stdarg.h>
#include <stdlib.h>

static lum_driver imgui = LUM_DRIVER("imgui", lum_toolkit_driver, LUM_TOOLKIT_VERSION);

/* A release always reaches the game, which may have had the press. */
static bool intercept(void *data, const lum_control_event *event)
{
    lum_ui *ui = data;
    const unsigned button = (unsigned)event->control - LUM_MOUSE_LEFT;
    const bool is_press = event->kind == LUM_CONTROL_CHANGED && event->value > 0;
    const float scale = ui->render->window.state.scale;
    if (event->control == LUM_KEY_F1) {
        ui->shows_overlay ^= is_press;
        if (ui->shows_overlay)
            lum_playback_engage(lum_timeline_of(ui->render->world->engine));
        return true;
    }
    if (ui->overlay && lum_prompt_take(&ui->prompt, ui->console, event))
        return true;
    if (ui->render->window.settings.captured) {
        ui->input = (lum_toolkit_input){ .pointer = { -1e9f, -1e9f } };
        return false;
    }
    if (event->kind == LUM_POINTER_MOVED)
        ui->input.pointer = (lum_vec2){ event->position.x * scale, event->position.y * scale };
    if (event->kind == LUM_WHEEL_TURNED)
        ui->input.wheel = (lum_vec2){ ui->input.wheel.x + event->motion.x, ui->input.wheel.y + event->motion.y };
    if (event->kind == LUM_CONTROL_CHANGED && button < LUM_TOOLKIT_BUTTONS)
        ui->clicked[button] |= ui->input.buttons[button] = is_press;
    return ui->has_pointer && (event->kind == LUM_WHEEL_TURNED || (is_press && button < LUM_TOOLKIT_BUTTONS));
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_ui *ui = state;
    ui->render = lum_subsystem_state(engine, &lum_render_subsystem);
    ui->console = lum_subsystem_state(engine, &lum_console_subsystem);
    ui->input.pointer = (lum_vec2){ -1e9f, -1e9f };
    ui->render->window.intercept = intercept;
    ui->render->window.interceptor = ui;
    return LUM_OK;
}

static void destroy(void *state)
{
    lum_ui *ui = state;
    if (ui->toolkit)
        ui->toolkit->close();
    lum_prompt_free(&ui->prompt);
    lum_overlay_destroy(ui->overlay);
}

static bool open_toolkit(lum_ui *ui)
{
    if (!ui->toolkit && !ui->has_failed && (ui->toolkit = lum_driver_load(&imgui))) {
        const lum_image_data font = ui->toolkit->open(ui->render->window.state.scale);
        ui->font = lum_texture_create(ui->render->world->engine, LUM_TEXTURE(.name = "lum_ui_font", .image = &font));
    }
    if (!ui->has_failed && (ui->has_failed = !ui->font.id))
        LUM_LOG_WARNING("ui", "there is no debug UI: %s", lum_error_message());
    return !ui->has_failed;
}

/* Begins the toolkit's frame, unless that has been done. Returns false if there is to be none. */
static bool begin_toolkit(lum_ui *ui)
{
    const lum_window_state *window = &ui->render->window.state;
    if (ui->has_begun || ui->render->output == LUM_RENDER_NOWHERE || !open_toolkit(ui))
        return ui->has_begun;
    lum_toolkit_input input = ui->input;
    input.size = (lum_vec2){ (float)window->width, (float)window->height };
    for (int i = 0; i < LUM_TOOLKIT_BUTTONS; i++)
        input.buttons[i] |= ui->clicked[i];
    ui->has_pointer = ui->toolkit->begin_frame(&input);
    return ui->has_begun = true;
}

static void begin_frame(void *state)
{
    lum_ui *ui = state;
    ui->input.dt = ui->render->world->engine->frame_dt;
    if (ui->overlay)
        lum_overlay_serve(ui->overlay, ui->render->world->engine);
    ui->in_frame = true;
}

typedef struct copying {
    lum_ui_lists *lists;
    uint32_t first_vertex, first_index; /* of the latest list */
} copying;

static bool add_list(void *data, const lum_gpu_ui_vertex *vertices, size_t vertex_count, const uint16_t *indices,
                     size_t index_count)
{
    copying *work = data;
    work->first_vertex = (uint32_t)LUM_ITEM_COUNT(&work->lists->vertices, lum_gpu_ui_vertex);
    work->first_index = (uint32_t)LUM_ITEM_COUNT(&work->lists->indices, uint16_t);
    return lum_vector_append(&work->lists->vertices, vertices, vertex_count * sizeof *vertices, "the debug UI") &&
           lum_vector_append(&work->lists->indices, indices, index_count * sizeof *indices, "the debug UI");
}

static uint32_t pixel_of(float coordinate)
{
    return (uint32_t)fminf(fmaxf(coordinate, 0), UINT16_MAX);
}

static bool add_piece(void *data, uint32_t first_vertex, uint32_t first_index, uint32_t index_count, lum_vec4 clip)
{
    const copying *work = data;
    const lum_ui_command command = { work->first_vertex + first_vertex,
                                     work->first_index + first_index,
                                     index_count,
                                     { pixel_of(clip.x), pixel_of(clip.y), pixel_of(clip.z), pixel_of(clip.w) } };
    return lum_vector_append(&work->lists->commands, &command, sizeof command, "the debug UI");
}

static void add_overlay(lum_ui *ui)
{
    if (!ui->shows_overlay) {
        lum_overlay_destroy(ui->overlay);
        ui->overlay = NULL;
    } else if (begin_toolkit(ui) && (ui->overlay || (ui->overlay = lum_overlay_create()))) {
        LUM_ZONE("overlay");
        lum_overlay_build(ui->overlay, ui->toolkit, ui->render->world, ui->input.dt, &ui->prompt.is_open);
        lum_prompt_show(&ui->prompt, ui->console, ui->toolkit);
    }
}

/* Adds the overlay, and copies the draw lists into the renderer's packet. */
static void end_frame(void *state)
{
    lum_ui *ui = state;
    for (; ui->depth; ui->depth--)
        ui->toolkit->end_panel();
    add_overlay(ui);
    lum_ui_lists *lists = &ui->render->packet.ui;
    lists->texture = ui->font;
    if (ui->has_begun &&
        !ui->toolkit->end_frame(&(lum_toolkit_sink){ add_list, add_piece, &(copying){ .lists = lists } }))
        lists->commands.length = 0;
    ui->has_pointer &= ui->has_begun;
    ui->in_frame = ui->has_begun = false;
    ui->input.wheel = (lum_vec2){ 0, 0 };
    memset(ui->clicked, 0, sizeof ui->clicked);
}

const lum_subsystem lum_ui_subsystem = {
    .name = "the debug UI",
    .size = sizeof(lum_ui),
    .create = create,
    .destroy = destroy,
    .begin_frame = begin_frame,
    .end_frame = end_frame,
};

/* Returns NULL after lum_fail. */
static lum_ui *require_main(lum_engine *engine, const char *function)
{
    lum_ui *ui = lum_engine_ui(engine, function);
    return ui && lum_caller_require_main(ui->render->world, function) == LUM_OK ? ui : NULL;
}

/* The same. */
static lum_ui *require_frame(lum_engine *engine, const char *function)
{
    lum_ui *ui = require_main(engine, function);
    if (!ui || (ui->in_frame && !lum_assets_caller_simulates(ui->render->assets)))
        return ui;
    lum_fail(LUM_ERROR_WRONG_PLACE, "%s belongs in a frame but not in a tick, as in a main-thread system in RENDER",
             function);
    return NULL;
}

/* NULL unless a panel is open. */
static const lum_toolkit_driver *toolkit_for(lum_engine *engine, const char *label, const char *function)
{
    const lum_ui *ui = require_frame(engine, function);
    if (ui && (!ui->depth || !label || !*label))
        lum_fail(LUM_ERROR_INVALID, "%s needs %s", function,
                 ui->depth ? "a label" : "a panel that lum_ui_begin has opened");
    return ui && ui->depth && label && *label ? ui->toolkit : NULL;
}

bool lum_ui_begin(lum_engine *engine, const char *title)
{
    lum_ui *ui = require_frame(engine, __func__);
    if (!ui)
        return false;
    if (!title || !*title || ui->depth == LUM_MAX_PANEL_DEPTH) {
        lum_fail(LUM_ERROR_INVALID, "%s needs a title, and fewer than %d open panels", __func__, LUM_MAX_PANEL_DEPTH);
        return false;
    }
    if (!begin_toolkit(ui))
        return false;
    const bool shown = ui->toolkit->begin_panel(title, NULL);
    if (shown)
        ui->depth++;
    else
        ui->toolkit->end_panel();
    return shown;
}

void lum_ui_end(lum_engine *engine)
{
    lum_ui *ui = require_frame(engine, __func__);
    if (!ui || !ui->depth)
        return;
    ui->toolkit->end_panel();
    ui->depth--;
}

void lum_ui_text(lum_engine *engine, const char *format, ...)
{
    char text[4096];
    const lum_toolkit_driver *toolkit = toolkit_for(engine, format, __func__);
    if (!toolkit)
        return;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    toolkit->text(text, LUM_MIN((size_t)LUM_MAX(length, 0), sizeof text - 1));
}

bool lum_ui_button(lum_engine *engine, const char *label)
{
    const lum_toolkit_driver *toolkit = toolkit_for(engine, label, __func__);
    return toolkit && toolkit->button(label);
}

bool lum_ui_checkbox(lum_engine *engine, const char *label, bool *value)
{
    const lum_toolkit_driver *toolkit = toolkit_for(engine, label, __func__);
    return toolkit && value && toolkit->checkbox(label, value);
}

bool lum_ui_slider(lum_engine *engine, const char *label, float *value, float min, float max)
{
    const lum_toolkit_driver *toolkit = toolkit_for(engine, label, __func__);
    return toolkit && value && fabsf(min) < 1e30f && fabsf(max) < 1e30f && toolkit->slider(label, value, min, max);
}

void lum_ui_plot(lum_engine *engine, const char *label, const float *values, size_t count)
{
    const lum_toolkit_driver *toolkit = toolkit_for(engine, label, __func__);
    if (toolkit && values)
        toolkit->plot(label, values, (int)LUM_MIN(count, INT32_MAX), 0);
}

static lum_status apply_overlay(lum_engine *engine, const lum_effect *effect)
{
    lum_ui *ui = lum_subsystem_state(engine, &lum_ui_subsystem);
    ui->shows_overlay = *(const bool *)effect->arguments;
    return LUM_OK;
}

lum_status lum_ui_set_overlay(lum_engine *engine, bool shown)
{
    if (!require_main(engine, __func__))
        return lum_error_status();
    return lum_effect_emit(engine, &(lum_effect){ apply_overlay, LUM_EFFECT_ARGUMENTS(shown) });
}

bool lum_ui_overlay_shown(lum_engine *engine)
{
    const lum_ui *ui = require_frame(engine, __func__);
    return ui && ui->shows_overlay;
}
