/* Writes small glTF files for tests. JSON is given with ' for ". */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Adds an accessor over a buffer view of its own, and returns its index. `more` has its type, and any other members. */
uint32_t gltf_accessor(const void *bytes, size_t size, int component_type, size_t count, const char *more);

#define GLTF_NUMBERS(c_type, component_type, width, more, ...)                                  \
    gltf_accessor((c_type[]){ __VA_ARGS__ }, sizeof((c_type[]){ __VA_ARGS__ }), component_type, \
                  sizeof((c_type[]){ __VA_ARGS__ }) / sizeof(c_type) / (width), more)
#define GLTF_SCALARS(...) GLTF_NUMBERS(float, 5126, 1, "'type':'SCALAR'", __VA_ARGS__)
#define GLTF_VEC2S(...) GLTF_NUMBERS(float, 5126, 2, "'type':'VEC2'", __VA_ARGS__)
#define GLTF_VEC3S(...) GLTF_NUMBERS(float, 5126, 3, "'type':'VEC3'", __VA_ARGS__)
#define GLTF_VEC4S(...) GLTF_NUMBERS(float, 5126, 4, "'type':'VEC4'", __VA_ARGS__)
#define GLTF_INDICES(...) GLTF_NUMBERS(uint8_t, 5121, 1, "'type':'SCALAR'", __VA_ARGS__)

/* A whole file, with the accessors so far and these members, which may replace any others. It lasts until the next
 * call. */
const char *gltf_text(const char *members);

/* The members for a rectangle of 2 by 1 with Draco and with meshopt, and the URI of a WebP image of two green pixels.
 */
extern const char draco_rectangle[], meshopt_rectangle[], webp_uri[];
