/* crates.sav is this at tick 200: a stack that sleeps, a crate that is awake inside a trigger, and a pendulum. At tick
 * 230 the floor and the trigger go. It prints each event from tick 200 on. */
#include <lumina.h>

#include <stdio.h>

static lum_entity add(lum_world *world, const char *name, lum_vec3 position, lum_collider collider,
                      const lum_body *body)
{
    const lum_transform pose = lum_transform_at(position);
    const lum_entity entity = LUM_SPAWN(world, { LUM_TRANSFORM, &pose }, { LUM_COLLIDER, &collider });
    lum_entity_set_name(world, entity, name);
    if (body)
        lum_entity_set(world, entity, LUM_BODY, body);
    return entity;
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_collider cube = { .shape = lum_shape_box(1, 1, 1) };
    const lum_body plain = { 0 }, awake = { .flags = LUM_BODY_NEVER_SLEEPS };
    add(world, "lower", (lum_vec3){ 0, 0.5f, 0 }, cube, &plain);
    add(world, "floor", (lum_vec3){ 0, -0.5f, 0 }, (lum_collider){ .shape = lum_shape_box(20, 1, 20) }, NULL);
    add(world, "upper", (lum_vec3){ 0, 1.5f, 0 }, cube, &plain);
    add(world, "crate", (lum_vec3){ 4, 0.5f, 0 }, cube, &awake);
    add(world, "trigger", (lum_vec3){ 4, 1, 0 }, (lum_collider){ .shape = cube.shape, .flags = LUM_COLLIDER_TRIGGER },
        NULL);
    const lum_entity bob = add(world, "bob", (lum_vec3){ -4, 6, 0 }, cube, &plain);
    return lum_entity_set(world, bob, LUM_JOINT, &(lum_joint){ LUM_JOINT_HINGE, .body = bob, .anchor.x = 2 });
}

static lum_status watch(lum_batch *batch)
{
    static const char *const kinds[] = { "begun", "ended", "entered", "left" };
    lum_world *world = batch->world;
    for (lum_component type = LUM_CONTACT_BEGUN; batch->tick > 200 && type.id <= LUM_TRIGGER_LEFT.id; type.id++) {
        size_t count;
        const lum_contact *contacts = lum_batch_events(batch, type, &count);
        for (size_t i = 0; i < count; i++)
            printf("%d %s %u %u\n", (int)batch->tick, kinds[type.id - LUM_CONTACT_BEGUN.id], (uint32_t)contacts[i].a.id,
                   (uint32_t)contacts[i].b.id);
    }
    if (batch->tick != 230)
        return LUM_OK;
    const lum_transform *upper = lum_entity_read(world, lum_entity_find(world, "upper"), LUM_TRANSFORM),
                        *bob = lum_entity_read(world, lum_entity_find(world, "bob"), LUM_TRANSFORM);
    const lum_body *body = lum_entity_read(world, lum_entity_find(world, "upper"), LUM_BODY);
    printf("height %.1f, asleep %d, arm %.1f\n", upper->position.y, body->is_asleep,
           lum_vec3_distance(bob->position, (lum_vec3){ -2, 6, 0 }));
    lum_entity_destroy(world, lum_entity_find(world, "floor"));
    return lum_entity_destroy(world, lum_entity_find(world, "trigger"));
}

static lum_status declare(lum_engine *engine)
{
    return lum_system_add(
        lum_engine_world(engine),
        LUM_SYSTEM(.name = "watch", .run = watch, .flags = LUM_SYSTEM_MAIN_THREAD,
                   .reads = { LUM_CONTACT_BEGUN, LUM_CONTACT_ENDED, LUM_TRIGGER_ENTERED, LUM_TRIGGER_LEFT }));
}

LUM_MODULE(.name = "crates", .declare = declare, .start = start);
