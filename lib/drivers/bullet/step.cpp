/* Creates Bullet's dynamics world, steps it, and reports its contacts. */
#include "drivers/bullet/bullet.h"

using namespace bullet;

namespace
{

/* How far apart two shapes may be and still count as having met. */
constexpr float firm_distance = 0.001f;

/* A fast body is stopped this far inside what it has hit, as a share of its own thickness, so that the next step finds
 * a contact there. */
constexpr float sinking = 0.2f;

/* So that a ball comes to rest. */
constexpr float slowest_bounce = 0.5f;

btDefaultCollisionConstructionInfo small_pools()
{
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = info.m_defaultMaxCollisionAlgorithmPoolSize = 2048;
    return info;
}

lum_sim_motion motion_of(const lum_sim_body &body)
{
    const btTransform &pose = body.getWorldTransform();
    const btQuaternion turn = pose.getRotation();
    return { { from_bullet(pose * -body.desc.shape->center), { turn.x(), turn.y(), turn.z(), turn.w() } },
             from_bullet(body.getLinearVelocity()),
             from_bullet(body.getAngularVelocity()),
             body.getDeactivationTime(),
             !body.isActive() };
}

/* The points of a manifold count by their impulses, so that the touch is where the blow has landed. */
lum_sim_touch touch_of(const btPersistentManifold &manifold, const lum_sim_body_desc &a, const lum_sim_body_desc &b)
{
    btVector3 point(0, 0, 0), normal(0, 0, 0);
    float impulse = 0, weights = 0, distance = BT_LARGE_FLOAT;
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        const btManifoldPoint &contact = manifold.getContactPoint(i);
        const float weight = contact.m_appliedImpulse + 1e-9f;
        point += contact.m_positionWorldOnB * weight;
        normal += contact.m_normalWorldOnB * weight;
        impulse += contact.m_appliedImpulse;
        weights += weight;
        btSetMin(distance, contact.m_distance1);
    }
    normal = (normal / weights).safeNormalize();
    const bool is_firm = impulse > 0 || distance < firm_distance;
    if (b.is_trigger)
        return { b.id, a.id, from_bullet(point / weights), from_bullet(normal), impulse, true, is_firm };
    return { a.id, b.id, from_bullet(point / weights), from_bullet(-normal), impulse, a.is_trigger, is_firm };
}

/* Bullet multiplies restitutions, so that nothing would bounce on a plain floor, and takes the gap of a contact that is
 * only near out of the bounce. Here a contact bounces in full if this step would close it, and otherwise not at all. */
void prepare_bounce(btPersistentManifold &manifold, float seconds)
{
    const auto &a = *static_cast<const lum_sim_body *>(manifold.getBody0());
    const auto &b = *static_cast<const lum_sim_body *>(manifold.getBody1());
    const float restitution = btMax(a.desc.restitution, b.desc.restitution);
    for (int i = 0; restitution > 0 && i < manifold.getNumContacts(); i++) {
        btManifoldPoint &contact = manifold.getContactPoint(i);
        const float speed = contact.m_normalWorldOnB.dot(
            b.getVelocityInLocalPoint(contact.m_positionWorldOnB - b.getCenterOfMassPosition()) -
            a.getVelocityInLocalPoint(contact.m_positionWorldOnA - a.getCenterOfMassPosition()));
        const bool bounces = speed > slowest_bounce && speed * seconds > contact.m_distance1;
        contact.m_combinedRestitution = bounces ? restitution : 0;
        if (bounces)
            btSetMin(contact.m_distance1, 0.0f);
    }
}

} // namespace

bool Dispatcher::needsCollision(const btCollisionObject *a, const btCollisionObject *b)
{
    return (is_first_step || a->isActive() || b->isActive()) && a->checkCollideWith(b) && b->checkCollideWith(a);
}

bool Filter::needBroadphaseCollision(btBroadphaseProxy *first, btBroadphaseProxy *second) const
{
    const lum_sim_body_desc &a = body_of(first).desc, &b = body_of(second).desc;
    if (!(a.layers & b.mask) || !(b.layers & a.mask))
        return false;
    if (a.is_trigger || b.is_trigger)
        return a.is_trigger != b.is_trigger && (a.is_trigger ? b : a).kind != LUM_BODY_STATIC;
    return a.kind == LUM_BODY_DYNAMIC || b.kind == LUM_BODY_DYNAMIC;
}

WorldParts::WorldParts() : configuration(small_pools())
{
}

/* With Bullet's defaults a stack of ten that is kept awake falls within 15 seconds. It stands if no overlap is undone
 * with real velocity, each step starts from all of the last one's impulses, and friction acts along two axes. */
lum_sim::lum_sim() : btDiscreteDynamicsWorld(&dispatcher, &broadphase, &solver, &configuration)
{
    getPairCache()->setOverlapFilterCallback(&filter);
    setGravity({ 0, 0, 0 });
    getDispatchInfo().m_useContinuous = false;
    getSolverInfo().m_splitImpulsePenetrationThreshold = 0;
    getSolverInfo().m_warmstartingFactor = 1;
    getSolverInfo().m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
}

/* Bullet looks through all pairs for each body that goes, so the pairs go first. */
lum_sim::~lum_sim()
{
    struct Everything final : btOverlapCallback {
        bool processOverlap(btBroadphasePair &) override
        {
            return true;
        }
    } everything;
    getPairCache()->processAllOverlappingPairs(&everything, &dispatcher);
    for (int i = 0; i < m_constraints.size(); i++)
        delete m_constraints[i];
    while (const int count = m_collisionObjects.size()) {
        btCollisionObject *body = m_collisionObjects[count - 1];
        btCollisionWorld::removeCollisionObject(body); /* NOLINT(bugprone-parent-virtual-call): for the same reason */
        delete body;
    }
}

/* Bullet does this as a step begins. Here it is done as each ends, so that queries find bodies where they are. */
void lum_sim::updateAabbs()
{
}

void lum_sim::solveConstraints(btContactSolverInfo &info)
{
    for (int i = 0; has_bouncers && i < dispatcher.getNumManifolds(); i++)
        prepare_bounce(*dispatcher.getManifoldByIndexInternal(i), info.m_timeStep);
    btDiscreteDynamicsWorld::solveConstraints(info);
}

/* Sweeps a ball inside each piece along the way that the body has just come. Bullet's own sweep serves no compound, and
 * takes the bounce out of a hit. */
void lum_sim::stop_short(lum_sim_body &body) const
{
    btTransform pose = body.getWorldTransform();
    const btVector3 way = pose.getOrigin() - body.start.getOrigin();
    float share = 1;
    for (const Piece &piece : body.desc.shape->pieces) {
        if (way.length() <= piece.inner_radius)
            continue;
        lum_sim_probe ball = { {}, body.desc.layers, body.desc.mask, false, { body.desc.id, 0 } };
        ball.part.kind = LUM_SHAPE_SPHERE;
        ball.part.pose = { from_bullet(pose * piece.pose.getOrigin() - way), LUM_QUAT_IDENTITY };
        ball.part.radius = piece.inner_radius * (1 - sinking);
        btSetMin(share, sweep(*this, ball, way, 0, &body).share);
    }
    if (share < 1) {
        pose.setOrigin(body.start.getOrigin() + way * share);
        body.setCenterOfMassTransform(pose);
    }
}

void lum_sim::report_touches(const lum_sim_step &step) const
{
    for (int i = 0; i < dispatcher.getNumManifolds(); i++) {
        const btPersistentManifold &manifold = *dispatcher.getManifoldByIndexInternal(i);
        const auto &a = *static_cast<const lum_sim_body *>(manifold.getBody0());
        const auto &b = *static_cast<const lum_sim_body *>(manifold.getBody1());
        if (manifold.getNumContacts() && (a.has_moved || b.has_moved || a.desc.is_trigger || b.desc.is_trigger)) {
            const lum_sim_touch touch = touch_of(manifold, a.desc, b.desc);
            step.touched(step.data, &touch);
        }
    }
}

void lum_sim::run_part(const lum_sim_step &step, float seconds)
{
    const auto each_awake = [&](auto visit) {
        for (int i = 0; i < m_nonStaticRigidBodies.size(); i++)
            if (auto *body = static_cast<lum_sim_body *>(m_nonStaticRigidBodies[i]);
                body->isActive() && body->desc.kind == LUM_BODY_DYNAMIC)
                visit(*body);
    };
    each_awake([&](lum_sim_body &body) {
        if (!body.has_moved) {
            body.applyCentralImpulse(to_bullet(body.load.impulse));
            body.applyTorqueImpulse(to_bullet(body.load.angular_impulse));
        }
        body.applyCentralForce(to_bullet(body.load.force) +
                               to_bullet(step.gravity) * (body.desc.mass * body.desc.gravity_scale));
        body.applyTorque(to_bullet(body.load.torque));
        body.has_moved = true;
    });
    internalSingleStepSimulation(seconds);
    clearForces();
    dispatcher.is_first_step = false;
    each_awake([&](lum_sim_body &body) {
        if (body.desc.flags & LUM_BODY_CONTINUOUS && !body.desc.is_trigger)
            stop_short(body);
        updateSingleAabb(&body);
        body.start = body.getWorldTransform();
        body.has_moved = true;
    });
    report_touches(step);
}

void lum_sim::run(const lum_sim_step &step)
{
    if (dispatcher.is_first_step)
        broadphase.optimize(); /* a tree that was filled in order is nearly a list */
    getSolverInfo().m_numIterations = static_cast<int>(step.iterations);
    for (uint32_t part = 0; part < step.parts; part++)
        run_part(step, step.seconds / static_cast<float>(step.parts));
    for (int i = 0; i < m_nonStaticRigidBodies.size(); i++) {
        auto &body = *static_cast<lum_sim_body *>(m_nonStaticRigidBodies[i]);
        if (!body.has_moved)
            continue;
        const lum_sim_motion motion = motion_of(body);
        step.moved(step.data, body.desc.id, &motion);
        body.load = {};
        body.has_moved = false;
    }
}
