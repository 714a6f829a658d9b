/* What a module may ask of its engine from any thread: its parts, its arguments, quitting and pausing. */
#include "base/sized_struct.h"
#include "module/lifecycle.h"
#include "world/access_check.h"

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

static size_t count_arguments(const lum_engine *engine, const char *function)
{
    if (!engine)
        return 0;
    const lum_caller caller = { engine->world, engine->is_match ? lum_caller_visit(engine->world) : NULL, function };
    if (engine->is_match && (caller.visit || lum_caller_is_owner(engine->world)) && engine->world->in_tick) {
        lum_caller_refuse(
            &caller, "calls %s in a tick of a match, whose peers have other arguments; read them in start", function);
        return 0;
    }
    return LUM_ITEM_COUNT(&lum_module_of(engine)->arguments, const char *);
}

size_t lum_engine_argument_count(const lum_engine *engine)
{
    return count_arguments(engine, __func__);
}

const char *lum_engine_argument(const lum_engine *engine, size_t index)
{
    return index < count_arguments(engine, __func__) ? LUM_ITEMS(&lum_module_of(engine)->arguments, const char *)[index]
                                                     : NULL;
}

void lum_engine_quit(lum_engine *engine, int status)
{
    if (engine)
        lum_effect_emit_exit(engine, status >= 0 && status <= 255 ? status : LUM_EXIT_FAILURE);
}

static lum_status apply_pause(lum_engine *engine, const lum_effect *effect)
{
    atomic_store(&engine->paused, *(const bool *)effect->arguments);
    return LUM_OK;
}

void lum_engine_set_paused(lum_engine *engine, bool paused)
{
    if (engine)
        lum_effect_emit(engine, &(lum_effect){ apply_pause, LUM_EFFECT_ARGUMENTS(paused) });
}

bool lum_engine_paused(const lum_engine *engine)
{
    return engine && atomic_load(&engine->paused);
}

uint64_t lum_engine_frame(const lum_engine *engine)
{
    return engine ? atomic_load(&engine->frame) : 0;
}
