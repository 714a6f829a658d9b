/* That the main thread copies the world into pages which are already there. */
#include "engine/host.h"
#include "log/capture.h"
#include "replay/recorder.h"
#include "save/saves.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LEVEL_SIZE = 8 << 20,
    FEW_FAULTS = LEVEL_SIZE / 4096 / 4,
    LEVEL_TICK = 300,
};

typedef struct tile {
    uint64_t height;
} tile;

static lum_component TILE;
static uint64_t save_tick;

static lum_status play(lum_batch *batch)
{
    if (batch->tick == save_tick)
        return lum_engine_save(batch->engine, "quick");
    if (batch->tick != LEVEL_TICK)
        return LUM_OK;
    const lum_buffer level = lum_buffer_create(batch->world, TILE, LEVEL_SIZE / sizeof(tile), (lum_entity){ 0 });
    memset(lum_buffer_write(batch->world, level, TILE, NULL), 1, LEVEL_SIZE);
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    lum_world *world = lum_engine_world(own);
    TILE = LUM_BUFFER_TYPE(world, tile, LUM_FIELD(tile, height));
    return lum_system_add(world, LUM_SYSTEM(.name = "play", .run = play, .writes = { TILE }));
}

static void step_until(uint64_t tick)
{
    REQUIRE_OK(lum_engine_step(engine, tick - lum_world_tick(lum_engine_world(engine))));
    REQUIRE_OK(lum_counter_wait(&lum_saves_of(engine)->black_box_pages.prefaulting));
    REQUIRE_OK(lum_counter_wait(&lum_saves_of(engine)->autosave_pages.prefaulting));
}

static long faults_so_far(void)
{
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_minflt;
}

/* A sanitizer's shadow memory has faults of its own. */
static void require_few_faults_in(uint64_t tick)
{
    step_until(tick - 1);
    const long before = faults_so_far();
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE(LUM_ASAN || LUM_TSAN || faults_so_far() - before < FEW_FAULTS);
}

static void start_without_huge_pages(const char *options)
{
    enter_scratch_directory();
    REQUIRE(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0);
    char *here = realpath(".", NULL);
    REQUIRE(here && setenv("XDG_DATA_HOME", here, true) == 0);
    free(here);
    start_module(MODULE(declare), "%s", options);
}

static void stop(void)
{
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}

TEST_EACH(black_box_restarts_without_page_faults_after_the_world_has_grown, WORKER_ROUNDS)
{
    start_without_huge_pages(workers(_i));
    require_few_faults_in(LUM_BLACK_BOX_TICKS);
    require_few_faults_in(UINT64_C(2) * LUM_BLACK_BOX_TICKS);
    stop();
}

TEST(first_save_has_no_page_faults_and_nor_has_the_black_box_after_it)
{
    save_tick = 600;
    start_without_huge_pages("--workers 1");
    require_few_faults_in(save_tick);
    require_few_faults_in(LUM_BLACK_BOX_TICKS);
    stop();
    REQUIRE(access("lumina/saves/test/quick.sav", F_OK) == 0);
}

TEST(first_autosave_has_no_page_faults_even_as_the_black_box_restarts)
{
    start_without_huge_pages("--workers 1 --autosave 30");
    require_few_faults_in(LUM_BLACK_BOX_TICKS);
    stop();
    REQUIRE(access("lumina/saves/test/autosave-2.sav", F_OK) == 0);
}

TEST(game_with_no_black_box_and_no_autosave_keeps_no_spare_pages)
{
    start_without_huge_pages("--no-black-box");
    step_until(600);
    REQUIRE(!lum_saves_of(engine)->black_box_pages.pages.bytes && !lum_saves_of(engine)->autosave_pages.pages.bytes);
    stop();
}
