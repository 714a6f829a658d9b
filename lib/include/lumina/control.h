/* The keyboard, the mouse, gamepads, and actions that are bound to them. See lum_control_down(3).
 *
 * All of it reaches the simulation through the input record, so it changes only between ticks, and replays. */
#ifndef LUMINA_CONTROL_H
#define LUMINA_CONTROL_H

#include <lumina/component.h>

LUM_BEGIN_DECLS

/* Whatever has a value from 0 to 1. A key is named by its place on a US keyboard. */
/* clang-format off */
typedef enum lum_control {
    LUM_NO_CONTROL = 0,

    LUM_KEY_SPACE = 32, LUM_KEY_APOSTROPHE = 39, LUM_KEY_COMMA = 44, LUM_KEY_MINUS, LUM_KEY_PERIOD, LUM_KEY_SLASH,
    LUM_KEY_0, LUM_KEY_1, LUM_KEY_2, LUM_KEY_3, LUM_KEY_4, LUM_KEY_5, LUM_KEY_6, LUM_KEY_7, LUM_KEY_8, LUM_KEY_9,
    LUM_KEY_SEMICOLON = 59, LUM_KEY_EQUAL = 61, LUM_KEY_A = 65, LUM_KEY_B, LUM_KEY_C, LUM_KEY_D, LUM_KEY_E, LUM_KEY_F,
    LUM_KEY_G, LUM_KEY_H, LUM_KEY_I, LUM_KEY_J, LUM_KEY_K, LUM_KEY_L, LUM_KEY_M, LUM_KEY_N, LUM_KEY_O, LUM_KEY_P,
    LUM_KEY_Q, LUM_KEY_R, LUM_KEY_S, LUM_KEY_T, LUM_KEY_U, LUM_KEY_V, LUM_KEY_W, LUM_KEY_X, LUM_KEY_Y, LUM_KEY_Z,
    LUM_KEY_LEFT_BRACKET, LUM_KEY_BACKSLASH, LUM_KEY_RIGHT_BRACKET, LUM_KEY_GRAVE = 96, LUM_KEY_EXTRA_1 = 161,
    LUM_KEY_EXTRA_2, LUM_KEY_ESCAPE = 256, LUM_KEY_ENTER, LUM_KEY_TAB, LUM_KEY_BACKSPACE, LUM_KEY_INSERT,
    LUM_KEY_DELETE, LUM_KEY_RIGHT, LUM_KEY_LEFT, LUM_KEY_DOWN, LUM_KEY_UP, LUM_KEY_PAGE_UP, LUM_KEY_PAGE_DOWN,
    LUM_KEY_HOME, LUM_KEY_END, LUM_KEY_CAPS_LOCK = 280, LUM_KEY_SCROLL_LOCK, LUM_KEY_NUM_LOCK, LUM_KEY_PRINT_SCREEN,
    LUM_KEY_PAUSE, LUM_KEY_F1 = 290, LUM_KEY_F2, LUM_KEY_F3, LUM_KEY_F4, LUM_KEY_F5, LUM_KEY_F6, LUM_KEY_F7,
    LUM_KEY_F8, LUM_KEY_F9, LUM_KEY_F10, LUM_KEY_F11, LUM_KEY_F12, LUM_KEY_NUMBER_0 = 320, LUM_KEY_NUMBER_1,
    LUM_KEY_NUMBER_2, LUM_KEY_NUMBER_3, LUM_KEY_NUMBER_4, LUM_KEY_NUMBER_5, LUM_KEY_NUMBER_6, LUM_KEY_NUMBER_7,
    LUM_KEY_NUMBER_8, LUM_KEY_NUMBER_9, LUM_KEY_NUMBER_POINT, LUM_KEY_NUMBER_DIVIDE, LUM_KEY_NUMBER_MULTIPLY,
    LUM_KEY_NUMBER_SUBTRACT, LUM_KEY_NUMBER_ADD, LUM_KEY_NUMBER_ENTER, LUM_KEY_LEFT_SHIFT = 340, LUM_KEY_LEFT_CONTROL,
    LUM_KEY_LEFT_ALT, LUM_KEY_LEFT_SUPER, LUM_KEY_RIGHT_SHIFT, LUM_KEY_RIGHT_CONTROL, LUM_KEY_RIGHT_ALT,
    LUM_KEY_RIGHT_SUPER, LUM_KEY_MENU,

    /* Each step of the wheel is a press and a release. */
    LUM_MOUSE_LEFT = 400, LUM_MOUSE_RIGHT, LUM_MOUSE_MIDDLE, LUM_MOUSE_BACK, LUM_MOUSE_FORWARD, LUM_WHEEL_UP = 410,
    LUM_WHEEL_DOWN,

    /* The first gamepad, laid out as an Xbox's. Each way that a stick can lean is a control. */
    LUM_PAD_A = 512, LUM_PAD_B, LUM_PAD_X, LUM_PAD_Y, LUM_PAD_LEFT_BUMPER, LUM_PAD_RIGHT_BUMPER, LUM_PAD_BACK,
    LUM_PAD_START, LUM_PAD_GUIDE, LUM_PAD_LEFT_STICK, LUM_PAD_RIGHT_STICK, LUM_PAD_UP, LUM_PAD_RIGHT, LUM_PAD_DOWN,
    LUM_PAD_LEFT, LUM_PAD_LEFT_STICK_LEFT, LUM_PAD_LEFT_STICK_RIGHT, LUM_PAD_LEFT_STICK_UP, LUM_PAD_LEFT_STICK_DOWN,
    LUM_PAD_RIGHT_STICK_LEFT, LUM_PAD_RIGHT_STICK_RIGHT, LUM_PAD_RIGHT_STICK_UP, LUM_PAD_RIGHT_STICK_DOWN,
    LUM_PAD_LEFT_TRIGGER, LUM_PAD_RIGHT_TRIGGER,

    LUM_FIRST_ACTION = 0x40000000, LUM_LAST_ACTION = 0x7fffffff,
} lum_control;
/* clang-format on */

enum {
    LUM_MAX_PADS = 4,
    LUM_MAX_BINDINGS = 8,
};

/* A gamepad's control on another gamepad, from 0. */
#define LUM_PAD(number, control) ((lum_control)((control) + 32 * (number)))

/* The state as of the latest tick. A control is down from a value of 0.5 on; it is pressed in the tick in which it goes
 * down, however briefly, and released in the one in which it comes up. The main thread, and any system. */
LUM_API float lum_control_value(lum_engine *engine, lum_control control);
LUM_API bool lum_control_down(lum_engine *engine, lum_control control);
LUM_API bool lum_control_pressed(lum_engine *engine, lum_control control);
LUM_API bool lum_control_released(lum_engine *engine, lum_control control);

/* In the window's points, with +Y down. */
typedef struct lum_pointer {
    lum_vec2 position;
    lum_vec2 motion; /* since the tick before */
    lum_vec2 wheel;  /* steps since then; up is +Y */
    lum_vec2 window; /* its size; zero without one */
} lum_pointer;

LUM_API lum_pointer lum_pointer_get(lum_engine *engine);

/* The same as of this frame, even in a pause. Presses, releases, motion and the wheel count since the frame before.
 * The main thread between ticks, and any system of a frame's stage; `start` and ticks are refused, and get zeroes. */
LUM_API float lum_control_value_now(lum_engine *engine, lum_control control);
LUM_API bool lum_control_down_now(lum_engine *engine, lum_control control);
LUM_API bool lum_control_pressed_now(lum_engine *engine, lum_control control);
LUM_API bool lum_control_released_now(lum_engine *engine, lum_control control);
LUM_API lum_pointer lum_pointer_get_now(lum_engine *engine);

/* Its value is the greatest of `controls` less the greatest of `opposite`, and it is down at 0.5 either way. */
typedef struct lum_action_desc {
    size_t size;
    const char *name;
    lum_control controls[LUM_MAX_BINDINGS];
    lum_control opposite[LUM_MAX_BINDINGS];
} lum_action_desc;

#define LUM_ACTION(...) LUM_DESC(lum_action_desc, __VA_ARGS__)

/* The two lists alone, for lum_action_set_bindings. LUM_NO_CONTROL is an empty place, and may be anywhere. */
typedef struct lum_bindings {
    lum_control controls[LUM_MAX_BINDINGS];
    lum_control opposite[LUM_MAX_BINDINGS];
} lum_bindings;

/* Returns a control that follows from the name alone, or LUM_NO_CONTROL on failure. Adding a name again binds it anew.
 * The main thread. */
LUM_API lum_control lum_action_add(lum_engine *engine, const lum_action_desc *desc);

/* Does what the window does when a key, a button or a stick moves: for a bot or a test. The main thread, outside a
 * tick. */
LUM_API lum_status lum_control_set(lum_engine *engine, lum_control control, float value);

/* The same input as events, in the order in which it came. */
#define LUM_CONTROL_EVENT LUM_HANDLE_(lum_component, 80) /* lum_control_event */

typedef enum lum_control_event_kind {
    LUM_CONTROL_CHANGED = 0,  /* `control` has a new `value` */
    LUM_CONTROL_REPEATED = 1, /* that key is being held */
    LUM_TEXT_TYPED = 2,       /* `text` is a character in UTF-8, as the user's layout makes it */
    LUM_POINTER_MOVED = 3,    /* to `position`, by `motion` */
    LUM_WHEEL_TURNED = 4,     /* by `motion` */
    LUM_WINDOW_RESIZED = 5,   /* to `position` */
} lum_control_event_kind;

typedef struct lum_control_event {
    lum_control_event_kind kind;
    lum_control control;
    float value;
    lum_vec2 position, motion;
    char text[8];
    uint32_t reserved[3];
} lum_control_event;

LUM_END_DECLS

#endif
