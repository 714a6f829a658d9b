/* Open files, and facts about files. */
#include "io/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static lum_file *open_file(const char *path, uint32_t flags)
{
    lum_file *file;
    REQUIRE_OK(STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = path, .flags = flags))));
    return file;
}

IO_TEST_ANY_CALLER(bytes_are_written_and_read_at_their_offsets)
{
    char buffer[16] = { 0 };
    size_t done;
    lum_file_info info = { .size = sizeof info };
    lum_file *file = open_file("file", LUM_FILE_CREATE);
    REQUIRE_OK(lum_file_write_at(file, 6, "world", 5));
    REQUIRE_OK(lum_file_write_at(file, 0, "hello ", 6));
    REQUIRE_OK(lum_file_sync(file));
    REQUIRE(holds_text("file", "hello world"));
    evict("file");
    REQUIRE_OK(lum_file_read_at(file, 4, buffer, sizeof buffer, &done));
    REQUIRE(done == 7 && strcmp(buffer, "o world") == 0);
    REQUIRE_OK(lum_file_get_info(file, &info));
    REQUIRE_EQUAL(info.length, 11);
    REQUIRE_OK(lum_file_close(file));
}

IO_TEST(read_past_the_end_is_short_or_without_a_count_an_error)
{
    char buffer[8];
    size_t done = 1;
    put_text("file", "12345");
    lum_file *file = open_file("file", 0);
    REQUIRE_OK(lum_file_read_at(file, 100, buffer, sizeof buffer, &done));
    REQUIRE_EQUAL(done, 0);
    REQUIRE_OK(lum_file_read_at(file, 1, buffer, 4, NULL));
    REQUIRE_FAILURE(lum_file_read_at(file, 2, buffer, 4, NULL), LUM_ERROR_INVALID,
                    "cannot read \"file\": it has only 3 of the 4 bytes at offset 2");
    REQUIRE_OK(lum_file_close(file));
}

IO_TEST(transfers_of_several_steps_work_past_4_gib)
{
    const size_t size = (9 << 20) + 3;
    const uint64_t offset = (UINT64_C(1) << 32) - 5;
    char *written = make_pattern(size, 1), *back = malloc(size);
    lum_file *file = open_file("sparse", LUM_FILE_NEW);
    REQUIRE_OK(lum_file_write_at(file, offset, written, size));
    REQUIRE_OK(lum_file_read_at(file, offset, back, size, NULL));
    REQUIRE(memcmp(back, written, size) == 0);
    REQUIRE_OK(lum_file_read_at(file, offset + 100, back, 100, NULL));
    REQUIRE(memcmp(back, written + 100, 100) == 0);
    REQUIRE_OK(lum_file_close(file));
    free(written);
    free(back);
}

/* The file is a hole in memory with a few marks, and the buffer is one small window mapped over and over, except where
 * the marks arrive. So neither takes much memory. One read cannot pass 2 GiB. */
IO_TEST(one_read_of_3_gib_arrives_whole)
{
    const size_t size = (size_t)3 << 30, window = 4 << 20;
    const size_t marks[] = { 0, ((size_t)2 << 30) - 4096, (size_t)2 << 30, size - sizeof(size_t) };
    const int source = memfd_create("source", 0), scrap = memfd_create("scrap", 0);
    REQUIRE(ftruncate(source, (off_t)size) == 0 && ftruncate(scrap, (off_t)window) == 0);
    char *buffer = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (size_t at = 0; at < size; at += window)
        REQUIRE(mmap(buffer + at, window, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, scrap, 0) ==
                buffer + at);
    for (size_t i = 0; i < 4; i++) {
        char *own = buffer + marks[i] / window * window;
        REQUIRE(mmap(own, window, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == own);
        REQUIRE_EQUAL(pwrite(source, &(size_t){ i + 1 }, sizeof(size_t), (off_t)marks[i]), sizeof(size_t));
    }
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", source);
    lum_file *file = open_file(path, 0);
    REQUIRE_OK(lum_file_read_at(file, 0, buffer, size, NULL));
    for (size_t i = 0; i < 4; i++)
        REQUIRE(memcmp(buffer + marks[i], &(size_t){ i + 1 }, sizeof(size_t)) == 0);
    REQUIRE_OK(lum_file_close(file));
    munmap(buffer, size);
    close(source);
    close(scrap);
}

IO_TEST(flags_decide_what_becomes_of_an_existing_file)
{
    lum_file *file;
    put_text("file", "kept");
    REQUIRE_OK(lum_file_close(open_file("file", LUM_FILE_CREATE)));
    REQUIRE_FAILURE(STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = "file", .flags = LUM_FILE_NEW))),
                    LUM_ERROR_SYSTEM, "cannot open \"file\": File exists");
    REQUIRE(holds_text("file", "kept"));
    REQUIRE_OK(lum_file_close(open_file("file", LUM_FILE_TRUNCATE)));
    REQUIRE(holds_text("file", ""));
}

IO_TEST_ANY_CALLER(stat_tells_what_the_system_tells)
{
    struct stat facts;
    lum_file *file;
    lum_file_info info = { .size = sizeof info };
    umask(022);
    REQUIRE_OK(
        STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = "file", .flags = LUM_FILE_NEW, .mode = 0662))));
    REQUIRE_OK(lum_file_close(file));
    REQUIRE(truncate("file", 77) == 0 && symlink("file", "link") == 0 && stat("file", &facts) == 0);
    REQUIRE_EQUAL(utimensat(AT_FDCWD, "file", (struct timespec[]){ { 1, 0 }, { 1700000000, 0 } }, 0), 0);
    REQUIRE_OK(lum_file_stat(scheduler, "link", &info));
    REQUIRE(info.kind == LUM_FILE_KIND_REGULAR && info.length == 77 && info.mode == 0640);
    REQUIRE(info.device == facts.st_dev && info.inode == facts.st_ino);
    REQUIRE_EQUAL(info.modified, LUM_SECONDS(1700000000));

    REQUIRE(lum_file_stat(scheduler, ".", &info) == LUM_OK && info.kind == LUM_FILE_KIND_FOLDER);
    REQUIRE(lum_file_stat(scheduler, "/dev/null", &info) == LUM_OK && info.kind == LUM_FILE_KIND_OTHER);
    REQUIRE_FAILURE(lum_file_stat(scheduler, "gone", &info), LUM_ERROR_NOT_FOUND, "cannot examine \"gone\": No such");
    REQUIRE_FAILURE(lum_file_stat(scheduler, ".", &(lum_file_info){ 0 }), LUM_ERROR_INVALID, ".size is 0");
}

IO_TEST_ANY_CALLER(each_of_a_thousand_ranges_gets_its_own_bytes)
{
    enum {
        COUNT = 1000,
        SIZE = 500
    };
    const size_t length = (size_t)COUNT * SIZE - 700;
    char *contents = malloc((size_t)COUNT * SIZE);
    lum_file_range *ranges = calloc(COUNT, sizeof *ranges);
    put_pattern("pack", length, 2);
    evict("pack");
    for (size_t i = 0; i < COUNT; i++) {
        const size_t offset = (COUNT - 1 - i) * SIZE;
        ranges[i] = (lum_file_range){ .offset = offset, .buffer = contents + offset, .size = SIZE, .done = 9 };
    }
    lum_file *file = open_file("pack", 0);
    REQUIRE_OK(lum_file_read_ranges(file, ranges, COUNT));
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE_EQUAL(ranges[i].done, i == 0 ? 0 : i == 1 ? 300 : SIZE);
    REQUIRE(is_pattern(contents, length, 2));
    REQUIRE_OK(lum_file_close(file));
    free(ranges);
    free(contents);
}

IO_TEST(ranges_may_be_empty_or_longer_than_a_step)
{
    const size_t size = 5 << 20;
    char *contents = malloc(size);
    lum_file_range ranges[] = { { 0 }, { 10, contents + 10, size - 10, 0 }, { 0, contents, 10, 0 } };
    put_pattern("pack", size, 3);
    lum_file *file = open_file("pack", 0);
    REQUIRE_OK(lum_file_read_ranges(file, NULL, 0));
    REQUIRE_OK(lum_file_read_ranges(file, ranges, 3));
    REQUIRE(ranges[0].done == 0 && ranges[1].done == size - 10 && is_pattern(contents, size, 3));
    REQUIRE_OK(lum_file_close(file));
    free(contents);
}

static void require_not_opened(const lum_file_desc *desc, lum_status status, const char *message)
{
    lum_file *file = (lum_file *)&file;
    REQUIRE_FAILURE(STATUS_OF(file = lum_file_open(scheduler, desc)), status, message);
    REQUIRE(!file);
}

IO_TEST(refusal_to_open_names_the_file_and_the_cause)
{
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    require_not_opened(LUM_FILE(.path = "gone", .flags = LUM_FILE_WRITE), LUM_ERROR_NOT_FOUND,
                       "\"gone\": No such file");
    require_not_opened(LUM_FILE(.path = "."), LUM_ERROR_INVALID, "cannot open \".\": it is a folder");
    require_not_opened(LUM_FILE(.path = "pipe"), LUM_ERROR_INVALID, "\"pipe\": a pipe or terminal has no offsets");
    require_not_opened(LUM_FILE(.path = "x", .flags = 64), LUM_ERROR_INVALID, "\"x\": .flags, 0x40, has an unknown");
    require_not_opened(LUM_FILE(.path = "x", .mode = 010000), LUM_ERROR_INVALID, "\"x\": .mode, 010000, is not");
    require_not_opened(LUM_FILE(.flags = 0), LUM_ERROR_INVALID, ".path is NULL");
    require_not_opened(NULL, LUM_ERROR_INVALID, "descriptor is NULL");
    REQUIRE_OK(lum_file_close(NULL));
}

IO_TEST(wrong_transfer_is_refused)
{
    char byte;
    put_text("file", "text");
    lum_file *file = open_file("file", 0);
    REQUIRE_FAILURE(lum_file_write_at(file, 0, "x", 1), LUM_ERROR_INVALID, "opened without LUM_FILE_WRITE");
    REQUIRE_FAILURE(lum_file_read_at(file, UINT64_MAX, &byte, 1, NULL), LUM_ERROR_INVALID, "past offset 2^63");
    REQUIRE_FAILURE(lum_file_read_at(file, INT64_MAX, &byte, 1, NULL), LUM_ERROR_INVALID, "past offset 2^63");
    REQUIRE_FAILURE(lum_file_read_at(file, 0, NULL, 1, NULL), LUM_ERROR_INVALID, "the buffer is NULL");
    REQUIRE_FAILURE(lum_file_read_at(file, 0, (void *)"constant", 1, NULL), LUM_ERROR_SYSTEM, "Bad address");
    REQUIRE_OK(lum_file_close(file));
}

IO_TEST(write_to_a_full_device_says_so)
{
    lum_file *file = open_file("/dev/full", LUM_FILE_WRITE);
    REQUIRE_FAILURE(lum_file_write_at(file, 0, "x", 1), LUM_ERROR_SYSTEM, "cannot write \"/dev/full\": No space left");
    REQUIRE_OK(lum_file_close(file));
}

IO_TEST_ANY_POOL(file_outlives_its_scheduler)
{
    lum_file *file = open_file("file", LUM_FILE_NEW);
    REQUIRE_OK(lum_scheduler_stop(scheduler));
    REQUIRE_OK(lum_file_write_at(file, 0, "stopped", 7));
    lum_scheduler_destroy(scheduler);
    scheduler = NULL;
    REQUIRE_OK(lum_file_write_at(file, 7, ", destroyed", 11));
    REQUIRE_OK(lum_file_close(file));
    REQUIRE(holds_text("file", "stopped, destroyed"));
}
