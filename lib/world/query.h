/* Cutting a system's entities into batches, and calling it on one. Where the cuts fall depends on the tables' sizes
 * alone, never on the number of workers. */
#pragma once

#include "world/world.h"

typedef struct lum_cursor {
    const lum_system *system;
    lum_table *const *tables;
    size_t table_count;
    size_t place; /* in `tables` */
    uint32_t row;
    lum_run_mode mode;
} lum_cursor;

bool lum_query_matches(const lum_system *system, const lum_table *table);

/* Begins a pass. A system that has been added keeps a list of its tables, so that it need not test them all. */
lum_cursor lum_query_begin(const lum_world *world, lum_system *system, bool keep_list);

/* Gives the next piece, with an empty outbox, or returns false. */
bool lum_query_next(lum_cursor *cursor, lum_batch_range *piece);

/* Calls the system on the owner's stack, for every piece, and then applies what it has deferred unless an outer query
 * is under way. An `added` system's failures are reported; otherwise the first ends the query, and is returned. */
lum_status lum_query_run_here(lum_world *world, lum_system *system, bool added);

/* Calls the system for one piece, as a job of its own on the caller's stack. */
void lum_query_visit_apart(lum_world *world, lum_system *system, lum_batch_range *piece);
