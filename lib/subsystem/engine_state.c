/* Stops a run, and keeps its exit status. */
#include "subsystem/engine_state.h"

#include "base/paths.h"

#include <lumina/log.h>

void lum_engine_request_exit(lum_engine *engine, int status)
{
    atomic_compare_exchange_strong(&engine->status, &(int){ 0 }, status);
    atomic_store(&engine->quitting, true);
}

bool lum_engine_fail(lum_engine *engine, int status)
{
    if (engine->failure.status == LUM_OK)
        lum_error_keep(&engine->failure, lum_error_status());
    LUM_LOG_ERROR("engine", "%s", lum_error_message());
    lum_engine_request_exit(engine, status);
    return false;
}

void lum_engine_check_output(lum_engine *engine, lum_status status)
{
    if (status == LUM_OK)
        return;
    engine->has_lost_output = true;
    lum_engine_fail(engine, 0);
}

bool lum_engine_is_repeatable(const lum_engine *engine)
{
    return !engine->is_replay && (engine->options.fast || engine->options.audio_out);
}

const char *lum_engine_program(const lum_engine *engine, bool with_folder)
{
    const char *path = engine->argc ? engine->argv[0] : "lumina-run";
    return with_folder ? path : lum_base_name(path);
}
