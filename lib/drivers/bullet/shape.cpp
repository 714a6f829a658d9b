/* Builds shapes about their centres of mass, and draws them. */
#include "drivers/bullet/bullet.h"

#include <BulletCollision/CollisionDispatch/btInternalEdgeUtility.h>
#include <LinearMath/btConvexHullComputer.h>

#include <algorithm>

namespace bullet
{
namespace
{

/* A hull is this much larger than its points, which is what keeps a resting contact off the slow path. */
constexpr float hull_margin = 0.01f;

template <typename Visit> void each_triangle(const btConvexHullComputer &hull, Visit visit)
{
    for (int face = 0; face < hull.faces.size(); face++) {
        const btConvexHullComputer::Edge *first = &hull.edges[hull.faces[face]];
        for (const auto *edge = first->getNextEdgeOfFace(); edge->getTargetVertex() != first->getSourceVertex();
             edge = edge->getNextEdgeOfFace())
            visit(hull.vertices[first->getSourceVertex()], hull.vertices[edge->getSourceVertex()],
                  hull.vertices[edge->getTargetVertex()]);
    }
}

/* Returns false if it has no volume. */
bool make_hull(Piece &piece, const lum_sim_part &part)
{
    btConvexHullComputer hull;
    hull.compute(&part.points->x, sizeof *part.points, static_cast<int>(part.point_count), 0, 0);
    btVector3 center(0, 0, 0);
    piece.volume = 0;
    each_triangle(hull, [&](const btVector3 &a, const btVector3 &b, const btVector3 &c) {
        const btVector3 &apex = hull.vertices[0];
        const float volume = btFabs((a - apex).triple(b - apex, c - apex)) / 6;
        center += (apex + a + b + c) * (volume / 4);
        piece.volume += volume;
    });
    if (!(piece.volume > 0))
        return false;
    center /= piece.volume;
    piece.inner_radius = BT_LARGE_FLOAT;
    each_triangle(hull, [&](const btVector3 &a, const btVector3 &b, const btVector3 &c) {
        const btVector3 normal = (b - a).cross(c - a);
        if (normal.length2() > 0)
            btSetMin(piece.inner_radius, btFabs(normal.normalized().dot(a - center)));
    });

    auto shape = std::make_unique<btConvexHullShape>();
    for (int i = 0; i < hull.vertices.size(); i++)
        shape->addPoint(hull.vertices[i] - center, false);
    shape->setMargin(std::min(hull_margin, piece.inner_radius / 10));
    shape->recalcLocalAabb();
    for (int i = 0; i < hull.edges.size(); i++)
        if (const int from = hull.edges[i].getSourceVertex(), to = hull.edges[i].getTargetVertex(); from < to)
            piece.edges.insert(piece.edges.end(), { hull.vertices[from] - center, hull.vertices[to] - center });
    piece.convex = std::move(shape);
    piece.pose = btTransform(btMatrix3x3::getIdentity(), center);
    return piece.inner_radius > 1e-5f;
}

bool make_piece(Piece &piece, const lum_sim_part &part)
{
    if (part.kind == LUM_SHAPE_HULL)
        return make_hull(piece, part);
    piece.pose = to_bullet(part.pose);
    if (part.kind == LUM_SHAPE_BOX) {
        piece.convex = std::make_unique<btBoxShape>(to_bullet(part.size) / 2);
        piece.volume = part.size.x * part.size.y * part.size.z;
        piece.inner_radius = std::min({ part.size.x, part.size.y, part.size.z }) / 2;
        return true;
    }
    const float shaft = part.kind == LUM_SHAPE_CAPSULE ? part.height - 2 * part.radius : 0;
    if (shaft > 0)
        piece.convex = std::make_unique<btCapsuleShape>(part.radius, shaft);
    else
        piece.convex = std::make_unique<btSphereShape>(part.radius);
    piece.volume = SIMD_PI * part.radius * part.radius * (4 * part.radius / 3 + shaft);
    piece.inner_radius = part.radius;
    return true;
}

/* The products of inertia are left out, so the body's own axes serve as its principal ones. */
void weigh(lum_sim_shape &shape)
{
    float volume = 0;
    for (const Piece &piece : shape.pieces)
        volume += piece.volume;
    for (const Piece &piece : shape.pieces)
        shape.center += piece.pose.getOrigin() * (piece.volume / volume);
    for (Piece &piece : shape.pieces) {
        const btVector3 arm = piece.pose.getOrigin() -= shape.center;
        btVector3 own;
        piece.convex->calculateLocalInertia(1, own);
        for (int axis = 0; axis < 3; axis++) {
            const btVector3 row = piece.pose.getBasis()[axis];
            shape.inertia[axis] += (own.dot(row * row) + arm.length2() - arm[axis] * arm[axis]) * piece.volume / volume;
        }
    }
}

bool make_solid(lum_sim_shape &shape, const lum_sim_part *parts, size_t count)
{
    shape.pieces.resize(count);
    for (size_t i = 0; i < count; i++)
        if (!make_piece(shape.pieces[i], parts[i]))
            return false;
    weigh(shape);
    shape.root = shape.pieces[0].convex.get();
    if (count == 1 && shape.pieces[0].pose.getBasis() == btMatrix3x3::getIdentity())
        return true;
    shape.compound = std::make_unique<btCompoundShape>(count > 1, static_cast<int>(count));
    for (const Piece &piece : shape.pieces)
        shape.compound->addChildShape(piece.pose, piece.convex.get());
    shape.root = shape.compound.get();
    return true;
}

/* Bullet's compressed tree has room for the numbers of 2^21 triangles. */
void make_mesh(lum_sim_shape &shape, const lum_sim_part &part)
{
    shape.points.assign(part.points, part.points + part.point_count);
    shape.indices.assign(part.indices, part.indices + size_t{ 3 } * part.triangle_count);
    shape.triangles = std::make_unique<btTriangleIndexVertexArray>(
        part.triangle_count, reinterpret_cast<int *>(shape.indices.data()), 3 * sizeof(uint32_t), part.point_count,
        &shape.points[0].x, sizeof(lum_vec3));
    shape.mesh = std::make_unique<btBvhTriangleMeshShape>(shape.triangles.get(), part.triangle_count < 1 << 21);
    shape.seams = std::make_unique<btTriangleInfoMap>();
    btGenerateInternalEdgeInfo(shape.mesh.get(), shape.seams.get());
    shape.root = shape.mesh.get();
}

/* Bullet has the geometry of wire spheres, boxes and capsules, for whoever can draw a line. */
struct Pen final : btIDebugDraw {
    Pen(lum_sim_pen *function, void *argument) : pen(function), data(argument)
    {
    }

    void drawLine(const btVector3 &from, const btVector3 &to, const btVector3 &) override
    {
        pen(data, from_bullet(from), from_bullet(to));
    }

    void drawContactPoint(const btVector3 &, const btVector3 &, btScalar, int, const btVector3 &) override
    {
    }
    void reportErrorWarning(const char *) override
    {
    }
    void draw3dText(const btVector3 &, const char *) override
    {
    }
    void setDebugMode(int) override
    {
    }

    int getDebugMode() const override
    {
        return 0;
    }

    lum_sim_pen *pen;
    void *data;
};

const btVector3 no_color(0, 0, 0);

void outline_piece(Pen &pen, const Piece &piece, const btTransform &pose)
{
    const btConvexShape *convex = piece.convex.get();
    if (convex->getShapeType() == BOX_SHAPE_PROXYTYPE) {
        const btVector3 half = static_cast<const btBoxShape *>(convex)->getHalfExtentsWithMargin();
        pen.drawBox(-half, half, pose, no_color);
    } else if (convex->getShapeType() == CAPSULE_SHAPE_PROXYTYPE) {
        pen.drawCapsule(piece.inner_radius, static_cast<const btCapsuleShape *>(convex)->getHalfHeight(), 1, pose,
                        no_color);
    } else if (convex->getShapeType() == SPHERE_SHAPE_PROXYTYPE) {
        for (int axis = 0; axis < 3; axis++)
            pen.drawArc(pose.getOrigin(), pose.getBasis().getColumn(axis), pose.getBasis().getColumn((axis + 1) % 3),
                        piece.inner_radius, piece.inner_radius, 0, SIMD_2_PI, no_color, false, 15);
    }
    for (size_t i = 0; i < piece.edges.size(); i += 2)
        pen.drawLine(pose * piece.edges[i], pose * piece.edges[i + 1], no_color);
}

} // namespace

lum_sim_shape *make_shape(const lum_sim_part *parts, size_t count, lum_vec3 *center_of_mass)
{
    lum_sim_shape *made = nullptr;
    guarded(nullptr, [&] {
        auto shape = std::make_unique<lum_sim_shape>();
        if (parts->kind == LUM_SHAPE_MESH) {
            make_mesh(*shape, *parts);
        } else if (!make_solid(*shape, parts, count)) {
            host->fail(LUM_ERROR_INVALID, "its hull is flat");
            return;
        }
        *center_of_mass = from_bullet(shape->center);
        made = shape.release();
    });
    return made;
}

void outline(const lum_sim_shape *shape, lum_sim_pose pose, lum_sim_pen *function, void *data)
{
    Pen pen(function, data);
    const btTransform centered = to_bullet(pose) * btTransform(btMatrix3x3::getIdentity(), shape->center);
    for (const Piece &piece : shape->pieces)
        outline_piece(pen, piece, centered * piece.pose);
    const auto corner = [&](size_t index) { return centered * to_bullet(shape->points[shape->indices[index]]); };
    for (size_t i = 0; i < shape->indices.size(); i += 3)
        pen.drawTriangle(corner(i), corner(i + 1), corner(i + 2), no_color, 1);
}

} // namespace bullet
