/* The controls as the ticks see them: a short list of those that are away from rest. */
#include "controls/controls.h"

#include "input/input_record.h"
#include "world/access_check.h"
#include "world/builtin.h"
#include "world/raw_access.h"

_Static_assert(sizeof(lum_control_event) == 48, "modules compile this size in");

enum {
    PRESSED = 1 << 0,
    RELEASED = 1 << 1,
};

static const lum_control_state at_rest;

/* A save can hold any count. */
static uint32_t count_of(const lum_control_state *state)
{
    return LUM_MIN(state->count, LUM_MAX_ACTIVE_CONTROLS);
}

/* Returns the count if it is not in the list. */
static uint32_t find(const lum_control_state *state, lum_control control)
{
    uint32_t i = 0;
    while (i < count_of(state) && state->controls[i] != (uint32_t)control)
        i++;
    return i;
}

float lum_control_state_value(const lum_control_state *state, lum_control control)
{
    const uint32_t i = find(state, control);
    return i < count_of(state) ? state->values[i] : 0;
}

static void change(lum_control_state *state, lum_control control, float value)
{
    const uint32_t i = find(state, control);
    if (i == LUM_MAX_ACTIVE_CONTROLS || !isfinite(value))
        return;
    if (i == state->count) {
        state->controls[state->count++] = (uint32_t)control;
        state->values[i] = state->edges[i] = 0;
    }
    if (lum_control_is_down(value) != lum_control_is_down(state->values[i]))
        state->edges[i] |= lum_control_is_down(value) ? PRESSED : RELEASED;
    state->values[i] = value;
}

static lum_vec2 add(lum_vec2 a, lum_vec2 b)
{
    return (lum_vec2){ a.x + b.x, a.y + b.y };
}

void lum_control_state_apply(lum_control_state *state, const lum_control_event *event)
{
    if (event->kind == LUM_CONTROL_CHANGED) {
        change(state, event->control, event->value);
    } else if (event->kind == LUM_POINTER_MOVED) {
        state->position = event->position;
        state->motion = add(state->motion, event->motion);
    } else if (event->kind == LUM_WHEEL_TURNED) {
        state->wheel = add(state->wheel, event->motion);
    } else if (event->kind == LUM_WINDOW_RESIZED) {
        state->window = event->position;
    }
}

void lum_control_state_settle(lum_control_state *state)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count_of(state); i++) {
        state->edges[i] = 0;
        state->controls[kept] = state->controls[i];
        state->values[kept] = state->values[i];
        kept += state->values[i] != 0;
    }
    state->count = kept;
    state->motion = state->wheel = (lum_vec2){ 0, 0 };
}

const lum_control_state *lum_control_state_of(const lum_world *world)
{
    return lum_world_singleton(world, LUM_CONTROL_STATE.id);
}

lum_status lum_controls_take_input(void *controls)
{
    const lum_controls *own = controls;
    size_t count;
    const lum_control_event *events = lum_input_applied(own->input, LUM_CONTROL_EVENT, &count);
    lum_control_state *state = lum_world_edit_singleton(own->world, LUM_CONTROL_STATE.id);
    lum_control_state_settle(state);
    for (size_t i = 0; i < count; i++)
        lum_control_state_apply(state, &events[i]);
    return LUM_OK;
}

static const lum_control_state *state_of_frame(const lum_controls *controls)
{
    return controls->is_sampling ? &controls->sample : &controls->frame;
}

/* No system declares it, since nothing changes it while any runs. */
static const lum_control_state *state_for(lum_engine *engine, const char *function)
{
    const lum_controls *controls = lum_engine_controls(engine, function);
    lum_caller caller;
    if (!controls || !lum_caller_enter(&caller, controls->world, function))
        return &at_rest;
    if (!engine->is_match && !controls->is_sampling)
        return lum_control_state_of(controls->world);
    if (!controls->world->in_tick)
        return state_of_frame(controls);
    lum_caller_refuse(
        &caller, "calls %s in a tick of a match, whose peers have other controls; sample it, and use lum_player_input",
        function);
    return &at_rest;
}

static bool has_edge(const lum_control_state *state, lum_control control, uint8_t edge)
{
    const uint32_t i = find(state, control);
    return i < count_of(state) && state->edges[i] & edge;
}

bool lum_control_state_is_tap(const lum_control_state *state, const lum_control_event *event)
{
    return event->kind == LUM_CONTROL_CHANGED && !lum_control_is_down(event->value) &&
           has_edge(state, event->control, PRESSED);
}

float lum_control_value(lum_engine *engine, lum_control control)
{
    return lum_control_state_value(state_for(engine, __func__), control);
}

bool lum_control_down(lum_engine *engine, lum_control control)
{
    return lum_control_is_down(lum_control_state_value(state_for(engine, __func__), control));
}

bool lum_control_pressed(lum_engine *engine, lum_control control)
{
    return has_edge(state_for(engine, __func__), control, PRESSED);
}

bool lum_control_released(lum_engine *engine, lum_control control)
{
    return has_edge(state_for(engine, __func__), control, RELEASED);
}

static lum_pointer pointer_of(const lum_control_state *state)
{
    return (lum_pointer){ state->position, state->motion, state->wheel, state->window };
}

lum_pointer lum_pointer_get(lum_engine *engine)
{
    return pointer_of(state_for(engine, __func__));
}

/* The input record does not have this state, so the simulation is refused it. */
static const lum_control_state *frame_state_for(lum_engine *engine, const char *function)
{
    const lum_controls *controls = lum_engine_controls(engine, function);
    lum_caller caller;
    if (!controls || !lum_caller_enter(&caller, controls->world, function))
        return &at_rest;
    if (controls->world->outside_tick)
        return state_of_frame(controls);
    lum_caller_refuse(&caller, "calls %s outside a frame's stages, which would not replay; use %.*s", function,
                      (int)(strlen(function) - strlen("_now")), function);
    return &at_rest;
}

float lum_control_value_now(lum_engine *engine, lum_control control)
{
    return lum_control_state_value(frame_state_for(engine, __func__), control);
}

bool lum_control_down_now(lum_engine *engine, lum_control control)
{
    return lum_control_is_down(lum_control_state_value(frame_state_for(engine, __func__), control));
}

bool lum_control_pressed_now(lum_engine *engine, lum_control control)
{
    return has_edge(frame_state_for(engine, __func__), control, PRESSED);
}

bool lum_control_released_now(lum_engine *engine, lum_control control)
{
    return has_edge(frame_state_for(engine, __func__), control, RELEASED);
}

lum_pointer lum_pointer_get_now(lum_engine *engine)
{
    return pointer_of(frame_state_for(engine, __func__));
}

/* The state is saved but not hashed: a game that ignores the mouse has the same hash with a window as without. */
lum_status lum_control_types_declare(lum_world *world)
{
    const lum_component_desc *event =
        LUM_BUILTIN(lum_control_event, LUM_KIND_EVENT, NULL, LUM_FIELD_AS(lum_control_event, kind, LUM_TYPE_UINT32),
                    LUM_FIELD_AS(lum_control_event, control, LUM_TYPE_UINT32), LUM_FIELD(lum_control_event, value),
                    LUM_FIELD(lum_control_event, position), LUM_FIELD(lum_control_event, motion),
                    LUM_FIELD(lum_control_event, text), LUM_FIELD(lum_control_event, reserved));
    const lum_component_desc *state =
        LUM_BUILTIN(lum_control_state, LUM_KIND_SINGLETON, NULL, LUM_FIELD(lum_control_state, count),
                    LUM_FIELD(lum_control_state, controls), LUM_FIELD(lum_control_state, values),
                    LUM_FIELD(lum_control_state, edges), LUM_FIELD(lum_control_state, position),
                    LUM_FIELD(lum_control_state, motion), LUM_FIELD(lum_control_state, wheel),
                    LUM_FIELD(lum_control_state, window));
    if (lum_world_declare_builtin(world, LUM_CONTROL_EVENT, event, NULL) != LUM_OK ||
        lum_world_declare_builtin(world, LUM_CONTROL_STATE, state, "lum_control_set") != LUM_OK)
        return lum_error_status();
    atomic_load(&world->types[LUM_CONTROL_STATE.id])->unhashed = true;
    return LUM_OK;
}
