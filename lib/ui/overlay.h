/* The overlay's panels: frame times, system costs, a timeline of the threads, the entities and the log. */
#pragma once

#include "ui/ui_driver.h"
#include "world/world.h"

typedef struct lum_overlay lum_overlay;

/* Returns NULL after lum_fail. It goes back through free(). */
lum_overlay *lum_overlay_create(void);

/* While no system runs. */
void lum_overlay_build(lum_overlay *overlay, const lum_toolkit_driver *toolkit, lum_world *world, float dt,
                       bool *shows_console);

/* inspector.c: the contents of a panel that lists the entities, and shows the fields of the `chosen` one. */
void lum_inspect(const lum_toolkit_driver *toolkit, const lum_world *world, lum_entity *chosen);

/* Describes one leaf of a value, as in "position: 1 2 3". */
void lum_describe_leaf(lum_text *text, const lum_world *world, const lum_leaf *leaf, const char *value);
