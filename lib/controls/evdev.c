/* Reads the kernel's list of input devices, and maps a gamepad by the kernel's standard layout.
 *
 * The window driver tells only how many buttons and axes a joystick has. The list has their codes, to which the
 * kernel's Documentation/input/gamepad.rst gives places. It also has the devices that this user may not open. */
#include "controls/evdev.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SONY = 0x054c,
    NINTENDO = 0x057e,
};

/* Hexadecimal longs with blanks between them, the highest first. */
static void read_bitmap(char *text, bool *bits, size_t count)
{
    for (size_t first = 0; first < count; first += LONG_WIDTH) {
        char *blank = strrchr(text, ' ');
        const unsigned long word = strtoul(blank ? blank : text, NULL, 16);
        for (size_t i = 0; i < LONG_WIDTH && first + i < count; i++)
            bits[first + i] = word >> i & 1;
        if (!blank)
            return;
        *blank = '\0';
    }
}

/* What follows `label` in the line, or NULL. */
static char *after(char *line, const char *label)
{
    char *found = strstr(line, label);
    return found ? found + strlen(label) : NULL;
}

static uint16_t number_after(char *line, const char *label)
{
    const char *number = after(line, label);
    return number ? (uint16_t)strtoul(number, NULL, 16) : 0;
}

static void read_line(lum_evdev_device *device, char *line)
{
    char *rest;
    if (*line == 'I') {
        *device = (lum_evdev_device){ .bus = number_after(line, "Bus="),
                                      .vendor = number_after(line, "Vendor="),
                                      .product = number_after(line, "Product="),
                                      .version = number_after(line, "Version=") };
    } else if (*line == 'N' && (rest = after(line, "=\"")) && strrchr(rest, '"')) {
        snprintf(device->name, sizeof device->name, "%.*s", (int)(strrchr(rest, '"') - rest), rest);
    } else if (*line == 'H' && (rest = after(line, "event"))) {
        device->number = (unsigned)strtoul(rest, NULL, 10);
    } else if (*line == 'B' && (rest = after(line, " KEY="))) {
        read_bitmap(rest, device->keys, KEY_CNT);
    } else if (*line == 'B' && (rest = after(line, " ABS="))) {
        read_bitmap(rest, device->axes, ABS_CNT);
    }
}

bool lum_evdev_search(lum_evdev_device *device, bool (*visit)(const lum_evdev_device *device, void *data), void *data)
{
    char line[512];
    bool is_found = false;
    FILE *list = fopen("/proc/bus/input/devices", "re");
    if (!list)
        return false;
    *device = (lum_evdev_device){ 0 };
    while (!is_found && fgets(line, sizeof line, list)) {
        read_line(device, line);
        is_found = *line == '\n' && visit(device, data);
    }
    fclose(list);
    return is_found;
}

static uint16_t count_between(const bool *codes, int first, int end)
{
    uint16_t count = 0;
    for (int code = first; code < end; code++)
        count += codes[code];
    return count;
}

bool lum_evdev_guid(const lum_evdev_device *device, char guid[LUM_GUID_SIZE])
{
    if (!device->vendor || !device->product)
        return false;
    snprintf(guid, LUM_GUID_SIZE, "%04x0000%04x0000%04x0000%04x0000", __builtin_bswap16(device->bus),
             __builtin_bswap16(device->vendor), __builtin_bswap16(device->product), __builtin_bswap16(device->version));
    return true;
}

/* The driver's GUID has the name in place of the numbers if any of those is 0. */
static bool is_joystick(const lum_evdev_device *device, void *data)
{
    const lum_joystick *joystick = *(const lum_joystick **)data;
    char guid[LUM_GUID_SIZE];
    return strcmp(device->name, joystick->name) == 0 &&
           count_between(device->keys, BTN_MISC, KEY_CNT) == joystick->button_count &&
           (!device->version || !lum_evdev_guid(device, guid) || strcmp(guid, joystick->guid) == 0);
}

bool lum_evdev_find(lum_evdev_device *device, const lum_joystick *joystick)
{
    return lum_evdev_search(device, is_joystick, &joystick);
}

bool lum_evdev_is_controller(const lum_evdev_device *device)
{
    return count_between(device->keys, BTN_JOYSTICK, BTN_DIGI);
}

/* SDL counts the codes from BTN_JOYSTICK on, and then those below. */
void lum_evdev_renumber(const lum_evdev_device *device, lum_pad_mapping *mapping)
{
    const int keys = count_between(device->keys, 0, BTN_MISC),
              low = count_between(device->keys, BTN_MISC, BTN_JOYSTICK),
              high = count_between(device->keys, BTN_JOYSTICK, KEY_CNT);
    for (lum_pad_element *element = mapping->elements; element < mapping->elements + mapping->count; element++) {
        const int index = element->index, among_low = index - high - keys;
        if (element->input == LUM_JOYSTICK_BUTTON)
            element->index = (uint16_t)(index < high                        ? index + low
                                        : among_low >= 0 && among_low < low ? among_low
                                                                            : KEY_CNT);
    }
}

/* These two return false if the device lacks it. */
static bool map_key(const lum_evdev_device *device, lum_pad_mapping *mapping, int target, int code)
{
    if (device->keys[code])
        mapping->elements[mapping->count++] =
            (lum_pad_element){ LUM_JOYSTICK_BUTTON, count_between(device->keys, BTN_MISC, code),
                               .target = (uint8_t)target };
    return device->keys[code];
}

static bool map_axis(const lum_evdev_device *device, lum_pad_mapping *mapping, int target, int code)
{
    if (device->axes[code])
        mapping->elements[mapping->count++] =
            (lum_pad_element){ LUM_JOYSTICK_AXIS, count_between(device->axes, 0, code), .target = (uint8_t)target };
    return device->axes[code];
}

/* BTN_X is BTN_NORTH. Sony's and Nintendo's drivers mean the place by it, and the others the Xbox's label. */
static void map_buttons(const lum_evdev_device *device, lum_pad_mapping *mapping)
{
    const bool by_place = device->vendor == SONY || device->vendor == NINTENDO;
    const int west = by_place ? BTN_WEST : BTN_X, north = by_place ? BTN_NORTH : BTN_Y;
    const int codes[LUM_PAD_BUTTONS] = { BTN_SOUTH,  BTN_EAST,    west,           north,         BTN_TL,
                                         BTN_TR,     BTN_SELECT,  BTN_START,      BTN_MODE,      BTN_THUMBL,
                                         BTN_THUMBR, BTN_DPAD_UP, BTN_DPAD_RIGHT, BTN_DPAD_DOWN, BTN_DPAD_LEFT };
    for (int target = 0; target < LUM_PAD_BUTTONS; target++) {
        const int way = target - (LUM_PAD_UP - LUM_PAD_A);
        if (!map_key(device, mapping, target, codes[target]) && way >= 0 && device->axes[ABS_HAT0X])
            mapping->elements[mapping->count++] =
                (lum_pad_element){ LUM_JOYSTICK_HAT, .hat_mask = (uint8_t)(1 << way), .target = (uint8_t)target };
    }
}

/* A pad that is made for Android, as an Xbox's is over Bluetooth, has pedals for triggers and Z for its right stick. */
static bool has_pedals(const lum_evdev_device *device)
{
    return device->axes[ABS_BRAKE] && device->axes[ABS_GAS];
}

static void map_axes(const lum_evdev_device *device, lum_pad_mapping *mapping)
{
    const bool is_stick_on_z = has_pedals(device) && device->axes[ABS_Z] && device->axes[ABS_RZ];
    map_axis(device, mapping, LUM_TARGET_LEFT_X, ABS_X);
    map_axis(device, mapping, LUM_TARGET_LEFT_Y, ABS_Y);
    map_axis(device, mapping, LUM_TARGET_RIGHT_X, is_stick_on_z ? ABS_Z : ABS_RX);
    map_axis(device, mapping, LUM_TARGET_RIGHT_Y, is_stick_on_z ? ABS_RZ : ABS_RY);
    if (!map_axis(device, mapping, LUM_TARGET_LEFT_TRIGGER, has_pedals(device) ? ABS_BRAKE : ABS_Z))
        map_key(device, mapping, LUM_TARGET_LEFT_TRIGGER, BTN_TL2);
    if (!map_axis(device, mapping, LUM_TARGET_RIGHT_TRIGGER, has_pedals(device) ? ABS_GAS : ABS_RZ))
        map_key(device, mapping, LUM_TARGET_RIGHT_TRIGGER, BTN_TR2);
}

/* The generic HID driver gives out codes one after another, wherever the buttons are, and so gives the third BTN_C,
 * which no standard pad has. Android has made that order a standard of its own. */
bool lum_evdev_standard_mapping(const lum_evdev_device *device, lum_pad_mapping *mapping)
{
    if (!device->keys[BTN_GAMEPAD] || (device->keys[BTN_C] && !has_pedals(device)))
        return false;
    *mapping = (lum_pad_mapping){ 0 };
    map_buttons(device, mapping);
    map_axes(device, mapping);
    return true;
}
