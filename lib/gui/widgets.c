/* The calls that make widgets. Each adds to the frame's tree, and carries out the commands that are due for it. */
#include "base/sized_struct.h"
#include "gui/text_field.h"
#include "text/text_desc.h"

#include <lumina/preferences.h>

static const float largest_size = 1e6f;
static const float steps_in_slider = 20;

/* The next command that is due for a widget, or NULL. `last` is NULL for the first. */
static const lum_gui_command *next_command(const lum_gui *gui, const lum_gui_node *node, const lum_gui_command *last)
{
    const lum_gui_command *due = LUM_ITEMS(&gui->due, lum_gui_command);
    for (size_t i = last ? (size_t)(last - due) + 1 : 0; i < LUM_ITEM_COUNT(&gui->due, lum_gui_command); i++)
        if (due[i].widget == node->id && !node->is_disabled)
            return &due[i];
    return NULL;
}

static bool is_size(float points)
{
    return points >= 0 && points <= largest_size;
}

static bool is_too_long(const char *text)
{
    return text && strnlen(text, LUM_GUI_MAX_TEXT) == LUM_GUI_MAX_TEXT;
}

static lum_status check_desc(const lum_widget_desc *desc, const char *function)
{
    const float places[] = { desc->anchor.x, desc->anchor.y, desc->position.x, desc->position.y };
    bool is_sound = is_size(desc->width) && is_size(desc->height) && is_size(desc->grow) && is_size(desc->step) &&
                    is_size(desc->picture.size.x) && is_size(desc->picture.size.y);
    for (size_t i = 0; i < LUM_COUNT_OF(places); i++)
        is_sound &= is_size(fabsf(places[i]));
    if (!is_sound)
        return lum_fail(LUM_ERROR_INVALID, "%s: a size is negative, or a number is none or is beyond %.0f", function,
                        largest_size);
    if (fminf(desc->anchor.x, desc->anchor.y) < 0 || fmaxf(desc->anchor.x, desc->anchor.y) > 1)
        return lum_fail(LUM_ERROR_INVALID, "%s: .anchor is from 0 to 1, and points go in .position", function);
    if (!(desc->font_size >= 0 && desc->font_size <= LUM_MAX_FONT_SIZE) || (unsigned)desc->align > LUM_ALIGN_RIGHT ||
        desc->flags >= 2 * LUM_WIDGET_MODAL)
        return lum_fail(LUM_ERROR_INVALID, "%s: .font_size is beyond 2048, or .align or .flags is unknown", function);
    if (is_too_long(desc->label) || is_too_long(desc->name))
        return lum_fail(LUM_ERROR_LIMIT, "%s: a label or a name has fewer than %d bytes", function, LUM_GUI_MAX_TEXT);
    return LUM_OK;
}

/* The innermost open container. NULL after lum_fail if there is none, or it has been refused. */
static lum_gui_node *open_container(const lum_gui *gui, const char *function)
{
    lum_gui_node *container = gui->depth && gui->depth <= LUM_GUI_MAX_DEPTH ? gui->open[gui->depth - 1] : NULL;
    if (!container)
        lum_fail(LUM_ERROR_INVALID, "%s needs a panel that lum_gui_panel has opened", function);
    return container;
}

static lum_gui_node *try_to_add(lum_gui *gui, lum_gui_kind kind, const lum_widget_desc *desc, const char *function)
{
    lum_gui_tree *tree = gui->building;
    lum_gui_node *parent = kind == LUM_GUI_PANEL ? &tree->root : open_container(gui, function);
    lum_widget_desc own = { 0 };
    if (!parent || (desc && lum_descriptor_read(&own, sizeof own, desc, function) != LUM_OK) ||
        check_desc(&own, function) != LUM_OK)
        return NULL;
    if (tree->by_id.count == LUM_GUI_MAX_WIDGETS || (kind <= LUM_GUI_LIST && gui->depth == LUM_GUI_MAX_DEPTH)) {
        lum_fail(LUM_ERROR_LIMIT, "%s: a frame has at most %d widgets, and %d open containers", function,
                 LUM_GUI_MAX_WIDGETS, LUM_GUI_MAX_DEPTH);
        return NULL;
    }
    if (!gui->frame_style && !(gui->frame_style = lum_gui_tree_copy(tree, &gui->style, sizeof gui->style)))
        return NULL;
    return lum_gui_add_widget(tree, parent, kind, &own, gui->frame_style);
}

static lum_status begin(lum_engine *engine, lum_gui_kind kind, const lum_widget_desc *desc, const char *function)
{
    lum_gui *gui = lum_gui_require_frame(engine, function);
    if (!gui)
        return lum_error_status();
    lum_gui_node *node = try_to_add(gui, kind, desc, function);
    if (gui->depth++ < LUM_GUI_MAX_DEPTH)
        gui->open[gui->depth - 1] = node;
    if (!node)
        return lum_gui_complain(gui);
    const lum_gui_node *former = lum_gui_tree_find(gui->shown, node->id);
    node->scroll = former ? former->scroll : 0;
    return LUM_OK;
}

lum_status lum_gui_panel(lum_engine *engine, const lum_widget_desc *desc)
{
    return begin(engine, LUM_GUI_PANEL, desc, __func__);
}

lum_status lum_gui_row(lum_engine *engine, const lum_widget_desc *desc)
{
    return begin(engine, LUM_GUI_ROW, desc, __func__);
}

lum_status lum_gui_column(lum_engine *engine, const lum_widget_desc *desc)
{
    return begin(engine, LUM_GUI_COLUMN, desc, __func__);
}

lum_status lum_gui_list(lum_engine *engine, const lum_widget_desc *desc)
{
    return begin(engine, LUM_GUI_LIST, desc, __func__);
}

lum_status lum_gui_end(lum_engine *engine)
{
    lum_gui *gui = lum_gui_require_frame(engine, __func__);
    if (!gui)
        return lum_error_status();
    if (!gui->depth) {
        lum_fail(LUM_ERROR_INVALID, "%s: no container is open", __func__);
        return lum_gui_complain(gui);
    }
    gui->depth--;
    return LUM_OK;
}

/* A widget that is being made. Both are NULL after a failure, which has been logged. */
typedef struct widget {
    lum_gui *gui;
    lum_gui_node *node;
} widget;

static widget abandon(lum_gui *gui)
{
    if (gui)
        lum_gui_complain(gui);
    return (widget){ 0 };
}

/* Adds a widget with its picture and its label. `value` is the argument that may not be NULL. */
static widget add(lum_engine *engine, lum_gui_kind kind, const lum_widget_desc *desc, const void *value,
                  const char *function)
{
    lum_gui *gui = lum_gui_require_frame(engine, function);
    if (gui && !value) {
        lum_fail(LUM_ERROR_INVALID, "%s: an argument is NULL", function);
        return abandon(gui);
    }
    lum_gui_node *node = gui ? try_to_add(gui, kind, desc, function) : NULL, *text = NULL;
    if (!node)
        return abandon(gui);
    const lum_widget_desc *own = node->desc;
    const bool has_picture = own->picture.image.id || own->picture.texture.id || own->picture.size.x > 0;
    if (kind != LUM_GUI_LABEL)
        node->align =
            own->align || kind != LUM_GUI_BUTTON || (has_picture && *own->label) ? own->align : LUM_ALIGN_CENTER;
    if ((has_picture && !lum_gui_add_part(gui->building, node, LUM_GUI_PICTURE, NULL)) ||
        ((*own->label || (!has_picture && kind <= LUM_GUI_BUTTON)) &&
         !(text = lum_gui_add_part(gui->building, node, LUM_GUI_TEXT, own->label))))
        return abandon(gui);
    if (text)
        text->grow = 1;
    return (widget){ gui, node };
}

/* The part that shows a widget's value. It fills one that has no label. Returns NULL on failure. */
static lum_gui_node *add_value(widget made, lum_gui_kind kind, const char *text)
{
    lum_gui_node *part = lum_gui_add_part(made.gui->building, made.node, kind, text);
    if (!part) {
        made.node->is_disabled = true;
        lum_gui_complain(made.gui);
    } else if (!*made.node->desc->label && kind != LUM_GUI_CHECK_BOX) {
        part->grow = 1;
    }
    return part;
}

lum_status lum_gui_label(lum_engine *engine, const lum_widget_desc *desc)
{
    return add(engine, LUM_GUI_LABEL, desc, desc, __func__).node ? LUM_OK : lum_error_status();
}

lum_status lum_gui_image(lum_engine *engine, const lum_sprite *sprite)
{
    return add(engine, LUM_GUI_LABEL, sprite ? LUM_WIDGET(.picture = *sprite) : NULL, sprite, __func__).node
               ? LUM_OK
               : lum_error_status();
}

bool lum_gui_button(lum_engine *engine, const lum_widget_desc *desc)
{
    const widget made = add(engine, LUM_GUI_BUTTON, desc, desc, __func__);
    return made.node && next_command(made.gui, made.node, NULL);
}

bool lum_gui_toggle(lum_engine *engine, const lum_widget_desc *desc, bool *value)
{
    const widget made = add(engine, LUM_GUI_TOGGLE, desc, value, __func__);
    lum_gui_node *box = made.node ? add_value(made, LUM_GUI_CHECK_BOX, NULL) : NULL;
    if (!box)
        return false;
    const bool before = *value;
    for (const lum_gui_command *command = NULL; (command = next_command(made.gui, made.node, command));)
        *value = !*value;
    box->value = *value;
    return *value != before;
}

static float slide(float value, const lum_gui_command *command, float min, float max, float step)
{
    const float stride = step > 0 ? step : (max - min) / steps_in_slider;
    const float moved = command->kind == LUM_GUI_STEP ? lum_clamp(value, min, max) + command->amount * stride
                                                      : min + command->amount * (max - min);
    if (!(moved > min) || moved >= max)
        return moved >= max ? max : min;
    return step > 0 || command->kind == LUM_GUI_STEP ? fminf(min + roundf((moved - min) / stride) * stride, max)
                                                     : moved;
}

bool lum_gui_slider(lum_engine *engine, const lum_widget_desc *desc, float *value, float min, float max)
{
    const widget made = add(engine, LUM_GUI_SLIDER, desc, value, __func__);
    lum_gui_node *track = made.node ? add_value(made, LUM_GUI_TRACK, NULL) : NULL;
    if (!track)
        return false;
    if (!(min < max && isfinite(max - min))) {
        lum_fail(LUM_ERROR_INVALID, "%s needs a finite range, and not %g to %g", __func__, min, max);
        lum_gui_complain(made.gui);
        return false;
    }
    bool has_changed = false;
    for (const lum_gui_command *command = NULL; (command = next_command(made.gui, made.node, command));) {
        const float moved = slide(*value, command, min, max, made.node->desc->step);
        has_changed |= moved != *value;
        *value = moved;
    }
    track->value = *value > min ? fminf((*value - min) / (max - min), 1) : 0;
    return has_changed;
}

bool lum_gui_binding(lum_engine *engine, const lum_widget_desc *desc, lum_control *control)
{
    const widget made = add(engine, LUM_GUI_BINDING, desc, control, __func__);
    if (!made.node)
        return false;
    const lum_control before = *control;
    for (const lum_gui_command *command = NULL; (command = next_command(made.gui, made.node, command));)
        *control = command->control;
    const bool is_waiting = made.gui->capturing == made.node->id;
    add_value(made, LUM_GUI_TEXT, is_waiting ? "\u2026" : lum_control_name(engine, *control));
    return *control != before;
}

bool lum_gui_text_field(lum_engine *engine, const lum_widget_desc *desc, char *text, size_t capacity)
{
    const widget made = add(engine, LUM_GUI_FIELD, desc, text, __func__);
    if (!made.node)
        return false;
    capacity = LUM_MIN(capacity, LUM_GUI_MAX_TEXT);
    if (strnlen(text, capacity) == capacity) {
        lum_fail(LUM_ERROR_INVALID, "%s: the text has no terminator within %zu bytes", __func__, capacity);
        lum_gui_complain(made.gui);
        made.node->is_disabled = true;
        return false;
    }
    const lum_text_field field = { made.gui, made.node, text, capacity };
    bool is_entered = false;
    if (made.gui->focus == made.node->id)
        lum_text_field_attach(&field);
    for (const lum_gui_command *command = NULL; (command = next_command(made.gui, made.node, command));) {
        is_entered |= command->kind == LUM_GUI_ACTIVATE;
        if (lum_text_field_edit(&field, command) != LUM_OK)
            lum_gui_complain(made.gui);
    }
    add_value(made, LUM_GUI_ENTRY, text);
    return is_entered;
}

bool lum_gui_cancelled(lum_engine *engine)
{
    lum_gui *gui = lum_gui_require_frame(engine, __func__);
    const lum_gui_node *panel = gui ? lum_gui_enclosing(open_container(gui, __func__), LUM_GUI_PANEL) : NULL;
    if (!panel) {
        abandon(gui);
        return false;
    }
    return next_command(gui, panel, NULL);
}
