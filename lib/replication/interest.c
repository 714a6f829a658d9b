/* A player gets its own entities, those near them and those that are everywhere, less what the game denies it. A child
 * is of no use without its ancestors, so it brings them along, and is denied with any of them. */
#include "replication/interest.h"

enum {
    MOST_VIEWERS_FOR_NEARNESS = 8
};

static const char what[] = "replication";

/* An entity that a player has is kept up to this much further away, so that one at the edge does not come and go. */
static const float hysteresis = 1.1f;

typedef struct sphere {
    lum_vec3 center;
    float near_squared, far_squared;
    const lum_bitset *visible;
    lum_bitset *wanted;
} sphere;

static void take_points(void *data, const lum_grid_point *points, size_t count)
{
    const sphere around = *(const sphere *)data;
    const uint64_t *visible = lum_bitset_words(around.visible);
    uint64_t *wanted = lum_bitset_words(around.wanted);
    for (const lum_grid_point *point = points; point < points + count; point++) {
        const lum_vec3 offset = lum_vec3_subtract(point->position, around.center);
        const float squared = lum_vec3_dot(offset, offset);
        const uint64_t bit = UINT64_C(1) << point->id % 64;
        /* Without a branch, which would be mispredicted for every third point. */
        wanted[point->id / 64] |= (bit & -(uint64_t)(squared <= around.near_squared)) |
                                  (bit & visible[point->id / 64] & -(uint64_t)(squared <= around.far_squared));
    }
}

static float radius_of(const lum_shadows *shadows, const lum_shadow *viewer)
{
    return viewer->radius == 0 ? shadows->grid.cell_width : viewer->radius;
}

static void add_near(lum_interest_query *query, uint32_t player, const lum_bitset *visible)
{
    const lum_shadows *shadows = query->shadows;
    for (uint32_t id = lum_shadows_first_owned(shadows, player); id; id = lum_shadow_at(shadows, id)->next_owned) {
        const float near = radius_of(shadows, lum_shadow_at(shadows, id)), far = hysteresis * near;
        const lum_vec3 *center = lum_grid_position(&shadows->grid, id);
        lum_bitset_add(&query->wanted, id);
        if (center && near > 0)
            lum_grid_search(&shadows->grid, *center, far, take_points,
                            &(sphere){ *center, near * near, far * far, visible, &query->wanted });
    }
}

static bool is_allowed(const lum_interest_query *query, uint32_t player, uint32_t id)
{
    const lum_shadow *own = lum_shadow_at(query->shadows, id);
    lum_interest_filter *filter = query->schema->settings.filter;
    if (own->owner == player && player != LUM_NO_PLAYER)
        return true;
    if (own->flags & LUM_INTEREST_OWNER_ONLY)
        return false;
    return !(own->flags & LUM_INTEREST_FILTERED) || (filter && filter(query->engine, player, own->entity));
}

/* 0 unless it has one that is replicated. */
static uint32_t parent_of(const lum_shadows *shadows, uint32_t id)
{
    const uint32_t parent = lum_shadow_at(shadows, id)->parent;
    return parent && lum_shadow_at(shadows, parent)->state ? parent : 0;
}

/* Climbs to the first ancestor that has been decided, so that each is looked at once. */
static void decide_with_ancestors(lum_interest_query *query, uint32_t player, uint32_t child)
{
    uint32_t top = child;
    for (; top && !lum_bitset_has(&query->admitted, top); top = parent_of(query->shadows, top))
        if (lum_bitset_has(&query->denied, top) ||
            (!lum_bitset_has(&query->wanted, top) && !is_allowed(query, player, top)))
            break;
    const bool is_admitted = !top || lum_bitset_has(&query->admitted, top);
    for (uint32_t id = child; id != top; id = parent_of(query->shadows, id)) {
        lum_bitset_add(is_admitted ? &query->admitted : &query->denied, id);
        lum_bitset_set(&query->wanted, id, is_admitted);
    }
    if (!is_admitted)
        lum_bitset_add(&query->denied, top);
}

bool lum_interest_find(lum_interest_query *query, uint32_t player, const lum_bitset *visible)
{
    const lum_bitset *sets = query->shadows->sets;
    const bool has_radius = query->shadows->grid.cell_width > 0;
    const lum_bitset *start = &sets[has_radius ? LUM_SHADOWS_EVERYWHERE : LUM_SHADOWS_ALL];
    lum_bitset *const own[] = { &query->wanted, &query->admitted, &query->denied };
    for (size_t i = 0; i < LUM_COUNT_OF(own); i++) {
        lum_bitset_clear(own[i]);
        own[i]->words.length = 0;
        if (!lum_bitset_reserve(own[i], lum_shadows_end(query->shadows), what))
            return false;
    }
    memcpy(query->wanted.words.bytes, start->words.bytes, start->words.length);
    if (has_radius)
        add_near(query, player, visible);
    bool has_denied = false;
    LUM_FOR_EACH_IN_BOTH(id, &query->wanted, &sets[LUM_SHADOWS_RESTRICTED]) {
        if (is_allowed(query, player, id))
            continue;
        lum_bitset_remove(&query->wanted, id);
        lum_bitset_add(&query->denied, id);
        has_denied = true;
    }
    if (has_radius || has_denied) {
        LUM_FOR_EACH_IN_BOTH(id, &query->wanted, &sets[LUM_SHADOWS_CHILDREN])
            decide_with_ancestors(query, player, id);
    }
    return true;
}

float lum_interest_nearness(const lum_shadows *shadows, uint32_t player, uint32_t id)
{
    const lum_vec3 *position = lum_grid_position(&shadows->grid, id);
    uint32_t viewer = position ? lum_shadows_first_owned(shadows, player) : 0;
    float least = 1; /* of the distances, each as a share of its viewer's radius */
    for (int i = 0; viewer && i < MOST_VIEWERS_FOR_NEARNESS; i++, viewer = lum_shadow_at(shadows, viewer)->next_owned) {
        const lum_vec3 *center = lum_grid_position(&shadows->grid, viewer);
        const float radius = radius_of(shadows, lum_shadow_at(shadows, viewer));
        if (center && radius > 0)
            least = lum_min(lum_vec3_distance(*position, *center) / radius, least);
    }
    return 1 / (0.125f + least);
}

void lum_interest_query_free(lum_interest_query *query)
{
    lum_vector_free(&query->wanted.words);
    lum_vector_free(&query->admitted.words);
    lum_vector_free(&query->denied.words);
}
