/* Casts and overlaps. Bullet's own keep their stack in the broadphase and their pairs in the dispatcher, so two cannot
 * run at once. These walk its trees themselves, and ask it only for the distance between two convex shapes.
 *
 * A cast is conservative advancement: the nearest points give a plane that parts the two, so the probe can safely go as
 * far as that plane, where it measures again. */
#include "drivers/bullet/bullet.h"

#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

#include <algorithm>

namespace bullet
{
namespace
{

constexpr float tolerance = 1e-4f, box_margin = 0.005f;
constexpr int most_advances = 32;

struct Probe {
    explicit Probe(const lum_sim_probe &wanted)
        : desc(wanted), pose(to_bullet(wanted.part.pose)), box(to_bullet(wanted.part.size) / 2),
          capsule(wanted.part.radius, std::max(wanted.part.height - 2 * wanted.part.radius, 0.0f)),
          sphere(wanted.part.radius)
    {
        const lum_shape_kind kind = desc.part.kind;
        box.setMargin(std::min(box.getMargin(), box_margin));
        convex = kind == LUM_SHAPE_BOX       ? static_cast<btConvexShape *>(&box)
                 : kind == LUM_SHAPE_CAPSULE ? static_cast<btConvexShape *>(&capsule)
                                             : &sphere;
        btVector3 low;
        convex->getAabb(btTransform(pose.getBasis()), low, half);
        radius = half.length();
    }

    bool sees(const lum_sim_body_desc &body) const
    {
        return body.layers & desc.mask && body.mask & desc.layers && (desc.sees_triggers || !body.is_trigger) &&
               body.id != desc.ignored[0] && body.id != desc.ignored[1];
    }

    const lum_sim_probe &desc;
    const btTransform pose;
    btBoxShape box;
    btCapsuleShape capsule;
    btSphereShape sphere;
    const btConvexShape *convex;
    btVector3 half; /* of its bounds */
    float radius;   /* of a sphere around it; 0 for a ray */
};

/* The normal is out of `piece`, and the distance is negative where they overlap. */
btPointCollector measure_convex(const Probe &probe, const btVector3 &place, const btConvexShape &piece,
                                const btTransform &pose)
{
    btVoronoiSimplexSolver simplex;
    btGjkEpaPenetrationDepthSolver depth;
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA = btTransform(probe.pose.getBasis(), btVector3(0, 0, 0));
    input.m_transformB = btTransform(pose.getBasis(), pose.getOrigin() - place);
    btPointCollector result;
    btGjkPairDetector(probe.convex, &piece, &simplex, &depth).getClosestPoints(input, result, nullptr);
    result.m_pointInWorld += place;
    return result;
}

/* Floats cannot give a good normal against a floor of 100 metres, so a box is first cut down to the part that can be
 * nearest: that within the probe's radius of the point that is nearest to its centre. */
btPointCollector measure(const Probe &probe, const btVector3 &place, const btConvexShape &piece,
                         const btTransform &pose)
{
    if (piece.getShapeType() != BOX_SHAPE_PROXYTYPE)
        return measure_convex(probe, place, piece, pose);
    const btVector3 half = static_cast<const btBoxShape &>(piece).getHalfExtentsWithMargin();
    const btVector3 reach = btVector3(1, 1, 1) * (2 * probe.radius + 0.5f);
    btVector3 nearest = pose.invXform(place);
    nearest.setMax(-half);
    nearest.setMin(half);
    btVector3 low = nearest - reach, high = nearest + reach;
    low.setMax(-half);
    high.setMin(half);
    btBoxShape part((high - low) / 2);
    part.setMargin(std::min(part.getMargin(), box_margin));
    return measure_convex(probe, place, part, btTransform(pose.getBasis(), pose * ((low + high) / 2)));
}

/* Visits the bodies whose bounds a box meets on its way, up to `share` of it, which the visitor may lower. */
template <typename Visit>
void each_body(const lum_sim &sim, const btVector3 &from, const btVector3 &way, const btVector3 &half,
               const float &share, Visit visit)
{
    const auto is_met = [&](const btDbvtVolume &bounds) {
        float enter = 0, leave = share;
        for (int axis = 0; axis < 3; axis++) {
            const float low = bounds.Mins()[axis] - half[axis] - from[axis];
            const float high = bounds.Maxs()[axis] + half[axis] - from[axis];
            if (way[axis] == 0 && (low > 0 || high < 0))
                return false;
            if (way[axis] != 0) {
                enter = std::max(enter, std::min(low / way[axis], high / way[axis]));
                leave = std::min(leave, std::max(low / way[axis], high / way[axis]));
            }
        }
        return enter <= leave;
    };
    const btDbvtNode *room[128];
    btAlignedObjectArray<const btDbvtNode *> stack;
    stack.initializeFromBuffer(room, 0, std::size(room));
    for (const btDbvt &tree : sim.broadphase.m_sets)
        if (tree.m_root)
            stack.push_back(tree.m_root);
    while (stack.size()) {
        const btDbvtNode *node = stack[stack.size() - 1];
        stack.pop_back();
        if (!is_met(node->volume))
            continue;
        if (node->isleaf()) {
            visit(body_of(static_cast<const btDbvtProxy *>(node->data)));
        } else {
            stack.push_back(node->childs[0]);
            stack.push_back(node->childs[1]);
        }
    }
}

template <typename Visit> struct Triangles final : btTriangleCallback {
    explicit Triangles(Visit function) : visit(function)
    {
    }

    void processTriangle(btVector3 *corners, int, int) override
    {
        btTriangleShape triangle(corners[0], corners[1], corners[2]);
        triangle.setMargin(0);
        visit(triangle);
    }

    Visit visit;
};

/* Visits those convex pieces of a body, or its triangles, that the probe may come within `gap` of on its way. */
template <typename Visit>
void each_piece(const lum_sim_body &body, const Probe &probe, const btVector3 &way, float gap, Visit visit)
{
    const btTransform &pose = body.getWorldTransform();
    for (const Piece &piece : body.desc.shape->pieces)
        visit(*piece.convex, pose * piece.pose);
    btBvhTriangleMeshShape *mesh = body.desc.shape->mesh.get();
    if (!mesh)
        return;
    Triangles triangles([&](const btConvexShape &triangle) { visit(triangle, pose); });
    const btVector3 from = pose.invXform(probe.pose.getOrigin()), to = pose.invXform(probe.pose.getOrigin() + way);
    const btVector3 half = pose.getBasis().transpose().absolute() * probe.half + btVector3(gap, gap, gap);
    if (way.length() > half.length()) {
        mesh->performConvexcast(&triangles, from, to, -half, half);
    } else {
        const btVector3 reach = half + (to - from).absolute() / 2;
        mesh->processAllTriangles(&triangles, (from + to) / 2 - reach, (from + to) / 2 + reach);
    }
}

lum_sim_hit hit_on(const lum_sim_body &body, const btVector3 &point, const btVector3 &normal, float share, float depth)
{
    return { body.desc.id, from_bullet(point), from_bullet(normal), share, depth, body.desc.kind == LUM_BODY_DYNAMIC };
}

struct Sweep {
    const Probe probe;
    const btVector3 way;
    const float gap;
    const bool leaves_overlaps;
    lum_sim_hit first = { 0, {}, {}, 1, 0, false };

    /* What only grazes is no hit, or nothing could slide along a floor. */
    void advance(const lum_sim_body &body, const btConvexShape &piece, const btTransform &pose)
    {
        float share = 0;
        for (int round = 0; share <= first.share; round++) {
            const btPointCollector near = measure(probe, probe.pose.getOrigin() + way * share, piece, pose);
            if (!near.m_hasResult)
                return;
            const float closing = -way.dot(near.m_normalOnBInWorld), left = near.m_distance - gap;
            if (!round && (closing <= 1e-6f || (leaves_overlaps && near.m_distance < -tolerance)))
                return;
            if (left < tolerance || round == most_advances) {
                if (closing > 1e-3f * way.length() || near.m_distance < gap / 2)
                    first = hit_on(
                        body, near.m_pointInWorld, near.m_normalOnBInWorld,
                        round && closing > 0 ? std::max(share + std::min(left, 0.0f) / closing, 0.0f) : share, 0);
                return;
            }
            if (closing <= 0)
                return;
            share += left / closing;
        }
    }

    /* A point against a triangle has no margin for the search for nearest points to work in. */
    void pierce(const lum_sim_body &body)
    {
        struct Ray final : btTriangleRaycastCallback {
            using btTriangleRaycastCallback::btTriangleRaycastCallback;

            btScalar reportHit(const btVector3 &face, btScalar share, int, int) override
            {
                normal = face;
                return share;
            }

            btVector3 normal;
        };
        const btTransform &pose = body.getWorldTransform();
        const btVector3 &from = probe.pose.getOrigin();
        Ray ray(pose.invXform(from), pose.invXform(from + way));
        ray.m_hitFraction = first.share;
        body.desc.shape->mesh->performRaycast(&ray, ray.m_from, ray.m_to);
        if (ray.m_hitFraction < first.share)
            first = hit_on(body, from + way * ray.m_hitFraction, pose.getBasis() * ray.normal, ray.m_hitFraction, 0);
    }
};

/* Two bodies that are both fast cannot be swept against each other's last pose. */
bool can_stop(const lum_sim_body &body, const lum_sim_body &mover)
{
    return mover.checkCollideWith(&body) && !(body.desc.flags & LUM_BODY_CONTINUOUS);
}

} // namespace

lum_sim_hit sweep(const lum_sim &sim, const lum_sim_probe &wanted, const btVector3 &way, float gap,
                  const lum_sim_body *mover)
{
    Sweep work = { Probe(wanted), way, gap,
                   mover || (wanted.part.kind == LUM_SHAPE_SPHERE && wanted.part.radius == 0) };
    const Probe &probe = work.probe;
    if (way.length2() < 1e-12f)
        return work.first;
    each_body(sim, probe.pose.getOrigin(), way, probe.half + btVector3(gap, gap, gap), work.first.share,
              [&](const lum_sim_body &body) {
                  if (!probe.sees(body.desc) || (mover && !can_stop(body, *mover)))
                      return;
                  if (probe.radius == 0 && body.desc.shape->mesh)
                      return work.pierce(body);
                  each_piece(body, probe, way, gap, [&](const btConvexShape &piece, const btTransform &pose) {
                      work.advance(body, piece, pose);
                  });
              });
    return work.first;
}

lum_status cast(const lum_sim *sim, const lum_sim_probe *probe, lum_vec3 way, float gap, lum_sim_hit *hit)
{
    return guarded(nullptr, [&] { *hit = sweep(*sim, *probe, to_bullet(way), gap, nullptr); });
}

lum_status overlap(const lum_sim *sim, const lum_sim_probe *wanted, lum_sim_visitor *visit, void *data)
{
    const Probe probe(*wanted);
    const btVector3 still(0, 0, 0);
    const auto try_body = [&](const lum_sim_body &body) {
        lum_sim_hit deepest = {};
        if (!probe.sees(body.desc))
            return;
        each_piece(body, probe, still, 0, [&](const btConvexShape &piece, const btTransform &pose) {
            const btPointCollector near = measure(probe, probe.pose.getOrigin(), piece, pose);
            if (near.m_hasResult && -near.m_distance > deepest.depth)
                deepest = hit_on(body, near.m_pointInWorld, near.m_normalOnBInWorld, 0, -near.m_distance);
        });
        if (deepest.id)
            visit(data, &deepest);
    };
    return guarded(nullptr, [&] { each_body(*sim, probe.pose.getOrigin(), still, probe.half, 1, try_body); });
}

/* The trees have slack that depends on their history, so the bodies' own bounds decide. */
lum_status neighbors(const lum_sim *sim, const lum_sim_body *body, lum_sim_visitor *visit, void *data)
{
    const btBroadphaseProxy &own = *body->getBroadphaseHandle();
    const btVector3 still(0, 0, 0);
    const auto try_body = [&](const lum_sim_body &other) {
        const btBroadphaseProxy &near = *other.getBroadphaseHandle();
        const lum_sim_hit hit = hit_on(other, still, still, 0, 0);
        if (hit.is_dynamic && &other != body &&
            TestAabbAgainstAabb2(own.m_aabbMin, own.m_aabbMax, near.m_aabbMin, near.m_aabbMax))
            visit(data, &hit);
    };
    return guarded(nullptr, [&] {
        each_body(*sim, (own.m_aabbMin + own.m_aabbMax) / 2, still, (own.m_aabbMax - own.m_aabbMin) / 2, 1, try_body);
    });
}

} // namespace bullet
