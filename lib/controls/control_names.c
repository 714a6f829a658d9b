/* Spells and parses the names of controls. */
#include "controls/control_names.h"

#include "base/compiler.h"
#include "base/value_parser.h"

#include <stdio.h>
#include <string.h>

enum {
    PAD_STRIDE = LUM_PAD(1, LUM_PAD_A) - LUM_PAD_A,
    LAST_FUNCTION_KEY = LUM_KEY_F1 + 24,
};

/* Each names consecutive controls. */
static const struct {
    int first;
    const char *names;
} runs[] = {
    { LUM_NO_CONTROL, "None" },
    { LUM_KEY_SPACE, "Space" },
    { LUM_KEY_APOSTROPHE, "Apostrophe" },
    { LUM_KEY_COMMA, "Comma|Minus|Period|Slash|0|1|2|3|4|5|6|7|8|9" },
    { LUM_KEY_SEMICOLON, "Semicolon" },
    { LUM_KEY_EQUAL, "Equal" },
    { LUM_KEY_A, "A|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|Left Bracket|Backslash|Right Bracket" },
    { LUM_KEY_GRAVE, "Grave" },
    { LUM_KEY_EXTRA_1, "Extra 1|Extra 2" },
    { LUM_KEY_ESCAPE, "Escape|Enter|Tab|Backspace|Insert|Delete|Right|Left|Down|Up|Page Up|Page Down|Home|End" },
    { LUM_KEY_CAPS_LOCK, "Caps Lock|Scroll Lock|Num Lock|Print Screen|Pause" },
    { LUM_KEY_NUMBER_POINT,
      "Keypad Point|Keypad Divide|Keypad Multiply|Keypad Subtract|Keypad Add|Keypad Enter|Keypad Equal" },
    { LUM_KEY_LEFT_SHIFT,
      "Left Shift|Left Control|Left Alt|Left Super|Right Shift|Right Control|Right Alt|Right Super|Menu" },
    { LUM_MOUSE_LEFT, "Mouse Left|Mouse Right|Mouse Middle|Mouse Back|Mouse Forward" },
    { LUM_WHEEL_UP, "Wheel Up|Wheel Down" },
    { LUM_PAD_A, "A|B|X|Y|Left Bumper|Right Bumper|Back|Start|Guide|Left Stick|Right Stick|Up|Right|Down|Left|"
                 "Left Stick Left|Left Stick Right|Left Stick Up|Left Stick Down|"
                 "Right Stick Left|Right Stick Right|Right Stick Up|Right Stick Down|Left Trigger|Right Trigger" },
};

/* Its name ends at a bar. NULL if it has none. */
static const char *find_in_runs(int control)
{
    size_t run = LUM_COUNT_OF(runs) - 1;
    while (runs[run].first > control)
        run--;
    const char *name = runs[run].names;
    for (int skipped = runs[run].first; name && skipped < control; skipped++)
        name = (name = strchr(name, '|')) ? name + 1 : NULL;
    return name;
}

void lum_control_spell(lum_control control, char name[LUM_CONTROL_NAME_SIZE])
{
    static const char *const pads[LUM_MAX_PADS] = { "Pad ", "Pad 2 ", "Pad 3 ", "Pad 4 " };
    const int number = (int)control, pad = control < LUM_PAD_A ? 0 : (number - LUM_PAD_A) / PAD_STRIDE;
    const char *listed = find_in_runs(number - pad * PAD_STRIDE);
    if (listed)
        snprintf(name, LUM_CONTROL_NAME_SIZE, "%s%.*s", control < LUM_PAD_A ? "" : pads[pad], (int)strcspn(listed, "|"),
                 listed);
    else if (number >= LUM_KEY_F1 && number <= LAST_FUNCTION_KEY)
        snprintf(name, LUM_CONTROL_NAME_SIZE, "F%d", number - LUM_KEY_F1 + 1);
    else if (number >= LUM_KEY_NUMBER_0 && number <= LUM_KEY_NUMBER_9)
        snprintf(name, LUM_CONTROL_NAME_SIZE, "Keypad %d", number - LUM_KEY_NUMBER_0);
    else
        snprintf(name, LUM_CONTROL_NAME_SIZE, "Code %d", number);
}

static bool is_spelt(const char *word, const char *end, const char *name)
{
    for (; word < end; word++) {
        name += *name == ' ';
        if (strchr(" \t-_", *word))
            continue;
        if (lum_fold_case(*word) != lum_fold_case(*name++))
            return false;
    }
    return !*name;
}

lum_status lum_control_parse(const char *name, size_t length, lum_control *control)
{
    char known[LUM_CONTROL_NAME_SIZE];
    for (int i = 0; i < LUM_PHYSICAL_CONTROLS; i++) {
        lum_control_spell(*control = (lum_control)i, known);
        if (is_spelt(name, name + length, known))
            return LUM_OK;
    }
    lum_guess guess = lum_guess_start(name, length, false);
    for (int i = 0; i < LUM_PHYSICAL_CONTROLS; i++) {
        lum_control_spell((lum_control)i, known);
        lum_guess_try(&guess, known);
    }
    return lum_fail(LUM_ERROR_INVALID, "\"%.*s\" is no key, button or stick%s", (int)LUM_MIN(length, 60), name,
                    lum_guess_hint(&guess, ""));
}
