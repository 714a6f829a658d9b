/* The players, and each one's input, in a match or under replication. See lum_player_input(3). */
#ifndef LUMINA_PLAYER_H
#define LUMINA_PLAYER_H

#include <lumina/component.h>

LUM_BEGIN_DECLS

#define LUM_MAX_INPUT_SIZE 64 /* of one player's struct */
#define LUM_NO_PLAYER UINT32_MAX
#define LUM_SERVER LUM_HANDLE_(lum_peer, 1) /* a client's one peer */

#define LUM_PLAYER_EVENT LUM_HANDLE_(lum_component, 70) /* the event lum_player_event */

typedef enum lum_player_event_kind {
    LUM_PLAYER_JOINED = 0,
    LUM_PLAYER_LEFT = 1,
} lum_player_event_kind;

typedef struct lum_player_event {
    uint32_t player; /* from 0 */
    lum_player_event_kind kind;
    uint32_t reserved[2];
} lum_player_event;

/* Fills one tick's input, which begins as zeroes, for the player who is this machine's `local` one, from 0. It runs on
 * the main thread, in a frame. */
typedef lum_status lum_input_sampler(lum_engine *engine, uint32_t local, uint32_t player, void *input);

/* The calls here are for any system, with no declaration, or the main thread. None parks.
 *
 * A player's input in this tick, and in the one before. Both are NULL while that player is absent. */
LUM_API const void *lum_player_input(lum_engine *engine, uint32_t player);
LUM_API const void *lum_player_previous_input(lum_engine *engine, uint32_t player);

/* By how many seconds the replicas that a player saw, in giving this tick's input, were behind this tick. It is for a
 * cast's .rewind, and is 0 on a client, for a host's own player and in a match. */
LUM_API float lum_player_lag(lum_engine *engine, uint32_t player);

/* These three are for replication alone. The first gives this machine's player, or LUM_NO_PLAYER. The others go between
 * a server's players and its clients, and give the zero handle or LUM_NO_PLAYER if there is no such client. */
LUM_API uint32_t lum_player_local(lum_engine *engine);
LUM_API lum_peer lum_player_peer(lum_engine *engine, uint32_t player);
LUM_API uint32_t lum_peer_player(lum_engine *engine, lum_peer peer);

LUM_END_DECLS

#endif
