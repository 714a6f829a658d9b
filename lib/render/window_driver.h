/* The table of the window driver. All calls are for the main thread. */
#pragma once

#include "base/driver.h"
#include "controls/joystick.h"

enum {
    LUM_PLATFORM_VERSION = 4,
    LUM_TITLE_SIZE = 256,
};

typedef struct lum_platform lum_platform;

/* What the game wants. The driver acts on whatever differs from the last that it was given. */
typedef struct lum_window_settings {
    char title[LUM_TITLE_SIZE];
    uint32_t width, height; /* in points */
    bool fullscreen, captured;
    uint32_t resizes;               /* counts the wishes for a size, since the user may have changed it meanwhile */
    uint32_t minimizings, restores; /* likewise */
} lum_window_settings;

typedef struct lum_window_state {
    uint32_t width, height; /* in pixels */
    float scale;
    float refresh_rate; /* 0 if unknown */
    bool is_visible, is_focused, is_fullscreen, is_closing;
} lum_window_state;

/* Positions are in points, and a pointer's event has no `motion`. */
typedef void lum_platform_listener(void *data, const lum_control_event *event);

typedef struct lum_platform_driver {
    lum_driver_header header;

    /* Returns NULL on failure. */
    lum_platform *(*open)(const lum_window_settings *settings, lum_platform_listener *listener, void *data);
    void (*close)(lum_platform *platform);

    /* Hands the events that have come to the listener. */
    void (*pump)(lum_platform *platform, const lum_window_settings *settings, lum_window_state *state);

    /* `index` is below LUM_MAX_JOYSTICKS. Returns false if there is none there. */
    bool (*read_joystick)(lum_platform *platform, int index, lum_joystick *joystick);

    /* The character that a key types in the user's layout, in UTF-8, until the next call; or NULL. */
    const char *(*label_key)(lum_platform *platform, lum_control key);

    /* The first returns NULL if there is no text. Its result lasts until the next call of either. */
    const char *(*get_clipboard)(lum_platform *platform);
    void (*set_clipboard)(lum_platform *platform, const char *text);

    /* For lum_gpu_desc. The first returns NULL on failure. */
    const char *const *(*list_extensions)(uint32_t *count);
    lum_status (*make_surface)(void *platform, void *instance, void *surface);
} lum_platform_driver;
