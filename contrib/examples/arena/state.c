/* Describes the shared state to the world, and makes settings of the rules. */
#include "state.h"

enum {
    KILLS_A_MULTIPLIER = 300,
    MAX_MULTIPLIER = 9,
};

lum_component RULES, MATCH, BODY, SHIP, HELM;

static void declare_rules(lum_engine *engine)
{
    static const rules usual = { .goal = 6000, .lives = 5, .crew = 1, .fury = 1, .port = 7777 };
    RULES = LUM_SINGLETON(lum_engine_world(engine), rules, LUM_FIELD(rules, goal), LUM_FIELD(rules, lives),
                          LUM_FIELD(rules, crew), LUM_FIELD(rules, fury), LUM_FIELD(rules, port), LUM_INITIAL(&usual));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "goal", .min = 1, .max = 1e6,
                                        .help = "the drones to destroy for a win"));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "lives", .min = 1, .max = 99,
                                        .help = "the crashes that lose a match"));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "crew", .min = 1, .max = SEAT_COUNT,
                                        .help = "the pilots that a match needs to start"));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "fury", .max = 100,
                                        .help = "how readily and how fast the drones hunt"));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "port", .help = "where to listen, at the start"));
}

void declare_state(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    declare_rules(engine);
    MATCH = LUM_SINGLETON(world, match, LUM_FIELD(match, clock), LUM_FIELD(match, phase), LUM_FIELD(match, is_paused),
                          LUM_FIELD(match, goal), LUM_FIELD(match, kills), LUM_FIELD(match, lives),
                          LUM_FIELD(match, score), LUM_FIELD(match, streak), LUM_FIELD(match, missing_pilots),
                          LUM_FIELD(match, has_played), LUM_FIELD(match, ships));
    BODY = LUM_COMPONENT(world, body, LUM_FIELD(body, kind), LUM_FIELD(body, group));
    SHIP = LUM_COMPONENT(world, ship, LUM_FIELD(ship, velocity), LUM_FIELD(ship, aim), LUM_FIELD(ship, shield),
                         LUM_FIELD(ship, reload), LUM_FIELD(ship, charge), LUM_FIELD(ship, volleys),
                         LUM_FIELD(ship, score));
    HELM = LUM_EVENT_TYPE(world, helm, LUM_FIELD(helm, thrust), LUM_FIELD(helm, aim), LUM_FIELD(helm, asks),
                          LUM_FIELD(helm, fires), LUM_FIELD(helm, wants_nova));
}

float match_progress(const match *game)
{
    return game->kills < game->goal ? (float)game->kills / (float)game->goal : 1;
}

uint32_t match_multiplier(const match *game)
{
    const uint32_t earned = 1 + game->streak / KILLS_A_MULTIPLIER;
    return earned < MAX_MULTIPLIER ? earned : MAX_MULTIPLIER;
}

const char *match_phase_name(const match *game)
{
    switch (game->phase) {
    case PHASE_PLAYING:
        return game->is_paused ? "paused" : "playing";
    case PHASE_WON:
        return "won";
    case PHASE_LOST:
        return "lost";
    default:
        return "title";
    }
}

int barrel_count(const match *game)
{
    return 2 + (int)(3.9f * match_progress(game));
}

float barrel_angle(const match *game, lum_vec3 aim, int barrel)
{
    return angle_of(aim) + 0.05f * ((float)barrel - (float)(barrel_count(game) - 1) / 2);
}

float blast_radius(body_kind kind, float age)
{
    const float reach = kind == KIND_NOVA ? 560 : kind == KIND_CRASH ? 260 : 85;
    const float rest = 1 - lum_clamp(age / BLAST_SECONDS, 0, 1);
    return reach * (1 - rest * rest);
}

lum_entity player_ship(lum_engine *engine)
{
    const match *game = lum_singleton_read(lum_engine_world(engine), MATCH);
    const uint32_t seat = lum_player_local(engine);
    return seat < SEAT_COUNT ? game->ships[seat] : (lum_entity){ 0 };
}
