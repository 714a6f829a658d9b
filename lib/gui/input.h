/* Decides which input is the UI's, and turns that into commands. */
#pragma once

#include "gui/gui.h"

/* The controls' filter: returns true to keep the event from the game. */
bool lum_gui_take_event(void *data, const lum_control_event *event);

/* Keys repeat by themselves, and a gamepad's directions through this. */
void lum_gui_repeat_pad(lum_gui *gui);

/* Does what Enter does to the focused widget. */
void lum_gui_activate(lum_gui *gui, const lum_gui_node *widget);

/* Leaves a command for the next frame. */
void lum_gui_send(lum_gui *gui, lum_gui_command command);
