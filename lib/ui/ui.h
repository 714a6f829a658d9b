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

/* Returns NULL after lum_fail. */
lum_ui *lum_ui_create(lum_render *render, lum_console *console);

/* Accepts NULL. */
void lum_ui_destroy(lum_ui *ui);

void lum_ui_begin_frame(lum_ui *ui, float dt);

/* Adds the overlay, and copies the draw lists into the renderer's packet. */
void lum_ui_end_frame(lum_ui *ui);

/* The engine implements this, for the public calls. It returns NULL after lum_fail. */
lum_ui *lum_engine_ui(const lum_engine *engine, const char *function);
