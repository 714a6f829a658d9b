/* Mappings in the format of SDL's gamecontrollerdb.txt, which say how a joystick's inputs make up a gamepad. */
#pragma once

#include "base/vector.h"
#include "controls/joystick.h"

enum {
    LUM_MAX_PAD_ELEMENTS = 40,

    /* A target is a button, from 0 for LUM_PAD_A, or one of these. */
    LUM_TARGET_LEFT_X = LUM_PAD_BUTTONS,
    LUM_TARGET_LEFT_Y,
    LUM_TARGET_RIGHT_X,
    LUM_TARGET_RIGHT_Y,
    LUM_TARGET_LEFT_TRIGGER,
    LUM_TARGET_RIGHT_TRIGGER,
};

typedef enum lum_joystick_input {
    LUM_JOYSTICK_BUTTON,
    LUM_JOYSTICK_AXIS,
    LUM_JOYSTICK_HAT,
} lum_joystick_input;

/* Such as "lefttrigger:+a2". */
typedef struct lum_pad_element {
    lum_joystick_input input;
    uint16_t index;
    uint8_t hat_mask, target;
    int8_t half, target_half; /* of an axis: -1 or 1; 0 for all of it */
    bool is_inverted;
} lum_pad_element;

typedef struct lum_pad_mapping {
    char guid[LUM_GUID_SIZE]; /* in lower case, with zeroes for its CRC */
    uint16_t crc;             /* of the device's name; 0 for any */
    uint32_t count;
    lum_pad_element elements[LUM_MAX_PAD_ELEMENTS];
} lum_pad_mapping;

/* Appends a lum_pad_mapping for each line that is for Linux, and logs each bad line as one of `origin`. */
lum_status lum_pad_mappings_parse(lum_vector *mappings, const char *origin, const char *text, size_t size);

/* The last for that GUID; one for that name, or for any, comes before one for another name. NULL if there is none. */
const lum_pad_mapping *lum_pad_mappings_find(const lum_vector *mappings, const char *guid, const char *name);

/* Whether the joystick has each input that it names. */
bool lum_pad_mapping_fits(const lum_pad_mapping *mapping, const lum_joystick *joystick);

/* The last that fits, and is for another version of the device. */
const lum_pad_mapping *lum_pad_mappings_find_similar(const lum_vector *mappings, const char *guid,
                                                     const lum_joystick *joystick);

/* An input that the joystick lacks is at rest. */
lum_pad lum_pad_mapping_apply(const lum_pad_mapping *mapping, const lum_joystick *joystick);
