/* Gives each joystick a mapping and a number, or says why it has none. For the main thread. */
#pragma once

#include "controls/pad_mapping.h"

#include <lumina/scheduler.h>

#define LUM_GAME_PAD_MAPPINGS "gamecontrollerdb.txt" /* among a game's assets */

typedef enum lum_joystick_use {
    LUM_JOYSTICK_ABSENT,
    LUM_JOYSTICK_IGNORED,
    LUM_JOYSTICK_MAPPED,
    LUM_JOYSTICK_BUILT_IN,
} lum_joystick_use;

typedef struct lum_gamepad_slot {
    lum_joystick_use use;
    char name[LUM_JOYSTICK_NAME_SIZE], guid[LUM_GUID_SIZE]; /* the joystick's */
    lum_pad_mapping mapping;
    int number;          /* + 1; a gamepad keeps it while others come and go */
    bool is_waiting;     /* for a number, and the user has been told */
    bool has_trigger[2]; /* by the driver's table */
} lum_gamepad_slot;

/* All zeroes has no mappings and no joysticks. */
typedef struct lum_gamepads {
    lum_vector mappings; /* of lum_pad_mapping, by rising precedence */
    lum_gamepad_slot slots[LUM_MAX_JOYSTICKS];

    /* A bit for each device that the user may not read, by its number: all that have been found, and those of which the
     * user has been told. */
    uint64_t forbidden, reported;
    lum_time next_search;
} lum_gamepads;

/* Reads the game's file, unless that is NULL, and then what the environment gives. Whatever is wrong is logged. May
 * park. */
void lum_gamepads_open(lum_gamepads *gamepads, lum_scheduler *scheduler, const char *game_file);
void lum_gamepads_free(lum_gamepads *gamepads);

/* For each frame. It looks now and then for devices that the user may not read, which the driver passes over. */
void lum_gamepads_warn_of_forbidden(lum_gamepads *gamepads);

/* `joystick` is what the driver has at that index, or NULL. If it is a gamepad, this fills that one of `pads`. */
void lum_gamepads_update(lum_gamepads *gamepads, int index, const lum_joystick *joystick, lum_pad pads[LUM_MAX_PADS]);
