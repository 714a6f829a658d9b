/* The table of a driver for a sound server. */
#pragma once

#include "base/driver.h"

enum {
    LUM_OUTPUT_VERSION = 1
};

typedef struct lum_output_client {
    const char *name;
    int quit; /* a descriptor that becomes readable when the driver is to return */
    void *data;

    /* On the driver's real-time thread, one call at a time. The samples are interleaved stereo. */
    void (*render)(void *data, float *samples, size_t frame_count, uint32_t rate);
    void (*count_underrun)(void *data);

    /* On the caller's thread: why there is no sound, or NULL when there is. It may say the same many times. */
    void (*report)(void *data, const char *trouble);
} lum_output_client;

typedef struct lum_output_driver {
    lum_driver_header header;

    /* Plays until told to quit, and connects again whenever it has to. It fails only if it cannot even try. */
    lum_status (*serve)(const lum_output_client *client);
} lum_output_driver;
