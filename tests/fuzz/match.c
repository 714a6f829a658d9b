/* A libFuzzer target for the messages of a match. An input's first byte makes this end a host or a client, and has the
 * peer come some way properly first. Then come messages, each behind a byte of its size, with a frame after each. */
#include "match/match.h"
#include "fuzz/engine.h"
#include "match/simulation_game.h"
#include "simulation/checkpoint.h"

#include <stdlib.h>

enum {
    IS_HOST = 1 << 0,
    PEER = 100,
    MOST_TICKS_IN_A_FRAME = 20,
};

static lum_reader input;
static lum_match_game table;
static lum_engine *engine;

static void send_message(void *link, uint64_t peer, const lum_vector *message, bool is_reliable)
{
    (void)link, (void)is_reliable;
    LUM_ASSERT(peer == PEER && message->length);
}

static size_t backlog(void *link, uint64_t peer)
{
    (void)link, (void)peer;
    return 0;
}

static void drop(void *link, uint64_t peer, lum_peer_event_kind kind, const char *cause)
{
    (void)link, (void)peer, (void)kind, (void)cause;
}

static void report(void *game, const char *finding)
{
    LUM_ASSERT(game && *finding);
}

static const lum_match_link network = { send_message, backlog, drop };

/* A host may send events that cannot be applied, which ends its client's game. Nothing that a client sends may. */
static bool take(lum_match_session *session, const void *bytes, size_t size)
{
    char *copy = memcpy(malloc(size), bytes, size);
    bool has_arrived = false;
    session->now += LUM_MILLISECONDS(20);
    bool is_sound = lum_session_receive(session, PEER, (lum_slice){ copy, size }) == LUM_OK &&
                    lum_session_advance_clock(session, 3) == LUM_OK && lum_session_serve(session) == LUM_OK &&
                    lum_session_correct(session) == LUM_OK;
    for (int i = 0; is_sound && !has_arrived && i < MOST_TICKS_IN_A_FRAME; i++)
        is_sound = lum_session_step(session, &has_arrived) == LUM_OK;
    free(copy);
    LUM_ASSERT(is_sound || !session->is_host);
    return is_sound;
}

static void put_snapshot(lum_writer *writer, lum_match *match)
{
    lum_vector snapshot = { 0 };
    LUM_ASSERT(table.snapshot(match, &snapshot) == LUM_OK);
    lum_put_u64(writer, snapshot.length);
    lum_put_u64(writer, 0);
    lum_put(writer, snapshot.bytes, snapshot.length);
    lum_vector_free(&snapshot);
}

static void take_proper(lum_match *match, lum_match_message kind)
{
    lum_vector bytes = { 0 };
    lum_writer writer = { .bytes = &bytes };
    lum_put(&writer, &(uint8_t){ (uint8_t)kind }, 1);
    if (kind == LUM_MATCH_MANIFEST)
        table.put_manifest(match, &writer);
    else if (kind == LUM_MATCH_SNAPSHOT)
        put_snapshot(&writer, match);
    else
        lum_put_u64(&writer, 1); /* a player */
    LUM_ASSERT(take(match->session, bytes.bytes, bytes.length));
    lum_vector_free(&bytes);
}

/* A size of 0 takes all that is left. */
static void play(lum_match *match, unsigned mode)
{
    static const lum_match_message openings[2][2] = { { LUM_MATCH_MANIFEST, LUM_MATCH_SNAPSHOT },
                                                      { LUM_MATCH_JOIN, LUM_MATCH_READY } };
    LUM_ASSERT(!(mode & IS_HOST) || lum_host_begin(match->session, lum_world_tick(match->engine->world), 0) == LUM_OK);
    LUM_ASSERT(lum_session_connect(match->session, PEER) == LUM_OK);
    for (unsigned i = 0; i < LUM_MIN(mode >> 1 & 3, 2u); i++)
        take_proper(match, openings[mode & IS_HOST][i]);
    for (bool is_sound = true; is_sound && input.left >= 2;) {
        const uint8_t given = (uint8_t)*lum_take(&input, 1, 1);
        const size_t size = given && given < input.left ? given : input.left;
        is_sound = take(match->session, lum_take(&input, size, 1), size);
    }
}

static void give(void)
{
    lum_match *match = lum_match_of(engine);
    lum_checkpoint *start = lum_simulation_checkpoint(engine->simulation);
    lum_match_session *session = match->session = calloc(1, sizeof *session);
    *session = (lum_match_session){ &table, match, &network, NULL,
                                    .settings = { match->declared.input->packed_size, 1, 3, 1, 2, 8, UINT64_MAX,
                                                  LUM_MILLISECONDS(16), LUM_SECONDS(1) } };
    play(match, (uint8_t)*lum_take(&input, 1, 1));
    lum_session_free(session);
    free(session);
    match->session = NULL;
    LUM_ASSERT(lum_simulation_rewind(engine->simulation, start) == LUM_OK);
    lum_effects_branch(&engine->effects, engine->simulation->tick);
    lum_checkpoint_destroy(start);
}

static lum_status sample_input(lum_engine *unused, uint32_t local, uint32_t player, void *own)
{
    (void)unused, (void)local, (void)player;
    ((sample *)own)->small = (int8_t)input.left;
    return LUM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (lum_reader){ (const char *)data, size, false };
    if (size)
        give();
    return 0;
}

static lum_status declare(lum_engine *own)
{
    return lum_match_declare(own, LUM_MATCH(.input = LUM_EVENT_TYPE(own->world, sample, SAMPLE_FIELDS),
                                            .sample = sample_input, .max_players = 3));
}

/* It leaves its seed in the folder "corpus": a client gets nine ticks of every stream. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static char *words[] = { "fuzz", "--workers=0", "--watchdog=0", "--log-level=off", "--no-black-box" };
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "fuzz", declare, NULL, NULL };
    static const uint8_t head[] = {
        2 << 1, 0, LUM_MATCH_INPUTS, 0, 0, 0, 0, 0, 0, 0, 0, LUM_HOST_STREAM, 2, 9, 1, 0, 0
    };
    (void)argc, (void)argv;
    table = lum_simulation_game;
    table.report_desync = table.report_refusal = report;
    engine = lum_engine_create(LUM_ENGINE(.argc = LUM_COUNT_OF(words), .argv = words, .module = &module));
    LUM_ASSERT(lum_engine_start(engine) == LUM_OK);
    FILE *seed = fopen("corpus/seed", "w");
    fwrite(head, 1, sizeof head, seed);
    for (uint8_t player = 0; player < 3; player++) {
        fwrite((uint8_t[]){ player, 2, 9 }, 1, 3, seed);
        fwrite((uint8_t[LUM_MAX_INPUT_SIZE + 1]){ 0 }, 1, lum_match_of(engine)->declared.input->packed_size + 1, seed);
    }
    return fclose(seed);
}
