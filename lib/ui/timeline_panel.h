/* The overlay's panels for the timeline, and for the history of the field that has been clicked. For the main thread.
 */
#pragma once

#include "timeline/field_path.h"
#include "timeline/timeline.h"
#include "ui/ui_driver.h"

/* All zeroes is the start. */
typedef struct lum_timeline_panel {
    bool has_mark;
    uint64_t mark; /* where a loop is to begin */
    char refusal[LUM_MESSAGE_SIZE];

    char field[LUM_MAX_FIELD_PATH]; /* whose history is shown, or empty */
    bool is_field_new;
    lum_vector history;
    size_t line_count;
} lum_timeline_panel;

void lum_timeline_panel_show(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline);

/* Finds the history of a field that has been clicked. That runs ticks, so it waits for the start of a frame. */
void lum_timeline_panel_serve(lum_timeline_panel *panel, lum_timeline *timeline);
