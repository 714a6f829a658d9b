/* Helpers for the tests of the log and the trace. */
#include "capture.h"

#include "base/thread.h"

#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t messages_lock = PTHREAD_MUTEX_INITIALIZER;
static char messages[4 << 20];
static size_t messages_length;

static char scratch[256];
static pid_t scratch_owner;

static void keep_line(void *data, const lum_log_line *line)
{
    (void)data;
    pthread_mutex_lock(&messages_lock);
    REQUIRE(messages_length + line->message_length < sizeof messages);
    memcpy(messages + messages_length, line->message, line->message_length);
    messages_length += line->message_length;
    messages[messages_length++] = '\n';
    pthread_mutex_unlock(&messages_lock);
}

void capture_start(void)
{
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = keep_line)).id);
}

const char *captured(void)
{
    static char copy[sizeof messages];
    REQUIRE_OK(lum_log_flush());
    pthread_mutex_lock(&messages_lock);
    memcpy(copy, messages, messages_length);
    copy[messages_length ? messages_length - 1 : 0] = '\0';
    messages_length = 0;
    pthread_mutex_unlock(&messages_lock);
    return copy;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch_directory(void)
{
    snprintf(scratch, sizeof scratch, "%s/lumina test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0);
    scratch_owner = getpid();
    atexit(remove_scratch);
}

void log_to_file(const lum_log_sink_desc *desc)
{
    enter_scratch_directory();
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
    REQUIRE(lum_log_sink_add(desc).id);
}

static char *read_all(FILE *stream, char **text, size_t *size)
{
    if (getdelim(text, size, '\0', stream) < 0)
        (*text)[0] = '\0';
    return *text;
}

const char *contents_of(const char *path)
{
    static char *text;
    static size_t size;
    FILE *file = fopen(path, "r");
    if (!file)
        ck_abort_msg("there is no file \"%s\"", path);
    read_all(file, &text, &size);
    fclose(file);
    return text;
}

const char *output_of(const char *command)
{
    static char *text;
    static size_t size;
    FILE *pipe = popen(command, "r");
    REQUIRE(pipe);
    const size_t length = strlen(read_all(pipe, &text, &size));
    if (pclose(pipe) != 0)
        ck_abort_msg("this failed: %.900s", command);
    if (length > 0 && text[length - 1] == '\n')
        text[length - 1] = '\0';
    return text;
}

/* Not strstr, which under a sanitizer measures the whole text at each call. */
size_t count_of(const char *text, const char *part)
{
    const size_t length = strlen(part);
    size_t count = 0;
    for (; *text; text++)
        count += *text == *part && strncmp(text, part, length) == 0;
    return count;
}

int in_child(void (*body)(void))
{
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        body();
        exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

static void call(void *body)
{
    (*(void (**)(void))body)();
}

void on_thread(const char *name, void (*body)(void))
{
    pthread_t thread;
    REQUIRE_OK(lum_thread_start(&thread, name, LUM_UNPINNED, call, &body));
    pthread_join(thread, NULL);
}

void on_threads(size_t count, void (*body)(void))
{
    pthread_t threads[8];
    for (size_t i = 0; i < count; i++)
        REQUIRE_OK(lum_thread_start(&threads[i], "worker", LUM_UNPINNED, call, &body));
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static atomic_bool held, released;

static void stand_still(void *data, const lum_log_line *line)
{
    (void)line, (void)data;
    if (!atomic_exchange(&held, true))
        AWAIT(released);
}

void hold_backend(void)
{
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = stand_still)).id);
    LUM_LOG_INFO("test", "hold");
    AWAIT(held);
}

void release_backend(void)
{
    released = true;
    AWAIT(lum_log_flush() == LUM_OK);
}

void limit_file_size(long bytes)
{
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = bytes < 0 ? limit.rlim_max : (rlim_t)bytes;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}
