/* The state that the server and its players share. Each file declares for itself what it alone needs. */
#ifndef ARENA_STATE_H
#define ARENA_STATE_H

#include "plane.h"

enum {
    DRONE_COUNT = 2000,
    SHOAL_COUNT = 16,
    SEAT_COUNT = 8,
    FIELD_RADIUS = 1200,
    SHOT_SPEED = 1100,
};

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
    lum_entity ships[SEAT_COUNT]; /* zero where a seat is free */
} match;

typedef enum body_kind {
    KIND_NONE,
    KIND_DRONE,  /* swims with its shoal */
    KIND_HUNTER, /* a drone that has left it to chase a ship */
    KIND_MINE,   /* a drone that dies in a blast */
    KIND_WRECK,  /* any of those three, until it comes back */
    KIND_SHOT,
    KIND_BLAST, /* a ring that grows, and destroys the drones that it reaches */
    KIND_CRASH, /* a wider one, from a ship that has been hit */
    KIND_NOVA,  /* the widest, which a pilot sets off */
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

/* How a body moved at the time `since`. Both sides work out from this where it is now, so it is sent only when the body
 * changes its course. */
typedef struct flight {
    double since;
    lum_vec3 position, velocity, acceleration;
} flight;

typedef struct ship {
    lum_vec3 aim;
    float shield; /* seconds that are left of it */
    float charge; /* of the nova, which is ready at 1 */
    uint32_t score;
    bool has_played; /* false for one that has come since the last match ended */
} ship;

/* What a pilot wants of a ship. */
typedef struct helm {
    lum_vec3 thrust;
    lum_vec3 aim; /* zero leaves it as it is */
    bool fires, wants_nova;
} helm;

/* The part of a ship that stays on the server. */
typedef struct cockpit {
    lum_peer pilot; /* zero is the host's own */
    helm helm;
    float reload; /* seconds until it can fire */
} cockpit;

typedef enum request {
    REQUEST_START,
    REQUEST_PAUSE,
    REQUEST_RESUME,
} request;

/* A singleton: the one who plays in this process. */
typedef struct player {
    uint32_t seat;
    bool is_seated;
    lum_peer_event_kind connection;
    double clock; /* of the match, as a client last set it */
} player;

extern lum_component RULES, MATCH, PLAYER, BODY, FLIGHT, SHIP, HELM, COCKPIT;

void declare_state(lum_engine *engine);

/* From 0 to 1. */
float match_progress(const match *game);
uint32_t match_multiplier(const match *game);
const char *match_phase_name(const match *game);

/* Zero while there is none. A system must read MATCH and PLAYER. */
lum_entity player_ship(lum_world *world);

#endif
