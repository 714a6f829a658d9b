/* Turns each body's flight into a transform and a point in the world's space. Neither crosses the network. */
#include "flight.h"

flight flight_at(const flight *course, double now)
{
    const float age = (float)(now - course->since);
    const lum_vec3 mean_velocity = lum_vec3_add_scaled(course->velocity, course->acceleration, age / 2);
    return (flight){
        .since = now,
        .position = lum_vec3_add_scaled(course->position, mean_velocity, age),
        .velocity = lum_vec3_add_scaled(course->velocity, course->acceleration, age),
        .acceleration = course->acceleration,
    };
}

float blast_radius(body_kind kind, float age)
{
    const float reach = kind == KIND_NOVA ? 560 : kind == KIND_CRASH ? 260 : 85;
    const float rest = 1 - lum_clamp(age / BLAST_SECONDS, 0, 1);
    return reach * (1 - rest * rest);
}

static lum_status admit_bodies(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const body *bodies = lum_batch_read(batch, BODY);
    const flight *flights = lum_batch_read(batch, FLIGHT);
    for (size_t i = 0; i < batch->count; i++) {
        const lum_transform place = lum_transform_at(flight_at(&flights[i], game->clock).position);
        lum_entity_set(batch->world, batch->entities[i], LUM_TRANSFORM, &place);
        lum_entity_set(batch->world, batch->entities[i], LUM_PRESENCE,
                       &(lum_presence){ .layers = LAYER_OF(bodies[i].kind) });
    }
    return LUM_OK;
}

static lum_status place_bodies(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const body *bodies = lum_batch_read(batch, BODY);
    const flight *flights = lum_batch_read(batch, FLIGHT);
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    lum_presence *presences = lum_batch_write(batch, LUM_PRESENCE);
    for (size_t i = 0; i < batch->count; i++) {
        places[i].position = flight_at(&flights[i], game->clock).position;
        presences[i].layers = LAYER_OF(bodies[i].kind);
    }
    return LUM_OK;
}

static lum_status follow_pause(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    return lum_world_set_time_scale(batch->world, game->is_paused ? 0 : 1);
}

/* These run before UPDATE, whose space then has the bodies where they are in this tick. */
void declare_flight(lum_world *world)
{
    lum_system_add(world, LUM_SYSTEM(.name = "admit bodies", .run = admit_bodies, .stage = LUM_STAGE_PHYSICS,
                                     .reads = { MATCH, BODY, FLIGHT }, .without = { LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "place bodies", .run = place_bodies, .stage = LUM_STAGE_PHYSICS,
                                     .reads = { MATCH, BODY, FLIGHT }, .writes = { LUM_TRANSFORM, LUM_PRESENCE }));
    lum_system_add(world, LUM_SYSTEM(.name = "follow pause", .run = follow_pause, .stage = LUM_STAGE_LIFECYCLE,
                                     .reads = { MATCH }));
}
