/* Finds the recent changes of a field in a running game, by running its ticks again under a watchpoint. Nothing has to
 * be logged beforehand, and the game is left as it was. For the main thread, between two frames. */
#pragma once

#include "timeline/timeline.h"
#include "timeline/watchpoint.h"

/* Reports each change in the `count` ticks up to the present, the oldest first. It goes back no further than the
 * timeline does, nor past a reload. `*since` gets the tick after which it has looked. */
lum_status lum_field_history(lum_timeline *timeline, const char *path, uint64_t count,
                             void (*report)(void *data, const lum_change *change), void *data, uint64_t *since);
