/* Keys, buttons, sticks and actions, on their way from the devices to the ticks. Outside the ticks, the main thread
 * reports what the devices do, and actions are worked out from that; all of it is posted as events. As a tick begins,
 * the events in its record are folded into a singleton, which is what the game reads. So a replay needs no bindings,
 * and a player may change them at any time. */
#pragma once

#include "controls/joystick.h"
#include "subsystem/engine_state.h"

#include <lumina/control.h>
#include <lumina/input.h>

enum {
    LUM_MAX_ACTIVE_CONTROLS = 96, /* that are away from rest at once */
    LUM_MAX_ACTIONS = 256,
    LUM_ACTION_NAME_SIZE = 64,
};

#define LUM_CONTROL_STATE LUM_HANDLE_(lum_component, 81)

typedef struct lum_control_state {
    uint32_t count;
    uint32_t controls[LUM_MAX_ACTIVE_CONTROLS];
    float values[LUM_MAX_ACTIVE_CONTROLS];
    uint8_t edges[LUM_MAX_ACTIVE_CONTROLS]; /* in this tick */
    lum_vec2 position, motion, wheel, window;
} lum_control_state;

typedef struct lum_action {
    lum_control control;
    char name[LUM_ACTION_NAME_SIZE];
    bool is_name_cut;
    bool awaits_release;             /* it has been rebound, and is at rest until none of its controls is down */
    lum_bindings defaults, bindings; /* the game's, and those in force */
} lum_action;

typedef struct lum_action_map {
    size_t count;
    lum_action items[LUM_MAX_ACTIONS];
} lum_action_map;

typedef struct lum_controls {
    lum_world *world;
    lum_input *input;
    lum_control_state live;
    lum_control_state frame; /* the same, with the edges and the motion since the last frame ended */

    /* In a match nothing is posted. A sampler of players' input reads `sample`, which is what `unsampled` has gathered
     * since the last. */
    lum_control_state unsampled, sample;
    bool is_sampling;
    bool has_devices;
    bool is_restored; /* the world's state has been replaced since `live` last agreed with it */
    lum_action_map actions, former_actions;
    lum_control first_pressed; /* since the last frame ended; never an action */

    /* Changes the bindings of an action that has just been added. It may be NULL. */
    void (*customize)(void *data, lum_action *action);
    void *customizer;

    /* Sees each event first, even one that changes nothing, and returns true to keep it from the game, for which that
     * control is then at rest. It may be NULL. */
    bool (*filter)(void *data, const lum_control_event *event);
    void *filter_data;
} lum_controls;

static inline bool lum_control_is_down(float value)
{
    return fabsf(value) >= 0.5f;
}

/* For the main thread. What cannot be posted is dropped. */
lum_status lum_controls_report(lum_controls *controls, const lum_control_event *event);
void lum_controls_report_pad(lum_controls *controls, int number, const lum_pad *pad);

/* NULL if there is none. */
lum_action *lum_actions_find(lum_action_map *actions, lum_control control);

/* `name` is the action's, for the message. */
lum_status lum_bindings_check(const lum_bindings *bindings, const char *name);

/* The key that a player has just chosen is still down, so the action ignores what is down now. */
void lum_controls_rebind(lum_controls *controls, lum_action *action, const lum_bindings *bindings);

/* Begins a sample. A control that has gone down and up since the last is down in this one, and goes up in the next. */
void lum_controls_take_sample(lum_controls *controls);

extern const lum_subsystem lum_controls_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_controls *lum_engine_controls(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_controls_subsystem, function);
}

/* control_state.c */
lum_status lum_control_types_declare(lum_world *world);
void lum_control_state_apply(lum_control_state *state, const lum_control_event *event);
void lum_control_state_settle(lum_control_state *state); /* forgets what lasts for one tick */
bool lum_control_state_is_tap(const lum_control_state *state, const lum_control_event *event); /* it ends a press */
float lum_control_state_value(const lum_control_state *state, lum_control control);
const lum_control_state *lum_control_state_of(const lum_world *world);
lum_status lum_controls_take_input(void *controls); /* folds the events of the latest record into that */
