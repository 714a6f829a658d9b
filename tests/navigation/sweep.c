#include "sweep/sweep.h"

#include <lumina.h>

/* With coarse cells, one tile holds it all. */
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_transform pose = lum_transform_at(lum_vec3_make(9, 0, 9));
    const bool is_made =
        LUM_SPAWN(world, { LUM_TRANSFORM, &pose }, { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(6, 1, 6) } },
                  { LUM_NAV_MESH, &(lum_nav_mesh){ .cell_size = 0.5f, .width = 60 } })
            .id &&
        LUM_SPAWN(world, { LUM_TRANSFORM, &pose }, { LUM_NAV_AGENT, &(lum_nav_agent){ .goal = { 10, 0, 10 } } }).id;
    return is_made ? LUM_OK : lum_error_status();
}

SWEEP_COPING(engine_builds_a_mesh_and_moves_an_agent)
{
    needs_drivers("bullet recast");
    sweep_module((lum_module){ .start = start }, (char *[3]){ "--fast", "--ticks=2" });
}
