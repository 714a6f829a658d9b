/* The physics driver, on Bullet.
 *
 * Bullet puts a body's origin at its centre of mass, so shapes are built about that, and poses are shifted on their way
 * in and out. Debian's build is not thread-safe: a step is one job, and queries use only code that keeps no state. */
#pragma once

#include "physics/physics_driver.h"

#include <btBulletDynamicsCommon.h>

#include <memory>
#include <vector>

/* A convex part of a shape. */
struct Piece {
    std::unique_ptr<btConvexShape> convex;
    btTransform pose; /* about the centre of mass */
    float volume, inner_radius;
    std::vector<btVector3> edges; /* of a hull, in pairs */
};

struct lum_sim_shape {
    btCollisionShape *root;
    btVector3 center{ 0, 0, 0 }, inertia{ 0, 0, 0 }; /* the second for a mass of 1 */
    std::vector<Piece> pieces;
    std::unique_ptr<btCompoundShape> compound;

    std::vector<lum_vec3> points;
    std::vector<uint32_t> indices;
    std::unique_ptr<btTriangleIndexVertexArray> triangles;
    std::unique_ptr<btTriangleInfoMap> seams;
    std::unique_ptr<btBvhTriangleMeshShape> mesh;
};

struct lum_sim_body : btRigidBody {
    explicit lum_sim_body(const lum_sim_body_desc &wanted);

    const lum_sim_body_desc desc;
    lum_sim_load load = {};
    btTransform start; /* of the part of a step that is under way */
    bool has_moved = false;
};

/* Gives every new pair its contacts, even one that sleeps: Bullet would otherwise let such a stack sink as it wakes. */
struct Dispatcher : btCollisionDispatcher {
    using btCollisionDispatcher::btCollisionDispatcher;
    bool needsCollision(const btCollisionObject *a, const btCollisionObject *b) override;

    bool is_first_step = true;
};

struct Filter : btOverlapFilterCallback {
    bool needBroadphaseCollision(btBroadphaseProxy *first, btBroadphaseProxy *second) const override;
};

/* What a world needs before it is made and after it is destroyed. */
struct WorldParts {
    WorldParts();

    btDefaultCollisionConfiguration configuration;
    Dispatcher dispatcher{ &configuration };
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    Filter filter;
    btRigidBody ground{ 0, nullptr, nullptr }; /* what a joint to the world holds */
};

struct lum_sim final : WorldParts, btDiscreteDynamicsWorld {
    lum_sim();
    lum_sim(const lum_sim &) = delete;
    ~lum_sim() override;
    void run(const lum_sim_step &step);

    bool is_broken = false; /* an exception has left it halfway through a change */
    bool has_bouncers = false;

  private:
    void run_part(const lum_sim_step &step, float seconds);
    void stop_short(lum_sim_body &body) const;
    void report_touches(const lum_sim_step &step) const;
    void solveConstraints(btContactSolverInfo &info) override;
    void updateAabbs() override;
};

namespace bullet
{

inline const lum_driver_host *host;

inline btVector3 to_bullet(lum_vec3 v)
{
    return { v.x, v.y, v.z };
}

inline btTransform to_bullet(lum_sim_pose pose)
{
    return btTransform({ pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w },
                       to_bullet(pose.position));
}

inline lum_vec3 from_bullet(const btVector3 &v)
{
    return { v.x(), v.y(), v.z() };
}

inline lum_sim_body &body_of(const btBroadphaseProxy *proxy)
{
    return *static_cast<lum_sim_body *>(static_cast<btCollisionObject *>(proxy->m_clientObject));
}

/* `sim` is what the work changes, or NULL. */
template <typename Work> lum_status guarded(lum_sim *sim, Work work)
{
    try {
        work();
        return LUM_OK;
    } catch (const std::bad_alloc &) {
        if (sim)
            sim->is_broken = true;
        return host->fail(LUM_ERROR_NO_MEMORY, "out of memory for physics");
    }
}

/* shape.cpp */
lum_sim_shape *make_shape(const lum_sim_part *parts, size_t count, lum_vec3 *center_of_mass);
void outline(const lum_sim_shape *shape, lum_sim_pose pose, lum_sim_pen *function, void *data);

/* body.cpp */
lum_sim_body *add_body(lum_sim *sim, const lum_sim_body_desc *desc, const lum_sim_motion *motion);
void remove_body(lum_sim *sim, lum_sim_body *body);
lum_status set_motion(lum_sim *sim, lum_sim_body *body, const lum_sim_motion *motion);
void set_sleep(lum_sim_body &body, bool is_asleep, float rest_time);

/* joint.cpp */
lum_sim_joint *add_joint(lum_sim *sim, const lum_sim_joint_desc *desc);
void remove_joint(lum_sim *sim, lum_sim_joint *joint);

/* query.cpp. With `mover`, a sweep is that body's own: it meets only what that collides with. */
lum_sim_hit sweep(const lum_sim &sim, const lum_sim_probe &wanted, const btVector3 &way, float gap,
                  const lum_sim_body *mover);
lum_status neighbors(const lum_sim *sim, const lum_sim_body *body, lum_sim_visitor *visit, void *data);
lum_status cast(const lum_sim *sim, const lum_sim_probe *probe, lum_vec3 way, float gap, lum_sim_hit *hit);
lum_status overlap(const lum_sim *sim, const lum_sim_probe *wanted, lum_sim_visitor *visit, void *data);

} // namespace bullet
