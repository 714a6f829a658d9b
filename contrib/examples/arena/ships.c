/* Flies the ships as their helms say, and fires their guns. */
#include "server.h"

static const float top_speed = 340, agility = 9, launch_shield_seconds = 2;
static const float shot_seconds = 0.6f, reload_seconds = 0.09f, barrel_angle = 0.08f;

lum_status launch_ship(lum_world *world, lum_entity entity, uint32_t seat)
{
    const match *game = lum_singleton_read(world, MATCH);
    const lum_vec3 outward = polar(FULL_TURN * (0.25f + (float)seat / SEAT_COUNT), 1);
    const flight course = { game->clock, .position = lum_vec3_scale(outward, 70) };
    const ship fresh = { .aim = outward, .shield = launch_shield_seconds, .has_played = game->phase == PHASE_PLAYING };
    const lum_status status = lum_entity_set(world, entity, FLIGHT, &course);
    return status == LUM_OK ? lum_entity_set(world, entity, SHIP, &fresh) : status;
}

static void move(flight *course, lum_vec3 thrust, double clock, float dt)
{
    *course = flight_at(course, clock);
    course->position = lum_vec3_limit(course->position, FIELD_RADIUS - 25);
    course->velocity = lum_vec3_lerp(course->velocity, lum_vec3_scale(thrust, top_speed), 1 - lum_exp(-agility * dt));
}

/* A gun has two barrels at first, and five toward the end. */
static void fire(lum_world *world, const match *game, uint32_t seat, lum_vec3 position, lum_vec3 aim)
{
    const int barrels = 2 + (int)(3.9f * match_progress(game));
    for (int barrel = 0; barrel < barrels; barrel++) {
        const float angle = angle_of(aim) + barrel_angle * ((float)barrel - (float)(barrels - 1) / 2);
        const flight course = { game->clock, position, .velocity = polar(angle, SHOT_SPEED) };
        LUM_SPAWN(world, { BODY, &(body){ KIND_SHOT, seat } }, { FLIGHT, &course },
                  { LUM_LIFETIME, &(lum_lifetime){ .seconds = shot_seconds } }, { LUM_REPLICATED, NULL });
    }
}

static lum_status fly_ships(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    if (game->is_paused)
        return LUM_OK;
    const body *bodies = lum_batch_read(batch, BODY);
    cockpit *cockpits = lum_batch_write(batch, COCKPIT);
    flight *flights = lum_batch_write(batch, FLIGHT);
    ship *ships = lum_batch_write(batch, SHIP);
    for (size_t i = 0; i < batch->count; i++) {
        const helm wanted = game->phase == PHASE_PLAYING ? cockpits[i].helm : (helm){ 0 };
        move(&flights[i], wanted.thrust, game->clock, batch->dt);
        ships[i].shield = lum_max(ships[i].shield - batch->dt, 0);
        cockpits[i].reload = lum_max(cockpits[i].reload - batch->dt, 0);
        if (lum_vec3_length(wanted.aim) > 0)
            ships[i].aim = wanted.aim;
        if (wanted.fires && cockpits[i].reload == 0) {
            cockpits[i].reload = reload_seconds;
            fire(batch->world, game, bodies[i].group, flights[i].position, ships[i].aim);
        }
        if (wanted.wants_nova && ships[i].charge >= 1) {
            ships[i].charge = 0;
            set_off_blast(batch->world, KIND_NOVA, bodies[i].group, flights[i].position);
        }
    }
    return LUM_OK;
}

void declare_ships(lum_world *world)
{
    lum_system_add(world, LUM_SYSTEM(.name = "fly ships", .run = fly_ships, .reads = { MATCH, BODY },
                                     .writes = { COCKPIT, FLIGHT, SHIP }));
}
