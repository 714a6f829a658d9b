/* Watches one field, and tells each change together with what has made it. */
#pragma once

#include "base/value_parser.h"
#include "timeline/field_path.h"
#include "world/observer.h"

enum {
    LUM_VALUE_TEXT_SIZE = 2048,
    LUM_ELEMENT_TEXT_SIZE = 48,
};

typedef struct lum_change {
    uint64_t tick;
    char writer[LUM_CAUSE_TEXT_SIZE];
    char element[LUM_ELEMENT_TEXT_SIZE]; /* of a long array, as in "[7]"; otherwise empty */
    char from[LUM_VALUE_TEXT_SIZE], to[LUM_VALUE_TEXT_SIZE];
} lum_change;

/* Appends such as: tick 412 system "steer" 1.5 -> nan */
void lum_change_describe(const lum_change *change, lum_text *text);

typedef struct lum_watchpoint {
    lum_world *world;
    lum_field_path path;
    void (*report)(void *data, const lum_change *change);
    void *data;

    bool is_armed;   /* the first look only takes the value */
    bool is_present; /* at the last look */
    bool has_been_present;
    lum_vector value;      /* at the last look */
    lum_cause first_cause; /* of a change that waits for its entity's lasting handle; otherwise without a name */

    /* While the field has never been present: the nearest name that any entity has had, as of that version. */
    lum_guess nearest;
    uint64_t names_version;
} lum_watchpoint;

/* Fill in the first four fields, and zero the rest. Free `value` afterward. */
lum_status lum_watchpoint_prepare(lum_watchpoint *watchpoint);

/* For an observer to call. */
void lum_watchpoint_look(lum_watchpoint *watchpoint, const lum_cause *cause);

/* Fails with the reason why the field has never been present. */
lum_status lum_watchpoint_explain_absence(lum_watchpoint *watchpoint);

static inline const char *lum_watchpoint_value(const lum_watchpoint *watchpoint)
{
    return watchpoint->is_present ? watchpoint->value.bytes : NULL;
}
