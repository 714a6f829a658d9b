/* The names of keys, buttons and sticks, as on a US keyboard. Files hold them, so they can never change. */
#pragma once

#include <lumina/control.h>

enum {
    LUM_CONTROL_NAME_SIZE = 32,
    LUM_PHYSICAL_CONTROLS = LUM_PAD(LUM_MAX_PADS, LUM_PAD_A), /* all below this, but for LUM_NO_CONTROL */
};

static inline bool lum_control_is_physical(lum_control control)
{
    return control > LUM_NO_CONTROL && (int)control < LUM_PHYSICAL_CONTROLS;
}

/* Such as "Left Shift" or "Pad 2 Start". LUM_NO_CONTROL is "None". */
void lum_control_spell(lum_control control, char name[LUM_CONTROL_NAME_SIZE]);

/* The reverse. Case does not count, nor do blanks, "-" and "_". */
lum_status lum_control_parse(const char *name, size_t length, lum_control *control);
