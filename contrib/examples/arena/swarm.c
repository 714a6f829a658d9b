/* Steers the drones. Each shoal is a river that winds round the field, and each drone has a place in one to swim after.
 * A drone sets its course a few times a second. */
#include "server.h"

enum {
    DRONES_A_MINE = 41,
};

static const float course_seconds = 0.4f, wreck_seconds = 4, wave_seconds = 5;
static const float swim_speed = 240, hunt_speed = 180, shy_distance = 190;

typedef struct drone {
    float lag;  /* seconds behind the head of its shoal */
    float side; /* from the middle of the river, from -1 to 1 */
    body_kind born_as;
    float wait; /* seconds until its next course, or until a wreck comes back */
    lum_vec3 velocity, acceleration;
} drone;

static lum_component DRONE;
static const lum_collider hull = { .shape = { .kind = LUM_SHAPE_SPHERE, .radius = 15 } };

static lum_vec3 place_in_shoal(const drone *self, uint32_t shoal, double clock)
{
    const double time = clock - self->lag, phase = 2.4 * shoal;
    const double pace = (shoal % 2 ? 1 : -1) * (0.11 + 0.004 * shoal);
    const float width = 12 + 42 * lum_sin(self->lag / 2.2f);
    const float radius =
        770 + 290 * (float)lum_sin_double(time * 0.21 + phase * 1.7) + 45 * (float)lum_sin_double(time * 0.9 + phase);
    return polar((float)fmod(time * pace + phase, FULL_TURN), radius + width * self->side);
}

/* The swarm sends its hunters in waves, from one shoal after another, and more of them as the match goes on. */
static float chance_to_hunt(const match *game, float fury, uint32_t shoal)
{
    const bool has_its_turn = (uint64_t)(game->clock / wave_seconds) % SHOAL_COUNT == shoal;
    return fury * (1 + 3 * match_progress(game)) * (has_its_turn ? 0.016f : 0.0002f);
}

static lum_vec3 hunting_velocity(const drone *self, lum_vec3 here, const lum_neighbor *prey, float fury)
{
    const float flank = self->side * lum_min(prey->distance / 500, 0.8f);
    return polar(angle_of(lum_vec3_subtract(prey->position, here)) + flank, hunt_speed + 12 * (fury + self->lag));
}

static lum_vec3 swimming_velocity(lum_vec3 here, lum_vec3 place, const lum_neighbor *threat)
{
    const lum_vec3 velocity = lum_vec3_limit(lum_vec3_subtract(place, here), swim_speed);
    if (!threat || threat->distance > shy_distance)
        return velocity;
    return lum_vec3_add_scaled(velocity, direction_to(threat->position, here), 2 * (shy_distance - threat->distance));
}

static void set_course(lum_batch *batch, lum_entity entity, drone *self, body *shape, lum_vec3 here)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const rules *rule = lum_singleton_read(batch->world, RULES);
    lum_neighbor nearest = { 0 };
    size_t ship_count = 0;
    if (game->phase == PHASE_PLAYING)
        lum_space_find_nearest(lum_world_space(batch->world),
                               LUM_ANYWHERE(.center = here, .layers = LAYER_OF(KIND_SHIP)), &nearest, 1, &ship_count);

    lum_random random = lum_batch_random(batch, entity);
    if (ship_count == 0)
        shape->kind = self->born_as;
    else if (shape->kind == KIND_DRONE && lum_random_float(&random) < chance_to_hunt(game, rule->fury, shape->group))
        shape->kind = KIND_HUNTER;

    const lum_vec3 wanted = shape->kind == KIND_HUNTER
                                ? hunting_velocity(self, here, &nearest, rule->fury)
                                : swimming_velocity(here, place_in_shoal(self, shape->group, batch->time + 1),
                                                    ship_count ? &nearest : NULL);
    self->acceleration = lum_vec3_scale(lum_vec3_subtract(wanted, self->velocity), 0.8f / course_seconds);
    self->wait += course_seconds;
}

void wreck_drone(lum_world *world, lum_entity entity)
{
    drone *self = lum_entity_write(world, entity, DRONE);
    self->wait = wreck_seconds + self->lag / 4;
    ((body *)lum_entity_write(world, entity, BODY))->kind = KIND_WRECK;
    lum_entity_remove(world, entity, LUM_COLLIDER);
}

/* It flies in from beyond the rim. */
static void revive(lum_batch *batch, lum_entity entity, drone *self, body *shape, lum_transform *place)
{
    const float angle = angle_of(place_in_shoal(self, shape->group, batch->time + 3));
    shape->kind = self->born_as;
    self->velocity = polar(angle, -swim_speed);
    place->position = polar(angle, 1.35f * FIELD_RADIUS);
    lum_entity_set(batch->world, entity, LUM_COLLIDER, &hull);
}

static lum_status steer_drones(lum_batch *batch)
{
    drone *drones = lum_batch_write(batch, DRONE);
    body *bodies = lum_batch_write(batch, BODY);
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    lum_presence *presences = lum_batch_write(batch, LUM_PRESENCE);
    for (size_t i = 0; i < batch->count; i++) {
        drone *self = &drones[i];
        self->wait -= batch->dt;
        if (self->wait <= 0 && bodies[i].kind == KIND_WRECK)
            revive(batch, batch->entities[i], self, &bodies[i], &places[i]);
        if (self->wait <= 0)
            set_course(batch, batch->entities[i], self, &bodies[i], places[i].position);
        presences[i].layers = LAYER_OF(bodies[i].kind);
        if (bodies[i].kind == KIND_WRECK)
            continue;
        self->velocity = lum_vec3_add_scaled(self->velocity, self->acceleration, batch->dt);
        places[i].position = lum_vec3_add_scaled(places[i].position, self->velocity, batch->dt);
        places[i].rotation = pointing(self->velocity);
    }
    return LUM_OK;
}

void declare_swarm(lum_world *world)
{
    DRONE = LUM_COMPONENT(world, drone, LUM_FIELD(drone, lag), LUM_FIELD(drone, side), LUM_FIELD(drone, born_as),
                          LUM_FIELD(drone, wait), LUM_FIELD(drone, velocity), LUM_FIELD(drone, acceleration));
    lum_system_add(world, LUM_SYSTEM(.name = "steer drones", .run = steer_drones, .stage = LUM_STAGE_PHYSICS,
                                     .reads = { MATCH, RULES, LUM_SPACE },
                                     .writes = { DRONE, BODY, LUM_TRANSFORM, LUM_PRESENCE }));
}

/* Their first courses are of different lengths, so that each tick steers its share of them. */
lum_status start_swarm(lum_world *world)
{
    lum_random random = lum_world_random(world, 0);
    for (uint32_t i = 0; i < DRONE_COUNT; i++) {
        drone self = { .born_as = i % DRONES_A_MINE ? KIND_DRONE : KIND_MINE };
        self.lag = lum_random_between(&random, 0, 6.5f);
        self.side = lum_random_between(&random, -1, 1);
        self.wait = lum_random_between(&random, 0, course_seconds);
        const body shape = { self.born_as, i % SHOAL_COUNT };
        const lum_transform place = lum_transform_at(place_in_shoal(&self, shape.group, 0));
        self.velocity = lum_vec3_subtract(place_in_shoal(&self, shape.group, 1), place.position);
        if (!LUM_SPAWN(world, { DRONE, &self }, { BODY, &shape }, { LUM_TRANSFORM, &place }, { LUM_PRESENCE, NULL },
                       { LUM_COLLIDER, &hull }, { LUM_LAG_COMPENSATED, NULL }, { LUM_REPLICATED, NULL })
                 .id)
            return lum_error_status();
    }
    return LUM_OK;
}
