/* A world of the bare library, with the solver's settings that Lumina's driver uses. */
#pragma once

#include <BulletCollision/CollisionDispatch/btSimulationIslandManager.h>
#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <deque>

namespace bench
{

/* The world is last, so that it is destroyed before what it refers to. Shapes must outlive all this. */
struct Bullet {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{ &configuration };
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    std::deque<btRigidBody> bodies;
    std::deque<btHingeConstraint> hinges;
    btDiscreteDynamicsWorld world{ &dispatcher, &broadphase, &solver, &configuration };

    explicit Bullet(float gravity)
    {
        world.setGravity({ 0, -gravity, 0 });
        world.getDispatchInfo().m_useContinuous = false;
        world.getSolverInfo().m_splitImpulsePenetrationThreshold = 0;
        world.getSolverInfo().m_warmstartingFactor = 1;
        world.getSolverInfo().m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
    }

    /* With a mass it never sleeps. */
    btRigidBody &add(btCollisionShape &shape, float mass, const btVector3 &place)
    {
        btVector3 inertia;
        shape.calculateLocalInertia(mass, inertia);
        btRigidBody &body = bodies.emplace_back(mass, nullptr, &shape, inertia);
        body.getWorldTransform().setOrigin(place);
        body.setFriction(std::sqrt(0.5f));
        body.setActivationState(mass > 0 ? DISABLE_DEACTIVATION : ISLAND_SLEEPING);
        world.addRigidBody(&body);
        return body;
    }

    void step()
    {
        world.stepSimulation(1.0f / 60, 0);
    }
};

} // namespace bench
