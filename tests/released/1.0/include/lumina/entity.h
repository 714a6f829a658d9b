/* Entities and their components. See lum_entity_create(3), lum_entity_read(3) and lum_entity_set_parent(3).
 *
 * A change marked "deferred" is made at once on the world's thread. In a system that runs in parallel it is made at the
 * end of the stage, and dropped if its entity has died by then. No call here parks. */
#ifndef LUMINA_ENTITY_H
#define LUMINA_ENTITY_H

#include <lumina/world.h>

LUM_BEGIN_DECLS

/* Built-in components, and the types of their values. */
#define LUM_TRANSFORM LUM_HANDLE_(lum_component, 1)        /* lum_transform, relative to the parent if there is one */
#define LUM_GLOBAL_TRANSFORM LUM_HANDLE_(lum_component, 2) /* lum_transform; read only; as of the last tick's end */
#define LUM_FAMILY LUM_HANDLE_(lum_component, 3)           /* lum_family; read only */
#define LUM_NAME LUM_HANDLE_(lum_component, 4)             /* lum_name; read only */
#define LUM_LIFETIME LUM_HANDLE_(lum_component, 5)         /* lum_lifetime */
#define LUM_PERSISTENT LUM_HANDLE_(lum_component, 6)       /* a tag: the entity outlives a level change */

/* An entity has this, and LUM_GLOBAL_TRANSFORM, once it has been a parent or a child. */
typedef struct lum_family {
    lum_entity parent, first_child, next_sibling, previous_sibling;
} lum_family;

typedef struct lum_name {
    char text[64];
} lum_name;

/* Counts down in the LIFECYCLE stage, by scaled time. At zero the entity is destroyed. */
typedef struct lum_lifetime {
    double seconds;
    uint64_t reserved;
} lum_lifetime;

/* A component for a new entity. With `value` NULL it gets its initial value. */
typedef struct lum_part {
    lum_component component;
    const void *value;
} lum_part;

/* Deferred. They return the zero handle on failure. A deferred entity's handle is provisional: it can be used and
 * stored at once, and wherever the world holds it, it is replaced by the lasting one. */
LUM_API lum_entity lum_entity_create(lum_world *world);
LUM_API lum_entity lum_entity_create_with(lum_world *world, const lum_part *parts, size_t part_count);

/* LUM_SPAWN(world, { POSITION, &position }, { VELOCITY, &velocity }) */
#define LUM_SPAWN(world, ...) \
    lum_entity_create_with(world, LUM_ARRAY_(lum_part, __VA_ARGS__), LUM_LENGTH_(lum_part, __VA_ARGS__))

/* Here each part's value is an array of `count`. `entities`, if not NULL, gets the handles. Deferred. */
LUM_API lum_status lum_entity_create_many(lum_world *world, const lum_part *parts, size_t part_count,
                                          lum_entity *entities, size_t count);

/* Destroy the descendants too. An entity that is already dead is no error. Deferred. */
LUM_API lum_status lum_entity_destroy(lum_world *world, lum_entity entity);
LUM_API lum_status lum_entity_destroy_many(lum_world *world, const lum_entity *entities, size_t count);

/* Once this is false for an entity it stays so, unless a snapshot is restored. Any system may ask. */
LUM_API bool lum_entity_alive(lum_world *world, lum_entity entity);
LUM_API size_t lum_entity_count(lum_world *world);

/* Adds the component if need be, and copies `value`, or with NULL the initial value. Deferred. */
LUM_API lum_status lum_entity_set(lum_world *world, lum_entity entity, lum_component component, const void *value);

/* A component that is not there is no error. Deferred. */
LUM_API lum_status lum_entity_remove(lum_world *world, lum_entity entity, lum_component component);

/* Any system may ask, whatever it declares. */
LUM_API bool lum_entity_has(lum_world *world, lum_entity entity, lum_component component);

/* The value in place, until the next change that is not deferred; NULL if the entity is dead or lacks it. A system may
 * read its own batch's values, and those in .reads_others; it may write only its own batch's, of what it .writes. */
LUM_API const void *lum_entity_read(lum_world *world, lum_entity entity, lum_component component);
LUM_API void *lum_entity_write(lum_world *world, lum_entity entity, lum_component component);

/* lum_entity_read for many, which overlaps their cache misses. */
LUM_API lum_status lum_entity_read_many(lum_world *world, const lum_entity *entities, size_t count,
                                        lum_component component, const void **values);

/* A name has 1 to 63 bytes, and no two entities share one. NULL takes it away. Deferred. */
LUM_API lum_status lum_entity_set_name(lum_world *world, lum_entity entity, const char *name);

/* Returns the zero handle if no entity has that name. Any system may ask. */
LUM_API lum_entity lum_entity_find(lum_world *world, const char *name);

/* The child keeps its LUM_TRANSFORM, which is now relative to `parent`. The zero handle makes it a root. A cycle is
 * refused. Deferred. */
LUM_API lum_status lum_entity_set_parent(lum_world *world, lum_entity child, lum_entity parent);

LUM_END_DECLS

#endif
