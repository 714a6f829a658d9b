/* The patient's main function, and what its ailments share. */
#include "patient.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

lum_scheduler *pool;
lum_counter all_done;
volatile bool spinning;
int *volatile unmapped = (int *)64;

static const ailment *ailments;
static lum_watchdog_extension setting_in;
static atomic_bool expecting_quiet;
static atomic_int hangs, recoveries;

void ailment_register(ailment *entry)
{
    entry->next = ailments;
    ailments = entry;
}

void start_job(const char *name, lum_job_function *run, void *data)
{
    LUM_ASSERT(lum_job_submit(pool, LUM_JOB(.name = name, .run = run, .data = data, .counter = &all_done)) == LUM_OK);
}

void await_jobs(void)
{
    hang_when_quiet();
    LUM_ASSERT(lum_counter_wait(&all_done) != LUM_OK); /* main waits */
}

void start_thread(const char *name, void *(*run)(void *))
{
    pthread_t thread;
    LUM_ASSERT(pthread_create(&thread, NULL, run, NULL) == 0);
    pthread_setname_np(thread, name);
    pthread_detach(thread);
}

void block_for_ever(void)
{
    for (;;)
        pause();
}

void hang_when_quiet(void)
{
    expecting_quiet = true;
}

static bool is_busy(const char *id)
{
    char path[300], status[512] = "";
    snprintf(path, sizeof path, "/proc/self/task/%s/stat", id);
    FILE *file = atoi(id) > 0 && atoi(id) != gettid() ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    const bool read = fread(status, 1, sizeof status - 1, file) > 0;
    fclose(file);
    return read && !strstr(status, "(lumina-watchdog)") && !strstr(status, ") S ") && !strstr(status, ") Z ");
}

static bool is_quiet(void)
{
    DIR *threads = opendir("/proc/self/task");
    bool quiet = true;
    for (const struct dirent *entry; quiet && (entry = readdir(threads));)
        quiet = !is_busy(entry->d_name);
    closedir(threads);
    return quiet;
}

static SPINNER bool is_spinning(void)
{
    return spinning;
}

static void *await_onset(void *unused)
{
    for (int quiet_looks = 0; quiet_looks < 5 && !is_spinning(); usleep(1000))
        quiet_looks = expecting_quiet && is_quiet() ? quiet_looks + 1 : 0;
    lum_watchdog_extension_end(setting_in);
    return unused;
}

static void count_line(void *unused, const lum_log_line *line)
{
    (void)unused;
    hangs += strncmp(line->message, "no heartbeat", strlen("no heartbeat")) == 0;
    recoveries += strncmp(line->message, "recovered", strlen("recovered")) == 0;
}

void await_log(const char *text, int times)
{
    while ((strcmp(text, "recovered") == 0 ? recoveries : hangs) < times)
        usleep(1000);
}

int main(int count, char **arguments)
{
    const ailment *chosen = ailments;
    while (chosen && count > 1 && strcmp(chosen->name, arguments[1]) != 0)
        chosen = chosen->next;
    LUM_ASSERT(chosen && count > 1);
    const int workers = count > 2 ? atoi(arguments[2]) : 2;

    pthread_setname_np(pthread_self(), "main");
    setting_in = lum_watchdog_extend("setting in", LUM_FOREVER);
    LUM_ASSERT(lum_watchdog_start(LUM_WATCHDOG(.limit = LUM_MILLISECONDS(20), .report_directory = "reports",
                                               .on_hang = chosen->on_hang,
                                               .flags = LUM_WATCHDOG_CRASHES | LUM_WATCHDOG_SIGQUIT)) == LUM_OK);
    lum_log_sink_add(LUM_LOG_SINK(.callback = count_line));
    pool = lum_scheduler_create(
        LUM_SCHEDULER(.workers = workers ? workers : LUM_NO_WORKERS, .flags = LUM_SCHEDULER_NO_PIN));
    start_thread("onset", await_onset);
    chosen->run();
    lum_scheduler_destroy(pool);
    lum_watchdog_stop();
    return 0;
}
