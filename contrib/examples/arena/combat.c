/* Finds what has hit what, in parallel, and then settles the hits in order, so that no drone dies twice. */
#include "server.h"

enum {
    MAX_VICTIMS = 128, /* of one blast in one tick; the rest fall in the next */
    KILLS_A_NOVA = 900,
};

static const float shot_radius = 15, ship_radius = 17, crash_shield_seconds = 2.5f;

typedef struct hit {
    lum_entity victim;
    uint32_t seat;
} hit;

static lum_component HIT;

void set_off_blast(lum_world *world, body_kind kind, uint32_t seat, lum_vec3 position)
{
    const match *game = lum_singleton_read(world, MATCH);
    LUM_SPAWN(world, { BODY, &(body){ kind, seat } }, { FLIGHT, &(flight){ game->clock, .position = position } },
              { LUM_LIFETIME, &(lum_lifetime){ .seconds = BLAST_SECONDS } }, { LUM_REPLICATED, NULL });
}

static size_t find_enemies(lum_world *world, lum_vec3 center, float radius, lum_neighbor *found, size_t capacity)
{
    size_t count = 0;
    lum_space_find_nearest(lum_world_space(world),
                           LUM_IN_RADIUS(.center = center, .radius = radius, .layers = ENEMY_LAYERS), found, capacity,
                           &count);
    return count;
}

/* A shot ends at its first victim, and a blast takes all that it reaches. */
static lum_status strike_drones(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const body *bodies = lum_batch_read(batch, BODY);
    const flight *flights = lum_batch_read(batch, FLIGHT);
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count && !game->is_paused; i++) {
        const bool is_shot = bodies[i].kind == KIND_SHOT;
        const float age = (float)(game->clock - flights[i].since);
        const float radius = is_shot ? shot_radius : blast_radius(bodies[i].kind, age);
        lum_neighbor victims[MAX_VICTIMS];
        const size_t count = find_enemies(batch->world, places[i].position, radius, victims, is_shot ? 1 : MAX_VICTIMS);
        for (size_t j = 0; j < count; j++)
            lum_world_emit(batch->world, HIT, &(hit){ victims[j].entity, bodies[i].group });
        if (is_shot && count > 0)
            lum_entity_destroy(batch->world, batch->entities[i]);
    }
    return LUM_OK;
}

static lum_status crash_ships(lum_batch *batch)
{
    match *game = lum_singleton_write(batch->world, MATCH);
    const body *bodies = lum_batch_read(batch, BODY);
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    ship *ships = lum_batch_write(batch, SHIP);
    for (size_t i = 0; i < batch->count; i++) {
        const bool is_exposed = game->phase == PHASE_PLAYING && !game->is_paused && ships[i].shield == 0;
        lum_neighbor enemy;
        if (!is_exposed || game->lives == 0 || !find_enemies(batch->world, places[i].position, ship_radius, &enemy, 1))
            continue;
        game->lives--;
        game->streak = 0;
        ships[i].shield = crash_shield_seconds;
        set_off_blast(batch->world, KIND_CRASH, bodies[i].group, places[i].position);
    }
    return LUM_OK;
}

static void reward(lum_world *world, match *game, uint32_t seat, body_kind victim)
{
    const uint32_t points = (victim == KIND_DRONE ? 10 : 50) * match_multiplier(game);
    game->kills++;
    game->streak++;
    game->score += points;

    ship *victor = lum_entity_write(world, game->ships[seat], SHIP);
    if (victor) {
        victor->score += points;
        victor->charge = lum_min(victor->charge + 1.0f / KILLS_A_NOVA, 1);
    }
}

static lum_status settle_hits(lum_batch *batch)
{
    match *game = lum_singleton_write(batch->world, MATCH);
    size_t count;
    const hit *hits = lum_batch_events(batch, HIT, &count);
    for (size_t i = 0; i < count; i++) {
        body *victim = lum_entity_write(batch->world, hits[i].victim, BODY);
        flight *course = lum_entity_write(batch->world, hits[i].victim, FLIGHT);
        const body_kind kind = victim->kind;
        if (kind == KIND_WRECK)
            continue;
        victim->kind = KIND_WRECK;
        *course = (flight){ game->clock, .position = flight_at(course, game->clock).position };
        if (game->phase == PHASE_PLAYING && game->kills < game->goal)
            reward(batch->world, game, hits[i].seat, kind);
        if (kind == KIND_MINE)
            set_off_blast(batch->world, KIND_BLAST, hits[i].seat, course->position);
    }
    return LUM_OK;
}

void declare_combat(lum_world *world)
{
    HIT = LUM_EVENT_TYPE(world, hit, LUM_FIELD(hit, victim), LUM_FIELD(hit, seat));
    lum_system_add(world, LUM_SYSTEM(.name = "strike drones", .run = strike_drones, .with = { LUM_LIFETIME },
                                     .reads = { MATCH, LUM_SPACE, BODY, FLIGHT, LUM_TRANSFORM }, .writes = { HIT }));
    lum_system_add(world, LUM_SYSTEM(.name = "crash ships", .run = crash_ships,
                                     .reads = { LUM_SPACE, BODY, LUM_TRANSFORM }, .writes = { MATCH, SHIP }));
    lum_system_add(world, LUM_SYSTEM(.name = "settle hits", .run = settle_hits, .flags = LUM_SYSTEM_MAIN_THREAD,
                                     .reads = { HIT }));
}
