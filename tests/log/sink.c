/* The sinks, and what each makes of a line. */
#include "capture.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TIME_LENGTH strlen("1970-01-01T00:00:00.000000Z")
#define HOSTILE "a\n2026 error x: \r\033[2J\a\x7f\xc2\x9b\xe2\x80\xae\xff\"\\%s é😀"

static void log_to_stderr_in_a_file(void)
{
    REQUIRE(dup2(open("stderr", O_WRONLY | O_CREAT, 0666), STDERR_FILENO) >= 0);
    LUM_LOG_WARNING("game", "%d lives", 3);
}

TEST(line_reaches_stderr_with_no_set_up_and_no_flush)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(in_child(log_to_stderr_in_a_file), 0);
    REQUIRE_TEXT(contents_of("stderr") + TIME_LENGTH, " warning game: 3 lives\n");
}

TEST(time_of_a_line_is_the_time_of_day_in_utc)
{
    struct timespec before, after;
    struct tm fields = { 0 };
    setenv("TZ", "JST-9", 1);
    log_to_file(LUM_LOG_SINK(.path = "log"));
    clock_gettime(CLOCK_REALTIME, &before);
    LUM_LOG_INFO("game", "now");
    REQUIRE_OK(lum_log_flush());
    clock_gettime(CLOCK_REALTIME, &after);
    REQUIRE(strptime(contents_of("log"), "%Y-%m-%dT%H:%M:%S.", &fields));
    REQUIRE(timegm(&fields) >= before.tv_sec - 1 && timegm(&fields) <= after.tv_sec);
}

/* Makes stderr a new terminal, logs an error, and returns what the terminal was sent. */
static const char *error_on_a_terminal(void)
{
    static char shown[256];
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE(master >= 0 && unlockpt(master) == 0);
    const int own_stderr = dup(STDERR_FILENO);
    REQUIRE(dup2(open(ptsname(master), O_RDWR | O_NOCTTY), STDERR_FILENO) >= 0);
    LUM_LOG_ERROR("game", "%s", "\033[2Jboom");
    REQUIRE_OK(lum_log_flush());
    dup2(own_stderr, STDERR_FILENO);
    for (size_t length = 0; !strchr(shown, '\n'); length++)
        REQUIRE(length < sizeof shown - 1 && read(master, shown + length, 1) == 1);
    return shown;
}

static const struct {
    const char *no_color, *term;
    bool coloured;
} terminals[] = { { NULL, "xterm", true }, { "", "xterm", true }, { "1", "xterm", false }, { NULL, "dumb", false } };

TEST_EACH(terminal_gets_colour_unless_the_environment_forbids_it, LUM_COUNT_OF(terminals))
{
    unsetenv("NO_COLOR");
    if (terminals[_i].no_color)
        setenv("NO_COLOR", terminals[_i].no_color, 1);
    setenv("TERM", terminals[_i].term, 1);
    const char *shown = error_on_a_terminal();
    if (terminals[_i].coloured)
        REQUIRE_CONTAINS(shown, "\033[0;1;31merror\033[0m game: \\x1b[2Jboom\r\n");
    else
        REQUIRE_TEXT(shown + TIME_LENGTH, " error game: \\x1b[2Jboom\r\n");
}

TEST(hostile_text_stays_one_harmless_line)
{
    log_to_file(LUM_LOG_SINK(.path = "log"));
    LUM_LOG_INFO("a\nb", "%s%c!", HOSTILE, 0);
    REQUIRE_OK(lum_log_flush());
    REQUIRE_TEXT(contents_of("log") + TIME_LENGTH,
                 " info a\\nb: a\\n2026 error x: \\r\\x1b[2J\\x07\\x7f\\u009b\\u202e\\xff\"\\%s é😀\\x00!\n");
}

static void log_hostile_text(void)
{
    static char controls[9000];
    memset(controls, 1, sizeof controls - 1);
    LUM_LOG_WARNING("\"quoted\"", "%s", HOSTILE);
    LUM_LOG_INFO("game", "%s", controls);
}

TEST(json_lines_survive_a_parser_whatever_they_hold)
{
    log_to_file(LUM_LOG_SINK(.path = "log", .format = LUM_LOG_FORMAT_JSON));
    on_thread("\\\"", log_hostile_text);
    REQUIRE_OK(lum_log_flush());
    REQUIRE_EQUAL(count_of(contents_of("log"), "\n"), 2);
    REQUIRE_TEXT(output_of("jq -sj '.[0] | .level, .category, .thread, .thread_id > 0, .time[-1:], .message' log"),
                 "warning\"quoted\"\\\"trueZa\n2026 error x: \r\033[2J\a\x7f\xc2\x9b\xe2\x80\xae�\"\\%s é😀");
    REQUIRE_TEXT(output_of("jq -s '.[1].message == \"\\u0001\" * 8192 + \" [cut]\"' log"), "true");
    output_of("iconv -f UTF-8 -t UTF-8 log");
}

/* Turkish has a decimal comma, groups digits, and does not make "i" of "I". */
TEST(locale_changes_nothing)
{
    char folder[256], sample[16];
    log_to_file(LUM_LOG_SINK(.path = "log"));
    output_of("localedef -i tr_TR -f ISO-8859-9 ./own-locale");
    REQUIRE(getcwd(folder, sizeof folder) && setenv("LOCPATH", folder, 1) == 0 && setlocale(LC_ALL, "own-locale"));
    snprintf(sample, sizeof sample, "%.1f", 1.5);
    REQUIRE_TEXT(sample, "1,5");

    REQUIRE_OK(lum_log_set_levels("off,INPUT=INFO"));
    errno = ENOENT;
    LUM_LOG_INFO("input", "%.1f %5.1f %g %'d %m", 1.5, 2.5, 3.5, 1234567);
    REQUIRE_OK(lum_log_flush());
    REQUIRE_TEXT(contents_of("log") + TIME_LENGTH, " info input: 1.5   2.5 3.5 1234567 No such file or directory\n");
}

TEST(file_is_appended_to_and_gets_only_its_levels_while_it_is_a_sink)
{
    enter_scratch_directory();
    capture_start();
    output_of("echo '1 2 3 earlier' >'my log'");
    LUM_LOG_ERROR("game", "before");
    const lum_log_sink sink = lum_log_sink_add(LUM_LOG_SINK(.path = "my log", .level = LUM_LOG_LEVEL_WARNING));
    LUM_LOG_INFO("game", "quiet");
    LUM_LOG_WARNING("game", "loud");
    REQUIRE_OK(lum_log_sink_remove(sink));
    LUM_LOG_ERROR("game", "after");
    REQUIRE_TEXT(captured(), "before\nquiet\nloud\nafter");
    REQUIRE_TEXT(output_of("cut -d ' ' -f 4 'my log'"), "earlier\nloud");
}

static void log_numbers(int count)
{
    for (int i = 0; i < count; i++)
        LUM_LOG_INFO("game", "%010d", i); /* 50 bytes */
    REQUIRE_OK(lum_log_flush());
}

TEST(rotation_keeps_the_latest_lines_whole_and_in_order)
{
    log_to_file(LUM_LOG_SINK(.path = "log", .rotate_size = 1020, .rotate_keep = 2));
    REQUIRE(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
    log_numbers(205);
    REQUIRE(chdir("..") == 0);
    REQUIRE_TEXT(output_of("stat -c '%n %s' $(find . -type f | sort)"), "./log 250\n./log.1 1000\n./log.2 1000");
    REQUIRE_TEXT(output_of("cat log.2 log.1 log | awk '$4 == 159 + NR { right++ } END { print right }'"), "45");
}

TEST(rotation_counts_what_the_file_held_and_never_splits_a_line)
{
    enter_scratch_directory();
    capture_start();
    output_of("echo earlier >log");
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.path = "log", .rotate_size = 10)).id);
    log_numbers(2);
    REQUIRE_TEXT(output_of("stat -c '%n %s' log*"), "log 50\nlog.1 50\nlog.2 8");
}

TEST(file_that_cannot_be_rotated_grows_and_says_so)
{
    enter_scratch_directory();
    capture_start();
    output_of("mkdir log.1");
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.path = "log", .rotate_size = 1000, .rotate_keep = 1)).id);
    log_numbers(30);
    REQUIRE_CONTAINS(captured(), "cannot rotate");
    REQUIRE_EQUAL(count_of(contents_of("log"), " game: "), 30);
}

static void check_line(void *calls, const lum_log_line *line)
{
    REQUIRE(line->size == sizeof *line && line->level == LUM_LOG_LEVEL_ERROR && line->time > LUM_SECONDS(1000000000));
    REQUIRE(line->thread_id != gettid() && line->thread_id != getpid());
    REQUIRE_TEXT(line->thread_name, "caller");
    REQUIRE_TEXT(line->category, "game");
    REQUIRE_TEXT(line->message, "a\tb");
    REQUIRE_TEXT(line->text + TIME_LENGTH, " error game: a\\tb\n");
    REQUIRE(line->message_length == 3 && line->text_length == strlen(line->text));
    ++*(int *)calls;
}

static void log_a_tab(void)
{
    LUM_LOG_ERROR("game", "a\tb");
}

TEST(callback_gets_the_raw_message_and_the_escaped_line)
{
    int calls = 0;
    capture_start();
    const lum_log_sink sink = lum_log_sink_add(LUM_LOG_SINK(.callback = check_line, .data = &calls));
    on_thread("caller", log_a_tab);
    REQUIRE_OK(lum_log_sink_remove(sink));
    REQUIRE_EQUAL(calls, 1);
}

static void answer(void *data, const lum_log_line *line)
{
    (void)data;
    if (strcmp(line->message, "ping") != 0)
        return;
    REQUIRE_FAILURE(lum_log_flush(), LUM_ERROR_WRONG_PLACE, "from a sink");
    REQUIRE_FAILURE(lum_log_sink_remove(lum_log_default_sink()), LUM_ERROR_WRONG_PLACE, "from a sink");
    for (int i = 0; i < 20000; i++)
        LUM_LOG_INFO("game", "pong");
}

TEST(callback_may_log_without_end_but_not_flush)
{
    capture_start();
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = answer)).id);
    LUM_LOG_INFO("game", "ping");
    REQUIRE_OK(lum_log_flush());
    REQUIRE_EQUAL(count_of(captured(), "pong") + lum_log_dropped(), 20000);
}

#define REQUIRE_REFUSED(complaint, ...)                               \
    do {                                                              \
        REQUIRE(lum_log_sink_add(LUM_LOG_SINK(__VA_ARGS__)).id == 0); \
        REQUIRE_CONTAINS(lum_error_message(), complaint);             \
    } while (0)

TEST(bad_sink_is_refused_with_the_cause)
{
    enter_scratch_directory();
    REQUIRE(mkfifo("unread", 0666) == 0);
    REQUIRE_REFUSED("\"no/log\": No such file", .path = "no/log");
    REQUIRE_REFUSED("\".\": Is a directory", .path = ".");
    REQUIRE_REFUSED("\"unread\"", .path = "unread");
    REQUIRE_REFUSED("only one of", .path = "log", .descriptor = 1);
    REQUIRE_REFUSED("descriptor 999: it is not open", .descriptor = 999);
    REQUIRE_REFUSED("needs a .path", .rotate_size = 1);
    REQUIRE_REFUSED("the most is 1000", .path = "log", .rotate_keep = 1001);
    REQUIRE_REFUSED("no format", .format = 2);
    REQUIRE_REFUSED("no level", .level = 4);
    REQUIRE_FAILURE(lum_log_sink_remove((lum_log_sink){ 0 }), LUM_ERROR_INVALID, "never added");
}

TEST(place_of_a_removed_sink_is_used_again_but_its_handle_is_not)
{
    lum_log_sink last;
    for (int i = 1; i < 16; i++)
        REQUIRE((last = lum_log_sink_add(LUM_LOG_SINK(.path = "/dev/null"))).id);
    REQUIRE_REFUSED("16 sinks already", .path = "/dev/null");
    REQUIRE_OK(lum_log_sink_remove(last));
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.path = "/dev/null")).id);
    REQUIRE_FAILURE(lum_log_sink_remove(last), LUM_ERROR_INVALID, "removed already");
}

static void count_line(void *count, const lum_log_line *line)
{
    (void)line;
    ++*(int *)count;
}

static void add_and_remove_sinks(void)
{
    for (int i = 0; i < 100; i++) {
        int *count = calloc(1, sizeof *count);
        const lum_log_sink sink = lum_log_sink_add(LUM_LOG_SINK(.callback = count_line, .data = count));
        REQUIRE_OK(lum_log_set_levels(i % 2 ? "info" : "debug"));
        LUM_LOG_INFO("game", "line");
        REQUIRE_OK(lum_log_sink_remove(sink));
        REQUIRE(*count > 0);
        free(count);
    }
}

TEST(sinks_and_levels_may_change_from_several_threads_at_once)
{
    capture_start();
    on_threads(3, add_and_remove_sinks);
    REQUIRE_EQUAL(count_of(captured(), "line"), 300);
}
