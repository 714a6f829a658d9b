/* Finds what has hit what, in parallel, and then settles the hits in order, so that no drone dies twice. */
#include "server.h"

enum {
    MAX_VICTIMS = 128, /* of one blast in one tick; the rest fall in the next */
    KILLS_A_NOVA = 900,
};

static const float ship_radius = 17, crash_shield_seconds = 2.5f;

typedef struct hit {
    lum_entity victim;
    uint32_t seat;
} hit;

static lum_component HIT;

static void set_off_blast(lum_world *world, body_kind kind, uint32_t seat, lum_vec3 position)
{
    const lum_transform place = lum_transform_at(position);
    LUM_SPAWN(world, { BODY, &(body){ kind, seat } }, { LUM_TRANSFORM, &place },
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

/* The rays meet the drones where this pilot saw them. */
static void fire(lum_batch *batch, const match *game, uint32_t seat, lum_vec3 from, lum_vec3 aim)
{
    for (int barrel = 0; barrel < barrel_count(game); barrel++) {
        const lum_vec3 to = lum_vec3_add(from, polar(barrel_angle(game, aim, barrel), GUN_RANGE));
        lum_hit first = { 0 };
        lum_physics_cast(batch->engine, LUM_CAST(.from = from, .to = to, .rewind = lum_player_lag(batch->engine, seat)),
                         &first);
        if (first.entity.id)
            lum_world_emit(batch->world, HIT, &(hit){ first.entity, seat });
    }
}

static lum_status use_weapons(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const lum_owner *owners = lum_batch_read(batch, LUM_OWNER);
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    ship *ships = lum_batch_write(batch, SHIP);
    for (size_t i = 0; i < batch->count && game->phase == PHASE_PLAYING && !game->is_paused; i++) {
        const helm *wanted = lum_player_input(batch->engine, owners[i].player);
        if (ships[i].reload == RELOAD_SECONDS)
            fire(batch, game, owners[i].player, places[i].position, ships[i].aim);
        if (wanted && wanted->wants_nova && ships[i].charge >= 1) {
            ships[i].charge = 0;
            set_off_blast(batch->world, KIND_NOVA, owners[i].player, places[i].position);
        }
    }
    return LUM_OK;
}

static lum_status spread_blasts(lum_batch *batch)
{
    const body *bodies = lum_batch_read(batch, BODY);
    const lum_lifetime *lifetimes = lum_batch_read(batch, LUM_LIFETIME);
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count && batch->dt > 0; i++) {
        const float radius = blast_radius(bodies[i].kind, BLAST_SECONDS - (float)lifetimes[i].seconds);
        lum_neighbor victims[MAX_VICTIMS];
        const size_t count = find_enemies(batch->world, places[i].position, radius, victims, MAX_VICTIMS);
        for (size_t j = 0; j < count; j++)
            lum_world_emit(batch->world, HIT, &(hit){ victims[j].entity, bodies[i].group });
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
        const body_kind kind = ((const body *)lum_entity_read(batch->world, hits[i].victim, BODY))->kind;
        const lum_transform place =
            *(const lum_transform *)lum_entity_read(batch->world, hits[i].victim, LUM_TRANSFORM);
        if (kind == KIND_WRECK)
            continue;
        wreck_drone(batch->world, hits[i].victim);
        if (game->phase == PHASE_PLAYING && game->kills < game->goal)
            reward(batch->world, game, hits[i].seat, kind);
        if (kind == KIND_MINE)
            set_off_blast(batch->world, KIND_BLAST, hits[i].seat, place.position);
    }
    return LUM_OK;
}

void declare_combat(lum_world *world)
{
    HIT = LUM_EVENT_TYPE(world, hit, LUM_FIELD(hit, victim), LUM_FIELD(hit, seat));
    lum_system_add(world,
                   LUM_SYSTEM(.name = "use weapons", .run = use_weapons,
                              .reads = { MATCH, LUM_PHYSICS, LUM_OWNER, LUM_TRANSFORM }, .writes = { SHIP, HIT }));
    lum_system_add(world, LUM_SYSTEM(.name = "spread blasts", .run = spread_blasts,
                                     .reads = { LUM_SPACE, BODY, LUM_LIFETIME, LUM_TRANSFORM }, .writes = { HIT }));
    lum_system_add(world, LUM_SYSTEM(.name = "crash ships", .run = crash_ships,
                                     .reads = { LUM_SPACE, BODY, LUM_TRANSFORM }, .writes = { MATCH, SHIP }));
    lum_system_add(world, LUM_SYSTEM(.name = "settle hits", .run = settle_hits, .flags = LUM_SYSTEM_MAIN_THREAD,
                                     .reads = { HIT }));
}
