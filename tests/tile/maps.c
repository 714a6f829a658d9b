/* Making maps, and what a change to one costs. */
#include "physics/fixture.h"
#include "simulation/fixture.h"
#include "tile/layouts.h"
#include "tile/solid_tiles.h"

#include "world/checkpoint.h"
#include "world/raw_access.h"

static lum_tile_map map;

static void begin(const lum_module *module)
{
    capture_start();
    start_module(module, "--workers 1 --no-black-box");
    world = lum_engine_world(engine);
}

static void end(void)
{
    confirm();
    lum_engine_stop(engine);
    lum_engine_destroy(engine);
}

static bool exists(lum_buffer buffer, lum_component type)
{
    return lum_buffer_read(world, buffer, type, NULL);
}

TEST(map_gets_its_types_from_an_atlas_and_takes_only_its_own_buffers_with_it)
{
    begin(MODULE());
    const lum_tile_atlas_desc *atlas =
        LUM_TILE_ATLAS(.image = { 7 }, .columns = 3, .rows = 2, .tile_width = 16, .margin = 1, .spacing = 2);
    lum_tile_map sharing;
    e[0] = lum_tile_map_create(world, LUM_TILE_MAP_DESC(.width = 4, .height = 3, atlas, .fill = 5, { 1, 2, 3 }), &map);
    const lum_buffer shared = lum_tile_types_create(world, atlas, (lum_entity){ 0 });
    e[1] = lum_tile_map_create(world, LUM_TILE_MAP_DESC(.width = 1, .height = 1, .types = shared), &sharing);
    size_t count;
    const lum_tile_type *types = lum_buffer_read(world, map.types, LUM_TILE_TYPES, &count);
    REQUIRE(count == 7 && !types[0].image.id && types[6].image.id == 7 && place(e[0]).z == 3);
    REQUIRE(memcmp(&types[6].region, &(lum_rectangle){ 37, 19, 16, 16 }, sizeof(lum_rectangle)) == 0);

    REQUIRE_OK(lum_tile_set(world, &map, (lum_cell){ 3, 1 }, 2));
    REQUIRE_EQUAL(((const lum_tile *)lum_buffer_read(world, map.tiles, LUM_TILES, NULL))[7], 2);
    REQUIRE(lum_tile_get(world, &map, (lum_cell){ 3, 2 }) == 5 && lum_tile_get(world, &map, (lum_cell){ 4, 1 }) == 0);
    REQUIRE_FAILURE(lum_tile_set(world, &map, (lum_cell){ -1, 1 }, 2), LUM_ERROR_INVALID, "(-1, 1) is outside");

    REQUIRE_OK(lum_entity_destroy_many(world, e, 2));
    step();
    REQUIRE(!exists(map.tiles, LUM_TILES) && !exists(map.types, LUM_TILE_TYPES) && !exists(sharing.tiles, LUM_TILES));
    REQUIRE(exists(shared, LUM_TILE_TYPES));
    end();
}

#define REQUIRE_REFUSAL(status, part, ...) \
    REQUIRE_FAILURE(STATUS_OF(lum_tile_map_create(world, LUM_TILE_MAP_DESC(__VA_ARGS__), NULL).id), status, part)

TEST(map_that_cannot_be_is_refused_and_leaves_nothing)
{
    begin(MODULE());
    const lum_tile_atlas_desc *atlas = LUM_TILE_ATLAS(.columns = 1);
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, ".width and a .height", .width = 1, .atlas = atlas);
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, "either an .atlas or .types", .width = 1, .height = 1);
    REQUIRE_REFUSAL(LUM_ERROR_LIMIT, "65537 x 1", .width = 65537, .height = 1, atlas);
    REQUIRE_REFUSAL(LUM_ERROR_LIMIT, "65536 x 65536", .width = 65536, .height = 65536, atlas);
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, "tile_size", .width = 1, .height = 1, atlas, .tile_size.y = NAN);
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, "hex_side", .width = 1, .height = 1, atlas, .orientation = 3, .hex_side = 2);
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, ".columns", .width = 1, .height = 1, LUM_TILE_ATLAS(.rows = 1));
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, ".tile_width", .width = 1, .height = 1,
                    LUM_TILE_ATLAS(.image = { 7 }, .columns = 1));
    REQUIRE_REFUSAL(LUM_ERROR_LIMIT, "pixels", .width = 1, .height = 1,
                    LUM_TILE_ATLAS(.columns = 4096, .tile_width = 16));
    REQUIRE_REFUSAL(LUM_ERROR_LIMIT, "1048576", .width = 1, .height = 1,
                    LUM_TILE_ATLAS(.columns = 65536, .rows = 65536));
    REQUIRE_EQUAL(lum_entity_count(world), 0);
    end();
}

static lum_status build(lum_batch *batch)
{
    if (batch->tick == 1) {
        map = map_with_layout(0, 3, 3);
        create_map(batch->world, &map);
        return lum_tile_set(batch->world, &map, (lum_cell){ 1, 1 }, ROCK);
    }
    return LUM_OK;
}

static lum_status search_undeclared(lum_batch *batch)
{
    const lum_status status =
        lum_tile_find_path(batch->world, LUM_TILE_PATH(.map = &map), NULL, 0, &(lum_tile_path){ 0 });
    REQUIRE_EQUAL(status, LUM_ERROR_WRONG_PLACE);
    return LUM_OK;
}

static lum_status declare_builder(lum_engine *own)
{
    lum_system_add(lum_engine_world(own),
                   LUM_SYSTEM(.name = "build", .run = build, .writes = { LUM_TILES, LUM_TILE_TYPES }));
    return lum_system_add(lum_engine_world(own),
                          LUM_SYSTEM(.name = "search", .run = search_undeclared, .reads = { LUM_TILES }));
}

TEST(system_makes_and_fills_a_map_and_must_declare_what_it_searches)
{
    begin(MODULE(.declare = declare_builder));
    step();
    step();
    REQUIRE_CONTAINS(captured(), "lum_tile_type");
    const lum_entity entity = lum_world_entity_at(world, 0);
    REQUIRE_EQUAL(lum_tile_get(world, lum_entity_read(world, entity, LUM_TILE_MAP), (lum_cell){ 1, 1 }), ROCK);
    REQUIRE_OK(lum_entity_destroy(world, entity));
    step();
    REQUIRE(!exists(map.tiles, LUM_TILES));
    end();
}

static bool count_cell(void *count, lum_cell cell)
{
    (void)cell;
    return ++*(int *)count;
}

static uint64_t hash(void)
{
    uint64_t value;
    REQUIRE_OK(lum_world_hash(world, &value));
    return value;
}

/* A tile that is written behind the world's back shows which chunks are read. */
TEST(change_to_a_large_map_costs_only_its_own_chunks)
{
    begin(MODULE());
    map = map_with_layout(0, 4096, 1024);
    create_map(world, &map);
    lum_tile_set(world, &map, (lum_cell){ 9, 999 }, GATE + 1);
    lum_tile_set(world, &map, (lum_cell){ 9, 1000 }, MUD);
    lum_solid_tiles solid = { 0 };
    int flips = 0;
    REQUIRE_OK(lum_solid_tiles_update(&solid, world, &map, 0, count_cell, &flips));
    lum_checkpoint *before = checkpoint();
    const size_t bytes = lum_world_checkpoint_bytes();
    const uint64_t since = lum_world_version_advance(world);
    for (int i = 0; i < 100; i++)
        lum_tile_set(world, &map, (lum_cell){ 37 * i, 9 * i }, ROCK);
    lum_checkpoint *after = checkpoint();
    REQUIRE(lum_world_checkpoint_bytes() - bytes < 100 * 6000);

    lum_tile *hidden = (lum_tile *)lum_buffer_read(world, map.tiles, LUM_TILES, NULL) + 4096 * 1023;
    for (int i = 0; i < 3; i++, step())
        hash();
    const uint64_t honest = hash();
    *hidden = ROCK;
    REQUIRE_EQUAL(hash(), honest);
    edit_type(world, &map, MUD)->flags = LUM_TILE_SOLID;
    REQUIRE_OK(lum_solid_tiles_update(&solid, world, &map, since, count_cell, &flips));
    REQUIRE_EQUAL(flips, 101);
    lum_solid_tiles_free(&solid);
    lum_checkpoint_destroy(before);
    lum_checkpoint_destroy(after);
    end();
}
