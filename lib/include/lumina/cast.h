/* Asking what is where. See lum_physics_cast(3).
 *
 * These are for the main thread, and for any system that has LUM_PHYSICS in .reads, any number of them at once. In a
 * tick they see the colliders as they were when the stage began, and in a frame as the last tick left them. None parks.
 */
#ifndef LUMINA_CAST_H
#define LUMINA_CAST_H

#include <lumina/body.h>

LUM_BEGIN_DECLS

/* A collider that has this keeps its recent poses, for a cast's .rewind. Add it with no value: that is the library's.
 */
#define LUM_LAG_COMPENSATED LUM_HANDLE_(lum_component, 76)

#define LUM_MAX_REWIND 1.0f /* in seconds */

typedef enum lum_cast_flags {
    LUM_CAST_TRIGGERS = 1 << 0, /* they count too */
} lum_cast_flags;

typedef struct lum_cast_desc {
    size_t size;
    lum_vec3 from;
    lum_vec3 to;            /* an overlap has no use for it */
    const lum_shape *shape; /* a box, a sphere or a capsule; NULL is a point, which makes a ray */
    lum_entity ignore;
    uint32_t mask;  /* only colliders that have one of these layers; default all */
    uint32_t flags; /* lum_cast_flags */
    float rewind;   /* colliders that have LUM_LAG_COMPENSATED are where they were this many seconds ago */
} lum_cast_desc;

#define LUM_CAST(...) LUM_DESC(lum_cast_desc, __VA_ARGS__)

typedef struct lum_hit {
    lum_entity entity; /* zero if the way is clear */
    lum_vec3 point;    /* on the collider; or where the way ends */
    lum_vec3 normal;   /* out of the collider */
    float distance;    /* that was covered */
    uint32_t reserved[3];
} lum_hit;

/* Finds the first collider on the way. A ray does not see one that it starts inside; a shape does, if it is going
 * further in. Of several at one distance it gives the lowest handle. */
LUM_API lum_status lum_physics_cast(lum_engine *engine, const lum_cast_desc *desc, lum_hit *hit);

/* Stores the `capacity` lowest handles, in order, of the colliders that the shape or the point overlaps at .from.
 * `count` gets how many there are in all, which may be more. */
LUM_API lum_status lum_physics_overlap(lum_engine *engine, const lum_cast_desc *desc, lum_entity *found,
                                       size_t capacity, size_t *count);

LUM_END_DECLS

#endif
