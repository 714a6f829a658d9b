/* The game's pictures. They are white, for a tint to colour, and point along +X. */
#ifndef ARENA_ART_H
#define ARENA_ART_H

#include "plane.h"

typedef struct gallery {
    lum_texture ship, dart, claw, star, ring, glow, streak, sky;
} gallery;

extern gallery art;

lum_status declare_art(lum_engine *engine);

#endif
