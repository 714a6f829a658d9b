/* Seats the pilots, and starts, pauses and ends their match. */
#include "server.h"

static bool is_flown_by(lum_world *world, lum_entity entity, lum_peer pilot)
{
    const cockpit *inside = lum_entity_read(world, entity, COCKPIT);
    return inside && inside->pilot.id == pilot.id;
}

static uint32_t count_pilots(const match *game)
{
    uint32_t count = 0;
    for (uint32_t seat = 0; seat < SEAT_COUNT; seat++)
        count += game->ships[seat].id != 0;
    return count;
}

static uint32_t count_missing_pilots(lum_world *world, const match *game)
{
    const rules *rule = lum_singleton_read(world, RULES);
    const uint32_t present = count_pilots(game);
    return present < rule->crew ? rule->crew - present : 0;
}

lum_status seat_pilot(lum_world *world, lum_peer pilot, uint32_t *seat)
{
    match *game = lum_singleton_write(world, MATCH);
    for (*seat = 0; *seat < SEAT_COUNT; ++*seat) {
        if (game->ships[*seat].id)
            continue;
        game->ships[*seat] = LUM_SPAWN(world, { BODY, &(body){ KIND_SHIP, *seat } },
                                       { COCKPIT, &(cockpit){ .pilot = pilot } }, { LUM_REPLICATED, NULL });
        return launch_ship(world, game->ships[*seat], *seat);
    }
    return lum_fail(LUM_ERROR_LIMIT, "all %d seats are taken", SEAT_COUNT);
}

lum_status unseat_pilot(lum_world *world, lum_peer pilot)
{
    match *game = lum_singleton_write(world, MATCH);
    for (uint32_t seat = 0; seat < SEAT_COUNT; seat++) {
        const lum_entity entity = game->ships[seat];
        if (is_flown_by(world, entity, pilot)) {
            game->ships[seat] = (lum_entity){ 0 };
            return lum_entity_destroy(world, entity);
        }
    }
    return LUM_OK;
}

/* A client may send any numbers, so they are brought into range here. */
lum_status take_helm(lum_world *world, lum_peer pilot, const helm *wanted)
{
    const match *game = lum_singleton_read(world, MATCH);
    for (uint32_t seat = 0; seat < SEAT_COUNT; seat++) {
        if (!is_flown_by(world, game->ships[seat], pilot))
            continue;
        cockpit *inside = lum_entity_write(world, game->ships[seat], COCKPIT);
        inside->helm = *wanted;
        inside->helm.thrust = lum_vec3_limit(lum_vec3_make(wanted->thrust.x, wanted->thrust.y, 0), 1);
        inside->helm.aim = lum_vec3_normalize(lum_vec3_make(wanted->aim.x, wanted->aim.y, 0));
    }
    return LUM_OK;
}

static lum_status start_match(lum_world *world, match *game)
{
    if (game->phase == PHASE_PLAYING || count_missing_pilots(world, game) > 0)
        return LUM_OK;
    const rules *rule = lum_singleton_read(world, RULES);
    game->phase = PHASE_PLAYING;
    game->goal = rule->goal;
    game->lives = rule->lives;
    game->kills = game->score = game->streak = 0;

    lum_status status = LUM_OK;
    for (uint32_t seat = 0; status == LUM_OK && seat < SEAT_COUNT; seat++)
        if (game->ships[seat].id)
            status = launch_ship(world, game->ships[seat], seat);
    return status;
}

lum_status take_request(lum_world *world, request wanted)
{
    match *game = lum_singleton_write(world, MATCH);
    switch (wanted) {
    case REQUEST_START:
        return start_match(world, game);
    case REQUEST_PAUSE:
    case REQUEST_RESUME:
        game->is_paused = wanted == REQUEST_PAUSE && game->phase == PHASE_PLAYING;
        return LUM_OK;
    }
    return lum_fail(LUM_ERROR_INVALID, "there is no request %u", (unsigned)wanted);
}

static lum_status keep_time(lum_batch *batch)
{
    match *game = lum_singleton_write(batch->world, MATCH);
    game->clock = batch->time;
    return LUM_OK;
}

static lum_status judge(lum_batch *batch)
{
    match *game = lum_singleton_write(batch->world, MATCH);
    const rules *rule = lum_singleton_read(batch->world, RULES);
    if (game->phase == PHASE_PLAYING)
        game->goal = rule->goal; /* which an operator may change meanwhile */
    game->missing_pilots = count_missing_pilots(batch->world, game);
    if (count_pilots(game) == 0)
        game->phase = PHASE_TITLE;
    else if (game->phase == PHASE_PLAYING && game->kills >= game->goal)
        game->phase = PHASE_WON;
    else if (game->phase == PHASE_PLAYING && game->lives == 0)
        game->phase = PHASE_LOST;
    if (game->phase != PHASE_PLAYING)
        game->is_paused = false;
    return LUM_OK;
}

void declare_referee(lum_world *world)
{
    lum_system_add(world,
                   LUM_SYSTEM(.name = "keep time", .run = keep_time, .stage = LUM_STAGE_PHYSICS, .writes = { MATCH }));
    lum_system_add(world, LUM_SYSTEM(.name = "judge", .run = judge, .stage = LUM_STAGE_AI, .reads = { RULES },
                                     .writes = { MATCH }));
}
