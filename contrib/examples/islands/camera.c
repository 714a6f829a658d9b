/* The camera is on a leash: the hero drags it along, and so it comes to look the way that the hero goes. */
#include "islands.h"

static const float leash = 7.5f, elevation = 2.4f;

void spawn_camera(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_transform transform = lum_transform_at(lum_vec3_make(1, 4, 11));
    lum_entity_set_name(world,
                        LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_LISTENER, NULL },
                                  { LUM_CAMERA, &(lum_camera){ .field_of_view = 0.95f } }),
                        "camera");
}

static lum_status follow(lum_batch *batch)
{
    const intent *wish = lum_singleton_read(batch->world, INTENT);
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    lum_transform *eye = lum_batch_write(batch, LUM_TRANSFORM);
    const lum_vec3 target = lum_vec3_add(position_of(batch, lum_entity_find(batch->world, "hero")), UP);

    const float orbit = game->phase == WON ? 0.3f : 2.2f * wish->orbit;
    const lum_vec3 back = lum_quat_rotate(lum_quat_turn(LUM_QUAT_IDENTITY, UP, orbit * batch->dt),
                                          lum_vec3_normalize(level_way(target, eye->position)));
    const float y = lum_lerp(eye->position.y, target.y + elevation, lum_min(3 * batch->dt, 1));
    eye->position = lum_vec3_add_scaled(target, back, leash);
    eye->position.y = y;
    eye->rotation = lum_quat_slerp(eye->rotation, lum_quat_looking(lum_vec3_subtract(target, eye->position)),
                                   lum_min(20 * batch->dt, 1));
    return LUM_OK;
}

/* The hero has moved by the AI stage. */
void declare_camera(lum_engine *engine)
{
    lum_system_add(lum_engine_world(engine),
                   LUM_SYSTEM(.name = "follow", .run = follow, .stage = LUM_STAGE_AI, .with = { LUM_CAMERA },
                              .reads = { INTENT, PROGRESS }, .writes = { LUM_TRANSFORM },
                              .reads_others = { LUM_TRANSFORM }));
}
