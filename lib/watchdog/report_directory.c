/* Creates and writes the files of reports. Each is lumina-DATE-TIME-PROCESS-KIND.txt, in UTC, so the order of the names
 * is that of their age. */
#include "watchdog/report_directory.h"

#include "base/paths.h"
#include "base/status.h"
#include "base/temp_file.h"
#include "log/safe_write.h"
#include "trace/save.h"
#include "watchdog/crash.h"
#include "watchdog/engine_hooks.h"
#include "watchdog/loaded_objects.h"
#include "watchdog/report_text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define TRACE_SPAN LUM_SECONDS(60)

enum {
    FILE_MODE = 0600
};

static char directory[PATH_MAX - LUM_REPORT_NAME_SIZE]; /* absolute, or "" if there is none */
static lum_temp_file temp_file;                         /* of a trace or a replay */

static bool set_directory(const char *base, const char *rest)
{
    lum_text text = LUM_TEXT_IN(directory);
    lum_text_add_string(&text, base);
    lum_text_add_string(&text, text.length && directory[text.length - 1] != '/' ? "/" : "");
    lum_text_add_string(&text, rest);
    while (text.length > 1 && directory[text.length - 1] == '/')
        text.length--;
    directory[text.cut ? 0 : text.length] = '\0';
    return !text.cut;
}

static void use_default(void)
{
    lum_text text = LUM_TEXT_IN(directory);
    const bool has_home = lum_folder_add_user(&text, "XDG_STATE_HOME", ".local/state");
    lum_text_add_string(&text, "/lumina/reports");
    directory[has_home && !text.cut ? text.length : 0] = '\0';
}

lum_status lum_report_directory_open(const char *given)
{
    if (!given) {
        use_default();
        return LUM_OK;
    }
    if (!given[0])
        return lum_fail(LUM_ERROR_INVALID, "the name of the report directory is empty");
    char current[PATH_MAX] = "";
    int error = given[0] == '/' || getcwd(current, sizeof current) ? 0 : errno;
    if (!error)
        error = set_directory(current, given) ? lum_folder_make(directory, LUM_FOLDER_PRIVATE) : ENAMETOOLONG;
    return error ? lum_fail_errno(error, "cannot use the report directory \"%.300s\"", given) : LUM_OK;
}

static int create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
}

static void choose_name(lum_report_file *file, const char *kind)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    lum_text time = LUM_TEXT_IN(file->time), path = LUM_TEXT_IN(file->path);
    lum_text_add_date(&time, (uint64_t)now.tv_sec);
    lum_print(&time, "%03ldZ", now.tv_nsec / 1000000);
    lum_text_string(&time);
    lum_print(&path, "%s/lumina-", directory);
    for (const char *next = file->time; *next != 'Z'; next++)
        if (*next != '-' && *next != ':')
            lum_text_add(&path, *next == 'T' ? "-" : next, 1);
    lum_print(&path, "-%d-%s" LUM_REPORT_SUFFIX, getpid(), kind);
    lum_text_string(&path);
}

/* Two reports within a millisecond would have one name. */
void lum_report_file_create(lum_report_file *file, const char *kind)
{
    const int error = directory[0] ? lum_folder_make(directory, LUM_FOLDER_PRIVATE) : ENOENT;
    file->allowance = error ? (lum_allowance){ 0 } : lum_retention_make_room(directory, lum_watchdog_replay_size());
    file->descriptor = -1;
    for (int tries = 0; tries == 0 || (file->error == EEXIST && tries < 10); tries++) {
        nanosleep(&(struct timespec){ .tv_nsec = tries ? LUM_MILLISECONDS(1) : 0 }, NULL);
        choose_name(file, kind);
        file->error = error;
        if (!file->error && (file->descriptor = create(file->path)) < 0)
            file->error = errno;
    }
    if (!directory[0])
        file->path[0] = '\0';
}

void lum_report_file_write(lum_report_file *file, const lum_text *text)
{
    if (file->descriptor < 0)
        return;
    lum_output output = lum_output_to(file->descriptor);
    lseek(file->descriptor, 0, SEEK_SET);
    const size_t written = lum_output_write(&output, text->bytes, text->length);
    file->error = written < text->length ? output.error : ftruncate(file->descriptor, (off_t)written) ? errno : 0;
}

typedef struct trace_order {
    int descriptor;
    lum_time deadline;
    uint64_t size_limit;
    bool written;
} trace_order;

static void dump_trace(void *data)
{
    trace_order *order = data;
    order->written = lum_trace_dump_up_to(order->descriptor, TRACE_SPAN, order->deadline, order->size_limit);
}

void lum_report_file_mark_if_first(const lum_report_file *file, const char *kind)
{
    if (!file->error && file->allowance.begins_series && strcmp(kind, LUM_REQUESTED_KIND) != 0)
        lum_retention_mark_first(directory, lum_base_name(file->path));
}

const char *lum_report_file_save_trace(const lum_report_file *file, lum_time deadline)
{
    static char path[PATH_MAX];
    if (file->error || !file->allowance.trace_size || lum_temp_file_create(&temp_file, directory, FILE_MODE) != 0)
        return NULL;
    lum_report_name_companion(path, sizeof path, file->path, LUM_TRACE_SUFFIX);
    trace_order order = { .descriptor = temp_file.descriptor,
                          .deadline = deadline,
                          .size_limit = file->allowance.trace_size };
    lum_crash_catch(dump_trace, &order);
    return lum_temp_file_finish(&temp_file, order.written ? path : NULL) == 0 && order.written ? path : NULL;
}

const char *lum_report_file_save_replay(const lum_report_file *file)
{
    static char path[PATH_MAX], command[4 * PATH_MAX];
    if (file->error || !file->allowance.replay || lum_temp_file_create(&temp_file, directory, FILE_MODE) != 0)
        return NULL;
    lum_report_name_companion(path, sizeof path, file->path, LUM_REPLAY_SUFFIX);
    lum_text text = LUM_TEXT_IN(command);
    const bool written = lum_watchdog_write_replay(temp_file.descriptor, path, &text);
    return lum_temp_file_finish(&temp_file, written ? path : NULL) == 0 && written ? lum_text_string(&text) : NULL;
}
