/* Allocates frame memory from two arenas. They take turns, so that a pointer kept for a frame too long meets poison
 * under ASan. */
#include "module/frame_memory.h"

#include "base/arena.h"
#include "base/sized_struct.h"
#include "subsystem/engine_state.h"

#include <lumina/engine.h>

#include <stdarg.h>
#include <stdio.h>

enum {
    ARENAS = 2
};

typedef struct frame_memory {
    _Atomic size_t turn;
    lum_arenas arenas[ARENAS];
} frame_memory;

void *lum_frame_allocate(lum_engine *engine, size_t size)
{
    LUM_REQUIRE_ARGUMENT(engine, NULL);
    frame_memory *memory = lum_subsystem_state(engine, &lum_frame_memory_subsystem);
    return lum_arenas_allocate(&memory->arenas[atomic_load(&memory->turn) % ARENAS], size, "frame memory");
}

const char *lum_frame_format(lum_engine *engine, const char *format, ...)
{
    LUM_REQUIRE_ARGUMENT(format, NULL);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0) {
        lum_fail(LUM_ERROR_INVALID, "%s cannot format its text", __func__);
        return NULL;
    }
    char *text = lum_frame_allocate(engine, (size_t)length + 1);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

static void free_arenas(void *memory)
{
    for (size_t i = 0; i < ARENAS; i++)
        lum_arenas_free(&((frame_memory *)memory)->arenas[i]);
}

static void begin_frame(void *state)
{
    frame_memory *memory = state;
    lum_arenas_recycle(&memory->arenas[atomic_fetch_add(&memory->turn, 1) % ARENAS]);
}

void lum_frame_memory_recycle(lum_engine *engine)
{
    begin_frame(lum_subsystem_state(engine, &lum_frame_memory_subsystem));
}

const lum_subsystem lum_frame_memory_subsystem = {
    .name = "frame memory",
    .size = sizeof(frame_memory),
    .free = free_arenas,
    .begin_frame = begin_frame,
};
