/* The buses and the reverb, as the game has set them. Any thread sets them, and the main thread tells the mixer. */
#pragma once

#include "audio/mixer/mixer.h"

enum {
    LUM_BUS_NAME_SIZE = 64
};

typedef struct lum_bus_settings {
    lum_bus handle;
    char name[LUM_BUS_NAME_SIZE];
    uint32_t parent;
    lum_audio_process *process;
    void *data;
    _Atomic float gain, cutoff, send;
    _Atomic float mute_gain; /* 0 if it is muted, and otherwise 1 */
    _Atomic float volume;    /* the player's */
    atomic_bool changed;     /* since the mixer was told */
} lum_bus_settings;

typedef struct lum_buses {
    lum_bus_settings buses[LUM_MAX_BUSES];
    _Atomic uint32_t count;
    _Atomic float decay, damping;
    atomic_bool room_changed;
} lum_buses;

void lum_buses_init(lum_buses *buses);

/* Returns the bus's index, or -1. */
int lum_buses_find(const lum_buses *buses, lum_bus bus);

/* The same, after lum_fail. */
int lum_buses_require(const lum_buses *buses, lum_bus bus, const char *function);

/* Whether its sound passes through the music bus. */
bool lum_buses_is_music(const lum_buses *buses, uint32_t index);

void lum_buses_set_volume(lum_buses *buses, uint32_t index, float volume);

/* What finds the queue full stays for the next call. */
void lum_buses_send(lum_buses *buses, lum_mixer *mixer);

/* For a reload, while no job runs. The first copies the bus table, and takes the hooks off it. */
void lum_buses_set_aside(lum_buses *buses, lum_buses *former);
void lum_buses_put_back(lum_buses *buses, const lum_buses *former);
