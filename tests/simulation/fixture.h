/* A stepper for tests, which drives the simulation of an engine that has been started. */
#pragma once

#include "engine/host.h"
#include "log/capture.h"
#include "simulation/checkpoint.h"

typedef struct record {
    void *bytes; /* for free() */
    size_t size;
} record;

/* What has been posted, and what the subsystems have for the next tick. */
record gather_record(void);

/* Neither confirms the tick. */
void step_with(record input);
void step(void);

lum_checkpoint *checkpoint(void);
void rewind_to(const lum_checkpoint *target);

/* Every tick that has run. */
void confirm(void);

/* Lets the outputs have the latest tick. */
void present(void);

/* In `declare`: a mono tone of 440 Hz. */
lum_asset add_tone(const char *name, double seconds);
