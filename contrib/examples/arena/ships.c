/* Flies the ships as their helms say. The server runs this for all of them, and a client for its own. */
#include "state.h"

static const float top_speed = 340, agility = 9, launch_shield_seconds = 2;

lum_status launch_ship(lum_world *world, lum_entity entity, uint32_t seat)
{
    match *game = lum_singleton_write(world, MATCH);
    const lum_vec3 outward = polar(FULL_TURN * (0.25f + (float)seat / SEAT_COUNT), 1);
    const lum_transform place = lum_transform_at(lum_vec3_scale(outward, 70));
    const ship fresh = { .aim = outward, .shield = launch_shield_seconds };
    game->has_played[seat] = game->phase == PHASE_PLAYING;
    const lum_status status = lum_entity_set(world, entity, LUM_TRANSFORM, &place);
    return status == LUM_OK ? lum_entity_set(world, entity, SHIP, &fresh) : status;
}

/* A client may send any numbers, so they are brought into range here. */
static void fly(ship *self, lum_transform *place, const helm *wanted, float dt)
{
    const lum_vec3 thrust = lum_vec3_limit(lum_vec3_make(wanted->thrust.x, wanted->thrust.y, 0), 1);
    const lum_vec3 aim = lum_vec3_normalize(lum_vec3_make(wanted->aim.x, wanted->aim.y, 0));
    self->velocity = lum_vec3_lerp(self->velocity, lum_vec3_scale(thrust, top_speed), 1 - lum_exp(-agility * dt));
    self->aim = lum_vec3_length(aim) > 0 ? aim : self->aim;
    self->shield = lum_max(self->shield - dt, 0);
    self->reload = lum_max(self->reload - dt, 0);
    if (wanted->fires && self->reload == 0) {
        self->reload = RELOAD_SECONDS;
        self->volleys++;
    }
    place->position = lum_vec3_limit(lum_vec3_add_scaled(place->position, self->velocity, dt), FIELD_RADIUS - 25);
    place->rotation = pointing(self->aim);
}

static lum_status fly_ships(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const lum_owner *owners = lum_batch_read(batch, LUM_OWNER);
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    ship *ships = lum_batch_write(batch, SHIP);
    for (size_t i = 0; i < batch->count && !game->is_paused; i++) {
        const helm *wanted = game->phase == PHASE_PLAYING ? lum_player_input(batch->engine, owners[i].player) : NULL;
        fly(&ships[i], &places[i], wanted ? wanted : &(helm){ 0 }, batch->dt);
    }
    return LUM_OK;
}

void declare_ships(lum_world *world)
{
    lum_system_add(world, LUM_SYSTEM(.name = "fly ships", .run = fly_ships, .flags = LUM_SYSTEM_PREDICTED,
                                     .reads = { MATCH, LUM_OWNER }, .writes = { SHIP, LUM_TRANSFORM }));
}
