/* Turns the keyboard, the gamepad and the menus into an intent, and lets the player choose the keys. */
#include "islands.h"

static lum_control ahead, aside, orbit, jump, pause;

static lum_status read_keys(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    const lum_vec3 forward = lum_vec3_normalize(level_way(position_of(batch, lum_entity_find(batch->world, "camera")),
                                                          position_of(batch, lum_entity_find(batch->world, "hero"))));
    const lum_vec3 walk = lum_vec3_add_scaled(lum_vec3_scale(forward, lum_control_value(engine, ahead)),
                                              lum_vec3_cross(forward, UP), lum_control_value(engine, aside));
    size_t confirmations;
    lum_batch_events(batch, CONFIRMATION, &confirmations);
    intent *wish = lum_singleton_write(batch->world, INTENT);
    *wish = (intent){
        .walk = lum_vec3_limit(walk, 1),
        .orbit = lum_control_value(engine, orbit),
        .jump = lum_control_pressed(engine, jump),
        .confirm = confirmations > 0,
        .pause = lum_control_pressed(engine, pause),
        .restore = chosen.continues && batch->tick == 1,
    };
    return LUM_OK;
}

/* An action's first control is its key, and its second is on the gamepad. */
static void show_binding(lum_engine *engine, const char *label, lum_control action, bool is_opposite)
{
    lum_bindings bindings = lum_action_get_bindings(engine, action);
    lum_gui_row(engine, LUM_WIDGET(.name = label));
    lum_gui_label(engine, LUM_WIDGET(label, .grow = 1, .align = LUM_ALIGN_LEFT));
    for (int i = 0; i < 2; i++)
        if (lum_gui_binding(engine, LUM_WIDGET(.width = i ? 320 : 180, .align = LUM_ALIGN_CENTER),
                            is_opposite ? &bindings.opposite[i] : &bindings.controls[i]))
            lum_action_set_bindings(engine, action, &bindings);
    lum_gui_end(engine);
}

void show_bindings(lum_engine *engine)
{
    lum_gui_list(engine, LUM_WIDGET(.height = 260));
    show_binding(engine, "Jump", jump, false);
    show_binding(engine, "Forward", ahead, false);
    show_binding(engine, "Backward", ahead, true);
    show_binding(engine, "Left", aside, true);
    show_binding(engine, "Right", aside, false);
    show_binding(engine, "Look left", orbit, false);
    show_binding(engine, "Look right", orbit, true);
    if (lum_gui_button(engine, LUM_WIDGET(.label = "Reset the controls")))
        lum_action_reset_bindings(engine, LUM_NO_CONTROL);
    lum_gui_end(engine);
}

void declare_keys(lum_engine *engine)
{
    ahead =
        lum_action_add(engine, LUM_ACTION(.name = "ahead", .controls = { LUM_KEY_W, LUM_PAD_LEFT_STICK_UP, LUM_KEY_UP },
                                          .opposite = { LUM_KEY_S, LUM_PAD_LEFT_STICK_DOWN, LUM_KEY_DOWN }));
    aside = lum_action_add(engine, LUM_ACTION(.name = "aside",
                                              .controls = { LUM_KEY_D, LUM_PAD_LEFT_STICK_RIGHT, LUM_KEY_RIGHT },
                                              .opposite = { LUM_KEY_A, LUM_PAD_LEFT_STICK_LEFT, LUM_KEY_LEFT }));
    orbit = lum_action_add(engine, LUM_ACTION(.name = "orbit", .controls = { LUM_KEY_Q, LUM_PAD_RIGHT_STICK_LEFT },
                                              .opposite = { LUM_KEY_E, LUM_PAD_RIGHT_STICK_RIGHT }));
    jump = lum_action_add(engine, LUM_ACTION(.name = "jump", .controls = { LUM_KEY_SPACE, LUM_PAD_A }));
    pause =
        lum_action_add(engine, LUM_ACTION(.name = "pause", .controls = { LUM_KEY_ESCAPE, LUM_KEY_P, LUM_PAD_START }));
    lum_system_add(lum_engine_world(engine),
                   LUM_SYSTEM(.name = "read keys", .run = read_keys, .reads = { CONFIRMATION }, .writes = { INTENT },
                              .reads_others = { LUM_TRANSFORM }));
}
