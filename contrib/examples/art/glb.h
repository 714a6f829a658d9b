/* Writes a GLB file to stdout, for the tools that make the examples' art. It needs a little-endian processor. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The arrays at the top level of the JSON. */
typedef enum glb_list {
    GLB_NODES,
    GLB_MESHES,
    GLB_MATERIALS,
    GLB_TEXTURES,
    GLB_IMAGES,
    GLB_ANIMATIONS,
    GLB_ACCESSORS,
    GLB_VIEWS,
    GLB_LIST_COUNT,
} glb_list;

/* Each returns the index of what it adds. In the JSON, ' stands for ". */
int glb_add(glb_list list, const char *format, ...) __attribute__((format(printf, 2, 3)));
int glb_view(const void *bytes, size_t size);
int glb_accessor(const void *floats, size_t count, size_t width);

/* The scene is one node. Returns an exit status. */
int glb_write(int root);
