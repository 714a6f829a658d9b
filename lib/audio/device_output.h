/* The output to a sound server. A thread of its own loads the driver and talks to the server, so that no frame ever
 * waits for either. */
#pragma once

#include "audio/mixer/mixer.h"

typedef struct lum_device lum_device;

/* All are for the main thread. `name` must last. Returns NULL after lum_fail. */
lum_device *lum_device_open(lum_mixer *mixer, const char *name);

/* Lets the mixer play out what it has been told. Accepts NULL. */
void lum_device_close(lum_device *device);

/* Whether the mixer is running, or is about to for the first time. It is to be asked in each frame. */
bool lum_device_is_listening(lum_device *device);

/* Waits for the end of the block that is being mixed, or else of the next, unless the device has stopped. */
void lum_device_await_block(lum_device *device);
