/* The rules of the game, which run on a host and on a dedicated server. */
#ifndef ARENA_SERVER_H
#define ARENA_SERVER_H

#include "state.h"

/* referee.c. A request is for the main thread. */
void declare_referee(lum_world *world);
lum_status take_request(lum_world *world, request wanted);

/* swarm.c. Wrecking is for the main thread. */
void declare_swarm(lum_world *world);
lum_status start_swarm(lum_world *world);
void wreck_drone(lum_world *world, lum_entity entity);

/* combat.c */
void declare_combat(lum_world *world);

#endif
