/* A decoded map, and the table of the driver that reads Tiled's files. */
#pragma once

#include "asset/codec.h"
#include "asset/name.h"

#include <lumina/component.h>

enum {
    LUM_MAP_CODEC_VERSION = 1
};

/* For lum_model_free. */
typedef struct lum_map_file {
    lum_model_data model; /* a node for each layer and each object, and no meshes */
    lum_map_data data;
    const uint64_t *keys;                    /* of each node: a number that stays when others come and go, or 0 */
    const struct lum_map_contents *contents; /* see level/map_contents.h */
} lum_map_file;

typedef struct lum_map_image {
    lum_asset asset;
    uint32_t width, height;
    bool has_key;
    uint32_t key; /* the colour that is transparent, as 0xrrggbb */
} lum_map_image;

/* How a map reaches its other files. `referrer` is the name of the map, or one that `read` has given, and `reference`
 * is as that file spells it. Both functions may park, and a failure's message is the cause alone. */
typedef struct lum_map_source {
    const char *name;
    lum_status (*read)(void *data, const char *referrer, const char *reference, char name[LUM_NAME_SIZE],
                       lum_bytes *bytes);

    /* Starts loading it, and sets its asset. It sets the size too, unless the file is missing or broken. */
    lum_status (*load_image)(void *data, const char *referrer, const char *reference, lum_map_image *image);
    void *data;
} lum_map_source;

/* As lum_model_decode. */
lum_map_file *lum_map_decode(const void *bytes, size_t size, const lum_map_source *source);

typedef struct lum_map_task {
    lum_model_task *base; /* without `read` */
    const lum_map_source *source;
    lum_map_file *map;                 /* for the driver to fill */
    lum_quat (*turn)(double degrees);  /* clockwise in the X-Y plane, and the same on every machine */
    const char *(*latest_cause)(void); /* lum_error_message */

    /* Those of base/value_parser.h. */
    bool (*word_whole)(const char *word, uint64_t *value);
    bool (*word_real)(const char *word, double *value);
    bool (*word_switch)(const char *word, bool *value);
    bool (*word_is)(const char *word, const char *name);
} lum_map_task;

typedef struct lum_map_driver {
    lum_driver_header header;
    lum_status (*decode)(const lum_map_task *task);
} lum_map_driver;
