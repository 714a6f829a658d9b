/* Handing a model's skeleton over to physics. See lum_ragdoll_create(3). */
#ifndef LUMINA_RAGDOLL_H
#define LUMINA_RAGDOLL_H

#include <lumina/body.h>
#include <lumina/character.h>

LUM_BEGIN_DECLS

#define LUM_RAGDOLL LUM_HANDLE_(lum_component, 121)      /* lum_ragdoll; on the entity with the model */
#define LUM_RAGDOLL_PART LUM_HANDLE_(lum_component, 122) /* lum_ragdoll_part; on each of its bodies */

enum {
    LUM_MAX_RAGDOLL_BONES = 32
};

typedef struct lum_ragdoll_desc {
    size_t size;
    const char *const *bones; /* those that get a body; by default all but the small ones */
    size_t bone_count;
    float mass;            /* of the whole; default 70 */
    lum_vec3 velocity;     /* on top of what it has */
    uint32_t layers, mask; /* of its colliders */
} lum_ragdoll_desc;

#define LUM_RAGDOLL_DESC(...) LUM_DESC(lum_ragdoll_desc, __VA_ARGS__)

/* Makes jointed bodies for the bones of an entity's model, which has loaded, with their pose and their velocity. From
 * then on those pose the model, and the entity follows them. Its collider, body and character, or its parent's if that
 * is a character, are set aside. `desc` may be NULL. On an entity that is a ragdoll already it does nothing. */
LUM_API lum_status lum_ragdoll_create(lum_engine *engine, lum_entity entity, const lum_ragdoll_desc *desc);

/* Destroys the bodies, puts back what was set aside, and goes over to the animation in `fade` seconds. Both calls may
 * be made wherever lum_entity_set may, and are deferred as that is. They never park. */
LUM_API lum_status lum_ragdoll_destroy(lum_engine *engine, lum_entity entity, float fade);

typedef struct lum_ragdoll_bone {
    lum_entity body;
    uint32_t node;     /* among the model's */
    lum_vec3 position; /* in the world, as of the last ANIMATION stage */
    lum_quat rotation;
} lum_ragdoll_bone;

/* The library fills all of it. */
typedef struct lum_ragdoll {
    lum_ragdoll_bone bones[LUM_MAX_RAGDOLL_BONES]; /* a parent before its children */
    uint32_t bone_count;
    uint32_t root;         /* the one among them that the entity follows, such as the hips */
    lum_vec3 offset;       /* to the entity, from the point under that which is level with the lowest body */
    float fade, fade_left; /* in seconds; not zero once its bodies have gone */

    bool has_collider, has_body, has_character; /* which of the next three have been set aside */
    bool moves_parent;                          /* they are the parent's, and it is the parent that follows */
    lum_collider collider;
    lum_body body;
    lum_character character;
    uint32_t reserved[8];
} lum_ragdoll;

typedef struct lum_ragdoll_part {
    lum_entity ragdoll; /* the entity with the model; this one is destroyed when that, or its LUM_RAGDOLL, goes */
    char bone[64];
    uint32_t reserved[6];
} lum_ragdoll_part;

LUM_END_DECLS

#endif
