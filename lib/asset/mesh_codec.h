/* The tables of the drivers that decompress a glTF's geometry. Their functions work on any thread, and never park. */
#pragma once

#include "base/driver.h"

enum {
    LUM_MESH_CODEC_VERSION = 1
};

/* These two are in the order of EXT_meshopt_compression. */
typedef enum lum_meshopt_mode {
    LUM_MESHOPT_ATTRIBUTES,
    LUM_MESHOPT_TRIANGLES,
    LUM_MESHOPT_INDICES,
} lum_meshopt_mode;

typedef enum lum_meshopt_filter {
    LUM_MESHOPT_NO_FILTER,
    LUM_MESHOPT_OCTAHEDRAL,
    LUM_MESHOPT_QUATERNION,
    LUM_MESHOPT_EXPONENTIAL,
} lum_meshopt_filter;

typedef struct lum_meshopt_stream {
    const void *bytes;
    size_t size;
    size_t count, stride; /* of the elements that it holds */
    lum_meshopt_mode mode;
    lum_meshopt_filter filter;
} lum_meshopt_stream;

typedef struct lum_meshopt_driver {
    lum_driver_header header;

    /* The stream must keep the extension's rules for strides and counts. Returns false if its bytes are damaged. */
    bool (*decode)(const lum_meshopt_stream *stream, void *output);
} lum_meshopt_driver;

typedef struct lum_draco_mesh {
    uint32_t vertex_count, triangle_count;
    const uint32_t *indices; /* which may be out of range */
} lum_draco_mesh;

/* Its values are packed, one element for each vertex, and last as long as the mesh. */
typedef struct lum_draco_attribute {
    const char *values;
    uint32_t type; /* glTF's "componentType" */
    uint32_t width;
} lum_draco_attribute;

typedef struct lum_draco_driver {
    lum_driver_header header;

    /* Refuses more than `most` vertices or triangles. Returns NULL after lum_fail. */
    lum_draco_mesh *(*decode)(const void *bytes, size_t size, uint32_t most);
    lum_status (*attribute)(lum_draco_mesh *mesh, uint32_t unique_id, lum_draco_attribute *attribute);
    void (*destroy)(lum_draco_mesh *mesh);
} lum_draco_driver;
