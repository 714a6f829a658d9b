/* A player's preferences, as a subsystem.
 *
 * The file's document is the one store: a reload, or an action that is added late, reads it again. The game writes
 * through pointers, so each value has a copy as last stored, and the end of a frame compares the two. Only what the
 * player has changed is in the file, so all else follows the game's defaults as those change. */
#pragma once

#include "audio/audio.h"
#include "controls/control_names.h"
#include "preferences/preferences_file.h"
#include "render/window.h"

#include <lumina/preferences.h>

enum {
    LUM_PREFERENCE_KEY_SIZE = 128
};

/* All zeroes is none. */
typedef struct lum_game_struct {
    lum_type *type;
    char *value, *stored;
} lum_game_struct;

typedef struct lum_preferences {
    lum_engine *engine;
    lum_controls *controls;
    lum_window *window;
    lum_buses *buses;
    lum_preferences_file file;

    lum_game_struct game, former_game;
    lum_window_preferences modes, stored_modes;
    float volumes[LUM_MAX_BUSES], stored_volumes[LUM_MAX_BUSES];
    char control_names[LUM_PHYSICAL_CONTROLS][LUM_CONTROL_NAME_SIZE];
} lum_preferences;

extern const lum_subsystem lum_preferences_subsystem;

/* For the public calls, which the simulation is refused. Returns NULL after lum_fail. */
lum_preferences *lum_engine_preferences(lum_engine *engine, const char *function);

/* The key for what has that name. With `is_ambiguous`, or for a name that cannot be a key, it is made from `id`. */
void lum_preference_key(char key[LUM_PREFERENCE_KEY_SIZE], const char *name, uint64_t id, bool is_ambiguous);

/* game_struct.c */
lum_status lum_game_struct_store(lum_game_struct *game, lum_preferences_file *file);
void lum_game_struct_free(lum_game_struct *game);

/* bindings.c: gives an action the bindings that the player has for it. */
void lum_bindings_load(void *preferences, lum_action *action);
