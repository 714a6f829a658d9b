/* A human pilot: turns the keyboard, the mouse and a gamepad into a helm. */
#include "client.h"

static lum_control FLY_X, FLY_Y, AIM_X, AIM_Y, NOVA, START, PAUSE, QUIT;

static lum_vec3 read_stick(lum_engine *engine, lum_control x, lum_control y)
{
    return lum_vec3_make(lum_control_value(engine, x), lum_control_value(engine, y), 0);
}

/* The arrows and the right stick aim and fire at once. Otherwise the mouse aims, when it is in use. */
static helm read_helm(lum_engine *engine, lum_vec3 position)
{
    helm wanted = {
        .thrust = read_stick(engine, FLY_X, FLY_Y),
        .aim = read_stick(engine, AIM_X, AIM_Y),
        .fires = true,
        .wants_nova = lum_control_down(engine, NOVA) || lum_control_pressed(engine, NOVA),
    };
    if (lum_vec3_length(wanted.aim) > 0)
        return wanted;

    const lum_vec2 motion = lum_pointer_get(engine).motion;
    wanted.fires = lum_control_down(engine, LUM_MOUSE_LEFT);
    if (wanted.fires || motion.x != 0 || motion.y != 0)
        wanted.aim = direction_to(position, pointer_in_field(engine));
    return wanted;
}

static lum_status sample_controls(lum_engine *engine, uint32_t local, uint32_t player, void *input)
{
    (void)local, (void)player;
    const match *game = lum_singleton_read(lum_engine_world(engine), MATCH);
    const lum_transform *place = lum_entity_read(lum_engine_world(engine), player_ship(engine), LUM_TRANSFORM);
    helm *wanted = input;
    if (place && game->phase == PHASE_PLAYING && !game->is_paused)
        *wanted = read_helm(engine, place->position);
    else if (lum_control_pressed(engine, QUIT))
        lum_engine_quit(engine, 0);
    if (lum_control_pressed(engine, START))
        wanted->asks = REQUEST_START;
    if (lum_control_pressed(engine, PAUSE))
        wanted->asks = game->is_paused ? REQUEST_RESUME : REQUEST_PAUSE;
    return LUM_OK;
}

lum_input_sampler *declare_controls(lum_engine *engine)
{
    FLY_X = lum_action_add(engine, LUM_ACTION(.name = "fly x", .controls = { LUM_KEY_D, LUM_PAD_LEFT_STICK_RIGHT },
                                              .opposite = { LUM_KEY_A, LUM_PAD_LEFT_STICK_LEFT }));
    FLY_Y = lum_action_add(engine, LUM_ACTION(.name = "fly y", .controls = { LUM_KEY_W, LUM_PAD_LEFT_STICK_UP },
                                              .opposite = { LUM_KEY_S, LUM_PAD_LEFT_STICK_DOWN }));
    AIM_X = lum_action_add(engine, LUM_ACTION(.name = "aim x", .controls = { LUM_KEY_RIGHT, LUM_PAD_RIGHT_STICK_RIGHT },
                                              .opposite = { LUM_KEY_LEFT, LUM_PAD_RIGHT_STICK_LEFT }));
    AIM_Y = lum_action_add(engine, LUM_ACTION(.name = "aim y", .controls = { LUM_KEY_UP, LUM_PAD_RIGHT_STICK_UP },
                                              .opposite = { LUM_KEY_DOWN, LUM_PAD_RIGHT_STICK_DOWN }));
    NOVA = lum_action_add(
        engine, LUM_ACTION(.name = "nova", .controls = { LUM_KEY_SPACE, LUM_MOUSE_RIGHT, LUM_PAD_RIGHT_TRIGGER }));
    START = lum_action_add(engine, LUM_ACTION(.name = "start", .controls = { LUM_KEY_ENTER, LUM_PAD_A }));
    PAUSE =
        lum_action_add(engine, LUM_ACTION(.name = "pause", .controls = { LUM_KEY_P, LUM_KEY_ESCAPE, LUM_PAD_START }));
    QUIT = lum_action_add(engine, LUM_ACTION(.name = "quit", .controls = { LUM_KEY_Q, LUM_PAD_BACK }));
    return sample_controls;
}
