/* Builds the octree from the top. A node is one stable counting sort of its points, which a large node shares among
 * jobs; then its children are built at once. */
#include "spatial/octree.h"

#include <lumina/parallel.h>

#include <stdatomic.h>

enum {
    LEAST_SHARE = 2048, /* the fewest points that are worth a job */
    MAX_SHARES = 32,
    POINTS_A_NODE = 16,                  /* fewer than any but contrived points need; for those, the build is redone */
    DEEPEST_CUT = LUM_OCTREE_DEPTH - 12, /* leaves room to deal out any number of points */
};

/* Across less than this, squared distances vanish, and points count as coinciding. */
static const float least_side = 0x1p-64f;

typedef struct builder {
    lum_space *space;
    lum_scheduler *scheduler;
    const lum_site_source *source;
    uint32_t node_capacity;
    _Atomic uint32_t stray;
    _Atomic uint32_t node_count LUM_CACHE_ALIGNED; /* it may pass the capacity */
} builder;

/* What is known of some points. */
typedef struct tally {
    lum_floats low, high;
    uint32_t count, layers, least_index;
    uint32_t next; /* where the sort puts the next of them */
} tally;

/* The points of one node. */
typedef struct cell {
    builder *build;
    lum_octree_node *node;
    uint32_t first, count, depth;
    lum_floats low, high;
} cell;

/* Gives each position its octant. */
typedef struct grid {
    lum_floats low, scale, last, stride;
    bool by_index;
} grid;

typedef struct sort {
    const cell *whole;
    grid octants;
    uint32_t share_count;
    tally (*shares)[LUM_OCTANTS];
} sort;

static const tally empty = { .low = { INFINITY, INFINITY, INFINITY },
                             .high = { -INFINITY, -INFINITY, -INFINITY },
                             .least_index = UINT32_MAX };

static lum_point *points_at(const builder *build, uint32_t depth)
{
    return LUM_ITEMS(&build->space->points[depth % 2], lum_point);
}

static lum_floats position_of(const lum_point *point)
{
    return (lum_floats)(lum_ints_load(point) & (lum_ints){ -1, -1, -1, 0 });
}

static void tally_add(tally *sum, const tally *more)
{
    sum->low = lum_floats_min(sum->low, more->low);
    sum->high = lum_floats_max(sum->high, more->high);
    sum->count += more->count;
    sum->layers |= more->layers;
    sum->least_index = LUM_MIN(sum->least_index, more->least_index);
}

static LUM_INLINE void tally_point(tally *sum, const lum_point *point)
{
    const lum_floats position = position_of(point);
    sum->low = lum_floats_min(sum->low, position);
    sum->high = lum_floats_max(sum->high, position);
    sum->count++;
    sum->layers |= point->layers;
    sum->least_index = LUM_MIN(sum->least_index, point->index);
}

static uint32_t share_count(const builder *build, uint32_t count)
{
    return build->scheduler ? LUM_MAX(LUM_MIN(count / LEAST_SHARE, MAX_SHARES), 1) : 1;
}

static uint32_t share_start(const sort *work, size_t share)
{
    return work->whole->first + (uint32_t)(work->whole->count * (uint64_t)share / work->share_count);
}

static lum_status run_shares(const sort *work, lum_status (*run)(void *data, size_t begin, size_t end))
{
    if (work->share_count == 1)
        return run((void *)work, 0, 1);
    return lum_parallel_for(work->whole->build->scheduler,
                            LUM_FOR(.name = "octree", .count = work->share_count, .run = run, .data = (void *)work));
}

static grid grid_for(const cell *whole)
{
    const lum_floats sides = whole->high - whole->low;
    lum_floats halved = sides, cuts = lum_floats_all(1);
    for (int i = 0; i < 3; i++) {
        const int longer = halved[1] > halved[0], longest = halved[2] > halved[longer] ? 2 : longer;
        if (halved[longest] >= least_side) {
            halved[longest] /= 2;
            cuts[longest] *= 2;
        }
    }
    return (grid){ .low = whole->low,
                   .scale = cuts / lum_floats_max(sides, lum_floats_all(least_side)),
                   .last = cuts - 1,
                   .stride = { 1, cuts[0], cuts[0] * cuts[1] },
                   .by_index = cuts[0] * cuts[1] * cuts[2] == 1 || whole->depth >= DEEPEST_CUT };
}

static LUM_INLINE uint32_t octant_of(const grid *octants, const cell *whole, const lum_point *points, uint32_t at)
{
    if (LUM_UNLIKELY(octants->by_index))
        return (at - whole->first) * LUM_OCTANTS / whole->count;
    const lum_floats place = lum_floats_min((position_of(&points[at]) - octants->low) * octants->scale, octants->last);
    const lum_floats parts =
        __builtin_convertvector(__builtin_convertvector(place, lum_ints), lum_floats) * octants->stride;
    return (uint32_t)(parts[0] + parts[1] + parts[2]);
}

static lum_status count_shares(void *data, size_t begin, size_t end)
{
    const sort *work = data;
    const grid octants = work->octants;
    const lum_point *points = points_at(work->whole->build, work->whole->depth);
    for (size_t share = begin; share < end; share++) {
        tally *tallies = work->shares[share];
        for (size_t octant = 0; octant < LUM_OCTANTS; octant++)
            tallies[octant] = empty;
        for (uint32_t at = share_start(work, share), stop = share_start(work, share + 1); at < stop; at++)
            tally_point(&tallies[octant_of(&octants, work->whole, points, at)], &points[at]);
    }
    return LUM_OK;
}

static lum_status scatter_shares(void *data, size_t begin, size_t end)
{
    const sort *work = data;
    const grid octants = work->octants;
    const lum_point *points = points_at(work->whole->build, work->whole->depth);
    lum_point *sorted = points_at(work->whole->build, work->whole->depth + 1);
    for (size_t share = begin; share < end; share++) {
        tally *tallies = work->shares[share];
        for (uint32_t at = share_start(work, share), stop = share_start(work, share + 1); at < stop; at++)
            sorted[tallies[octant_of(&octants, work->whole, points, at)].next++] = points[at];
    }
    return LUM_OK;
}

/* Fills in the node but for its links, and tells each share where its points go. */
static void describe_children(const sort *work)
{
    lum_octree_node *node = work->whole->node;
    uint32_t first = work->whole->first;
    for (size_t octant = 0; octant < LUM_OCTANTS; octant++) {
        tally sum = empty;
        for (size_t share = 0; share < work->share_count; share++) {
            work->shares[share][octant].next = first + sum.count;
            tally_add(&sum, &work->shares[share][octant]);
        }
        for (int axis = 0; axis < 3; axis++) {
            node->low[axis][octant] = sum.count ? sum.low[axis] : 0;
            node->high[axis][octant] = sum.count ? sum.high[axis] : 0;
        }
        node->layers[octant] = sum.layers;
        node->least_index[octant] = sum.least_index;
        node->count[octant] = sum.count;
        first += sum.count;
    }
}

/* Not inlined, so that the tallies stay off the stack of the recursion. */
static LUM_NOINLINE lum_status sort_into_octants(const cell *whole)
{
    alignas(LUM_CACHE_LINE) tally shares[MAX_SHARES][LUM_OCTANTS];
    const sort work = { whole, grid_for(whole), share_count(whole->build, whole->count), shares };
    const lum_status status = run_shares(&work, count_shares);
    if (status != LUM_OK)
        return status;
    describe_children(&work);
    return run_shares(&work, scatter_shares);
}

static LUM_NOINLINE void make_leaf(const builder *build, uint32_t depth, uint32_t first, uint32_t count)
{
    const lum_point *points = points_at(build, depth) + first;
    union {
        float real;
        uint32_t whole;
    } columns[LUM_LEAF_SIZE * sizeof(lum_point) / sizeof(float)];
    for (uint32_t i = 0; i < count; i++) {
        columns[LUM_LEAF_X * count + i].real = points[i].x;
        columns[LUM_LEAF_Y * count + i].real = points[i].y;
        columns[LUM_LEAF_Z * count + i].real = points[i].z;
        columns[LUM_LEAF_LAYERS * count + i].whole = points[i].layers;
        columns[LUM_LEAF_INDEX * count + i].whole = points[i].index;
    }
    memcpy(points_at(build, 0) + first, columns, count * sizeof(lum_point));
}

/* Returns false if the nodes have run out. */
static bool link_children(const cell *whole)
{
    lum_octree_node *node = whole->node;
    uint32_t wanted = 0, first = whole->first;
    for (size_t octant = 0; octant < LUM_OCTANTS; octant++)
        wanted += node->count[octant] > LUM_LEAF_SIZE;
    uint32_t next = wanted ? atomic_fetch_add(&whole->build->node_count, wanted) : 0;
    for (size_t octant = 0; octant < LUM_OCTANTS; first += node->count[octant++])
        node->link[octant] = node->count[octant] > LUM_LEAF_SIZE ? next++ : first;
    return next <= whole->build->node_capacity;
}

static lum_status build_node(const cell *whole);

static lum_status build_children(void *data, size_t begin, size_t end)
{
    const cell *whole = data;
    const lum_octree_node *node = whole->node;
    cell child = { .build = whole->build, .first = whole->first, .depth = whole->depth + 1 };
    lum_status status = LUM_OK;
    for (size_t octant = 0; status == LUM_OK && octant < end; child.first += node->count[octant++]) {
        child.count = octant < begin ? 0 : node->count[octant];
        if (child.count > LUM_LEAF_SIZE) {
            child.node = &LUM_ITEMS(&whole->build->space->nodes, lum_octree_node)[node->link[octant]];
            child.low = (lum_floats){ node->low[0][octant], node->low[1][octant], node->low[2][octant] };
            child.high = (lum_floats){ node->high[0][octant], node->high[1][octant], node->high[2][octant] };
            status = build_node(&child);
        } else if (child.count) {
            make_leaf(whole->build, child.depth, child.first, child.count);
        }
    }
    return status;
}

static LUM_NOINLINE lum_status share_children(const cell *whole)
{
    return lum_parallel_for(whole->build->scheduler,
                            LUM_FOR(.count = LUM_OCTANTS, .run = build_children, .data = (void *)whole));
}

static lum_status build_node(const cell *whole)
{
    const lum_status status = sort_into_octants(whole);
    if (status != LUM_OK || !link_children(whole))
        return status;
    return whole->build->scheduler && whole->count >= LEAST_SHARE ? share_children(whole)
                                                                  : build_children((void *)whole, 0, LUM_OCTANTS);
}

/* A stray stays among the points, so that indices hold, but it is on no layer. */
static LUM_COLD lum_point set_aside(builder *build, uint32_t index)
{
    for (uint32_t least = atomic_load(&build->stray); index < least;)
        if (atomic_compare_exchange_weak(&build->stray, &least, index))
            break;
    return (lum_point){ .index = index };
}

static lum_status gather_shares(void *data, size_t begin, size_t end)
{
    const sort *work = data;
    builder *build = work->whole->build;
    lum_site *sites = LUM_ITEMS(&build->space->sites, lum_site);
    lum_point *points = points_at(build, 0);
    for (size_t share = begin; share < end; share++) {
        const uint32_t first = share_start(work, share), stop = share_start(work, share + 1);
        tally sum = empty;
        build->source->fetch(build->source->data, first, stop, sites);
        for (uint32_t i = first; i < stop; i++) {
            const lum_vec3 at = sites[i].position;
            sites[i].layers += !sites[i].layers;
            points[i] = LUM_LIKELY(lum_position_is_valid(at)) ? (lum_point){ at.x, at.y, at.z, i, sites[i].layers }
                                                              : set_aside(build, i);
        }
        for (uint32_t i = first; i < stop; i++)
            tally_point(&sum, &points[i]);
        work->shares[share][0] = sum;
    }
    return LUM_OK;
}

/* Fetches the points, and finds their bounds. */
static LUM_NOINLINE lum_status gather(cell *root)
{
    alignas(LUM_CACHE_LINE) tally shares[MAX_SHARES][LUM_OCTANTS];
    const sort work = { .whole = root, .share_count = share_count(root->build, root->count), .shares = shares };
    const lum_status status = run_shares(&work, gather_shares);
    tally sum = empty;
    for (size_t share = 0; status == LUM_OK && share < work.share_count; share++)
        tally_add(&sum, &shares[share][0]);
    root->low = sum.low;
    root->high = sum.high;
    return status;
}

static lum_status attempt(builder *build, size_t node_count)
{
    lum_vector *nodes = &build->space->nodes;
    if (!lum_vector_reserve(nodes, node_count * sizeof(lum_octree_node), "a spatial index"))
        return lum_error_status();
    build->node_capacity = (uint32_t)(nodes->capacity / sizeof(lum_octree_node));
    atomic_store(&build->node_count, 1);
    cell root = { .build = build, .node = LUM_ITEMS(nodes, lum_octree_node), .count = (uint32_t)build->source->count };
    const lum_status status = gather(&root);
    return status == LUM_OK ? build_node(&root) : status;
}

lum_status lum_octree_build(lum_space *space, lum_scheduler *scheduler, const lum_site_source *source, size_t *stray)
{
    const size_t count = *stray = source->count;
    space->count = 0;
    if (!count)
        return LUM_OK;
    if (count > LUM_MAX_POINTS)
        return lum_fail(LUM_ERROR_LIMIT, "a space cannot hold %zu points; the limit is %d", count, LUM_MAX_POINTS);
    /* A search reads whole vectors, and so a little past the last leaf. */
    if (!lum_vector_reserve(&space->points[0], (count + 1) * sizeof(lum_point), "a spatial index") ||
        !lum_vector_reserve(&space->points[1], count * sizeof(lum_point), "a spatial index") ||
        !lum_vector_reserve(&space->sites, count * sizeof(lum_site), "a spatial index"))
        return lum_error_status();

    builder build = { .space = space, .scheduler = scheduler, .source = source, .stray = (uint32_t)count };
    lum_status status = attempt(&build, count / POINTS_A_NODE + 1);
    while (status == LUM_OK && atomic_load(&build.node_count) > build.node_capacity)
        status = attempt(&build, (size_t)build.node_capacity * 2);
    *stray = atomic_load(&build.stray);
    space->count = status == LUM_OK ? (uint32_t)count : 0;
    return status;
}

void lum_octree_free(lum_space *space)
{
    lum_vector_free(&space->nodes);
    lum_vector_free(&space->sites);
    lum_vector_free(&space->points[0]);
    lum_vector_free(&space->points[1]);
}
