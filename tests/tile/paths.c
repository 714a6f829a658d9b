/* Paths over a map's cells. */
#include "physics/fixture.h"
#include "tile/layouts.h"

enum {
    WIDTH = 21,
    HEIGHT = 19,
    CELLS = WIDTH * HEIGHT,
};

static lum_tile_map maps[2];

static void begin(void)
{
    capture_start();
    start_module(MODULE(), "--workers 0");
    world = lum_engine_world(engine);
}

static void end(void)
{
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}

/* 0 if it cannot be entered. */
static double cost_at(lum_cell cell)
{
    const lum_tile tile = lum_tile_get(world, maps, cell) & LUM_TILE_INDEX;
    return !lum_tile_map_contains(maps, cell) || tile == ROCK ? 0 : tile == MUD ? 3.5 : tile == ROAD ? 0.5 : 1;
}

typedef struct move {
    lum_cell to;
    double cost;
} move;

/* A diagonal step crosses one side and then the next. */
static size_t moves_from(lum_cell from, bool has_diagonals, move moves[8])
{
    lum_cell sides[LUM_TILE_MAX_CORNERS], beyond[LUM_TILE_MAX_CORNERS];
    const size_t side_count = lum_tile_neighbors(maps, from, sides);
    size_t count = 0;
    for (size_t i = 0; i < side_count; i++) {
        if (!cost_at(sides[i]))
            continue;
        moves[count++] = (move){ sides[i], (cost_at(from) + cost_at(sides[i])) / 2 };
        lum_tile_neighbors(maps, sides[i], beyond);
        const lum_cell corner = beyond[(i + 1) % 4];
        if (has_diagonals && side_count == 4 && cost_at(sides[(i + 1) % 4]) && cost_at(corner))
            moves[count++] = (move){ corner, M_SQRT2 * (cost_at(from) + cost_at(corner)) / 2 };
    }
    return count;
}

static void dijkstra(lum_cell from, bool has_diagonals, double costs[CELLS])
{
    bool is_done[CELLS] = { false };
    for (int i = 0; i < CELLS; i++)
        costs[i] = INFINITY;
    for (int next = from.y * WIDTH + from.x, first = next; next >= 0;) {
        costs[first] = 0;
        is_done[next] = true;
        move moves[8];
        for (size_t i = moves_from((lum_cell){ next % WIDTH, next / WIDTH }, has_diagonals, moves); i--;) {
            double *known = &costs[lum_tile_index(maps, moves[i].to)];
            *known = fmin(*known, costs[next] + moves[i].cost);
        }
        next = -1;
        for (int i = 0; i < CELLS; i++)
            if (!is_done[i] && costs[i] < (next < 0 ? INFINITY : costs[next]))
                next = i;
    }
}

static double cost_of_walking(const lum_cell *cells, size_t count, bool has_diagonals)
{
    double total = 0;
    for (size_t i = 1; i < count; i++) {
        move moves[8];
        size_t left = moves_from(cells[i - 1], has_diagonals, moves);
        while (left && !same_cell(moves[left - 1].to, cells[i]))
            left--;
        REQUIRE(left);
        total += moves[left - 1].cost;
    }
    return total;
}

static lum_cell any_cell(void)
{
    return (lum_cell){ lrand48() % WIDTH, lrand48() % HEIGHT };
}

/* On an empty map that has room all round. */
static float open_distance(lum_cell from, lum_cell to, uint32_t flags)
{
    lum_tile_path path;
    const lum_cell first = { from.x + 20, from.y + 20 }, last = { to.x + 20, to.y + 20 };
    REQUIRE_OK(lum_tile_find_path(world, LUM_TILE_PATH(.map = maps + 1, first, last, flags), NULL, 0, &path));
    return path.cost;
}

static void require_nearest(const lum_tile_path *path, lum_cell to, uint32_t flags, const double costs[CELLS])
{
    const float distance = open_distance(path->end, to, flags);
    for (int i = 0; i < CELLS; i++) {
        const float other = costs[i] < INFINITY ? open_distance((lum_cell){ i % WIDTH, i / WIDTH }, to, flags) : 99;
        REQUIRE(other > distance || (other == distance && costs[i] > path->cost - 1e-3));
    }
}

static lum_path_status compare_with_dijkstra(lum_cell from, lum_cell to, uint32_t flags, const double costs[CELLS],
                                             bool checks_end)
{
    lum_cell cells[CELLS];
    lum_tile_path path;
    REQUIRE_OK(lum_tile_find_path(world, LUM_TILE_PATH(.map = maps, from, to, flags), cells, CELLS, &path));
    if (!cost_at(from)) {
        REQUIRE(path.status == LUM_PATH_NONE && !path.cell_count);
        return path.status;
    }
    REQUIRE_EQUAL(path.status, costs[lum_tile_index(maps, to)] < INFINITY ? LUM_PATH_COMPLETE : LUM_PATH_PARTIAL);
    REQUIRE(same_cell(cells[0], from) && same_cell(cells[path.cell_count - 1], path.end));
    REQUIRE_EQUAL(same_cell(path.end, to), path.status == LUM_PATH_COMPLETE);
    REQUIRE_NEAR(path.cost, costs[lum_tile_index(maps, path.end)], 1e-3);
    REQUIRE_NEAR(path.cost, cost_of_walking(cells, path.cell_count, !flags), 1e-3);
    if (checks_end)
        require_nearest(&path, to, flags, costs);
    return path.status;
}

TEST_EACH(path_costs_what_dijkstras_does_on_random_maps, LAYOUT_COUNT)
{
    begin();
    maps[0] = map_with_layout(_i, WIDTH, HEIGHT);
    maps[1] = map_with_layout(_i, 60, 60);
    create_map(world, maps);
    create_map(world, maps + 1);
    int outcomes[3] = { 0 };
    for (int round = 0; round < 16; round++) {
        edit_type(world, maps, ROAD)->cost = round % 4 < 2 ? 0.5f : 0;
        const lum_tile choices[] = { 0, GRASS, MUD | LUM_TILE_FLIP_X, round % 4 < 2 ? ROAD : 9999 };
        for (int i = 0; i < CELLS; i++)
            lum_tile_set(world, maps, (lum_cell){ i % WIDTH, i / WIDTH },
                         drand48() < round * 0.025 ? ROCK | LUM_TILE_FLIP_Y : choices[lrand48() % 4]);
        const lum_cell from = any_cell();
        const uint32_t flags = round % 2 ? LUM_TILE_PATH_NO_DIAGONALS : 0;
        if (round == 9)
            lum_tile_set(world, maps, from, ROCK);
        double costs[CELLS];
        dijkstra(from, !flags, costs);
        for (int i = 0; i < 20; i++)
            outcomes[compare_with_dijkstra(from, any_cell(), flags, costs, i < 2)]++;
    }
    REQUIRE(outcomes[LUM_PATH_NONE] && outcomes[LUM_PATH_PARTIAL] && outcomes[LUM_PATH_COMPLETE]);
    end();
}

static lum_tile_path find(const lum_tile_path_desc *desc)
{
    lum_tile_path path;
    REQUIRE_OK(lum_tile_find_path(world, desc, NULL, 0, &path));
    return path;
}

TEST(search_visits_only_the_path_on_open_ground_and_stops_at_its_limit)
{
    begin();
    maps[0] = map_with_layout(0, 4096, 4096);
    create_map(world, maps);
    const lum_cell from = { 100, 4000 }, to = { 4000, 1000 };
    lum_tile_path path = find(LUM_TILE_PATH(.map = maps, from, to));
    REQUIRE(path.status == LUM_PATH_COMPLETE && path.cell_count == 3901 && path.visits == 3901);

    lum_tile_set(world, maps, to, ROCK);
    path = find(LUM_TILE_PATH(.map = maps, from, to));
    REQUIRE(path.status == LUM_PATH_PARTIAL && path.visits == 3900 && same_cell(path.end, (lum_cell){ 3999, 1000 }));

    path = find(LUM_TILE_PATH(.map = maps, from, { -50, 4000 }));
    REQUIRE(path.status == LUM_PATH_PARTIAL && path.visits == 65536 && same_cell(path.end, (lum_cell){ 0, 4000 }));
    path = find(LUM_TILE_PATH(.map = maps, from, to, .max_visits = 10));
    REQUIRE(path.status == LUM_PATH_PARTIAL && path.visits == 10 && path.cell_count == 10);

    lum_cell cells[3] = { [2] = { 7, 7 } };
    REQUIRE_OK(lum_tile_find_path(world, LUM_TILE_PATH(.map = maps, from, { 109, 4000 }), cells, 2, &path));
    REQUIRE(path.cell_count == 10 && cells[0].x == 100 && cells[1].x == 101 && cells[2].x == 7);
    path = find(LUM_TILE_PATH(.map = maps, from, from));
    REQUIRE(path.status == LUM_PATH_COMPLETE && path.cell_count == 1 && path.cost == 0);
    end();
}

TEST(layers_add_their_walls_and_multiply_their_costs)
{
    begin();
    for (int i = 0; i < 2; i++) {
        maps[i] = map_with_layout(0, 5, 1);
        create_map(world, maps + i);
        lum_tile_set(world, maps + i, (lum_cell){ 1, 0 }, MUD);
    }
    lum_tile_set(world, maps + 1, (lum_cell){ 3, 0 }, ROCK);
    const lum_tile_path path = find(LUM_TILE_PATH(.map = maps, .to = { 4, 0 }, .layer_count = 2));
    REQUIRE(path.status == LUM_PATH_PARTIAL && path.end.x == 2 && path.cost == 1 + 3.5f * 3.5f);
    end();
}

#define REQUIRE_REFUSAL(status, part, ...) \
    REQUIRE_FAILURE(lum_tile_find_path(world, LUM_TILE_PATH(__VA_ARGS__), NULL, 0, &(lum_tile_path){ 0 }), status, part)

TEST(search_refuses_what_it_cannot_use)
{
    begin();
    for (int i = 0; i < 2; i++) {
        maps[i] = map_with_layout(2 + i, 5, 5);
        create_map(world, maps + i);
    }
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, ".map is NULL", .map = NULL);
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, "limit of 1000000", .map = maps, .to.x = INT32_MIN);
    REQUIRE_REFUSAL(LUM_ERROR_LIMIT, ".max_visits", .map = maps, .max_visits = UINT32_MAX);
    REQUIRE_REFUSAL(LUM_ERROR_LIMIT, ".layer_count", .map = maps, .layer_count = 17);
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, "layer 1 differs", .map = maps, .layer_count = 2);
    edit_type(world, maps, ROAD)->cost = -1;
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, "the .cost of tile type 4 is -1", .map = maps);
    maps->width = 6;
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, "25 tiles, which is too few for 6 x 5", .map = maps);
    maps->tiles = maps->types;
    REQUIRE_REFUSAL(LUM_ERROR_INVALID, ".tiles is not a buffer of LUM_TILES", .map = maps);
    end();
}
