/* Sizes and places the widgets that are shown. A panel and all in it are in the points of that panel's style. */
#pragma once

#include "gui/gui.h"

/* It does nothing if that has been done. */
void lum_gui_lay_out(lum_gui *gui);

/* Scrolls a list that has been laid out, as far as it goes. Returns whether it has moved. */
bool lum_gui_scroll_to(lum_gui_node *list, float scroll);

/* How many of the window's points there are for one of a node's. */
float lum_gui_scale(const lum_gui *gui, lum_gui_node *node);

float lum_gui_font_size(const lum_gui_node *node);
lum_text_desc lum_gui_text_desc(const lum_gui_node *part);

/* The strip at a list's right that holds its scroll bar, and the thumb of that bar. */
lum_box lum_gui_scroll_bar(const lum_gui_node *list);
lum_box lum_gui_scroll_thumb(const lum_gui_node *list);

static inline lum_box lum_gui_box(const lum_gui_node *node)
{
    return (lum_box){ { node->at[0], node->at[1] }, { node->at[0] + node->size[0], node->at[1] + node->size[1] } };
}

/* Between the sides of an entry and its text. */
static inline float lum_gui_entry_padding(const lum_gui_node *entry)
{
    return lum_gui_font_size(entry) / 4;
}

/* Where a child begins in `room` to spare. */
static inline float lum_gui_aligned(lum_text_align align, float room)
{
    return align == LUM_ALIGN_CENTER ? room / 2 : align == LUM_ALIGN_RIGHT ? room : 0;
}
