/* A report is lumina-DATE-TIME-PROCESS-KIND.txt, in UTC, so the order of the names is that of their age. */
#include "watchdog/archive.h"

#include "base/folder.h"
#include "base/status.h"
#include "log/output.h"
#include "trace/save.h"
#include "watchdog/crash.h"
#include "watchdog/hooks.h"
#include "watchdog/listing.h"
#include "watchdog/objects.h"
#include "watchdog/prose.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define REPORT_SUFFIX ".txt"
#define TRACE_SUFFIX ".trace.json"
#define REPLAY_SUFFIX ".replay"
#define TRACE_SPAN LUM_SECONDS(60)

enum {
    NAME_SIZE = 80
};

static char directory[PATH_MAX - NAME_SIZE]; /* absolute, or "" if there is none */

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

lum_status lum_archive_open(const char *given)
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
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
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
    lum_print(&path, "-%d-%s" REPORT_SUFFIX, getpid(), kind);
    lum_text_string(&path);
}

/* Two reports within a millisecond would have one name. */
void lum_archive_create(lum_report_file *file, const char *kind)
{
    file->descriptor = -1;
    for (int tries = 0; tries == 0 || (file->error == EEXIST && tries < 10); tries++) {
        nanosleep(&(struct timespec){ .tv_nsec = tries ? LUM_MILLISECONDS(1) : 0 }, NULL);
        choose_name(file, kind);
        file->error = directory[0] ? lum_folder_make(directory, LUM_FOLDER_PRIVATE) : ENOENT;
        if (!file->error && (file->descriptor = create(file->path)) < 0)
            file->error = errno;
    }
    if (!directory[0])
        file->path[0] = '\0';
}

void lum_archive_write(lum_report_file *file, const lum_text *text)
{
    if (file->descriptor < 0)
        return;
    lum_output output = lum_output_to(file->descriptor);
    lseek(file->descriptor, 0, SEEK_SET);
    const size_t written = lum_output_write(&output, text->bytes, text->length);
    file->error = written < text->length ? output.error : ftruncate(file->descriptor, (off_t)written) ? errno : 0;
}

static void name_companion(char *path, size_t size, const char *report, const char *suffix)
{
    snprintf(path, size, "%.*s%s", (int)(strlen(report) - strlen(REPORT_SUFFIX)), report, suffix);
}

typedef struct trace_order {
    int descriptor;
    lum_time deadline;
    bool written;
} trace_order;

static void dump_trace(void *data)
{
    trace_order *order = data;
    order->written = lum_trace_dump(order->descriptor, TRACE_SPAN, order->deadline);
}

const char *lum_archive_save_trace(const lum_report_file *file, lum_time deadline)
{
    static char path[PATH_MAX];
    if (file->error)
        return NULL;
    name_companion(path, sizeof path, file->path, TRACE_SUFFIX);
    trace_order order = { .descriptor = create(path), .deadline = deadline };
    if (order.descriptor < 0)
        return NULL;
    lum_crash_shield(dump_trace, &order);
    close(order.descriptor);
    if (!order.written)
        unlink(path);
    return order.written ? path : NULL;
}

const char *lum_archive_save_replay(const lum_report_file *file)
{
    static char path[PATH_MAX], command[4 * PATH_MAX];
    if (file->error)
        return NULL;
    name_companion(path, sizeof path, file->path, REPLAY_SUFFIX);
    const int descriptor = create(path);
    if (descriptor < 0)
        return NULL;
    lum_text text = LUM_TEXT_IN(command);
    const bool written = lum_watchdog_write_replay(descriptor, path, &text);
    close(descriptor);
    if (!written)
        unlink(path);
    return written ? lum_text_string(&text) : NULL;
}

static bool is_report(const char *name)
{
    int length = 0;
    return strlen(name) < NAME_SIZE &&
           sscanf(name, "lumina-%*8[0-9]-%*6[0-9].%*3[0-9]-%*[0-9]-%*[a-z]" REPORT_SUFFIX "%n", &length) == 0 &&
           length > 0 && name[length] == '\0';
}

/* `kept` holds the latest names seen so far. Whichever of them and `name` is the oldest goes, once it is full. */
static void consider(int folder, char kept[LUM_REPORTS_KEPT - 1][NAME_SIZE], const char *name)
{
    char *oldest = kept[0];
    for (size_t i = 1; i < LUM_REPORTS_KEPT - 1; i++)
        oldest = strcmp(kept[i], oldest) < 0 ? kept[i] : oldest;
    const char *loser = strcmp(name, oldest) < 0 ? name : oldest;
    if (loser[0]) {
        char companion[2 * NAME_SIZE];
        name_companion(companion, sizeof companion, loser, TRACE_SUFFIX);
        unlinkat(folder, companion, 0);
        name_companion(companion, sizeof companion, loser, REPLAY_SUFFIX);
        unlinkat(folder, companion, 0);
        unlinkat(folder, loser, 0);
    }
    if (loser == oldest)
        memcpy(oldest, name, strlen(name) + 1);
}

/* The newest is spared by name, since the date may have been set back. */
void lum_archive_prune(const lum_report_file *newest)
{
    const int folder = newest->error ? -1 : open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    char kept[LUM_REPORTS_KEPT - 1][NAME_SIZE] = { "" };
    lum_listing listing = { .folder = folder };
    for (const char *name; (name = lum_listing_next(&listing));)
        if (is_report(name) && strcmp(name, lum_base_name(newest->path)) != 0)
            consider(folder, kept, name);
    close(folder);
}
