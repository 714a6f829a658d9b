/* Summarises the zones that the rings still hold as a profile. */
#pragma once

#include <lumina/clock.h>
#include <lumina/status.h>

/* The heading and the footnote have a line alone. Times are in nanoseconds. */
typedef struct lum_profile_row {
    const char *line; /* of the table, without its newline */
    const char *name; /* with no terminator */
    size_t name_length;
    const char *kind;
    uint64_t calls;
    double total, median, p99, worst;
} lum_profile_row;

typedef void lum_profile_visitor(const lum_profile_row *row, void *data);

/* Visits the costliest first. Any thread. */
lum_status lum_profile_recent(lum_time span, lum_profile_visitor *visit, void *data);
