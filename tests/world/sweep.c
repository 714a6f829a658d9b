/* The world when memory runs out, and once it needs no more. */
#include "sweep/sweep.h"
#include "sweep/faults.h"

#include "world/checkpoint.h"

typedef struct link {
    lum_entity next;
} link;

static lum_component LINK, NEWS;

/* Each entity gives way to a new one, so the tick is steady but far from idle. */
static lum_status renew(lum_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const lum_entity heir =
            LUM_SPAWN(batch->world, { LINK, &batch->entities[i] }, { LUM_TRANSFORM, NULL }, { LUM_PRESENCE, NULL },
                      { LUM_PERCEPTION, NULL }, { LUM_SENSES, &(lum_senses){ .hearing_range = 1 } });
        if (!heir.id || lum_entity_destroy(batch->world, batch->entities[i]) != LUM_OK ||
            lum_world_emit(batch->world, NEWS, &heir) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_status furnish(lum_world *world, size_t count)
{
    typedef link news;
    LINK = LUM_COMPONENT(world, link, LUM_FIELD(link, next));
    NEWS = LINK.id ? LUM_EVENT_TYPE(world, news, LUM_FIELD(news, next)) : LINK;
    if (!NEWS.id || lum_world_add_space(world) != LUM_OK ||
        lum_system_add(world, LUM_SYSTEM(.name = "renew", .run = renew, .with = { LINK }, .writes = { NEWS })) !=
            LUM_OK)
        return lum_error_status();
    return lum_entity_create_many(world, &(lum_part){ LINK, NULL }, 1, NULL, count);
}

/* A failed tick says only that the log has the cause. */
static lum_status run_tick(lum_world *world, lum_input *input)
{
    const void *record;
    size_t size;
    if (lum_input_post(input, NEWS, &(link){ 0 }) != LUM_OK || lum_input_take(input, &record, &size) != LUM_OK ||
        lum_input_apply(input, record, size) != LUM_OK)
        return lum_error_status();
    return lum_world_step(world) == LUM_OK ? LUM_OK : lum_fail(LUM_ERROR_NO_MEMORY, "out of memory");
}

static bool use(lum_world *world, lum_input *input)
{
    lum_entity pair[2];
    return succeeded(furnish(world, 3)) && succeeded(lum_entity_create_many(world, NULL, 0, pair, 2)) &&
           succeeded(lum_entity_set_parent(world, pair[0], pair[1])) &&
           succeeded(lum_entity_set_name(world, pair[0], "child")) &&
           succeeded(lum_buffer_create(world, LUM_BYTES, 10, pair[0]).id ? LUM_OK : lum_error_status()) &&
           succeeded(run_tick(world, input));
}

SWEEP_COPING(world_ticks_and_is_restored)
{
    lum_world *world = lum_world_create(NULL);
    lum_input *input = made(world) ? lum_input_create(world) : NULL;
    if (world && made(input) && use(world, input)) {
        lum_snapshot *snapshot = lum_snapshot_create(world);
        if (made(snapshot))
            succeeded(lum_snapshot_restore(snapshot, world));
        REQUIRE(lum_entity_count(world) == 5 && lum_entity_find(world, "child").id);
        lum_snapshot_destroy(snapshot);
    }
    lum_input_destroy(input);
    lum_world_destroy(world);
}

static uint64_t hash_of(lum_world *world)
{
    uint64_t hash;
    REQUIRE_OK(lum_world_hash(world, &hash));
    return hash;
}

static void rewind_or_stay(lum_world *world, const lum_world_checkpoint *checkpoint, uint64_t hash_there)
{
    const uint64_t hash_here = hash_of(world);
    const bool has_moved = succeeded(lum_world_rewind(world, checkpoint));
    REQUIRE_EQUAL(hash_of(world), has_moved ? hash_there : hash_here);
}

/* A type that is declared late makes the second rewind migrate. */
SWEEP_COPING(failed_rewind_leaves_the_world_as_it_was)
{
    lum_world *world = lum_world_create(NULL);
    lum_input *input = made(world) ? lum_input_create(world) : NULL;
    if (world && made(input) && use(world, input)) {
        const uint64_t hash = hash_of(world);
        lum_world_checkpoint *checkpoint = lum_world_checkpoint_create(world);
        if (made(checkpoint) && succeeded(lum_entity_destroy(world, lum_entity_find(world, "child"))) &&
            succeeded(run_tick(world, input))) {
            rewind_or_stay(world, checkpoint, hash);
            if (succeeded(LUM_TAG(world, "late").id ? LUM_OK : lum_error_status()) && succeeded(run_tick(world, input)))
                rewind_or_stay(world, checkpoint, hash);
        }
        lum_world_checkpoint_destroy(checkpoint);
    }
    lum_input_destroy(input);
    lum_world_destroy(world);
}

static lum_status migrate_chain(void *value, const lum_saved_value *old)
{
    return LUM_SAVED_READ(old, "next", ((link *)value)->next);
}

/* The second build knows half of one type, under another name, and the third has a later version of it. */
static bool declare_build(lum_world *world, int build)
{
    typedef struct {
        link ends[2];
        int32_t weight;
    } chain;
    typedef struct {
        link ends[1];
    } rope;
    if (!(LINK = LUM_COMPONENT(world, link, LUM_FIELD(link, next),
                               LUM_MIGRATE(build == 2, build == 2 ? migrate_chain : NULL)))
             .id)
        return false;
    if (build == 1)
        return LUM_COMPONENT(world, rope, LUM_FIELD_STRUCT(rope, ends, LINK)).id;
    const lum_component CHAIN = LUM_COMPONENT(world, chain, LUM_FIELD_STRUCT(chain, ends, LINK),
                                              LUM_FIELD(chain, weight), LUM_FORMER_NAME("rope"));
    const lum_component TAUT = CHAIN.id ? LUM_TAG(world, "taut") : CHAIN;
    typedef link news;
    return TAUT.id && LUM_SINGLETON(world, news, LUM_FIELD(news, next)).id &&
           (build || LUM_SPAWN(world, { CHAIN, NULL }, { TAUT, NULL }).id);
}

SWEEP_COPING(world_goes_through_an_older_build_and_is_migrated)
{
    lum_snapshot *snapshot = NULL;
    for (int build = 0; build < 3 && (!build || snapshot); build++) {
        lum_world *world = lum_world_create(NULL);
        const bool is_ready = made(world) && succeeded(declare_build(world, build) ? LUM_OK : lum_error_status()) &&
                              (!snapshot || succeeded(lum_snapshot_restore(snapshot, world)));
        lum_snapshot_destroy(snapshot);
        snapshot = is_ready ? lum_snapshot_create(world) : NULL;
        if (is_ready && made(snapshot))
            REQUIRE_EQUAL(lum_entity_count(world), 1);
        lum_world_destroy(world);
    }
    lum_snapshot_destroy(snapshot);
}

/* Where a batch runs is a matter of chance, so a thread's arena may still grow in a late tick. */
TEST_EACH(steady_tick_allocates_nothing, 2)
{
    lum_scheduler *pool = lum_scheduler_create(LUM_SCHEDULER(.workers = _i ? 1 : LUM_NO_WORKERS));
    lum_world *world = lum_world_create(LUM_WORLD(.scheduler = pool));
    lum_input *input = lum_input_create(world);
    REQUIRE_OK(furnish(world, 1000));
    for (int tick = 0, quiet_ticks = 0; quiet_ticks < 20; tick++) {
        REQUIRE(tick < 500);
        faults_begin(0, false);
        REQUIRE_OK(run_tick(world, input));
        faults_end();
        REQUIRE(tick > 0 || faults_calls() > 0);
        quiet_ticks = faults_calls() ? 0 : quiet_ticks + 1;
    }
    lum_input_destroy(input);
    lum_world_destroy(world);
    lum_scheduler_destroy(pool);
}
