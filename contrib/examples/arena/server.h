/* The rules of the game, which run on a host and on a dedicated server. */
#ifndef ARENA_SERVER_H
#define ARENA_SERVER_H

#include "flight.h"

/* The peer of a host's own player. */
#define OWN_PILOT ((lum_peer){ 0 })

/* referee.c. The last four are for the main thread. */
void declare_referee(lum_world *world);
lum_status seat_pilot(lum_world *world, lum_peer pilot, uint32_t *seat);
lum_status unseat_pilot(lum_world *world, lum_peer pilot);
lum_status take_helm(lum_world *world, lum_peer pilot, const helm *wanted);
lum_status take_request(lum_world *world, request wanted);

/* swarm.c */
void declare_swarm(lum_world *world);
lum_status start_swarm(lum_world *world);

/* ships.c. Launching puts a ship at its starting place, as new. The main thread. */
void declare_ships(lum_world *world);
lum_status launch_ship(lum_world *world, lum_entity entity, uint32_t seat);

/* combat.c. For a blast, a system must read MATCH. */
void declare_combat(lum_world *world);
void set_off_blast(lum_world *world, body_kind kind, uint32_t seat, lum_vec3 position);

#endif
