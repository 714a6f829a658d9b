/* Systems: functions that run in a stage, over the entities that match their query. See lum_system_add(3). */
#ifndef LUMINA_SYSTEM_H
#define LUMINA_SYSTEM_H

#include <lumina/world.h>

LUM_BEGIN_DECLS

typedef enum lum_stage {
    LUM_STAGE_UPDATE = 0,
    LUM_STAGE_FRAME_START = 1,
    LUM_STAGE_PHYSICS = 2, /* a tick runs PHYSICS, UPDATE, ANIMATION, AI, AUDIO and LIFECYCLE */
    LUM_STAGE_ANIMATION = 3,
    LUM_STAGE_AI = 4,
    LUM_STAGE_AUDIO = 5,
    LUM_STAGE_LIFECYCLE = 6,
    LUM_STAGE_RENDER = 7, /* a frame runs FRAME_START, any number of ticks, RENDER and FRAME_END */
    LUM_STAGE_FRAME_END = 8,
} lum_stage;

/* One call's share of a system's entities. It lasts until the call returns, and belongs to that call alone. */
typedef struct lum_batch {
    size_t size;
    size_t count; /* 0 only for a system whose query names no component, which is called once */
    const lum_entity *entities;
    lum_world *world;
    lum_engine *engine; /* NULL in a world without one */
    void *data;         /* the system's */
    uint64_t tick;
    double time; /* scaled seconds, to the end of this tick */
    float dt;    /* scaled seconds a tick; in the stages of a frame, real seconds since the last frame */
} lum_batch;

/* Which entities a predicted system visits on a client follows from these two. See lum_net_replicate(3). */
#define LUM_REPLICA LUM_HANDLE_(lum_component, 66)   /* lum_replica: a client has this entity from its server */
#define LUM_PREDICTED LUM_HANDLE_(lum_component, 74) /* a tag, read only: this client predicts the replica */

typedef enum lum_system_flags {
    LUM_SYSTEM_MAIN_THREAD = 1 << 0, /* runs alone, on the world's thread, and may touch the whole world */
    LUM_SYSTEM_UNSPLIT = 1 << 1,     /* its batches run one after another, in order */

    /* These two count only on a client of a game that has called lum_replication_declare. */
    LUM_SYSTEM_SERVER = 1 << 2,    /* it does not run there */
    LUM_SYSTEM_PREDICTED = 1 << 3, /* of the replicas it visits only the player's own, again on a correction */
} lum_system_flags;

enum {
    LUM_MAX_TERMS = 16
};

typedef struct lum_system_desc {
    size_t size;
    const char *name; /* copied; unique in the world */
    lum_status (*run)(lum_batch *batch);
    void *data;
    lum_stage stage;
    uint32_t flags;    /* lum_system_flags */
    size_t batch_size; /* the most entities in a batch; by default from 256 to 4,096, by how many there are */

    /* Components in the first three are required. The first two also take singletons, events and buffer types. */
    lum_component reads[LUM_MAX_TERMS];
    lum_component writes[LUM_MAX_TERMS];
    lum_component with[LUM_MAX_TERMS]; /* without touching their values */
    lum_component without[LUM_MAX_TERMS];
    lum_component optional[LUM_MAX_TERMS];     /* read where present, or written if also in .writes */
    lum_component reads_others[LUM_MAX_TERMS]; /* of any entity; this does not narrow the query */
    lum_component changed[LUM_MAX_TERMS];      /* read; skips batches in which none has changed since its last run */

    /* The text of LUM_SYSTEM's arguments, or NULL. It tells a variable that is still zero from the end of a list. */
    const char *source;
} lum_system_desc;

/* The second macro gets the arguments expanded, so that its text has each element of a list in its true place. */
#define LUM_SYSTEM(...) LUM_SYSTEM_(__VA_ARGS__)
#ifdef __cplusplus
extern "C++" constexpr const lum_system_desc *lum_system_with_source_(lum_system_desc &&desc, const char *source)
{
    desc.source = source;
    return &desc;
}
#define LUM_SYSTEM_(...) \
    (lum_system_with_source_(lum_system_desc{ .size = sizeof(lum_system_desc), __VA_ARGS__ }, #__VA_ARGS__))
#else
#define LUM_SYSTEM_(...) \
    (&(const lum_system_desc){ .source = __extension__ #__VA_ARGS__, .size = sizeof(lum_system_desc), __VA_ARGS__ })
#endif

/* Systems of one stage run at once unless one writes what the other uses, and then in the order in which they were
 * added. The world's thread, outside any system. */
LUM_API lum_status lum_system_add(lum_world *world, const lum_system_desc *desc);

/* A query: runs a system once, now, on the caller, without adding it, and stops at its first failure. It needs no name.
 * Deferred changes are made when it ends. The world's thread; calls may nest. */
LUM_API lum_status lum_system_run(lum_world *world, const lum_system_desc *desc);

/* The batch's `count` values of a component. NULL for an optional one that these entities lack; and NULL for one that
 * the system has not declared, which is logged and counts as the system's failure. */
LUM_API const void *lum_batch_read(lum_batch *batch, lum_component component);
LUM_API void *lum_batch_write(lum_batch *batch, lum_component component);

/* The events of a type in .reads that have been emitted since the system's last run, in order. Each batch sees all. */
LUM_API const void *lum_batch_events(lum_batch *batch, lum_component type, size_t *count);

/* A stream that depends on the seed, the tick, the system's name and `entity` alone. */
LUM_API lum_random lum_batch_random(const lum_batch *batch, lum_entity entity);

LUM_END_DECLS

#endif
