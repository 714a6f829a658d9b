/* Leads from an engine to its parts. A lower layer declares the one that its public calls need, since it cannot see
 * into the engine. */
#include "engine/engine.h"

static void *require_running(const lum_engine *engine, void *part, const char *function)
{
    if (!part)
        lum_fail(LUM_ERROR_INVALID, "%s: the engine is %s", function, engine ? "not running" : "NULL");
    return part;
}

lum_assets *lum_engine_assets(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine ? engine->assets : NULL, function);
}

lum_physics *lum_engine_physics(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine ? engine->physics : NULL, function);
}

lum_controls *lum_engine_controls(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine ? engine->controls : NULL, function);
}

lum_audio *lum_engine_audio(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine ? engine->audio : NULL, function);
}

lum_render *lum_engine_render(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine ? engine->render : NULL, function);
}

lum_ui *lum_engine_ui(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine ? engine->ui : NULL, function);
}

lum_net *lum_engine_net(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine ? engine->net : NULL, function);
}

lum_console *lum_engine_console(const lum_engine *engine, const char *function)
{
    return require_running(engine, engine && engine->net ? (void *)&engine->console : NULL, function);
}
