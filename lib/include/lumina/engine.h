/* Modules, and the engine that hosts one. See LUM_MODULE(3), lum_engine_post(3) and lum_coroutine_start(3). */
#ifndef LUMINA_ENGINE_H
#define LUMINA_ENGINE_H

#include <lumina/input.h>
#include <lumina/serial.h>

LUM_BEGIN_DECLS

#define LUM_ABI_VERSION 1

/* The functions run on the main thread, and may be NULL. */
typedef struct lum_module {
    uint32_t size;
    uint32_t abi_version;
    const char *name;
    lum_status (*declare)(lum_engine *engine); /* declares types and adds systems */
    lum_status (*start)(lum_engine *engine);   /* fills a new world; not called for one that comes from a save */
    lum_status (*stop)(lum_engine *engine);    /* after the last frame, unless the game failed to begin */
} lum_module;

/* Defines a module's one export: LUM_MODULE(.name = "cube", .declare = declare, .start = start); */
#define LUM_MODULE(...)                               \
    LUM_BEGIN_DECLS                                   \
    extern LUM_API const lum_module lum_module_entry; \
    LUM_END_DECLS                                     \
    const lum_module lum_module_entry = { .size = sizeof(lum_module), .abi_version = LUM_ABI_VERSION, __VA_ARGS__ }

/* The engine's parts, which last from `declare` until every job has ended. Any thread. */
LUM_API lum_scheduler *lum_engine_scheduler(const lum_engine *engine);
LUM_API lum_world *lum_engine_world(const lum_engine *engine);
LUM_API lum_input *lum_engine_input(const lum_engine *engine);

/* The words after the module on the command line, from index 0; NULL past the last. Any thread. */
LUM_API const char *lum_engine_argument(const lum_engine *engine, size_t index);
LUM_API size_t lum_engine_argument_count(const lum_engine *engine);

/* Stops after the current tick. The first status that is not 0 becomes the exit status; one outside 0 to 255 is 1. Any
 * thread, and a signal handler. */
LUM_API void lum_engine_quit(lum_engine *engine, int status);

/* While the engine is paused its frames go on, without ticks. Any thread. */
LUM_API void lum_engine_set_paused(lum_engine *engine, bool paused);
LUM_API bool lum_engine_paused(const lum_engine *engine);

/* The number of the current frame, from 1; 0 before the first. Any thread. */
LUM_API uint64_t lum_engine_frame(const lum_engine *engine);

/* Has the main thread run a command, once, at the next FRAME_START or as the engine stops, after those that were posted
 * before it. Any thread; never parks. */
LUM_API lum_status lum_engine_post(lum_engine *engine, const lum_command_desc *desc);

/* Scratch memory, not cleared and aligned to 16 bytes, that lasts to the end of the frame. Returns NULL on failure. Any
 * thread; never parks. */
LUM_API void *lum_frame_allocate(lum_engine *engine, size_t size);

/* printf into that memory. Returns NULL on failure. */
LUM_API const char *lum_frame_format(lum_engine *engine, const char *format, ...) LUM_PRINTF(2, 3);

typedef struct lum_coroutine_desc {
    size_t size;
    const char *name; /* it must live until the coroutine ends */
    lum_job_function *run;
    void *data;
    lum_counter *counter; /* counts it and receives its failure; without one, a failure is logged */
    size_t stack_size;
} lum_coroutine_desc;

#define LUM_COROUTINE(...) LUM_DESC(lum_coroutine_desc, __VA_ARGS__)

/* A coroutine runs on the main thread, in FRAME_START, from the next one on. It may make any call that waits, and is
 * cancelled when the engine stops. The main thread. */
LUM_API lum_status lum_coroutine_start(lum_engine *engine, const lum_coroutine_desc *desc);

/* They return at the first FRAME_START after that, or with LUM_ERROR_CANCELLED as the engine stops. Coroutines only. */
LUM_API lum_status lum_coroutine_wait_frame(lum_engine *engine);
LUM_API lum_status lum_coroutine_wait_ticks(lum_engine *engine, uint64_t ticks);

typedef enum lum_engine_flags {
    LUM_ENGINE_SIGNALS = 1 << 0, /* while it runs, it handles SIGINT, SIGTERM and SIGHUP as lumina-run(1) does */
} lum_engine_flags;

/* Hosting, for lumina-run and for a game with a main of its own. See lum_engine_create(3). */
typedef struct lum_engine_desc {
    size_t size;
    int argc;
    char *const *argv;        /* as main got them, with the options of lumina-run(1); they must outlive the engine */
    const lum_module *module; /* if NULL, the first word that is no option names one to load */
    uint32_t flags;           /* lum_engine_flags */
} lum_engine_desc;

#define LUM_ENGINE(...) LUM_DESC(lum_engine_desc, __VA_ARGS__)

/* Returns NULL on failure, and destroying accepts it. */
LUM_API lum_engine *lum_engine_create(const lum_engine_desc *desc);
LUM_API void lum_engine_destroy(lum_engine *engine);

/* Does all that the command line asks, with the caller as the main thread, and returns the exit status, having said on
 * stderr what went wrong. Once for each engine, and one at a time in a process. */
LUM_API int lum_engine_run(lum_engine *engine);

/* The same in steps, for a test, which may look at the world between them. The run is headless unless --offscreen is
 * given, and does not wait for the clock. See lum_engine_step(3). The thread that starts it is the main thread.
 *
 * lum_engine_start reads the command line, and calls the module's `declare` and `start`. After a failure it has
 * stopped again. */
LUM_API lum_status lum_engine_start(lum_engine *engine);

/* Runs that many frames, each with one tick unless the game is paused. It ends early with LUM_ERROR_FAILED if a system
 * fails, and with LUM_ERROR_CLOSED if the game has quit. */
LUM_API lum_status lum_engine_step(lum_engine *engine, uint64_t ticks);

/* Ends the run as lum_engine_run would, and returns the exit status. lum_engine_destroy does it if need be. */
LUM_API int lum_engine_stop(lum_engine *engine);

LUM_END_DECLS

#endif
