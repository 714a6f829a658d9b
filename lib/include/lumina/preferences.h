/* A player's preferences, which last between runs: the game's own, the window's, volumes and bindings. They are no part
 * of the simulation. See lum_preferences_declare(3) and lum_action_set_bindings(3).
 *
 * But for the first, these calls are for the main thread in a frame, a sampler of players' input, and `stop`.
 * `declare`, `start` and ticks are refused. None waits for the disk. */
#ifndef LUMINA_PREFERENCES_H
#define LUMINA_PREFERENCES_H

#include <lumina/bus.h>
#include <lumina/control.h>

LUM_BEGIN_DECLS

/* Describes the struct of the game's own preferences: booleans, numbers, vectors, arrays of those, and text in arrays
 * of char. A game has one. For the module's `declare`, which fails if this does. */
LUM_API lum_status lum_preferences_declare(lum_engine *engine, const lum_component_desc *desc);

/* Takes a struct's typedef name, a LUM_FIELD for each member, and for defaults other than zero LUM_INITIAL. */
#define LUM_PREFERENCES(engine, type, ...)                                                                             \
    lum_preferences_declare(engine, LUM_DESC(lum_component_desc, LUM_DESCRIBE_(LUM_KIND_SINGLETON, type, __VA_ARGS__), \
                                             .mask = LUM_MASK_(type)))

/* Later releases may add to its end. */
typedef struct lum_window_preferences {
    bool fullscreen, vsync;
} lum_window_preferences;

/* Each returns a value to read and to write until the frame ends, or NULL on failure. A change then takes effect, and
 * is stored. A volume is from 0 to 1, and multiplies the bus's gain. */
LUM_API void *lum_preferences_game(lum_engine *engine);
LUM_API lum_window_preferences *lum_preferences_window(lum_engine *engine);
LUM_API float *lum_preferences_volume(lum_engine *engine, lum_bus bus);

/* The player's bindings, or else those of lum_action_add. All zeroes on failure. */
LUM_API lum_bindings lum_action_get_bindings(lum_engine *engine, lum_control action);

/* Each takes effect at once, and is stored. The second goes back to the bindings of lum_action_add, and with
 * LUM_NO_CONTROL does so for every action. */
LUM_API lum_status lum_action_set_bindings(lum_engine *engine, lum_control action, const lum_bindings *bindings);
LUM_API lum_status lum_action_reset_bindings(lum_engine *engine, lum_control action);

/* The actions in the order in which they were added, from 0; past the last, LUM_NO_CONTROL. */
LUM_API lum_control lum_action_at(lum_engine *engine, uint32_t index);

/* The first key, button or direction of a stick that has gone down since the frame before, or LUM_NO_CONTROL. */
LUM_API lum_control lum_control_first_pressed(lum_engine *engine);

/* For display, in UTF-8: a key as the keyboard's layout labels it, a button as in "Pad A", or an action's name. It is
 * "" for LUM_NO_CONTROL and on failure. The text lasts until the frame ends. */
LUM_API const char *lum_control_name(lum_engine *engine, lum_control control);

LUM_END_DECLS

#endif
