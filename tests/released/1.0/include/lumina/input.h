/* The input record: all that reaches a tick from outside. A snapshot and the records after it repeat a run.
 * See lum_input_post(3). */
#ifndef LUMINA_INPUT_H
#define LUMINA_INPUT_H

#include <lumina/world.h>

LUM_BEGIN_DECLS

typedef struct lum_input lum_input;

/* Copies an event into the next tick's record; that tick's systems read it with lum_batch_events. Any thread or job,
 * but not a system in a tick's stage, which has lum_world_emit. Never parks. */
LUM_API lum_status lum_input_post(lum_input *input, lum_component type, const void *event);

/* The rest is for a program without an engine; a module's is lum_engine_input. The world's thread, outside any system.
 * Creating returns NULL on failure, and destroying accepts it. */
LUM_API lum_input *lum_input_create(lum_world *world);
LUM_API void lum_input_destroy(lum_input *input);

/* Closes the record, and gives its bytes, which describe themselves and last until the next call. */
LUM_API lum_status lum_input_take(lum_input *input, const void **record, size_t *size);

/* Hands a record's events to the world, for its next tick. A damaged record is refused whole. */
LUM_API lum_status lum_input_apply(lum_input *input, const void *record, size_t size);

LUM_END_DECLS

#endif
