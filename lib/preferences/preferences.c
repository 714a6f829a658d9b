/* Applies and stores the window's modes and the volumes, and has the rest stored as each frame ends. */
#include "preferences/preferences.h"

#include "base/value_parser.h"
#include "console/setting.h"
#include "render/render.h"
#include "world/access_check.h"
#include "world/print.h"

#include <lumina/log.h>

#include <inttypes.h>
#include <stdio.h>

static const char window_section[] = "window", volume_section[] = "volume";

lum_preferences *lum_engine_preferences(lum_engine *engine, const char *function)
{
    lum_preferences *preferences = lum_subsystem_require(engine, &lum_preferences_subsystem, function);
    lum_caller caller;
    if (!preferences || !lum_caller_enter(&caller, engine->world, function))
        return NULL;
    if (lum_assets_caller_simulates(lum_engine_assets(engine, function)))
        lum_caller_refuse(&caller,
                          "calls %s outside a frame's stages, and the simulation must not depend on a player's "
                          "preferences; send what a tick needs with lum_input_post",
                          function);
    else if (caller.visit)
        lum_caller_refuse(&caller, "calls %s off the main thread; give it LUM_SYSTEM_MAIN_THREAD", function);
    else
        return preferences;
    return NULL;
}

void lum_preference_key(char key[LUM_PREFERENCE_KEY_SIZE], const char *name, uint64_t id, bool is_ambiguous)
{
    if (is_ambiguous || !lum_ini_is_key(name))
        snprintf(key, LUM_PREFERENCE_KEY_SIZE, "id %" PRIx64, id);
    else
        snprintf(key, LUM_PREFERENCE_KEY_SIZE, "%s", name);
}

/* A boolean, or a float from 0 to 1. It is left alone if the file has none. */
static void load_scalar(lum_preferences *preferences, const char *section, const char *key, lum_field_type scalar,
                        void *value)
{
    const lum_ini_line *line = lum_ini_find(&preferences->file.document, section, key);
    lum_setting setting = { .leaf = &(lum_leaf){ .scalar = scalar, .count = 1 }, .max = 1 };
    snprintf(setting.name, sizeof setting.name, "%.63s", key);
    if (line && lum_setting_read(&setting, line->value, value) != LUM_OK)
        lum_preferences_file_complain(&preferences->file, line);
}

static lum_status store_scalar(lum_preferences *preferences, const char *section, const char *key,
                               lum_field_type scalar, const void *value)
{
    char word[32];
    lum_text text = LUM_TEXT_IN(word);
    lum_describe_scalar(&text, scalar, value, true);
    return lum_preferences_file_set(&preferences->file, section, key, lum_text_string(&text));
}

/* The game may have changed a mode by itself, and a menu is to show that. */
static void follow_window(lum_preferences *preferences)
{
    const lum_window *window = preferences->window;
    if (memcmp(&preferences->modes, &preferences->stored_modes, sizeof preferences->modes) == 0)
        preferences->modes = preferences->stored_modes =
            (lum_window_preferences){ window->settings.fullscreen, window->vsync };
}

static void load_window(lum_preferences *preferences)
{
    lum_window *window = preferences->window;
    load_scalar(preferences, window_section, "fullscreen", LUM_TYPE_BOOL, &window->settings.fullscreen);
    load_scalar(preferences, window_section, "vsync", LUM_TYPE_BOOL, &window->vsync);
}

static lum_status store_mode(lum_preferences *preferences, const char *key, bool value, bool *stored, bool *wish)
{
    if (value == *stored)
        return LUM_OK;
    *stored = *wish = value;
    return store_scalar(preferences, window_section, key, LUM_TYPE_BOOL, &value);
}

static lum_status store_window(lum_preferences *preferences)
{
    lum_window *window = preferences->window;
    lum_window_preferences *modes = &preferences->modes, *stored = &preferences->stored_modes;
    const lum_status status =
        store_mode(preferences, "fullscreen", modes->fullscreen, &stored->fullscreen, &window->settings.fullscreen);
    return status == LUM_OK ? store_mode(preferences, "vsync", modes->vsync, &stored->vsync, &window->vsync) : status;
}

static void name_volume(const lum_buses *buses, uint32_t index, char key[LUM_PREFERENCE_KEY_SIZE])
{
    const lum_bus_settings *bus = &buses->buses[index];
    bool is_ambiguous = false;
    for (uint32_t i = 0; i < index; i++)
        is_ambiguous |= lum_word_is(buses->buses[i].name, bus->name);
    lum_preference_key(key, bus->name, bus->handle.id, is_ambiguous);
}

static void apply_volume(lum_preferences *preferences, uint32_t index, float volume)
{
    preferences->volumes[index] = preferences->stored_volumes[index] = volume;
    lum_buses_set_volume(preferences->buses, index, volume);
}

static void load_volumes(lum_preferences *preferences)
{
    for (uint32_t i = 0; i < atomic_load(&preferences->buses->count); i++) {
        char key[LUM_PREFERENCE_KEY_SIZE];
        float volume = 1;
        name_volume(preferences->buses, i, key);
        load_scalar(preferences, volume_section, key, LUM_TYPE_FLOAT, &volume);
        apply_volume(preferences, i, volume);
    }
}

static lum_status store_volumes(lum_preferences *preferences)
{
    for (uint32_t i = 0; i < atomic_load(&preferences->buses->count); i++) {
        char key[LUM_PREFERENCE_KEY_SIZE];
        const float stored = preferences->stored_volumes[i], given = preferences->volumes[i];
        const float volume = preferences->volumes[i] = isnan(given) ? stored : lum_clamp(given, 0, 1);
        if (volume == stored)
            continue;
        apply_volume(preferences, i, volume);
        name_volume(preferences->buses, i, key);
        if (store_scalar(preferences, volume_section, key, LUM_TYPE_FLOAT, &volume) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

lum_window_preferences *lum_preferences_window(lum_engine *engine)
{
    lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    if (!preferences)
        return NULL;
    follow_window(preferences);
    return &preferences->modes;
}

float *lum_preferences_volume(lum_engine *engine, lum_bus bus)
{
    lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    const int index = preferences ? lum_buses_require(preferences->buses, bus, __func__) : -1;
    return index < 0 ? NULL : &preferences->volumes[index];
}

static lum_status store(lum_preferences *preferences)
{
    if (store_window(preferences) != LUM_OK || store_volumes(preferences) != LUM_OK)
        return lum_error_status();
    return lum_game_struct_store(&preferences->game, &preferences->file);
}

static void store_or_warn(lum_preferences *preferences)
{
    if (store(preferences) != LUM_OK)
        LUM_LOG_WARNING("preferences", "a preference cannot be kept: %s", lum_error_message());
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_preferences *preferences = state;
    preferences->engine = engine;
    preferences->controls = lum_subsystem_state(engine, &lum_controls_subsystem);
    preferences->window = &((lum_render *)lum_subsystem_state(engine, &lum_render_subsystem))->window;
    preferences->buses = &((lum_audio *)lum_subsystem_state(engine, &lum_audio_subsystem))->buses;
    preferences->controls->customize = lum_bindings_load;
    preferences->controls->customizer = preferences;
    for (size_t i = 0; i < LUM_MAX_BUSES; i++)
        preferences->volumes[i] = preferences->stored_volumes[i] = 1;
    lum_preferences_file_open(&preferences->file, engine);
    return LUM_OK;
}

static lum_status declared(void *preferences)
{
    load_volumes(preferences);
    return LUM_OK;
}

/* After `start`, so that the modes which that has asked for are only defaults. */
static lum_status open_window_modes(void *state)
{
    lum_preferences *preferences = state;
    load_window(preferences);
    lum_preferences_file_list_unknown(&preferences->file);
    return LUM_OK;
}

static void end_frame(void *state)
{
    lum_preferences *preferences = state;
    store_or_warn(preferences);
    lum_preferences_file_write_soon(&preferences->file);
}

static void finish(void *state)
{
    lum_preferences *preferences = state;
    store_or_warn(preferences);
    lum_preferences_file_flush(&preferences->file);
}

static void destroy(void *state)
{
    lum_preferences *preferences = state;
    preferences->controls->customize = NULL;
    lum_game_struct_free(&preferences->game);
    lum_preferences_file_free(&preferences->file);
}

static lum_status begin_reload(void *state)
{
    lum_preferences *preferences = state;
    if (store(preferences) != LUM_OK)
        return lum_error_status();
    preferences->former_game = preferences->game;
    preferences->game = (lum_game_struct){ 0 };
    preferences->modes = preferences->stored_modes =
        (lum_window_preferences){ preferences->window->settings.fullscreen, preferences->window->vsync };
    return LUM_OK;
}

/* If the new `declare` has changed a mode, that too is only a default. */
static void commit_reload(void *state)
{
    lum_preferences *preferences = state;
    const lum_window *window = preferences->window;
    lum_game_struct_free(&preferences->former_game);
    load_volumes(preferences);
    if (window->settings.fullscreen != preferences->modes.fullscreen || window->vsync != preferences->modes.vsync)
        load_window(preferences);
}

static void abort_reload(void *state)
{
    lum_preferences *preferences = state;
    lum_game_struct_free(&preferences->game);
    preferences->game = preferences->former_game;
}

const lum_subsystem lum_preferences_subsystem = {
    .name = "the preferences",
    .size = sizeof(lum_preferences),
    .create = create,
    .declared = declared,
    .open = open_window_modes,
    .finish = finish,
    .destroy = destroy,
    .end_frame = end_frame,
    .begin_reload = begin_reload,
    .commit_reload = commit_reload,
    .abort_reload = abort_reload,
};
