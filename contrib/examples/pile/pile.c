/* pile [COUNT]: boxes, balls, capsules, rocks and dumbbells tumble into a bowl, and knock as they land. */
#include "props.h"

#include <stdlib.h>

enum {
    DEFAULT_COUNT = 300,
    MAX_COUNT = 20000,
    KNOCKS_A_TICK = 3,
};

static const float spacing = 1.7f, softest_knock = 1.5f;
static lum_asset bowl, rock, knock;

/* Only the first few of a tick are heard: more would be a hiss. */
static lum_status sound_impacts(lum_batch *batch)
{
    size_t count, played = 0;
    const lum_contact *contacts = lum_batch_events(batch, LUM_CONTACT_BEGUN, &count);
    for (const lum_contact *contact = contacts; contact < contacts + count && played < KNOCKS_A_TICK; contact++) {
        if (contact->impulse < softest_knock)
            continue;
        lum_random random = lum_batch_random(batch, contact->b);
        if (!lum_sound_play(batch->engine,
                            LUM_PLAY(.sound = knock, .position = &contact->point, .gain = lum_min(contact->impulse, 8),
                                     .pitch = lum_random_between(&random, 0.7f, 1.6f)))
                 .id)
            return lum_error_status();
        played++;
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    if (!(bowl = make_bowl(engine)).id || !(rock = make_rock(engine)).id || !(knock = make_knock(engine)).id)
        return lum_error_status();
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "sound impacts", .run = sound_impacts, .reads = { LUM_CONTACT_BEGUN }));
}

static lum_transform placed(lum_vec3 position, lum_vec3 scale)
{
    return (lum_transform){ position, LUM_QUAT_IDENTITY, .scale = scale };
}

/* A compound is one collider, but each of its parts is drawn by a child. */
static lum_status show_parts(lum_world *world, lum_entity body, lum_buffer buffer, lum_color tint)
{
    size_t count;
    const lum_shape *parts = lum_buffer_read(world, buffer, LUM_SHAPES, &count);
    if (!parts)
        return lum_error_status();
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < count; i++) {
        const bool is_ball = parts[i].kind == LUM_SHAPE_SPHERE;
        const float across = 2 * parts[i].radius;
        const lum_transform place =
            placed(parts[i].position, is_ball ? lum_vec3_make(across, across, across) : parts[i].size);
        const lum_model model = { .mesh = is_ball ? LUM_SPHERE : LUM_CUBE, .tint = tint };
        status = lum_entity_set_parent(world, LUM_SPAWN(world, { LUM_TRANSFORM, &place }, { LUM_MODEL, &model }), body);
    }
    return status;
}

static lum_buffer make_dumbbell(lum_world *world)
{
    const lum_buffer buffer = lum_buffer_create(world, LUM_SHAPES, 3, (lum_entity){ 0 });
    lum_shape *parts = lum_buffer_write(world, buffer, LUM_SHAPES, NULL);
    if (parts) {
        parts[0] = lum_shape_box(1.2f, 0.25f, 0.25f);
        parts[1] = parts[2] = lum_shape_sphere(0.4f);
        parts[1].position.x = -0.7f;
        parts[2].position.x = 0.7f;
    }
    return buffer;
}

static lum_status drop(lum_world *world, lum_random *random, lum_vec3 position, lum_buffer dumbbell)
{
    const struct {
        lum_collider collider;
        lum_model model;
    } kinds[] = {
        { { .shape = lum_shape_box(1, 1, 1) }, { .mesh = LUM_CUBE, .tint = LUM_RGB(0xf4a259) } },
        { { .shape = lum_shape_sphere(0.5f), .restitution = 0.4f }, { .mesh = LUM_SPHERE, .tint = LUM_RGB(0xe63946) } },
        { { .shape = lum_shape_capsule(0.5f, 2) }, { .mesh = LUM_CAPSULE, .tint = LUM_RGB(0x2a9d8f) } },
        { { .shape = { LUM_SHAPE_HULL, .model = rock } }, { .asset = rock, .tint = LUM_RGB(0x8d99ae) } },
        { { .shape = { LUM_SHAPE_COMPOUND, .parts = dumbbell } }, { .tint = LUM_RGB(0x5e60ce) } },
    };
    const uint32_t kind = lum_random_index(random, sizeof kinds / sizeof *kinds);
    const float size = lum_random_between(random, 0.5f, 0.75f);
    lum_transform transform = placed(position, lum_vec3_make(size, size, size));
    lum_body body = { .angular_damping = 0.5f };
    body.spin.x = lum_random_between(random, -3, 3);
    body.spin.z = lum_random_between(random, -3, 3);
    transform.rotation = lum_quat_turn(transform.rotation, body.spin, lum_random_between(random, 0, LUM_PI));

    const lum_entity entity =
        LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_COLLIDER, &kinds[kind].collider }, { LUM_BODY, &body });
    if (!entity.id)
        return lum_error_status();
    return kinds[kind].collider.shape.kind == LUM_SHAPE_COMPOUND
               ? show_parts(world, entity, dumbbell, kinds[kind].model.tint)
               : lum_entity_set(world, entity, LUM_MODEL, &kinds[kind].model);
}

/* The bodies start in a column that is `side` wide each way, over a bowl that can hold them. */
static lum_status fill(lum_world *world, long count)
{
    const long side = lroundf(ceilf(lum_cbrt((float)count / 3)));
    const float radius = 3 + 1.3f * (float)side, corner = -spacing * (float)(side - 1) / 2;
    const lum_vec3 outlook = { 0, -0.95f * radius, -1.7f * radius };
    const lum_transform floor = placed(lum_vec3_make(0, 0, 0), lum_vec3_make(radius, radius, radius));
    const lum_transform eye = { lum_vec3_subtract(lum_vec3_make(0, radius / 4, 0), outlook), lum_quat_looking(outlook),
                                .scale = { 1, 1, 1 } };
    LUM_SPAWN(world, { LUM_TRANSFORM, &eye }, { LUM_CAMERA, &(lum_camera){ .field_of_view = 0.8f } },
              { LUM_LISTENER, NULL }, { LUM_ENVIRONMENT, &(lum_environment){ .shadow_distance = 3 * radius } });
    LUM_SPAWN(world, { LUM_TRANSFORM, &floor }, { LUM_MODEL, &(lum_model){ .asset = bowl, .tint = LUM_RGB(0xe9e4d8) } },
              { LUM_COLLIDER, &(lum_collider){ .shape = { LUM_SHAPE_MESH, .model = bowl } } });

    const lum_buffer dumbbell = make_dumbbell(world);
    lum_random random = lum_world_random(world, 0);
    lum_status status = dumbbell.id ? LUM_OK : lum_error_status();
    for (long i = 0; status == LUM_OK && i < count; i++) {
        const long column = i % side, row = i / side % side, layer = i / side / side;
        status = drop(world, &random,
                      lum_vec3_make(corner + spacing * (float)column, radius / 2 + spacing * (float)layer,
                                    corner + spacing * (float)row),
                      dumbbell);
    }
    return status;
}

static lum_status start(lum_engine *engine)
{
    char *end = NULL;
    const char *text = lum_engine_argument(engine, 0);
    const long count = text ? strtol(text, &end, 10) : DEFAULT_COUNT;
    if ((end && *end) || count < 1 || count > MAX_COUNT || lum_engine_argument(engine, 1)) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID, "usage: lumina-run [OPTION...] pile [COUNT], where COUNT is from 1 to %d",
                        MAX_COUNT);
    }
    return fill(lum_engine_world(engine), count);
}

LUM_MODULE(.name = "pile", .declare = declare, .start = start);
