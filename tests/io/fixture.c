/* Sets the I/O tests up, and checks what they leave behind. */
#include "io/fixture.h"

#include "job/scheduler.h"
#include "support/deny.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

lum_scheduler *scheduler;

static void (*current_test)(void);

setting setting_of_round(int round)
{
    return (setting){ .denial = round % 2 ? EPERM : 0,
                      .workers = round / 2 % 2 ? LUM_NO_WORKERS : 2,
                      .in_job = round / 4 == 1,
                      .unregistered = round / 4 == 2 };
}

static lum_status run_as_job(void *data)
{
    (void)data;
    current_test();
    return LUM_OK;
}

static void *run_as_thread(void *data)
{
    current_test();
    return data;
}

static void run_as_caller(setting chosen)
{
    if (chosen.in_job) {
        lum_counter done = { 0 };
        REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.name = "test", .run = run_as_job, .counter = &done)));
        REQUIRE_OK(lum_counter_wait(&done));
    } else if (chosen.unregistered) {
        pthread_t thread;
        REQUIRE_EQUAL(pthread_create(&thread, NULL, run_as_thread, NULL), 0);
        pthread_join(thread, NULL);
    } else {
        current_test();
    }
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* The folder is made in the build tree, since /tmp is often in memory, where no read ever has to wait. */
void run_in_setting(setting chosen, void (*test)(void))
{
    char folder[] = "test-io.XXXXXX";
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    REQUIRE(!chosen.denial || deny_io_uring(chosen.denial));
    REQUIRE_OK(lum_log_set_levels("warning"));
    const int descriptors = count_entries("/proc/self/fd");
    scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = chosen.workers, .flags = LUM_SCHEDULER_NO_PIN));
    REQUIRE(scheduler);
    current_test = test;
    run_as_caller(chosen);
    lum_scheduler_destroy(scheduler);
    scheduler = NULL;
    REQUIRE_EQUAL(count_entries("/proc/self/fd"), descriptors);
    REQUIRE(chdir("..") == 0 && nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

char *make_pattern(size_t size, unsigned seed)
{
    uint64_t *words = malloc(size + sizeof *words);
    REQUIRE(words);
    for (size_t i = 0; i <= size / sizeof *words; i++)
        words[i] = (i + 1 + ((uint64_t)seed << 32)) * UINT64_C(0x9e3779b97f4a7c15) + seed;
    return (char *)words;
}

bool is_pattern(const char *data, size_t size, unsigned seed)
{
    char *pattern = make_pattern(size, seed);
    const bool same = memcmp(data, pattern, size) == 0;
    free(pattern);
    return same;
}

void put_bytes(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

void put_text(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

void put_pattern(const char *path, size_t size, unsigned seed)
{
    char *pattern = make_pattern(size, seed);
    put_bytes(path, pattern, size);
    free(pattern);
}

static bool holds_bytes(const char *path, const char *data, size_t size)
{
    FILE *file = fopen(path, "r");
    char *found = malloc(size + 1);
    REQUIRE(file && found);
    const bool same = fread(found, 1, size + 1, file) == size && memcmp(found, data, size) == 0;
    free(found);
    fclose(file);
    return same;
}

bool holds_text(const char *path, const char *text)
{
    return holds_bytes(path, text, strlen(text));
}

bool holds_pattern(const char *path, size_t size, unsigned seed)
{
    char *pattern = make_pattern(size, seed);
    const bool same = holds_bytes(path, pattern, size);
    free(pattern);
    return same;
}

void evict(const char *path)
{
    const int descriptor = open(path, O_RDONLY);
    REQUIRE(descriptor >= 0 && fdatasync(descriptor) == 0);
    REQUIRE_EQUAL(posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED), 0);
    close(descriptor);
}

int count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    REQUIRE(listing);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

void await_requests(uint32_t count)
{
    for (;;) {
        const lum_poller *poller = atomic_load(&scheduler->poller);
        if (poller && atomic_load(&poller->pending) == count)
            return;
        REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(100)));
    }
}
