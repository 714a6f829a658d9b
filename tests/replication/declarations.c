/* What `declare` is refused, and a game with players that has no connection. */
#include "engine/host.h"
#include "log/capture.h"

typedef struct pad {
    bool jumps;
} pad;

typedef struct mover {
    float speed;
    int32_t gear;
} mover;

static lum_component PAD, MOVER;
static int flaw;

static lum_status sample(lum_engine *own, uint32_t local, uint32_t player, void *input)
{
    REQUIRE(local == 0 && player == 0);
    ((pad *)input)->jumps = lum_control_down(own, LUM_KEY_SPACE);
    return LUM_OK;
}

static lum_status idle(lum_batch *batch)
{
    (void)batch;
    return LUM_OK;
}

static const char *const causes[] = {
    "cannot replicate mover.sped: there is no such field",
    "cannot replicate mover.gear: it does not hold floats",
    "its .precision is neither",
    "is no lum_quat",
    "an event is a message",
    "the .budget is 5 bytes a second",
    "the .update_rate is 1000",
    "players need an .input",
    "system \"move\" is predicted, but writes mover, which is not a replicated component",
    "neither the server's nor of the main thread",
    "must name a component",
    "in a match only inputs travel",
    "lum_interest stays on the server",
    "writes mover_total, which is a singleton",
};

static lum_status declare_wrongly(lum_engine *own)
{
    lum_world *world = lum_engine_world(own);
    PAD = LUM_EVENT_TYPE(world, pad, LUM_FIELD(pad, jumps));
    MOVER = LUM_COMPONENT(world, mover, LUM_FIELD(mover, speed), LUM_FIELD(mover, gear));
    if (flaw <= 3)
        lum_net_replicate_field(own, LUM_REPLICATED_FIELD(.type = MOVER,
                                                          .field = flaw == 0   ? "sped"
                                                                   : flaw == 1 ? "gear"
                                                                               : "speed",
                                                          .precision = flaw == 2 ? -1 : 0.1,
                                                          .interpolation = flaw == 3 ? LUM_INTERPOLATE_ROTATION : 0));
    if (flaw == 4)
        lum_net_replicate(own, PAD);
    lum_replication_declare(own, LUM_REPLICATION(.input = flaw == 7 ? MOVER : PAD, .sample = sample,
                                                 .budget = flaw == 5 ? 5 : 0, .update_rate = flaw == 6 ? 1000 : 0));
    if (flaw == 8 || flaw == 9)
        lum_system_add(world, LUM_SYSTEM(.name = "move", .run = idle, .writes = { MOVER },
                                         .flags = LUM_SYSTEM_PREDICTED | (flaw == 9 ? LUM_SYSTEM_MAIN_THREAD : 0)));
    if (flaw == 10)
        lum_system_add(world, LUM_SYSTEM(.name = "move", .run = idle, .flags = LUM_SYSTEM_PREDICTED));
    if (flaw == 12)
        lum_net_replicate(own, LUM_INTEREST);
    if (flaw == 13) {
        typedef mover mover_total;
        const lum_component total =
            LUM_SINGLETON(world, mover_total, LUM_FIELD(mover_total, speed), LUM_FIELD(mover_total, gear));
        lum_net_replicate(own, total);
        lum_system_add(world, LUM_SYSTEM(.name = "move", .run = idle, .reads = { MOVER }, .writes = { total },
                                         .flags = LUM_SYSTEM_PREDICTED));
    }
    return flaw == 11 ? lum_match_declare(own, LUM_MATCH(.input = PAD, .sample = sample)) : LUM_OK;
}

TEST_EACH(wrong_declaration_stops_the_game_and_names_the_cause, LUM_COUNT_OF(causes))
{
    flaw = _i;
    capture_start();
    REQUIRE(run_module(MODULE(.declare = declare_wrongly), "--ticks 1") != 0);
    REQUIRE_CONTAINS(captured(), causes[_i]);
}

static lum_status declare_alone(lum_engine *own)
{
    PAD = LUM_EVENT_TYPE(lum_engine_world(own), pad, LUM_FIELD(pad, jumps));
    return lum_replication_declare(own, LUM_REPLICATION(.input = PAD, .sample = flaw ? NULL : sample));
}

TEST(own_players_key_counts_in_the_next_tick_and_a_dedicated_server_has_no_player)
{
    start_module(MODULE(.declare = declare_alone), "--workers 0");
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_SPACE, 1));
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE(((const pad *)lum_player_input(engine, 0))->jumps &&
            !((const pad *)lum_player_previous_input(engine, 0))->jumps);
    REQUIRE(lum_player_local(engine) == 0 && !lum_player_peer(engine, 0).id && !lum_player_input(engine, 1));
    lum_engine_destroy(engine);

    flaw = 1;
    start_module(MODULE(.declare = declare_alone), "--workers 0");
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE(lum_player_local(engine) == LUM_NO_PLAYER && !lum_player_input(engine, 0));
    lum_engine_destroy(engine);
}
