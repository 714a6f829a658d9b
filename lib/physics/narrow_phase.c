/* Finds an owner's neighbours in the trees, and its manifolds and trigger overlaps with them.
 *
 * All of it is worked out relative to the owner's centre of mass, since floats are finest near zero. */
#include "collision/internal_edges.h"
#include "physics/step.h"

#include <stdlib.h>

enum {
    MAX_MANIFOLDS = 16, /* of two colliders; the deepest are kept */
    FEW_NEIGHBORS = 16,
};

static const char what[] = "contacts";

/* Manifolds are merged if their normals are the same; and once there are too many, if they are near. */
static const float same_cosine = 0.99999f, near_cosine = 0.995f;

/* How close a trigger must be to be entered. It is left at the contact margin. */
static const float entering_distance = 0.001f;

typedef struct neighbor {
    uint64_t id;
    lum_proxy *proxy; /* NULL once a joint has filtered it out */
    const lum_placement *placement;
} neighbor;

typedef struct found_manifold {
    lum_manifold manifold;
    uint32_t neighbor, order;
} found_manifold;

/* One batch's. */
typedef struct collider {
    const lum_step *step;
    lum_vector neighbors, candidates, manifolds;
    bool failed;

    lum_pair_update *update;
    const lum_placement *placement;
    lum_proxy_set set; /* that is being searched */
    lum_convex piece;  /* of the owner */
    uint32_t neighbor;
} collider;

typedef struct trigger_test {
    lum_convex piece;
    lum_manifold_point deepest;
    lum_vec3a normal;
} trigger_test;

static void note_neighbor(void *data, void *item)
{
    collider *self = data;
    lum_proxy *other = item;
    const lum_proxy *own = self->update->proxy;
    const lum_step_body *body = lum_step_body_of(self->step, other);
    const bool is_wanted =
        other->is_trigger || (lum_step_body_of(self->step, own) && !(body && other->entity.id <= own->entity.id));
    const bool has_moved_on = self->set == LUM_SET_ASLEEP && body && body->leaf;
    const lum_placement *placement = body ? &body->placement : &other->placement;
    if (is_wanted && !has_moved_on && lum_aabb_overlaps(placement->box, self->placement->box))
        self->failed |= !lum_vector_append(&self->neighbors, &(neighbor){ other->entity.id, other, placement },
                                           sizeof(neighbor), what);
}

static int compare_neighbors(const void *first, const void *second)
{
    const neighbor *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static void sort_neighbors(neighbor *neighbors, size_t count)
{
    if (count > FEW_NEIGHBORS) {
        qsort(neighbors, count, sizeof *neighbors, compare_neighbors);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const neighbor next = neighbors[i];
        size_t at = i;
        for (; at && neighbors[at - 1].id > next.id; at--)
            neighbors[at] = neighbors[at - 1];
        neighbors[at] = next;
    }
}

static void find_neighbors(collider *self, bool wants_solids)
{
    const lum_proxy *own = self->update->proxy;
    self->neighbors.length = 0;
    for (self->set = LUM_SET_STATIC; self->set < LUM_SET_AWAKE; self->set++)
        if (wants_solids || self->set == LUM_SET_TRIGGER)
            lum_tree_query(&self->step->proxies->trees[self->set], self->placement->box, own->filter, note_neighbor,
                           self);
    lum_tree_query(&self->step->tree, self->placement->box, own->filter, note_neighbor, self);
    const size_t count = LUM_ITEM_COUNT(&self->neighbors, neighbor);
    if (!count)
        return;
    sort_neighbors(LUM_ITEMS(&self->neighbors, neighbor), count);
    LUM_LIST_FOR_EACH(link, &own->joints) {
        const lum_proxy *partner = lum_joint_partner(lum_joint_at(link), own);
        neighbor *joined = partner && lum_step_joint_filters(self->step, lum_joint_at(link))
                               ? bsearch(&(neighbor){ .id = partner->entity.id }, self->neighbors.bytes, count,
                                         sizeof(neighbor), compare_neighbors)
                               : NULL;
        if (joined)
            joined->proxy = NULL;
    }
}

static lum_mat34 relative_frame(const collider *self, const lum_placement *placement)
{
    lum_mat34 frame = placement->frame;
    frame.origin -= self->placement->frame.origin;
    return frame;
}

static lum_aabb_cast reach_of(const lum_convex *piece)
{
    return lum_aabb_cast_at_rest(lum_aabb_grow(lum_convex_bounds(piece), LUM_CONTACT_MARGIN));
}

static void note_candidate(void *data, const lum_convex *piece)
{
    collider *self = data;
    lum_contact_axis axis;
    if (!lum_contact_axis_find(&self->piece, piece, &axis))
        return;
    const bool is_movable = lum_proxy_is_dynamic(LUM_ITEMS(&self->neighbors, neighbor)[self->neighbor].proxy);
    lum_contact_candidate *candidate = LUM_PUSH(&self->candidates, lum_contact_candidate, what);
    if (candidate)
        *candidate = (lum_contact_candidate){ *piece, axis, self->neighbor, .is_movable = is_movable };
    self->failed |= !candidate;
}

/* All of a piece's candidates are gathered first, since one collider may hide the edge of another. */
static void collide_piece(collider *self)
{
    const lum_aabb_cast reach = reach_of(&self->piece);
    self->candidates.length = 0;
    for (self->neighbor = 0; self->neighbor < LUM_ITEM_COUNT(&self->neighbors, neighbor); self->neighbor++) {
        const neighbor *other = &LUM_ITEMS(&self->neighbors, neighbor)[self->neighbor];
        if (!other->proxy || other->proxy->is_trigger)
            continue;
        const lum_mat34 frame = relative_frame(self, other->placement);
        lum_geometry_visit(lum_proxy_geometry(other->proxy), &frame, &reach, &(float){ 1 }, note_candidate, self);
    }
    lum_contact_candidate *candidates = LUM_ITEMS(&self->candidates, lum_contact_candidate);
    const size_t count = LUM_ITEM_COUNT(&self->candidates, lum_contact_candidate);
    lum_internal_edges_correct(&self->piece, candidates, count);
    for (size_t i = 0; i < count; i++) {
        found_manifold found = { .neighbor = candidates[i].source,
                                 .order = (uint32_t)LUM_ITEM_COUNT(&self->manifolds, found_manifold) };
        lum_manifold_clip(&self->piece, &candidates[i].piece, &candidates[i].axis, &found.manifold);
        self->failed |= found.manifold.count && !lum_vector_append(&self->manifolds, &found, sizeof found, what);
    }
}

static int compare_manifolds(const void *first, const void *second)
{
    const found_manifold *a = first, *b = second;
    if (a->neighbor != b->neighbor)
        return a->neighbor < b->neighbor ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Returns the new count. */
static size_t merge_manifold(lum_manifold *merged, size_t count, const lum_manifold *next)
{
    lum_manifold *nearest = merged, *shallowest = merged;
    for (lum_manifold *each = merged; each < merged + count; each++) {
        if (lum_dot(each->normal, next->normal) > lum_dot(nearest->normal, next->normal))
            nearest = each;
        if (lum_manifold_deepest(each)->separation > lum_manifold_deepest(shallowest)->separation)
            shallowest = each;
    }
    if (count && lum_dot(nearest->normal, next->normal) > (count < MAX_MANIFOLDS ? same_cosine : near_cosine))
        lum_manifold_merge(nearest, next);
    else if (count < MAX_MANIFOLDS)
        merged[count++] = *next;
    else if (lum_manifold_deepest(next)->separation < lum_manifold_deepest(shallowest)->separation)
        *shallowest = *next;
    return count;
}

/* A sleeper that is touched wakes. If it is the owner, it will find these contacts itself. */
static void add_contacts(collider *self, lum_step_body *body, lum_proxy *other, const lum_manifold *manifolds,
                         size_t count)
{
    if (other->set == LUM_SET_ASLEEP && !lum_step_body_of(self->step, other))
        self->failed |= !lum_vector_append(&body->woken, &other, sizeof(lum_proxy *), what);
    if (!lum_proxy_is_dynamic(other) || self->update->proxy->entity.id < other->entity.id)
        self->failed |= lum_pairs_add_contacts(body, other, manifolds, count) != LUM_OK;
}

static void find_contacts(collider *self, lum_step_body *body)
{
    const lum_geometry *geometry = lum_proxy_geometry(self->update->proxy);
    const lum_mat34 frame = relative_frame(self, self->placement);
    self->manifolds.length = 0;
    for (uint32_t i = 0; i < geometry->piece_count; i++) {
        self->piece = lum_convex_transform(&geometry->pieces[i], &frame);
        collide_piece(self);
    }
    found_manifold *found = LUM_ITEMS(&self->manifolds, found_manifold);
    const size_t found_count = LUM_ITEM_COUNT(&self->manifolds, found_manifold);
    if (geometry->piece_count > 1 && found_count)
        qsort(found, found_count, sizeof *found, compare_manifolds);
    lum_manifold merged[MAX_MANIFOLDS];
    for (size_t i = 0, count = 0; i < found_count; i++) {
        count = merge_manifold(merged, count, &found[i].manifold);
        if (i + 1 < found_count && found[i + 1].neighbor == found[i].neighbor)
            continue;
        add_contacts(self, body, LUM_ITEMS(&self->neighbors, neighbor)[found[i].neighbor].proxy, merged, count);
        count = 0;
    }
}

static void test_piece(void *data, const lum_convex *piece)
{
    trigger_test *test = data;
    lum_contact_axis axis;
    if (!lum_contact_axis_find(&test->piece, piece, &axis) || axis.separation >= test->deepest.separation)
        return;
    lum_manifold manifold;
    lum_manifold_clip(&test->piece, piece, &axis, &manifold);
    test->deepest.position =
        manifold.count ? lum_manifold_deepest(&manifold)->position : lum_convex_support(&test->piece, -axis.normal);
    test->deepest.separation = axis.separation;
    test->normal = axis.normal;
}

/* The first is not a mesh or a grid, or else nothing is found. */
static trigger_test test_overlap(const lum_geometry *a, const lum_mat34 *frame_a, const lum_geometry *b,
                                 const lum_mat34 *frame_b)
{
    trigger_test test = { .deepest.separation = INFINITY };
    for (uint32_t i = 0; i < a->piece_count; i++) {
        test.piece = lum_convex_transform(&a->pieces[i], frame_a);
        const lum_aabb_cast reach = reach_of(&test.piece);
        lum_geometry_visit(b, frame_b, &reach, &(float){ 1 }, test_piece, &test);
    }
    return test;
}

static void test_trigger(collider *self, const neighbor *trigger)
{
    lum_pair_update *update = self->update;
    const lum_geometry *own = lum_proxy_geometry(update->proxy), *other = lum_proxy_geometry(trigger->proxy);
    const lum_mat34 own_frame = relative_frame(self, self->placement), frame = relative_frame(self, trigger->placement);
    const bool is_swapped = !own->piece_count;
    const trigger_test test =
        is_swapped ? test_overlap(other, &frame, own, &own_frame) : test_overlap(own, &own_frame, other, &frame);
    const lum_entity entity = trigger->proxy->entity;
    const bool was_inside = lum_pairs_touch(&update->proxy->pairs, LUM_PAIR_TRIGGER, entity);
    if (!(test.deepest.separation < (was_inside ? LUM_CONTACT_MARGIN : entering_distance)))
        return;
    self->failed |= lum_pairs_add_trigger(update, entity, test.deepest.position + self->placement->frame.origin,
                                          is_swapped ? -test.normal : test.normal) != LUM_OK;
}

static void find_triggers(collider *self)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&self->neighbors, neighbor); i++) {
        const neighbor *other = &LUM_ITEMS(&self->neighbors, neighbor)[i];
        if (other->proxy && other->proxy->is_trigger)
            test_trigger(self, other);
    }
}

static lum_status finish(collider *self)
{
    lum_vector_free(&self->neighbors);
    lum_vector_free(&self->candidates);
    lum_vector_free(&self->manifolds);
    return self->failed ? lum_error_status() : LUM_OK;
}

lum_status lum_narrow_phase_bodies(const lum_step *step, size_t begin, size_t end)
{
    collider self = { .step = step };
    for (size_t i = begin; i < end && !self.failed; i++) {
        lum_step_body *body = lum_step_body_at(step, i);
        self.update = &body->update;
        self.placement = &body->placement;
        lum_vector_swap(&body->update.pairs, &body->update.previous);
        body->update.pairs.length = body->woken.length = 0;
        if (!body->update.proxy->is_trigger) {
            find_neighbors(&self, true);
            if (self.neighbors.length)
                find_contacts(&self, body);
            find_triggers(&self);
        }
        self.failed |= lum_pairs_add_joints(step, body) != LUM_OK;
    }
    return finish(&self);
}

lum_status lum_narrow_phase_idle(const lum_step *step, size_t begin, size_t end)
{
    collider self = { .step = step };
    for (size_t i = begin; i < end && !self.failed; i++) {
        self.update = &LUM_ITEMS(&step->idle, lum_pair_update)[i];
        const lum_proxy *proxy = self.update->proxy;
        self.placement = &proxy->placement;
        self.failed = lum_pairs_keep(step, self.update) != LUM_OK;
        if (step->plan.substeps && (proxy->set == LUM_SET_KINEMATIC || proxy->set == LUM_SET_ASLEEP)) {
            find_neighbors(&self, false);
            find_triggers(&self);
        }
    }
    return finish(&self);
}
