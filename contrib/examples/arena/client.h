/* What a player does, sees and hears, on a host and on a client. None of it is replicated. */
#ifndef ARENA_CLIENT_H
#define ARENA_CLIENT_H

#include "state.h"

/* The layers of the sprites, from the bottom up. */
enum {
    DEPTH_SKY,
    DEPTH_GRID,
    DEPTH_SPARKS,
    DEPTH_DRONES,
    DEPTH_HUNTERS,
    DEPTH_WEAPONS,
    DEPTH_SHIPS,
};

/* An event: a body has appeared or has turned into another kind, or a ship has fired. */
typedef struct cue {
    body_kind kind;
    lum_vec3 position, aim;
    lum_color color; /* that it had until now */
} cue;

extern lum_component CUE;

/* controls.c and bot.c. A process has one of them, which gives its pilot's helm. */
lum_input_sampler *declare_controls(lum_engine *engine);
lum_input_sampler *declare_bot(lum_world *world);

/* looks.c, which declares CUE for the three that follow. */
void declare_looks(lum_world *world);
lum_color seat_color(uint32_t seat);

/* sparks.c */
void declare_sparks(lum_world *world);

/* camera.c. The last two are for the main thread, or a system that may read any LUM_TRANSFORM and LUM_CAMERA_2D. */
void declare_camera(lum_world *world);
lum_status start_camera(lum_world *world);
lum_vec3 camera_position(lum_world *world);
lum_vec3 pointer_in_field(lum_engine *engine);

/* sound.c */
void declare_sound(lum_engine *engine);
lum_status start_music(lum_engine *engine);

/* scenery.c */
lum_status start_scenery(lum_world *world);

/* hud.c */
void declare_hud(lum_world *world);

#endif
