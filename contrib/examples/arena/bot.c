/* A pilot that plays one match by itself, prints the result and quits. It knows only what a client does. */
#include "client.h"
#include "network.h"

#include <stdio.h>

enum {
    MAX_NOTICED = 12,
};

static const float wary_distance = 230, panic_distance = 70;

static size_t notice(lum_world *world, lum_vec3 here, uint32_t layers, lum_neighbor *found, size_t capacity)
{
    size_t count = 0;
    lum_space_find_nearest(lum_world_space(world), LUM_ANYWHERE(.center = here, .layers = layers), found, capacity,
                           &count);
    return count;
}

/* A mine is worth most, but only while there is time for it. */
static lum_neighbor choose_target(lum_world *world, lum_vec3 here, lum_neighbor nearest)
{
    lum_neighbor mine;
    const bool is_pressed = nearest.distance < wary_distance * (nearest.layers == LAYER_OF(KIND_HUNTER) ? 1 : 0.5f);
    return !is_pressed && notice(world, here, LAYER_OF(KIND_MINE), &mine, 1) ? mine : nearest;
}

/* It closes in on its target, backs and sidesteps away from enemies that are close, and shuns the rim. */
static lum_vec3 choose_thrust(lum_vec3 here, lum_vec3 target, const lum_neighbor *enemies, size_t count)
{
    lum_vec3 thrust = lum_vec3_scale(direction_to(here, target), 0.8f);
    for (size_t i = 0; i < count; i++) {
        const float fear = lum_max(1 - enemies[i].distance / wary_distance, 0);
        thrust = lum_vec3_add(thrust, polar(angle_of(direction_to(enemies[i].position, here)) + 0.5f, 3 * fear * fear));
    }
    return lum_vec3_add_scaled(thrust, here, -lum_pow(lum_vec3_length(here) / FIELD_RADIUS, 4) / 400);
}

static helm choose_helm(lum_world *world, const match *game, lum_vec3 here)
{
    lum_neighbor enemies[MAX_NOTICED];
    const size_t count = notice(world, here, ENEMY_LAYERS, enemies, MAX_NOTICED);
    if (count == 0)
        return (helm){ 0 };
    const lum_neighbor target = choose_target(world, here, enemies[0]);
    const flight ahead =
        flight_at(lum_entity_read(world, target.entity, FLIGHT), game->clock + target.distance / SHOT_SPEED);
    return (helm){
        .thrust = choose_thrust(here, target.position, enemies, count),
        .aim = direction_to(here, ahead.position),
        .fires = true,
        .wants_nova = enemies[0].distance < panic_distance,
    };
}

static void report(lum_engine *engine, const match *game, const ship *own)
{
    printf("%s kills %u lives %u score %u own %u\n", match_phase_name(game), game->kills, game->lives, game->score,
           own->score);
    lum_engine_quit(engine, 0);
}

static lum_status play(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const player *me = lum_singleton_read(batch->world, PLAYER);
    const ship *own = lum_entity_read(batch->world, player_ship(batch->world), SHIP);
    const lum_transform *place = lum_entity_read(batch->world, player_ship(batch->world), LUM_TRANSFORM);

    if (me->connection != LUM_PEER_CONNECTED)
        lum_engine_quit(batch->engine, 1);
    if (!own || !place)
        return LUM_OK;
    if (game->phase == PHASE_PLAYING) {
        const helm wanted = choose_helm(batch->world, game, place->position);
        return send_helm(batch->engine, &wanted);
    }
    if (!own->has_played)
        return send_request(batch->engine, REQUEST_START);
    report(batch->engine, game, own);
    return LUM_OK;
}

void declare_bot(lum_world *world)
{
    lum_system_add(world,
                   LUM_SYSTEM(.name = "play", .run = play, .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { LUM_SPACE }));
}
