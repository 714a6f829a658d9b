/* Adds, moves and removes rigid bodies. */
#include "drivers/bullet/bullet.h"

using namespace bullet;

namespace
{

/* Bullet's own, of 0.8 and 1, put a swinging pendulum to sleep. */
constexpr float resting_speed = 0.1f, resting_spin = 0.2f;

btVector3 freedom(uint32_t locks)
{
    return { locks & 1 ? 0.0f : 1.0f, locks & 2 ? 0.0f : 1.0f, locks & 4 ? 0.0f : 1.0f };
}

void place(lum_sim_body &body, const lum_sim_motion &motion)
{
    body.start = to_bullet(motion.pose) * btTransform(btMatrix3x3::getIdentity(), body.desc.shape->center);
    body.setLinearVelocity(to_bullet(motion.velocity) * body.getLinearFactor());
    body.setAngularVelocity(to_bullet(motion.spin) * body.getAngularFactor());
    body.setCenterOfMassTransform(body.start);
}

} // namespace

/* A trigger is always awake, so that it notices what sleeps. What else is not dynamic never is. */
void bullet::set_sleep(lum_sim_body &body, bool is_asleep, float rest_time)
{
    if (body.desc.kind != LUM_BODY_DYNAMIC)
        body.forceActivationState(body.desc.is_trigger ? DISABLE_DEACTIVATION : ISLAND_SLEEPING);
    else if (body.desc.flags & LUM_BODY_NEVER_SLEEPS || body.desc.is_trigger)
        body.forceActivationState(DISABLE_DEACTIVATION);
    else
        body.forceActivationState(is_asleep ? ISLAND_SLEEPING : ACTIVE_TAG);
    body.setDeactivationTime(rest_time);
}

lum_sim_body *bullet::add_body(lum_sim *sim, const lum_sim_body_desc *desc, const lum_sim_motion *motion)
{
    lum_sim_body *body = nullptr;
    const lum_status status = guarded(sim, [&] {
        body = new lum_sim_body(*desc);
        sim->has_bouncers |= desc->restitution > 0;
        place(*body, *motion);
        sim->addRigidBody(body, -1, -1);
        sim->updateSingleAabb(body);
        set_sleep(*body, motion->is_asleep, motion->rest_time);
    });
    return status == LUM_OK ? body : nullptr;
}

void bullet::remove_body(lum_sim *sim, lum_sim_body *body)
{
    sim->removeRigidBody(body);
    delete body;
}

lum_status bullet::set_motion(lum_sim *sim, lum_sim_body *body, const lum_sim_motion *motion)
{
    place(*body, *motion);
    set_sleep(*body, motion->is_asleep, motion->rest_time);
    return guarded(sim, [&] { sim->updateSingleAabb(body); });
}

/* Friction is the product of two bodies', and damping the share of a speed that is lost in a second. */
lum_sim_body::lum_sim_body(const lum_sim_body_desc &wanted)
    : btRigidBody(wanted.kind == LUM_BODY_DYNAMIC ? wanted.mass : 0, nullptr, wanted.shape->root,
                  wanted.shape->inertia * (wanted.kind == LUM_BODY_DYNAMIC ? wanted.mass : 0)),
      desc(wanted)
{
    const int kinds[] = { CF_DYNAMIC_OBJECT, CF_KINEMATIC_OBJECT, CF_STATIC_OBJECT };
    setCollisionFlags(kinds[desc.kind] | (desc.is_trigger ? CF_NO_CONTACT_RESPONSE : 0) |
                      (desc.shape->mesh ? CF_CUSTOM_MATERIAL_CALLBACK : 0));
    setFriction(btSqrt(desc.friction));
    if (desc.kind != LUM_BODY_DYNAMIC)
        return;
    const uint32_t turn_locks = desc.flags / LUM_BODY_LOCK_TURN_X & 7;
    setDamping(1 - btExp(-desc.damping), 1 - btExp(-desc.angular_damping));
    setSleepingThresholds(resting_speed, resting_spin);
    setLinearFactor(freedom(desc.flags));
    setAngularFactor(freedom(turn_locks));
    if (turn_locks)
        setFlags(0); /* the gyroscopic term heeds no lock */
}
