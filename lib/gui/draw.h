/* Draws the widgets that are shown. */
#pragma once

#include "gui/gui.h"

void lum_gui_draw(lum_gui *gui);
