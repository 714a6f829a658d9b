/* The engine as an object, and what a module may ask of it from any thread. */
#include "engine/engine.h"

#include "base/descriptor.h"
#include "base/folder.h"
#include "base/memory.h"
#include "engine/commands.h"
#include "engine/main_queue.h"

#include <lumina/log.h>

#include <stdlib.h>

lum_engine *lum_engine_create(const lum_engine_desc *desc)
{
    lum_engine_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return NULL;
    if (own.flags & ~(uint32_t)LUM_ENGINE_SIGNALS) {
        lum_fail(LUM_ERROR_INVALID, "%s: .flags has an unknown flag", __func__);
        return NULL;
    }
    if (own.argc < 0 || (own.argc && !own.argv)) {
        lum_fail(LUM_ERROR_INVALID, "%s: .argc is %d, which does not go with its .argv", __func__, own.argc);
        return NULL;
    }
    lum_engine *engine = lum_allocate_aligned(sizeof *engine, "the engine");
    if (engine && lum_main_queue_init(engine) == LUM_OK) {
        engine->desc = own;
        lum_console_init(&engine->console, engine, lum_engine_commands);
        return engine;
    }
    free(engine);
    return NULL;
}

void lum_engine_destroy(lum_engine *engine)
{
    if (!engine)
        return;
    for (size_t i = 0; i < LUM_FRAME_ARENAS; i++)
        lum_arenas_free(&engine->arenas[i]);
    lum_vector_free(&engine->arguments);
    lum_vector_free(&engine->saves.preview);
    lum_config_free(&engine->service.first);
    lum_config_free(&engine->service.reread);
    lum_queue_destroy(engine->commands);
    free(engine);
}

lum_scheduler *lum_engine_scheduler(const lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, NULL);
    return engine->scheduler;
}

lum_world *lum_engine_world(const lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, NULL);
    return engine->world;
}

lum_input *lum_engine_input(const lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, NULL);
    return engine->input;
}

size_t lum_engine_argument_count(const lum_engine *engine)
{
    return engine ? LUM_ITEM_COUNT(&engine->arguments, const char *) : 0;
}

const char *lum_engine_argument(const lum_engine *engine, size_t index)
{
    return index < lum_engine_argument_count(engine) ? LUM_ITEMS(&engine->arguments, const char *)[index] : NULL;
}

void lum_engine_quit(lum_engine *engine, int status)
{
    if (!engine)
        return;
    atomic_compare_exchange_strong(&engine->status, &(int){ 0 },
                                   status >= 0 && status <= 255 ? status : LUM_EXIT_FAILURE);
    atomic_store(&engine->quitting, true);
}

const char *lum_engine_program(const lum_engine *engine, bool with_folder)
{
    const char *path = engine->desc.argc ? engine->desc.argv[0] : "lumina-run";
    return with_folder ? path : lum_base_name(path);
}

bool lum_engine_fail(lum_engine *engine, int status)
{
    LUM_LOG_ERROR("engine", "%s", lum_error_message());
    lum_engine_quit(engine, status);
    return false;
}

void lum_engine_set_paused(lum_engine *engine, bool paused)
{
    if (engine)
        atomic_store(&engine->paused, paused);
}

bool lum_engine_paused(const lum_engine *engine)
{
    return engine && atomic_load(&engine->paused);
}

uint64_t lum_engine_frame(const lum_engine *engine)
{
    return engine ? atomic_load(&engine->frame) : 0;
}

void *lum_frame_allocate(lum_engine *engine, size_t size)
{
    LUM_REQUIRE_ARGUMENT(engine, NULL);
    return lum_arenas_allocate(&engine->arenas[atomic_load(&engine->frame) % LUM_FRAME_ARENAS], size, "frame memory");
}
