/* The sweep's own instruments, which must see every kind of failure and of leak. */
#include "base/memory.h"
#include "base/thread.h"
#include "sweep/faults.h"
#include "sweep/sweep.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

TEST_EACH(chosen_call_fails_alone_or_with_all_after_it, 2)
{
    faults_begin(2, _i);
    void *blocks[] = { lum_allocate(1, 1, "one"), lum_allocate_aligned(1, "two"), lum_reallocate(NULL, 1, 1, "three") };
    REQUIRE(blocks[0] && !blocks[1] && (blocks[2] == NULL) == _i);
    REQUIRE_EQUAL(faults_calls(), 3);
    REQUIRE_CONTAINS(faults_victim(), "aligned_alloc");
    free(blocks[0]);
    free(blocks[2]);
    REQUIRE(!faults_end());
}

static void return_at_once(void *unused)
{
    (void)unused;
}

TEST(each_kind_of_leak_is_seen)
{
    faults_begin(0, false);
    void *block = lum_reallocate(lum_allocate(1, 1, "a leak"), 1, 100000, "a leak");
    REQUIRE_CONTAINS(faults_end(), "a block");
    free(block);

    faults_begin(0, false);
    void *pages = lum_map_pages(1, "a leak");
    REQUIRE_CONTAINS(faults_end(), "a mapping");
    munmap(pages, 1);

    faults_begin(0, false);
    const int descriptor = eventfd(0, 0);
    REQUIRE_CONTAINS(faults_end(), "a descriptor");
    close(descriptor);

    pthread_t thread;
    faults_begin(0, false);
    REQUIRE_OK(lum_thread_start(&thread, "leak", LUM_UNPINNED, return_at_once, NULL));
    REQUIRE(faults_end());
    pthread_join(thread, NULL);
}

static void write_slowly(void *data, const lum_log_line *line)
{
    (void)line, (void)data;
    usleep(20000);
}

static void log_and_allocate(void)
{
    LUM_LOG_ERROR("sweep", "a line");
    void *block = lum_allocate(1, 1, "a block");
    if (made(block))
        free(block);
}

TEST(log_that_lags_is_not_taken_for_a_leak)
{
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = write_slowly)).id);
    sweep(log_and_allocate, SWEEP_MAY_COPE, false);
}
