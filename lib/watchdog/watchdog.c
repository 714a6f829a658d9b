/* The watchdog's thread, which listens for the heartbeat, for crashes and for requests.
 *
 * It looks many times within the limit, and adds up the silence. A look that comes very late means that the whole
 * process stood still, in a debugger or under SIGSTOP, and that time is left out. */
#include "base/clock.h"
#include "base/futex.h"
#include "base/sized_struct.h"
#include "base/status.h"
#include "log/safe_write.h"
#include "watchdog/engine_hooks.h"
#include "watchdog/helper_thread.h"
#include "watchdog/raw_sigaction.h"
#include "watchdog/report.h"
#include "watchdog/report_text.h"
#include "watchdog/timeout_extension.h"

#include <lumina/log.h>
#include <lumina/watchdog.h>

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define DEFAULT_LIMIT LUM_SECONDS(8)
#define LONGEST_INTERVAL LUM_MILLISECONDS(250)
#define SHORTEST_INTERVAL LUM_MILLISECONDS(1)
#define VERY_LATE LUM_MILLISECONDS(250)
#define LOG_PATIENCE LUM_MILLISECONDS(500)

enum {
    LOOKS_PER_LIMIT = 16
};

/* On the stack of the thread that asks. */
typedef struct request {
    const char *reason;
    const void *code; /* instead of a report, the jobs that run this object go to `names` */
    lum_text *names;
    lum_report_file file;
    _Atomic uint32_t served;
} request;

/* What the thread knows of the heartbeat. */
typedef struct heartbeat {
    pid_t thread;
    lum_time looked_at;
    lum_time silence; /* since the last beat */
    lum_time counted; /* the part of it that no extension covered */
    bool reported;
    lum_report_file file;
} heartbeat;

static struct {
    pthread_mutex_t control; /* for starting, stopping and asking */
    bool running;
    pthread_t thread;
    lum_watchdog_desc desc;
    pid_t starter;
    struct sigaction previous_quit_action;

    _Atomic uint32_t wake_word, listening;
    atomic_bool stopping, quit_signalled;
    _Atomic(request *) request;

    _Atomic lum_time exit_deadline;
    _Atomic int last_signal;
    _Atomic(const char *) last_reason;

    lum_helper_thread log_helper;
    char log_line[PATH_MAX + 64];
} watchdog = { .control = PTHREAD_MUTEX_INITIALIZER, .exit_deadline = LUM_FOREVER };

/* The thread that has beaten since the last look, or 0. */
static LUM_CACHE_ALIGNED _Atomic pid_t beater;
static _Thread_local pid_t own_id;

/* Relaxed: the beat guards no data. */
LUM_NOINLINE void lum_watchdog_beat(void)
{
    if (LUM_UNLIKELY(!own_id))
        own_id = gettid();
    atomic_store_explicit(&beater, own_id, memory_order_relaxed);
}

static LUM_UNINSTRUMENTED void ring(void)
{
    watchdog.wake_word++;
    lum_futex_wake(&watchdog.wake_word);
}

static void write_log_line(void *line)
{
    LUM_LOG_WARNING("watchdog", "%s", (const char *)line);
}

/* Logging may allocate or block, so it runs on a helper thread. */
static void log_span(const char *before, lum_time span, const char *after, const char *path)
{
    if (lum_helper_thread_is_busy(&watchdog.log_helper))
        return;
    lum_text text = LUM_TEXT_IN(watchdog.log_line);
    lum_print(&text, "%s ", before);
    lum_print_span(&text, span);
    lum_print(&text, "%s%s", after, path);
    lum_text_string(&text);
    lum_helper_thread_start(&watchdog.log_helper, write_log_line, watchdog.log_line);
    lum_helper_thread_await(&watchdog.log_helper, lum_deadline_after(LOG_PATIENCE));
}

static void report_hang(heartbeat *heart)
{
    lum_report_write(&(lum_report_trigger){ .thread = heart->thread, .silence = heart->silence }, &heart->file);
    heart->reported = true;
    const bool saved = heart->file.error == 0;
    log_span("no heartbeat for", heart->silence, saved ? "; see " : "", saved ? heart->file.path : "");
    if (watchdog.desc.on_hang == LUM_ON_HANG_ABORT)
        lum_crash_end_by(SIGABRT);
}

static void note_recovery(const heartbeat *heart)
{
    char line[64];
    lum_text text = LUM_TEXT_IN(line);
    lum_print(&text, "recovered after ");
    lum_print_span(&text, heart->silence);
    lum_print(&text, "\n");
    const int file = heart->file.error ? -1 : open(heart->file.path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
    if (file >= 0) {
        lum_output output = lum_output_to(file);
        lum_output_write(&output, line, text.length);
        close(file);
    }
    log_span("recovered after", heart->silence, " without a heartbeat", "");
}

static void look(heartbeat *heart, lum_time interval)
{
    const lum_time now = lum_clock_now();
    const lum_time elapsed = now - heart->looked_at;
    const lum_time fresh = elapsed > interval + VERY_LATE ? 0 : LUM_MIN(elapsed, 2 * interval);
    const pid_t thread = atomic_exchange(&beater, 0);
    heart->looked_at = now;
    if (thread) {
        if (heart->reported)
            note_recovery(heart);
        heart->thread = thread;
        heart->silence = heart->counted = 0;
        heart->reported = false;
        return;
    }
    heart->silence += fresh;
    heart->counted += lum_extensions_absorb(fresh);
    if (heart->counted >= watchdog.desc.limit && !heart->reported) {
        report_hang(heart);
        heart->looked_at = lum_clock_now();
        heart->silence += heart->looked_at - now;
    }
}

static void serve_crash(void)
{
    const lum_crash *crash = lum_crash_pending();
    if (!crash)
        return;
    lum_report_write(&(lum_report_trigger){ .thread = crash->thread, .crash = crash }, &(lum_report_file){ 0 });
    lum_crash_reported();
}

static void serve_requests(const heartbeat *heart)
{
    if (atomic_exchange(&watchdog.quit_signalled, false))
        lum_report_write(&(lum_report_trigger){ .thread = heart->thread, .reason = "SIGQUIT" },
                         &(lum_report_file){ 0 });
    request *asked = atomic_exchange(&watchdog.request, NULL);
    if (!asked)
        return;
    if (asked->names)
        lum_report_name_jobs((uintptr_t)asked->code, asked->names);
    else
        lum_report_write(&(lum_report_trigger){ .thread = heart->thread, .reason = asked->reason }, &asked->file);
    asked->served = 1;
    lum_futex_wake(&asked->served);
}

LUM_UNINSTRUMENTED bool lum_watchdog_set_exit_deadline(lum_time deadline, int number, const char *reason)
{
    if (deadline < watchdog.exit_deadline || deadline == LUM_FOREVER) {
        watchdog.last_signal = number;
        watchdog.last_reason = reason;
        watchdog.exit_deadline = deadline;
        ring();
    }
    return watchdog.listening;
}

static void serve_exit_deadline(const heartbeat *heart)
{
    if (heart->looked_at < watchdog.exit_deadline)
        return;
    lum_report_write(&(lum_report_trigger){ .thread = heart->thread, .reason = watchdog.last_reason },
                     &(lum_report_file){ 0 });
    lum_crash_end_by(watchdog.last_signal);
}

static void watch(void *unused)
{
    (void)unused;
    const lum_time limit = watchdog.desc.limit;
    const lum_time interval = LUM_MAX(LUM_MIN(limit / LOOKS_PER_LIMIT, LONGEST_INTERVAL), SHORTEST_INTERVAL);
    heartbeat heart = { .thread = watchdog.starter, .looked_at = lum_clock_now() };
    lum_crash_serve(&watchdog.wake_word);
    watchdog.listening = 1;
    lum_futex_wake(&watchdog.listening);
    for (uint32_t wake_word = watchdog.wake_word; !watchdog.stopping; wake_word = watchdog.wake_word) {
        serve_crash();
        look(&heart, interval);
        serve_requests(&heart);
        serve_exit_deadline(&heart);
        const lum_time next_look = limit == LUM_FOREVER ? LUM_FOREVER : lum_deadline_after(interval);
        lum_futex_wait(&watchdog.wake_word, wake_word, LUM_MIN(next_look, atomic_load(&watchdog.exit_deadline)));
    }
    watchdog.listening = 0;
    lum_crash_serve(NULL);
    serve_crash();
    if (heart.reported && beater)
        note_recovery(&heart);
}

static LUM_UNINSTRUMENTED void handle_quit(int number)
{
    (void)number;
    watchdog.quit_signalled = true;
    ring();
}

static void install_handlers(void)
{
    const struct sigaction quit = { .sa_handler = handle_quit, .sa_flags = SA_RESTART | SA_ONSTACK };
    if (watchdog.desc.flags & LUM_WATCHDOG_SIGQUIT)
        lum_sigaction(SIGQUIT, &quit, &watchdog.previous_quit_action);
    if (watchdog.desc.flags & LUM_WATCHDOG_CRASHES)
        lum_crash_install_handlers();
}

static void remove_handlers(void)
{
    struct sigaction quit;
    if (lum_sigaction(SIGQUIT, NULL, &quit) == 0 && quit.sa_handler == handle_quit)
        lum_sigaction(SIGQUIT, &watchdog.previous_quit_action, NULL);
    lum_crash_remove_handlers();
}

static lum_status start_threads(void)
{
    watchdog.listening = 0;
    if (lum_helper_threads_open() != LUM_OK)
        return lum_error_status();
    if (lum_thread_start(&watchdog.thread, "lumina-watchdog", LUM_UNPINNED, watch, NULL) != LUM_OK) {
        lum_helper_threads_close();
        return lum_error_status();
    }
    while (!watchdog.listening)
        lum_futex_wait(&watchdog.listening, 0, LUM_FOREVER);
    return LUM_OK;
}

/* Enrolling gives the caller a signal stack, without which its own overflow could not be reported. */
static lum_status launch(const lum_watchdog_desc *desc)
{
    if (watchdog.running)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "lum_watchdog_start: the watchdog is already running");
    watchdog.desc = *desc;
    watchdog.starter = gettid();
    watchdog.stopping = watchdog.quit_signalled = false;
    beater = 0;
    if (lum_thread_register() < 0 || lum_report_open(desc->report_directory) != LUM_OK || start_threads() != LUM_OK) {
        lum_report_close();
        return lum_error_status();
    }
    install_handlers();
    watchdog.running = true;
    return LUM_OK;
}

lum_status lum_watchdog_start(const lum_watchdog_desc *desc)
{
    lum_watchdog_desc own = { 0 };
    if (desc && LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return lum_error_status();
    if (own.limit < 0)
        return lum_fail(LUM_ERROR_INVALID, "%s: .limit is negative; LUM_FOREVER turns it off", __func__);
    if (own.on_hang != LUM_ON_HANG_REPORT && own.on_hang != LUM_ON_HANG_ABORT)
        return lum_fail(LUM_ERROR_INVALID, "%s: .on_hang is %d, which is no lum_on_hang", __func__, (int)own.on_hang);
    if (own.flags & ~(uint32_t)(LUM_WATCHDOG_CRASHES | LUM_WATCHDOG_SIGQUIT))
        return lum_fail(LUM_ERROR_INVALID, "%s: .flags has an unknown flag", __func__);
    own.limit = own.limit ? own.limit : DEFAULT_LIMIT;

    pthread_mutex_lock(&watchdog.control);
    const lum_status status = launch(&own);
    pthread_mutex_unlock(&watchdog.control);
    return status;
}

void lum_watchdog_stop(void)
{
    pthread_mutex_lock(&watchdog.control);
    if (watchdog.running) {
        watchdog.stopping = true;
        ring();
        pthread_join(watchdog.thread, NULL);
        remove_handlers();
        lum_helper_threads_close();
        lum_report_close();
        watchdog.running = false;
    }
    pthread_mutex_unlock(&watchdog.control);
}

static void ask(request *asked)
{
    pthread_mutex_lock(&watchdog.control);
    if (watchdog.running) {
        watchdog.request = asked;
        ring();
        while (!asked->served)
            lum_futex_wait(&asked->served, 0, LUM_FOREVER);
    }
    pthread_mutex_unlock(&watchdog.control);
}

void lum_watchdog_name_jobs(const void *code, lum_text *names)
{
    ask(&(request){ .code = code, .names = names });
}

lum_status lum_watchdog_report(const char *reason, char *path, size_t path_size)
{
    request asked = { .reason = reason ? reason : "by the program" };
    ask(&asked);
    if (!asked.served)
        return lum_fail(LUM_ERROR_CLOSED, "%s: the watchdog is not running", __func__);
    if (!asked.file.path[0])
        return lum_fail(LUM_ERROR_NOT_FOUND, "cannot save the report: neither XDG_STATE_HOME nor HOME is set");
    if (asked.file.error)
        return lum_fail_errno(asked.file.error, "cannot save the report \"%.300s\"", asked.file.path);
    if (path && (size_t)snprintf(path, path_size, "%s", asked.file.path) >= path_size)
        return lum_fail(LUM_ERROR_LIMIT, "the report's path \"%.300s\" does not fit in %zu bytes", asked.file.path,
                        path_size);
    return LUM_OK;
}

/* The child has no watchdog's thread. It may start one. */
static void forget_watchdog_in_child(void)
{
    own_id = 0;
    if (watchdog.running) {
        remove_handlers();
        lum_report_close();
    }
    watchdog.running = false;
    watchdog.request = NULL;
    watchdog.listening = 0;
    watchdog.exit_deadline = LUM_FOREVER;
    watchdog.control = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, forget_watchdog_in_child);
}
