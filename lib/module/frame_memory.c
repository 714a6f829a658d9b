/* Allocates frame memory from two arenas. They take turns, so that a pointer kept for a frame too long meets poison
 * under ASan. */
#include "module/frame_memory.h"

#include "base/arena.h"
#include "base/sized_struct.h"
#include "subsystem/engine_state.h"

#include <lumina/engine.h>

enum {
    ARENAS = 2
};

typedef struct frame_memory {
    const lum_engine *engine;
    lum_arenas arenas[ARENAS];
} frame_memory;

void *lum_frame_allocate(lum_engine *engine, size_t size)
{
    LUM_REQUIRE_ARGUMENT(engine, NULL);
    frame_memory *memory = lum_subsystem_state(engine, &lum_frame_memory_subsystem);
    return lum_arenas_allocate(&memory->arenas[atomic_load(&engine->frame) % ARENAS], size, "frame memory");
}

static lum_status init(void *memory, lum_engine *engine)
{
    ((frame_memory *)memory)->engine = engine;
    return LUM_OK;
}

static void free_arenas(void *memory)
{
    for (size_t i = 0; i < ARENAS; i++)
        lum_arenas_free(&((frame_memory *)memory)->arenas[i]);
}

static void begin_frame(void *state)
{
    frame_memory *memory = state;
    lum_arenas_recycle(&memory->arenas[(atomic_load(&memory->engine->frame) - 1) % ARENAS]);
}

const lum_subsystem lum_frame_memory_subsystem = {
    .name = "frame memory",
    .size = sizeof(frame_memory),
    .init = init,
    .free = free_arenas,
    .begin_frame = begin_frame,
};
