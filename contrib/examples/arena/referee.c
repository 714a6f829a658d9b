/* Seats the pilots, and starts, pauses and ends their match. */
#include "server.h"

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
    if (wanted == REQUEST_PAUSE || wanted == REQUEST_RESUME)
        game->is_paused = wanted == REQUEST_PAUSE && game->phase == PHASE_PLAYING;
    return wanted == REQUEST_START ? start_match(world, game) : LUM_OK;
}

/* Every client has all the ships, for their scores. */
static lum_status seat_pilot(lum_world *world, match *game, uint32_t seat)
{
    game->ships[seat] =
        LUM_SPAWN(world, { BODY, &(body){ KIND_SHIP, seat } }, { LUM_OWNER, &(lum_owner){ .player = seat } },
                  { LUM_PRESENCE, &(lum_presence){ .layers = LAYER_OF(KIND_SHIP) } },
                  { LUM_INTEREST, &(lum_interest){ .flags = LUM_INTEREST_EVERYWHERE } }, { LUM_REPLICATED, NULL });
    return launch_ship(world, game->ships[seat], seat);
}

static lum_status attend_pilots(lum_batch *batch)
{
    match *game = lum_singleton_write(batch->world, MATCH);
    size_t count;
    const lum_player_event *events = lum_batch_events(batch, LUM_PLAYER_EVENT, &count);
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < count; i++) {
        lum_entity_destroy(batch->world, game->ships[events[i].player]);
        game->ships[events[i].player] = (lum_entity){ 0 };
        if (events[i].kind == LUM_PLAYER_JOINED)
            status = seat_pilot(batch->world, game, events[i].player);
    }
    for (uint32_t seat = 0; status == LUM_OK && seat < SEAT_COUNT; seat++) {
        const helm *wanted = lum_player_input(batch->engine, seat);
        status = wanted ? take_request(batch->world, wanted->asks) : LUM_OK;
    }
    return status;
}

static lum_status judge(lum_batch *batch)
{
    match *game = lum_singleton_write(batch->world, MATCH);
    const rules *rule = lum_singleton_read(batch->world, RULES);
    if (game->phase == PHASE_PLAYING)
        game->goal = rule->goal; /* which an operator may change meanwhile */
    game->clock = batch->time;
    game->missing_pilots = count_missing_pilots(batch->world, game);
    if (count_pilots(game) == 0)
        game->phase = PHASE_TITLE;
    else if (game->phase == PHASE_PLAYING && game->kills >= game->goal)
        game->phase = PHASE_WON;
    else if (game->phase == PHASE_PLAYING && game->lives == 0)
        game->phase = PHASE_LOST;
    if (game->phase != PHASE_PLAYING)
        game->is_paused = false;
    return lum_world_set_time_scale(batch->world, game->is_paused ? 0 : 1);
}

/* Between matches the camera shows the whole field. */
static lum_status set_interest(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    lum_owner *owners = lum_batch_write(batch, LUM_OWNER);
    for (size_t i = 0; i < batch->count; i++)
        owners[i].radius = game->phase == PHASE_PLAYING ? 0 : 3 * FIELD_RADIUS;
    return LUM_OK;
}

void declare_referee(lum_world *world)
{
    lum_system_add(world, LUM_SYSTEM(.name = "attend pilots", .run = attend_pilots, .stage = LUM_STAGE_PHYSICS,
                                     .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { LUM_PLAYER_EVENT }));
    lum_system_add(world, LUM_SYSTEM(.name = "judge", .run = judge, .stage = LUM_STAGE_AI, .reads = { RULES },
                                     .writes = { MATCH }));
    lum_system_add(world, LUM_SYSTEM(.name = "set interest", .run = set_interest, .stage = LUM_STAGE_AI,
                                     .reads = { MATCH }, .writes = { LUM_OWNER }));
}
