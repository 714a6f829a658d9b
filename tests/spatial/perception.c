/* A world's own index, and what its agents perceive. */
#include "world/fixture.h"

#include "world/checkpoint.h"

static lum_entity stand(float x, float z, uint32_t layers)
{
    lum_transform transform = LUM_TRANSFORM_IDENTITY;
    transform.position = lum_vec3_make(x, 0, z);
    REQUIRE_OK(lum_world_add_space(world));
    return LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_PRESENCE, &(lum_presence){ .layers = layers } });
}

static const lum_perception *perceive(lum_entity agent, lum_senses senses)
{
    REQUIRE_OK(lum_entity_set(world, agent, LUM_SENSES, &senses));
    step(1);
    return GET(lum_perception, agent, LUM_PERCEPTION);
}

TEST_IN_WORLDS(agent_sees_ahead_and_hears_all_round_nearest_first)
{
    const lum_entity agent = stand(0, 0, 0), far_ahead = stand(0, -9, 0), behind = stand(0, 2, 0),
                     near = stand(0, -1, 0);
    const lum_entity aside = stand(6, -1, 2);
    stand(0, -11, 0);
    stand(0, 4, 0);
    const lum_perception *got =
        perceive(agent, (lum_senses){ .sight_range = 10, .field_of_view = 2, .hearing_range = 3 });
    REQUIRE_EQUAL(got->count, 3);
    REQUIRE(got->entities[0].id == near.id && got->senses[0] == (LUM_SENSE_SIGHT | LUM_SENSE_HEARING));
    REQUIRE(got->entities[1].id == behind.id && got->senses[1] == LUM_SENSE_HEARING);
    REQUIRE(got->entities[2].id == far_ahead.id && got->senses[2] == LUM_SENSE_SIGHT && got->distances[2] == 9);

    got = perceive(agent, (lum_senses){ .sight_range = 10, .sight_layers = 2 });
    REQUIRE(got->count == 1 && got->entities[0].id == aside.id && !got->entities[1].id);
    REQUIRE_EQUAL(perceive(agent, (lum_senses){ .hearing_range = 100, .attention = 2 })->count, 2);
}

TEST_IN_A_WORLD(child_perceives_from_where_its_parent_has_just_put_it)
{
    const lum_entity body = stand(100, 0, 2), head = stand(0, 0, 2), prey = stand(95, 0, 1);
    REQUIRE_OK(lum_entity_set_parent(world, head, body));
    const lum_senses senses = { .sight_range = 6, .field_of_view = 1, .sight_layers = 1 };
    REQUIRE_EQUAL(perceive(head, senses)->count, 0);
    ((lum_transform *)lum_entity_write(world, body, LUM_TRANSFORM))->rotation =
        lum_quat_facing(lum_vec3_make(-1, 0, 0));
    REQUIRE_EQUAL(perceive(head, senses)->entities[0].id, prey.id);
}

TEST_IN_A_WORLD(agent_perceives_after_a_rewind_or_a_load_what_it_did_the_first_time)
{
    const lum_senses senses = { .hearing_range = 5 };
    const lum_entity agent = stand(0, 0, 0), leaver = stand(1, 0, 0), victim = stand(2, 0, 0);
    lum_world_checkpoint *checkpoint = lum_world_checkpoint_create(world);
    lum_snapshot *save = lum_snapshot_create(world);
    REQUIRE_EQUAL(perceive(agent, senses)->count, 2);
    const uint64_t first_time = hash();
    for (int loads = 0; loads < 2; loads++) {
        ((lum_transform *)lum_entity_write(world, leaver, LUM_TRANSFORM))->position.x = 100;
        REQUIRE_OK(lum_entity_destroy(world, victim));
        stand(3, 0, 0);
        REQUIRE_EQUAL(perceive(agent, senses)->count, 1);
        REQUIRE_OK(loads ? lum_snapshot_restore(save, world) : lum_world_rewind(world, checkpoint));
        REQUIRE_EQUAL(perceive(agent, senses)->count, 2);
        REQUIRE_EQUAL(hash(), first_time);
    }
    lum_snapshot_destroy(save);
    lum_world_checkpoint_destroy(checkpoint);
}

TEST_IN_A_WORLD(entity_that_is_nowhere_is_named_and_the_others_go_on)
{
    capture_start();
    const lum_entity agent = stand(0, 0, 0);
    stand(NAN, 0, 0);
    stand(1, 0, 0);
    REQUIRE_OK(lum_entity_set(world, agent, LUM_SENSES, &(lum_senses){ .hearing_range = 5 }));
    REQUIRE_STATUS(lum_world_step(world), LUM_ERROR_FAILED);
    REQUIRE_CONTAINS(captured(), "entity 0x100000001 is left out of the space");
    REQUIRE_EQUAL(GET(lum_perception, agent, LUM_PERCEPTION)->count, 1);
}

static lum_status count_near(lum_batch *batch)
{
    size_t count = 0;
    const lum_space *space = lum_world_space(batch->world);
    if (space)
        REQUIRE_OK(lum_space_find(space, LUM_IN_RADIUS(.radius = 2), NULL, 0, &count));
    note((char)('0' + count));
    return LUM_OK;
}

TEST_IN_WORLDS(system_gets_the_index_only_if_it_declares_it)
{
    capture_start();
    stand(1, 0, 0);
    stand(3, 0, 0);
    ADD_SYSTEM(count_near, .reads = { LUM_SPACE });
    step(1);
    stand(2, 0, 0);
    ADD_SYSTEM(count_near, .name = "sly", .stage = LUM_STAGE_AUDIO);
    REQUIRE_STATUS(lum_world_step(world), LUM_ERROR_FAILED);
    REQUIRE_TEXT(notes(), "120");
    REQUIRE_CONTAINS(captured(), "system \"sly\" calls lum_world_space, but does not declare LUM_SPACE");
}
