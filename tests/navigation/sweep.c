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
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "test", .start = start };
    char *words[] = { "test", "--headless", "--workers=0", "--fast", "--ticks=2" };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = 5, .argv = words, .module = &module));
    if (made(engine))
        succeeded(lum_engine_run(engine) ? lum_fail(LUM_ERROR_NO_MEMORY, "out of memory") : LUM_OK);
    lum_engine_destroy(engine);
}
