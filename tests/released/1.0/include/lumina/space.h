/* An index of points, which finds those in a region, or the nearest. See lum_space_create(3) and
 * lum_world_space(3). */
#ifndef LUMINA_SPACE_H
#define LUMINA_SPACE_H

#include <lumina/world.h>

LUM_BEGIN_DECLS

typedef struct lum_space lum_space;

/* The largest coordinate. The square of any distance is then a finite float. */
#define LUM_SPACE_EXTENT 1e18f

/* An empty index. Returns NULL on failure, and destroying accepts it. */
LUM_API lum_space *lum_space_create(void);
LUM_API void lum_space_destroy(lum_space *space);

typedef struct lum_points_desc {
    size_t size;
    size_t count; /* at most 268,435,456 */
    const lum_vec3 *positions;
    size_t stride;              /* in bytes, from one position to the next; default sizeof(lum_vec3) */
    const uint32_t *layers;     /* if not NULL, a set of bits for each point; zero means the first bit */
    const lum_entity *entities; /* if not NULL, what each point stands for */
} lum_points_desc;

#define LUM_POINTS(...) LUM_DESC(lum_points_desc, __VA_ARGS__)

/* Replaces the points with a copy of these; on failure there are none. `scheduler` may be NULL. Any thread, while no
 * other call uses this space. May park. */
LUM_API lum_status lum_space_build(lum_space *space, lum_scheduler *scheduler, const lum_points_desc *desc);

typedef enum lum_region_shape {
    LUM_REGION_ANYWHERE = 0,
    LUM_REGION_RADIUS = 1,
    LUM_REGION_BOX = 2,
    LUM_REGION_CONE = 3,
} lum_region_shape;

/* A region includes its boundary. */
typedef struct lum_region {
    size_t size;
    lum_region_shape shape;
    lum_vec3 center;    /* where distances are measured from, and the tip of a cone */
    float radius;       /* of a sphere or a cone */
    lum_vec3 direction; /* of a cone, of any length */
    float angle;        /* of a cone, from side to side */
    lum_vec3 min, max;  /* of a box */
    uint32_t layers;    /* only points that have one of these bits; default all */
} lum_region;

#define LUM_ANYWHERE(...) LUM_DESC(lum_region, .shape = LUM_REGION_ANYWHERE, __VA_ARGS__)
#define LUM_IN_RADIUS(...) LUM_DESC(lum_region, .shape = LUM_REGION_RADIUS, __VA_ARGS__)
#define LUM_IN_BOX(...) LUM_DESC(lum_region, .shape = LUM_REGION_BOX, __VA_ARGS__)
#define LUM_IN_CONE(...) LUM_DESC(lum_region, .shape = LUM_REGION_CONE, __VA_ARGS__)

typedef struct lum_neighbor {
    lum_entity entity;
    lum_vec3 position;
    float distance;
    uint32_t index; /* among the points that the space was built from */
    uint32_t layers;
} lum_neighbor;

/* Stores up to `capacity` of the region's points, in an order that depends on the space's points alone. `count` gets
 * how many it has in all, which may be more. Any thread, and many at once; never parks or allocates. */
LUM_API lum_status lum_space_find(const lum_space *space, const lum_region *region, lum_neighbor *found,
                                  size_t capacity, size_t *count);

/* Stores the `capacity` nearest, in order of distance and then of index. `count` gets how many were stored. */
LUM_API lum_status lum_space_find_nearest(const lum_space *space, const lum_region *region, lum_neighbor *found,
                                          size_t capacity, size_t *count);

#define LUM_SPACE LUM_HANDLE_(lum_component, 16)    /* in a system's .reads, gives it lum_world_space */
#define LUM_PRESENCE LUM_HANDLE_(lum_component, 17) /* lum_presence; with LUM_TRANSFORM, puts an entity there */

typedef struct lum_presence {
    uint32_t layers; /* zero means the first bit */
    uint32_t reserved[3];
} lum_presence;

/* Gives a world the components of this header and of perception.h. An engine's world has them already. The world's
 * thread, outside any system. */
LUM_API lum_status lum_world_add_space(lum_world *world);

/* For a system that reads LUM_SPACE: the entities where they were as its stage began, for it and its jobs to use until
 * it returns. Between stages, the world's thread gets them as they are, by a rebuild. Returns NULL on failure. */
LUM_API const lum_space *lum_world_space(lum_world *world);

LUM_END_DECLS

#endif
