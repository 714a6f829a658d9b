/* A call from the wrong place is an error that names it, and changes nothing. */
#include "world/fixture.h"

static lum_entity other;

static const char *const complaints[] = {
    "writes place, which it declares only in .reads; add it to .writes",
    "reads target, which it does not declare; add it to .reads",
    "reads place of an entity outside its batch; add it to .reads_others",
    "writes health of an entity outside its batch; use lum_entity_set or an event",
    "writes score, which it does not declare; add it to .writes",
    "writes hit, which it does not declare; add it to .writes",
    "writes item, which it does not declare; add it to .writes",
    "calls lum_world_hash, which belongs outside any system",
    "calls lum_system_run, which needs the whole world; give it LUM_SYSTEM_MAIN_THREAD",
};

static bool trespass(lum_batch *batch, size_t kind)
{
    switch (kind) {
    case 0:
        return lum_batch_write(batch, PLACE);
    case 1:
        return lum_batch_read(batch, TARGET);
    case 2:
        return lum_entity_read(world, other, PLACE);
    case 3:
        return lum_entity_write(world, other, HEALTH);
    case 4:
        return lum_singleton_write(world, SCORE);
    case 5:
        return lum_world_emit(world, HIT, &(hit){ 0 }) == LUM_OK;
    case 6:
        return lum_buffer_create(world, ITEM, 1, nobody).id;
    case 7:
        return lum_world_hash(world, &(uint64_t){ 0 }) == LUM_OK;
    default:
        return lum_system_run(world, LUM_SYSTEM(.run = idle)) == LUM_OK;
    }
}

static lum_status steer(lum_batch *batch)
{
    REQUIRE(lum_entity_read(world, batch->entities[0], PLACE) && lum_entity_write(world, batch->entities[0], HEALTH));
    REQUIRE(!trespass(batch, (size_t)batch->data));
    return LUM_OK;
}

TEST_EACH(undeclared_access_names_the_system_the_component_and_the_cure, LUM_COUNT_OF(complaints))
{
    capture_start();
    start_pool(1, NULL);
    start_world(0);
    LUM_SPAWN(world, { PLACE, NULL }, { HEALTH, NULL });
    other = LUM_SPAWN(world, { PLACE, NULL }, { HEALTH, NULL }, { FROZEN, NULL });
    ADD_SYSTEM(steer, .data = as_data((size_t)_i), .reads = { PLACE }, .writes = { HEALTH }, .without = { FROZEN });
    const uint64_t before = hash();
    REQUIRE_FAILURE(lum_world_step(world), LUM_ERROR_FAILED, "a system failed in tick 1");
    const char *log = captured();
    REQUIRE_CONTAINS(log, "system \"steer\"");
    REQUIRE(strstr(log, complaints[_i]) && hash() == before);
    stop_world();
    stop_pool();
}

static lum_status reach_in(void *unused)
{
    (void)unused;
    REQUIRE_REFUSAL(lum_entity_create(world).id, LUM_ERROR_WRONG_PLACE, "lum_entity_create");
    REQUIRE_REFUSAL(lum_entity_read(world, other, HEALTH), LUM_ERROR_WRONG_PLACE, "lum_entity_read");
    REQUIRE_FAILURE(lum_entity_destroy(world, other), LUM_ERROR_WRONG_PLACE, "lum_entity_destroy");
    note('r');
    return LUM_OK;
}

static void reach_in_from_thread(void *unused)
{
    reach_in(unused);
}

static lum_status spawn_a_job(lum_batch *batch)
{
    (void)batch;
    return run_job(reach_in, NULL);
}

TEST_IN_WORLDS(job_or_thread_cannot_touch_the_world_even_if_a_system_starts_it)
{
    capture_start();
    other = spawn(1);
    REQUIRE_OK(run_job(reach_in, NULL));
    join_thread(start_thread(reach_in_from_thread, NULL));
    ADD_SYSTEM(spawn_a_job, .writes = { HEALTH });
    lum_world_step(world);
    REQUIRE_TEXT(notes(), "rrr");
    REQUIRE_TEXT(all_points(), "1 ");
}

static lum_status scribble(lum_batch *batch)
{
    ((health *)lum_batch_read(batch, HEALTH))[batch->count - 1].points++;
    return LUM_OK;
}

TEST_WITH_VALIDATION(write_through_a_read_only_column_is_found)
{
    capture_start();
    spawn_many(1000);
    ADD_SYSTEM(idle, .reads = { HEALTH });
    step(1);
    ADD_SYSTEM(scribble, .reads = { HEALTH });
    REQUIRE_STATUS(lum_world_step(world), LUM_ERROR_FAILED);
    REQUIRE_CONTAINS(captured(), "system \"scribble\" writes health through a read-only pointer");
}

static lum_status complain(lum_batch *batch)
{
    (void)batch;
    return lum_fail(LUM_ERROR_NOT_FOUND, "no way home");
}

static lum_status count_ticks(lum_batch *batch)
{
    ((score *)lum_singleton_write(batch->world, SCORE))->total++;
    return LUM_OK;
}

TEST_IN_WORLDS(failing_system_is_logged_sparingly_and_the_others_go_on)
{
    capture_start();
    ADD_SYSTEM(complain, .writes = { SCORE });
    ADD_SYSTEM(count_ticks, .writes = { SCORE });
    for (int i = 0; i < 200; i++)
        REQUIRE_STATUS(lum_world_step(world), LUM_ERROR_FAILED);
    REQUIRE_EQUAL(((const score *)lum_singleton_read(world, SCORE))->total, 200);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "tick 1: system \"complain\" failed: no way home");
    REQUIRE(count_of(log, "no way home") < 30);
}
