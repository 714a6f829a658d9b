/* Where bodies are, as both sides work it out from their flights. */
#ifndef ARENA_FLIGHT_H
#define ARENA_FLIGHT_H

#include "state.h"

#define BLAST_SECONDS 0.5f

void declare_flight(lum_world *world);

/* The same course, as of `now`. */
flight flight_at(const flight *course, double now);

/* How far a blast, a crash or a nova has got, `age` seconds after it began. */
float blast_radius(body_kind kind, float age);

#endif
