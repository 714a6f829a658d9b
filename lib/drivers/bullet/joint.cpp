/* Adds and removes joints. Bullet measures its second body against its first, so `other` goes first. */
#include "drivers/bullet/bullet.h"

#include <algorithm>

namespace bullet
{
namespace
{

/* Bullet locks a cone that is narrower than this, which by its own choice would be nearly three degrees. */
constexpr float narrowest_cone = 0.005f;

/* Bullet's own springs act along each axis apart, and not along the line between two points. */
class Spring final : public btTypedConstraint
{
  public:
    Spring(btRigidBody &a, btRigidBody &b, const btVector3 &in_a, const btVector3 &in_b, const lum_joint &wanted)
        : btTypedConstraint(CONTACT_CONSTRAINT_TYPE, a, b), anchors{ in_a, in_b }, joint(wanted)
    {
    }

    void getInfo1(btConstraintInfo1 *info) override
    {
        info->m_numConstraintRows = joint.flags & LUM_JOINT_LIMITED ? 3 : 1;
        info->nub = 0;
    }

    /* Each row is an impulse that parts the anchors: the spring's, and then those of the two limits. */
    void getInfo2(btConstraintInfo2 *info) override
    {
        const btVector3 arm_a = m_rbA.getWorldTransform().getBasis() * anchors[0];
        const btVector3 arm_b = m_rbB.getWorldTransform().getBasis() * anchors[1];
        btVector3 line = m_rbB.getCenterOfMassPosition() + arm_b - m_rbA.getCenterOfMassPosition() - arm_a;
        const float length = line.length();
        line.safeNormalize();
        const auto set_row = [&](int row, float speed, float least, float most) {
            const int at = row * info->rowskip;
            for (int i = 0; i < 3; i++) {
                info->m_J1linearAxis[at + i] = -(info->m_J2linearAxis[at + i] = line[i]);
                info->m_J1angularAxis[at + i] = -arm_a.cross(line)[i];
                info->m_J2angularAxis[at + i] = arm_b.cross(line)[i];
            }
            info->m_constraintError[at] = speed;
            info->m_lowerLimit[at] = least;
            info->m_upperLimit[at] = most;
        };
        const auto speed_to = [&](float limit, bool is_past) {
            return (limit - length) * info->fps * (is_past ? info->erp : 1);
        };
        const float impulse = impulse_for(length, line, arm_a, arm_b, 1 / info->fps);
        set_row(0, 0, impulse, impulse);
        if (joint.flags & LUM_JOINT_LIMITED) {
            set_row(1, speed_to(joint.min, length < joint.min), 0, SIMD_INFINITY);
            set_row(2, speed_to(joint.max, length > joint.max), -SIMD_INFINITY, 0);
        }
    }

    void setParam(int, btScalar, int) override
    {
    }

    btScalar getParam(int, int) const override
    {
        return 0;
    }

  private:
    /* A spring that is too stiff for the step would blow up, so it is made as stiff as the step can bear. */
    float impulse_for(float length, const btVector3 &line, const btVector3 &arm_a, const btVector3 &arm_b,
                      float seconds) const
    {
        const float mass = 1 / (m_rbA.computeImpulseDenominator(m_rbA.getCenterOfMassPosition() + arm_a, line) +
                                m_rbB.computeImpulseDenominator(m_rbB.getCenterOfMassPosition() + arm_b, line));
        const float stiffness = std::min(joint.stiffness, mass / (2 * seconds * seconds));
        const float damping = std::min(joint.damping, mass / (2 * seconds));
        const float speed = line.dot(m_rbB.getVelocityInLocalPoint(arm_b) - m_rbA.getVelocityInLocalPoint(arm_a));
        return (stiffness * (joint.length - length) - damping * speed) * seconds;
    }

    const btVector3 anchors[2];
    const lum_joint joint;
};

/* The solver satisfies a joint's rows one by one, and each spoils the others if a small body hangs on a long arm: ten
 * iterations would leave a pendulum 8% slow. So each row loses its share of every earlier one that holds without limit,
 * after which one pass solves those exactly. */
template <typename Joint> class Untangled final : public Joint
{
  public:
    using Joint::Joint;

    void getInfo1(btTypedConstraint::btConstraintInfo1 *info) override
    {
        Joint::getInfo1(info);
        row_count = info->m_numConstraintRows;
    }

    void getInfo2(btTypedConstraint::btConstraintInfo2 *info) override
    {
        Joint::getInfo2(info);
        const int end = row_count * info->rowskip;
        for (int held = 0; held < end; held += info->rowskip) {
            const float own = coupling(*info, held, held);
            if (info->m_lowerLimit[held] > -SIMD_INFINITY || info->m_upperLimit[held] < SIMD_INFINITY || !(own > 0))
                continue;
            for (int row = held + info->rowskip; row < end; row += info->rowskip) {
                const float share = coupling(*info, row, held) / own;
                for (float *axes :
                     { info->m_J1linearAxis, info->m_J1angularAxis, info->m_J2linearAxis, info->m_J2angularAxis })
                    for (int i = 0; i < 3; i++)
                        axes[row + i] -= share * axes[held + i];
                info->m_constraintError[row] -= share * info->m_constraintError[held];
            }
        }
    }

  private:
    /* The speed along one row that a unit impulse along another gives. */
    float coupling(const btTypedConstraint::btConstraintInfo2 &info, int one, int other) const
    {
        const auto through = [&](const btRigidBody &body, const float *linear, const float *angular) {
            const auto at = [](const float *axes, int row) {
                return btVector3(axes[row], axes[row + 1], axes[row + 2]);
            };
            return body.getInvMass() * at(linear, one).dot(at(linear, other) * body.getLinearFactor()) +
                   at(angular, one).dot(body.getInvInertiaTensorWorld() * at(angular, other) * body.getAngularFactor());
        };
        return through(this->m_rbA, info.m_J1linearAxis, info.m_J1angularAxis) +
               through(this->m_rbB, info.m_J2linearAxis, info.m_J2angularAxis);
    }

    int row_count = 0;
};

/* All six freedoms are locked, but for one of a hinge or a slider. Bullet's angles run clockwise, and its
 * motors drive the first body. */
btTypedConstraint *make_guide(btRigidBody &a, btRigidBody &b, const btTransform &in_a, const btTransform &in_b,
                              const lum_joint &joint)
{
    auto *guide = new Untangled<btGeneric6DofSpring2Constraint>(a, b, in_a, in_b);
    for (int freedom = 0; freedom < 6; freedom++)
        guide->setLimit(freedom, 0, 0);
    if (joint.kind == LUM_JOINT_FIXED)
        return guide;
    const bool turns = joint.kind == LUM_JOINT_HINGE;
    const int freedom = turns ? 3 : 0;
    if (joint.flags & LUM_JOINT_LIMITED)
        guide->setLimit(freedom, turns ? -joint.max : joint.min, turns ? -joint.min : joint.max);
    else
        guide->setLimit(freedom, 1, -1);
    guide->enableMotor(freedom, joint.motor_strength > 0);
    guide->setMaxMotorForce(freedom, joint.motor_strength);
    guide->setTargetVelocity(freedom, -joint.motor_speed);
    return guide;
}

btTypedConstraint *make_joint(btRigidBody &a, btRigidBody &b, const btTransform &in_a, const btTransform &in_b,
                              const lum_joint &joint)
{
    if (joint.kind == LUM_JOINT_SPRING)
        return new Spring(a, b, in_a.getOrigin(), in_b.getOrigin(), joint);
    if (joint.kind != LUM_JOINT_BALL)
        return make_guide(a, b, in_a, in_b, joint);
    if (!(joint.flags & LUM_JOINT_LIMITED))
        return new Untangled<btPoint2PointConstraint>(a, b, in_a.getOrigin(), in_b.getOrigin());
    auto *cone = new Untangled<btConeTwistConstraint>(a, b, in_a, in_b);
    cone->setLimit(joint.max, joint.max, BT_LARGE_FLOAT);
    cone->setFixThresh(narrowest_cone);
    return cone;
}

btTransform about_center(lum_sim_pose frame, const lum_sim_body *body)
{
    btTransform shifted = to_bullet(frame);
    if (body)
        shifted.getOrigin() -= body->desc.shape->center;
    return shifted;
}

} // namespace

lum_sim_joint *add_joint(lum_sim *sim, const lum_sim_joint_desc *desc)
{
    btTypedConstraint *made = nullptr;
    const lum_status status = guarded(sim, [&] {
        made = make_joint(desc->other ? *desc->other : sim->ground, *desc->body,
                          about_center(desc->other_frame, desc->other), about_center(desc->frame, desc->body),
                          *desc->joint);
        sim->addConstraint(made, desc->other && !(desc->joint->flags & LUM_JOINT_COLLIDES));
    });
    return status == LUM_OK ? reinterpret_cast<lum_sim_joint *>(made) : nullptr;
}

void remove_joint(lum_sim *sim, lum_sim_joint *joint)
{
    auto *constraint = reinterpret_cast<btTypedConstraint *>(joint);
    sim->removeConstraint(constraint);
    delete constraint;
}

} // namespace bullet
