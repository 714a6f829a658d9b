#include "sweep/sweep.h"

#include <lumina.h>

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_buffer parts = lum_buffer_create(world, LUM_SHAPES, 1, (lum_entity){ 0 });
    if (!parts.id)
        return lum_error_status();
    *(lum_shape *)lum_buffer_write(world, parts, LUM_SHAPES, NULL) = lum_shape_box(9, 1, 9);
    const lum_entity ball = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_BODY, NULL },
                                      { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_sphere(1) } });
    const bool is_made =
        ball.id && LUM_SPAWN(world, { LUM_TRANSFORM, NULL },
                             { LUM_COLLIDER, &(lum_collider){ .shape = { LUM_SHAPE_COMPOUND, .parts = parts } } },
                             { LUM_JOINT, &(lum_joint){ LUM_JOINT_BALL, .body = ball } })
                       .id;
    return is_made ? LUM_OK : lum_error_status();
}

SWEEP_COPING(engine_simulates_a_contact_and_a_joint)
{
    needs_drivers("bullet");
    sweep_module((lum_module){ .start = start }, (char *[3]){ "--fast", "--ticks=2" });
}
