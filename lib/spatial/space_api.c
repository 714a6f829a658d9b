/* The public calls of an index: they check what they are given, and turn regions into probes. */
#include "spatial/space_api.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "spatial/octree_search.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef size_t search_function(const lum_space *space, const lum_probe *probe, lum_rank *ranks, size_t capacity);

lum_status lum_position_refuse(lum_vec3 position, const char *format, ...)
{
    char subject[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
    return lum_fail(LUM_ERROR_INVALID, "%s is at (%g %g %g); a coordinate must be a number from %g to %g", subject,
                    position.x, position.y, position.z, -LUM_SPACE_EXTENT, LUM_SPACE_EXTENT);
}

lum_space *lum_space_create(void)
{
    return lum_allocate(1, sizeof(lum_space), "a spatial index");
}

void lum_space_destroy(lum_space *space)
{
    if (space)
        lum_octree_free(space);
    free(space);
}

static void fetch_arrays(const void *data, uint32_t begin, uint32_t end, lum_site *sites)
{
    const lum_points_desc *points = data;
    for (size_t i = begin; i < end; i++) {
        memcpy(&sites[i].position, (const char *)points->positions + i * points->stride, sizeof(lum_vec3));
        sites[i].entity = points->entities ? points->entities[i] : (lum_entity){ 0 };
        sites[i].layers = points->layers ? points->layers[i] : 0;
    }
}

lum_status lum_space_build(lum_space *space, lum_scheduler *scheduler, const lum_points_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(space, LUM_ERROR_INVALID);
    space->count = 0;
    lum_points_desc points;
    if (LUM_DESCRIPTOR_READ(&points, desc) != LUM_OK)
        return LUM_ERROR_INVALID;
    LUM_REQUIRE_ARGUMENT(points.positions || !points.count, LUM_ERROR_INVALID);
    points.stride = points.stride ? points.stride : sizeof(lum_vec3);
    if (points.stride < sizeof(lum_vec3))
        return lum_fail(LUM_ERROR_INVALID, "%s: .stride is %zu bytes, which is less than a position", __func__,
                        points.stride);

    size_t stray;
    const lum_status status =
        lum_octree_build(space, scheduler, &(lum_site_source){ fetch_arrays, &points, points.count }, &stray);
    if (status != LUM_OK || stray == points.count)
        return status;
    space->count = 0;
    return lum_position_refuse(lum_space_site(space, stray)->position, "%s: point %zu", __func__, stray);
}

static lum_status shape_box(lum_probe *probe, const lum_region *region, const char *function)
{
    const lum_vec3 low = region->min, high = region->max;
    if (!(low.x <= high.x && low.y <= high.y && low.z <= high.z))
        return lum_fail(LUM_ERROR_INVALID, "%s: a box cannot reach from .min (%g %g %g) to .max (%g %g %g)", function,
                        low.x, low.y, low.z, high.x, high.y, high.z);
    probe->boxed = true;
    probe->low = low;
    probe->high = high;
    return LUM_OK;
}

/* Turns the probe's ball into a cone. */
static lum_status shape_cone(lum_probe *probe, const lum_region *region, const char *function)
{
    if (!(region->angle > 0))
        return lum_fail(LUM_ERROR_INVALID, "%s: the cone's .angle is %g; it must be above 0", function, region->angle);
    if (!lum_probe_aim(probe, region->direction, region->angle))
        return lum_fail(LUM_ERROR_INVALID, "%s: the cone's .direction, (%g %g %g), points nowhere", function,
                        region->direction.x, region->direction.y, region->direction.z);
    probe->cone = probe->ball;
    probe->ball.layers = 0;
    return LUM_OK;
}

static lum_status probe_for(lum_probe *probe, const lum_region *region, const char *function)
{
    *probe =
        (lum_probe){ .center = region->center, .ball = { INFINITY, region->layers ? region->layers : UINT32_MAX } };
    if (!lum_position_is_valid(region->center))
        return lum_position_refuse(region->center, "%s: .center", function);
    switch (region->shape) {
    case LUM_REGION_ANYWHERE:
        return LUM_OK;
    case LUM_REGION_BOX:
        return shape_box(probe, region, function);
    case LUM_REGION_RADIUS:
    case LUM_REGION_CONE:
        if (!(region->radius >= 0))
            return lum_fail(LUM_ERROR_INVALID, "%s: .radius is %g; it must be 0 or more", function, region->radius);
        probe->ball.reach = region->radius * region->radius;
        return region->shape == LUM_REGION_CONE ? shape_cone(probe, region, function) : LUM_OK;
    }
    return lum_fail(LUM_ERROR_INVALID, "%s: .shape is %d, which is not a lum_region_shape", function, region->shape);
}

/* A search needs no memory of its own: its ranks lie in the caller's array, and grow into neighbours from the back. */
static lum_status find(const char *function, search_function *search, const lum_space *space, const lum_region *given,
                       lum_neighbor *found, size_t capacity, size_t *count)
{
    if (count)
        *count = 0;
    if (!space || !count || (capacity && !found))
        return lum_fail(LUM_ERROR_INVALID, "%s: %s is NULL", function, !space ? "space" : !count ? "count" : "found");
    lum_region region;
    lum_probe probe;
    if (lum_descriptor_read(&region, sizeof region, given, function) != LUM_OK ||
        probe_for(&probe, &region, function) != LUM_OK)
        return LUM_ERROR_INVALID;

    lum_rank *ranks = (lum_rank *)found;
    *count = search(space, &probe, ranks, capacity);
    for (size_t i = LUM_MIN(*count, capacity); i--;) {
        const lum_rank rank = ranks[i];
        const lum_site *site = lum_space_site(space, lum_rank_index(rank));
        found[i] = (lum_neighbor){ site->entity, site->position, sqrtf(lum_rank_square(rank)), lum_rank_index(rank),
                                   site->layers };
    }
    return LUM_OK;
}

lum_status lum_space_find(const lum_space *space, const lum_region *region, lum_neighbor *found, size_t capacity,
                          size_t *count)
{
    return find(__func__, lum_search_all, space, region, found, capacity, count);
}

lum_status lum_space_find_nearest(const lum_space *space, const lum_region *region, lum_neighbor *found,
                                  size_t capacity, size_t *count)
{
    return find(__func__, lum_search_nearest, space, region, found, capacity, count);
}

static lum_status create(void *no_state, lum_engine *engine)
{
    (void)no_state;
    return lum_world_add_space(engine->world);
}

const lum_subsystem lum_space_subsystem = { .name = "space", .create = create };
