/* The camera, which follows the player's ship during a match, draws back between matches, and shakes at a blast. */
#include "client.h"

static const float near_height = 1000, far_height = 1750, easing = 3.5f, calming = 6;

typedef struct rig {
    lum_vec3 focus;
    float shake;
} rig;

static lum_component RIG;

static float shake_of(body_kind kind)
{
    return kind == KIND_CRASH ? 30 : kind == KIND_NOVA ? 18 : kind == KIND_BLAST ? 4 : 0;
}

static lum_status move_camera(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const lum_transform *own = lum_entity_read(batch->world, player_ship(batch->engine), LUM_TRANSFORM);
    rig *mount = lum_batch_write(batch, RIG);
    lum_camera_2d *camera = lum_batch_write(batch, LUM_CAMERA_2D);
    lum_transform *eye = lum_batch_write(batch, LUM_TRANSFORM);

    const bool follows = own && game->phase == PHASE_PLAYING;
    const lum_vec3 subject = follows ? own->position : lum_vec3_make(0, 0, 0);
    const float share = 1 - lum_exp(-easing * batch->dt);
    mount->focus = lum_vec3_lerp(mount->focus, lum_vec3_scale(subject, 0.9f), share);
    camera->height += ((follows ? near_height : far_height) - camera->height) * share;

    size_t count;
    const cue *cues = lum_batch_events(batch, CUE, &count);
    mount->shake *= lum_exp(-calming * batch->dt);
    for (size_t i = 0; i < count; i++)
        if (lum_vec3_distance(cues[i].position, subject) < near_height / 2)
            mount->shake = lum_max(mount->shake, shake_of(cues[i].kind));
    eye->position = lum_vec3_add(mount->focus, polar((float)fmod(130 * batch->time, FULL_TURN), mount->shake));
    return LUM_OK;
}

void declare_camera(lum_world *world)
{
    RIG = LUM_COMPONENT(world, rig, LUM_FIELD(rig, focus), LUM_FIELD(rig, shake));
    lum_system_add(world, LUM_SYSTEM(.name = "move camera", .run = move_camera, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { MATCH, CUE }, .reads_others = { LUM_TRANSFORM },
                                     .writes = { RIG, LUM_CAMERA_2D, LUM_TRANSFORM }));
}

lum_status start_camera(lum_world *world)
{
    const lum_camera_2d camera = { .height = far_height, .background = LUM_RGB(0x04040d) };
    const lum_entity entity = LUM_SPAWN(world, { RIG, NULL }, { LUM_TRANSFORM, NULL }, { LUM_CAMERA_2D, &camera });
    return entity.id ? lum_entity_set_name(world, entity, "camera") : lum_error_status();
}

lum_vec3 camera_position(lum_world *world)
{
    const lum_transform *eye = lum_entity_read(world, lum_entity_find(world, "camera"), LUM_TRANSFORM);
    return eye->position;
}

lum_vec3 pointer_in_field(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_entity camera = lum_entity_find(world, "camera");
    return lum_camera_2d_point(lum_entity_read(world, camera, LUM_CAMERA_2D),
                               lum_entity_read(world, camera, LUM_TRANSFORM), lum_pointer_get(engine));
}
