/* The world, which holds all of a game's state. See lumina-world(7) and lum_world_create(3).
 *
 * A world belongs to the thread that created it, which under lumina-run is the main thread. That thread's own code, its
 * coroutines and its main-thread systems may make any call. Other systems have the access that they declare, and a
 * plain job has none. A call from the wrong place fails, and changes nothing. */
#ifndef LUMINA_WORLD_H
#define LUMINA_WORLD_H

#include <lumina/component.h>
#include <lumina/random.h>
#include <lumina/scheduler.h>

LUM_BEGIN_DECLS

typedef enum lum_world_flags {
    LUM_WORLD_VALIDATE = 1 << 0, /* make the costly checks, and run systems one at a time */
} lum_world_flags;

typedef struct lum_world_desc {
    size_t size;
    lum_scheduler *scheduler; /* without one, every system runs on the world's thread */
    uint64_t seed;
    double tick_rate; /* in hertz, from 0.01 to 10,000; default 60 */
    uint32_t flags;   /* lum_world_flags */
} lum_world_desc;

#define LUM_WORLD(...) LUM_DESC(lum_world_desc, __VA_ARGS__)

/* For a program without an engine; a module's world is lum_engine_world. `desc` may be NULL. Returns NULL on failure.
 */
LUM_API lum_world *lum_world_create(const lum_world_desc *desc);
LUM_API void lum_world_destroy(lum_world *world);

/* The world for what belongs to this machine, such as a camera or a menu. It is saved with `world` and destroyed with
 * it, but never hashed or rewound. This is for any thread; the result is for the main thread, outside ticks. See
 * lum_world_local(3). */
LUM_API lum_world *lum_world_local(lum_world *world);

/* Runs the stages of one tick, and fails if a system did; the others have still run. Outside any system. May park. */
LUM_API lum_status lum_world_step(lum_world *world);

/* The number of the tick that is running, from 1, or else of the last one. Any thread. */
LUM_API uint64_t lum_world_tick(const lum_world *world);

/* A hash of all described state, which is the same with any number of workers. Outside any system. */
LUM_API lum_status lum_world_hash(lum_world *world, uint64_t *hash);

/* From the next tick on, a batch's `dt` is multiplied by `scale`, from 0 to 1,000. Deferred in a system. */
LUM_API lum_status lum_world_set_time_scale(lum_world *world, double scale);
LUM_API double lum_world_time_scale(lum_world *world);

/* At the end of the tick, destroys every entity without LUM_PERSISTENT, and emits LUM_LEVEL_BEGUN. */
LUM_API lum_status lum_world_change_level(lum_world *world, uint64_t level);

typedef struct lum_level_begun {
    uint64_t level;
    uint64_t reserved;
} lum_level_begun;

#define LUM_LEVEL_BEGUN LUM_HANDLE_(lum_component, 7)

/* A stream that depends on the seed, the tick and `purpose` alone. Any thread. Systems use lum_batch_random. */
LUM_API lum_random lum_world_random(const lum_world *world, uint64_t purpose);

/* The world's one value of a singleton, or NULL on failure. A system declares it in .reads or .writes. */
LUM_API const void *lum_singleton_read(lum_world *world, lum_component singleton);
LUM_API void *lum_singleton_write(lum_world *world, lum_component singleton);

/* Copies an event, for each system that reads its type to see once, on its next run. A system declares the type in
 * .writes. From elsewhere than `start` or a tick, use lum_input_post. */
LUM_API lum_status lum_world_emit(lum_world *world, lum_component type, const void *event);

LUM_END_DECLS

#endif
