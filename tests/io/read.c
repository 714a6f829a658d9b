/* Reading whole files. */
#include "io/fixture.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void require_pattern(const char *path, size_t limit, size_t size, unsigned seed)
{
    lum_bytes bytes;
    REQUIRE_OK(lum_file_read(scheduler, path, limit, &bytes));
    REQUIRE_EQUAL(bytes.size, size);
    REQUIRE(is_pattern(bytes.data, size, seed));
    REQUIRE_EQUAL(bytes.data[size], 0);
    lum_bytes_free(&bytes);
    REQUIRE(!bytes.data && !bytes.size);
}

IO_TEST_ANY_CALLER(file_arrives_whole_from_the_disk_and_from_the_cache)
{
    put_pattern("level one", 70001, 1);
    evict("level one");
    require_pattern("level one", 0, 70001, 1);
    require_pattern("level one", 0, 70001, 1);
}

IO_TEST(sizes_around_each_step_arrive_whole)
{
    static const size_t sizes[] = { 0, 1, 4096, (256 << 10) - 1, 256 << 10, (4 << 20) - 1, 4 << 20, (8 << 20) + 1 };
    for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        put_pattern("file", sizes[i], i);
        require_pattern("file", sizes[i], sizes[i], i);
        REQUIRE_EQUAL(unlink("file"), 0);
    }
}

IO_TEST(file_that_is_partly_cached_arrives_whole)
{
    put_pattern("file", 200000, 2);
    evict("file");
    const int descriptor = open("file", O_RDONLY);
    REQUIRE_EQUAL(posix_fadvise(descriptor, 0, 0, POSIX_FADV_RANDOM), 0);
    REQUIRE_EQUAL(read(descriptor, (char[8192]){ 0 }, 8192), 8192);
    close(descriptor);
    require_pattern("file", 0, 200000, 2);
}

IO_TEST(files_that_misstate_their_size_arrive_whole)
{
    static const char *const paths[] = { "/proc/self/cmdline", "/proc/self/limits", "/sys/devices/system/cpu/online" };
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        char expected[8192];
        FILE *file = fopen(paths[i], "r");
        REQUIRE(file);
        const size_t size = fread(expected, 1, sizeof expected, file);
        fclose(file);
        lum_bytes bytes;
        REQUIRE_OK(lum_file_read(scheduler, paths[i], 0, &bytes));
        REQUIRE(size > 0 && bytes.size == size && memcmp(bytes.data, expected, size) == 0);
        lum_bytes_free(&bytes);
    }
}

IO_TEST(proc_file_of_many_pages_arrives_to_its_end)
{
    lum_bytes bytes;
    REQUIRE_OK(lum_file_read(scheduler, "/proc/self/smaps", 0, &bytes));
    REQUIRE(bytes.size > 16384 && strlen(bytes.data) == bytes.size);
    REQUIRE_CONTAINS(bytes.data, "[stack]");
    lum_bytes_free(&bytes);
}

static void *feed_pipe(void *path)
{
    put_pattern(path, 300000, 3);
    return NULL;
}

IO_TEST_ANY_CALLER(pipe_is_read_until_its_writer_leaves)
{
    pthread_t writer;
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    REQUIRE_EQUAL(pthread_create(&writer, NULL, feed_pipe, "pipe"), 0);
    require_pattern("pipe", 300000, 300000, 3);
    pthread_join(writer, NULL);
}

IO_TEST(pipe_whose_writer_has_already_left_is_read_by_its_descriptor)
{
    int ends[2];
    char *pattern = make_pattern(1000, 4);
    REQUIRE(pipe(ends) == 0 && write(ends[1], pattern, 1000) == 1000 && close(ends[1]) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    require_pattern(path, 0, 1000, 4);
    close(ends[0]);
    free(pattern);
}

static void require_refusal(const char *path, size_t limit, lum_status status, const char *message)
{
    lum_bytes bytes = { "stale", 5 };
    REQUIRE_FAILURE(lum_file_read(scheduler, path, limit, &bytes), status, message);
    REQUIRE(!bytes.data && !bytes.size);
}

IO_TEST_ANY_CALLER(refusal_names_the_file_and_the_cause)
{
    put_text("six", "123456");
    REQUIRE(mkdir("folder", 0700) == 0 && symlink("loop", "loop") == 0);
    require_refusal("missing", 0, LUM_ERROR_NOT_FOUND, "cannot read \"missing\": No such file");
    require_refusal("", 0, LUM_ERROR_NOT_FOUND, "cannot read \"\": No such file");
    require_refusal("six/inside", 0, LUM_ERROR_NOT_FOUND, "\"six/inside\": Not a directory");
    require_refusal("folder", 0, LUM_ERROR_INVALID, "cannot read \"folder\": it is a folder");
    require_refusal("loop", 0, LUM_ERROR_SYSTEM, "\"loop\": Too many levels");
    require_refusal("six", 5, LUM_ERROR_LIMIT, "cannot read \"six\": it has 6 bytes, and the limit is 5");
    require_refusal("/dev/zero", 100000, LUM_ERROR_LIMIT, "\"/dev/zero\": it goes on past the limit of 100000 bytes");
    require_refusal(NULL, 0, LUM_ERROR_INVALID, "path is NULL");
}

IO_TEST(limit_of_zero_is_the_default)
{
    put_text("huge", "");
    REQUIRE_EQUAL(truncate("huge", LUM_FILE_DEFAULT_LIMIT + 1), 0);
    require_refusal("huge", 0, LUM_ERROR_LIMIT, "it has 268435457 bytes, and the limit is 268435456");
}
