/* Lets a test or a bot work the widgets by their labels. */
#include "base/sized_struct.h"
#include "base/text.h"
#include "gui/focus.h"
#include "gui/input.h"
#include "gui/layout.h"

typedef struct search {
    lum_gui_node *found;
    size_t count;
} search;

static search find(const lum_gui_node *top, const char *label, bool needs_input)
{
    search result = { 0 };
    for (lum_gui_node *node = top->first; node; node = lum_gui_following(node, top)) {
        if (node->id && (!needs_input || lum_gui_is_interactive(node)) &&
            (strcmp(node->desc->label, label) == 0 || strcmp(node->desc->name, label) == 0) && !result.count++)
            result.found = node;
    }
    return result;
}

static lum_status refuse(lum_status status, const char *function, const char *label, const char *cause)
{
    char shown[256];
    lum_text text = LUM_TEXT_IN(shown);
    lum_text_add_terminal(&text, label, strlen(label));
    return lum_fail(status, "%s: \"%s\" %s", function, lum_text_string(&text), cause);
}

lum_status lum_gui_find(lum_engine *engine, const char *label, lum_box *box)
{
    LUM_REQUIRE_ARGUMENT(label, LUM_ERROR_INVALID);
    lum_gui *gui = lum_gui_require(engine, __func__);
    if (!gui)
        return lum_error_status();
    lum_gui_node *node = find(&gui->shown->root, label, false).found;
    if (!node)
        return refuse(LUM_ERROR_NOT_FOUND, __func__, label, "is no widget of the last frame");
    if (box) {
        lum_gui_lay_out(gui);
        const lum_box own = lum_gui_box(node);
        const float scale = lum_gui_scale(gui, node);
        *box = (lum_box){ { own.min.x * scale, own.min.y * scale }, { own.max.x * scale, own.max.y * scale } };
    }
    return LUM_OK;
}

lum_status lum_gui_press(lum_engine *engine, const char *label)
{
    LUM_REQUIRE_ARGUMENT(label, LUM_ERROR_INVALID);
    lum_gui *gui = lum_gui_require(engine, __func__);
    if (!gui)
        return lum_error_status();
    const lum_gui_node *modal = lum_gui_modal_panel(gui);
    search result = { 0 };
    for (const lum_gui_node *panel = modal ? modal : gui->shown->root.first; panel; panel = panel->next) {
        const search here = find(panel, label, true);
        result = (search){ here.found ? here.found : result.found, result.count + here.count };
    }
    lum_gui_node *widget = result.found;
    if (!widget && find(&gui->shown->root, label, true).found)
        return refuse(LUM_ERROR_INVALID, __func__, label, "is behind a modal panel");
    if (!gui->shown->root.first)
        return refuse(LUM_ERROR_NOT_FOUND, __func__, label, "is not shown, nor any widget; run a frame first");
    if (!widget)
        return refuse(LUM_ERROR_NOT_FOUND, __func__, label, "is no widget of the last frame that can be pressed");
    if (result.count > 1)
        return refuse(LUM_ERROR_INVALID, __func__, label, "is the label of several widgets; give each a .name");
    if (widget->is_disabled)
        return refuse(LUM_ERROR_INVALID, __func__, label, "is disabled");

    const bool is_adjusted = widget->kind == LUM_GUI_FIELD || widget->kind == LUM_GUI_SLIDER;
    if (modal ? lum_gui_enclosing(widget, LUM_GUI_PANEL) == modal : is_adjusted)
        lum_gui_set_focus(gui, widget);
    if (!is_adjusted)
        lum_gui_activate(gui, widget);
    return LUM_OK;
}

lum_status lum_gui_type(lum_engine *engine, const char *text)
{
    LUM_REQUIRE_ARGUMENT(text, LUM_ERROR_INVALID);
    lum_gui *gui = lum_gui_require(engine, __func__);
    if (!gui)
        return lum_error_status();
    const lum_gui_node *focused = lum_gui_focused(gui);
    if (!focused || focused->kind != LUM_GUI_FIELD)
        return lum_fail(LUM_ERROR_INVALID, "%s: no text field has the focus; press one first", __func__);
    for (size_t left = strnlen(text, LUM_GUI_MAX_TEXT), length; left; left -= length, text += length) {
        lum_gui_command command = { .widget = focused->id, .kind = LUM_GUI_TYPE };
        length = LUM_MAX(lum_utf8_decode(text, left, &(uint32_t){ 0 }), 1);
        memcpy(command.text, text, length);
        lum_gui_send(gui, command);
    }
    return LUM_OK;
}
