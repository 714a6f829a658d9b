#include "world/fixture.h"

lum_world *world;
lum_component PLACE, HEALTH, TARGET, FROZEN, SCORE, HIT, ITEM;

void start_world(uint32_t flags)
{
    REQUIRE(world = lum_world_create(LUM_WORLD(.scheduler = pool, .flags = flags)));
    PLACE = LUM_COMPONENT(world, place, LUM_FIELD(place, x), LUM_FIELD(place, y));
    HEALTH = LUM_COMPONENT(world, health, LUM_FIELD(health, points));
    TARGET = LUM_COMPONENT(world, target, LUM_FIELD(target, entity));
    FROZEN = LUM_TAG(world, "frozen");
    SCORE = LUM_SINGLETON(world, score, LUM_FIELD(score, total));
    HIT = LUM_EVENT_TYPE(world, hit, LUM_FIELD(hit, entity), LUM_FIELD(hit, damage));
    ITEM = LUM_BUFFER_TYPE(world, item, LUM_FIELD(item, maker), LUM_FIELD(item, weight));
    REQUIRE(PLACE.id && HEALTH.id && TARGET.id && FROZEN.id && SCORE.id && HIT.id && ITEM.id);
}

void stop_world(void)
{
    lum_world_destroy(world);
    world = NULL;
}

lum_entity spawn(int32_t points)
{
    const lum_entity entity = LUM_SPAWN(world, { HEALTH, &(health){ points } });
    REQUIRE(entity.id);
    return entity;
}

lum_entity spawn_many(size_t count)
{
    const lum_entity first = spawn(0);
    for (size_t i = 1; i < count; i++)
        spawn((int32_t)i);
    return first;
}

void step(size_t ticks)
{
    while (ticks--)
        REQUIRE_OK(lum_world_step(world));
}

uint64_t hash(void)
{
    uint64_t result;
    REQUIRE_OK(lum_world_hash(world, &result));
    return result;
}

static char points[4096];

static lum_status list_points(lum_batch *batch)
{
    const health *healths = lum_batch_read(batch, HEALTH);
    for (size_t i = 0; i < batch->count; i++)
        snprintf(points + strlen(points), sizeof points - strlen(points), "%d ", healths[i].points);
    return LUM_OK;
}

const char *all_points(void)
{
    *points = '\0';
    REQUIRE_OK(lum_system_run(world, LUM_SYSTEM(.run = list_points, .reads = { HEALTH })));
    return points;
}

lum_status idle(lum_batch *batch)
{
    (void)batch;
    return LUM_OK;
}

void add_system(const char *name, const lum_system_desc *desc)
{
    lum_system_desc named = *desc;
    named.name = desc->name ? desc->name : name;
    REQUIRE_OK(lum_system_add(world, &named));
}

static lum_snapshot *carried;

void change_build(void)
{
    lum_snapshot *snapshot = lum_snapshot_create(world);
    REQUIRE(snapshot);
    lum_snapshot_destroy(carried);
    carried = snapshot;
    lum_world_destroy(world);
    REQUIRE(world = lum_world_create(NULL));
}

lum_status carry_on(void)
{
    return lum_snapshot_restore(carried, world);
}
