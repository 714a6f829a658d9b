/* Filters the events on their way to the controls.
 *
 * A control is taken or let through as it goes down, and stays so until it is at rest again. So the game gets the
 * release of every press that it has had, and the press that closes a menu does not go on to make the hero jump. */
#include "gui/input.h"

#include "gui/focus.h"
#include "gui/pointer.h"

enum {
    MAX_COMMANDS = LUM_GUI_MAX_TEXT
};

static const double repeat_delay = 0.4, repeat_period = 0.08;

/* A stick that wavers about one threshold would step again and again. */
static const float press_threshold = 0.5f, release_threshold = 0.3f;

typedef enum action {
    NO_ACTION,
    LEFT,
    RIGHT,
    UP,
    DOWN,
    PAGE_UP,
    PAGE_DOWN,
    TAB,
    ACCEPT,
    CANCEL,
} action;

static bool is_pad(lum_control control)
{
    return control >= LUM_PAD_A;
}

static action action_of(lum_control control)
{
    static const action actions[LUM_PAD_A + 32] = {
        [LUM_KEY_LEFT] = LEFT,
        [LUM_PAD_LEFT] = LEFT,
        [LUM_PAD_LEFT_STICK_LEFT] = LEFT,
        [LUM_KEY_RIGHT] = RIGHT,
        [LUM_PAD_RIGHT] = RIGHT,
        [LUM_PAD_LEFT_STICK_RIGHT] = RIGHT,
        [LUM_KEY_UP] = UP,
        [LUM_PAD_UP] = UP,
        [LUM_PAD_LEFT_STICK_UP] = UP,
        [LUM_KEY_DOWN] = DOWN,
        [LUM_PAD_DOWN] = DOWN,
        [LUM_PAD_LEFT_STICK_DOWN] = DOWN,
        [LUM_KEY_PAGE_UP] = PAGE_UP,
        [LUM_PAD_LEFT_BUMPER] = PAGE_UP,
        [LUM_KEY_TAB] = TAB,
        [LUM_KEY_PAGE_DOWN] = PAGE_DOWN,
        [LUM_PAD_RIGHT_BUMPER] = PAGE_DOWN,
        [LUM_KEY_ENTER] = ACCEPT,
        [LUM_KEY_NUMBER_ENTER] = ACCEPT,
        [LUM_KEY_SPACE] = ACCEPT,
        [LUM_PAD_A] = ACCEPT,
        [LUM_KEY_ESCAPE] = CANCEL,
        [LUM_PAD_B] = CANCEL,
    };
    return actions[is_pad(control) ? LUM_PAD_A + (control - LUM_PAD_A) % 32 : control];
}

void lum_gui_send(lum_gui *gui, lum_gui_command command)
{
    if (LUM_ITEM_COUNT(&gui->queued, lum_gui_command) < MAX_COMMANDS &&
        !lum_vector_append(&gui->queued, &command, sizeof command, "the game's UI"))
        lum_gui_complain(gui);
}

void lum_gui_activate(lum_gui *gui, const lum_gui_node *widget)
{
    if (widget->kind == LUM_GUI_BINDING)
        gui->capturing = widget->id;
    else if (widget->kind != LUM_GUI_SLIDER)
        lum_gui_send(gui, (lum_gui_command){ .widget = widget->id, .kind = LUM_GUI_ACTIVATE });
}

static bool is_either_down(const lum_gui *gui, lum_control left, lum_control right)
{
    return gui->is_down[left] || gui->is_down[right];
}

static bool is_editing(const lum_gui *gui)
{
    const lum_gui_node *focused = lum_gui_focused(gui);
    return focused && focused->kind == LUM_GUI_FIELD;
}

/* A text field has all of the keyboard but the function keys. */
static bool wants(const lum_gui *gui, lum_control control)
{
    if (is_editing(gui) && control < LUM_MOUSE_LEFT && (control < LUM_KEY_F1 || control > LUM_KEY_F12))
        return true;
    return action_of(control) != NO_ACTION && (gui->focus || lum_gui_modal_panel(gui));
}

/* Outside a modal panel, Enter and Escape give the keys back to the game. */
static void conclude(lum_gui *gui, lum_gui_node *focused, action what)
{
    lum_gui_node *modal = lum_gui_modal_panel(gui), *panel = modal ? modal : lum_gui_enclosing(focused, LUM_GUI_PANEL);
    if (what == CANCEL && panel)
        lum_gui_send(gui, (lum_gui_command){ .widget = panel->id, .kind = LUM_GUI_CANCEL });
    if (what == ACCEPT && focused)
        lum_gui_activate(gui, focused);
    if (!modal && (what == CANCEL || is_editing(gui)))
        lum_gui_set_focus(gui, NULL);
}

static void act(lum_gui *gui, lum_control control, bool is_repeat)
{
    lum_gui_node *focused = lum_gui_focused(gui);
    const action what = action_of(control);
    const bool with_shift = is_either_down(gui, LUM_KEY_LEFT_SHIFT, LUM_KEY_RIGHT_SHIFT);
    const int way = what == LEFT || what == UP || what == PAGE_UP || (what == TAB && with_shift) ? -1 : 1;
    if (focused && focused->kind == LUM_GUI_FIELD && !is_pad(control) && (what <= RIGHT || control == LUM_KEY_SPACE)) {
        const bool with_control = is_either_down(gui, LUM_KEY_LEFT_CONTROL, LUM_KEY_RIGHT_CONTROL);
        lum_gui_send(gui, (lum_gui_command){ focused->id, LUM_GUI_KEY, control, .with_shift = with_shift,
                                             .with_control = with_control });
    } else if ((what == LEFT || what == RIGHT) && focused && focused->kind == LUM_GUI_SLIDER) {
        lum_gui_send(gui, (lum_gui_command){ focused->id, LUM_GUI_STEP, .amount = (float)way });
    } else if (what >= LEFT && what <= DOWN) {
        lum_gui_move_focus(gui, what <= RIGHT ? LUM_GUI_X : LUM_GUI_Y, way);
    } else if (what == PAGE_UP || what == PAGE_DOWN) {
        lum_gui_page_focus(gui, way);
    } else if (what == TAB) {
        lum_gui_tab_focus(gui, way);
    } else if (what != NO_ACTION && !is_repeat) {
        conclude(gui, focused, what);
    }
}

/* Escape leaves the binding as it is. */
static bool capture(lum_gui *gui, lum_control control)
{
    const bool is_capturing = lum_gui_tree_find(gui->shown, gui->capturing);
    if (is_capturing && control != LUM_KEY_ESCAPE)
        lum_gui_send(gui, (lum_gui_command){ gui->capturing, LUM_GUI_CAPTURE, .control = control });
    gui->capturing = 0;
    return is_capturing;
}

static bool take_press(lum_gui *gui, lum_control control)
{
    if (capture(gui, control))
        return true;
    if (control >= LUM_MOUSE_LEFT && control <= LUM_MOUSE_FORWARD)
        return lum_gui_pointer_press(gui, control);
    if (control == LUM_WHEEL_UP || control == LUM_WHEEL_DOWN)
        return lum_gui_pointer_scroll(gui, control == LUM_WHEEL_UP ? 1 : -1);
    if (!wants(gui, control))
        return false;
    gui->repeating = is_pad(control) ? control : LUM_NO_CONTROL;
    gui->next_repeat = gui->render->frame_time + repeat_delay;
    act(gui, control, false);
    return true;
}

static bool take_change(lum_gui *gui, lum_control control, float value)
{
    const bool was_down = gui->is_down[control];
    gui->is_down[control] = value >= (was_down ? release_threshold : press_threshold);
    if (gui->is_down[control] && !was_down)
        gui->is_taken[control] |= take_press(gui, control);
    else if (value > 0 && !was_down)
        gui->is_taken[control] |= wants(gui, control);
    else if (control == LUM_MOUSE_LEFT && was_down && !gui->is_down[control])
        lum_gui_pointer_release(gui);
    return gui->is_taken[control] &= value > 0;
}

static bool take_text(lum_gui *gui, const char *text)
{
    if (!is_editing(gui))
        return false;
    lum_gui_command command = { .widget = gui->focus, .kind = LUM_GUI_TYPE };
    memcpy(command.text, text, sizeof command.text - 1);
    lum_gui_send(gui, command);
    return true;
}

bool lum_gui_take_event(void *data, const lum_control_event *event)
{
    lum_gui *gui = data;
    const bool is_known = (unsigned)event->control < LUM_GUI_CONTROLS;
    switch (event->kind) {
    case LUM_CONTROL_CHANGED:
        return is_known && take_change(gui, event->control, event->value);
    case LUM_CONTROL_REPEATED:
        if (is_known && gui->is_taken[event->control] && !gui->capturing && wants(gui, event->control))
            act(gui, event->control, true);
        return is_known && gui->is_taken[event->control];
    case LUM_TEXT_TYPED:
        return take_text(gui, event->text);
    case LUM_POINTER_MOVED:
        lum_gui_pointer_move(gui, event->position);
        return false;
    case LUM_WHEEL_TURNED:
        return (event->motion.y != 0 && capture(gui, event->motion.y > 0 ? LUM_WHEEL_UP : LUM_WHEEL_DOWN)) ||
               lum_gui_pointer_scroll(gui, event->motion.y);
    default:
        return false;
    }
}

void lum_gui_repeat_pad(lum_gui *gui)
{
    const lum_control control = gui->repeating;
    if (!gui->is_down[control] || gui->render->frame_time < gui->next_repeat || gui->capturing || !wants(gui, control))
        return;
    gui->next_repeat = gui->render->frame_time + repeat_period;
    act(gui, control, true);
}
