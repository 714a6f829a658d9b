/* Turns the keyboard and the gamepad into an intent. */
#include "islands.h"

static lum_control ahead, aside, orbit, jump, confirm, pause, restore;

static lum_status read_keys(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    const lum_vec3 forward = lum_vec3_normalize(level_way(position_of(batch, lum_entity_find(batch->world, "camera")),
                                                          position_of(batch, lum_entity_find(batch->world, "hero"))));
    const lum_vec3 walk = lum_vec3_add_scaled(lum_vec3_scale(forward, lum_control_value(engine, ahead)),
                                              lum_vec3_cross(forward, UP), lum_control_value(engine, aside));
    intent *wish = lum_singleton_write(batch->world, INTENT);
    *wish = (intent){
        .walk = lum_vec3_limit(walk, 1),
        .orbit = lum_control_value(engine, orbit),
        .jump = lum_control_pressed(engine, jump),
        .confirm = lum_control_pressed(engine, confirm),
        .pause = lum_control_pressed(engine, pause),
        .restore = lum_control_pressed(engine, restore) || (chosen.continues && batch->tick == 1),
    };
    return LUM_OK;
}

void declare_keys(lum_engine *engine)
{
    ahead =
        lum_action_add(engine, LUM_ACTION(.name = "ahead", .controls = { LUM_KEY_W, LUM_KEY_UP, LUM_PAD_LEFT_STICK_UP },
                                          .opposite = { LUM_KEY_S, LUM_KEY_DOWN, LUM_PAD_LEFT_STICK_DOWN }));
    aside = lum_action_add(engine, LUM_ACTION(.name = "aside",
                                              .controls = { LUM_KEY_D, LUM_KEY_RIGHT, LUM_PAD_LEFT_STICK_RIGHT },
                                              .opposite = { LUM_KEY_A, LUM_KEY_LEFT, LUM_PAD_LEFT_STICK_LEFT }));
    orbit = lum_action_add(engine, LUM_ACTION(.name = "orbit", .controls = { LUM_KEY_Q, LUM_PAD_RIGHT_STICK_LEFT },
                                              .opposite = { LUM_KEY_E, LUM_PAD_RIGHT_STICK_RIGHT }));
    jump = lum_action_add(engine, LUM_ACTION(.name = "jump", .controls = { LUM_KEY_SPACE, LUM_PAD_A }));
    confirm = lum_action_add(engine, LUM_ACTION(.name = "confirm", .controls = { LUM_KEY_ENTER, LUM_PAD_X }));
    pause =
        lum_action_add(engine, LUM_ACTION(.name = "pause", .controls = { LUM_KEY_ESCAPE, LUM_KEY_P, LUM_PAD_START }));
    restore = lum_action_add(engine, LUM_ACTION(.name = "restore", .controls = { LUM_KEY_C, LUM_PAD_Y }));
    lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "read keys", .run = read_keys, .writes = { INTENT },
                                                        .reads_others = { LUM_TRANSFORM }));
}
