/* The window. See lum_window_set_title(3). These calls are for the main thread, and harmless without a window. A change
 * is made at the next frame, or as the window opens, which is after `start`. */
#ifndef LUMINA_WINDOW_H
#define LUMINA_WINDOW_H

#include <lumina/math.h>
#include <lumina/status.h>

LUM_BEGIN_DECLS

LUM_API lum_status lum_window_set_title(lum_engine *engine, const char *title); /* default: the module's name */
LUM_API lum_status lum_window_set_size(lum_engine *engine, uint32_t width, uint32_t height); /* in points */
LUM_API lum_status lum_window_set_fullscreen(lum_engine *engine, bool fullscreen);
LUM_API lum_status lum_window_set_minimized(lum_engine *engine, bool minimized);
LUM_API lum_status lum_window_set_vsync(lum_engine *engine, bool vsync); /* default on */

/* A captured mouse has no pointer, and moves without limit. */
LUM_API lum_status lum_window_set_captured(lum_engine *engine, bool captured);

/* Does what the window does when the mouse moves, for a bot or a test; the cursor stays. See lum_control_set(3). */
LUM_API lum_status lum_pointer_set(lum_engine *engine, lum_vec2 position);

typedef struct lum_window_info {
    size_t size;            /* set by the caller */
    uint32_t width, height; /* of the picture, in pixels; zero if none is made */
    float scale;            /* pixels for a point */
    bool is_open, is_visible, is_focused, is_fullscreen;
} lum_window_info;

/* Not from `start` or a system of a tick, which must not depend on the window; they have lum_pointer_get. */
LUM_API lum_status lum_window_get_info(lum_engine *engine, lum_window_info *info);

/* The clipboard's text, in UTF-8; without a window, a string of the engine's own. The first returns "" if there is no
 * text, or NULL on failure, and its result lasts until the next call of either. The second copies up to 1 MiB. Not from
 * `start` or a tick. */
LUM_API const char *lum_window_get_clipboard(lum_engine *engine);
LUM_API lum_status lum_window_set_clipboard(lum_engine *engine, const char *text);

LUM_END_DECLS

#endif
