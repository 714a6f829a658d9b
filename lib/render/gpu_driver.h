/* The table of the GPU driver. It offers buffers, images, pipelines and passes, places the barriers between them, and
 * shows a frame in the window. What is drawn, and by which shaders, is the renderer's business. */
#pragma once

#include "base/driver.h"

#include <lumina/clock.h>
#include <lumina/media.h>

enum {
    LUM_GPU_VERSION = 5,
    LUM_GPU_SETS = 2,
    LUM_GPU_MAX_BUFFERS = 4, /* of a set */
    LUM_GPU_MAX_IMAGES = 10, /* of a set */
    LUM_GPU_MAX_STREAMS = 3,
    LUM_GPU_MAX_ATTRIBUTES = 8,
    LUM_GPU_SPECIALIZATIONS = 3,
    LUM_GPU_CONSTANTS_SIZE = 96,
    LUM_GPU_TIMERS = 8,
    LUM_GPU_SAMPLES = 4, /* of a multisampled image; every device has this many */
};

typedef struct lum_gpu lum_gpu;
typedef struct lum_gpu_pipeline lum_gpu_pipeline;

/* In a set, binding 0 is a uniform buffer, the storage buffers are from 1, and the images from 1 + LUM_GPU_MAX_BUFFERS.
 */
typedef struct lum_gpu_set_layout {
    uint32_t buffer_count, image_count;
} lum_gpu_set_layout;

typedef struct lum_gpu_desc {
    const char *name;
    bool validate;
    const void *cache; /* what `save_cache` gave in an earlier run, or NULL */
    size_t cache_size;
    lum_gpu_set_layout sets[LUM_GPU_SETS]; /* of every pipeline */

    /* With no extensions there is no window. Surfaces and instances are Vulkan's. */
    const char *const *extensions;
    uint32_t extension_count;
    lum_status (*make_surface)(void *window, void *instance, void *surface);
    void *window;

    void (*complain)(void *data, const char *message); /* for the validation layer; any thread */
    void *data;
    lum_status (*start_thread)(pthread_t *thread, const char *name, void (*run)(void *), void *data);
} lum_gpu_desc;

typedef struct lum_gpu_info {
    char name[256];
    bool validates;
    bool is_software;   /* it draws with the processor */
    bool is_blue_first; /* in the bytes of LUM_GPU_DISPLAY */
} lum_gpu_info;

/* The driver asks the device for a format that serves each of these. */
typedef enum lum_gpu_format {
    LUM_GPU_NO_FORMAT,
    LUM_GPU_SRGB,            /* four bytes */
    LUM_GPU_LINEAR,          /* four bytes */
    LUM_GPU_COVERAGE,        /* one byte, which is read as all four */
    LUM_GPU_SHARED_EXPONENT, /* 9 bits for each colour from the lowest, and 5 for their exponent */

    /* These can be drawn into. */
    LUM_GPU_DISPLAY, /* four bytes of sRGB, in the window's order */
    LUM_GPU_ENCODED, /* only for a pipeline: a target of that format, whose bytes are not decoded */
    LUM_GPU_HDR,     /* four floats, of at least 16 bits */
    LUM_GPU_FLOAT,   /* one float, which cannot be filtered */
    LUM_GPU_DEPTH,
    LUM_GPU_FORMATS
} lum_gpu_format;

/* Each of these two is the start of a larger struct of the driver's. */
typedef struct lum_gpu_image {
    uint32_t width, height, levels;
    lum_gpu_format format;
    bool is_target; /* of passes; it then has one level */
    bool is_multisampled;
} lum_gpu_image;

typedef struct lum_gpu_buffer {
    size_t size;
    char *memory; /* NULL unless the processor can reach it */
} lum_gpu_buffer;

typedef struct lum_gpu_span {
    const lum_gpu_buffer *buffer; /* NULL for none */
    size_t offset, size;
} lum_gpu_span;

static inline void *lum_gpu_span_memory(lum_gpu_span span)
{
    return span.buffer->memory + span.offset;
}

typedef enum lum_gpu_attribute_type {
    LUM_GPU_NO_ATTRIBUTE,
    LUM_GPU_FLOAT2,
    LUM_GPU_FLOAT3,
    LUM_GPU_FLOAT4,
    LUM_GPU_UINT3,
    LUM_GPU_SHORT2,
    LUM_GPU_USHORT4,
    LUM_GPU_USHORT4_NORMALIZED,
    LUM_GPU_UBYTE4_NORMALIZED,
} lum_gpu_attribute_type;

/* Both arrays end at their first zeroes. An attribute's index is its location. */
typedef struct lum_gpu_vertex_layout {
    struct lum_gpu_stream {
        uint32_t stride;
        bool is_per_instance;
    } streams[LUM_GPU_MAX_STREAMS];
    struct lum_gpu_attribute {
        lum_gpu_attribute_type type;
        uint32_t stream, offset;
    } attributes[LUM_GPU_MAX_ATTRIBUTES];
} lum_gpu_vertex_layout;

typedef enum lum_topology {
    LUM_TOPOLOGY_TRIANGLES,
    LUM_TOPOLOGY_TRIANGLE_STRIP,
    LUM_TOPOLOGY_LINES,
    LUM_TOPOLOGY_POINTS,
} lum_topology;

/* What blends is premultiplied, and writes no depth. */
typedef enum lum_gpu_blend {
    LUM_GPU_REPLACE,
    LUM_GPU_OVER,
    LUM_GPU_OVER_ERASING_ALPHA, /* the target's alpha is covered, and the source's is not added to it */
} lum_gpu_blend;

typedef struct lum_spirv {
    const uint32_t *words;
    size_t size; /* in bytes; 0 for no shader */
} lum_spirv;

/* The nearest depth is 1, and an equal one passes. */
typedef struct lum_gpu_pipeline_desc {
    lum_spirv vertex, fragment;
    uint32_t specializations[LUM_GPU_SPECIALIZATIONS]; /* by the ids of the constants */
    const lum_gpu_vertex_layout *layout;               /* or NULL */
    lum_topology topology;
    lum_gpu_blend blend;
    lum_gpu_format color;
    bool has_depth, is_multisampled;
} lum_gpu_pipeline_desc;

typedef enum lum_gpu_sampling {
    LUM_GPU_ANISOTROPIC, /* where that is cheap */
    LUM_GPU_TRILINEAR,
    LUM_GPU_SHARPENED, /* rounding never mixes the second level into an image that is drawn at its own size */
    LUM_GPU_COMPARING, /* gives 1 where the reference is at least as near as the depth */
    LUM_GPU_SAMPLINGS
} lum_gpu_sampling;

typedef struct lum_gpu_texture {
    lum_gpu_image *image;                     /* NULL is white */
    uint8_t sampling, filter, wrap_u, wrap_v; /* a lum_gpu_sampling, a lum_filter and two lum_wrap */
} lum_gpu_texture;

/* What a shader does not read may be left out. */
typedef struct lum_gpu_bindings {
    lum_gpu_span uniforms, buffers[LUM_GPU_MAX_BUFFERS];
    lum_gpu_texture textures[LUM_GPU_MAX_IMAGES];
} lum_gpu_bindings;

typedef struct lum_gpu_rectangle {
    uint32_t x, y, width, height;
} lum_gpu_rectangle;

/* What changes between few draws. The scissor lies within the target. */
typedef struct lum_gpu_draw_state {
    lum_gpu_rectangle viewport, scissor;
    uint32_t constants[LUM_GPU_CONSTANTS_SIZE / 4]; /* push constants */
} lum_gpu_draw_state;

typedef struct lum_gpu_draw {
    const lum_gpu_pipeline *pipeline;
    uint32_t bindings[LUM_GPU_SETS], state; /* indices into the frame's; bindings serve only one of the sets */
    uint32_t count, instance_count, first_instance;
    bool has_short_indices, culls_back_faces, is_clockwise;
    lum_gpu_span streams[LUM_GPU_MAX_STREAMS], indices;
} lum_gpu_draw;

typedef enum lum_gpu_load {
    LUM_GPU_KEEP,
    LUM_GPU_CLEAR,
    LUM_GPU_OVERWRITE, /* the draws cover all of it */
} lum_gpu_load;

/* No draw may sample its pass's targets. Depth is cleared to 0. */
typedef struct lum_gpu_pass {
    uint32_t timer;
    lum_gpu_image *color, *depth; /* one of which may be NULL */
    lum_gpu_load color_load, depth_load;
    lum_vec4 clear_color;
    size_t first_draw, draw_count;
    bool is_encoded; /* its pipelines have LUM_GPU_ENCODED */

    /* Either may be NULL, or gets a copy of `color` afterward. The first then has its mipmaps made. */
    lum_gpu_image *copy;
    const lum_gpu_buffer *read_back;
} lum_gpu_pass;

typedef struct lum_gpu_frame {
    const lum_gpu_pass *passes;
    const lum_gpu_draw *draws;
    const lum_gpu_draw_state *states;
    const lum_gpu_bindings *bindings;
    size_t pass_count, bindings_count;
    lum_gpu_image *shown; /* of LUM_GPU_DISPLAY, for the window; or NULL */
    bool vsync;
} lum_gpu_frame;

typedef struct lum_gpu_progress {
    uint64_t submitted, finished;   /* frames */
    lum_time times[LUM_GPU_TIMERS]; /* of the passes of a recent one */
} lum_gpu_progress;

/* A function that returns a pointer returns NULL on failure. Nothing here waits for the GPU or the display, but for
 * `close`, which gives up in the end. */
typedef struct lum_gpu_driver {
    lum_driver_header header;

    /* The main thread, while nothing else is called. Where `close` has given up, the window must be left open too. */
    lum_gpu *(*open)(const lum_gpu_desc *desc, lum_gpu_info *info);
    void *(*save_cache)(lum_gpu *gpu, size_t *size); /* for free() */
    lum_status (*close)(lum_gpu *gpu, bool *has_given_up);

    /* Any thread, and many at once. */
    lum_gpu_pipeline *(*make_pipeline)(lum_gpu *gpu, const lum_gpu_pipeline_desc *desc);

    /* The render queue, as is the rest. They accept NULL, and wait for the frames that have used the thing. */
    void (*destroy_pipeline)(lum_gpu *gpu, lum_gpu_pipeline *pipeline);
    void (*destroy_image)(lum_gpu *gpu, lum_gpu_image *image);
    void (*destroy_buffer)(lum_gpu *gpu, lum_gpu_buffer *buffer);
    lum_status (*get_progress)(lum_gpu *gpu, lum_gpu_progress *progress);

    /* LUM_ERROR_TIMEOUT means that the GPU or the display is not ready. A frame that is not to be shown takes the place
     * of one that is still waiting for the display. */
    lum_status (*begin)(lum_gpu *gpu, bool is_shown);

    /* Between `begin` and `submit`. What `reserve` gives lasts for the frame, and is slow for the processor to read; on
     * failure it has no buffer. Every write comes before the frame's passes. */
    lum_gpu_span (*reserve)(lum_gpu *gpu, size_t size);
    lum_gpu_buffer *(*make_buffer)(lum_gpu *gpu, size_t size, bool is_read_back);
    void (*write_buffer)(lum_gpu *gpu, const lum_gpu_buffer *buffer, size_t offset, lum_gpu_span bytes);
    lum_gpu_image *(*make_image)(lum_gpu *gpu, const lum_gpu_image *desc);
    void (*write_image)(lum_gpu *gpu, lum_gpu_image *image, uint32_t level, uint32_t first_row, uint32_t rows,
                        lum_gpu_span texels);
    void (*make_mipmaps)(lum_gpu *gpu, lum_gpu_image *image); /* from its first level */

    lum_status (*submit)(lum_gpu *gpu, const lum_gpu_frame *frame);
} lum_gpu_driver;
