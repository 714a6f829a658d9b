/* The collision driver, on Bullet's convex hull computer and its GJK and EPA. Debian's build is not thread-safe as a
 * whole, but these parts keep nothing outside their own objects. */
#include "collision/collision_driver.h"

#include <BulletCollision/CollisionShapes/btConvexInternalShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btVoronoiSimplexSolver.h>
#include <LinearMath/btConvexHullComputer.h>

#include <cstdlib>
#include <new>

namespace
{

const lum_driver_host *host;

lum_vec3 from_bullet(const btVector3 &v)
{
    return { v.x(), v.y(), v.z() };
}

class SupportShape final : public btConvexInternalShape
{
  public:
    explicit SupportShape(const lum_support_shape &given) : shape(given)
    {
        m_shapeType = CUSTOM_CONVEX_SHAPE_TYPE;
        m_collisionMargin = given.margin;
    }

    btVector3 localGetSupportingVertexWithoutMargin(const btVector3 &direction) const override
    {
        const lum_vec3 point = shape.support(shape.core, from_bullet(direction));
        return { point.x, point.y, point.z };
    }

    void batchedUnitVectorGetSupportingVertexWithoutMargin(const btVector3 *directions, btVector3 *points,
                                                           int count) const override
    {
        for (int i = 0; i < count; i++)
            points[i] = localGetSupportingVertexWithoutMargin(directions[i]);
    }

    /* Bullet asks for these two only of a body's shape. */
    void calculateLocalInertia(btScalar, btVector3 &inertia) const override
    {
        inertia.setZero();
    }

    const char *getName() const override
    {
        return "support";
    }

  private:
    const lum_support_shape &shape;
};

/* By default the simplex takes points within a centimetre of each other for one, which spoils small shapes. */
bool closest_points(const lum_support_shape *a, const lum_support_shape *b, lum_closest_points *result)
{
    const SupportShape first(*a), second(*b);
    btVoronoiSimplexSolver simplex;
    simplex.setEqualVertexThreshold(1e-12f);
    btGjkEpaPenetrationDepthSolver penetration;
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA.setIdentity();
    input.m_transformB.setIdentity();
    btPointCollector found;
    btGjkPairDetector(&first, &second, &simplex, &penetration).getClosestPoints(input, found, nullptr);
    if (found.m_hasResult)
        *result = { from_bullet(found.m_pointInWorld), from_bullet(found.m_normalOnBInWorld), found.m_distance };
    return found.m_hasResult;
}

lum_status copy_hull(const btConvexHullComputer &computed, lum_half_edge_mesh &hull)
{
    const auto allocate = [](int count, size_t size) { return host->allocate(size_t(count) + 1, size, "a hull"); };
    hull.vertices = static_cast<lum_vec3 *>(allocate(computed.vertices.size(), sizeof(lum_vec3)));
    hull.edges = static_cast<lum_half_edge *>(allocate(computed.edges.size(), sizeof(lum_half_edge)));
    if (!hull.vertices || !hull.edges)
        return LUM_ERROR_NO_MEMORY;
    for (int i = 0; i < computed.vertices.size(); i++)
        hull.vertices[hull.vertex_count++] = from_bullet(computed.vertices[i]);
    for (int i = 0; i < computed.edges.size(); i++) {
        const btConvexHullComputer::Edge &edge = computed.edges[i], *first = &computed.edges[0];
        hull.edges[hull.edge_count++] = { uint32_t(edge.getSourceVertex()), uint32_t(edge.getNextEdgeOfFace() - first),
                                          uint32_t(edge.getReverseEdge() - first) };
    }
    return LUM_OK;
}

lum_status convex_hull(const lum_vec3 *points, uint32_t count, lum_half_edge_mesh *hull)
{
    try {
        btConvexHullComputer computed;
        computed.compute(&points->x, sizeof *points, static_cast<int>(count), 0, 0);
        return copy_hull(computed, *hull);
    } catch (const std::bad_alloc &) {
        return host->fail(LUM_ERROR_NO_MEMORY, "out of memory for a convex hull");
    }
}

/* Bullet never looks at what it is given, so running out has to be an exception. */
void *allocate_or_throw(size_t size)
{
    void *memory = std::malloc(size);
    if (!memory)
        throw std::bad_alloc();
    return memory;
}

lum_status start(const lum_driver_host *given)
{
    host = given;
    btAlignedAllocSetCustom(allocate_or_throw, std::free);
    return LUM_OK;
}

} // namespace

extern "C" LUM_DRIVER_EXPORT const lum_collision_driver lum_driver_table = {
    LUM_DRIVER_HEADER(lum_collision_driver, LUM_COLLISION_DRIVER_VERSION, start),
    BT_BULLET_VERSION * 100 + sizeof(btScalar),
    convex_hull,
    closest_points,
};
