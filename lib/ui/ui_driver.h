/* The table of the debug UI's driver. All calls are for the main thread, and everything is in pixels. */
#pragma once

#include "base/driver.h"
#include "render/shader_data.h"

enum {
    LUM_TOOLKIT_VERSION = 2,
    LUM_TOOLKIT_BUTTONS = 3,
};

typedef struct lum_toolkit_input {
    lum_vec2 size, pointer, wheel;
    bool buttons[LUM_TOOLKIT_BUTTONS];
    float dt;
} lum_toolkit_input;

/* One list of triangles, and one piece of it that has a clip of its own. The sink returns false to stop. */
typedef struct lum_toolkit_sink {
    bool (*add_list)(void *data, const lum_gpu_ui_vertex *vertices, size_t vertex_count, const uint16_t *indices,
                     size_t index_count);
    bool (*add_piece)(void *data, uint32_t first_vertex, uint32_t first_index, uint32_t index_count, lum_vec4 clip);
    void *data;
} lum_toolkit_sink;

/* A stretch of a lane, from 0 to 1. */
typedef struct lum_toolkit_bar {
    float begin, end;
    uint32_t lane, depth, color;
    char label[44];
} lum_toolkit_bar;

typedef void lum_toolkit_labeller(void *data, size_t index, char *label, size_t size);

typedef struct lum_toolkit_driver {
    lum_driver_header header;

    /* There is one at a time. The image of its font lasts until it is closed. */
    lum_image_data (*open)(float scale);
    void (*close)(void);

    /* The first returns whether the pointer is the UI's. */
    bool (*begin_frame)(const lum_toolkit_input *input);
    bool (*end_frame)(const lum_toolkit_sink *sink);

    /* `place`, unless NULL, is where it first appears: left, top, width and height, as shares of the window.
     * `end_panel` follows whatever `begin_panel` returns. */
    bool (*begin_panel)(const char *title, const lum_vec4 *place);
    void (*end_panel)(void);

    void (*text)(const char *text, size_t length);
    bool (*heading)(const char *label); /* returns whether what is under it is unfolded */
    bool (*button)(const char *label);
    bool (*checkbox)(const char *label, bool *value);
    bool (*slider)(const char *label, float *value, float min, float max);
    void (*plot)(const char *label, const float *values, int count, int first);
    void (*flame_chart)(const char *const *lanes, size_t lane_count, const lum_toolkit_bar *bars, size_t count);
    void (*follow_end)(void); /* keeps a panel scrolled to its end, unless the user has left that */

    /* Asks only for the labels that are in sight. Returns the index that has just been clicked, or SIZE_MAX. */
    size_t (*list)(size_t count, lum_toolkit_labeller *labeller, void *data);

    void (*same_line)(void);                               /* for the next widget */
    bool (*link)(int id, const char *text, size_t length); /* text that can be clicked; `id` is its own in its panel */

    /* A slider of whole numbers, as wide as its panel. It shows `caption`, and not its label. Returns whether it is
     * held. */
    bool (*scrubber)(const char *label, const char *caption, uint64_t *value, uint64_t min, uint64_t max);
} lum_toolkit_driver;
