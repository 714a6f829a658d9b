/* What a client is told when the server's world is rewound or loaded. Updates go straight from world to world. */
#include "world/fixture.h"

#include "net/replication_client.h"
#include "world/builtin.h"
#include "world/checkpoint.h"
#include "world/raw_access.h"

typedef struct client {
    lum_replicas replicas;
    lum_protocol protocol;
    uint64_t round;
} client;

static lum_protocol protocol;
static lum_replicator publisher;
static client prompt, lagging;

static void declare_replication(lum_protocol *own)
{
    const lum_builtin builtins[] = {
        { LUM_REPLICATED, LUM_DESC(lum_component_desc, .name = "lum_replicated"), NULL },
        { LUM_REPLICA,
          LUM_BUILTIN(lum_replica, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_replica, original),
                      LUM_FIELD(lum_replica, reserved)),
          NULL },
    };
    const lum_component replicated[] = { HEALTH, TARGET, FROZEN, SCORE };
    REQUIRE_OK(lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins)));
    *own = (lum_protocol){ 0 };
    for (size_t i = 0; i < LUM_COUNT_OF(replicated); i++)
        REQUIRE_OK(lum_protocol_replicate(own, world, replicated[i]));
}

static void start_client(client *own)
{
    lum_world *server = world;
    start_world(0);
    *own = (client){ .replicas.world = world };
    declare_replication(&own->protocol);
    world = server;
}

static void stop_client(client *own)
{
    lum_id_map_free(&own->replicas.locals, NULL);
    lum_world_destroy(own->replicas.world);
}

#define TEST_WITH_CLIENTS(name)           \
    static void name##_served(void);      \
    TEST_IN_A_WORLD(name)                 \
    {                                     \
        declare_replication(&protocol);   \
        start_client(&prompt);            \
        start_client(&lagging);           \
        name##_served();                  \
        stop_client(&lagging);            \
        stop_client(&prompt);             \
        lum_replicator_clear(&publisher); \
    }                                     \
    static void name##_served(void)

static void update_from(lum_replicator *from, client *to)
{
    lum_vector bytes = { 0 };
    REQUIRE_OK(lum_replicator_scan(from, world, &protocol));
    lum_replicator_put_update(from, &protocol, to->round, &(lum_writer){ .bytes = &bytes });
    REQUIRE_OK(lum_replicas_update(&to->replicas, &to->protocol, bytes.bytes, bytes.length));
    to->round = from->round;
    lum_vector_free(&bytes);
}

static void update(client *to)
{
    update_from(&publisher, to);
}

static lum_entity replica_of(client *own, lum_entity original)
{
    return (lum_entity){ lum_replicas_local(&own->replicas, original.id) };
}

static const void *replicated_value(client *own, lum_entity original, lum_component component)
{
    return lum_world_value(own->replicas.world, replica_of(own, original), component.id);
}

static bool is_replicated(lum_entity entity)
{
    return lum_entity_has(world, entity, LUM_REPLICATED);
}

static void require_same_entity(client *own, lum_entity entity)
{
    const health *points = replicated_value(own, entity, HEALTH);
    const target *aim = lum_world_value(world, entity, TARGET.id), *copy = replicated_value(own, entity, TARGET);
    REQUIRE(points && points->points == GET(health, entity, HEALTH)->points);
    REQUIRE_EQUAL(replicated_value(own, entity, FROZEN) != NULL, lum_entity_has(world, entity, FROZEN));
    REQUIRE(!aim == !copy);
    if (aim)
        REQUIRE_EQUAL(lum_replicas_original(&own->replicas, copy->entity.id),
                      is_replicated(aim->entity) ? aim->entity.id : 0);
}

static void require_same_state(client *own)
{
    size_t count = 0;
    for (size_t i = 0; i < lum_entity_count(world); i++) {
        if (is_replicated(lum_world_entity_at(world, i))) {
            require_same_entity(own, lum_world_entity_at(world, i));
            count++;
        }
    }
    REQUIRE_EQUAL(lum_entity_count(own->replicas.world), count);
    REQUIRE(!memcmp(lum_world_singleton(own->replicas.world, SCORE.id), lum_world_singleton(world, SCORE.id),
                    sizeof(score)));
}

static lum_entity spawn_replicated(int32_t points)
{
    return LUM_SPAWN(world, { HEALTH, &(health){ points } }, { LUM_REPLICATED, NULL });
}

static void toggle(lum_entity entity, lum_component tag)
{
    REQUIRE_OK(lum_entity_has(world, entity, tag) ? lum_entity_remove(world, entity, tag)
                                                  : lum_entity_set(world, entity, tag, NULL));
}

static lum_entity any_entity(lum_random *random)
{
    return lum_world_entity_at(world, lum_random_index(random, lum_entity_count(world)));
}

static void change_something(lum_random *random)
{
    const lum_entity entity = any_entity(random);
    const int32_t number = (int32_t)lum_random_index(random, 1000);
    switch (lum_random_index(random, 8)) {
    case 0:
        REQUIRE_OK(lum_entity_destroy(world, entity));
        break;
    case 1:
        REQUIRE(spawn_replicated(number).id);
        break;
    case 2:
        toggle(entity, LUM_REPLICATED);
        break;
    case 3:
        toggle(entity, FROZEN);
        break;
    case 4:
        REQUIRE_OK(lum_entity_set(world, entity, TARGET, &(target){ any_entity(random) }));
        break;
    case 5:
        ((score *)lum_singleton_write(world, SCORE))->total = (uint64_t)number;
        break;
    default:
        REQUIRE_OK(lum_entity_set(world, entity, HEALTH, &(health){ number }));
    }
}

static void require_fresh_server_agrees(void)
{
    static client newcomer;
    lum_replicator fresh = { 0 };
    start_client(&newcomer);
    update_from(&fresh, &newcomer);
    require_same_state(&newcomer);
    stop_client(&newcomer);
    lum_replicator_clear(&fresh);
}

TEST_WITH_CLIENTS(clients_end_with_the_servers_state_among_rewinds_and_loads)
{
    lum_random random = lum_world_random(world, 0);
    lum_world_checkpoint *kept[4];
    for (int i = 0; i < 3 * LUM_CHUNK_ROWS; i++)
        spawn_replicated(i);
    for (int i = 0; i < 4 * LUM_CHUNK_ROWS; i++)
        change_something(&random);
    lum_snapshot *save = lum_snapshot_create(world);
    for (size_t i = 0; i < LUM_COUNT_OF(kept); i++)
        REQUIRE(kept[i] = lum_world_checkpoint_create(world));

    for (int round = 1; round <= 300; round++) {
        const size_t which = lum_random_index(&random, LUM_COUNT_OF(kept)), deed = lum_random_index(&random, 12);
        if (deed == 0) {
            REQUIRE_OK(lum_snapshot_restore(save, world));
        } else if (deed < 5) {
            REQUIRE_OK(lum_world_rewind(world, kept[which]));
        } else if (deed < 8) {
            lum_world_checkpoint_destroy(kept[which]);
            REQUIRE(kept[which] = lum_world_checkpoint_create(world));
        }
        for (size_t left = lum_random_index(&random, 6); left; left--)
            change_something(&random);
        update(&prompt);
        require_same_state(&prompt);
        if (round % 15 == 0) {
            update(&lagging);
            require_same_state(&lagging);
            require_fresh_server_agrees();
            lum_replicator_forget(&publisher, lagging.round);
        }
    }
    for (size_t i = 0; i < LUM_COUNT_OF(kept); i++)
        lum_world_checkpoint_destroy(kept[i]);
    lum_snapshot_destroy(save);
}

TEST_WITH_CLIENTS(what_a_client_gave_a_replica_does_not_pass_to_the_next_holder_of_its_handle)
{
    const lum_entity survivor = spawn_replicated(0);
    lum_world_checkpoint *before = lum_world_checkpoint_create(world);
    const lum_entity undone = spawn_replicated(1);
    update(&prompt);
    REQUIRE_OK(lum_entity_set(prompt.replicas.world, replica_of(&prompt, survivor), PLACE, NULL));
    REQUIRE_OK(lum_entity_set(prompt.replicas.world, replica_of(&prompt, undone), PLACE, NULL));

    REQUIRE_OK(lum_world_rewind(world, before));
    REQUIRE_EQUAL(spawn_replicated(1).id, undone.id);
    update(&prompt);
    require_same_state(&prompt);
    REQUIRE(replicated_value(&prompt, survivor, PLACE) && !replicated_value(&prompt, undone, PLACE));
    lum_world_checkpoint_destroy(before);
}

TEST_WITH_CLIENTS(unchanged_value_finds_the_entity_that_a_rewind_brings_back)
{
    const lum_entity prey = spawn_replicated(0), hunter = spawn_replicated(1);
    update(&prompt);
    REQUIRE_OK(lum_entity_set(world, hunter, TARGET, &(target){ prey }));
    lum_world_checkpoint *before = lum_world_checkpoint_create(world);
    update(&prompt);
    REQUIRE_OK(lum_entity_destroy(world, prey));
    update(&prompt);

    REQUIRE_OK(lum_world_rewind(world, before));
    update(&prompt);
    REQUIRE(replica_of(&prompt, prey).id);
    REQUIRE_EQUAL(((const target *)replicated_value(&prompt, hunter, TARGET))->entity.id, replica_of(&prompt, prey).id);
    lum_world_checkpoint_destroy(before);
}

TEST_WITH_CLIENTS(unchanged_value_finds_the_entity_that_begins_to_be_replicated)
{
    const lum_entity prey = spawn(0), hunter = spawn_replicated(1);
    update(&prompt);
    REQUIRE_OK(lum_entity_set(world, hunter, TARGET, &(target){ prey }));
    update(&prompt);
    toggle(prey, LUM_REPLICATED);
    update(&prompt);
    require_same_state(&prompt);
}

TEST_WITH_CLIENTS(mentions_that_no_value_holds_are_shed_and_the_others_are_kept)
{
    const lum_entity prey = spawn_replicated(0), hunter = spawn_replicated(1), fickle = spawn_replicated(2);
    REQUIRE_OK(lum_entity_set(world, hunter, TARGET, &(target){ prey }));
    toggle(hunter, FROZEN);
    for (int i = 0; i < 3000; i++) {
        REQUIRE_OK(lum_entity_set(world, fickle, TARGET, &(target){ spawn(i) }));
        update(&prompt);
    }
    REQUIRE(publisher.mentions.count < 1500);
    for (int i = 0; i < 2; i++) {
        toggle(prey, LUM_REPLICATED);
        update(&prompt);
    }
    require_same_state(&prompt);
}

/* A write that raises no version reaches the client only if its chunk is surveyed. */
TEST_WITH_CLIENTS(rewind_has_only_the_chunks_that_it_changes_surveyed)
{
    for (int i = 0; i < 3 * LUM_CHUNK_ROWS; i++)
        spawn_replicated(i);
    const lum_entity untouched = lum_world_entity_at(world, 0), hurt = lum_world_entity_at(world, LUM_CHUNK_ROWS);
    lum_world_checkpoint *before = lum_world_checkpoint_create(world);
    REQUIRE_OK(lum_entity_set(world, hurt, HEALTH, &(health){ -1 }));
    REQUIRE_OK(lum_entity_destroy(world, lum_world_entity_at(world, 2 * LUM_CHUNK_ROWS)));
    update(&prompt);

    REQUIRE_OK(lum_world_rewind(world, before));
    health *probe = lum_store_value(&world->store, untouched, HEALTH.id);
    probe->points = -1;
    update(&prompt);
    probe->points = 0;
    require_same_state(&prompt);
    lum_world_checkpoint_destroy(before);
}
