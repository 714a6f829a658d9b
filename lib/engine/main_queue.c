/* Posts commands from any thread, and runs them on the main one. */
#include "engine/main_queue.h"

#include "base/descriptor.h"
#include "base/memory.h"

#include <lumina/log.h>
#include <lumina/trace.h>

#include <stdalign.h>
#include <stdlib.h>

enum {
    MAX_DATA_SIZE = 64 * 1024
};

typedef struct command {
    const char *name;
    lum_job_function *run;
    void *data;
    size_t data_size; /* if more than `small` holds, `data` is a copy on the heap */
    alignas(max_align_t) char small[32];
} command;

lum_status lum_main_queue_init(lum_engine *engine)
{
    engine->commands = lum_queue_create(LUM_QUEUE(.name = "the main thread's commands", .item_size = sizeof(command)));
    return engine->commands ? LUM_OK : lum_error_status();
}

static void release(const command *posted)
{
    if (posted->data_size > sizeof posted->small)
        free(posted->data);
}

lum_status lum_engine_post(lum_engine *engine, const lum_command_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_ERROR_INVALID);
    lum_command_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return LUM_ERROR_INVALID;
    command posted = { .name = own.name ? own.name : "", .run = own.run, .data = own.data, .data_size = own.data_size };
    if (!own.run || (own.data_size && !own.data))
        return lum_fail(LUM_ERROR_INVALID, "command \"%s\" has no %s", posted.name, own.run ? ".data" : ".run");
    if (own.data_size > MAX_DATA_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "command \"%s\" carries %zu bytes; the limit is %d KiB", posted.name,
                        own.data_size, MAX_DATA_SIZE >> 10);

    if (own.data_size > sizeof posted.small && !(posted.data = lum_allocate(1, own.data_size, "a command")))
        return lum_error_status();
    if (own.data_size)
        memcpy(own.data_size > sizeof posted.small ? posted.data : posted.small, own.data, own.data_size);
    const lum_status status = lum_queue_try_push(engine->commands, &posted);
    if (status != LUM_OK)
        release(&posted);
    return status;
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
    lum_queue_pop_all(engine->commands, run_command, engine);
}
