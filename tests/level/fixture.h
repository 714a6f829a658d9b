/* Writes levels, and looks at what they spawn.
 *
 * Mesh 0, "Slab", is a white and unlit box from (-1 0 -2) to (1 1 2). Mesh 1 is the same with all its weight on the
 * first joint of a skin. A sampler with input 4 and output 5 goes from the origin to (0 4 0) in a second. */
#pragma once

#include "asset/fixture.h"

/* `json` goes into the file's top object, with single quotes for double ones. `roots` lists the scene's nodes. */
void write_level(const char *path, const char *roots, const char *json);

/* A clip that lifts one node. */
#define LIFT(name, node)                                                                                      \
    "{'name':'" name "','samplers':[{'input':4,'output':5}],'channels':[{'sampler':0,'target':{'node':" #node \
    ",'path':'translation'}}]}"

/* Loads level.gltf, waits for it, and spawns it at the origin. */
lum_entity spawn_level(void);

/* Writes a file in the asset root, with double quotes for single ones. It takes its place whole, so that --watch sees
 * one change. */
void write_asset(const char *path, const char *format, ...) LUM_PRINTF(2, 3);

/* The same for a white PNG file, whose first pixel is magenta. */
void write_image(const char *path, uint32_t width, uint32_t height);

/* Each of these must exist. */
lum_entity named(const char *name);
const void *component_of(lum_entity entity, lum_component component);
#define GET(type, name, component) ((const type *)component_of(named(name), component))

bool has(const char *name, lum_component component);
lum_entity parent_of(lum_entity entity);

#define REQUIRE_VECTOR(actual, x_, y_, z_)                                              \
    do {                                                                                \
        const lum_vec3 actual_ = (actual);                                              \
        if (!(lum_vec3_distance(actual_, lum_vec3_make(x_, y_, z_)) < 1e-3f))           \
            ck_abort_msg("%s is (%g %g %g)", #actual, actual_.x, actual_.y, actual_.z); \
    } while (0)
