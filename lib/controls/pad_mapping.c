/* Parses, finds and applies gamepad mappings.
 *
 * GLFW can parse them too, but it drops a bad line silently, and with it every line that has a CRC in its GUID, maps
 * half of a stick's axis, or names an input that the device lacks. */
#include "controls/pad_mapping.h"

#include "base/value_parser.h"

#include <lumina/log.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LINE_SIZE = 2048,
    MAX_COMPLAINTS = 10,
    CRC_AT = 4, /* among the digits of a GUID; this and the next are four of them, with the low byte first */
    VERSION_AT = 24,
    TARGET_Y = LUM_PAD_Y - LUM_PAD_A,
};

static const char blanks[] = " \t", digits[] = "0123456789", hexadecimal[] = "0123456789abcdef";

/* In the order of their numbers. */
static const char *const targets[] = {
    "a",      "b",     "x",         "y",          "leftshoulder", "rightshoulder", "back",
    "start",  "guide", "leftstick", "rightstick", "dpup",         "dpright",       "dpdown",
    "dpleft", "leftx", "lefty",     "rightx",     "righty",       "lefttrigger",   "righttrigger",
};

_Static_assert(LUM_COUNT_OF(targets) == LUM_TARGET_RIGHT_TRIGGER + 1, "each has a name");

static char *trim(char *text)
{
    char *end = text + strlen(text);
    while (end > text && strchr(blanks, end[-1]))
        *--end = '\0';
    return text + strspn(text, blanks);
}

static bool is_hexadecimal(const char *word, size_t length)
{
    return strspn(word, hexadecimal) == length && !word[length];
}

/* These two move past what they take. */
static int8_t take_half(const char **next)
{
    const char sign = **next;
    *next += sign == '+' || sign == '-';
    return (int8_t)((sign == '+') - (sign == '-'));
}

static bool take_number(const char **next, unsigned long *number)
{
    const size_t length = strspn(*next, digits);
    *number = strtoul(*next, NULL, 10);
    *next += length;
    return length && length <= 3;
}

static bool parse_input(const char *next, lum_pad_element *element)
{
    unsigned long index, mask = 0;
    element->half = take_half(&next);
    const char kind = *next;
    if (kind != 'a' && kind != 'b' && kind != 'h')
        return false;
    next++;
    if (!take_number(&next, &index) || (kind == 'h' && (*next++ != '.' || !take_number(&next, &mask) || mask > 15)))
        return false;
    element->input = kind == 'a' ? LUM_JOYSTICK_AXIS : kind == 'b' ? LUM_JOYSTICK_BUTTON : LUM_JOYSTICK_HAT;
    element->index = (uint16_t)index;
    element->hat_mask = (uint8_t)mask;
    element->is_inverted = *next == '~';
    return !next[element->is_inverted];
}

/* SDL gains fields, so one is wrong only if it looks like a slip of the finger. */
static lum_status check_unknown_field(const char *key)
{
    lum_guess guess = lum_guess_start(key, strlen(key), false);
    guess.reach = LUM_MIN(guess.reach, 2);
    for (size_t i = 0; i < LUM_COUNT_OF(targets); i++)
        lum_guess_try(&guess, targets[i]);
    const char *hint = lum_guess_hint(&guess, "");
    return *hint ? lum_fail(LUM_ERROR_INVALID, "there is no field \"%s\"%s", key, hint) : LUM_OK;
}

static lum_status add_element(lum_pad_mapping *mapping, const char *key, const char *value)
{
    lum_pad_element element = { .target_half = take_half(&key) };
    while (element.target < LUM_COUNT_OF(targets) && strcmp(key, targets[element.target]) != 0)
        element.target++;
    if (element.target == LUM_COUNT_OF(targets))
        return check_unknown_field(key);
    if (!*value)
        return LUM_OK;
    if (!parse_input(value, &element))
        return lum_fail(LUM_ERROR_INVALID, "%s takes an input such as b3, a2, -a1, a5~ or h0.4, not \"%.40s\"", key,
                        value);
    if (mapping->count == LUM_MAX_PAD_ELEMENTS)
        return lum_fail(LUM_ERROR_LIMIT, "a line maps at most %d inputs", LUM_MAX_PAD_ELEMENTS);
    mapping->elements[mapping->count++] = element;
    return LUM_OK;
}

/* Such a line names the face buttons by Nintendo's labels, and ours are named by their places. */
static void swap_labels(lum_pad_mapping *mapping)
{
    for (uint32_t i = 0; i < mapping->count; i++)
        mapping->elements[i].target ^= mapping->elements[i].target <= TARGET_Y;
}

static lum_status parse_fields(lum_pad_mapping *mapping, char *fields)
{
    static const char labels_hint[] = "sdl_gamecontroller_use_button_labels";
    bool has_labels = false;
    for (char *field; (field = strsep(&fields, ","));) {
        const char *key = trim(strsep(&field, ":")), *value = field ? trim(field) : NULL;
        if (!value && *key)
            return lum_fail(LUM_ERROR_INVALID, "\"%.40s\" is not NAME:INPUT, as in a:b0", key);
        if (!value)
            continue;
        if (strcmp(key, "crc") == 0 && is_hexadecimal(value, 4))
            mapping->crc = (uint16_t)strtoul(value, NULL, 16);
        else if (strcmp(key, "hint") == 0)
            has_labels |= strncmp(value, labels_hint, strlen(labels_hint)) == 0;
        else if (add_element(mapping, key, value) != LUM_OK)
            return lum_error_status();
    }
    if (has_labels)
        swap_labels(mapping);
    return mapping->count ? LUM_OK : lum_fail(LUM_ERROR_INVALID, "it maps nothing");
}

static bool is_for_linux(const char *line)
{
    const char *field = strstr(line, "platform:");
    if (!field)
        return true;
    field += strlen("platform:");
    return strncmp(field + strspn(field, blanks), "linux", strlen("linux")) == 0;
}

static uint16_t number_in_guid(const char *guid, size_t at)
{
    const char own[] = { guid[at + 2], guid[at + 3], guid[at], guid[at + 1], '\0' };
    return (uint16_t)strtoul(own, NULL, 16);
}

/* It leaves the mapping empty for a line that is not for us. */
static lum_status parse_line(lum_pad_mapping *mapping, char *line)
{
    const char *guid = trim(strsep(&line, ","));
    if (line && (!is_for_linux(line) || !strcmp(guid, "xinput") || !strcmp(guid, "hidapi") || !strcmp(guid, "default")))
        return LUM_OK;
    if (!is_hexadecimal(guid, LUM_GUID_SIZE - 1))
        return lum_fail(LUM_ERROR_INVALID,
                        "it must begin with a GUID of 32 hexadecimal digits and a comma, not \"%.40s\"", guid);
    memcpy(mapping->guid, guid, LUM_GUID_SIZE);
    mapping->crc = number_in_guid(guid, CRC_AT);
    memset(mapping->guid + CRC_AT, '0', 4);
    strsep(&line, ","); /* the name */
    return parse_fields(mapping, line);
}

static lum_status read_line(lum_pad_mapping *mapping, const char *start, size_t length)
{
    char line[MAX_LINE_SIZE];
    const size_t kept = LUM_MIN(length, sizeof line - 1);
    for (size_t i = 0; i < kept; i++)
        line[i] = lum_fold_case(start[i]);
    line[kept] = '\0';
    if (memchr(start, '\0', length))
        return lum_fail(LUM_ERROR_INVALID, "it is not text, or is in UTF-16; save the file as UTF-8");
    if (strchr("#", line[strspn(line, blanks)]))
        return LUM_OK;
    if (kept < length)
        return lum_fail(LUM_ERROR_LIMIT, "it has more than %zu bytes", kept);
    char *comment = strrchr(line, '#');
    if (comment && !strchr(comment, ':'))
        *comment = '\0';
    return parse_line(mapping, line);
}

lum_status lum_pad_mappings_parse(lum_vector *mappings, const char *origin, const char *text, size_t size)
{
    const char *limit = text + size, *start = text + (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    int complaints = 0;
    for (int number = 1; start < limit; number++) {
        const char *end = start;
        while (end < limit && *end != '\r' && *end != '\n')
            end++;
        lum_pad_mapping mapping = { 0 };
        if (read_line(&mapping, start, (size_t)(end - start)) != LUM_OK) {
            if (complaints++ < MAX_COMPLAINTS)
                LUM_LOG_WARNING("controls", "%s:%d: the mapping is ignored: %s", origin, number, lum_error_message());
        } else if (mapping.count && !lum_vector_append(mappings, &mapping, sizeof mapping, "gamepad mappings")) {
            return lum_error_status();
        }
        start = end + (end < limit) + (limit - end >= 2 && end[0] == '\r' && end[1] == '\n');
    }
    if (complaints > MAX_COMPLAINTS)
        LUM_LOG_WARNING("controls", "%s: %d more mappings are ignored", origin, complaints - MAX_COMPLAINTS);
    return LUM_OK;
}

/* CRC-16/ARC. */
static uint16_t crc_of(const char *name)
{
    unsigned crc = 0;
    for (; *name; name++) {
        crc ^= (unsigned char)*name;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xa001 : 0);
    }
    return (uint16_t)crc;
}

const lum_pad_mapping *lum_pad_mappings_find(const lum_vector *mappings, const char *guid, const char *name)
{
    const uint16_t crc = crc_of(name);
    const lum_pad_mapping *for_other_name = NULL;
    for (size_t i = LUM_ITEM_COUNT(mappings, lum_pad_mapping); i--;) {
        const lum_pad_mapping *mapping = &LUM_ITEMS(mappings, lum_pad_mapping)[i];
        if (strcmp(mapping->guid, guid) != 0)
            continue;
        if (!mapping->crc || mapping->crc == crc)
            return mapping;
        for_other_name = for_other_name ? for_other_name : mapping;
    }
    return for_other_name;
}

static bool has_input(const lum_joystick *joystick, const lum_pad_element *element)
{
    return element->index < (element->input == LUM_JOYSTICK_BUTTON ? joystick->button_count
                             : element->input == LUM_JOYSTICK_AXIS ? joystick->axis_count
                                                                   : joystick->hat_count);
}

bool lum_pad_mapping_fits(const lum_pad_mapping *mapping, const lum_joystick *joystick)
{
    for (uint32_t i = 0; i < mapping->count; i++)
        if (!has_input(joystick, &mapping->elements[i]))
            return false;
    return true;
}

/* Sony's and Nintendo's drivers set the top bit of the version, to say that they have another layout. */
static bool is_other_version(const char *a, const char *b)
{
    return memcmp(a, b, VERSION_AT) == 0 && strcmp(a + VERSION_AT + 4, b + VERSION_AT + 4) == 0 &&
           (number_in_guid(a, VERSION_AT) ^ number_in_guid(b, VERSION_AT)) < 0x8000;
}

const lum_pad_mapping *lum_pad_mappings_find_similar(const lum_vector *mappings, const char *guid,
                                                     const lum_joystick *joystick)
{
    for (size_t i = LUM_ITEM_COUNT(mappings, lum_pad_mapping); i--;) {
        const lum_pad_mapping *mapping = &LUM_ITEMS(mappings, lum_pad_mapping)[i];
        if (is_other_version(mapping->guid, guid) && lum_pad_mapping_fits(mapping, joystick))
            return mapping;
    }
    return NULL;
}

/* From 0 to 1. */
static float travel_of(const lum_joystick *joystick, const lum_pad_element *element)
{
    if (element->input == LUM_JOYSTICK_BUTTON)
        return joystick->buttons[element->index] != 0;
    if (element->input == LUM_JOYSTICK_HAT)
        return (joystick->hats[element->index] & element->hat_mask) != 0;
    const float axis = joystick->axes[element->index];
    const float travel = lum_clamp(element->half ? axis * element->half : (axis + 1) / 2, 0, 1);
    return element->is_inverted ? 1 - travel : travel;
}

static float lean_of(const lum_pad_element *element, float travel)
{
    if (element->target_half)
        return travel * element->target_half;
    return element->input == LUM_JOYSTICK_AXIS ? 2 * travel - 1 : travel;
}

lum_pad lum_pad_mapping_apply(const lum_pad_mapping *mapping, const lum_joystick *joystick)
{
    lum_pad pad = { .is_connected = true };
    float *const leans[] = { &pad.sticks[0].x, &pad.sticks[0].y, &pad.sticks[1].x, &pad.sticks[1].y };
    for (const lum_pad_element *element = mapping->elements; element < mapping->elements + mapping->count; element++) {
        if (!has_input(joystick, element))
            continue;
        const float travel = travel_of(joystick, element);
        if (element->target < LUM_PAD_BUTTONS) {
            pad.buttons[element->target] |= travel > 0.5f;
        } else if (element->target < LUM_TARGET_LEFT_TRIGGER) {
            float *lean = leans[element->target - LUM_TARGET_LEFT_X];
            *lean = lum_clamp(*lean + lean_of(element, travel), -1, 1);
        } else {
            float *pull = &pad.triggers[element->target - LUM_TARGET_LEFT_TRIGGER];
            *pull = lum_max(*pull, travel);
        }
    }
    return pad;
}
