/* The index, against a search of every point. Coordinates are small whole numbers, so no rounding blurs a boundary. */
#include "job/pool.h"

#include <stdlib.h>

enum {
    POINTS = 9000,
    LAYOUTS = 4
};

static lum_vec3 positions[POINTS];
static uint32_t layers[POINTS];
static lum_neighbor found[POINTS], expected[POINTS];
static lum_random dice;

static float whole_within(uint32_t limit)
{
    return (float)lum_random_index(&dice, 2 * limit + 1) - (float)limit;
}

static lum_vec3 anywhere(uint32_t limit)
{
    const float x = whole_within(limit), y = whole_within(limit);
    return lum_vec3_make(x, y, whole_within(limit));
}

/* A cloud, a plane, a few heaps of coinciding points, and a cloud with one point far away. */
static lum_space *build(int layout, lum_scheduler *scheduler)
{
    dice.state = (uint64_t)layout;
    for (size_t i = 0; i < POINTS; i++) {
        positions[i] = anywhere(layout == 2 ? 1 : 40);
        positions[i].y = layout == 1 ? 0 : positions[i].y;
        layers[i] = 1 + lum_random_index(&dice, 3);
    }
    positions[7].x = layout == 3 ? 1e17f : positions[7].x;
    lum_space *space = lum_space_create();
    REQUIRE_OK(
        lum_space_build(space, scheduler, LUM_POINTS(.count = POINTS, .positions = positions, .layers = layers)));
    return space;
}

static bool contains(const lum_region *region, lum_vec3 at)
{
    const lum_vec3 to = lum_vec3_subtract(at, region->center);
    const double square = lum_vec3_dot(to, to);
    if (region->shape == LUM_REGION_BOX)
        return at.x >= region->min.x && at.y >= region->min.y && at.z >= region->min.z && at.x <= region->max.x &&
               at.y <= region->max.y && at.z <= region->max.z;
    if (region->shape == LUM_REGION_CONE &&
        lum_vec3_dot(to, region->direction) <
            sqrt(square) * lum_vec3_length(region->direction) * cos((double)region->angle / 2))
        return false;
    return region->shape == LUM_REGION_ANYWHERE || square <= region->radius * region->radius;
}

static int by_distance(const void *a, const void *b)
{
    const lum_neighbor *one = a, *other = b;
    return one->distance != other->distance ? (one->distance > other->distance) * 2 - 1
                                            : (int)(one->index - other->index);
}

static size_t search_all(const lum_region *region)
{
    size_t count = 0;
    for (uint32_t i = 0; i < POINTS; i++)
        if ((!region->layers || layers[i] & region->layers) && contains(region, positions[i]))
            expected[count++] =
                (lum_neighbor){ .index = i, .distance = lum_vec3_distance(positions[i], region->center) };
    qsort(expected, count, sizeof *expected, by_distance);
    return count;
}

static void require_expected(size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE(found[i].index == expected[i].index && found[i].distance == expected[i].distance);
}

TEST_EACH(every_query_agrees_with_a_search_of_all_points, LAYOUTS)
{
    lum_space *space = build(_i, NULL);
    size_t count, total = 0;
    for (uint32_t round = 0; round < 60; round++) {
        const lum_vec3 center = anywhere(_i == 2 ? 2 : 30), reach = { 9, 14, 5 };
        const lum_region region = { sizeof region,
                                    (lum_region_shape)(round % 4),
                                    center,
                                    (float)lum_random_index(&dice, 25),
                                    lum_vec3_add(anywhere(3), lum_vec3_make(0.37f, 0, 0)),
                                    0.1f + (float)(round % 7) * 0.93f,
                                    lum_vec3_subtract(center, reach),
                                    lum_vec3_add(center, reach),
                                    round % 3 };
        const size_t wanted = search_all(&region), nearest = round % 5 ? round % 5 * 5 : 100;
        total += wanted;
        REQUIRE_OK(lum_space_find(space, &region, found, POINTS, &count));
        REQUIRE_EQUAL(count, wanted);
        qsort(found, count, sizeof *found, by_distance);
        require_expected(count);
        REQUIRE_OK(lum_space_find_nearest(space, &region, found, nearest, &count));
        REQUIRE_EQUAL(count, LUM_MIN(wanted, nearest));
        require_expected(count);
    }
    REQUIRE(total > POINTS);
    lum_space_destroy(space);
}

TEST_IN_POOLS(order_of_results_does_not_depend_on_who_built_the_index)
{
    lum_space *alone = build(0, NULL), *shared = build(0, pool);
    size_t count;
    REQUIRE_OK(lum_space_find(alone, LUM_ANYWHERE(), expected, POINTS, &count));
    REQUIRE_OK(lum_space_find(shared, LUM_ANYWHERE(), found, POINTS - 1, &count));
    REQUIRE_EQUAL(count, POINTS);
    require_expected(POINTS - 1);
    REQUIRE_EQUAL(found[POINTS - 1].layers, 0);
    lum_space_destroy(alone);
    lum_space_destroy(shared);
}

TEST(bad_point_or_region_is_refused_with_its_cause)
{
    lum_space *space = build(0, NULL);
    size_t count;
    REQUIRE_FAILURE(lum_space_find(space, LUM_IN_RADIUS(.radius = NAN), found, 1, &count), LUM_ERROR_INVALID,
                    ".radius");
    REQUIRE_FAILURE(lum_space_find(space, LUM_IN_BOX(.min.x = 1), found, 1, &count), LUM_ERROR_INVALID, "a box cannot");
    REQUIRE_FAILURE(lum_space_find(space, LUM_IN_CONE(.angle = 1), found, 1, &count), LUM_ERROR_INVALID, "nowhere");
    positions[12].y = NAN;
    REQUIRE_FAILURE(lum_space_build(space, NULL, LUM_POINTS(.count = 20, .positions = positions)), LUM_ERROR_INVALID,
                    "point 12 is at");
    REQUIRE_OK(lum_space_find_nearest(space, LUM_ANYWHERE(), found, 1, &count));
    REQUIRE_EQUAL(count, 0);
    lum_space_destroy(space);
}
