/* Finds the points in a region, and the nearest ones.
 *
 * Both searches go depth first, and test four children or four points at once.
 *
 * A child has a rank too, from the distance to its bounds and its least index. Rounding keeps order, so no point in it
 * ranks lower. The search for the nearest drops every child that ranks above the worst point that it has kept, and so
 * stays short even when thousands of points are equally far. */
#include "spatial/octree_search.h"

enum {
    MAX_PENDING = LUM_OCTREE_DEPTH * (LUM_OCTANTS - 1) + 1,
    LARGEST_LIST = 24, /* more are kept in a heap */
};

typedef struct branch {
    lum_rank rank;
    uint32_t link, count;
} branch;

typedef struct offsets {
    lum_floats x, y, z;
} offsets;

/* The nearest points so far. */
typedef struct shortlist {
    lum_rank *ranks; /* in order, or a heap with the worst on top; a place that is still free has UINT64_MAX */
    size_t capacity, count;
    lum_rank worst;
    float reach; /* no point with a greater squared distance can enter */
} shortlist;

static const branch root = { .count = UINT32_MAX };

bool lum_probe_aim(lum_probe *probe, lum_vec3 direction, float angle)
{
    const double x = direction.x, y = direction.y, z = direction.z, square = x * x + y * y + z * z;
    if (!(square > 0 && isfinite(square)))
        return false;
    const double scale = 1 / sqrt(square);
    const bool all_round = angle >= 2 * LUM_PI;
    probe->direction = lum_vec3_make((float)(x * scale), (float)(y * scale), (float)(z * scale));
    probe->cosine = all_round ? -2 : lum_cos(angle / 2);
    probe->sine = all_round ? 0 : lum_sin(angle / 2);
    return true;
}

static LUM_INLINE lum_rank rank_of(float square, uint32_t index)
{
    uint32_t bits;
    memcpy(&bits, &square, sizeof bits);
    return (uint64_t)bits << 32 | index;
}

static LUM_INLINE offsets from_center(const lum_probe *probe, offsets at)
{
    return (offsets){ at.x - probe->center.x, at.y - probe->center.y, at.z - probe->center.z };
}

static LUM_INLINE lum_floats square_of(offsets to)
{
    return to.x * to.x + to.y * to.y + to.z * to.z;
}

static LUM_INLINE lum_floats along_cone(const lum_probe *probe, offsets to)
{
    return to.x * probe->direction.x + to.y * probe->direction.y + to.z * probe->direction.z;
}

static LUM_INLINE lum_ints in_ball(const lum_probe *probe, lum_floats square, lum_ints layers)
{
    return (square <= probe->ball.reach) & ((layers & (int32_t)probe->ball.layers) != 0);
}

static LUM_INLINE lum_ints in_reach_of_cone(const lum_probe *probe, lum_floats square, lum_ints layers)
{
    return (square <= probe->cone.reach) & ((layers & (int32_t)probe->cone.layers) != 0);
}

/* Compares the cosines as squares that keep their signs, which needs no root. */
static LUM_INLINE lum_ints in_cone(const lum_probe *probe, offsets to, lum_floats square, lum_ints layers)
{
    const lum_floats along = along_cone(probe, to);
    return in_reach_of_cone(probe, square, layers) &
           (along * lum_floats_abs(along) >= square * (probe->cosine * fabsf(probe->cosine)));
}

static LUM_INLINE lum_ints touches_box(const lum_probe *probe, offsets low, offsets high)
{
    return (high.x >= probe->low.x) & (high.y >= probe->low.y) & (high.z >= probe->low.z) & (low.x <= probe->high.x) &
           (low.y <= probe->high.y) & (low.z <= probe->high.z);
}

/* Tests the sphere around each box. The margin covers the rounding here and in in_cone, which near the axis is the
 * root of a float's precision. */
static LUM_INLINE lum_ints may_touch_cone(const lum_probe *probe, offsets low, offsets high)
{
    const offsets middle = { (low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2 };
    const lum_floats radius =
        lum_floats_sqrt(square_of((offsets){ high.x - low.x, high.y - low.y, high.z - low.z })) / 2;
    const lum_floats along = along_cone(probe, middle);
    const lum_floats aside = lum_floats_sqrt(lum_floats_abs(square_of(middle) - along * along));
    const lum_floats margin = (radius + aside + lum_floats_abs(along)) * 0x1p-8f + 0x1p-58f;
    return aside * probe->cosine - along * probe->sine <= radius + margin;
}

unsigned lum_probe_parts(const lum_probe *probe, const lum_site *site)
{
    const offsets to = from_center(probe, (offsets){ lum_floats_all(site->position.x), lum_floats_all(site->position.y),
                                                     lum_floats_all(site->position.z) });
    const lum_floats square = square_of(to);
    const lum_ints layers = { (int32_t)site->layers };
    return (unsigned)((in_cone(probe, to, square, layers)[0] & LUM_PROBE_CONE) |
                      (in_ball(probe, square, layers)[0] & LUM_PROBE_BALL));
}

static LUM_INLINE lum_floats gap(lum_floats low, lum_floats high)
{
    return lum_floats_max(lum_floats_max(low, -high), lum_floats_all(0));
}

/* Returns a bit for each child that may have points of the probe within `reach`, and gives their squared distances. */
static LUM_INLINE uint32_t test_children(const lum_octree_node *node, const lum_probe *probe, float reach,
                                         float *squares)
{
    uint32_t wanted = 0;
    for (unsigned at = 0; at < LUM_OCTANTS; at += LUM_LANES) {
        const offsets least = { lum_floats_load(&node->low[0][at]), lum_floats_load(&node->low[1][at]),
                                lum_floats_load(&node->low[2][at]) };
        const offsets most = { lum_floats_load(&node->high[0][at]), lum_floats_load(&node->high[1][at]),
                               lum_floats_load(&node->high[2][at]) };
        const offsets low = from_center(probe, least), high = from_center(probe, most);
        const lum_floats square = square_of((offsets){ gap(low.x, high.x), gap(low.y, high.y), gap(low.z, high.z) });
        const lum_ints layers = lum_ints_load(&node->layers[at]);
        lum_ints near = in_reach_of_cone(probe, square, layers);
        if (probe->cosine > -0.5f && probe->cone.layers)
            near &= may_touch_cone(probe, low, high);
        near = (near | in_ball(probe, square, layers)) & (square <= reach);
        if (probe->boxed)
            near &= touches_box(probe, least, most);
        memcpy(&squares[at], &square, sizeof square);
        wanted |= lum_ints_bits(near) << at;
    }
    return wanted;
}

static LUM_INLINE const uint32_t *column_of(const lum_space *space, branch leaf, lum_leaf_column column)
{
    return (const uint32_t *)(void *)(space->points[0].bytes + leaf.link * sizeof(lum_point)) + column * leaf.count;
}

/* The same for the points of a leaf. */
static LUM_INLINE uint32_t test_points(const lum_space *space, branch leaf, const lum_probe *probe, float reach,
                                       float *squares)
{
    uint32_t wanted = 0;
    for (unsigned at = 0; at < leaf.count; at += LUM_LANES) {
        const offsets position = { lum_floats_load(column_of(space, leaf, LUM_LEAF_X) + at),
                                   lum_floats_load(column_of(space, leaf, LUM_LEAF_Y) + at),
                                   lum_floats_load(column_of(space, leaf, LUM_LEAF_Z) + at) };
        const offsets to = from_center(probe, position);
        const lum_floats square = square_of(to);
        const lum_ints layers = lum_ints_load(column_of(space, leaf, LUM_LEAF_LAYERS) + at);
        lum_ints inside = in_ball(probe, square, layers);
        if (probe->cone.layers)
            inside |= in_cone(probe, to, square, layers);
        if (probe->boxed)
            inside &= touches_box(probe, position, position);
        memcpy(&squares[at], &square, sizeof square);
        wanted |= lum_ints_bits(inside & (square <= reach)) << at;
    }
    return wanted & UINT32_MAX >> (32 - leaf.count);
}

static LUM_INLINE const lum_octree_node *node_of(const lum_space *space, branch inner)
{
    return &LUM_ITEMS(&space->nodes, lum_octree_node)[inner.link];
}

static LUM_INLINE unsigned take_bit(uint32_t *bits)
{
    const unsigned lowest = (unsigned)__builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lowest;
}

size_t lum_search_all(const lum_space *space, const lum_probe *probe, lum_rank *ranks, size_t capacity)
{
    branch pending[MAX_PENDING];
    float squares[LUM_LEAF_SIZE];
    size_t count = 0;
    pending[0] = root;
    for (size_t left = space->count > 0; left;) {
        const branch next = pending[--left];
        if (next.count > LUM_LEAF_SIZE) {
            const lum_octree_node *node = node_of(space, next);
            for (uint32_t wanted = test_children(node, probe, INFINITY, squares); wanted;) {
                const unsigned child = take_bit(&wanted);
                pending[left++] = (branch){ 0, node->link[child], node->count[child] };
            }
            continue;
        }
        for (uint32_t wanted = test_points(space, next, probe, INFINITY, squares); wanted; count++) {
            const unsigned point = take_bit(&wanted);
            if (count < capacity)
                ranks[count] = rank_of(squares[point], column_of(space, next, LUM_LEAF_INDEX)[point]);
        }
    }
    return count;
}

/* Puts `rank` in place of the top of a heap. */
static void sift_down(lum_rank *heap, size_t count, lum_rank rank)
{
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= rank)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = rank;
}

static void heap_offer(shortlist *list, lum_rank rank)
{
    lum_rank *heap = list->ranks;
    if (list->count < list->capacity) {
        size_t hole = list->count++;
        for (; hole && heap[(hole - 1) / 2] < rank; hole = (hole - 1) / 2)
            heap[hole] = heap[(hole - 1) / 2];
        heap[hole] = rank;
    } else if (rank < heap[0]) {
        sift_down(heap, list->count, rank);
    }
    list->worst = list->count < list->capacity ? UINT64_MAX : heap[0];
}

static void heap_sort(lum_rank *heap, size_t count)
{
    while (count-- > 1) {
        const lum_rank top = heap[0];
        sift_down(heap, count, heap[count]);
        heap[count] = top;
    }
}

/* It goes through the whole list: that is cheaper than a branch that cannot be predicted. */
static LUM_INLINE void list_offer(shortlist *list, lum_rank rank)
{
    const size_t capacity = list->capacity;
    lum_rank *ranks = list->ranks, before = 0, kept = 0;
    for (size_t i = 0; i < capacity; i++) {
        const lum_rank old = ranks[i], shifted = LUM_MAX(before, rank);
        ranks[i] = kept = LUM_MIN(old, shifted);
        before = old;
    }
    list->count += list->count < capacity;
    list->worst = kept;
}

static LUM_INLINE void offer_leaf(shortlist *list, const lum_space *space, branch leaf, const lum_probe *probe)
{
    float squares[LUM_LEAF_SIZE];
    for (uint32_t wanted = test_points(space, leaf, probe, list->reach, squares); wanted;) {
        const unsigned point = take_bit(&wanted);
        const lum_rank rank = rank_of(squares[point], column_of(space, leaf, LUM_LEAF_INDEX)[point]);
        if (list->capacity <= LARGEST_LIST)
            list_offer(list, rank);
        else
            heap_offer(list, rank);
    }
    list->reach = list->worst == UINT64_MAX ? INFINITY : lum_rank_square(list->worst);
}

/* Stores the children that are worth a visit, with the nearest last, and returns how many there are. */
static LUM_INLINE size_t order_children(const lum_octree_node *node, const lum_probe *probe, float reach,
                                        branch *children)
{
    float squares[LUM_OCTANTS];
    size_t count = 0;
    for (uint32_t wanted = test_children(node, probe, reach, squares); wanted; count++) {
        const unsigned child = take_bit(&wanted);
        const lum_rank rank = rank_of(squares[child], node->least_index[child]);
        size_t hole = count;
        for (; hole && children[hole - 1].rank < rank; hole--)
            children[hole] = children[hole - 1];
        children[hole] = (branch){ rank, node->link[child], node->count[child] };
    }
    return count;
}

size_t lum_search_nearest(const lum_space *space, const lum_probe *probe, lum_rank *ranks, size_t capacity)
{
    branch pending[MAX_PENDING];
    shortlist list = { .ranks = ranks, .capacity = capacity, .worst = UINT64_MAX, .reach = INFINITY };
    for (size_t i = 0; capacity <= LARGEST_LIST && i < capacity; i++)
        ranks[i] = UINT64_MAX;
    pending[0] = root;
    for (size_t left = space->count && capacity; left;) {
        const branch next = pending[--left];
        if (next.rank > list.worst)
            continue;
        if (next.count > LUM_LEAF_SIZE)
            left += order_children(node_of(space, next), probe, list.reach, &pending[left]);
        else
            offer_leaf(&list, space, next, probe);
    }
    if (capacity > LARGEST_LIST)
        heap_sort(ranks, list.count);
    return list.count;
}
