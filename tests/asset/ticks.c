/* What ticks see of assets, and what saves keep of that. */
#include "asset/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void tell_changes(lum_batch *batch)
{
    static const char *const states[] = { "gone", "ready", "failed" };
    size_t count;
    const lum_asset_changed *changes = lum_batch_events(batch, LUM_ASSET_CHANGED, &count);
    for (size_t i = 0; i < count; i++) {
        tell("%" PRIu64 " %s %s, ", batch->tick, lum_asset_name(engine, changes[i].asset), states[changes[i].state]);
    }
}

static void ask_in_tick_three(lum_batch *batch)
{
    tell_changes(batch);
    if (batch->tick != 3 && batch->tick != 4)
        return;
    const lum_asset top = lum_asset_load(engine, "top.note");
    REQUIRE_FAILURE(lum_asset_wait(engine, top), LUM_ERROR_WRONG_PLACE, "a tick cannot wait");
    const note *value = lum_asset_value(engine, top, NOTE);
    REQUIRE_EQUAL(value != NULL, batch->tick == 4);
    REQUIRE(!value || lum_asset_get_state(engine, value->needs[0]) == LUM_ASSET_FAILED);
}

TEST_EACH(with_fast_an_asset_asked_for_in_one_tick_is_ready_in_the_next, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/top.note", ">gone.note");
    PLAY(.tick = ask_in_tick_three, .options = "--fast --ticks 5");
    REQUIRE_TEXT(story, "4 top.note ready, 4 gone.note failed, ");
}

static lum_asset slow;

static lum_status wait_for_slow(void *unused)
{
    (void)unused;
    return lum_asset_wait(engine, slow);
}

static void let_it_load_in_mid_tick(lum_batch *batch)
{
    slow = lum_asset_load(engine, "slow.note");
    if (batch->tick == 5) {
        lum_counter done = { 0 };
        lum_event_set(gate);
        REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = wait_for_slow, .counter = &done)));
        REQUIRE_OK(lum_counter_wait(&done));
    }
    tell("%d", lum_asset_get_state(engine, slow));
}

TEST_EACH(tick_sees_only_what_its_input_record_has_told, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/slow.note", "?");
    PLAY(.tick = let_it_load_in_mid_tick, .options = "--tick-rate 1000 --ticks 7");
    REQUIRE_TEXT(story, "0000011");
}

static void ask_without_waiting(lum_batch *batch)
{
    slow = lum_asset_load(engine, "slow.note");
    tell("%d", lum_asset_get_state(engine, slow));
    if (batch->tick == 2)
        lum_event_set(gate);
}

static void record_readiness(void)
{
    FRAMES_UNTIL(slow.id);
    lum_event_set(gate);
    REQUIRE_OK(lum_input_post(lum_engine_input(engine), LUM_ASSET_CHANGED,
                              &(lum_asset_changed){ .asset = slow, .state = LUM_ASSET_READY }));
    *story = '\0';
    WAIT_TICKS(1);
    REQUIRE_EQUAL(*story, '1');
}

TEST_EACH(record_that_says_ready_makes_its_tick_wait, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/slow.note", "?");
    PLAY(.tick = ask_without_waiting, .story = record_readiness, .options = "--tick-rate 1000");
}

typedef struct shelf {
    lum_asset asset;
} shelf;

static lum_component SHELF;

static void declare_shelf(void)
{
    SHELF = LUM_SINGLETON(lum_engine_world(engine), shelf, LUM_FIELD(shelf, asset));
    lum_asset_load(engine, "declared.note");
}

static void fill_shelf(void)
{
    ((shelf *)lum_singleton_write(lum_engine_world(engine), SHELF))->asset = loaded("top.note");
    REQUIRE_OK(lum_asset_hold(engine, lum_asset_load(engine, "held.note")));
    lum_asset_load(engine, "brief.note");
}

static void come_and_go(lum_batch *batch)
{
    tell_changes(batch);
    REQUIRE_TEXT(text_of(((const shelf *)lum_singleton_read(batch->world, SHELF))->asset), ">leaf.note");
    if (batch->tick == 70)
        lum_asset_load(engine, "late.note");
    if (batch->tick == 200)
        REQUIRE_OK(lum_asset_release(engine, lum_asset_load(engine, "held.note")));
}

static void write_notes(void)
{
    output_of("cd root && for n in declared leaf held brief late; do printf $n >$n.note; done");
    write_file("root/top.note", ">leaf.note");
}

TEST_EACH(run_from_a_save_at_any_tick_sees_what_the_whole_run_saw, WORKER_ROUNDS)
{
    prepare(_i);
    write_notes();
    PLAY(declare_shelf, fill_shelf, come_and_go, .options = "--fast --ticks 330");
    char whole[sizeof story], options[64];
    REQUIRE_CONTAINS(strcpy(whole, story),
                     "71 late.note ready, 129 brief.note gone, 193 late.note gone, 321 held.note gone");

    static const int breaks[] = { 0, 1, 63, 64, 65, 70, 128, 129, 201 };
    for (size_t i = 0; i < sizeof breaks / sizeof *breaks; i++) {
        *story = '\0';
        snprintf(options, sizeof options, "--fast --ticks %d --save half", breaks[i]);
        PLAY(declare_shelf, fill_shelf, come_and_go, .options = options);
        snprintf(options, sizeof options, "--fast --ticks %d --load half", 330 - breaks[i]);
        PLAY(declare_shelf, fill_shelf, come_and_go, .options = options);
        REQUIRE_TEXT(story, whole);
    }
}

static void roll_back(void)
{
    lum_world *world = lum_engine_world(engine);
    WAIT_TICKS(10);
    lum_snapshot *early = lum_snapshot_create(world);
    WAIT_TICKS(150);
    char first[sizeof story];
    strcpy(first, strstr(story, "71 "));
    REQUIRE_OK(lum_snapshot_restore(early, world));
    *story = '\0';
    WAIT_TICKS(150);
    REQUIRE_TEXT(story, first);
    lum_snapshot_destroy(early);
}

TEST_EACH(restoring_a_snapshot_takes_back_what_ticks_have_learnt, WORKER_ROUNDS)
{
    prepare(_i);
    write_notes();
    PLAY(declare_shelf, fill_shelf, come_and_go, .story = roll_back);
}

static void shelve_a_secret(void)
{
    ((shelf *)lum_singleton_write(lum_engine_world(engine), SHELF))->asset = loaded("../secret.note");
}

static void tell_shelf(lum_batch *batch)
{
    const lum_asset asset = ((const shelf *)lum_singleton_read(batch->world, SHELF))->asset;
    tell("%s", text_of(asset) ? text_of(asset) : lum_asset_reason(engine, asset));
}

TEST(name_from_a_save_cannot_leave_the_roots)
{
    prepare(1);
    write_notes();
    write_file("secret.note", "secret");
    PLAY(declare_shelf, shelve_a_secret, .options = "--ticks 0 --save game");
    PLAY(declare_shelf, NULL, tell_shelf, .options = "--fast --ticks 1 --load game");
    REQUIRE_CONTAINS(story, "outside the asset roots; allow its folder with --assets");
    REQUIRE_CONTAINS(captured(), "\"../secret.note\" was ready when this was recorded");
    *story = '\0';
    PLAY(declare_shelf, NULL, tell_shelf, .options = "--fast --ticks 1 --load game --assets .");
    REQUIRE_TEXT(story, "secret");
}

TEST(world_without_an_engine_opens_a_save_that_has_assets)
{
    prepare(1);
    write_notes();
    PLAY(declare_shelf, fill_shelf, .options = "--ticks 0 --save game");
    lum_scheduler *scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS));
    lum_snapshot *save = lum_snapshot_load(scheduler, "game");
    lum_world *world = lum_world_create(LUM_WORLD(.scheduler = scheduler));
    SHELF = LUM_SINGLETON(world, shelf, LUM_FIELD(shelf, asset));
    REQUIRE_OK(lum_snapshot_restore(save, world));
    /* Saves hold handles, so the handle of a name can never change. */
    REQUIRE_EQUAL(((const shelf *)lum_singleton_read(world, SHELF))->asset.id, 8537902048769211121);
    lum_world_destroy(world);
    lum_snapshot_destroy(save);
    lum_scheduler_destroy(scheduler);
}
