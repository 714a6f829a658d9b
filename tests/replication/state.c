/* Clients end with the server's state, whatever it holds and whatever the link does. */
#include "replication/link.h"
#include "world/checkpoint.h"

#include <stdlib.h>

static bool has(client *own, lum_entity entity)
{
    return replica_of(own, entity).id;
}

static void require_same_reference(client *own, lum_entity original, lum_entity copy)
{
    REQUIRE_EQUAL(lum_replicas_original(&own->replicas, copy.id), has(own, original) ? original.id : 0);
}

static void require_same_buffer(client *own, lum_buffer original, lum_buffer copy, lum_component type)
{
    size_t count = 0, copy_count = 0;
    const void *values = original.id ? lum_buffer_read(world, original, type, &count) : NULL;
    const void *copies = copy.id ? lum_buffer_read(own->own.world, copy, type, &copy_count) : NULL;
    REQUIRE(!values == !copies && count == copy_count);
    if (values && copies && type.id == LUM_BYTES.id)
        REQUIRE(memcmp(values, copies, count) == 0);
    for (size_t i = 0; values && copies && type.id == ITEM.id && i < count; i++) {
        REQUIRE_EQUAL(((const item *)copies)[i].weight, ((const item *)values)[i].weight);
        require_same_reference(own, ((const item *)values)[i].maker, ((const item *)copies)[i].maker);
    }
}

static void require_same_entity(client *own, lum_entity entity)
{
    static const lum_family none;
    const lum_component plain[] = { HEALTH, FROZEN, LUM_NAME, LUM_TRANSFORM };
    for (size_t i = 0; i < LUM_COUNT_OF(plain); i++) {
        const void *value = lum_world_value(world, entity, plain[i].id), *copy = value_on(own, entity, plain[i]);
        const size_t size = lum_world_type(world, plain[i])->packed_size;
        ck_assert_msg(!value == !copy && (!value || !copy || memcmp(value, copy, size) == 0),
                      "%s of %#llx differs in tick %d", lum_world_type(world, plain[i])->name,
                      (unsigned long long)entity.id, (int)tick);
    }
    const target *aim = lum_world_value(world, entity, TARGET.id), *aim_copy = value_on(own, entity, TARGET);
    const bag *kit = lum_world_value(world, entity, BAG.id), *kit_copy = value_on(own, entity, BAG);
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id), *copy = value_on(own, entity, LUM_FAMILY);
    REQUIRE(!aim == !aim_copy && !kit == !kit_copy);
    if (aim && aim_copy)
        require_same_reference(own, aim->entity, aim_copy->entity);
    if (kit && kit_copy) {
        require_same_buffer(own, kit->items, kit_copy->items, ITEM);
        require_same_buffer(own, kit->notes, kit_copy->notes, LUM_BYTES);
    }
    require_same_reference(own, (family ? family : &none)->parent, (copy ? copy : &none)->parent);
}

static void require_same_state(client *own, bool has_all)
{
    size_t count = 0;
    for (size_t i = 0; i < lum_entity_count(world); i++) {
        const lum_entity entity = lum_world_entity_at(world, i);
        const bool is_replicated = lum_entity_has(world, entity, LUM_REPLICATED);
        const bool is_visible = is_replicated && (has_all || lum_bitset_has(&own->view.sets[LUM_VIEW_VISIBLE],
                                                                            lum_replicated_id(entity.id)));
        REQUIRE_EQUAL(has(own, entity), is_visible);
        if (is_visible)
            require_same_entity(own, entity);
        count += is_visible;
    }
    REQUIRE_EQUAL(lum_entity_count(own->own.world), count);
    const score *board = lum_world_singleton(world, SCORE.id), *copy = lum_world_singleton(own->own.world, SCORE.id);
    REQUIRE_EQUAL(copy->total, board->total);
    require_same_reference(own, board->leader, copy->leader);
    require_same_buffer(own, board->map, copy->map, LUM_BYTES);
}

static lum_entity any_entity(lum_random *random)
{
    return lum_world_entity_at(world, lum_random_index(random, lum_entity_count(world)));
}

static void change_bag(lum_random *random, lum_entity entity)
{
    const bag *old = lum_entity_read(world, entity, BAG);
    bag kit =
        old ? *old : (bag){ lum_buffer_create(world, ITEM, 0, entity), lum_buffer_create(world, LUM_BYTES, 0, entity) };
    const size_t item_count = 1 + lum_random_index(random, 4), note_count = 1 + lum_random_index(random, 9000);
    if (!old || lum_random_index(random, 2))
        REQUIRE_OK(lum_entity_set(world, entity, BAG, &kit));
    REQUIRE_OK(lum_buffer_resize(world, kit.items, ITEM, item_count));
    *(item *)lum_buffer_write_range(world, kit.items, ITEM, item_count - 1, 1) =
        (item){ any_entity(random), (uint16_t)note_count };
    REQUIRE_OK(lum_buffer_resize(world, kit.notes, LUM_BYTES, note_count));
    const size_t first = lum_random_index(random, note_count);
    const size_t count = LUM_MIN(note_count - first, first % 3 ? 2 : 2000);
    memset(lum_buffer_write_range(world, kit.notes, LUM_BYTES, first, count), (int)first, count);
}

static void change_something(lum_random *random)
{
    const lum_entity entity = any_entity(random);
    const int32_t number = (int32_t)lum_random_index(random, 100);
    char name[16];
    switch (lum_random_index(random, 16)) {
    case 0:
        REQUIRE_OK(lum_entity_destroy(world, entity));
        break;
    case 1:
    case 2:
        spawn_at(number, (float)number);
        break;
    case 3:
        toggle(entity, LUM_REPLICATED);
        break;
    case 4:
        toggle(entity, FROZEN);
        break;
    case 5:
        REQUIRE_OK(lum_entity_set(world, entity, TARGET, &(target){ any_entity(random) }));
        break;
    case 6:
        *(score *)lum_singleton_write(world, SCORE) = (score){ (uint64_t)number, entity, { 0 } };
        break;
    case 7:
        lum_entity_set_parent(world, entity, number % 3 ? any_entity(random) : (lum_entity){ 0 });
        break;
    case 8:
        snprintf(name, sizeof name, "name %d", number % 10);
        if (lum_entity_find(world, name).id)
            REQUIRE_OK(lum_entity_set_name(world, lum_entity_find(world, name), NULL));
        REQUIRE_OK(lum_entity_set_name(world, entity, name));
        break;
    case 9:
        change_bag(random, entity);
        break;
    case 10:
        REQUIRE_OK(lum_entity_remove(world, entity, number % 2 ? BAG : TARGET));
        break;
    case 11:
        REQUIRE_OK(lum_entity_set(world, entity, LUM_OWNER, &(lum_owner){ .player = (uint32_t)number % 20 }));
        break;
    case 12:
    case 13:
        move_to(entity, (float)number);
        break;
    default:
        REQUIRE_OK(lum_entity_set(world, entity, HEALTH, &(health){ number }));
    }
}

static void go_back_or_keep(lum_random *random, const lum_snapshot *save, lum_world_checkpoint **kept)
{
    const size_t deed = lum_random_index(random, 60);
    if (deed == 0) {
        REQUIRE_OK(lum_snapshot_restore(save, world));
    } else if (deed < 5) {
        REQUIRE_OK(lum_world_rewind(world, *kept));
    } else if (deed < 12) {
        lum_world_checkpoint_destroy(*kept);
        REQUIRE(*kept = lum_world_checkpoint_create(world));
    }
}

TEST_EACH(clients_end_with_the_servers_state_among_losses_rewinds_and_loads, 10)
{
    const float radius = _i % 2 ? 20 : 0;
    start_server(&(rules){
        .settings = { .interest_radius = radius, .budget = _i % 3 ? 0 : 20000, .update_rate = _i % 4 < 2 ? 60 : 20 } });
    client *prompt = add_client(0), *remote = add_client(1), *late = NULL;
    remote->delay = 4, remote->jitter = 8, remote->loss = 0.25f;
    lum_random random = lum_world_random(world, (uint64_t)_i);
    for (int i = 0; i < LUM_CHUNK_ROWS; i++) {
        spawn(i);
        spawn_at(i, (float)i);
        change_something(&random);
    }
    lum_snapshot *save = lum_snapshot_create(world);
    lum_world_checkpoint *kept = lum_world_checkpoint_create(world);
    for (int round = 1; round <= 300; round++) {
        go_back_or_keep(&random, save, &kept);
        for (size_t left = lum_random_index(&random, 12); left; left--)
            change_something(&random);
        run(1);
        late = round == 130 ? add_client(2) : late;
        if (round % 50)
            continue;
        settle();
        require_same_state(prompt, radius == 0);
        require_same_state(remote, radius == 0);
        if (late)
            require_same_state(late, radius == 0);
    }
    lum_world_checkpoint_destroy(kept);
    lum_snapshot_destroy(save);
    stop_all();
}

TEST(lost_update_delays_no_later_one)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    own->delay = 5;
    const lum_entity counter = spawn(0);
    int32_t last = 0, longest_step = 0;
    for (int32_t i = 1; i <= 200; i++) {
        REQUIRE_OK(lum_entity_set(world, counter, HEALTH, &(health){ i }));
        own->is_cut = i == 150;
        run(1);
        const health *seen = value_on(own, counter, HEALTH);
        longest_step = i > 100 ? LUM_MAX(longest_step, seen->points - last) : 0;
        last = seen ? seen->points : 0;
    }
    REQUIRE_EQUAL(longest_step, 2);
    stop_all();
}

TEST(change_that_is_lost_with_its_repeat_is_sent_again)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity entity = spawn(1), doomed = spawn(2);
    settle();
    own->loss = 1;
    REQUIRE_OK(lum_entity_set(world, entity, HEALTH, &(health){ 3 }));
    REQUIRE_OK(lum_entity_destroy(world, doomed));
    run(200);
    own->loss = 0;
    settle();
    require_same_state(own, true);
    stop_all();
}

TEST(server_that_hears_no_acknowledgement_for_long_stops_using_its_baseline)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity counter = spawn(0);
    settle();
    for (int32_t i = 1; i <= 3 * LUM_MAX_SAMPLES; i++) {
        REQUIRE_OK(lum_entity_set(world, counter, HEALTH, &(health){ i }));
        own->is_mute = true;
        run(1);
    }
    REQUIRE(((const health *)value_on(own, counter, HEALTH))->points > 3 * LUM_MAX_SAMPLES - 6);
    stop_all();
}

TEST(what_a_client_has_done_to_a_replica_stays_until_the_server_changes_that_field)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity entity = spawn_at(1, 0);
    settle();
    lum_world *there = own->own.world;
    REQUIRE_OK(lum_entity_set(there, replica_of(own, entity), HEALTH, &(health){ 50 }));
    REQUIRE_OK(lum_entity_set(there, replica_of(own, entity), MARK, NULL));
    ((lum_transform *)lum_entity_write(there, replica_of(own, entity), LUM_TRANSFORM))->scale.x = 3;
    move_to(entity, 5);
    toggle(entity, FROZEN);
    settle();
    const lum_transform *place = value_on(own, entity, LUM_TRANSFORM);
    REQUIRE(place->position.x == 5 && place->scale.x == 3 && value_on(own, entity, MARK));
    REQUIRE_EQUAL(((const health *)value_on(own, entity, HEALTH))->points, 50);
    REQUIRE_OK(lum_entity_set(world, entity, HEALTH, &(health){ 2 }));
    settle();
    REQUIRE_EQUAL(((const health *)value_on(own, entity, HEALTH))->points, 2);
    stop_all();
}

TEST(what_a_client_gave_a_replica_does_not_pass_to_the_next_holder_of_its_handle)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity survivor = spawn(0);
    lum_world_checkpoint *before = lum_world_checkpoint_create(world);
    const lum_entity undone = spawn(1);
    settle();
    REQUIRE_OK(lum_entity_set(own->own.world, replica_of(own, survivor), MARK, NULL));
    REQUIRE_OK(lum_entity_set(own->own.world, replica_of(own, undone), MARK, NULL));

    REQUIRE_OK(lum_world_rewind(world, before));
    REQUIRE_EQUAL(spawn(1).id, undone.id);
    settle();
    require_same_state(own, true);
    REQUIRE(value_on(own, survivor, MARK) && !value_on(own, undone, MARK));
    lum_world_checkpoint_destroy(before);
    stop_all();
}

TEST(unchanged_value_finds_the_entity_that_is_replicated_late_or_comes_back)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity prey = spawn(0), hunter = spawn(1);
    toggle(prey, LUM_REPLICATED);
    REQUIRE_OK(lum_entity_set(world, hunter, TARGET, &(target){ prey }));
    settle();
    toggle(prey, LUM_REPLICATED);
    settle();
    require_same_state(own, true);
    lum_world_checkpoint *before = lum_world_checkpoint_create(world);
    REQUIRE_OK(lum_entity_destroy(world, prey));
    settle();
    REQUIRE_OK(lum_world_rewind(world, before));
    settle();
    REQUIRE(has(own, prey));
    require_same_state(own, true);
    lum_world_checkpoint_destroy(before);
    stop_all();
}

/* Children come first by their ids, and the budget lets only a few through in a round. */
TEST(child_never_appears_without_its_parent)
{
    start_server(&(rules){ .settings.budget = 5000 });
    client *own = add_client(0);
    own->loss = 0.3f;
    lum_entity chain[300];
    for (size_t i = 0; i < LUM_COUNT_OF(chain); i++) {
        chain[i] = spawn_at(0, 1);
        if (i)
            REQUIRE_OK(lum_entity_set_parent(world, chain[i - 1], chain[i]));
    }
    while (!has(own, chain[0])) {
        run(1);
        for (size_t i = 0; i + 1 < LUM_COUNT_OF(chain); i++)
            REQUIRE(!has(own, chain[i]) || has(own, chain[i + 1]));
    }
    REQUIRE(((const lum_transform *)value_on(own, chain[0], LUM_GLOBAL_TRANSFORM))->position.x == 300);
    stop_all();
}

TEST(world_of_more_than_16_mib_can_be_joined_and_one_write_to_it_costs_little)
{
    enum {
        SIZE = 17 << 20
    };
    start_server(&(rules){ .settings.budget = 100000000 });
    score *board = lum_singleton_write(world, SCORE);
    uint32_t *cells = lum_buffer_write(world, board->map = lum_buffer_create(world, LUM_BYTES, SIZE, (lum_entity){ 0 }),
                                       LUM_BYTES, NULL);
    for (uint32_t i = 0; i < SIZE / sizeof *cells; i++)
        cells[i] = (i + 1) * 2654435761u;
    const lum_entity walker = spawn_at(0, 0);
    client *own = add_client(0);
    for (int i = 1; i <= 30; i++) {
        move_to(walker, (float)i);
        run(1);
    }
    REQUIRE(x_on(own, walker) > 20 && !((const score *)lum_world_singleton(own->own.world, SCORE.id))->map.id);
    settle();
    const uint64_t joined = own->bytes;
    *(char *)lum_buffer_write_range(world, board->map, LUM_BYTES, SIZE / 2, 1) ^= 1;
    settle();
    require_same_state(own, true);
    REQUIRE(joined > SIZE && own->bytes - joined < 200);
    stop_all();
}

TEST(field_with_a_precision_is_rounded_and_takes_fewer_bytes)
{
    uint64_t bytes[2];
    for (int is_rounded = 0; is_rounded < 2; is_rounded++) {
        start_server(&(rules){ .fields = { { NULL, { .field = "position", .precision = is_rounded * 0.01 } },
                                           { &DIAL, { .field = "level", .precision = is_rounded * 0.5 } } } });
        client *own = add_client(0);
        const lum_entity entity = spawn(0);
        for (int i = 1; i <= 100; i++) {
            move_to(entity, 0.0317f * (float)i + 0.004f);
            REQUIRE_OK(lum_entity_set(world, entity, DIAL, &(dial){ 0, 1e12 + 0.3 * i + 0.1 }));
            run(1);
        }
        settle();
        const dial *seen = value_on(own, entity, DIAL);
        REQUIRE(is_rounded ? x_on(own, entity) == 3.17f && seen->level == 1e12 + 30 : x_on(own, entity) > 3.173f);
        bytes[is_rounded] = 0;
        for (size_t code = 0; code < LUM_CODE_COUNT; code++)
            bytes[is_rounded] += own->own.codec.bytes[code];
        move_to(entity, NAN);
        settle();
        REQUIRE(has(own, entity) && isnan(x_on(own, entity)));
        stop_all();
    }
    REQUIRE(bytes[1] < bytes[0] / 2);
}

/* A write that raises no version reaches the client only if its chunk is looked at. */
TEST(only_the_chunks_that_have_changed_are_looked_at)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    for (int i = 0; i < 3 * LUM_CHUNK_ROWS; i++)
        spawn(i);
    settle();
    health *probe = lum_store_value(&world->store, lum_world_entity_at(world, 0), HEALTH.id);
    probe->points = -1;
    REQUIRE_OK(lum_entity_set(world, lum_world_entity_at(world, LUM_CHUNK_ROWS), HEALTH, &(health){ -1 }));
    REQUIRE_OK(lum_entity_destroy(world, lum_world_entity_at(world, (size_t)2 * LUM_CHUNK_ROWS)));
    settle();
    probe->points = 0;
    require_same_state(own, true);
    stop_all();
}

/* As 1.0 has recorded it: nobody dies, one is born, and it gets the fourth type by name, with its one field. */
TEST(changes_in_a_recording_of_the_first_release_still_apply)
{
    static const uint8_t changes[] = { [8] = 7, [12] = 1, [24] = 7, [28] = 1, [32] = 3, 1, 42, 0, 0, 0 };
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    REQUIRE_OK(lum_replicas_apply(&own->replicas, &own->own.schema, (const char *)changes, sizeof changes));
    REQUIRE_EQUAL(((const health *)value_on(own, (lum_entity){ 0x100000007 }, HEALTH))->points, 42);
    stop_all();
}

TEST(damaged_update_is_refused_with_the_cause)
{
    static const struct {
        uint8_t bytes[12];
        size_t size;
        const char *cause;
    } updates[] = {
        { { 0, 0 }, 2, "its tick cannot be" },
        { { 5, 0, 2, 1, 1, 99 }, 6, "not replicated" },
        { { 5, 0, 2, 1, 1, 3, 2, 1 }, 8, "a field that is not there" },
        { { 5, 0, 0, 0, 1, 3, 0 }, 7, "a singleton for a component" },
        { { 5, 0, 2, 1, 1, 0, 0, 6, 9, 0, 1 }, 11, "a part of a buffer is missing" },
        { { 5, 0, 2, 1, 1, 3, 1 }, 7, "ends too soon" },
    };
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    for (size_t i = 0; i < LUM_COUNT_OF(updates); i++) {
        REQUIRE_EQUAL(
            lum_tracks_take_update(&own->tracks, (const char *)updates[i].bytes, updates[i].size, &(uint64_t){ 0 }),
            LUM_UPDATE_REFUSED);
        REQUIRE_CONTAINS(lum_error_message(), updates[i].cause);
    }
    stop_all();
}
