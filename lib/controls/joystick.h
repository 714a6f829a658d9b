/* A joystick as the window driver reads it, and the gamepad that it may stand for. */
#pragma once

#include <lumina/control.h>

enum {
    LUM_PAD_BUTTONS = LUM_PAD_LEFT - LUM_PAD_A + 1,
    LUM_MAX_JOYSTICKS = 16,
    LUM_JOYSTICK_NAME_SIZE = 128,
    LUM_GUID_SIZE = 33,
};

/* All zeroes is at rest. */
typedef struct lum_pad {
    bool is_connected;
    bool buttons[LUM_PAD_BUTTONS];
    lum_vec2 sticks[2]; /* from -1 to 1, with +Y down */
    float triggers[2];  /* from 0 to 1 */
} lum_pad;

/* Its buttons are its key codes from BTN_MISC on, in order. Its axes and its hats are in the order of their codes too.
 */
typedef struct lum_joystick {
    char name[LUM_JOYSTICK_NAME_SIZE];
    char guid[LUM_GUID_SIZE]; /* as SDL spells it, without a CRC */
    uint32_t button_count, axis_count, hat_count;
    uint8_t buttons[512];
    float axes[64];   /* from -1 to 1 */
    uint8_t hats[4];  /* up is 1, right 2, down 4 and left 8 */
    lum_pad built_in; /* by the driver's own table, and not connected if that lacks it */
} lum_joystick;
