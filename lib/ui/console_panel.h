/* The overlay's console: a line that is being typed, and what has come of the earlier ones. For the main thread. */
#pragma once

#include "console/console.h"
#include "ui/ui_driver.h"

#include <lumina/control.h>

/* All zeroes is closed. */
typedef struct lum_prompt {
    bool is_open;
    bool skips_text; /* that of the key which has opened it */
    char line[256], previous[256];
    lum_request *request; /* that has yet to be answered */
    lum_vector transcript;
} lum_prompt;

/* Returns whether the event is the prompt's, and so not the game's. */
bool lum_prompt_take(lum_prompt *prompt, lum_console *console, const lum_control_event *event);

/* Adds its panel, if it is open. */
void lum_prompt_show(lum_prompt *prompt, lum_console *console, const lum_toolkit_driver *toolkit);

void lum_prompt_free(lum_prompt *prompt);
