/* Runs a test's menu in a headless engine, and works it as the window would. */
#pragma once

#include "engine/host.h"
#include "log/capture.h"

#define MODAL LUM_WIDGET(.flags = LUM_WIDGET_MODAL)

/* Starts an engine whose every frame calls `menu`, and runs one frame. Its ticks tell of each key or button that goes
 * down for them, as "game 32; ". */
void show(void (*menu)(void), const char *options);
void frame(void);

/* Runs a frame, and returns what has been told since the last call. */
const char *heard(void);

/* A button that tells its label. */
void button(const char *label);

lum_box box_of(const char *label);
float width_of(const char *label);

void report(lum_control_event event);
void point_at(float x, float y);
void point_into(const char *label);
void tap(lum_control control);
void tap_with(lum_control modifier, lum_control control);
void click(const char *label);

#define REQUIRE_NEAR(actual, expected)                                     \
    do {                                                                   \
        const double actual_ = (actual), expected_ = (expected);           \
        if (!(fabs(actual_ - expected_) < 0.02))                           \
            ck_abort_msg("%s is %g, not %g", #actual, actual_, expected_); \
    } while (0)
