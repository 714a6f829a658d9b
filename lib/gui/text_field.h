/* Edits the game's own string, for a text field. */
#pragma once

#include "gui/gui.h"

typedef struct lum_text_field {
    lum_gui *gui;
    const lum_gui_node *node;
    char *text; /* it is terminated within `capacity` */
    size_t capacity;
} lum_text_field;

/* Makes it the editor's field. The caret of a new one is at its end, and that of an old one stays within the text,
 * which the game may have changed. */
void lum_text_field_attach(const lum_text_field *field);

lum_status lum_text_field_edit(const lum_text_field *field, const lum_gui_command *command);
