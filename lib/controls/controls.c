/* Turns what the devices do into input events, and maps it to actions. */
#include "controls/controls.h"

#include "base/hash.h"
#include "base/sized_struct.h"
#include "base/text.h"
#include "controls/control_names.h"
#include "world/access_check.h"

/* A stick or a trigger that is at rest may be this far from zero. */
static const float dead_zone = 0.15f;

static lum_status post(lum_controls *controls, const lum_control_event *event)
{
    const bool is_match = controls->world->engine->is_match;
    const lum_status status = is_match ? LUM_OK : lum_input_post(controls->input, LUM_CONTROL_EVENT, event);
    if (controls->world->engine->has_players && !lum_control_state_is_tap(&controls->unsampled, event))
        lum_control_state_apply(&controls->unsampled, event);
    if (status == LUM_OK) {
        lum_control_state_apply(&controls->live, event);
        lum_control_state_settle(&controls->live);
        lum_control_state_apply(&controls->frame, event);
    }
    return status;
}

void lum_controls_take_sample(lum_controls *controls)
{
    const lum_control_state *sample = &controls->sample;
    controls->sample = controls->unsampled;
    lum_control_state_settle(&controls->unsampled);
    for (uint32_t i = 0; i < sample->count; i++) {
        const lum_control control = (lum_control)sample->controls[i];
        lum_control_state_apply(
            &controls->unsampled,
            &(lum_control_event){ .control = control, .value = lum_control_state_value(&controls->live, control) });
    }
}

static float greatest_of(const lum_controls *controls, const lum_control bindings[LUM_MAX_BINDINGS])
{
    float greatest = 0;
    for (size_t i = 0; i < LUM_MAX_BINDINGS; i++)
        greatest = lum_max(lum_control_state_value(&controls->live, bindings[i]), greatest);
    return greatest;
}

static void follow_actions(lum_controls *controls)
{
    for (size_t i = 0; i < controls->actions.count; i++) {
        lum_action *action = &controls->actions.items[i];
        const float along = greatest_of(controls, action->bindings.controls);
        const float against = greatest_of(controls, action->bindings.opposite);
        action->awaits_release &= lum_control_is_down(along) || lum_control_is_down(against);
        const float value = action->awaits_release ? 0 : along - against;
        if (value != lum_control_state_value(&controls->live, action->control))
            post(controls, &(lum_control_event){ .control = action->control, .value = value });
    }
}

void lum_controls_rebind(lum_controls *controls, lum_action *action, const lum_bindings *bindings)
{
    action->bindings = *bindings;
    action->awaits_release = true;
    follow_actions(controls);
}

static bool is_filtered(const lum_controls *controls, const lum_control_event *event)
{
    return controls->filter && controls->filter(controls->filter_data, event);
}

static lum_status change(lum_controls *controls, lum_control control, float value)
{
    if (value == lum_control_state_value(&controls->live, control))
        return LUM_OK;
    if (controls->live.count == LUM_MAX_ACTIVE_CONTROLS && lum_control_state_value(&controls->live, control) == 0)
        return lum_fail(LUM_ERROR_LIMIT, "%d controls are away from rest, which is the limit", LUM_MAX_ACTIVE_CONTROLS);
    if (!controls->first_pressed && lum_control_is_down(value) &&
        !lum_control_is_down(lum_control_state_value(&controls->live, control)))
        controls->first_pressed = control;
    const lum_status status = post(controls, &(lum_control_event){ .control = control, .value = value });
    if (status == LUM_OK)
        follow_actions(controls);
    return status;
}

static lum_status set(lum_controls *controls, lum_control control, float value)
{
    const bool is_taken = is_filtered(controls, &(lum_control_event){ .control = control, .value = value });
    return change(controls, control, is_taken ? 0 : value);
}

lum_status lum_controls_report(lum_controls *controls, const lum_control_event *event)
{
    if (event->kind == LUM_CONTROL_CHANGED)
        return set(controls, event->control, event->value);
    if (is_filtered(controls, event))
        return LUM_OK;
    if (event->kind == LUM_WHEEL_TURNED && event->motion.y != 0) {
        const lum_control step = event->motion.y > 0 ? LUM_WHEEL_UP : LUM_WHEEL_DOWN;
        change(controls, step, 1);
        change(controls, step, 0);
    }
    return post(controls, event);
}

/* From 0 at the edge of the dead zone to 1. */
static float alive(float lean)
{
    return lum_clamp((lean - dead_zone) / (1 - dead_zone), 0, 1);
}

void lum_controls_report_pad(lum_controls *controls, int number, const lum_pad *pad)
{
    for (int i = 0; i < LUM_PAD_BUTTONS; i++)
        set(controls, LUM_PAD(number, LUM_PAD_A + i), pad->buttons[i]);
    for (int side = 0; side < 2; side++) {
        const lum_vec2 stick = pad->sticks[side];
        const float lean = lum_hypot(stick.x, stick.y), scale = lean > dead_zone ? alive(lean) / lean : 0;
        const float ways[] = { -stick.x, stick.x, -stick.y, stick.y };
        for (int way = 0; way < 4; way++)
            set(controls, LUM_PAD(number, LUM_PAD_LEFT_STICK_LEFT + 4 * side + way), lum_max(ways[way] * scale, 0));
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

/* After a restore the world may hold keys that nobody does, so this posts whatever makes its state the live one. It
 * waits for the tick, so a key that a bot has set again by then is held throughout, as in the run that was saved. */
static lum_status gather_input(void *state)
{
    lum_controls *controls = state;
    if (!controls->is_restored || controls->world->engine->is_match)
        return LUM_OK;
    controls->is_restored = false;
    restate(controls, lum_control_state_of(controls->world));
    restate(controls, &controls->live);
    if (controls->has_devices) {
        post(controls, &(lum_control_event){ .kind = LUM_POINTER_MOVED, .position = controls->live.position });
        post(controls, &(lum_control_event){ .kind = LUM_WINDOW_RESIZED, .position = controls->live.window });
    }
    return LUM_OK;
}

/* Returns NULL after lum_fail. */
static lum_controls *require_main(lum_engine *engine, const char *function)
{
    lum_controls *controls = lum_engine_controls(engine, function);
    return controls && lum_caller_require_main(controls->world, function) == LUM_OK ? controls : NULL;
}

static lum_status apply_set(lum_engine *engine, const lum_effect *effect)
{
    const lum_control_event *event = effect->arguments;
    return set(lum_subsystem_state(engine, &lum_controls_subsystem), event->control, event->value);
}

lum_status lum_control_set(lum_engine *engine, lum_control control, float value)
{
    if (!require_main(engine, __func__))
        return lum_error_status();
    if (!lum_control_is_physical(control) || !(value >= 0 && value <= 1))
        return lum_fail(LUM_ERROR_INVALID,
                        "%s takes a key, a button or a stick, and a value from 0 to 1; not %d and %g", __func__,
                        control, value);
    const lum_control_event event = { .control = control, .value = value };
    return lum_effect_emit(engine, &(lum_effect){ apply_set, LUM_EFFECT_ARGUMENTS(event) });
}

lum_status lum_bindings_check(const lum_bindings *bindings, const char *name)
{
    for (size_t i = 0; i < LUM_MAX_BINDINGS; i++)
        if ((bindings->controls[i] && !lum_control_is_physical(bindings->controls[i])) ||
            (bindings->opposite[i] && !lum_control_is_physical(bindings->opposite[i])))
            return lum_fail(LUM_ERROR_INVALID, "action \"%s\" is bound to what is no key, button or stick", name);
    return LUM_OK;
}

lum_action *lum_actions_find(lum_action_map *actions, lum_control control)
{
    for (size_t i = 0; i < actions->count; i++)
        if (actions->items[i].control == control)
            return &actions->items[i];
    return NULL;
}

static lum_status apply_action(lum_engine *engine, const lum_effect *effect)
{
    lum_controls *controls = lum_subsystem_state(engine, &lum_controls_subsystem);
    lum_action_map *actions = &controls->actions;
    const lum_action *added = effect->arguments;
    lum_action *action = lum_actions_find(actions, added->control);
    if (!action && actions->count == LUM_MAX_ACTIONS)
        return lum_fail(LUM_ERROR_LIMIT, "cannot add action \"%s\": the limit is %d", added->name, LUM_MAX_ACTIONS);
    if (action && memcmp(&action->defaults, &added->defaults, sizeof added->defaults) == 0)
        return LUM_OK;
    action = action ? action : &actions->items[actions->count++];
    *action = *added;
    if (controls->customize)
        controls->customize(controls->customizer, action);
    return LUM_OK;
}

/* Its value follows the new bindings from the next change of any control. */
lum_control lum_action_add(lum_engine *engine, const lum_action_desc *desc)
{
    lum_action_desc own;
    if (!require_main(engine, __func__) || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return LUM_NO_CONTROL;
    if (!own.name || !*own.name) {
        lum_fail(LUM_ERROR_INVALID, "an action needs a .name");
        return LUM_NO_CONTROL;
    }
    lum_action action = { .control =
                              (lum_control)(LUM_FIRST_ACTION | (lum_hash_string(own.name) & (LUM_FIRST_ACTION - 1))),
                          .is_name_cut = strlen(own.name) >= LUM_ACTION_NAME_SIZE };
    memcpy(action.name, own.name,
           action.is_name_cut ? lum_utf8_trim(own.name, LUM_ACTION_NAME_SIZE - 1) : strlen(own.name));
    memcpy(action.defaults.controls, own.controls, sizeof own.controls);
    memcpy(action.defaults.opposite, own.opposite, sizeof own.opposite);
    action.bindings = action.defaults;
    const bool is_added =
        lum_bindings_check(&action.defaults, own.name) == LUM_OK &&
        lum_effect_emit(engine, &(lum_effect){ apply_action, LUM_EFFECT_ARGUMENTS(action) }) == LUM_OK;
    return is_added ? action.control : LUM_NO_CONTROL;
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_controls *controls = state;
    controls->world = engine->world;
    controls->input = engine->input;
    return lum_control_types_declare(engine->world);
}

static void end_frame(void *state)
{
    lum_controls *controls = state;
    controls->frame = controls->live;
    controls->first_pressed = LUM_NO_CONTROL;
}

static void restored(void *state)
{
    ((lum_controls *)state)->is_restored = true;
}

static lum_status begin_reload(void *state)
{
    lum_controls *controls = state;
    controls->former_actions = controls->actions;
    controls->actions.count = 0;
    return LUM_OK;
}

static void abort_reload(void *state)
{
    lum_controls *controls = state;
    controls->actions = controls->former_actions;
}

const lum_subsystem lum_controls_subsystem = {
    .name = "the controls",
    .size = sizeof(lum_controls),
    .create = create,
    .end_frame = end_frame,
    .gather_input = gather_input,
    .take_input = lum_controls_take_input,
    .restored = restored,
    .begin_reload = begin_reload,
    .abort_reload = abort_reload,
};
