/* Debug panels, and the overlay that F1 opens. See lum_ui_begin(3).
 *
 * These calls are for the main thread, between FRAME_START and FRAME_END but not in a tick. When nothing is drawn they
 * do nothing and return false. A call from the wrong place does the same, and leaves an error message. */
#ifndef LUMINA_UI_H
#define LUMINA_UI_H

#include <lumina/status.h>

LUM_BEGIN_DECLS

/* Begins a panel. Only if it returns true do its contents follow, and then lum_ui_end. */
LUM_API bool lum_ui_begin(lum_engine *engine, const char *title);
LUM_API void lum_ui_end(lum_engine *engine);

LUM_API void lum_ui_text(lum_engine *engine, const char *format, ...) LUM_PRINTF(2, 3);

/* Each returns whether the user has just pressed or changed it. A label is unique in its panel. */
LUM_API bool lum_ui_button(lum_engine *engine, const char *label);
LUM_API bool lum_ui_checkbox(lum_engine *engine, const char *label, bool *value);
LUM_API bool lum_ui_slider(lum_engine *engine, const char *label, float *value, float min, float max);

LUM_API void lum_ui_plot(lum_engine *engine, const char *label, const float *values, size_t count);

/* The first works anywhere on the main thread. */
LUM_API lum_status lum_ui_set_overlay(lum_engine *engine, bool shown);
LUM_API bool lum_ui_overlay_shown(lum_engine *engine);

LUM_END_DECLS

#endif
