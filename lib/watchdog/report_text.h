/* How a report writes times, places and stacks. Nothing here allocates or locks. */
#pragma once

#include "base/text.h"
#include "watchdog/process_dump.h"

/* For strings and integers, which the C library formats without a lock or the locale. */
void lum_print(lum_text *text, const char *format, ...) LUM_PRINTF(2, 3);

void lum_print_escaped(lum_text *text, const char *string);
void lum_print_heading(lum_text *text, const char *title);

/* Such as "8.0 s" or "35 ms". */
void lum_print_span(lum_text *text, lum_time span);

void lum_print_build_id(lum_text *text, const lum_object *object);

/* Its label, and for an unnamed job its function. */
void lum_print_actor(lum_text *text, const lum_actor *actor);

/* The function of the runtime that the actor has called and is still in, or NULL. */
const char *lum_runtime_call(const lum_actor *actor);

/* One line: the actor's innermost function that is not the runtime's, and the caller of that. */
void lum_print_call_site(lum_text *text, const lum_actor *actor);

/* With `brief`, the runtime's frames at either end are left out, but for the call that the program made. */
void lum_print_stack(lum_text *text, const lum_stack *stack, bool brief);
