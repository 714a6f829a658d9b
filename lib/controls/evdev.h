/* What the kernel says of an input device, and the mapping that follows from that. */
#pragma once

#include "controls/pad_mapping.h"

#include <linux/input-event-codes.h>

typedef struct lum_evdev_device {
    char name[LUM_JOYSTICK_NAME_SIZE];
    unsigned number; /* as in /dev/input/event7 */
    uint16_t bus, vendor, product, version;
    bool keys[KEY_CNT], axes[ABS_CNT]; /* those that it has */
} lum_evdev_device;

/* Calls `visit` for each device until that returns true, and returns whether it has; `device` is then that one. */
bool lum_evdev_search(lum_evdev_device *device, bool (*visit)(const lum_evdev_device *device, void *data), void *data);

/* Finds the one that a joystick stands for. */
bool lum_evdev_find(lum_evdev_device *device, const lum_joystick *joystick);

/* Whether it is for games, unlike a touchpad, a tablet or a motion sensor, which also have axes. */
bool lum_evdev_is_controller(const lum_evdev_device *device);

/* SDL's GUID for it, without a CRC. Returns false if that would be made from its name. */
bool lum_evdev_guid(const lum_evdev_device *device, char guid[LUM_GUID_SIZE]);

/* Takes a mapping's buttons from SDL's order to that of a lum_joystick. */
void lum_evdev_renumber(const lum_evdev_device *device, lum_pad_mapping *mapping);

/* Returns false unless the device's codes tell where its buttons are. */
bool lum_evdev_standard_mapping(const lum_evdev_device *device, lum_pad_mapping *mapping);
