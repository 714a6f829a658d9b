/* Loads an engine's module, gives it its arguments, and calls its functions. */
#include "module/lifecycle.h"

#include "log/sink.h"
#include "watchdog/user_reporters.h"

#include <lumina/log.h>

lum_registrations lum_registrations_now(void)
{
    return (lum_registrations){ lum_sinks_added(), lum_reporters_added() };
}

static lum_status load(lum_running_module *module, lum_options *options)
{
    lum_module_watch *watch = &module->watch;
    watch->name = *options->operands++;
    options->operand_count--;
    if (lum_module_locate(watch->path, watch->name) != LUM_OK)
        return lum_error_status();
    return lum_module_load_copy(watch, &module->entry, &watch->copy);
}

lum_status lum_module_take(lum_engine *engine, const lum_module *own)
{
    lum_running_module *module = lum_module_of(engine);
    const lum_status status =
        own ? lum_module_read(&module->entry, own, lum_engine_program(engine, false)) : load(module, &engine->options);
    if (status != LUM_OK)
        return status;
    engine->name = module->entry.name;
    engine->module_path = module->watch.path;
    engine->module_code = lum_module_code(&module->entry);
    return LUM_OK;
}

lum_status lum_module_set_arguments(lum_engine *engine, const lum_preface *saved)
{
    lum_vector *origin = &engine->world->origin;
    lum_writer writer = { .bytes = origin };
    if (saved->origin_size && !engine->options.operand_count)
        lum_put(&writer, saved->origin, saved->origin_size);
    else
        lum_put_string(&writer, engine->name);
    for (size_t i = 0; i < engine->options.operand_count; i++)
        lum_put_string(&writer, engine->options.operands[i]);
    if (writer.failed)
        return lum_error_status();

    for (size_t at = strlen(origin->bytes) + 1; at < origin->length; at += strlen(origin->bytes + at) + 1) {
        const char **argument = LUM_PUSH(&lum_module_of(engine)->arguments, const char *, "the module's arguments");
        if (!argument)
            return lum_error_status();
        *argument = origin->bytes + at;
    }
    return LUM_OK;
}

static lum_status call(lum_engine *engine, lum_status (*function)(lum_engine *), const char *activity)
{
    const uint32_t serial = lum_error_serial();
    atomic_store(&engine->activity, activity);
    const lum_status status = function ? function(engine) : LUM_OK;
    atomic_store(&engine->activity, NULL);
    if (status != LUM_OK)
        return lum_fail(status, "%s: %s failed: %s", engine->name, activity, lum_error_since(serial, status));
    if (lum_error_overlooked(serial))
        LUM_LOG_WARNING("engine", "%s: %s goes on after a call has failed: %s", engine->name, activity,
                        lum_error_message());
    return LUM_OK;
}

/* A module need not check each declaration: the zero handle of a failed one would pass for the end of a list. */
lum_status lum_module_declare(lum_engine *engine)
{
    lum_running_module *module = lum_module_of(engine);
    module->registered[0] = lum_registrations_now();
    const lum_status status = call(engine, module->entry.declare, "declare");
    module->registered[1] = lum_registrations_now();
    const lum_error *refusal = &engine->world->refusal;
    if (refusal->status != LUM_OK)
        return lum_fail(refusal->status, "%s: declare failed: %s", engine->name, refusal->message);
    return status;
}

lum_status lum_module_start(lum_engine *engine)
{
    return call(engine, lum_module_of(engine)->entry.start, "start");
}

lum_status lum_module_stop(lum_engine *engine)
{
    return call(engine, lum_module_of(engine)->entry.stop, "stop");
}

static void destroy(void *module)
{
    lum_vector_free(&((lum_running_module *)module)->arguments);
}

const lum_subsystem lum_module_subsystem = {
    .name = "the module",
    .size = sizeof(lum_running_module),
    .destroy = destroy,
};
