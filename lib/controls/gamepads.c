/* Chooses a mapping for each joystick as it appears, and numbers the gamepads. */
#include "controls/gamepads.h"

#include "base/clock.h"
#include "controls/evdev.h"

#include <lumina/file.h>
#include <lumina/log.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_FILE_SIZE = 8 << 20
};

static const lum_time disk_timeout = LUM_SECONDS(5), search_period = LUM_SECONDS(1);
static const char lines_variable[] = "SDL_GAMECONTROLLERCONFIG", file_variable[] = "SDL_GAMECONTROLLERCONFIG_FILE";

static void add_file(lum_gamepads *gamepads, lum_scheduler *scheduler, const char *path, const char *origin)
{
    lum_bytes bytes = { 0 };
    if (path && *path &&
        (lum_file_read_for(scheduler, path, MAX_FILE_SIZE, &bytes, disk_timeout) != LUM_OK ||
         lum_pad_mappings_parse(&gamepads->mappings, path, bytes.data, bytes.size) != LUM_OK))
        LUM_LOG_WARNING("controls", "%s is ignored: %s", origin, lum_error_message());
    lum_bytes_free(&bytes);
}

void lum_gamepads_open(lum_gamepads *gamepads, lum_scheduler *scheduler, const char *game_file)
{
    add_file(gamepads, scheduler, game_file, LUM_GAME_PAD_MAPPINGS);
    add_file(gamepads, scheduler, getenv(file_variable), file_variable);
    const char *lines = getenv(lines_variable);
    if (lines && lum_pad_mappings_parse(&gamepads->mappings, lines_variable, lines, strlen(lines)) != LUM_OK)
        LUM_LOG_WARNING("controls", "%s is ignored: %s", lines_variable, lum_error_message());
    gamepads->forbidden = UINT64_MAX; /* udev is done with those that are here already */
}

void lum_gamepads_free(lum_gamepads *gamepads)
{
    lum_vector_free(&gamepads->mappings);
}

typedef struct forbidden_search {
    lum_gamepads *gamepads;
    uint64_t found;
} forbidden_search;

/* A new device is forbidden until udev has got to it, so it has to be found twice. */
static bool warn_if_forbidden(const lum_evdev_device *device, void *data)
{
    forbidden_search *search = data;
    lum_gamepads *gamepads = search->gamepads;
    const uint64_t bit = UINT64_C(1) << device->number % 64;
    char path[32];
    snprintf(path, sizeof path, "/dev/input/event%u", device->number);
    if (!lum_evdev_is_controller(device) || access(path, R_OK) == 0 || errno != EACCES)
        return false;
    if (bit & gamepads->forbidden & ~gamepads->reported)
        LUM_LOG_WARNING(
            "controls",
            "gamepad \"%s\" is ignored: this user may not read %s; add a udev rule, or join the group input",
            device->name, path);
    search->found |= bit;
    return false;
}

void lum_gamepads_warn_of_forbidden(lum_gamepads *gamepads)
{
    if (lum_clock_now() < gamepads->next_search)
        return;
    forbidden_search search = { gamepads, 0 };
    lum_evdev_search(&(lum_evdev_device){ 0 }, warn_if_forbidden, &search);
    gamepads->reported = gamepads->forbidden & search.found;
    gamepads->forbidden = search.found;
    gamepads->next_search = lum_deadline_after(search_period);
}

/* `device` is NULL if the kernel's list lacks it, as in some sandboxes. Returns false if `mapping` is NULL. */
static bool adopt(lum_gamepad_slot *slot, const lum_pad_mapping *mapping, const lum_evdev_device *device)
{
    if (!mapping)
        return false;
    slot->mapping = *mapping;
    if (device)
        lum_evdev_renumber(device, &slot->mapping);
    return true;
}

/* Returns where the mapping comes from, or NULL. */
static const char *choose_mapping(const lum_gamepads *gamepads, lum_gamepad_slot *slot, const lum_joystick *joystick,
                                  const lum_evdev_device *device, const char *guid)
{
    const lum_vector *mappings = &gamepads->mappings;
    slot->use = LUM_JOYSTICK_MAPPED;
    if (adopt(slot, lum_pad_mappings_find(mappings, guid, joystick->name), device))
        return "the mapping for its GUID";
    if (joystick->built_in.is_connected) {
        slot->use = LUM_JOYSTICK_BUILT_IN;
        return "the built-in mapping";
    }
    if (device && lum_evdev_standard_mapping(device, &slot->mapping))
        return "the kernel's layout";
    if (adopt(slot, lum_pad_mappings_find_similar(mappings, guid, joystick), device))
        return "the mapping for another version of it";
    slot->use = LUM_JOYSTICK_IGNORED;
    return NULL;
}

/* A gamepad's touchpad and its motion sensors are devices of their own, which share its GUID. */
static bool is_for_games(const lum_gamepads *gamepads, const lum_joystick *joystick, const lum_evdev_device *device,
                         const char *guid)
{
    const lum_pad_mapping *mapping = lum_pad_mappings_find(&gamepads->mappings, guid, joystick->name);
    return (device ? lum_evdev_is_controller(device) : joystick->button_count > 0) || joystick->built_in.is_connected ||
           (mapping && lum_pad_mapping_fits(mapping, joystick));
}

static void recognize(const lum_gamepads *gamepads, lum_gamepad_slot *slot, const lum_joystick *joystick)
{
    lum_evdev_device found;
    const lum_evdev_device *device = lum_evdev_find(&found, joystick) ? &found : NULL;
    char guid[LUM_GUID_SIZE];
    *slot = (lum_gamepad_slot){ .use = LUM_JOYSTICK_IGNORED };
    memcpy(slot->name, joystick->name, sizeof slot->name);
    memcpy(slot->guid, joystick->guid, sizeof slot->guid);
    if (!device || !lum_evdev_guid(device, guid))
        memcpy(guid, joystick->guid, sizeof guid);

    if (!is_for_games(gamepads, joystick, device, guid)) {
        LUM_LOG_DEBUG("controls", "\"%s\" is no gamepad", slot->name);
        return;
    }
    const char *source = choose_mapping(gamepads, slot, joystick, device, guid);
    if (source)
        LUM_LOG_DEBUG("controls", "gamepad \"%s\" (%s) has %s", slot->name, guid, source);
    else
        LUM_LOG_WARNING(
            "controls",
            "gamepad \"%s\" (%s) is ignored: its layout is not known; put a mapping for that GUID in %s, or "
            "in the game's " LUM_GAME_PAD_MAPPINGS,
            slot->name, guid, lines_variable);
}

static bool is_taken(const lum_gamepads *gamepads, int number)
{
    for (int i = 0; i < LUM_MAX_JOYSTICKS; i++)
        if (gamepads->slots[i].number == number)
            return true;
    return false;
}

static void give_number(const lum_gamepads *gamepads, lum_gamepad_slot *slot)
{
    for (int number = 1; number <= LUM_MAX_PADS && !slot->number; number++)
        slot->number = is_taken(gamepads, number) ? 0 : number;
    if (!slot->number && !slot->is_waiting)
        LUM_LOG_WARNING("controls", "gamepad \"%s\" (%s) is ignored: %d are in use, which is the limit; unplug one",
                        slot->name, slot->guid, LUM_MAX_PADS);
    slot->is_waiting = !slot->number;
}

/* The driver's table has a trigger that the pad lacks pulled exactly half way. */
static lum_pad read_built_in(lum_gamepad_slot *slot, const lum_joystick *joystick)
{
    lum_pad pad = joystick->built_in;
    for (int side = 0; side < 2; side++) {
        slot->has_trigger[side] |= pad.triggers[side] != 0.5f;
        pad.triggers[side] = slot->has_trigger[side] ? pad.triggers[side] : 0;
    }
    return pad;
}

void lum_gamepads_update(lum_gamepads *gamepads, int index, const lum_joystick *joystick, lum_pad pads[LUM_MAX_PADS])
{
    lum_gamepad_slot *slot = &gamepads->slots[index];
    if (!joystick) {
        slot->use = LUM_JOYSTICK_ABSENT;
        slot->number = 0;
        return;
    }
    if (slot->use == LUM_JOYSTICK_ABSENT || strcmp(slot->guid, joystick->guid) != 0 ||
        strcmp(slot->name, joystick->name) != 0)
        recognize(gamepads, slot, joystick);
    if (slot->use != LUM_JOYSTICK_IGNORED)
        give_number(gamepads, slot);
    if (slot->number)
        pads[slot->number - 1] = slot->use == LUM_JOYSTICK_MAPPED ? lum_pad_mapping_apply(&slot->mapping, joystick)
                                                                  : read_built_in(slot, joystick);
}
