/* The state that the server and its players share. Each file declares for itself what it alone needs. */
#ifndef ARENA_STATE_H
#define ARENA_STATE_H

#include "plane.h"

enum {
    DRONE_COUNT = 2000,
    SHOAL_COUNT = 16,
    SEAT_COUNT = 8,
    FIELD_RADIUS = 1200,
    GUN_RANGE = 700,
};

#define BLAST_SECONDS 0.5f
#define RELOAD_SECONDS 0.09f

/* The settings, which a client ignores. */
typedef struct rules {
    uint32_t goal, lives, crew;
    float fury;
    uint16_t port;
} rules;

typedef enum match_phase {
    PHASE_TITLE,
    PHASE_PLAYING,
    PHASE_WON,
    PHASE_LOST,
} match_phase;

/* A singleton, of which each client has a copy. The pilots win or lose together. */
typedef struct match {
    double clock; /* seconds, which stand still during a pause */
    match_phase phase;
    bool is_paused;
    uint32_t goal, kills, lives, score;
    uint32_t streak;              /* kills since the last crash */
    uint32_t missing_pilots;      /* that the match waits for */
    bool has_played[SEAT_COUNT];  /* false for one who has come since the last match ended */
    lum_entity ships[SEAT_COUNT]; /* by player; zero where a seat is free */
} match;

typedef enum body_kind {
    KIND_NONE,
    KIND_DRONE,  /* swims with its shoal */
    KIND_HUNTER, /* a drone that has left it to chase a ship */
    KIND_MINE,   /* a drone that dies in a blast */
    KIND_WRECK,  /* any of those three, until it comes back */
    KIND_SHOT,   /* only ever a cue: a shot is a ray, and hits at once */
    KIND_BLAST,  /* a ring that grows, and destroys the drones that it reaches */
    KIND_CRASH,  /* a wider one, from a ship that has been hit */
    KIND_NOVA,   /* the widest, which a pilot sets off */
    KIND_SHIP,
    KIND_COUNT,
} body_kind;

/* In the world's space, each kind is on a layer of its own. */
#define LAYER_OF(kind) (1u << (kind) % KIND_COUNT)
#define ENEMY_LAYERS (LAYER_OF(KIND_DRONE) | LAYER_OF(KIND_HUNTER) | LAYER_OF(KIND_MINE))

typedef struct body {
    body_kind kind;
    uint32_t group; /* a drone's shoal, or else a pilot's seat */
} body;

typedef struct ship {
    lum_vec3 velocity, aim;
    float shield, reload; /* seconds that are left of each */
    float charge;         /* of the nova, which is ready at 1 */
    uint32_t volleys, score;
} ship;

typedef enum request {
    REQUEST_NONE,
    REQUEST_START,
    REQUEST_PAUSE,
    REQUEST_RESUME,
} request;

/* A pilot's input, which is all that a client sends. */
typedef struct helm {
    lum_vec3 thrust;
    lum_vec3 aim; /* zero leaves it as it is */
    request asks;
    bool fires, wants_nova;
} helm;

extern lum_component RULES, MATCH, BODY, SHIP, HELM;

void declare_state(lum_engine *engine);

/* network.c. With no address it serves, and with no sampler it has no pilot of its own. */
lum_status declare_network(lum_engine *engine, const char *address, lum_input_sampler *sample);

/* Why a client has no server, or LUM_PEER_CONNECTED. The main thread. */
lum_peer_event_kind connection_state(lum_world *world);

/* ships.c. Launching puts a ship at its starting place, as new. The main thread. */
void declare_ships(lum_world *world);
lum_status launch_ship(lum_world *world, lum_entity entity, uint32_t seat);

/* From 0 to 1. */
float match_progress(const match *game);
uint32_t match_multiplier(const match *game);
const char *match_phase_name(const match *game);

/* A gun has two barrels at first, and five toward the end. */
int barrel_count(const match *game);
float barrel_angle(const match *game, lum_vec3 aim, int barrel);

/* How far a blast, a crash or a nova has got, `age` seconds after it began. */
float blast_radius(body_kind kind, float age);

/* Zero while there is none. A system must read MATCH. */
lum_entity player_ship(lum_engine *engine);

#endif
