/* From what the devices do to events, and the actions that follow from it. */
#include "input/controls.h"

#include "base/descriptor.h"
#include "base/hash.h"
#include "base/memory.h"
#include "world/access_check.h"

#include <stdlib.h>

/* A stick or a trigger that is at rest may be this far from zero. */
static const float dead_zone = 0.15f;

lum_controls *lum_controls_create(lum_world *world, lum_input *input)
{
    lum_controls *controls =
        lum_control_types_declare(world) == LUM_OK ? lum_allocate(1, sizeof *controls, "controls") : NULL;
    if (controls) {
        controls->world = world;
        controls->input = input;
    }
    return controls;
}

static lum_status post(lum_controls *controls, const lum_control_event *event)
{
    const lum_status status = lum_input_post(controls->input, LUM_CONTROL_EVENT, event);
    if (status == LUM_OK) {
        lum_control_state_apply(&controls->live, event);
        lum_control_state_settle(&controls->live);
    }
    return status;
}

static float greatest_of(const lum_controls *controls, const lum_control bindings[LUM_MAX_BINDINGS])
{
    float greatest = 0;
    for (size_t i = 0; i < LUM_MAX_BINDINGS; i++)
        greatest = fmaxf(greatest, lum_control_state_value(&controls->live, bindings[i]));
    return greatest;
}

static void follow_actions(lum_controls *controls)
{
    for (const lum_action *action = controls->actions; action < controls->actions + controls->action_count; action++) {
        const float value = greatest_of(controls, action->desc.controls) - greatest_of(controls, action->desc.opposite);
        if (value != lum_control_state_value(&controls->live, action->control))
            post(controls, &(lum_control_event){ .control = action->control, .value = value });
    }
}

static lum_status set(lum_controls *controls, lum_control control, float value)
{
    if (value == lum_control_state_value(&controls->live, control))
        return LUM_OK;
    if (controls->live.count == LUM_MAX_ACTIVE_CONTROLS && lum_control_state_value(&controls->live, control) == 0)
        return lum_fail(LUM_ERROR_LIMIT, "%d controls are away from rest, which is the limit", LUM_MAX_ACTIVE_CONTROLS);
    const lum_status status = post(controls, &(lum_control_event){ .control = control, .value = value });
    if (status == LUM_OK)
        follow_actions(controls);
    return status;
}

lum_status lum_controls_report(lum_controls *controls, const lum_control_event *event)
{
    if (event->kind == LUM_CONTROL_CHANGED)
        return set(controls, event->control, event->value);
    if (event->kind == LUM_WHEEL_TURNED && event->motion.y != 0) {
        const lum_control step = event->motion.y > 0 ? LUM_WHEEL_UP : LUM_WHEEL_DOWN;
        set(controls, step, 1);
        set(controls, step, 0);
    }
    return post(controls, event);
}

/* From 0 at the edge of the dead zone to 1. */
static float alive(float lean)
{
    return fminf(fmaxf((lean - dead_zone) / (1 - dead_zone), 0), 1);
}

void lum_controls_report_pad(lum_controls *controls, int number, const lum_pad *pad)
{
    for (int i = 0; i < LUM_PAD_BUTTONS; i++)
        set(controls, LUM_PAD(number, LUM_PAD_A + i), pad->buttons[i]);
    for (int side = 0; side < 2; side++) {
        const lum_vec2 stick = pad->sticks[side];
        const float lean = hypotf(stick.x, stick.y), scale = lean > dead_zone ? alive(lean) / lean : 0;
        const float ways[] = { -stick.x, stick.x, -stick.y, stick.y };
        for (int way = 0; way < 4; way++)
            set(controls, LUM_PAD(number, LUM_PAD_LEFT_STICK_LEFT + 4 * side + way), fmaxf(ways[way] * scale, 0));
        set(controls, LUM_PAD(number, LUM_PAD_LEFT_TRIGGER + side), alive(pad->triggers[side]));
    }
}

static void restate(const lum_controls *controls, const lum_control_state *those)
{
    const lum_control_state *saved = lum_control_state_of(controls->world);
    for (uint32_t i = 0; i < LUM_MIN(those->count, LUM_MAX_ACTIVE_CONTROLS); i++) {
        const lum_control control = (lum_control)those->controls[i];
        const float value = lum_control_state_value(&controls->live, control),
                    old = lum_control_state_value(saved, control);
        if (value != old && (those == saved || old == 0))
            lum_input_post(controls->input, LUM_CONTROL_EVENT,
                           &(lum_control_event){ .control = control, .value = value });
    }
}

/* It waits for the tick, so a key that a bot has set again by then is held throughout, as in the run that was saved. */
void lum_controls_follow_restore(lum_controls *controls)
{
    if (controls->restores == controls->world->restores)
        return;
    controls->restores = controls->world->restores;
    restate(controls, lum_control_state_of(controls->world));
    restate(controls, &controls->live);
    if (!controls->has_devices)
        return;
    post(controls, &(lum_control_event){ .kind = LUM_POINTER_MOVED, .position = controls->live.position });
    post(controls, &(lum_control_event){ .kind = LUM_WINDOW_RESIZED, .position = controls->live.window });
}

/* Returns NULL after lum_fail. */
static lum_controls *require_main(lum_engine *engine, const char *function)
{
    lum_controls *controls = lum_engine_controls(engine, function);
    return controls && lum_caller_require_main(controls->world, function) == LUM_OK ? controls : NULL;
}

static bool is_physical(lum_control control)
{
    return control > LUM_NO_CONTROL && control < LUM_PAD(LUM_MAX_PADS, LUM_PAD_A);
}

lum_status lum_control_set(lum_engine *engine, lum_control control, float value)
{
    lum_controls *controls = require_main(engine, __func__);
    if (!controls)
        return lum_error_status();
    if (!is_physical(control) || !(value >= 0 && value <= 1))
        return lum_fail(LUM_ERROR_INVALID,
                        "%s takes a key, a button or a stick, and a value from 0 to 1; not %d and %g", __func__,
                        control, value);
    return set(controls, control, value);
}

static lum_status check_action(const lum_action_desc *desc)
{
    if (!desc->name || !*desc->name)
        return lum_fail(LUM_ERROR_INVALID, "an action needs a .name");
    for (size_t i = 0; i < LUM_MAX_BINDINGS; i++)
        if ((desc->controls[i] && !is_physical(desc->controls[i])) ||
            (desc->opposite[i] && !is_physical(desc->opposite[i])))
            return lum_fail(LUM_ERROR_INVALID, "action \"%s\" is bound to what is no key, button or stick", desc->name);
    return LUM_OK;
}

/* Its value follows the new bindings from the next change of any control. */
lum_control lum_action_add(lum_engine *engine, const lum_action_desc *desc)
{
    lum_action_desc own;
    lum_controls *controls = require_main(engine, __func__);
    if (!controls || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || check_action(&own) != LUM_OK)
        return LUM_NO_CONTROL;
    const lum_control control = (lum_control)(LUM_FIRST_ACTION | (lum_hash_string(own.name) & (LUM_FIRST_ACTION - 1)));
    size_t i = 0;
    while (i < controls->action_count && controls->actions[i].control != control)
        i++;
    if (i == LUM_MAX_ACTIONS) {
        lum_fail(LUM_ERROR_LIMIT, "cannot add action \"%s\": the limit is %d", own.name, LUM_MAX_ACTIONS);
        return LUM_NO_CONTROL;
    }
    own.name = NULL;
    controls->actions[i] = (lum_action){ control, own };
    controls->action_count = LUM_MAX(controls->action_count, i + 1);
    return control;
}
