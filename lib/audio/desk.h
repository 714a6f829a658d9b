/* The buses and the reverb, as the game has set them. Any thread sets them, and the main thread tells the mixer. */
#pragma once

#include "audio/mixer/mixer.h"

enum {
    LUM_BUS_NAME_SIZE = 64
};

typedef struct lum_desk_bus {
    lum_bus handle;
    char name[LUM_BUS_NAME_SIZE];
    uint32_t parent;
    lum_audio_process *process;
    void *data;
    _Atomic float gain, cutoff, send;
    atomic_bool muted;
    atomic_bool changed; /* since the mixer was told */
} lum_desk_bus;

typedef struct lum_desk {
    lum_desk_bus buses[LUM_MAX_BUSES];
    _Atomic uint32_t count;
    _Atomic float decay, damping;
    atomic_bool room_changed;
} lum_desk;

void lum_desk_init(lum_desk *desk);

/* Returns the bus's index, or -1. */
int lum_desk_find(const lum_desk *desk, lum_bus bus);

/* The same, after lum_fail. */
int lum_desk_require(const lum_desk *desk, lum_bus bus, const char *function);

/* Whether its sound passes through the music bus. */
bool lum_desk_is_music(const lum_desk *desk, uint32_t index);

/* What finds the queue full stays for the next call. */
void lum_desk_send(lum_desk *desk, lum_mixer *mixer);

/* For a reload, while no job runs. The first copies the desk, and takes the hooks off it. */
void lum_desk_set_aside(lum_desk *desk, lum_desk *former);
void lum_desk_put_back(lum_desk *desk, const lum_desk *former);
