/* An engine's debug UI. It costs nothing, and loads no driver, until a frame has a panel or the overlay. For the main
 * thread. */
#pragma once

#include "render/render.h"
#include "ui/console_panel.h"
#include "ui/overlay.h"

enum {
    LUM_MAX_PANEL_DEPTH = 16
};

typedef struct lum_ui {
    lum_render *render;
    const lum_toolkit_driver *toolkit; /* NULL until it is open */
    bool has_failed;
    lum_texture font;

    lum_toolkit_input input;
    bool clicked[LUM_TOOLKIT_BUTTONS]; /* since the last frame, however briefly */
    bool has_pointer;                  /* in the last frame */
    bool in_frame, has_begun;
    size_t depth; /* of open panels */

    bool shows_overlay;
    lum_overlay *overlay; /* while it is shown */
    lum_console *console;
    lum_prompt prompt;
} lum_ui;

extern const lum_subsystem lum_ui_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_ui *lum_engine_ui(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_ui_subsystem, function);
}
