/* Hulls, mass properties and manifolds, against formulas and against each other. */
#include "collision/distance.h"
#include "collision/geometry.h"
#include "collision/manifold.h"
#include "physics/fixture.h"

#include <stdlib.h>

static lum_random dice = { 7 };

static lum_mat34 any_pose(float reach)
{
    float r[7];
    for (int i = 0; i < 7; i++)
        r[i] = lum_random_between(&dice, -1, 1);
    return lum_mat34_make((lum_vec3a){ r[0], r[1], r[2] } * reach,
                          lum_quat_normalize((lum_quat){ r[3], r[4], r[5], r[6] }));
}

/* Of a box of 1 by 2 by 3, with a point in the middle of each side. */
static lum_hull *make_brick(const lum_mat34 *pose)
{
    lum_vec3 points[27];
    for (int i = 0; i < 27; i++)
        points[i] = lum_vec3_from(lum_mat34_point(pose, (lum_vec3a){ i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1 } *
                                                            (lum_vec3a){ 0.5f, 1, 1.5f }));
    lum_hull *hull = lum_hull_create(lum_collision_driver_load(), points, 27);
    REQUIRE_OK(STATUS_OF(hull));
    return hull;
}

TEST(hull_of_a_turned_brick_has_six_faces_and_its_volume_and_centre)
{
    needs_drivers("bullet");
    for (int round = 0; round < 20; round++) {
        const lum_mat34 pose = any_pose(5);
        lum_hull *hull = make_brick(&pose);
        REQUIRE_EQUAL(hull->face_count, 6);
        REQUIRE_NEAR(hull->volume, 6, 0.01);
        REQUIRE_NEAR(hull->inner_radius, 0.5, 0.002);
        REQUIRE_NEAR(lum_length(hull->centroid - pose.origin), 0, 0.002);
        REQUIRE_NEAR(lum_sum(hull->second_moments), 14.0 / 12, 0.005);
        lum_hull_destroy(hull);
    }
}

static lum_vec3a inertia_of(lum_convex piece)
{
    lum_geometry geometry = { .pieces = malloc(sizeof piece), .piece_count = 1 };
    piece.pose = lum_mat34_make((lum_vec3a){ 1, 2, 3 }, LUM_QUAT_IDENTITY);
    *geometry.pieces = piece;
    REQUIRE_OK(lum_geometry_finish(&geometry));
    lum_geometry_free(&geometry);
    return geometry.inertia;
}

TEST(inertia_of_each_shape_is_the_textbooks)
{
    needs_drivers("bullet");
    const lum_mat34 upright = lum_mat34_make((lum_vec3a){ 0 }, LUM_QUAT_IDENTITY);
    const lum_vec3a brick = (lum_vec3a){ 13, 10, 5 } / 12;
    REQUIRE_NEAR(lum_length(inertia_of((lum_convex){ .kind = LUM_CONVEX_BOX, .half = { 0.5f, 1, 1.5f } }) - brick), 0,
                 1e-5);
    REQUIRE_NEAR(lum_length(inertia_of((lum_convex){ .kind = LUM_CONVEX_HULL, .hull = make_brick(&upright) }) - brick),
                 0, 0.002);
    REQUIRE_NEAR(inertia_of((lum_convex){ .radius = 2 })[0], 0.4 * 4, 1e-5);
    const lum_vec3a capsule = inertia_of((lum_convex){ .kind = LUM_CONVEX_CAPSULE, .half = { 0, 1, 0 }, .radius = 1 });
    REQUIRE_NEAR(capsule[1], 0.6 * 0.5 + 0.4 * 0.4, 1e-5);
    REQUIRE_NEAR(capsule[0], 0.6 * (0.25 + 4.0 / 12) + 0.4 * (0.4 + 1 + 0.75), 1e-5);
}

/* A brick is measured as a box, by the separating axis test, and as a hull, by the driver. */
TEST(manifold_of_two_bricks_that_just_overlap_has_that_depth_and_lies_in_both)
{
    needs_drivers("bullet");
    const lum_mat34 upright = lum_mat34_make((lum_vec3a){ 0 }, LUM_QUAT_IDENTITY);
    lum_hull *hull = make_brick(&upright);
    for (int round = 0; round < 600; round++) {
        lum_convex a = { .pose = any_pose(1), .half = { 0.5f, 1, 1.5f }, .kind = LUM_CONVEX_BOX }, b = a;
        b.pose = any_pose(0);
        a.pose.origin = lum_normalize(a.pose.origin) * 5;
        lum_proximity apart;
        REQUIRE(lum_convex_distance(&a, &b, &apart));
        a.pose.origin -= apart.normal * (apart.distance + 0.004f);
        const float depth = lum_convex_separation(&a, &b, apart.normal);
        if (round % 2)
            a.kind = LUM_CONVEX_HULL, a.hull = hull;
        lum_contact_axis axis;
        lum_manifold manifold;
        REQUIRE(lum_contact_axis_find(&a, &b, &axis));
        lum_manifold_clip(&a, &b, &axis, &manifold);
        REQUIRE(manifold.count > 0);
        REQUIRE_NEAR(lum_manifold_deepest(&manifold)->separation, depth, 0.008);
        for (uint32_t i = 0; i < manifold.count; i++) {
            const lum_convex point = { .pose.origin = manifold.points[i].position };
            REQUIRE(lum_convex_distance(&point, &b, &apart) && apart.distance < LUM_CONTACT_MARGIN + 0.005f);
        }
    }
    lum_hull_destroy(hull);
}
