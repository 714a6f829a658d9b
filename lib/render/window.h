/* The window, and the way from its events to the controls. For the main thread. */
#pragma once

#include "controls/control_names.h"
#include "controls/controls.h"
#include "controls/gamepads.h"
#include "render/gpu_driver.h"
#include "render/window_driver.h"

enum {
    LUM_MAX_WINDOW_SIDE = 8192,
    LUM_MAX_CLIPBOARD_SIZE = 1 << 20,
};

typedef struct lum_window {
    lum_controls *controls;
    lum_window_settings settings;
    bool vsync;
    lum_window_state state;

    /* Sees each event first, and returns true to keep it from the game. It may be NULL. */
    bool (*intercept)(void *data, const lum_control_event *event);
    void *interceptor;

    const lum_platform_driver *driver;
    lum_platform *platform;   /* NULL unless it is open */
    lum_control_event motion; /* held back, so that a mouse that reports a thousand times a second makes few events */
    bool has_moved, has_pointer, was_captured;
    lum_gamepads gamepads;
    bool had_pad[LUM_MAX_PADS]; /* at the last pump */
    char *clipboard;            /* the text that the game has last set, or NULL */
} lum_window;

void lum_window_init(lum_window *window, lum_controls *controls, const char *title);
void lum_window_free(lum_window *window);

/* Fills the part of `desc` that concerns the window. */
lum_status lum_window_open(lum_window *window, lum_gpu_desc *desc);
void lum_window_close(lum_window *window);

/* Brings `state` up to date. Without a window that is just the size that has been wished for. */
void lum_window_pump(lum_window *window);

/* What the user's keyboard has printed on a key that types a character. Returns false for any other control. */
bool lum_window_label_key(const lum_window *window, lum_control control, char label[LUM_CONTROL_NAME_SIZE]);

/* Returns NULL after lum_fail, as it does for any caller but the main thread. */
lum_window *lum_engine_window(const lum_engine *engine, const char *function);
