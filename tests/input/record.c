/* The input record. */
#include "world/fixture.h"

#include <stdlib.h>

enum {
    TICKS = 40,
    POSTERS = 4,
    POSTS = 500,
};

typedef struct record {
    void *bytes;
    size_t size;
} record;

static lum_input *input;
static int32_t heard[POSTERS];

/* Each poster counts up, in its own residue class. */
static lum_status post_hits(void *poster)
{
    for (int32_t i = 0; i < POSTS; i++) {
        REQUIRE_OK(lum_input_post(input, HIT, &(hit){ .damage = i * POSTERS + (int32_t)(size_t)poster }));
        if (i % 16 == 0)
            lum_sleep(LUM_MICROSECONDS(20));
    }
    return LUM_OK;
}

static lum_status take_hits(lum_batch *batch)
{
    size_t count;
    const hit *hits = lum_batch_events(batch, HIT, &count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE_EQUAL(hits[i].damage / POSTERS, heard[hits[i].damage % POSTERS]++);
        spawn(hits[i].damage + (int32_t)batch->tick);
    }
    return LUM_OK;
}

static record take_record(void)
{
    const void *bytes;
    size_t size;
    REQUIRE_OK(lum_input_take(input, &bytes, &size));
    return (record){ size ? memcpy(malloc(size), bytes, size) : NULL, size };
}

static void play(record next)
{
    REQUIRE_OK(lum_input_apply(input, next.bytes, next.size));
    step(1);
}

TEST_IN_WORLDS(snapshot_and_the_records_after_it_give_the_hash_of_their_run)
{
    record records[TICKS];
    lum_counter posters = { 0 };
    REQUIRE(input = lum_input_create(world));
    ADD_SYSTEM(take_hits, .reads = { HIT });
    lum_snapshot *snapshot = lum_snapshot_create(world);
    submit_many(&posters, POSTERS, post_hits);
    for (int tick = 0; tick < TICKS; tick++) {
        REQUIRE_OK(tick == TICKS - 1 ? lum_counter_wait(&posters) : lum_sleep(LUM_MICROSECONDS(50)));
        play(records[tick] = take_record());
    }
    REQUIRE_EQUAL(lum_entity_count(world), POSTERS * POSTS);
    const uint64_t expected = hash();

    memset(heard, 0, sizeof heard);
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    for (int tick = 0; tick < TICKS; tick++) {
        play(records[tick]);
        free(records[tick].bytes);
    }
    REQUIRE(hash() == expected);
    lum_snapshot_destroy(snapshot);
    lum_input_destroy(input);
}

TEST_IN_A_WORLD(truncated_record_is_refused_whole)
{
    REQUIRE(input = lum_input_create(world));
    ADD_SYSTEM(take_hits, .reads = { HIT });
    REQUIRE_OK(lum_input_post(input, LUM_LEVEL_BEGUN, &(lum_level_begun){ 0 }));
    REQUIRE_OK(lum_input_post(input, HIT, &(hit){ .damage = 0 }));
    REQUIRE_OK(lum_input_post(input, HIT, &(hit){ .damage = 1 }));
    const record whole = take_record();
    for (size_t cut = 1; cut < 30; cut++)
        REQUIRE_FAILURE(lum_input_apply(input, whole.bytes, whole.size - cut), LUM_ERROR_INVALID, "damaged");
    step(1);
    REQUIRE_TEXT(all_points(), "");
    play(whole);
    REQUIRE_TEXT(all_points(), "2 3 ");
    free(whole.bytes);
    lum_input_destroy(input);
}

static lum_status post_in_tick(lum_batch *batch)
{
    (void)batch;
    REQUIRE_FAILURE(lum_input_post(input, HIT, &(hit){ 0 }), LUM_ERROR_WRONG_PLACE, "lum_world_emit");
    return LUM_OK;
}

TEST_IN_A_WORLD(post_of_what_is_no_event_or_from_a_tick_is_refused)
{
    capture_start();
    REQUIRE(input = lum_input_create(world));
    REQUIRE_FAILURE(lum_input_post(input, HEALTH, &(health){ 0 }), LUM_ERROR_INVALID, "LUM_EVENT_TYPE");
    ADD_SYSTEM(post_in_tick);
    REQUIRE_STATUS(lum_world_step(world), LUM_ERROR_FAILED);
    REQUIRE_EQUAL(take_record().size, 0);
    lum_input_destroy(input);
}

TEST_IN_A_WORLD(event_that_this_build_does_not_declare_is_named_once)
{
    char record[256];
    const void *bytes;
    size_t size;
    lum_input *own = lum_input_create(world);
    REQUIRE_OK(lum_input_post(own, HIT, &(hit){ 0 }));
    REQUIRE_OK(lum_input_take(own, &bytes, &size));
    memcpy(record, bytes, size);
    lum_input_destroy(own);
    change_build();
    capture_start();
    own = lum_input_create(world);
    REQUIRE(lum_input_apply(own, record, size) == LUM_OK && lum_input_apply(own, record, size) == LUM_OK);
    REQUIRE_TEXT(captured(), "the recorded hit has no place in this build, so the ticks go without it");
    lum_input_destroy(own);
}
