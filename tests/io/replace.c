/* Replacing files. */
#include "io/fixture.h"
#include "log/capture.h"
#include "support/deny.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static lum_status replace_with_text(const char *path, const char *text)
{
    return lum_file_replace(scheduler, path, text, strlen(text));
}

static lum_status replace_with_pattern(const char *path, size_t size, unsigned seed)
{
    char *pattern = make_pattern(size, seed);
    const lum_status status = lum_file_replace(scheduler, path, pattern, size);
    free(pattern);
    return status;
}

static mode_t mode_of(const char *path)
{
    struct stat facts;
    REQUIRE_EQUAL(lstat(path, &facts), 0);
    return facts.st_mode;
}

IO_TEST_ANY_CALLER(file_is_made_and_then_replaced)
{
    REQUIRE_OK(replace_with_text("my save", "the first, longer one"));
    REQUIRE(holds_text("my save", "the first, longer one"));
    REQUIRE_OK(replace_with_text("my save", "second"));
    REQUIRE(holds_text("my save", "second"));
    REQUIRE_EQUAL(count_entries("."), 1);
}

IO_TEST(contents_may_be_large_or_empty_and_the_name_as_long_as_any)
{
    char name[NAME_MAX + 1] = { 0 };
    memset(name, 'n', NAME_MAX);
    REQUIRE_OK(replace_with_pattern(name, (4 << 20) + 5, 1));
    REQUIRE(holds_pattern(name, (4 << 20) + 5, 1));
    REQUIRE_OK(lum_file_replace(scheduler, name, NULL, 0));
    REQUIRE(holds_text(name, ""));
}

IO_TEST(old_file_keeps_its_extended_attributes)
{
    char value[8] = "";
    REQUIRE_OK(lum_file_replace(scheduler, "save", "old", 3));
    if (setxattr("save", "user.owner", "Ann", 3, 0) != 0)
        test_skip("this file system has no extended attributes");
    REQUIRE_OK(lum_file_replace(scheduler, "save", "new", 3));
    REQUIRE_EQUAL(getxattr("save", "user.owner", value, sizeof value), 3);
    REQUIRE_TEXT(value, "Ann");
}

IO_TEST(old_file_keeps_its_mode_and_a_new_one_follows_the_umask)
{
    umask(027);
    REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE_EQUAL(mode_of("save"), S_IFREG | 0640);
    REQUIRE_EQUAL(chmod("save", 0715), 0);
    REQUIRE_OK(replace_with_text("save", "newer"));
    REQUIRE_EQUAL(mode_of("save"), S_IFREG | 0715);
}

IO_TEST(symbolic_links_are_written_through_even_to_a_missing_file)
{
    REQUIRE(mkdir("a", 0700) == 0 && mkdir("b", 0700) == 0);
    REQUIRE(symlink("a/2", "1") == 0 && symlink("../b/real", "a/2") == 0);
    REQUIRE_OK(replace_with_text("1", "made"));
    REQUIRE(holds_text("b/real", "made"));
    REQUIRE_OK(replace_with_text("1", "replaced"));
    REQUIRE(holds_text("b/real", "replaced"));
    REQUIRE(S_ISLNK(mode_of("1")) && S_ISLNK(mode_of("a/2")));
    REQUIRE_EQUAL(count_entries("a") + count_entries("b"), 2);
}

static void *drain_pipe(void *path)
{
    return holds_pattern(path, 300000, 2) ? path : NULL;
}

IO_TEST_ANY_CALLER(pipe_is_written_to_and_stays_a_pipe)
{
    pthread_t reader;
    void *drained;
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    REQUIRE_EQUAL(pthread_create(&reader, NULL, drain_pipe, "pipe"), 0);
    REQUIRE_OK(replace_with_pattern("pipe", 300000, 2));
    pthread_join(reader, &drained);
    REQUIRE(drained && S_ISFIFO(mode_of("pipe")));
}

/* Closes `descriptor`. */
static lum_status replace_stdout_as(int descriptor, const char *text)
{
    const int saved = dup(STDOUT_FILENO);
    REQUIRE(dup2(descriptor, STDOUT_FILENO) == STDOUT_FILENO && close(descriptor) == 0);
    const lum_status status = replace_with_text("/dev/stdout", text);
    REQUIRE(dup2(saved, STDOUT_FILENO) == STDOUT_FILENO && close(saved) == 0);
    return status;
}

IO_TEST(standard_output_that_is_a_file_keeps_what_surrounds_the_data)
{
    const int output = open("output", O_WRONLY | O_CREAT, 0600);
    REQUIRE_EQUAL(write(output, "before ", 7), 7);
    REQUIRE_OK(replace_stdout_as(dup(output), "data"));
    REQUIRE_EQUAL(write(output, " after", 6), 6);
    close(output);
    REQUIRE(holds_text("output", "before data after"));
}

IO_TEST(standard_output_may_be_a_socket)
{
    int ends[2];
    char received[8] = { 0 };
    REQUIRE_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    REQUIRE_OK(replace_stdout_as(ends[0], "data"));
    REQUIRE(read(ends[1], received, sizeof received) == 4 && strcmp(received, "data") == 0);
    close(ends[1]);
}

IO_TEST(pipe_without_a_reader_is_an_error_and_not_a_signal)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0);
    REQUIRE_FAILURE(replace_stdout_as(ends[1], "data"), LUM_ERROR_SYSTEM, "\"/dev/stdout\": Broken pipe");
}

IO_TEST(refusal_to_write_names_the_file_and_the_cause)
{
    REQUIRE(mkdir("folder", 0700) == 0 && symlink("loop", "loop") == 0);
    REQUIRE_FAILURE(replace_with_text("folder", "x"), LUM_ERROR_INVALID, "cannot write \"folder\": it is a folder");
    REQUIRE_FAILURE(replace_with_text("no/save", "x"), LUM_ERROR_NOT_FOUND, "cannot write \"no/save\": No such file");
    REQUIRE_FAILURE(replace_with_text("no/", "x"), LUM_ERROR_NOT_FOUND, "\"no/\": No such file");
    REQUIRE_FAILURE(replace_with_text("", "x"), LUM_ERROR_NOT_FOUND, "\"\": No such file");
    REQUIRE_FAILURE(replace_with_text("loop", "x"), LUM_ERROR_SYSTEM, "\"loop\": Too many levels");
    REQUIRE_FAILURE(lum_file_replace(scheduler, "save", NULL, 1), LUM_ERROR_INVALID, "data is NULL");
    REQUIRE_EQUAL(count_entries(".") + count_entries("folder"), 2);
}

/* The file size limit stops a write part of the way, as a full disk does, and needs no privilege. */
static void run_out_of_room(void)
{
    put_text("save", "old");
    struct rlimit original;
    REQUIRE_EQUAL(getrlimit(RLIMIT_FSIZE, &original), 0);
    REQUIRE_EQUAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 20, original.rlim_max }), 0);
    REQUIRE_FAILURE(replace_with_pattern("save", 2 << 20, 3), LUM_ERROR_SYSTEM, "\"save\": File too large");
    REQUIRE_EQUAL(setrlimit(RLIMIT_FSIZE, &original), 0);
    REQUIRE(holds_text("save", "old"));
    REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE(holds_text("save", "new"));
    REQUIRE_EQUAL(count_entries("."), 1);
}

IO_TEST_ANY_CALLER(running_out_of_room_leaves_the_old_file_and_no_litter)
{
    run_out_of_room();
}

/* A filter cannot reach into the ring, so these two use the fallback. */
TEST(file_system_without_nameless_files_is_left_as_clean)
{
    NEEDS_SECCOMP(deny_system_call_with(SYS_openat, 2, O_TMPFILE & ~O_DIRECTORY, EOPNOTSUPP));
    run_in_setting(setting_of_round(1), run_out_of_room);
}

static void fail_to_sync(void)
{
    put_text("save", "old");
    REQUIRE_FAILURE(replace_with_text("save", "new"), LUM_ERROR_SYSTEM, "cannot write \"save\": No space left");
    REQUIRE(holds_text("save", "old"));
    REQUIRE_EQUAL(count_entries("."), 1);
}

TEST(disk_that_is_found_full_only_at_the_sync_leaves_the_old_file)
{
    NEEDS_SECCOMP(deny_system_call(SYS_fsync, ENOSPC));
    run_in_setting(setting_of_round(1), fail_to_sync);
}

#define DRAFT ".lumina-0123456789abcdef"

IO_TEST_ANY_CALLER(abandoned_draft_is_removed_and_files_with_like_names_are_not)
{
    put_text(DRAFT, "half");
    put_text(DRAFT ".keep", "mine");
    put_text(".lumina-notes-0123456789", "mine");
    REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE(access(DRAFT, F_OK) != 0);
    REQUIRE_EQUAL(count_entries("."), 3);
}

IO_TEST(draft_that_is_locked_or_open_for_writing_stays)
{
    put_text(DRAFT, "half");
    const int reader = open(DRAFT, O_RDONLY);
    REQUIRE_EQUAL(flock(reader, LOCK_EX), 0);
    REQUIRE_OK(replace_with_text("save", "new"));
    const int writer = open(DRAFT, O_WRONLY);
    close(reader);
    REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE(holds_text(DRAFT, "half"));
    close(writer);
    REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE_EQUAL(count_entries("."), 1);
}

IO_TEST(large_folder_is_searched_for_drafts_at_first_and_then_seldom)
{
    output_of("touch $(seq 640) " DRAFT);
    REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE(access(DRAFT, F_OK) != 0);
    put_text(DRAFT, "half");
    int replacements = 0;
    for (; access(DRAFT, F_OK) == 0; replacements++)
        REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE_EQUAL(replacements, 11);
}

enum {
    ROOM = 32 << 20
};

/* Each attempt runs out of room, so the kill cannot come too late. */
static _Noreturn void save_for_ever(int denial)
{
    REQUIRE(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && (!denial || deny_io_uring(denial)));
    REQUIRE_EQUAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ ROOM, ROOM }), 0);
    REQUIRE_OK(lum_log_set_levels("warning"));
    const void *data = mmap(NULL, ROOM + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS));
    for (;;)
        REQUIRE_FAILURE(lum_file_replace(scheduler, "save", data, ROOM + 1), LUM_ERROR_SYSTEM, "File too large");
}

static bool is_in_mid_write(pid_t process)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < 64; descriptor++) {
        char path[48];
        struct stat facts;
        snprintf(path, sizeof path, "/proc/%d/fd/%d", process, descriptor);
        if (stat(path, &facts) == 0 && facts.st_size > ROOM / 16 && facts.st_size < ROOM / 2)
            return true;
    }
    return false;
}

TEST_EACH(kill_in_mid_write_leaves_the_old_file_and_no_litter, 2)
{
    enter_scratch_directory();
    put_text("save", "old");
    const pid_t child = fork();
    if (child == 0)
        save_for_ever(setting_of_round(_i).denial);
    AWAIT(is_in_mid_write(child));
    REQUIRE(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    REQUIRE(holds_text("save", "old"));
    const bool has_nameless_files = open(".", O_WRONLY | O_TMPFILE, 0600) >= 0;
    REQUIRE(count_entries(".") <= (has_nameless_files ? 1 : 2));
}

static bool is_stopped_in_mid_write(pid_t process)
{
    REQUIRE(kill(process, SIGCONT) == 0);
    AWAIT(is_in_mid_write(process));
    REQUIRE(kill(process, SIGSTOP) == 0 && waitpid(process, NULL, WUNTRACED) == process);
    return count_entries(".") == 2 && is_in_mid_write(process);
}

/* The draft is made old, so that only its lock speaks for it. */
TEST(named_draft_stays_while_its_writer_lives_and_goes_after_a_kill)
{
    NEEDS_SECCOMP(deny_system_call_with(SYS_openat, 2, O_TMPFILE & ~O_DIRECTORY, EOPNOTSUPP));
    enter_scratch_directory();
    put_text("save", "old");
    const pid_t child = fork();
    if (child == 0)
        save_for_ever(EPERM);
    AWAIT(is_stopped_in_mid_write(child));
    output_of("touch -d @1000 .lumina-*");
    scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS));
    REQUIRE_OK(replace_with_text("save", "new"));
    REQUIRE_EQUAL(count_entries("."), 2);
    REQUIRE(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    REQUIRE_OK(replace_with_text("save", "newer"));
    REQUIRE_EQUAL(count_entries("."), 1);
    lum_scheduler_destroy(scheduler);
}
