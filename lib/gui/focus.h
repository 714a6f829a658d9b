/* The focus: the widget that keys and gamepads work. */
#pragma once

#include "gui/gui.h"

/* NULL if there is none. */
lum_gui_node *lum_gui_focused(const lum_gui *gui);

/* `widget` may be NULL. */
void lum_gui_set_focus(lum_gui *gui, lum_gui_node *widget);

/* After a new tree has been shown in the place of `former`. */
void lum_gui_settle_focus(lum_gui *gui, const lum_gui_tree *former);

/* These move it within its panel, and scroll to it. `way` is 1 or -1. */
void lum_gui_move_focus(lum_gui *gui, lum_gui_axis axis, int way);
void lum_gui_tab_focus(lum_gui *gui, int way);
void lum_gui_page_focus(lum_gui *gui, int way);
