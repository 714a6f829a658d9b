/* A player's bindings, and what a menu needs to change them. Each of an action's two lists is a key in the file. */
#include "preferences/preferences.h"

#include "base/sized_struct.h"
#include "base/value_parser.h"

#include <stdio.h>

static const char section[] = "bindings", opposite_suffix[] = ".opposite", blanks[] = " \t";

typedef struct action_keys {
    char controls[LUM_PREFERENCE_KEY_SIZE], opposite[LUM_PREFERENCE_KEY_SIZE + sizeof opposite_suffix];
} action_keys;

static action_keys keys_of(const lum_action_map *actions, const lum_action *action)
{
    action_keys keys;
    const char *dot = strrchr(action->name, '.');
    bool is_ambiguous = action->is_name_cut || (dot && lum_word_is(dot, opposite_suffix));
    for (const lum_action *earlier = actions->items; earlier < action; earlier++)
        is_ambiguous |= lum_word_is(earlier->name, action->name);
    lum_preference_key(keys.controls, action->name, action->control, is_ambiguous);
    snprintf(keys.opposite, sizeof keys.opposite, "%s%s", keys.controls, opposite_suffix);
    return keys;
}

static lum_status parse_list(const char *text, lum_control list[LUM_MAX_BINDINGS])
{
    for (size_t count = 0; *(text += strspn(text, blanks)); count++) {
        const size_t length = strcspn(text, ",");
        if (count == LUM_MAX_BINDINGS)
            return lum_fail(LUM_ERROR_LIMIT, "a list has at most %d controls", LUM_MAX_BINDINGS);
        if (length && lum_control_parse(text, length, &list[count]) != LUM_OK)
            return lum_error_status();
        text += length + (text[length] == ',');
    }
    return LUM_OK;
}

static void load_list(lum_preferences_file *file, const char *key, lum_control list[LUM_MAX_BINDINGS])
{
    lum_control parsed[LUM_MAX_BINDINGS] = { 0 };
    const lum_ini_line *line = lum_ini_find(&file->document, section, key);
    if (line && parse_list(line->value, parsed) == LUM_OK)
        memcpy(list, parsed, sizeof parsed);
    else if (line)
        lum_preferences_file_complain(file, line);
}

void lum_bindings_load(void *preferences, lum_action *action)
{
    lum_preferences *own = preferences;
    const action_keys keys = keys_of(&own->controls->actions, action);
    load_list(&own->file, keys.controls, action->bindings.controls);
    load_list(&own->file, keys.opposite, action->bindings.opposite);
}

/* Up to its last control. */
static size_t length_of(const lum_control list[LUM_MAX_BINDINGS])
{
    size_t length = LUM_MAX_BINDINGS;
    while (length && !list[length - 1])
        length--;
    return length;
}

static lum_status store_list(lum_preferences_file *file, const char *key, const lum_control list[LUM_MAX_BINDINGS])
{
    char buffer[LUM_MAX_BINDINGS * (LUM_CONTROL_NAME_SIZE + 2)], name[LUM_CONTROL_NAME_SIZE];
    lum_text text = LUM_TEXT_IN(buffer);
    for (size_t i = 0; i < LUM_MAX(length_of(list), 1); i++) {
        lum_control_spell(list[i], name);
        lum_text_add_string(&text, i ? ", " : "");
        lum_text_add_string(&text, name);
    }
    return lum_preferences_file_set(file, section, key, lum_text_string(&text));
}

static lum_status remove_list(lum_preferences_file *file, const char *key)
{
    return lum_ini_find(&file->document, section, key) ? lum_preferences_file_set(file, section, key, NULL) : LUM_OK;
}

/* Returns NULL after lum_fail. */
static lum_action *require_action(lum_preferences *preferences, lum_control control, const char *function)
{
    lum_action *action = preferences ? lum_actions_find(&preferences->controls->actions, control) : NULL;
    if (preferences && !action)
        lum_fail(LUM_ERROR_NOT_FOUND, "%s: %d is no action that lum_action_add has returned", function, control);
    return action;
}

lum_bindings lum_action_get_bindings(lum_engine *engine, lum_control action)
{
    const lum_action *own = require_action(lum_engine_preferences(engine, __func__), action, __func__);
    return own ? own->bindings : (lum_bindings){ 0 };
}

lum_status lum_action_set_bindings(lum_engine *engine, lum_control action, const lum_bindings *bindings)
{
    LUM_REQUIRE_ARGUMENT(bindings, LUM_ERROR_INVALID);
    lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    lum_action *own = require_action(preferences, action, __func__);
    if (!own || lum_bindings_check(bindings, own->name) != LUM_OK)
        return lum_error_status();
    if (memcmp(bindings, &own->bindings, sizeof *bindings) == 0)
        return LUM_OK;
    lum_preferences_file *file = &preferences->file;
    const action_keys keys = keys_of(&preferences->controls->actions, own);
    const bool is_axis = length_of(bindings->opposite) || length_of(own->defaults.opposite);
    if (store_list(file, keys.controls, bindings->controls) != LUM_OK ||
        (is_axis ? store_list(file, keys.opposite, bindings->opposite) : remove_list(file, keys.opposite)) != LUM_OK)
        return lum_error_status();
    lum_controls_rebind(preferences->controls, own, bindings);
    return LUM_OK;
}

static lum_status reset(lum_preferences *preferences, lum_action *action)
{
    const action_keys keys = keys_of(&preferences->controls->actions, action);
    if (remove_list(&preferences->file, keys.controls) != LUM_OK ||
        remove_list(&preferences->file, keys.opposite) != LUM_OK)
        return lum_error_status();
    if (memcmp(&action->defaults, &action->bindings, sizeof action->bindings) != 0)
        lum_controls_rebind(preferences->controls, action, &action->defaults);
    return LUM_OK;
}

lum_status lum_action_reset_bindings(lum_engine *engine, lum_control action)
{
    lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    if (!preferences || (action && !require_action(preferences, action, __func__)))
        return lum_error_status();
    lum_action_map *actions = &preferences->controls->actions;
    for (lum_action *each = actions->items; each < actions->items + actions->count; each++)
        if ((!action || each->control == action) && reset(preferences, each) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

lum_control lum_action_at(lum_engine *engine, uint32_t index)
{
    const lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    const lum_action_map *actions = preferences ? &preferences->controls->actions : NULL;
    return actions && index < actions->count ? actions->items[index].control : LUM_NO_CONTROL;
}

lum_control lum_control_first_pressed(lum_engine *engine)
{
    const lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    return preferences ? preferences->controls->first_pressed : LUM_NO_CONTROL;
}

const char *lum_control_name(lum_engine *engine, lum_control control)
{
    lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    if (!preferences || !control)
        return "";
    if (!lum_control_is_physical(control)) {
        const lum_action *action = require_action(preferences, control, __func__);
        return action ? action->name : "";
    }
    char *name = preferences->control_names[control];
    if (!lum_window_label_key(preferences->window, control, name))
        lum_control_spell(control, name);
    return name;
}
