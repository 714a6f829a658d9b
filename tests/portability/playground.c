/* A module that takes a tick through the library's trigonometry: joints with limits, damped hulls, fast spinning
 * bodies, a turntable, characters on slopes, blended animation with attachments, cones of sight, panned sounds and a
 * camera's ray. It needs hero.glb and step.wav beside it. */
#include <lumina.h>

enum {
    LINKS = 8,
    PROPS = 12,
    WALKERS = 4
};

static const lum_vec3 up = { 0, 1, 0 }, slant = { 1, 2, 3 };

static lum_entity add_body(lum_world *world, lum_vec3 position, float tilt, lum_shape shape, lum_body body)
{
    lum_transform pose = lum_transform_at(position);
    pose.rotation = lum_quat_turn(pose.rotation, slant, tilt);
    return LUM_SPAWN(world, { LUM_TRANSFORM, &pose }, { LUM_COLLIDER, &(lum_collider){ .shape = shape } },
                     { LUM_BODY, &body }, { LUM_PRESENCE, NULL });
}

static void add_chain(lum_world *world, lum_joint_kind kind)
{
    lum_entity last = { 0 };
    for (int i = 0; i < LINKS; i++) {
        const lum_entity link = add_body(world, lum_vec3_make((float)i, 6, -6 - 2 * (float)kind), 0,
                                         lum_shape_box(0.8f, 0.2f, 0.3f), (lum_body){ .spin = slant });
        const lum_joint joint = { kind,
                                  LUM_JOINT_LIMITED,
                                  link,
                                  last,
                                  .anchor.x = -0.5f,
                                  .axis = { 1, 0, 1 },
                                  .min = kind == LUM_JOINT_SPRING || kind == LUM_JOINT_BALL ? 0 : -0.3f,
                                  .max = 0.4f,
                                  .swing = 0.5f };
        lum_entity_set(world, link, LUM_JOINT, &joint);
        last = link;
    }
}

static void add_props(lum_world *world, lum_asset model)
{
    for (int i = 0; i < PROPS; i++) {
        const float n = (float)i;
        add_body(world, lum_vec3_make(0.1f * n, 1 + n, 0), n, (lum_shape){ .kind = LUM_SHAPE_HULL, .model = model },
                 (lum_body){ .damping = 0.03f * n, .angular_damping = 0.07f * n });
        add_body(world, lum_vec3_make(-8, 3 + 2 * n, n), n, lum_shape_box(1.5f, 0.1f, 0.1f),
                 (lum_body){ .flags = LUM_BODY_CONTINUOUS, .velocity.y = -60, .spin = { 50, 5 * n, 70 } });
    }
}

static void add_walker(lum_world *world, lum_asset model, float n)
{
    add_body(world, lum_vec3_make(10, 0, 5 * n), 0.3f * n, lum_shape_box(4, 0.5f, 4),
             (lum_body){ .kind = LUM_BODY_STATIC });
    const lum_transform pose = lum_transform_at(lum_vec3_make(10, 3, 5 * n));
    const lum_entity walker = LUM_SPAWN(world, { LUM_TRANSFORM, &pose }, { LUM_MODEL, &(lum_model){ .asset = model } },
                                        { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_capsule(0.3f, 1.6f) } },
                                        { LUM_CHARACTER, &(lum_character){ .max_slope = 0.4f + 0.1f * n } },
                                        { LUM_SENSES, &(lum_senses){ .sight_range = 30, .field_of_view = 1 + n } });
    const lum_entity held =
        LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_ATTACHMENT, &(lum_attachment){ .node = "left arm" } });
    lum_entity_set_parent(world, held, walker);
}

/* Its numbers have exponents, and its first quad has three corners in a line. */
static const char ramp_obj[] = "v -3e0 0 -3\nv 0 3e-1 -3\nv 3 6.0E-1 -3\nv 0 7e-1 3\nv 0.5e+1 11e-1 3\nv 5 1 -3\n"
                               "f 4 3 2 1\nf 4 5 6 3\n";
static lum_asset ramp;

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_asset model = lum_asset_load(engine, "hero.glb");
    add_body(world, lum_vec3_make(0, -1, 0), 0, lum_shape_box(200, 1, 200), (lum_body){ .kind = LUM_BODY_STATIC });
    const lum_entity turntable = add_body(world, lum_vec3_make(0, -0.3f, 0), 0, lum_shape_box(5, 0.3f, 5),
                                          (lum_body){ .kind = LUM_BODY_KINEMATIC });
    for (lum_joint_kind kind = LUM_JOINT_FIXED; kind <= LUM_JOINT_CONE_TWIST; kind++)
        add_chain(world, kind);
    add_props(world, model);
    add_body(world, lum_vec3_make(-8, 0, 3), 0, (lum_shape){ .kind = LUM_SHAPE_MESH, .model = ramp },
             (lum_body){ .kind = LUM_BODY_STATIC });
    for (int i = 0; i < WALKERS; i++)
        add_walker(world, model, (float)i);
    return lum_entity_set_name(world, turntable, "turntable");
}

static lum_status spin(lum_batch *batch)
{
    const lum_entity turntable = lum_entity_find(batch->world, "turntable");
    lum_transform pose = *(const lum_transform *)lum_entity_read(batch->world, turntable, LUM_TRANSFORM);
    pose.rotation = lum_quat_turn(pose.rotation, up, 2 * batch->dt);
    return lum_entity_set(batch->world, turntable, LUM_TRANSFORM, &pose);
}

static lum_status change_step(lum_batch *batch, lum_entity walker)
{
    const char *clip = batch->tick / 30 % 2 ? "run" : "cheer";
    const lum_asset sound = lum_asset_load(batch->engine, "step.wav");
    if (!lum_sound_play(batch->engine, LUM_PLAY(.sound = sound, .emitter = walker, .pan = 0.3f)).id)
        return lum_error_status();
    return lum_animation_play(batch->engine, walker,
                              LUM_ANIMATION(.name = clip, .flags = LUM_PLAYHEAD_LOOPING, .fade = 0.3f));
}

static lum_status walk(lum_batch *batch)
{
    lum_transform *poses = lum_batch_write(batch, LUM_TRANSFORM);
    lum_character *characters = lum_batch_write(batch, LUM_CHARACTER);
    const lum_camera camera = { .field_of_view = 1 + lum_sin((float)batch->tick) / 2 };
    for (size_t i = 0; i < batch->count; i++) {
        const lum_ray ray = lum_camera_ray(&camera, &poses[i], (lum_pointer){ { 10, 50 }, .window = { 100, 100 } });
        characters[i].walk = ray.direction;
        poses[i].rotation = lum_quat_slerp(poses[i].rotation, lum_quat_looking(ray.direction), 0.05f);
        if (batch->tick % 30 == 0 && change_step(batch, batch->entities[i]) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ramp =
        lum_asset_create(engine, LUM_ASSET(.name = "ramp.obj", .bytes = ramp_obj, .byte_count = sizeof ramp_obj - 1));
    lum_system_add(world, LUM_SYSTEM(.name = "spin", .run = spin, .flags = LUM_SYSTEM_MAIN_THREAD));
    return lum_system_add(world, LUM_SYSTEM(.name = "walk", .run = walk, .writes = { LUM_TRANSFORM, LUM_CHARACTER }));
}

LUM_MODULE(.name = "playground", .declare = declare, .start = start);
