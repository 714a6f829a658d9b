/* Takes the game's UI through a frame, and keeps its style. */
#include "gui/gui.h"

#include "base/sized_struct.h"
#include "gui/draw.h"
#include "gui/focus.h"
#include "gui/input.h"
#include "scene/defaults.h"
#include "text/text_desc.h"
#include "world/access_check.h"
#include "world/defaults.h"

#include <lumina/log.h>

lum_status lum_gui_complain(lum_gui *gui)
{
    const lum_status status = lum_error_status();
    if (lum_throttle_admit(&gui->complaints, &(uint64_t){ 0 }))
        LUM_LOG_WARNING("gui", "%s", lum_error_message());
    return status;
}

static lum_gui *require_main(lum_engine *engine, const char *function)
{
    lum_gui *gui = lum_subsystem_require(engine, &lum_gui_subsystem, function);
    if (!gui || lum_caller_require_main(engine->world, function) == LUM_OK)
        return gui;
    lum_gui_complain(gui);
    return NULL;
}

static lum_gui *refuse_place(lum_gui *gui, const char *function)
{
    lum_caller caller;
    if (lum_caller_enter(&caller, gui->engine->world, function))
        lum_caller_refuse(&caller,
                          "calls %s, which belongs in a frame and not in the simulation; call it from a system of the "
                          "local world",
                          function);
    lum_gui_complain(gui);
    return NULL;
}

lum_gui *lum_gui_require(lum_engine *engine, const char *function)
{
    lum_gui *gui = require_main(engine, function);
    return !gui || engine->world->outside_tick ? gui : refuse_place(gui, function);
}

lum_gui *lum_gui_require_frame(lum_engine *engine, const char *function)
{
    lum_gui *gui = lum_gui_require(engine, function);
    if (!gui || gui->is_building)
        return gui;
    if (!gui->in_frame)
        return refuse_place(gui, function);
    gui->is_building = true;
    lum_vector_swap(&gui->queued, &gui->due);
    return gui;
}

lum_gui_node *lum_gui_modal_panel(const lum_gui *gui)
{
    lum_gui_node *panel = gui->shown->root.last;
    while (panel && !(panel->desc->flags & LUM_WIDGET_MODAL))
        panel = panel->previous;
    return panel;
}

static bool has_picture(const lum_skin *skin)
{
    return skin->image.id || skin->texture.id;
}

static void resolve_skin(lum_skin *skin, lum_color plain)
{
    skin->color = lum_color_or_default(skin->color, has_picture(skin) ? LUM_RGB(0xffffff) : plain);
}

/* draw.c derives the skins of a hovered and a pressed widget while they are all zeroes. */
static lum_gui_style resolve(lum_gui_style style)
{
    if (style.design_size.x == 0 && style.design_size.y == 0)
        style.design_size = (lum_vec2){ 1280, 720 };
    style.font_size = lum_or_default(style.font_size, 24);
    style.padding = lum_or_default(style.padding, style.font_size * 3 / 4);
    style.gap = lum_or_default(style.gap, style.font_size / 3);
    style.text = lum_color_or_default(style.text, LUM_RGB(0xf2f4f8));
    style.accent = lum_color_or_default(style.accent, LUM_RGB(0x4da3ff));
    resolve_skin(&style.panel, (lum_color){ 0.07f, 0.09f, 0.13f, 0.97f });
    resolve_skin(&style.widget, LUM_RGB(0x2b3445));
    resolve_skin(&style.hovered, (lum_color){ 0 });
    resolve_skin(&style.pressed, (lum_color){ 0 });
    return style;
}

static bool is_within(float value, float least, float most)
{
    return value == 0 || (value >= least && value <= most);
}

lum_status lum_gui_set_style(lum_engine *engine, const lum_gui_style *style)
{
    lum_gui *gui = require_main(engine, __func__);
    lum_gui_style own = { 0 };
    if (!gui || (style && LUM_DESCRIPTOR_READ(&own, style) != LUM_OK))
        return lum_error_status();
    if (!is_within(own.design_size.x, 16, 65536) || !is_within(own.design_size.y, 16, 65536) ||
        !is_within(own.font_size, 1, LUM_MAX_FONT_SIZE) || !is_within(own.padding, 0, 2048) ||
        !is_within(own.gap, 0, 2048) || !is_within(own.border_scale, 0, 2048)) {
        lum_fail(LUM_ERROR_INVALID,
                 "%s: each side of .design_size is 0 or from 16 to 65536, and the other sizes are from 0 to 2048",
                 __func__);
        return lum_gui_complain(gui);
    }
    gui->style = resolve(own);
    gui->frame_style = NULL;
    return LUM_OK;
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_gui *gui = state;
    gui->engine = engine;
    gui->render = lum_subsystem_state(engine, &lum_render_subsystem);
    gui->style = resolve((lum_gui_style){ 0 });
    gui->building = &gui->trees[0];
    gui->shown = &gui->trees[1];
    gui->render->window.controls->filter = lum_gui_take_event;
    gui->render->window.controls->filter_data = gui;
    return LUM_OK;
}

static void destroy(void *state)
{
    lum_gui *gui = state;
    gui->render->window.controls->filter = NULL;
    lum_gui_tree_free(&gui->trees[0]);
    lum_gui_tree_free(&gui->trees[1]);
    lum_vector_free(&gui->queued);
    lum_vector_free(&gui->due);
}

static void begin_frame(void *state)
{
    lum_gui *gui = state;
    lum_gui_repeat_pad(gui);
    gui->in_frame = true;
}

static void end_frame(void *state)
{
    lum_gui *gui = state;
    if (gui->depth) {
        lum_fail(LUM_ERROR_INVALID, "the panel \"%.64s\", or a container in it, lacks its lum_gui_end",
                 gui->open[0] ? gui->open[0]->desc->name : "");
        lum_gui_complain(gui);
    }
    gui->in_frame = false;
    if (!gui->is_building && !gui->shown->root.first)
        return;
    if (!gui->is_building)
        gui->queued.length = 0;
    gui->is_building = false;
    gui->depth = gui->due.length = 0;
    gui->frame_style = NULL;

    lum_gui_tree *former = gui->shown;
    gui->shown = gui->building;
    gui->building = former;
    lum_gui_settle_focus(gui, former);
    lum_gui_tree_clear(former);
    if (atomic_load(&gui->render->draw_list.is_wanted))
        lum_gui_draw(gui);
}

const lum_subsystem lum_gui_subsystem = {
    .name = "the game's UI",
    .size = sizeof(lum_gui),
    .create = create,
    .destroy = destroy,
    .begin_frame = begin_frame,
    .end_frame = end_frame,
};
