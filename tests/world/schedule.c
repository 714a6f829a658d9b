/* Which entities a system gets, and which systems run together. */
#include "world/fixture.h"

#include "world/world.h"

#include <stdlib.h>

static atomic_int visited, with_place, inside;

static lum_status count_visits(lum_batch *batch)
{
    visited += (int)batch->count;
    with_place += lum_batch_read(batch, PLACE) ? (int)batch->count : 0;
    return LUM_OK;
}

TEST_IN_WORLDS(query_has_required_optional_and_excluded_components)
{
    spawn_many(1000);
    LUM_SPAWN(world, { HEALTH, NULL }, { PLACE, NULL });
    LUM_SPAWN(world, { HEALTH, NULL }, { PLACE, NULL }, { FROZEN, NULL });
    LUM_SPAWN(world, { PLACE, NULL });
    ADD_SYSTEM(count_visits, .with = { HEALTH }, .optional = { PLACE }, .without = { FROZEN },
               .reads_others = { TARGET });
    step(1);
    REQUIRE(visited == 1001 && with_place == 1);
}

/* It returns only once another call is under way. */
static lum_status meet(lum_batch *batch)
{
    (void)batch;
    inside++;
    AWAIT(inside >= 2);
    return LUM_OK;
}

TEST_WITH_ONE_WORKER(systems_that_do_not_conflict_run_at_once)
{
    start_world(0);
    LUM_SPAWN(world, { HEALTH, NULL }, { PLACE, NULL }, { TARGET, NULL });
    ADD_SYSTEM(meet, .reads = { TARGET }, .writes = { HEALTH });
    ADD_SYSTEM(meet, .name = "other", .reads = { TARGET }, .writes = { PLACE });
    step(1);
    REQUIRE_EQUAL(inside, 2);
    stop_world();
}

TEST_WITH_ONE_WORKER(large_query_is_split_across_workers)
{
    start_world(0);
    spawn_many(1000);
    ADD_SYSTEM(meet, .writes = { HEALTH });
    step(1);
    REQUIRE_EQUAL(inside, 4);
    stop_world();
}

/* Each makes the points p into 3p plus its data, so the result tells the order. */
static lum_status fold(lum_batch *batch)
{
    health *healths = lum_batch_write(batch, HEALTH);
    lum_yield();
    for (size_t i = 0; i < batch->count; i++)
        healths[i].points = healths[i].points * 3 + (int32_t)(size_t)batch->data;
    return LUM_OK;
}

TEST_IN_WORLDS(conflicting_systems_run_in_the_order_of_their_stages_and_declarations)
{
    const lum_entity first = spawn_many(3000);
    ADD_SYSTEM(fold, .name = "last", .data = as_data(1), .stage = LUM_STAGE_AI, .writes = { HEALTH });
    ADD_SYSTEM(fold, .name = "second", .data = as_data(2), .writes = { HEALTH });
    ADD_SYSTEM(fold, .name = "third", .data = as_data(0), .writes = { HEALTH });
    ADD_SYSTEM(fold, .name = "first", .data = as_data(1), .stage = LUM_STAGE_PHYSICS, .writes = { HEALTH });
    step(1);
    REQUIRE_EQUAL(GET(health, first, HEALTH)->points, ((1 * 3 + 2) * 3 + 0) * 3 + 1);
}

static lum_status add_previous(lum_batch *batch)
{
    REQUIRE_EQUAL(++inside, 1);
    health *healths = lum_batch_write(batch, HEALTH);
    const target *targets = lum_batch_read(batch, TARGET);
    for (size_t i = 0; i < batch->count; i++)
        healths[i].points += GET(health, targets[i].entity, HEALTH)->points;
    lum_yield();
    inside--;
    return LUM_OK;
}

TEST_IN_WORLDS(system_that_reads_others_of_what_it_writes_runs_unsplit)
{
    lum_entity last = spawn(0);
    for (int i = 0; i < 3000; i++)
        last = LUM_SPAWN(world, { HEALTH, &(health){ 1 } }, { TARGET, &last });
    ADD_SYSTEM(add_previous, .reads = { TARGET }, .writes = { HEALTH }, .reads_others = { HEALTH });
    step(1);
    REQUIRE_EQUAL(GET(health, last, HEALTH)->points, 3000);
}

static lum_status spawn_frozen(lum_batch *batch)
{
    note('s');
    return batch->tick != 2 || LUM_SPAWN(world, { FROZEN, NULL }).id ? LUM_OK : lum_error_status();
}

static lum_status note_data(lum_batch *batch)
{
    return note_letter(batch->data);
}

TEST_IN_WORLDS(first_match_of_a_query_does_not_change_the_order_of_systems)
{
    ADD_SYSTEM(note_data, .data = as_data('a'), .with = { FROZEN }, .writes = { SCORE });
    ADD_SYSTEM(spawn_frozen, .writes = { SCORE });
    ADD_SYSTEM(note_data, .name = "after", .data = as_data('z'), .with = { FROZEN }, .reads = { SCORE });
    step(3);
    REQUIRE_TEXT(notes(), "ssasz");
}

static lum_status require_main_thread(lum_batch *batch)
{
    REQUIRE(lum_on_main_thread());
    note((char)('0' + lum_entity_count(batch->world)));
    REQUIRE_EQUAL(GET(health, spawn(5), HEALTH)->points, 5);
    return LUM_OK;
}

TEST_IN_WORLDS(main_thread_system_has_the_whole_world_at_once)
{
    ADD_SYSTEM(spawn_frozen);
    ADD_SYSTEM(require_main_thread, .flags = LUM_SYSTEM_MAIN_THREAD);
    step(2);
    REQUIRE_TEXT(notes(), "s0s2");
}

static int visits_in_a_tick(void)
{
    visited = 0;
    step(1);
    return visited;
}

TEST_IN_WORLDS(watcher_gets_only_the_batches_that_have_changed)
{
    const lum_entity first = spawn_many(1024);
    ADD_SYSTEM(count_visits, .changed = { HEALTH }, .optional = { PLACE });
    ADD_SYSTEM(idle, .writes = { HEALTH });
    REQUIRE_EQUAL(visits_in_a_tick(), 1024);
    REQUIRE_EQUAL(visits_in_a_tick(), 0);
    REQUIRE(lum_entity_write(world, first, HEALTH));
    REQUIRE_EQUAL(visits_in_a_tick(), 256);
    spawn(0);
    REQUIRE_EQUAL(visits_in_a_tick(), 1);
    ADD_SYSTEM(fold, .writes = { HEALTH });
    REQUIRE_EQUAL(visits_in_a_tick(), 0);
    REQUIRE_EQUAL(visits_in_a_tick(), 1025);
}

TEST_WITH_ONE_WORKER(lone_batch_costs_no_job)
{
    start_world(0);
    spawn_many(10);
    ADD_SYSTEM(count_visits, .reads = { HEALTH }, .optional = { PLACE });
    step(100);
    REQUIRE(visited == 1000 && statistics().finished == 0);
    stop_world();
}

TEST_IN_A_WORLD(printed_schedule_says_what_keeps_systems_apart)
{
    ADD_SYSTEM(idle, .name = "move", .reads = { TARGET }, .writes = { PLACE });
    ADD_SYSTEM(idle, .name = "aim", .writes = { TARGET });
    ADD_SYSTEM(idle, .name = "heal\033", .writes = { HEALTH }, .reads_others = { HEALTH });
    char *text;
    FILE *file = open_memstream(&text, &(size_t){ 0 });
    lum_schedule_print(world, file);
    fclose(file);
    REQUIRE_CONTAINS(text, "stage UPDATE\n  group 1\n    \"move\"\n    \"heal\\x1b\" (unsplit)\n  group 2\n"
                           "    \"aim\", after \"move\": writes target, which that reads\n");
    free(text);
}

#define REQUIRE_NOT_ADDED(part, ...) \
    REQUIRE_FAILURE(lum_system_add(world, LUM_SYSTEM(.name = "odd", .run = idle, __VA_ARGS__)), LUM_ERROR_INVALID, part)

TEST_IN_A_WORLD(bad_system_is_refused_by_name)
{
    REQUIRE_NOT_ADDED("\"odd\" both requires and excludes health", .reads = { HEALTH }, .without = { HEALTH });
    REQUIRE_NOT_ADDED("has score in .with, but it is a singleton", .with = { SCORE });
    REQUIRE_NOT_ADDED("lum_name, which is read only", .writes = { LUM_NAME });
    REQUIRE_NOT_ADDED("has no frames", .stage = LUM_STAGE_RENDER);
    ADD_SYSTEM(idle, .name = "odd");
    REQUIRE_NOT_ADDED("already a system named \"odd\"", .reads = { HEALTH });
}

static lum_component VELOCITY;

#define BOTH HEALTH, PLACE
#define NO_TYPE ((lum_component){ 0 })
#define NOTHING

TEST_IN_A_WORLD(type_that_is_not_declared_yet_is_named_in_any_place_of_any_list)
{
    const struct {
        lum_component types[2];
    } game = { { HEALTH } };
    REQUIRE_NOT_ADDED("\"odd\" has VELOCITY in .reads, but that handle is zero; declare the type",
                      .reads = { VELOCITY });
    REQUIRE_NOT_ADDED("VELOCITY in .writes,", .reads = { HEALTH }, .writes = { LUM_TRANSFORM, VELOCITY });
    REQUIRE_NOT_ADDED("VELOCITY in .with,", .with = { VELOCITY, HEALTH });
    REQUIRE_NOT_ADDED("VELOCITY in .without,", .without = { BOTH, VELOCITY });
    REQUIRE_NOT_ADDED("VELOCITY in .optional,", .optional = { { 0 }, VELOCITY });
    REQUIRE_NOT_ADDED("VELOCITY in .reads_others,", .reads_others = { VELOCITY }, .reads = { HEALTH });
    REQUIRE_NOT_ADDED("game.types[1] in .changed,", .changed = { game.types[0], game.types[1] });
    REQUIRE_FAILURE(lum_system_run(world, LUM_SYSTEM(.run = idle, .reads = { VELOCITY })), LUM_ERROR_INVALID,
                    "\"query\" has VELOCITY in .reads");
}

TEST_IN_A_WORLD(descriptor_that_is_filled_by_hand_may_have_zeros_only_at_the_end_of_a_list)
{
    lum_system_desc bare = { .size = sizeof bare, .run = idle, .reads = { HEALTH, VELOCITY } };
    lum_system_desc amended = *LUM_SYSTEM(.run = idle, .reads = { HEALTH });
    amended.reads[1] = PLACE;
    REQUIRE_OK(lum_system_run(world, &bare));
    REQUIRE_OK(lum_system_run(world, &amended));
    bare.reads[2] = amended.reads[3] = PLACE;
    REQUIRE_FAILURE(lum_system_run(world, &bare), LUM_ERROR_INVALID, "a zero handle in .reads[1]");
    REQUIRE_FAILURE(lum_system_run(world, &amended), LUM_ERROR_INVALID, "a zero handle in .reads[2]");
}

TEST_IN_A_WORLD(query_that_has_passed_is_refused_once_its_handle_is_zero)
{
    const lum_component types[] = { HEALTH, HEALTH, VELOCITY };
    for (size_t i = 0; i < LUM_COUNT_OF(types); i++)
        REQUIRE_STATUS(lum_system_run(world, LUM_SYSTEM(.run = idle, .reads = { PLACE, types[i] })),
                       i < 2 ? LUM_OK : LUM_ERROR_INVALID);
}

TEST_IN_A_WORLD(zero_that_is_meant_is_skipped)
{
    spawn_many(10);
    LUM_SPAWN(world, { HEALTH, NULL }, { PLACE, NULL });
    REQUIRE_OK(
        lum_system_run(world, LUM_SYSTEM(.run = count_visits, .reads = { { 0 }, NO_TYPE, BOTH, NOTHING },
                                         .with = { visited ? FROZEN : VELOCITY, HEALTH },
                                         .without = { { VELOCITY.id } }, .optional = { [3] = TARGET, FROZEN }, )));
    REQUIRE_EQUAL(visited, 1);
}
