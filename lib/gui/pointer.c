/* Finds what is under the pointer, and handles clicks, drags and the wheel. */
#include "gui/pointer.h"

#include "gui/focus.h"
#include "gui/input.h"
#include "gui/layout.h"

static const double double_click_time = 0.4;
static const float double_click_distance = 4;
static const float wheel_step = 3; /* in font sizes */

static bool contains(lum_box box, lum_vec2 point)
{
    return point.x >= box.min.x && point.x < box.max.x && point.y >= box.min.y && point.y < box.max.y;
}

static lum_vec2 pointer_for(const lum_gui *gui, lum_gui_node *node)
{
    const float scale = lum_gui_scale(gui, node);
    return (lum_vec2){ gui->pointer.x / scale, gui->pointer.y / scale };
}

/* Only a list clips its children. A bare panel is hit only through a widget that takes input. */
static lum_gui_node *hit(lum_gui_node *node, lum_vec2 point)
{
    const bool is_inside = contains(lum_gui_box(node), point);
    if (lum_gui_is_interactive(node) || (node->kind == LUM_GUI_LIST && !is_inside))
        return is_inside ? node : NULL;
    for (lum_gui_node *child = node->last, *found; child; child = child->previous)
        if ((found = hit(child, point)))
            return found;
    const bool is_opaque = node->kind == LUM_GUI_PANEL && !(node->desc->flags & LUM_WIDGET_BARE);
    return is_inside && (is_opaque || node->kind == LUM_GUI_LIST) ? node : NULL;
}

lum_gui_node *lum_gui_pointed_at(lum_gui *gui)
{
    if (!gui->has_pointer || gui->render->window.settings.captured)
        return NULL;
    lum_gui_lay_out(gui);
    for (lum_gui_node *panel = gui->shown->root.last; panel; panel = panel->previous) {
        lum_gui_node *found = hit(panel, pointer_for(gui, panel));
        if (found || panel->desc->flags & LUM_WIDGET_MODAL)
            return found;
    }
    return NULL;
}

/* The last part of a slider is its track, and that of a text field its entry. */
static void point_into(lum_gui *gui, lum_gui_node *widget, lum_gui_command command)
{
    const lum_gui_node *part = widget->last;
    const float x = pointer_for(gui, widget).x - part->at[LUM_GUI_X], knob = lum_gui_font_size(part) / 2;
    command.widget = widget->id;
    command.amount = widget->kind == LUM_GUI_SLIDER ? (x - knob / 2) / (part->size[LUM_GUI_X] - knob)
                                                    : x - lum_gui_entry_padding(part);
    lum_gui_send(gui, command);
}

static void drag_thumb(const lum_gui *gui, lum_gui_node *list)
{
    const lum_box thumb = lum_gui_scroll_thumb(list);
    const float height = list->size[LUM_GUI_Y], travel = height - (thumb.max.y - thumb.min.y);
    const float top = pointer_for(gui, list).y - gui->grab_offset - list->at[LUM_GUI_Y];
    if (travel > 0)
        lum_gui_scroll_to(list, (list->content - height) * top / travel);
}

void lum_gui_pointer_move(lum_gui *gui, lum_vec2 position)
{
    gui->pointer = position;
    gui->has_pointer = true;
    lum_gui_node *grabbed = lum_gui_tree_find(gui->shown, gui->grab);
    if (!grabbed || grabbed->is_disabled)
        return;
    lum_gui_lay_out(gui);
    if (grabbed->kind == LUM_GUI_LIST)
        drag_thumb(gui, grabbed);
    else if (grabbed->kind == LUM_GUI_SLIDER || grabbed->kind == LUM_GUI_FIELD)
        point_into(gui, grabbed, (lum_gui_command){ .kind = LUM_GUI_POINT, .with_shift = true });
}

static void grab_scroll_bar(lum_gui *gui, lum_gui_node *list)
{
    const lum_vec2 point = pointer_for(gui, list);
    const lum_box thumb = lum_gui_scroll_thumb(list);
    if (!contains(lum_gui_scroll_bar(list), point))
        return;
    gui->grab = list->id;
    gui->grab_offset = contains(thumb, point) ? point.y - thumb.min.y : (thumb.max.y - thumb.min.y) / 2;
    drag_thumb(gui, list);
}

static bool is_double_click(lum_gui *gui)
{
    const double now = gui->render->frame_time;
    const bool is_double =
        gui->clicked > 0 && now - gui->clicked < double_click_time &&
        fabsf(gui->pointer.x - gui->clicked_at.x) + fabsf(gui->pointer.y - gui->clicked_at.y) < double_click_distance;
    gui->clicked = is_double ? 0 : now;
    gui->clicked_at = gui->pointer;
    return is_double;
}

/* A click on a slider's label leaves its value alone. */
static void grab_widget(lum_gui *gui, lum_gui_node *widget)
{
    const bool is_on_track = pointer_for(gui, widget).x >= widget->last->at[LUM_GUI_X] - widget->style->gap;
    if (widget->kind == LUM_GUI_SLIDER && !is_on_track)
        return;
    gui->grab = widget->id;
    if (widget->kind == LUM_GUI_FIELD && is_double_click(gui)) {
        gui->grab = 0;
        point_into(gui, widget, (lum_gui_command){ .kind = LUM_GUI_SELECT });
    } else if (widget->kind == LUM_GUI_FIELD || widget->kind == LUM_GUI_SLIDER) {
        const bool with_shift = gui->is_down[LUM_KEY_LEFT_SHIFT] || gui->is_down[LUM_KEY_RIGHT_SHIFT];
        point_into(gui, widget, (lum_gui_command){ .kind = LUM_GUI_POINT, .with_shift = with_shift });
    }
}

/* Outside a modal panel only a text field takes the focus, so that a click on a HUD leaves the keys to the game. */
bool lum_gui_pointer_press(lum_gui *gui, lum_control button)
{
    lum_gui_node *target = lum_gui_pointed_at(gui);
    const lum_gui_node *modal = lum_gui_modal_panel(gui);
    const bool is_usable = target && !target->is_disabled && button == LUM_MOUSE_LEFT;
    const bool takes_focus =
        is_usable && lum_gui_takes_focus(target) &&
        (modal ? lum_gui_enclosing(target, LUM_GUI_PANEL) == modal : target->kind == LUM_GUI_FIELD);
    if (takes_focus || !modal)
        lum_gui_set_focus(gui, takes_focus ? target : NULL);
    if (is_usable && target->kind == LUM_GUI_LIST)
        grab_scroll_bar(gui, target);
    else if (is_usable && lum_gui_is_interactive(target))
        grab_widget(gui, target);
    return target || modal;
}

void lum_gui_pointer_release(lum_gui *gui)
{
    const lum_gui_node *grabbed = lum_gui_tree_find(gui->shown, gui->grab);
    gui->grab = 0;
    if (grabbed && !grabbed->is_disabled && grabbed->kind != LUM_GUI_FIELD && grabbed == lum_gui_pointed_at(gui))
        lum_gui_activate(gui, grabbed);
}

bool lum_gui_pointer_scroll(lum_gui *gui, float steps)
{
    lum_gui_node *target = lum_gui_pointed_at(gui), *list = lum_gui_enclosing(target, LUM_GUI_LIST);
    while (list && !lum_gui_scroll_to(list, list->scroll - steps * wheel_step * list->style->font_size))
        list = lum_gui_enclosing(list->parent, LUM_GUI_LIST);
    return target || lum_gui_modal_panel(gui);
}
