/* The table of a codec's driver, and what that may ask of the library. */
#pragma once

#include "asset/decode.h"
#include "asset/mesh_codec.h"

enum {
    LUM_CODEC_VERSION = 4
};

typedef enum lum_format {
    LUM_FORMAT_UNKNOWN,
    LUM_FORMAT_PNG,
    LUM_FORMAT_JPEG,
    LUM_FORMAT_WEBP,
    LUM_FORMAT_RADIANCE,
    LUM_FORMAT_WAV,
    LUM_FORMAT_FLAC,
    LUM_FORMAT_OGG,
    LUM_FORMAT_MP3,
    LUM_FORMAT_GLTF,
    LUM_FORMAT_GLB,
    LUM_FORMAT_OBJ,
    LUM_FORMAT_TILED,
} lum_format;

/* The format that the first bytes show, or LUM_FORMAT_UNKNOWN after lum_fail if it is not one of `kind`. */
lum_format lum_format_require(const void *bytes, size_t size, lum_media_kind kind);

/* Called often during a long decode. Fails once the job is cancelled, and lets other jobs run if `*next_turn`, which
 * starts at 0, has come. With NULL it never parks. */
lum_status lum_decode_proceed(lum_time *next_turn);

/* lum_image_decode that takes the image's pixels out of `*pixels_left`, and refuses one that has more. */
lum_image_data *lum_image_decode_within(const void *bytes, size_t size, uint64_t *pixels_left);

typedef struct lum_image_task lum_image_task;
struct lum_image_task {
    const uint8_t *bytes;
    size_t size;
    lum_status (*check_size)(lum_image_task *task, uint32_t width, uint32_t height);
    uint8_t *(*make_pixels)(lum_image_task *task, uint32_t width, uint32_t height); /* the task keeps them */
    lum_status (*proceed)(lum_time *next_turn);
};

typedef struct lum_image_driver {
    lum_driver_header header;
    lum_status (*decode)(lum_image_task *task);
    lum_status (*encode)(const lum_image_data *image, lum_bytes *file); /* PNG only */
} lum_image_driver;

/* It needs no driver. */
lum_status lum_radiance_decode(lum_image_task *task);

/* Of any other image format. Returns NULL after lum_fail. */
const lum_image_driver *lum_image_driver_load(lum_format format);

typedef struct lum_sound_file lum_sound_file;

typedef struct lum_sound_driver {
    lum_driver_header header;
    lum_sound_file *(*open)(const lum_sound_source *source, lum_format format, lum_sound_data *sound);
    void (*close)(lum_sound_file *file);
    lum_status (*read)(lum_sound_file *file, float *samples, size_t frame_count); /* never past the end */
    lum_status (*seek)(lum_sound_file *file, uint64_t frame);                     /* to before the end */
} lum_sound_driver;

/* The drivers that only some models need. */
typedef enum lum_model_codec {
    LUM_CODEC_DRACO,   /* a lum_draco_driver */
    LUM_CODEC_MESHOPT, /* a lum_meshopt_driver */
    LUM_CODEC_WEBP,    /* a lum_image_driver */
    LUM_CODEC_COUNT
} lum_model_codec;

/* Its functions return NULL, or a failure, after lum_fail. */
typedef struct lum_model_task lum_model_task;
struct lum_model_task {
    const char *bytes;
    size_t size;
    lum_format format;
    lum_model_data *model; /* for the driver to fill */

    void *(*keep)(lum_model_task *task, size_t count, size_t size); /* zeroed memory that the model owns */
    lum_status (*read)(lum_model_task *task, const char *reference, lum_bytes *bytes); /* for the host's release */
    const lum_image_data *(*decode_image)(lum_model_task *task, const void *bytes, size_t size); /* or a placeholder */
    lum_status (*forgive)(lum_model_task *task); /* makes the latest failure a warning, if it is the file's fault */
    lum_status (*proceed)(lum_time *next_turn);
    const void *(*load_codec)(lum_model_codec codec); /* fails with LUM_ERROR_NOT_FOUND if it is not installed */
};

typedef struct lum_model_driver {
    lum_driver_header header;
    lum_status (*decode)(lum_model_task *task);
} lum_model_driver;
