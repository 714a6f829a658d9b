/* The calls on input records that only the library makes. The first three are for a world that is declared anew. */
#pragma once

#include <lumina/input.h>

/* Turns what has been posted into the start of the next record, which describes itself and so outlasts its types. */
lum_status lum_input_hold(lum_input *input);

/* Whether what is held fits today's types. It leaves those events in the world, whose store is about to be replaced. */
lum_status lum_input_try_held(lum_input *input);

/* Forgets what has been posted and is not held. */
void lum_input_drop(lum_input *input);

/* Posts bytes as events of a type that is only bytes, with zeroes to fill the last. */
lum_status lum_input_post_bytes(lum_input *input, lum_component type, const void *bytes, size_t size);

/* The events of a type that the latest record has brought, until the tick's systems run. NULL if there are none. */
const void *lum_input_applied(const lum_input *input, lum_component type, size_t *count);

/* The name of one of the game's own types that has been posted for the next record, or NULL. */
const char *lum_input_find_posted(lum_input *input);
