/* A* over the cells of a tile map, in axial coordinates.
 *
 * Costs are integers, so that equal paths tie exactly. A tie goes to the cell nearest the goal, and open ground then
 * costs little more than the path itself. What is known of cells is kept in pages that are made as the search reaches
 * them, so nothing is sized by the map. */
#include "base/id_map.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/vector.h"
#include "tile/tile_view.h"

#include <lumina/tile_path.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_VISITS = 1 << 16,
    MAX_VISITS = 1 << 24,
    MAX_LAYERS = 16,
    MAX_COORDINATE = 1000000,
    PAGE_SIDE = 16,

    /* Their ratio is the root of 2 to within a millionth. With the limits here, no sum passes 64 bits. */
    STRAIGHT = 985,
    DIAGONAL = 1393,
    UNIT_WEIGHT = 1 << 14,
};

static const float least_cost = 0.001f, greatest_cost = 10000;
static const char what[] = "a path search";

typedef enum node_state {
    UNREAD,
    BLOCKED,
    UNREACHED,
    OPEN,
    CLOSED,
} node_state;

typedef struct node {
    uint64_t cost; /* from the start */
    uint32_t weight;
    uint8_t state;
    int8_t step_u, step_v; /* that has led here */
} node;

typedef struct page {
    node nodes[PAGE_SIDE][PAGE_SIDE];
} page;

/* A cell that is reached again more cheaply gets a second one, and the first is then passed over. */
typedef struct candidate {
    uint64_t estimate; /* of the whole path's cost */
    uint64_t distance; /* from the goal */
    lum_axial place;
} candidate;

typedef struct search {
    lum_tile_view layers[MAX_LAYERS];
    size_t layer_count;
    const lum_tile_map *map;
    const lum_axial *sides;
    size_t side_count;
    bool has_diagonals;
    uint32_t least_weight;
    lum_axial goal;

    lum_id_map pages;
    page *last_page;
    uint64_t last_key;
    lum_vector heap; /* of candidate */
    candidate nearest;
    uint32_t visits;
} search;

static uint32_t weight_of(double cost)
{
    return (uint32_t)lround(LUM_MIN(LUM_MAX(cost, least_cost), greatest_cost) * UNIT_WEIGHT);
}

static float cost_of(const lum_tile_type *type)
{
    return type->cost == 0 ? 1 : type->cost;
}

static void read_node(const search *self, lum_axial place, node *unread)
{
    const lum_cell cell = lum_cell_of(self->map, place);
    double cost = 1;
    unread->state = BLOCKED;
    if (!lum_tile_map_contains(self->map, cell))
        return;
    for (size_t i = 0; i < self->layer_count; i++) {
        const lum_tile_type *type = lum_tile_view_type(&self->layers[i], cell);
        if (type->flags & LUM_TILE_SOLID)
            return;
        cost *= cost_of(type);
    }
    *unread = (node){ .weight = weight_of(cost), .state = UNREACHED };
}

/* Returns NULL after lum_fail. */
static page *obtain_page(search *self, uint64_t key)
{
    page *found = lum_id_map_find(&self->pages, key);
    if (found)
        return found;
    found = lum_allocate(1, sizeof *found, what);
    if (found && lum_id_map_add(&self->pages, key, found, what))
        return found;
    free(found);
    return NULL;
}

/* Returns NULL after lum_fail. */
static node *node_at(search *self, lum_axial place)
{
    const uint32_t u = (uint32_t)place.u, v = (uint32_t)place.v;
    const uint64_t key = (uint64_t)(v / PAGE_SIDE) << 28 | u / PAGE_SIDE;
    if ((!self->last_page || key != self->last_key) && !(self->last_page = obtain_page(self, key)))
        return NULL;
    self->last_key = key;
    node *found = &self->last_page->nodes[v % PAGE_SIDE][u % PAGE_SIDE];
    if (found->state == UNREAD)
        read_node(self, place, found);
    return found;
}

/* The length of the shortest way to the goal on an empty map. A hexagon has one diagonal, as long as its other steps.
 */
static uint64_t distance_from(const search *self, lum_axial place)
{
    const int64_t u = self->goal.u - place.u, v = self->goal.v - place.v;
    const uint64_t shorter = (uint64_t)LUM_MIN(llabs(u), llabs(v)), longer = (uint64_t)LUM_MAX(llabs(u), llabs(v));
    if (self->map->orientation == LUM_TILES_HEXAGONAL && (u * v > 0) == !!(self->map->layout & LUM_TILES_STAGGER_X))
        return STRAIGHT * longer;
    return STRAIGHT * longer + (self->has_diagonals ? DIAGONAL - STRAIGHT : STRAIGHT) * shorter;
}

static bool precedes(const candidate *a, const candidate *b)
{
    return a->estimate != b->estimate ? a->estimate < b->estimate : a->distance < b->distance;
}

/* Returns false after lum_fail. */
static bool push(search *self, lum_axial place, uint64_t cost)
{
    const uint64_t distance = distance_from(self, place);
    const candidate added = { cost + distance * 2 * self->least_weight, distance, place };
    size_t at = LUM_ITEM_COUNT(&self->heap, candidate);
    if (!LUM_PUSH(&self->heap, candidate, what))
        return false;
    candidate *heap = LUM_ITEMS(&self->heap, candidate);
    for (; at && precedes(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
    return true;
}

static candidate pop(search *self)
{
    self->heap.length -= sizeof(candidate);
    candidate *heap = LUM_ITEMS(&self->heap, candidate);
    const size_t count = LUM_ITEM_COUNT(&self->heap, candidate);
    const candidate first = heap[0], last = heap[count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* Half of a step is in each of its two cells. Returns the second, or NULL after lum_fail. */
static const node *try_step(search *self, lum_axial place, const node *from, lum_axial step, uint64_t length)
{
    const lum_axial next = { place.u + step.u, place.v + step.v };
    node *to = node_at(self, next);
    if (!to)
        return NULL;
    const uint64_t cost = from->cost + length * (from->weight + to->weight);
    if (to->state != UNREACHED && (to->state != OPEN || cost >= to->cost))
        return to;
    *to = (node){ cost, to->weight, OPEN, (int8_t)step.u, (int8_t)step.v };
    return push(self, next, cost) ? to : NULL;
}

/* A diagonal step needs both of the cells that it passes between. Returns false after lum_fail. */
static bool expand(search *self, lum_axial place, const node *from)
{
    const lum_axial *sides = self->sides;
    bool is_free[LUM_TILE_MAX_CORNERS] = { false };
    for (size_t i = 0; i < self->side_count; i++) {
        const node *to = try_step(self, place, from, sides[i], STRAIGHT);
        if (!to)
            return false;
        is_free[i] = to->state != BLOCKED;
    }
    for (size_t i = 0, last = 3; self->has_diagonals && i < 4; last = i++)
        if (is_free[last] && is_free[i] &&
            !try_step(self, place, from, (lum_axial){ sides[last].u + sides[i].u, sides[last].v + sides[i].v },
                      DIAGONAL))
            return false;
    return true;
}

/* Of cells at one distance the cheapest is visited first, so a blocked goal ends the search at its first neighbour.
 * Returns false after lum_fail. */
static bool run(search *self, lum_axial start, uint32_t max_visits)
{
    const node *goal = node_at(self, self->goal);
    if (!goal || !push(self, start, 0))
        return false;
    const uint64_t near_enough = goal->state == BLOCKED ? STRAIGHT : 0;
    self->nearest.distance = UINT64_MAX;
    while (self->heap.length && self->visits < max_visits && self->nearest.distance > near_enough) {
        const candidate next = pop(self);
        node *own = node_at(self, next.place);
        if (!own)
            return false;
        if (own->state == CLOSED)
            continue;
        own->state = CLOSED;
        self->visits++;
        if (next.distance < self->nearest.distance)
            self->nearest = next;
        if (!expand(self, next.place, own))
            return false;
    }
    return true;
}

/* Goes back from the end, and stores the cells that fit, given that there are `count`. Returns how many there are. */
static uint32_t trace(search *self, lum_cell *cells, size_t capacity, uint32_t count)
{
    lum_axial place = self->nearest.place;
    for (uint32_t passed = 1;; passed++) {
        const node *own = node_at(self, place);
        if (count - passed < capacity)
            cells[count - passed] = lum_cell_of(self->map, place);
        if (!own->step_u && !own->step_v)
            return passed;
        place = (lum_axial){ place.u - own->step_u, place.v - own->step_v };
    }
}

static lum_status find_path(search *self, const lum_tile_path_desc *desc, lum_cell *cells, size_t capacity,
                            lum_tile_path *path)
{
    const lum_axial start = lum_axial_of(self->map, desc->from);
    const node *first = node_at(self, start);
    if (first && first->state == BLOCKED) {
        path->end = desc->from;
        return LUM_OK;
    }
    if (!first || !run(self, start, desc->max_visits ? desc->max_visits : DEFAULT_VISITS))
        return lum_error_status();
    const uint64_t cost = self->nearest.estimate - self->nearest.distance * 2 * self->least_weight;
    *path = (lum_tile_path){ .status = self->nearest.distance ? LUM_PATH_PARTIAL : LUM_PATH_COMPLETE,
                             .cell_count = trace(self, cells, capacity, trace(self, NULL, 0, 0)),
                             .cost = (float)((double)cost / (2 * STRAIGHT * UNIT_WEIGHT)),
                             .end = lum_cell_of(self->map, self->nearest.place),
                             .visits = self->visits };
    return LUM_OK;
}

static bool is_near(lum_cell cell)
{
    return llabs(cell.x) <= MAX_COORDINATE && llabs(cell.y) <= MAX_COORDINATE;
}

static lum_status check(const lum_tile_path_desc *desc, const char *function)
{
    if (!desc->map)
        return lum_fail(LUM_ERROR_INVALID, "%s: its .map is NULL", function);
    if (!is_near(desc->from) || !is_near(desc->to))
        return lum_fail(LUM_ERROR_INVALID, "%s: its .from or .to is past the limit of %d each way", function,
                        MAX_COORDINATE);
    if (desc->max_visits > MAX_VISITS)
        return lum_fail(LUM_ERROR_LIMIT, "%s: its .max_visits is %" PRIu32 "; the limit is %d", function,
                        desc->max_visits, MAX_VISITS);
    if (desc->layer_count > MAX_LAYERS)
        return lum_fail(LUM_ERROR_LIMIT, "%s: its .layer_count is %" PRIu32 "; the limit is %d", function,
                        desc->layer_count, MAX_LAYERS);
    return LUM_OK;
}

/* Multiplies `*least` by the lowest cost of a layer, so that the estimate is never too high. */
static lum_status read_costs(const lum_tile_view *layer, double *least, const char *function)
{
    float own = greatest_cost;
    for (size_t i = 0; i < layer->type_count; i++) {
        const float cost = cost_of(&layer->types[i]);
        if (layer->types[i].flags & LUM_TILE_SOLID)
            continue;
        if (!(cost >= least_cost && cost <= greatest_cost))
            return lum_fail(LUM_ERROR_INVALID, "%s: the .cost of tile type %zu is %g; the limits are %g and %g",
                            function, i, cost, least_cost, greatest_cost);
        own = lum_min(own, cost);
    }
    *least *= own;
    return LUM_OK;
}

static bool have_same_cells(const lum_tile_map *a, const lum_tile_map *b)
{
    return a->width == b->width && a->height == b->height && a->orientation == b->orientation &&
           (!lum_tile_map_is_staggered(a) ||
            !((a->layout ^ b->layout) & (LUM_TILES_STAGGER_X | LUM_TILES_STAGGER_EVEN)));
}

static lum_status begin(search *self, lum_world *world, const lum_tile_path_desc *desc, const char *function)
{
    double least = 1;
    self->map = desc->map;
    self->layer_count = LUM_MAX(desc->layer_count, 1);
    for (size_t i = 0; i < self->layer_count; i++) {
        if (lum_tile_view_open_for(&self->layers[i], world, &desc->map[i], function) != LUM_OK ||
            read_costs(&self->layers[i], &least, function) != LUM_OK)
            return lum_error_status();
        if (!have_same_cells(desc->map, &desc->map[i]))
            return lum_fail(LUM_ERROR_INVALID, "%s: layer %zu differs from the first in its size or its layout",
                            function, i);
    }
    self->least_weight = weight_of(least);
    self->sides = lum_tile_sides(self->map, &self->side_count);
    self->has_diagonals = self->side_count == 4 && !(desc->flags & LUM_TILE_PATH_NO_DIAGONALS);
    self->goal = lum_axial_of(self->map, desc->to);
    return LUM_OK;
}

lum_status lum_tile_find_path(lum_world *world, const lum_tile_path_desc *desc, lum_cell *cells, size_t capacity,
                              lum_tile_path *path)
{
    LUM_REQUIRE_ARGUMENT(path, LUM_ERROR_INVALID);
    *path = (lum_tile_path){ 0 };
    LUM_REQUIRE_ARGUMENT(cells || !capacity, LUM_ERROR_INVALID);
    lum_tile_path_desc own;
    search self = { 0 };
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || check(&own, __func__) != LUM_OK ||
        begin(&self, world, &own, __func__) != LUM_OK)
        return lum_error_status();
    const lum_status status = find_path(&self, &own, cells, capacity, path);
    lum_id_map_free(&self.pages, free);
    lum_vector_free(&self.heap);
    return status;
}
