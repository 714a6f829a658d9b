/* The physics driver's table, and Bullet's process-wide settings. */
#include "drivers/bullet/bullet.h"

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionDispatch/btInternalEdgeUtility.h>

#include <cstdlib>

using namespace bullet;

namespace
{

/* Bullet lets the seams of a mesh trip what slides over them. */
bool smooth_seams(btManifoldPoint &contact, const btCollisionObjectWrapper *a, int, int,
                  const btCollisionObjectWrapper *b, int b_part, int b_index)
{
    btAdjustInternalEdgeContacts(contact, b, a, b_part, b_index);
    return true;
}

/* Bullet never looks at what it is given, so running out has to be an exception. */
void *allocate(size_t size)
{
    void *memory = std::malloc(size);
    if (!memory)
        throw std::bad_alloc();
    return memory;
}

lum_status start(const lum_driver_host *given)
{
    host = given;
    gContactAddedCallback = smooth_seams;
    btAlignedAllocSetCustom(allocate, std::free);
    return LUM_OK;
}

lum_sim *create()
{
    lum_sim *sim = nullptr;
    guarded(nullptr, [&] { sim = new lum_sim; });
    return sim;
}

/* There is no telling what an exception has left behind, so that memory is given up. */
void destroy(lum_sim *sim)
{
    if (sim && !sim->is_broken)
        delete sim;
}

} // namespace

extern "C" LUM_DRIVER_EXPORT const lum_simulator lum_driver_table = {
    LUM_DRIVER_HEADER(lum_simulator, LUM_SIMULATOR_VERSION, start),
    make_shape,
    [](lum_sim_shape *shape) { delete shape; },
    outline,
    create,
    destroy,
    add_body,
    remove_body,
    set_motion,
    [](lum_sim_body *body, const lum_sim_load *load) { body->load = *load; },
    [](lum_sim_body *body) { set_sleep(*body, false, 0); },
    add_joint,
    remove_joint,
    [](lum_sim *sim, const lum_sim_step *step) { return guarded(sim, [&] { sim->run(*step); }); },
    neighbors,
    cast,
    overlap,
};
