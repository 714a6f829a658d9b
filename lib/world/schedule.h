/* Systems, and the order in which they run.
 *
 * A stage's systems fall into groups. A system joins the first group after every earlier system that it conflicts
 * with. This follows from the declarations alone, so nothing that happens to entities can change the order. */
#pragma once

#include "base/log_throttle.h"
#include "world/defer.h"
#include "world/table.h"

#include <lumina/system.h>

#include <stdio.h>

enum {
    LUM_MAX_SYSTEMS = 1024,
    LUM_STAGE_COUNT = LUM_STAGE_FRAME_END + 1,
};

typedef enum lum_access {
    LUM_ACCESS_READ = 1 << 0,
    LUM_ACCESS_WRITE = 1 << 1,
    LUM_ACCESS_OTHERS = 1 << 2,
} lum_access;

typedef struct lum_id_list {
    uint16_t count;
    uint16_t ids[5 * LUM_MAX_TERMS];
} lum_id_list;

/* Some rows of one table, for one call of a system; or with no table, its one call. */
typedef struct lum_batch_range {
    lum_table *table;
    uint32_t first, count;
    lum_outbox outbox;
} lum_batch_range;

struct lum_system {
    char name[LUM_MAX_NAME_LENGTH + 1];
    uint64_t name_hash;
    lum_status (*run)(lum_batch *batch);
    void *data;
    lum_stage stage;
    bool on_main, unsplit, has_query;
    bool is_servers, is_predicted, is_repeated; /* see prediction.h */
    bool is_the_hosts;                          /* it was there before the module, and outlasts a reload */
    uint32_t batch_size;                        /* or 0 */
    uint8_t access[LUM_MAX_TYPES];              /* lum_access, by type */
    lum_id_list accessed, required, excluded, watched;

    /* From here on, it is not part of the declaration. */
    uint32_t group;
    lum_system *next_added, *next_to_run; /* in its stage */
    uint64_t last_run;                    /* by the store's clock */
    uint64_t rewound_since;        /* in a frame's stage: the version before a rewind that it has yet to see, or 0 */
    lum_vector tables;             /* of pointers: those that match */
    uint64_t tables_seen;          /* how many the store had made when that was found, or 0 */
    lum_vector pieces;             /* of its latest run */
    size_t first_task, task_count; /* within its group */
    double cost;                   /* the first of a group: nanoseconds for each entity, or 0 if unknown */

    _Atomic uint32_t running LUM_CACHE_ALIGNED; /* for hang reports */
    atomic_bool has_outgoing;                   /* some piece's outbox is not empty */
    atomic_bool has_overlooked;                 /* a failure, and the log has said so */
    lum_throttle complaints;
    bool is_query; /* it lasts for one run, so its complaints count with those of the world's other queries */
};

/* One call of a system. */
struct lum_system_call {
    lum_batch batch;
    lum_system *system;
    lum_batch_range *piece;
    bool reported; /* a failure of this call is in the log */
};

typedef enum lum_run_mode {
    LUM_RUN_ALL,
    LUM_RUN_AS_CLIENT,
    LUM_RUN_REPEAT,
} lum_run_mode;

typedef struct lum_schedule {
    struct {
        lum_system *first_added, *first_to_run;
    } stages[LUM_STAGE_COUNT];
    size_t count;
    _Atomic int running; /* the stage + 1, or 0 */
    float dt;            /* for that stage's batches; otherwise 0 */
    double step;         /* the tick's scaled seconds */

    /* For one tick: this system, and all that follow it, are left out. */
    const lum_system *halt_before;
    bool is_halted;

    /* For one tick; see prediction.h. */
    lum_run_mode mode;
    const bool *is_replicated; /* by type */
} lum_schedule;

/* In the order of a frame. */
extern const lum_stage lum_stage_order[LUM_STAGE_COUNT];

const char *lum_stage_name(lum_stage stage);

static inline bool lum_stage_is_of_tick(lum_stage stage)
{
    return stage != LUM_STAGE_FRAME_START && stage < LUM_STAGE_RENDER;
}

/* Fills a zeroed system from a descriptor that has been through lum_descriptor_read. */
lum_status lum_system_init(lum_system *system, const lum_world *world, const lum_system_desc *desc);

/* Counts the caller's error message as a failure of `system`, and logs it unless that has just been done. */
void lum_system_report(lum_world *world, lum_system *system);

lum_system *lum_schedule_find(const lum_schedule *schedule, const char *name);
void lum_schedule_print(const lum_world *world, FILE *file);
lum_status lum_schedule_copy_built_in(lum_schedule *copy, const lum_schedule *schedule);
void lum_schedule_free(lum_schedule *schedule);

/* Goes through every system of every stage. */
#define LUM_FOR_EACH_SYSTEM(system, schedule)                                                  \
    for (size_t system##_stage = 0; system##_stage < LUM_STAGE_COUNT; system##_stage++)        \
        for (lum_system * (system) = (schedule)->stages[system##_stage].first_added; (system); \
             (system) = (system)->next_added)
