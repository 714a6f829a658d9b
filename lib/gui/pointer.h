/* What the mouse does to the widgets that are shown. */
#pragma once

#include "gui/gui.h"

/* The innermost widget or panel under the pointer that is not behind a modal panel, or NULL. */
lum_gui_node *lum_gui_pointed_at(lum_gui *gui);

void lum_gui_pointer_move(lum_gui *gui, lum_vec2 position);
void lum_gui_pointer_release(lum_gui *gui);

/* These two return whether the UI has taken the event. */
bool lum_gui_pointer_press(lum_gui *gui, lum_control button);
bool lum_gui_pointer_scroll(lum_gui *gui, float steps);
