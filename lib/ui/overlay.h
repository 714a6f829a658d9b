/* The overlay's panels: frame times, system costs, the threads, the timeline, the entities and the log. */
#pragma once

#include "ui/timeline_panel.h"

typedef struct lum_overlay lum_overlay;

/* Returns NULL after lum_fail, and destroying accepts it. */
lum_overlay *lum_overlay_create(void);
void lum_overlay_destroy(lum_overlay *overlay);

/* As a frame begins: does what a click in the last one has asked for. */
void lum_overlay_serve(lum_overlay *overlay, lum_engine *engine);

/* While no system runs. */
void lum_overlay_build(lum_overlay *overlay, const lum_toolkit_driver *toolkit, lum_world *world, float dt,
                       bool *shows_console);

/* inspector.c: the contents of a panel that lists the entities, and shows the fields of the `chosen` one. If
 * one of those is clicked, it returns true with its path in `field`. */
bool lum_inspect(const lum_toolkit_driver *toolkit, const lum_world *world, lum_entity *chosen,
                 char field[LUM_MAX_FIELD_PATH]);

/* Describes one leaf of a value, as in "position: 1 2 3". */
void lum_describe_leaf(lum_text *text, const lum_world *world, const lum_leaf *leaf, const char *value);
