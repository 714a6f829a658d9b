/* Configures the engine, locks its state folder, and rereads the configuration on request.
 *
 * A file that is read again is checked whole before any of it takes effect. Its settings reach the world as `set` does,
 * so that they replay. */
#include "service/service.h"

#include "base/paths.h"
#include "base/value_parser.h"
#include "module/lifecycle.h"
#include "module/reload.h"
#include "replay/determinism.h"
#include "save/saves.h"
#include "service/commands.h"
#include "service/diagnostics.h"
#include "service/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    DEFAULT_STOP_SECONDS = 25, /* within the 30 that Kubernetes allows by default */
    DEFAULT_AUTOSAVE_SECONDS = 60,
};

static lum_status read_config(const lum_engine *engine, lum_config *config)
{
    const size_t count = (size_t)engine->argc;
    return lum_config_read(config, count ? engine->argv + 1 : NULL, count ? count - 1 : 0, !engine->has_own_module);
}

/* Takes what a running engine can change. */
static void adopt(lum_engine *engine, lum_config *config)
{
    lum_service *service = lum_service_of(engine);
    lum_options *options = &engine->options;
    const lum_options *fresh = &config->options;
    service->config = config;
    lum_console_of(engine)->presets = &config->presets;
    options->autosave = fresh->autosave;
    if (!options->autosave.given && options->state_dir && !options->replay)
        options->autosave = (lum_real_option){ true, DEFAULT_AUTOSAVE_SECONDS };
    atomic_store(&service->stop_timeout,
                 LUM_SECONDS(fresh->stop_timeout.given ? fresh->stop_timeout.value : DEFAULT_STOP_SECONDS));
    if (fresh->log_level || options->log_level)
        lum_log_set_levels(fresh->log_level ? fresh->log_level : "info");
    options->log_level = fresh->log_level;
    options->log_file = fresh->log_file;
    options->log_json = fresh->log_json;
}

lum_status lum_service_configure(lum_engine *engine)
{
    lum_service *service = lum_service_of(engine);
    lum_options *options = &engine->options;
    if (read_config(engine, &service->first) != LUM_OK)
        return lum_error_status();
    *options = service->first.options;
    adopt(engine, &service->first);
    if (!options->state_dir)
        return LUM_OK;
    if (strlen(options->state_dir) >= sizeof lum_saves_of(engine)->slots.folder)
        return lum_fail_errno(ENAMETOOLONG, "--state-dir");
    snprintf(service->reports, sizeof service->reports, "%s/reports", options->state_dir);
    options->report_dir = options->report_dir ? options->report_dir : service->reports;
    options->resume |= !options->is_resume_given && !options->load && !options->replay;
    return LUM_OK;
}

/* The file stays, since removing it would let two instances lock two files of one name. */
static lum_status lock_folder(lum_service *service, const char *folder)
{
    char path[PATH_MAX], holder[32] = "";
    const int error = lum_folder_make(folder, LUM_FOLDER_PRIVATE);
    snprintf(path, sizeof path, "%s/lock", folder);
    if (error || (service->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)) < 0)
        return lum_fail_errno(error ? error : errno, "cannot keep the state in \"%s\"", folder);
    service->holds_lock = true;
    if (flock(service->lock, LOCK_EX | LOCK_NB) == 0) {
        if (ftruncate(service->lock, 0) == 0)
            dprintf(service->lock, "%d\n", getpid());
        return LUM_OK;
    }
    if (errno != EWOULDBLOCK)
        return lum_fail_errno(errno, "cannot lock \"%s\"", path);
    const bool is_named = read(service->lock, holder, sizeof holder - 1) > 0;
    return lum_fail(LUM_ERROR_DENIED, "\"%s\" is in use by another instance%s%.*s", folder,
                    is_named ? ", process " : "", (int)strspn(holder, "0123456789"), holder);
}

lum_status lum_service_open(lum_engine *engine)
{
    lum_service *service = lum_service_of(engine);
    if (!lum_checker_of(engine)->follows)
        lum_notifier_open(&service->notifier);
    return engine->options.state_dir ? lock_folder(service, engine->options.state_dir) : LUM_OK;
}

lum_status lum_service_start_control(lum_engine *engine)
{
    lum_service *service = lum_service_of(engine);
    const char *path = engine->options.control;
    lum_metrics_of(engine)->started_at = lum_clock_now();
    return !path || (service->control_server = lum_control_server_start(lum_console_of(engine), path))
               ? LUM_OK
               : lum_error_status();
}

void lum_service_apply_presets(lum_engine *engine)
{
    lum_console *console = lum_console_of(engine);
    lum_registry_apply_presets(&console->registry, console->presets, engine->world);
}

void lum_service_close(lum_engine *engine)
{
    lum_service *service = lum_service_of(engine);
    lum_console_close(lum_console_of(engine));
    if (service->holds_lock)
        close(service->lock);
    service->holds_lock = false;
    lum_control_server_stop(service->control_server);
    service->control_server = NULL;
    lum_notifier_close(&service->notifier);
}

static const char *preset_for(const lum_config *config, const lum_setting *setting)
{
    for (size_t i = LUM_ITEM_COUNT(&config->presets, lum_preset); i--;)
        if (lum_word_is(LUM_ITEMS(&config->presets, lum_preset)[i].name, setting->name))
            return LUM_ITEMS(&config->presets, lum_preset)[i].value;
    return NULL;
}

/* A setting that has left the file goes back to its initial value. */
static lum_status post_setting(lum_engine *engine, const lum_setting *setting, const lum_config *fresh)
{
    char initial[LUM_MAX_LINE_SIZE], buffer[LUM_MAX_LINE_SIZE];
    lum_text fallback = LUM_TEXT_IN(initial), line = LUM_TEXT_IN(buffer);
    const char *value = preset_for(fresh, setting);
    if (!value && !preset_for(lum_service_of(engine)->config, setting))
        return LUM_OK;
    lum_setting_describe_initial(setting, &fallback);
    lum_text_add_string(&line, "set ");
    lum_text_add_string(&line, setting->name);
    lum_line_add_word(&line, value ? value : lum_text_string(&fallback));
    return lum_console_post(lum_console_of(engine), lum_text_string(&line));
}

static void apply_config(lum_engine *engine, const lum_config *fresh)
{
    lum_service *service = lum_service_of(engine);
    const lum_vector *settings = &lum_console_of(engine)->registry.settings;
    char buffer[512];
    lum_text fixed = LUM_TEXT_IN(buffer);
    for (size_t i = 0; i < LUM_ITEM_COUNT(settings, lum_setting) && !engine->is_replay; i++)
        if (post_setting(engine, &LUM_ITEMS(settings, lum_setting)[i], fresh) != LUM_OK)
            LUM_LOG_ERROR("service", "%s", lum_error_message());
    lum_options_name_fixed_changes(&service->first.options, &fresh->options, &fixed);
    if (fixed.length)
        LUM_LOG_WARNING("service", "it takes a restart to change %s", lum_text_string(&fixed));
    lum_config former = service->reread;
    service->reread = *fresh;
    adopt(engine, &service->reread);
    lum_config_free(&former);
    LUM_LOG_INFO("service", "reread \"%s\"", engine->options.config);
}

static lum_status read_again(lum_engine *engine, lum_config *fresh)
{
    struct stat file;
    if (stat(engine->options.config, &file) == 0 && !S_ISREG(file.st_mode))
        return lum_fail(LUM_ERROR_FAILED, "\"%s\" is no file that can be read twice", engine->options.config);
    if (read_config(engine, fresh) != LUM_OK ||
        lum_registry_check_presets(&lum_console_of(engine)->registry, &fresh->presets) != LUM_OK)
        return lum_error_status();
    return lum_diagnostics_reopen_log(lum_diagnostics_of(engine), &fresh->options);
}

/* The log is reopened even if the file is bad, since that is what its rotation counts on. */
static lum_status reconfigure(lum_engine *engine)
{
    lum_diagnostics *diagnostics = lum_diagnostics_of(engine);
    lum_config fresh = { 0 };
    if (!engine->options.config)
        return lum_diagnostics_reopen_log(diagnostics, &engine->options);
    if (read_again(engine, &fresh) == LUM_OK) {
        apply_config(engine, &fresh);
        return LUM_OK;
    }
    char cause[LUM_MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "%s", lum_error_message());
    lum_config_free(&fresh);
    if (lum_diagnostics_reopen_log(diagnostics, &engine->options) != LUM_OK)
        LUM_LOG_ERROR("service", "%s", lum_error_message());
    return lum_fail(LUM_ERROR_FAILED, "the old configuration stays: %s", cause);
}

/* The code comes first, since the file may have settings that only the new code knows. */
lum_status lum_service_reload(lum_engine *engine, bool configuration, bool code)
{
    lum_service *service = lum_service_of(engine);
    lum_notifier_send_reloading(&service->notifier);
    lum_status status = code ? lum_engine_reload(engine) : LUM_OK;
    atomic_store(&engine->activity, "rereading the configuration");
    if (status == LUM_OK && configuration)
        status = reconfigure(engine);
    atomic_store(&engine->activity, NULL);
    if (status != LUM_OK)
        LUM_LOG_ERROR("engine", "%s", lum_error_message());
    lum_notifier_send(&service->notifier, "READY=1");
    return status;
}

void lum_service_serve(lum_engine *engine)
{
    lum_service *service = lum_service_of(engine);
    if (engine->options.watch && lum_module_has_changed(&lum_module_of(engine)->watch))
        lum_service_reload(engine, false, true);
    if (atomic_load(&service->is_hung_up) && atomic_exchange(&service->is_hung_up, false))
        lum_service_reload(engine, true, false);
    atomic_store(&engine->activity, "a console command");
    lum_console_serve(lum_console_of(engine), lum_engine_paused(engine));
    atomic_store(&engine->activity, NULL);
}

static lum_status init(void *service, lum_engine *engine)
{
    (void)service;
    lum_console_init(lum_console_of(engine), engine, lum_engine_commands);
    return LUM_OK;
}

static void free_configurations(void *state)
{
    lum_service *service = state;
    lum_config_free(&service->first);
    lum_config_free(&service->reread);
}

const lum_subsystem lum_service_subsystem = {
    .name = "the service",
    .size = sizeof(lum_service),
    .init = init,
    .free = free_configurations,
};
