/* Starting and stopping the watchdog, extensions, reporters, and the directory of reports. */
#include "support/test.h"
#include "watchdog/engine_hooks.h"
#include "watchdog/timeout_extension.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char scratch[] = "/tmp/lumina-watchdog-XXXXXX";
static char report_path[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

static void enter_scratch(void)
{
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0);
}

static void finish(void)
{
    lum_watchdog_stop();
    REQUIRE(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

static void start(void)
{
    enter_scratch();
    REQUIRE_OK(lum_watchdog_start(LUM_WATCHDOG(.limit = LUM_FOREVER, .report_directory = "my reports")));
}

/* Returns the text of a new report. */
static const char *report(void)
{
    static char text[1 << 20];
    REQUIRE_OK(lum_watchdog_report("a test", report_path, sizeof report_path));
    FILE *file = fopen(report_path, "r");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void touch(const char *path)
{
    REQUIRE(close(creat(path, 0600)) == 0);
}

TEST(bad_descriptors_are_refused_by_name)
{
    enter_scratch();
    touch("file");
    REQUIRE_FAILURE(lum_watchdog_start(LUM_WATCHDOG(.limit = -1)), LUM_ERROR_INVALID, ".limit");
    REQUIRE_FAILURE(lum_watchdog_start(LUM_WATCHDOG(.on_hang = 7)), LUM_ERROR_INVALID, ".on_hang");
    REQUIRE_FAILURE(lum_watchdog_start(LUM_WATCHDOG(.flags = 64)), LUM_ERROR_INVALID, ".flags");
    REQUIRE_FAILURE(lum_watchdog_start(LUM_WATCHDOG(.report_directory = "")), LUM_ERROR_INVALID, "empty");
    REQUIRE(lum_watchdog_start(LUM_WATCHDOG(.report_directory = "file")) != LUM_OK);
    REQUIRE_CONTAINS(lum_error_message(), "report directory \"file\": Not a directory");
    REQUIRE_FAILURE(lum_watchdog_report(NULL, NULL, 0), LUM_ERROR_CLOSED, "not running");
    finish();
}

TEST(only_one_watchdog_runs_and_it_can_start_again)
{
    start();
    REQUIRE_FAILURE(lum_watchdog_start(NULL), LUM_ERROR_WRONG_PLACE, "already running");
    lum_watchdog_stop();
    lum_watchdog_stop();
    REQUIRE_OK(lum_watchdog_start(LUM_WATCHDOG(.report_directory = "deep/er/")));
    REQUIRE(chdir("/") == 0);
    REQUIRE_CONTAINS(report(), "requested: a test\n");
    REQUIRE_CONTAINS(report_path, "/deep/er/lumina-");
    REQUIRE_FAILURE(lum_watchdog_report(NULL, (char[8]){ 0 }, 8), LUM_ERROR_LIMIT, "does not fit");
    finish();
}

/* Straight from the kernel, since a sanitizer keeps a table of its own. */
static uintptr_t handler_of(int number)
{
    extern int __sigaction(int, const struct sigaction *, struct sigaction *);
    struct sigaction action;
    REQUIRE(__sigaction(number, NULL, &action) == 0);
    return (uintptr_t)action.sa_handler;
}

TEST(handlers_are_installed_only_when_asked_for_and_are_put_back)
{
    const uintptr_t fault = handler_of(SIGSEGV), quit = handler_of(SIGQUIT);
    start();
    REQUIRE(handler_of(SIGSEGV) == fault && handler_of(SIGQUIT) == quit);
    lum_watchdog_stop();
    REQUIRE_OK(lum_watchdog_start(LUM_WATCHDOG(.flags = LUM_WATCHDOG_CRASHES | LUM_WATCHDOG_SIGQUIT)));
    REQUIRE(handler_of(SIGSEGV) != fault && handler_of(SIGQUIT) != quit);
    finish();
    REQUIRE(handler_of(SIGSEGV) == fault && handler_of(SIGQUIT) == quit);
}

static void fail_on_signal(int number)
{
    _exit(number);
}

TEST(real_time_signal_that_the_program_handles_is_left_alone)
{
    signal(SIGRTMAX - 1, fail_on_signal);
    const uintptr_t handler = handler_of(SIGRTMAX - 1);
    start();
    char silence[64];
    snprintf(silence, sizeof silence, "(%d), not answering", gettid());
    REQUIRE(!strstr(report(), silence) && handler_of(SIGRTMAX - 1) == handler);
    finish();
}

TEST_EACH(default_directory_follows_xdg_and_appears_only_with_a_report, 2)
{
    enter_scratch();
    setenv("HOME", scratch, true);
    setenv("XDG_STATE_HOME", _i ? scratch : "relative", true);
    REQUIRE_OK(lum_watchdog_start(NULL));
    REQUIRE_EQUAL(count_files("*") + count_files(".local"), 0);
    report();
    REQUIRE_EQUAL(count_files(_i ? "lumina/reports/*.txt" : ".local/state/lumina/reports/*.txt"), 1);
    finish();
}

TEST(report_with_no_directory_says_why_it_is_not_saved)
{
    unsetenv("HOME");
    unsetenv("XDG_STATE_HOME");
    REQUIRE_OK(lum_watchdog_start(NULL));
    REQUIRE_FAILURE(lum_watchdog_report(NULL, NULL, 0), LUM_ERROR_NOT_FOUND, "HOME");
    lum_watchdog_stop();
}

TEST(report_is_named_for_the_time_in_utc)
{
    struct tm parts = { 0 };
    start();
    const time_t before = time(NULL);
    report();
    REQUIRE(strptime(strrchr(report_path, '/'), "/lumina-%Y%m%d-%H%M%S.", &parts));
    REQUIRE(timegm(&parts) >= before && timegm(&parts) <= time(NULL) + 1);
    finish();
}

TEST(old_reports_and_their_traces_are_pruned_and_other_files_are_not)
{
    static const char *const others[] = { "notes.txt", "lumina-notes.txt", "lumina-20000101-000000.000-1-hang.txt.keep",
                                          "my-lumina-20000101-000000.000-1-hang.txt" };
    start();
    REQUIRE(chdir("my reports") == 0);
    for (size_t i = 0; i < LUM_COUNT_OF(others); i++)
        touch(others[i]);
    for (int i = 0; i < 50; i++) {
        char name[80];
        snprintf(name, sizeof name, "lumina-29990101-0000%02d.000-7-crash.txt", i);
        touch(name);
        snprintf(name, sizeof name, "lumina-29990101-0000%02d.000-7-crash.trace.json", i);
        touch(name);
    }
    report();
    REQUIRE_EQUAL(count_files("lumina-2*.txt"), 20);
    REQUIRE_EQUAL(count_files("*.trace.json"), 20);
    REQUIRE_EQUAL(count_files("lumina-29990101-00004*.txt") + count_files("lumina-29990101-00003[1-9]*.txt"), 19);
    for (size_t i = 0; i < LUM_COUNT_OF(others); i++)
        REQUIRE(access(others[i], F_OK) == 0);
    finish();
}

TEST(overlapping_extensions_cover_silence_until_the_longest_is_spent)
{
    const lum_watchdog_extension brief = lum_watchdog_extend("brief", 10), lasting = lum_watchdog_extend("lasting", 30);
    REQUIRE_EQUAL(lum_extensions_absorb(20), 0);
    REQUIRE_EQUAL(lum_extensions_absorb(25), 15);
    lum_watchdog_extension_end(brief);
    lum_watchdog_extension_end(lasting);

    const lum_watchdog_extension next = lum_watchdog_extend(NULL, LUM_FOREVER);
    lum_watchdog_extension_end(brief);
    REQUIRE_EQUAL(lum_extensions_absorb(LUM_SECONDS(1000)), 0);
    lum_watchdog_extension_end(next);
    REQUIRE_EQUAL(lum_extensions_absorb(5), 5);
}

TEST(extensions_past_the_limit_are_refused)
{
    REQUIRE(lum_watchdog_extend("backwards", -1).id == 0);
    for (int i = 0; i < LUM_MAX_EXTENSIONS; i++)
        REQUIRE(lum_watchdog_extend("task", 1).id != 0);
    const lum_watchdog_extension refused = lum_watchdog_extend("task", 1);
    REQUIRE(refused.id == 0);
    REQUIRE_CONTAINS(lum_error_message(), "64 extensions");
    lum_watchdog_extension_end(refused);
    REQUIRE(lum_watchdog_extend("task", 1).id == 0);
}

static void locate(lum_text *text, void *place)
{
    lum_text_add_string(text, place);
}

TEST(locator_adds_to_the_first_line_until_it_is_cleared)
{
    start();
    lum_watchdog_set_report_context(&(lum_report_context){ .locate = locate, .data = "tick 30, system \"a\nb\"" });
    REQUIRE_CONTAINS(report(), "\nrequested: a test, in tick 30, system \"a\\nb\"\n");
    lum_watchdog_set_report_context(NULL);
    REQUIRE_CONTAINS(report(), "\nrequested: a test\n");
    finish();
}

static void write_lines(void *count, lum_report *section)
{
    for (int i = 0; i < *(int *)count; i++)
        lum_report_line(section, "line %d", i);
}

TEST(reporter_writes_a_section_until_it_is_removed)
{
    int count = 2;
    char name[] = "inventory";
    const lum_reporter reporter = lum_reporter_add(LUM_REPORTER(.name = name, .write = write_lines, .data = &count));
    name[0] = '\0';
    start();
    REQUIRE_CONTAINS(report(), "\n-- inventory --\n  line 0\n  line 1\n\n");
    count = 100000;
    REQUIRE_CONTAINS(report(), "\n  (the rest does not fit)\n");
    REQUIRE_OK(lum_reporter_remove(reporter));
    REQUIRE(!strstr(report(), "inventory"));
    REQUIRE_FAILURE(lum_reporter_remove(reporter), LUM_ERROR_INVALID, "no such reporter");
    finish();
}

TEST(bad_reporters_and_those_past_the_limit_are_refused)
{
    REQUIRE(lum_reporter_add(LUM_REPORTER(.name = "mute")).id == 0);
    REQUIRE_CONTAINS(lum_error_message(), ".write");
    REQUIRE(lum_reporter_add(LUM_REPORTER(.write = write_lines)).id == 0);
    REQUIRE_CONTAINS(lum_error_message(), ".name");
    for (int i = 0; i <= 32; i++)
        REQUIRE_EQUAL(lum_reporter_add(LUM_REPORTER(.name = "one", .write = write_lines)).id != 0, i < 32);
    REQUIRE_CONTAINS(lum_error_message(), "the limit is 32");
}

typedef struct dawdler {
    lum_reporter self;
    atomic_bool released, finished;
} dawdler;

static void dawdle(void *data, lum_report *section)
{
    dawdler *state = data;
    REQUIRE_STATUS(lum_reporter_remove(state->self), LUM_ERROR_WRONG_PLACE);
    AWAIT(state->released);
    for (int i = 0; i < 100; i++)
        test_pause();
    lum_report_line(section, "too late");
    state->finished = true;
}

TEST(removing_a_reporter_waits_for_its_call_even_after_the_watchdog_has_stopped)
{
    static dawdler state;
    start();
    state.self = lum_reporter_add(LUM_REPORTER(.name = "slow", .write = dawdle, .data = &state));
    REQUIRE_CONTAINS(report(), "did not finish in time");
    finish();
    state.released = true;
    REQUIRE_OK(lum_reporter_remove(state.self));
    REQUIRE(state.finished);
}
