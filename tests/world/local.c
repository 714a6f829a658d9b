/* The local world, as far as it needs no engine. */
#include "base/memory.h"
#include "world/checkpoint.h"
#include "world/fixture.h"
#include "world/reload.h"

#include "log/capture.h"

#include <stdlib.h>

typedef struct menu {
    int32_t row;
} menu;

static lum_component MENU;

static lum_world *local(void)
{
    return lum_world_local(world);
}

static lum_entity spawn_local(int32_t points)
{
    const lum_entity entity = LUM_SPAWN(local(), { HEALTH, &(health){ points } });
    REQUIRE(entity.id);
    return entity;
}

static int32_t local_points(lum_entity entity)
{
    const health *found = lum_entity_read(local(), entity, HEALTH);
    REQUIRE(found);
    return found->points;
}

static void open_menu(int32_t row)
{
    MENU = LUM_SINGLETON(local(), menu, LUM_FIELD(menu, row));
    ((menu *)lum_singleton_write(local(), MENU))->row = row;
}

static int32_t menu_row(void)
{
    return ((const menu *)lum_singleton_read(local(), MENU))->row;
}

TEST_IN_A_WORLD(local_state_shifts_no_handle_order_or_hash)
{
    spawn_many(3);
    step(1);
    const lum_entity plain_next = spawn(3);
    const uint64_t plain_hash = hash();
    stop_world();

    start_world(0);
    REQUIRE_OK(lum_entity_destroy(local(), spawn_local(70)));
    spawn_many(3);
    spawn_local(80);
    open_menu(2);
    REQUIRE(lum_buffer_create(local(), ITEM, 4, nobody).id);
    step(1);
    REQUIRE(spawn(3).id == plain_next.id);
    REQUIRE(hash() == plain_hash);
    REQUIRE_TEXT(all_points(), "0 1 2 3 ");
    REQUIRE_EQUAL(lum_entity_count(local()), 1);
    REQUIRE_EQUAL(lum_world_tick(local()), 1);
}

static void require_foreign(lum_world *wrong, lum_entity foreign, lum_entity own, const char *cause)
{
    const lum_status refused = LUM_ERROR_WRONG_PLACE;
    const void *value;
    REQUIRE_FAILURE(STATUS_OF(lum_entity_read(wrong, foreign, HEALTH)), refused, cause);
    REQUIRE_FAILURE(STATUS_OF(lum_entity_write(wrong, foreign, HEALTH)), refused, "lum_entity_write");
    REQUIRE_FAILURE(STATUS_OF(lum_entity_alive(wrong, foreign)), refused, "lum_entity_alive");
    REQUIRE_FAILURE(STATUS_OF(lum_entity_has(wrong, foreign, HEALTH)), refused, "lum_entity_has");
    REQUIRE_FAILURE(STATUS_OF(lum_buffer_create(wrong, ITEM, 1, foreign).id), refused, "lum_buffer_create");
    REQUIRE_FAILURE(lum_entity_read_many(wrong, &foreign, 1, HEALTH, &value), refused, cause);
    REQUIRE_FAILURE(lum_entity_set(wrong, foreign, PLACE, NULL), refused, cause);
    REQUIRE_FAILURE(lum_entity_remove(wrong, foreign, HEALTH), refused, cause);
    REQUIRE_FAILURE(lum_entity_set_name(wrong, foreign, "name"), refused, cause);
    REQUIRE_FAILURE(lum_entity_set_parent(wrong, foreign, own), refused, cause);
    REQUIRE_FAILURE(lum_entity_set_parent(wrong, own, foreign), refused, cause);
    REQUIRE_FAILURE(lum_entity_destroy(wrong, foreign), refused, cause);
    REQUIRE(lum_entity_alive(wrong, own));
}

TEST_IN_A_WORLD(handle_of_the_other_world_is_refused_and_means_no_entity_or_buffer_there)
{
    const lum_entity simulated = spawn(1), own = spawn_local(2);
    require_foreign(world, own, simulated, "which belongs to the local world");
    require_foreign(local(), simulated, own, "which belongs to the simulation");

    const lum_buffer shared = lum_buffer_create(world, ITEM, 1, nobody),
                     mine = lum_buffer_create(local(), ITEM, 2, own);
    REQUIRE(lum_buffer_read(local(), mine, ITEM, NULL));
    REQUIRE_FAILURE(STATUS_OF(lum_buffer_read(world, mine, ITEM, NULL)), LUM_ERROR_NOT_FOUND, "in the simulation");
    REQUIRE_FAILURE(STATUS_OF(lum_buffer_read(local(), shared, ITEM, NULL)), LUM_ERROR_NOT_FOUND, "in the local world");
}

static lum_status promise_entity(lum_batch *batch)
{
    *(lum_entity *)batch->data = spawn_local(9);
    return LUM_OK;
}

TEST_IN_A_WORLD(provisional_local_handle_leads_to_its_entity_and_is_refused_by_the_simulation)
{
    lum_entity promised = nobody;
    spawn_local(1);
    REQUIRE_OK(lum_system_run(local(), LUM_SYSTEM(.run = promise_entity, .data = &promised, .with = { HEALTH })));
    REQUIRE(promised.id & LUM_PROVISIONAL);
    REQUIRE_EQUAL(local_points(promised), 9);
    REQUIRE_FAILURE(lum_entity_destroy(world, promised), LUM_ERROR_WRONG_PLACE, "belongs to the local world");
}

static lum_status peek(lum_batch *batch)
{
    REQUIRE(!lum_singleton_read(lum_world_local(batch->world), MENU));
    return LUM_OK;
}

TEST_IN_WORLDS(tick_that_reads_local_state_fails_by_name)
{
    capture_start();
    open_menu(1);
    ADD_SYSTEM(peek, .name = "parallel");
    ADD_SYSTEM(peek, .name = "serial", .flags = LUM_SYSTEM_MAIN_THREAD);
    REQUIRE_STATUS(lum_world_step(world), LUM_ERROR_FAILED);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "system \"parallel\" calls lum_singleton_read on the local world in a tick");
    REQUIRE_CONTAINS(log, "system \"serial\" calls lum_singleton_read on the local world in a tick");
    REQUIRE_EQUAL(menu_row(), 1);
}

TEST_IN_A_WORLD(system_or_type_in_the_wrong_world_is_refused_by_name)
{
    open_menu(1);
    REQUIRE_FAILURE(lum_system_add(world, LUM_SYSTEM(.name = "steer", .run = idle, .reads = { MENU })),
                    LUM_ERROR_INVALID, "\"steer\" has menu in .reads, which belongs to the local world");
    REQUIRE_FAILURE(lum_system_add(local(), LUM_SYSTEM(.name = "steer", .run = idle)), LUM_ERROR_INVALID,
                    "\"steer\" is in stage UPDATE of the local world");
    REQUIRE_FAILURE(lum_system_run(local(), LUM_SYSTEM(.run = idle, .reads = { SCORE })), LUM_ERROR_INVALID,
                    "score in .reads, which belongs to the simulation");
    REQUIRE_FAILURE(STATUS_OF(lum_singleton_read(world, MENU)), LUM_ERROR_INVALID, "menu, which belongs to the local");
    REQUIRE_FAILURE(lum_world_emit(local(), HIT, &(hit){ .damage = 1 }), LUM_ERROR_INVALID,
                    "hit, which belongs to the");
    REQUIRE_FAILURE(STATUS_OF(LUM_SINGLETON(world, menu, LUM_FIELD(menu, row)).id), LUM_ERROR_INVALID,
                    "cannot declare menu in the simulation");
}

static lum_status snapshot_within(lum_batch *batch)
{
    return STATUS_OF(lum_snapshot_create(batch->data));
}

TEST_IN_A_WORLD(call_about_the_whole_simulation_refuses_the_local_world_and_its_queries)
{
    static const char cause[] = "is not for the local world";
    uint64_t unused;
    REQUIRE_FAILURE(lum_world_step(local()), LUM_ERROR_INVALID, cause);
    REQUIRE_FAILURE(lum_world_hash(local(), &unused), LUM_ERROR_INVALID, cause);
    REQUIRE_FAILURE(lum_world_set_time_scale(local(), 2), LUM_ERROR_INVALID, cause);
    REQUIRE_FAILURE(lum_world_change_level(local(), 2), LUM_ERROR_INVALID, cause);
    REQUIRE_FAILURE(STATUS_OF(lum_snapshot_create(local())), LUM_ERROR_INVALID, cause);
    lum_world_destroy(local());
    REQUIRE_CONTAINS(lum_error_message(), "lum_world_destroy is not for");

    capture_start();
    REQUIRE_FAILURE(lum_system_run(local(), LUM_SYSTEM(.name = "hud", .run = snapshot_within, .data = world)),
                    LUM_ERROR_WRONG_PLACE, "system \"hud\" calls lum_snapshot_create");
}

TEST_IN_A_WORLD(restore_replaces_local_state_with_the_saved_one_or_with_none)
{
    lum_snapshot *without = lum_snapshot_create(world);
    const lum_entity dead = spawn_local(1), kept = spawn_local(2);
    const lum_buffer bag = lum_buffer_create(local(), ITEM, 3, kept);
    REQUIRE_OK(lum_entity_set_name(local(), kept, "camera"));
    REQUIRE_OK(lum_entity_destroy(local(), dead));
    open_menu(4);
    lum_snapshot *with = lum_snapshot_create(world);

    REQUIRE_OK(lum_snapshot_restore(without, world));
    REQUIRE(lum_entity_count(local()) == 0 && menu_row() == 0);
    REQUIRE_OK(lum_snapshot_restore(with, world));
    REQUIRE(local_points(kept) == 2 && menu_row() == 4 && lum_buffer_read(local(), bag, ITEM, NULL));
    REQUIRE(lum_entity_find(local(), "camera").id == kept.id && !lum_entity_find(world, "camera").id);
    REQUIRE(spawn_local(3).id != dead.id && !lum_entity_alive(local(), dead));
    lum_snapshot_destroy(with);
    lum_snapshot_destroy(without);
}

TEST_IN_A_WORLD(save_whose_local_state_cannot_be_loaded_changes_neither_world)
{
    spawn(1);
    open_menu(4);
    change_build();
    MENU = LUM_COMPONENT(local(), menu, LUM_FIELD(menu, row));
    HEALTH = LUM_COMPONENT(world, health, LUM_FIELD(health, points));
    const lum_entity own = spawn_local(5);
    REQUIRE_FAILURE(carry_on(), LUM_ERROR_INVALID, "menu");
    REQUIRE(lum_entity_count(world) == 0 && local_points(own) == 5);
}

TEST_IN_A_WORLD(build_that_lacks_a_local_type_keeps_its_values_for_one_that_has_it)
{
    capture_start();
    open_menu(4);
    change_build();
    REQUIRE_OK(carry_on());
    change_build();
    open_menu(0);
    REQUIRE_OK(carry_on());
    REQUIRE_EQUAL(menu_row(), 4);
}

static lum_former_world *begin_reload(void)
{
    lum_former_world *former = lum_allocate_aligned(sizeof *former, "a test");
    REQUIRE_OK(lum_world_set_aside(world, former));
    return former;
}

TEST_IN_A_WORLD(reload_migrates_local_state_and_a_failed_one_puts_it_back)
{
    const lum_entity own = spawn_local(7);
    open_menu(4);
    lum_former_world *former = begin_reload();
    REQUIRE(LUM_SINGLETON(local(), menu, LUM_FIELD(menu, row)).id == MENU.id);
    lum_world_put_back(world, former);
    free(former);
    REQUIRE(menu_row() == 4 && local_points(own) == 7);

    typedef struct menu {
        double scroll;
        int64_t row;
    } menu;
    former = begin_reload();
    const lum_component wider = LUM_SINGLETON(local(), menu, LUM_FIELD(menu, scroll), LUM_FIELD(menu, row));
    HEALTH = LUM_COMPONENT(world, health, LUM_FIELD(health, points));
    REQUIRE_OK(lum_world_carry_over(world, former));
    free(former);
    REQUIRE(wider.id != MENU.id && local_points(own) == 7);
    REQUIRE_EQUAL(((const menu *)lum_singleton_read(local(), wider))->row, 4);
}

static lum_entity select_entity(lum_entity entity)
{
    return LUM_SPAWN(local(), { TARGET, &(target){ entity } });
}

static uint64_t selected_by(lum_entity selection)
{
    return ((const target *)lum_entity_read(local(), selection, TARGET))->entity.id;
}

TEST_IN_A_WORLD(rewind_leaves_local_state_but_for_references_to_entities_that_it_has_undone)
{
    const lum_entity survivor = spawn(1), revived = spawn(2), own = spawn_local(3);
    lum_world_checkpoint *checkpoint = lum_world_checkpoint_create(world);
    const lum_entity undone = spawn(4), passing = spawn(5);
    const lum_entity selections[] = { select_entity(survivor), select_entity(revived), select_entity(own),
                                      select_entity(undone), select_entity(passing) };
    REQUIRE_OK(lum_entity_destroy_many(world, (lum_entity[]){ revived, passing }, 2));
    open_menu(6);

    REQUIRE_OK(lum_world_rewind(world, checkpoint));
    REQUIRE(spawn(7).id == undone.id && spawn(8).id == passing.id);
    const lum_entity expected[] = { survivor, revived, own, nobody, nobody };
    for (size_t i = 0; i < LUM_COUNT_OF(selections); i++)
        REQUIRE(selected_by(selections[i]) == expected[i].id);
    REQUIRE_EQUAL(menu_row(), 6);
    lum_world_checkpoint_destroy(checkpoint);
}

TEST_IN_A_WORLD(reference_does_not_pass_to_the_entity_that_has_its_handle_in_another_future)
{
    lum_world_checkpoint *fork = lum_world_checkpoint_create(world);
    const lum_entity first = spawn(1);
    lum_world_checkpoint *future = lum_world_checkpoint_create(world);
    REQUIRE_OK(lum_world_rewind(world, fork));
    const lum_entity selection = select_entity(spawn(2));
    REQUIRE(selected_by(selection) == first.id);
    REQUIRE_OK(lum_world_rewind(world, future));
    REQUIRE_EQUAL(selected_by(selection), 0);
    lum_world_checkpoint_destroy(future);
    lum_world_checkpoint_destroy(fork);
}
