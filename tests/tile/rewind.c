/* Tiles, types and maps change at random beneath bodies and walkers. Whatever is rewound, restored or guessed wrongly
 * in between, and on any number of workers, the run must go as it does straight through. */
#include "physics/fixture.h"
#include "simulation/fixture.h"
#include "tile/layouts.h"

enum {
    TICKS = 150,
    SIDE = 160, /* so that the buffer is hashed in chunks */
    CAVE = 14,  /* the side of the part that changes */
    BODIES = 16,
};

typedef struct nudge {
    uint64_t seed;
} nudge;

typedef struct cave {
    lum_entity map, bodies[BODIES];
    uint32_t wakings;
    bool slept[BODIES];
} cave;

typedef struct walker {
    lum_cell cell;
    float cost;
} walker;

static lum_component NUDGE, CAVE_STATE, WALKER;
static lum_random dice;
static int layout;

static int32_t roll(uint32_t count)
{
    return lum_random_index(&dice, count);
}

static lum_cell any_cell(lum_random *random)
{
    const int32_t x = lum_random_index(random, CAVE);
    return (lum_cell){ x, lum_random_index(random, CAVE) };
}

static lum_entity add_cave(void)
{
    lum_tile_map map = map_with_layout(layout, SIDE, SIDE);
    const lum_entity entity = create_map(world, &map);
    for (int i = 0; i < CAVE * CAVE; i++)
        lum_tile_set(world, &map, (lum_cell){ i % CAVE, i / CAVE }, (lum_tile[]){ ROCK, GATE, MUD, 0 }[roll(4)]);
    REQUIRE_OK(lum_entity_set(world, entity, LUM_COLLIDER, &(lum_collider){ .shape.kind = LUM_SHAPE_TILES }));
    return entity;
}

static void change(cave *own)
{
    lum_tile_map *map = lum_entity_write(world, own->map, LUM_TILE_MAP);
    const int32_t kind = roll(200), slot = roll(BODIES);
    const lum_cell cell = any_cell(&dice);
    lum_vec3 position;
    REQUIRE_OK(lum_tile_map_get_position(world, own->map, cell, &position));
    if (kind < 140) {
        lum_tile_set(world, map, cell, kind % 2 ? ROCK : 0);
    } else if (kind < 190) {
        lum_entity_destroy(world, own->bodies[slot]);
        own->bodies[slot] =
            moving(kind % 2 ? BALL(0.4f) : CUBE(), position, BODY(.flags = LUM_BODY_2D, .is_asleep = kind % 4));
    } else if (kind < 194) {
        edit_type(world, map, kind == 190 ? 0 : GATE)->flags ^= LUM_TILE_SOLID;
    } else if (kind < 196) {
        edit_pose(own->map)->scale.x += 0.01f;
    } else if (kind < 198) {
        map->height -= kind == 196;
        ((lum_collider *)lum_entity_write(world, own->map, LUM_COLLIDER))->flags ^= kind == 197;
    } else {
        REQUIRE_OK(lum_entity_destroy(world, own->map));
        own->map = add_cave();
    }
}

static lum_status play_tick(lum_batch *batch)
{
    size_t count;
    dice = lum_world_random(world, ((const nudge *)lum_batch_events(batch, NUDGE, &count))->seed);
    cave *own = lum_singleton_write(world, CAVE_STATE);
    for (int i = 0; i < BODIES; i++) {
        const bool is_alive = lum_entity_alive(world, own->bodies[i]),
                   sleeps = is_alive && state(own->bodies[i])->is_asleep;
        own->wakings += own->slept[i] && !sleeps;
        own->slept[i] = sleeps;
    }
    for (int left = roll(5); left; left--)
        change(own);
    return LUM_OK;
}

static lum_status walk(lum_batch *batch)
{
    const cave *own = lum_singleton_read(batch->world, CAVE_STATE);
    const lum_tile_map *map = lum_entity_read(batch->world, own->map, LUM_TILE_MAP);
    walker *walkers = lum_batch_write(batch, WALKER);
    for (size_t i = 0; i < batch->count; i++) {
        lum_random random = lum_world_random(batch->world, batch->entities[i].id);
        lum_tile_path path;
        const lum_cell from = any_cell(&random);
        REQUIRE_OK(lum_tile_find_path(batch->world, LUM_TILE_PATH(.map = map, from, walkers[i].cell, .max_visits = 40),
                                      NULL, 0, &path));
        walkers[i] = (walker){ path.end, walkers[i].cost + path.cost };
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    world = lum_engine_world(own);
    NUDGE = LUM_EVENT_TYPE(world, nudge, LUM_FIELD(nudge, seed));
    CAVE_STATE = LUM_SINGLETON(world, cave, LUM_FIELD(cave, map), LUM_FIELD(cave, bodies), LUM_FIELD(cave, wakings),
                               LUM_FIELD(cave, slept));
    WALKER =
        LUM_COMPONENT(world, walker, LUM_FIELD(walker, cell.x), LUM_FIELD(walker, cell.y), LUM_FIELD(walker, cost));
    lum_system_add(world,
                   LUM_SYSTEM(.name = "walk", .run = walk, .stage = LUM_STAGE_AI, .writes = { WALKER }, .batch_size = 2,
                              .reads = { CAVE_STATE, LUM_TILES, LUM_TILE_TYPES }, .reads_others = { LUM_TILE_MAP }));
    return lum_system_add(
        world, LUM_SYSTEM(.name = "play", .run = play_tick, .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { NUDGE }));
}

static lum_status lay_out(lum_engine *own)
{
    (void)own;
    dice = lum_world_random(world, 0);
    ((cave *)lum_singleton_write(world, CAVE_STATE))->map = add_cave();
    return lum_entity_create_many(world, &(lum_part){ WALKER, NULL }, 1, NULL, 8);
}

static void start(int round)
{
    start_module(MODULE(.declare = declare, .start = lay_out), "%s --no-pin --seed %d", workers(round), layout);
}

static void stop(void)
{
    confirm();
    if (lum_engine_stop(engine) != 0)
        ck_abort_msg("the run has failed: %.1000s", captured());
    lum_engine_destroy(engine);
}

static uint64_t step_by(uint64_t seed)
{
    REQUIRE_OK(lum_input_post(engine->input, NUDGE, &(nudge){ seed }));
    const record input = gather_record();
    step_with(input);
    free(input.bytes);
    REQUIRE_OK(lum_simulation_prepare(engine->simulation));
    uint64_t hash;
    REQUIRE_OK(lum_world_hash(world, &hash));
    return hash;
}

TEST_EACH(changing_map_goes_on_alike_after_wrong_guesses_rewinds_and_restores, WORKER_ROUNDS)
{
    needs_drivers("bullet");
    capture_start();
    layout = (int[]){ 0, 1, 3, 8 }[_i];
    uint64_t hashes[TICKS];
    start(0);
    for (int tick = 0; tick < TICKS; tick++)
        hashes[tick] = step_by(tick);
    REQUIRE(((const cave *)lum_singleton_read(world, CAVE_STATE))->wakings > 5);
    stop();

    start(_i);
    for (int tick = 0; tick < TICKS; tick++) {
        lum_checkpoint *before = tick % 5 == 1 ? checkpoint() : NULL;
        lum_snapshot *snapshot = tick % 15 == 3 ? lum_snapshot_create(world) : NULL;
        for (int i = 0; (before || snapshot) && i < 6; i++)
            step_by(1000 * tick + i);
        if (before)
            rewind_to(before);
        if (snapshot)
            REQUIRE_OK(lum_snapshot_restore(snapshot, world));
        lum_checkpoint_destroy(before);
        lum_snapshot_destroy(snapshot);
        if (step_by(tick) != hashes[tick])
            ck_abort_msg("the run differs in tick %d", tick + 1);
    }
    stop();
}
