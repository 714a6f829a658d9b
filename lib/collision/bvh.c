/* Builds a BVH from the top down, splitting the items' centres at the middle of their longest axis. */
#include "collision/bvh.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    LEAF_ITEMS = 4,
    SPATIAL_DEPTH = 40, /* below this the items are only halved, so that no input makes it deep */
    MAX_DEPTH = SPATIAL_DEPTH + 32,
};

typedef struct node {
    lum_vec3 min, max;
    uint32_t first; /* of its items, or of its two children */
    uint16_t count; /* of its items; 0 unless it is a leaf */
    uint16_t axis;  /* along which its first child is the lower */
} node;

typedef struct centroid {
    float position[3];
    uint32_t item;
} centroid;

typedef struct builder {
    lum_bvh *bvh;
    centroid *centroids;
    lum_bvh_bounds *bounds_of;
    const void *data;
    bool failed;
} builder;

static const char what[] = "a collider's tree";

/* Returns where the upper items begin. */
static uint32_t partition(centroid *centroids, uint32_t first, uint32_t end, int *axis)
{
    lum_aabb bounds = lum_aabb_empty();
    for (const centroid *each = centroids + first; each < centroids + end; each++)
        bounds = lum_aabb_with_point(bounds, (lum_vec3a){ each->position[0], each->position[1], each->position[2] });
    *axis = lum_largest_axis(lum_aabb_half(bounds));
    const float middle = lum_aabb_center(bounds)[*axis];
    uint32_t split = first;
    for (uint32_t i = first; i < end; i++) {
        const centroid next = centroids[i];
        centroids[i] = centroids[split];
        centroids[split] = next;
        split += next.position[*axis] < middle;
    }
    return split;
}

static lum_aabb build_node(builder *self, uint32_t index, uint32_t first, uint32_t end, int depth)
{
    lum_aabb bounds = lum_aabb_empty();
    node made = { .first = first, .count = (uint16_t)(end - first) };
    if (end - first <= LEAF_ITEMS) {
        for (uint32_t i = first; i < end; i++) {
            self->bvh->items[i] = self->centroids[i].item;
            bounds = lum_aabb_union(bounds, self->bounds_of(self->data, self->centroids[i].item));
        }
    } else {
        int axis = 0;
        uint32_t split = depth < SPATIAL_DEPTH ? partition(self->centroids, first, end, &axis) : first;
        if (split == first || split == end)
            split = first + (end - first) / 2;
        made = (node){ .first = (uint32_t)LUM_ITEM_COUNT(&self->bvh->nodes, node), .axis = (uint16_t)axis };
        if ((self->failed = self->failed || !lum_vector_push(&self->bvh->nodes, 2 * sizeof(node), what)))
            return bounds;
        bounds = build_node(self, made.first, first, split, depth + 1);
        bounds = lum_aabb_union(bounds, build_node(self, made.first + 1, split, end, depth + 1));
    }
    made.min = lum_vec3_from(bounds.min);
    made.max = lum_vec3_from(bounds.max);
    LUM_ITEMS(&self->bvh->nodes, node)[index] = made;
    return bounds;
}

lum_status lum_bvh_build(lum_bvh *bvh, uint32_t count, lum_bvh_bounds *bounds_of, const void *data)
{
    builder self = { bvh, lum_allocate(count, sizeof(centroid), what), bounds_of, data, false };
    self.failed = !self.centroids || !(bvh->items = lum_allocate(count, sizeof *bvh->items, what)) ||
                  !LUM_PUSH(&bvh->nodes, node, what);
    if (!self.failed) {
        for (uint32_t i = 0; i < count; i++) {
            const lum_vec3a center = lum_aabb_center(bounds_of(data, i));
            self.centroids[i] = (centroid){ { center[0], center[1], center[2] }, i };
        }
        bvh->bounds = build_node(&self, 0, 0, count, 0);
    }
    free(self.centroids);
    return self.failed ? LUM_ERROR_NO_MEMORY : LUM_OK;
}

void lum_bvh_free(lum_bvh *bvh)
{
    lum_vector_free(&bvh->nodes);
    free(bvh->items);
}

void lum_bvh_cast(const lum_bvh *bvh, const lum_aabb_cast *cast, const float *limit, lum_bvh_visitor *visit, void *data)
{
    uint32_t stack[MAX_DEPTH];
    stack[0] = 0;
    for (size_t count = 1; count;) {
        const node *next = &LUM_ITEMS(&bvh->nodes, node)[stack[--count]];
        if (!(lum_aabb_cast_entry(cast, (lum_aabb){ lum_vec3a_from(next->min), lum_vec3a_from(next->max) }) <= *limit))
            continue;
        for (uint32_t i = 0; i < next->count; i++)
            visit(data, bvh->items[next->first + i]);
        if (!next->count) {
            const bool is_second_nearer = cast->way[next->axis] < 0;
            stack[count++] = next->first + !is_second_nearer;
            stack[count++] = next->first + is_second_nearer;
        }
    }
}
