/* A match for the tests of real peers. Each player adds its input to a sum, and the environment makes one peer differ
 * or misbehave. Its arguments are: host or join, an address, and the number of its local players. */
#include <lumina.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct move {
    uint8_t step;
} move;

typedef struct tally {
    uint64_t sum, comings, bonus, ready_tick;
#ifdef WIDER
    uint64_t spare;
#endif
} tally;

typedef struct view {
    uint32_t zoom;
} view;

static lum_component MOVE, TALLY, VIEW, BALLAST;

static uint64_t number_in(const char *variable)
{
    return getenv(variable) ? strtoull(getenv(variable), NULL, 10) : 0;
}

static lum_status sample(lum_engine *engine, uint32_t local, uint32_t player, void *input)
{
    static uint8_t count;
    (void)engine, (void)local, (void)player;
    ((move *)input)->step = ++count;
    return LUM_OK;
}

static void note_players(lum_batch *batch, tally *own)
{
    size_t count;
    const lum_player_event *events = lum_batch_events(batch, LUM_PLAYER_EVENT, &count);
    for (size_t i = 0; i < count; i++)
        own->comings = own->comings * 1000003 + batch->tick * 16 + events[i].player * 2 + events[i].kind;
}

static lum_status add(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    tally *own = lum_singleton_write(batch->world, TALLY);
    note_players(batch, own);
    for (uint32_t player = 0; player < LUM_MAX_PLAYERS; player++) {
        const move *now = lum_player_input(engine, player), *before = lum_player_previous_input(engine, player);
        own->sum = own->sum * 31 + (now ? now->step : 0);

        /* No real input repeats, so this is a guess. */
        if (now && now->step == before->step && now->step && number_in("CRASH_ON_GUESS") && batch->tick > 100)
            abort();
    }
    own->bonus += batch->tick == number_in("WRONG_TICK");
    /* It goes on asking, since an asset that has been collected is nothing that a late joiner must have. */
    if (batch->tick >= 30 && number_in("WANTS_ASSET") &&
        lum_asset_bytes(engine, lum_asset_load_with(engine, "level", LUM_ASSET_RAW)) && !own->ready_tick)
        own->ready_tick = batch->tick;
    if (batch->tick == number_in("SAVE_TICK"))
        lum_engine_save(engine, "slot");
    if (batch->tick == number_in("QUIT_TICK"))
        lum_engine_quit(engine, 0);
    return LUM_OK;
}

static lum_status idle(lum_batch *batch)
{
    (void)batch;
    return LUM_OK;
}

static lum_status follow_match(lum_batch *batch)
{
    lum_match_info info = { .size = sizeof info };
    const lum_status status = lum_match_get_info(batch->engine, &info);
    if (info.ended_by && !number_in("PLAYS_ON")) {
        printf("ended: %s\n", lum_peer_event_text(info.ended_by));
        lum_engine_quit(batch->engine, 3);
    }
    return status;
}

static lum_status show(lum_console_call *call)
{
    lum_world *world = lum_engine_world(call->engine);
    const tally *own = lum_singleton_read(world, TALLY);
    lum_match_info info = { .size = sizeof info };
    unsigned present = 0;
    for (uint32_t player = 0; player < LUM_MAX_PLAYERS; player++)
        present |= (unsigned)!!lum_player_input(call->engine, player) << player;
    const lum_status status = lum_match_get_info(call->engine, &info);
    lum_console_print(call, "state: %d", info.state);
    lum_console_print(call, "local: %" PRIu32, info.local_players);
    lum_console_print(call, "present: %u", present);
    lum_console_print(call, "rollbacks: %" PRIu64, info.rollbacks);
    lum_console_print(call, "bonus: %" PRIu64, own->bonus);
    lum_console_print(call, "ready: %" PRIu64, own->ready_tick);
    lum_console_print(call, "zoom: %" PRIu32, ((const view *)lum_singleton_read(lum_world_local(world), VIEW))->zoom);
    return status;
}

static lum_status give(lum_console_call *call)
{
    ((tally *)lum_singleton_write(lum_engine_world(call->engine), TALLY))->bonus += 5;
    return LUM_OK;
}

static lum_status load(lum_console_call *call)
{
    return lum_engine_load(call->engine, call->words[0]);
}

static lum_status join(lum_console_call *call)
{
    return call->count ? lum_net_connect(call->engine, call->words[0]) : lum_net_close(call->engine);
}

static void add_commands(lum_engine *engine)
{
    const uint32_t flags = LUM_CONSOLE_READ_ONLY;
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "show", .run = show, .flags = flags));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "give", .run = give));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "load", .usage = "SLOT", .run = load, .flags = flags));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "join", .usage = "[ADDRESS]", .run = join, .flags = flags));
}

static lum_status declare(lum_engine *engine)
{
    typedef struct word {
        uint64_t bits;
    } word;
    lum_world *world = lum_engine_world(engine);
    const char *address = lum_engine_argument(engine, 1), *count = lum_engine_argument(engine, 2);
    MOVE = LUM_EVENT_TYPE(world, move, LUM_FIELD(move, step));
#ifdef WIDER
    TALLY = LUM_SINGLETON(world, tally, LUM_FIELD(tally, sum), LUM_FIELD(tally, comings), LUM_FIELD(tally, bonus),
                          LUM_FIELD(tally, ready_tick), LUM_FIELD(tally, spare));
#else
    TALLY = LUM_SINGLETON(world, tally, LUM_FIELD(tally, sum), LUM_FIELD(tally, comings), LUM_FIELD(tally, bonus),
                          LUM_FIELD(tally, ready_tick));
#endif
    BALLAST = LUM_BUFFER_TYPE(world, word, LUM_FIELD(word, bits));
    VIEW = LUM_SINGLETON(lum_world_local(world), view, LUM_FIELD(view, zoom));
    add_commands(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "add", .run = add, .reads = { LUM_PLAYER_EVENT }, .writes = { TALLY }));
    if (number_in("EXTRA_SYSTEM"))
        lum_system_add(world, LUM_SYSTEM(.name = "extra", .run = idle));
    lum_system_add(world, LUM_SYSTEM(.name = "follow", .run = follow_match, .stage = LUM_STAGE_RENDER,
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_match_declare(engine,
                      LUM_MATCH(.input = MOVE, .sample = sample, .min_players = (uint32_t)number_in("MIN_PLAYERS"),
                                .max_players = 4, .version = getenv("VERSION")));
    lum_match_set_local_players(engine, count ? (uint32_t)(*count - '0') : 1);
    return !address                                 ? LUM_OK
           : *lum_engine_argument(engine, 0) == 'h' ? lum_net_listen(engine, LUM_LISTEN(.address = address))
                                                    : lum_net_connect(engine, address);
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ((view *)lum_singleton_write(lum_world_local(world), VIEW))->zoom = (uint32_t)number_in("ZOOM");
    return lum_buffer_create(world, BALLAST, number_in("BALLAST_MIB") << 17, (lum_entity){ 0 }).id ? LUM_OK
                                                                                                   : lum_error_status();
}

LUM_MODULE(.name = "tally", .declare = declare, .start = start);
