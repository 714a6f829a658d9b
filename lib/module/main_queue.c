/* Posts commands from any thread, and runs them on the main one. */
#include "module/main_queue.h"

#include "base/memory.h"
#include "base/sized_struct.h"

#include <lumina/engine.h>
#include <lumina/log.h>
#include <lumina/trace.h>

#include <stdalign.h>
#include <stdlib.h>

typedef struct command {
    const char *name;
    lum_job_function *run;
    void *data;
    size_t data_size; /* if more than `small` holds, `data` is a copy on the heap */
    alignas(max_align_t) char small[32];
} command;

static void release(const command *posted)
{
    if (posted->data_size > sizeof posted->small)
        free(posted->data);
}

static lum_status apply_post(lum_engine *engine, const lum_effect *effect)
{
    const lum_command_desc own = lum_effect_command(effect);
    command posted = { .name = own.name ? own.name : "", .run = own.run, .data = own.data, .data_size = own.data_size };
    if (own.data_size > sizeof posted.small && !(posted.data = lum_allocate(1, own.data_size, "a command")))
        return lum_error_status();
    if (own.data_size)
        memcpy(own.data_size > sizeof posted.small ? posted.data : posted.small, own.data, own.data_size);
    const lum_status status = lum_queue_try_push(lum_main_queue_of(engine)->commands, &posted);
    if (status != LUM_OK)
        release(&posted);
    return status;
}

lum_status lum_engine_post(lum_engine *engine, const lum_command_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_ERROR_INVALID);
    return lum_effect_emit_command(engine, apply_post, desc);
}

static void run_command(void *data, void *item)
{
    lum_engine *engine = data;
    command posted;
    memcpy(&posted, item, sizeof posted);
    const uint32_t serial = lum_error_serial();
    const lum_zone zone = lum_zone_begin(*posted.name ? posted.name : "command");
    engine->world->command = posted.name;
    const lum_status status =
        posted.run(posted.data_size && posted.data_size <= sizeof posted.small ? posted.small : posted.data);
    engine->world->command = NULL;
    lum_zone_end(zone);
    if (status != LUM_OK)
        LUM_LOG_ERROR("engine", "command \"%s\" failed: %s", posted.name, lum_error_since(serial, status));
    release(&posted);
}

void lum_main_queue_run(lum_engine *engine)
{
    lum_queue_pop_all(lum_main_queue_of(engine)->commands, run_command, engine);
}

static lum_status init(void *state, lum_engine *engine)
{
    lum_main_queue *queue = state;
    queue->engine = engine;
    queue->commands = lum_queue_create(LUM_QUEUE(.name = "the main thread's commands", .item_size = sizeof(command)));
    return queue->commands ? LUM_OK : lum_error_status();
}

static void free_queue(void *queue)
{
    lum_queue_destroy(((lum_main_queue *)queue)->commands);
}

static void begin_frame(void *queue)
{
    lum_engine *engine = ((lum_main_queue *)queue)->engine;
    atomic_store(&engine->activity, "stage FRAME_START, a posted command");
    lum_main_queue_run(engine);
    atomic_store(&engine->activity, NULL);
}

const lum_subsystem lum_main_queue_subsystem = {
    .name = "the main thread's commands",
    .size = sizeof(lum_main_queue),
    .init = init,
    .free = free_queue,
    .begin_frame = begin_frame,
};
