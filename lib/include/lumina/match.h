/* Rollback multiplayer: only the players' inputs travel, and every peer simulates the whole game.
 * See lum_match_declare(3). */
#ifndef LUMINA_MATCH_H
#define LUMINA_MATCH_H

#include <lumina/net.h>

LUM_BEGIN_DECLS

#define LUM_MAX_PLAYERS 8

typedef struct lum_match_desc {
    size_t size;
    lum_component input; /* an event type */
    lum_input_sampler *sample;
    uint32_t min_players; /* that a host waits for before it ticks; default 1 */
    uint32_t max_players; /* default LUM_MAX_PLAYERS */
    const char *version;  /* of up to 63 bytes, which peers must share */
} lum_match_desc;

#define LUM_MATCH(...) LUM_DESC(lum_match_desc, __VA_ARGS__)

/* For the module's `declare`, which fails if this does. The game is then played alone, until lum_net_listen makes it a
 * host or lum_net_connect joins one. */
LUM_API lum_status lum_match_declare(lum_engine *engine, const lum_match_desc *desc);

/* These are this machine's own, and for the main thread outside a tick. The first is 1 by default, and 0 only watches;
 * it cannot change while the game hosts or has joined. The others are in ticks, and a window of 0 is lockstep. */
LUM_API lum_status lum_match_set_local_players(lum_engine *engine, uint32_t count);
LUM_API lum_status lum_match_set_input_delay(lum_engine *engine, uint32_t ticks);
LUM_API lum_status lum_match_set_rollback_window(lum_engine *engine, uint32_t ticks);

typedef enum lum_match_state {
    LUM_MATCH_ALONE = 0,
    LUM_MATCH_JOINING = 1, /* it connects, loads the host's world or catches up */
    LUM_MATCH_WAITING = 2, /* for .min_players */
    LUM_MATCH_PLAYING = 3, /* or watching */
} lum_match_state;

typedef struct lum_match_info {
    size_t size; /* set by the caller */
    lum_match_state state;
    lum_peer_event_kind ended_by; /* why it has lost its last host; LUM_PEER_CONNECTED if it has lost none */
    uint32_t local_players;       /* a bit for each player who is on this machine */
    uint32_t input_delay, rollback_window;
    uint64_t confirmed_tick;
    uint64_t rollbacks, repeated_ticks;
    uint64_t stalls; /* ticks that were due, and had to wait for input */
} lum_match_info;

/* The main thread, but not `start` or a tick. */
LUM_API lum_status lum_match_get_info(lum_engine *engine, lum_match_info *info);

LUM_END_DECLS

#endif
