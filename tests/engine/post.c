/* Commands for the main thread, and messages for the next tick. */
#include "engine/host.h"
#include "log/capture.h"

#include <pthread.h>

enum {
    POSTERS = 4,
    POSTS = 2000,
};

typedef struct letter {
    int poster, number;
    char filler[100];
} letter;

static int received[POSTERS], received_total;
static pthread_t threads[POSTERS / 2];

static lum_status receive(void *data)
{
    const letter *note = data;
    REQUIRE(lum_on_main_thread());
    REQUIRE_EQUAL(note->number, received[note->poster]++);
    if (++received_total == POSTERS * POSTS)
        lum_engine_quit(engine, 0);
    return LUM_OK;
}

static lum_status post_many(void *poster)
{
    for (int i = 0; i < POSTS; i++) {
        letter note = { (int)(intptr_t)poster, i, "" };
        REQUIRE_OK(lum_engine_post(
            engine, LUM_COMMAND(.run = receive, .data = &note, .data_size = i % 2 ? sizeof note : 2 * sizeof(int))));
    }
    return LUM_OK;
}

static void *post_from_thread(void *poster)
{
    post_many(poster);
    return NULL;
}

static lum_status start_posters(lum_engine *own)
{
    for (intptr_t i = 0; i < POSTERS / 2; i++) {
        pthread_create(&threads[i], NULL, post_from_thread, (void *)i);
        REQUIRE_OK(
            lum_job_submit(lum_engine_scheduler(own), LUM_JOB(.run = post_many, .data = (void *)(i + POSTERS / 2))));
    }
    return LUM_OK;
}

static lum_status join_posters(lum_engine *own)
{
    (void)own;
    for (int i = 0; i < POSTERS / 2; i++)
        pthread_join(threads[i], NULL);
    return LUM_OK;
}

TEST_EACH(commands_from_threads_and_jobs_run_once_and_in_order, WORKER_ROUNDS)
{
    REQUIRE_EQUAL(run_module(MODULE(NULL, start_posters, join_posters), "%s --tick-rate 2000", workers(_i)), 0);
    REQUIRE_EQUAL(received_total, POSTERS * POSTS);
}

static lum_status repost_twice(void *data)
{
    int left = *(int *)data;
    tell("command@%d ", (int)lum_engine_frame(engine));
    return left-- ? lum_engine_post(engine, LUM_COMMAND(.name = "again", .run = repost_twice, .data = &left,
                                                        .data_size = sizeof left))
                  : lum_fail(LUM_ERROR_FAILED, "spent");
}

EACH_TICK(post_once)
{
    tell("tick%d ", (int)batch->tick);
    if (batch->tick > 1)
        return LUM_OK;
    return lum_engine_post(engine, LUM_COMMAND(.run = repost_twice, .data = &(int){ 2 }, .data_size = sizeof(int)));
}

TEST(command_waits_for_the_next_frame_or_the_end_and_its_failure_is_logged)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(declare_post_once), "--fast --ticks 3"), 0);
    REQUIRE_TEXT(story, "tick1 command@2 tick2 command@3 tick3 command@3 ");
    REQUIRE_TEXT(captured(), "command \"again\" failed: spent");
}

static lum_status answer(void *counter)
{
    tell("answered");
    return lum_counter_subtract(counter, 1);
}

static lum_status ask_main(void *unused)
{
    (void)unused;
    lum_counter answered = { 0 };
    REQUIRE_OK(lum_counter_add(&answered, 1));
    REQUIRE_OK(lum_engine_post(engine, LUM_COMMAND(.run = answer, .data = &answered)));
    return lum_counter_wait(&answered);
}

static lum_status submit_asker(lum_engine *own)
{
    return lum_job_submit(lum_engine_scheduler(own), LUM_JOB(.run = ask_main));
}

TEST_EACH(job_that_waits_for_main_does_not_hang_the_shutdown, WORKER_ROUNDS)
{
    REQUIRE_EQUAL(run_module(MODULE(.stop = submit_asker), "%s --ticks 0", workers(_i)), 0);
    REQUIRE_TEXT(story, "answered");
}

static lum_status post_nonsense(lum_engine *own)
{
    static char large[64 * 1024 + 1];
    REQUIRE_FAILURE(lum_engine_post(own, LUM_COMMAND(.name = "x")), LUM_ERROR_INVALID, "\"x\" has no .run");
    REQUIRE_FAILURE(lum_engine_post(own, LUM_COMMAND(.run = answer, .data = large, .data_size = sizeof large)),
                    LUM_ERROR_LIMIT, "64 KiB");
    return LUM_OK;
}

TEST(bad_command_is_refused)
{
    REQUIRE_EQUAL(run_module(MODULE(.start = post_nonsense), "--ticks 0"), 0);
}

typedef struct knock {
    int count;
} knock;

static lum_component KNOCK;
static lum_entity door;

static lum_status hear(lum_batch *batch)
{
    size_t count;
    const knock *knocks = lum_batch_events(batch, KNOCK, &count);
    for (size_t i = 0; i < count; i++)
        tell("knock%d@%d ", knocks[i].count, (int)batch->tick);
    return LUM_OK;
}

static lum_status knock_each_frame(lum_batch *batch)
{
    return lum_input_post(lum_engine_input(batch->engine), KNOCK, &(knock){ (int)batch->tick * 10 });
}

static lum_status declare_knocking(lum_engine *own)
{
    lum_world *world = lum_engine_world(own);
    KNOCK = LUM_EVENT_TYPE(world, knock, LUM_FIELD(knock, count));
    REQUIRE_OK(
        lum_system_add(world, LUM_SYSTEM(.name = "knock", .run = knock_each_frame, .stage = LUM_STAGE_FRAME_END)));
    return lum_system_add(world, LUM_SYSTEM(.name = "hear", .run = hear, .reads = { KNOCK }));
}

TEST(posted_event_reaches_the_next_tick_once_and_keeps_the_run_replayable)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(declare_knocking), "--validate --fast --ticks 3"), 0);
    REQUIRE_TEXT(story, "knock10@2 knock20@3 ");
    REQUIRE_TEXT(captured(), "");
}

static lum_status meddle(void *unused)
{
    (void)unused;
    for (int i = 0; i < 3; i++)
        door = lum_entity_create(lum_engine_world(engine));
    return LUM_OK;
}

static lum_status post_meddler(lum_engine *own)
{
    return lum_engine_post(own, LUM_COMMAND(.name = "meddler", .run = meddle));
}

TEST_EACH(write_outside_a_tick_is_named_once_and_fails_validation, 2)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(.start = post_meddler), "--fast --ticks 2 %s", _i ? "--validate" : ""), _i);
    REQUIRE_EQUAL(count_of(captured(), "command \"meddler\" calls lum_entity_create outside a tick"), 1);
    REQUIRE_EQUAL(door.id == 0, _i);
}

static lum_status look_at_door(void *entity)
{
    tell(lum_entity_alive(lum_engine_world(engine), *(lum_entity *)entity) ? "alive " : "gone ");
    return LUM_OK;
}

static lum_status carry_to_main(void *entity)
{
    REQUIRE(!lum_entity_alive(lum_engine_world(engine), *(lum_entity *)entity));
    REQUIRE_EQUAL(lum_error_status(), LUM_ERROR_WRONG_PLACE);
    return lum_engine_post(engine, LUM_COMMAND(.run = look_at_door, .data = entity, .data_size = sizeof(lum_entity)));
}

static lum_status make_and_break_door(lum_batch *batch)
{
    if (batch->tick == 1)
        door = lum_entity_create(batch->world);
    if (batch->tick == 3)
        REQUIRE_OK(lum_entity_destroy(batch->world, door));
    lum_counter sent = { 0 };
    REQUIRE_OK(
        lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = carry_to_main, .data = &door, .counter = &sent)));
    return lum_counter_wait(&sent);
}

static lum_status declare_door(lum_engine *own)
{
    return lum_system_add(lum_engine_world(own), LUM_SYSTEM(.name = "door", .run = make_and_break_door));
}

TEST_EACH(job_carries_an_entity_to_main_and_finds_it_alive_or_gone, WORKER_ROUNDS)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(declare_door), "%s --fast --ticks 4", workers(_i)), 0);
    REQUIRE_TEXT(story, "alive alive gone gone ");
}
