/* A pilot that plays one match by itself, prints the result and quits. It knows only what a client does. */
#include "client.h"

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

static helm choose_helm(lum_world *world, lum_vec3 here)
{
    lum_neighbor enemies[MAX_NOTICED];
    const size_t count = notice(world, here, ENEMY_LAYERS, enemies, MAX_NOTICED);
    if (count == 0)
        return (helm){ 0 };
    const lum_neighbor target = choose_target(world, here, enemies[0]);
    return (helm){
        .thrust = choose_thrust(here, target.position, enemies, count),
        .aim = direction_to(here, target.position),
        .fires = true,
        .wants_nova = enemies[0].distance < panic_distance,
    };
}

static lum_status sample_bot(lum_engine *engine, uint32_t local, uint32_t player, void *input)
{
    (void)local;
    lum_world *world = lum_engine_world(engine);
    const match *game = lum_singleton_read(world, MATCH);
    const ship *own = lum_entity_read(world, player_ship(engine), SHIP);
    const lum_transform *place = lum_entity_read(world, player_ship(engine), LUM_TRANSFORM);
    if (own && game->phase == PHASE_PLAYING)
        *(helm *)input = choose_helm(world, place->position);
    else if (own && !game->has_played[player])
        *(helm *)input = (helm){ .asks = REQUEST_START };
    return LUM_OK;
}

/* This is a system, since a replay calls no sampler. */
static lum_status report(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const ship *own = lum_entity_read(batch->world, player_ship(batch->engine), SHIP);
    if (connection_state(batch->world) != LUM_PEER_CONNECTED)
        lum_engine_quit(batch->engine, 1);
    if (!own || !game->has_played[lum_player_local(batch->engine)] || game->phase == PHASE_PLAYING)
        return LUM_OK;
    printf("%s kills %u lives %u score %u own %u\n", match_phase_name(game), game->kills, game->lives, game->score,
           own->score);
    lum_engine_quit(batch->engine, 0);
    return LUM_OK;
}

lum_input_sampler *declare_bot(lum_world *world)
{
    lum_system_add(world, LUM_SYSTEM(.name = "report", .run = report, .flags = LUM_SYSTEM_MAIN_THREAD));
    return sample_bot;
}
