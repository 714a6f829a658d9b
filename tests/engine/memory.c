/* The memory of a frame. */
#include "base/compiler.h"
#include "engine/host.h"

#if LUM_ASAN
#include <sanitizer/asan_interface.h>
#endif

enum {
    BLOCKS = 512
};

static unsigned char *blocks[BLOCKS];

static size_t size_of(size_t block)
{
    return block * 13 % 5000;
}

static lum_status fill_blocks(void *unused, size_t begin, size_t end)
{
    (void)unused;
    for (size_t i = begin; i < end; i++) {
        REQUIRE((blocks[i] = lum_frame_allocate(engine, size_of(i))) && (uintptr_t)blocks[i] % 16 == 0);
        memset(blocks[i], (int)i, size_of(i));
        lum_yield();
    }
    return LUM_OK;
}

EACH_TICK(fill_and_check)
{
    REQUIRE_OK(lum_parallel_for(lum_engine_scheduler(batch->engine),
                                LUM_FOR(.count = BLOCKS, .min_batch = 16, .run = fill_blocks)));
    for (size_t i = 0; i < BLOCKS; i++)
        for (size_t j = 0; j < size_of(i); j += 7)
            REQUIRE_EQUAL(blocks[i][j], i % 256);
    return LUM_OK;
}

TEST_EACH(blocks_from_many_jobs_do_not_overlap, WORKER_ROUNDS)
{
    REQUIRE_EQUAL(run_module(MODULE(declare_fill_and_check), "%s --fast --ticks 5", workers(_i)), 0);
}

EACH_TICK(remember_blocks)
{
    blocks[batch->tick] = lum_frame_allocate(batch->engine, 100);
    REQUIRE(blocks[batch->tick] != blocks[batch->tick - 1]);
    REQUIRE(batch->tick < 3 || blocks[batch->tick] == blocks[batch->tick - 2]);
#if LUM_ASAN
    REQUIRE(!__asan_region_is_poisoned(blocks[batch->tick], 100));
    REQUIRE(__asan_address_is_poisoned(blocks[batch->tick] + 100));
    REQUIRE(batch->tick == 1 || __asan_address_is_poisoned(blocks[batch->tick - 1]));
#endif
    REQUIRE(!lum_frame_allocate(batch->engine, SIZE_MAX));
    REQUIRE_CONTAINS(lum_error_message(), "limit of 1 GiB");
    return LUM_OK;
}

TEST(memory_is_recycled_after_its_frame_and_poisoned_meanwhile)
{
    REQUIRE_EQUAL(run_module(MODULE(declare_remember_blocks), "--fast --ticks 6"), 0);
}
