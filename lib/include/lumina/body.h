/* Rigid bodies, their shapes, and what they touch. See lumina-physics(7) and lum_body_apply_force(3).
 *
 * The step runs between ticks, on a copy, so what a tick changes shows in the next. Units are metres, kilograms and
 * seconds. In every field of a new value zero is the default, and a rotation that is all zeroes is none. Once it is in
 * the world, a friction or a gravity scale of zero is just that; see <lumina/zeros.h>. */
#ifndef LUMINA_BODY_H
#define LUMINA_BODY_H

#include <lumina/component.h>
#include <lumina/zeros.h>

LUM_BEGIN_DECLS

#define LUM_PHYSICS LUM_HANDLE_(lum_component, 96)        /* the singleton lum_physics_settings; see cast.h */
#define LUM_SHAPES LUM_HANDLE_(lum_component, 97)         /* the type of buffers of lum_shape */
#define LUM_COLLIDER LUM_HANDLE_(lum_component, 98)       /* lum_collider; it needs LUM_TRANSFORM */
#define LUM_BODY LUM_HANDLE_(lum_component, 99)           /* lum_body; without it a collider is static */
#define LUM_CONTACT_BEGUN LUM_HANDLE_(lum_component, 100) /* these four are events, of lum_contact */
#define LUM_CONTACT_ENDED LUM_HANDLE_(lum_component, 101)
#define LUM_TRIGGER_ENTERED LUM_HANDLE_(lum_component, 102)
#define LUM_TRIGGER_LEFT LUM_HANDLE_(lum_component, 103)

typedef struct lum_physics_settings {
    lum_vec3 gravity;    /* it starts as 9.81 down, and zero is none */
    float longest_step;  /* a longer tick is cut into equal parts, 64 at most; zero is 1/60 */
    uint32_t iterations; /* of the solver; zero is 10 */
    uint32_t reserved[11];
} lum_physics_settings;

typedef enum lum_shape_kind {
    LUM_SHAPE_BOX = 0,
    LUM_SHAPE_SPHERE = 1,
    LUM_SHAPE_CAPSULE = 2,  /* along Y */
    LUM_SHAPE_HULL = 3,     /* the convex hull of a model */
    LUM_SHAPE_MESH = 4,     /* a model's triangles; not for a dynamic body or a compound */
    LUM_SHAPE_COMPOUND = 5, /* boxes, spheres, capsules and hulls */
    LUM_SHAPE_TILES = 6,    /* the solid tiles of the entity's LUM_TILE_MAP; not for a dynamic body or a compound */
} lum_shape_kind;

/* An entity's scale applies to its shape. */
typedef struct lum_shape {
    lum_shape_kind kind;
    lum_vec3 size;        /* of a box, from side to side; tiles have only a depth, and zero is 100 at any scale */
    float radius, height; /* the second of a capsule, with its ends */
    lum_asset model;      /* the entity takes part once this has loaded */
    lum_buffer parts;     /* of a compound: a buffer of LUM_SHAPES */
    lum_vec3 position;    /* within the entity, or the compound */
    lum_quat rotation;
    uint32_t reserved[1];
    lum_node node; /* if not zero, only this node of `model` counts, in the node's own axes */
} lum_shape;

static inline lum_shape lum_shape_box(float width, float height, float depth)
{
    const lum_shape shape = { LUM_SHAPE_BOX, { width, height, depth }, 0,     0,    { 0 }, { 0 },
                              { 0, 0, 0 },   { 0, 0, 0, 0 },           { 0 }, { 0 } };
    return shape;
}

static inline lum_shape lum_shape_sphere(float radius)
{
    lum_shape shape = lum_shape_box(0, 0, 0);
    shape.kind = LUM_SHAPE_SPHERE;
    shape.radius = radius;
    return shape;
}

static inline lum_shape lum_shape_capsule(float radius, float height)
{
    lum_shape shape = lum_shape_sphere(radius);
    shape.kind = LUM_SHAPE_CAPSULE;
    shape.height = height;
    return shape;
}

typedef enum lum_collider_flags {
    LUM_COLLIDER_TRIGGER = 1 << 0, /* it stops nothing, and tells of the bodies and characters that are in it */
    LUM_COLLIDER_NO_FRICTION = 1 << 1,
} lum_collider_flags;

/* Two colliders meet if each has a layer that is in the other's mask. */
typedef struct lum_collider {
    lum_shape shape;
    float friction;    /* default 0.5; a pair has the root of their product */
    float restitution; /* from 0 to 1; a pair has the greater */
    uint32_t layers;   /* zero means the first bit */
    uint32_t mask;     /* zero is all */
    uint32_t flags;    /* lum_collider_flags */
    uint32_t zeros;    /* LUM_ZEROS_LITERAL, or 0 */
    uint32_t reserved[6];
} lum_collider;

typedef enum lum_body_kind {
    LUM_BODY_DYNAMIC = 0,   /* physics moves it, so it cannot have a parent */
    LUM_BODY_KINEMATIC = 1, /* it follows its transform, and carries or shoves what is dynamic */
    LUM_BODY_STATIC = 2,
} lum_body_kind;

typedef enum lum_body_flags {
    LUM_BODY_LOCK_X = 1 << 0, /* it does not move along this axis of the world */
    LUM_BODY_LOCK_Y = 1 << 1,
    LUM_BODY_LOCK_Z = 1 << 2,
    LUM_BODY_LOCK_TURN_X = 1 << 3, /* it does not turn about it */
    LUM_BODY_LOCK_TURN_Y = 1 << 4,
    LUM_BODY_LOCK_TURN_Z = 1 << 5,
    LUM_BODY_2D = LUM_BODY_LOCK_Z | LUM_BODY_LOCK_TURN_X | LUM_BODY_LOCK_TURN_Y,
    LUM_BODY_CONTINUOUS = 1 << 6, /* however fast, it does not pass through what is thin */
    LUM_BODY_NEVER_SLEEPS = 1 << 7,
    LUM_BODY_NO_GRAVITY = 1 << 8,
} lum_body_flags;

/* Its centre of mass is that of its shape. Any change wakes it, but for one that sets `is_asleep`. */
typedef struct lum_body {
    lum_body_kind kind;
    uint32_t flags;                 /* lum_body_flags */
    float mass;                     /* zero is 1 */
    float damping, angular_damping; /* each second, a speed falls by e to this power */
    float gravity_scale;            /* default 1 */

    /* In the world's axes. A kinematic body's are worked out from how its transform has moved. */
    lum_vec3 velocity, spin;

    /* At its centre of mass. They act in the next step, which clears them. */
    lum_vec3 force, torque, impulse, angular_impulse;

    float rest_time; /* for how long it has been nearly still */
    bool is_asleep;
    bool has_jumped; /* see lum_body_teleport */
    uint8_t unused[2];
    uint32_t zeros; /* LUM_ZEROS_LITERAL, or 0 */
    uint32_t reserved[5];
} lum_body;

/* For a trigger's event, `a` is the trigger. For a contact's it has the lower handle. When a contact ends, either may
 * be dead, and the rest is zero. */
typedef struct lum_contact {
    lum_entity a, b;
    lum_vec3 point;
    lum_vec3 normal; /* from `a` toward `b` */
    float impulse;   /* along the normal, in the step in which they met */
    uint32_t reserved[5];
} lum_contact;

/* These may be made wherever lum_entity_set may, and are deferred as it is. None parks. `point` is in the world, or
 * NULL for the centre of mass. On an entity that is not a dynamic body they do nothing. */
LUM_API lum_status lum_body_apply_force(lum_engine *engine, lum_entity body, lum_vec3 force, const lum_vec3 *point);
LUM_API lum_status lum_body_apply_impulse(lum_engine *engine, lum_entity body, lum_vec3 impulse, const lum_vec3 *point);

/* Moves a body or a character without sweeping anything along, and stops it. `rotation` may be NULL. Deferred too. */
LUM_API lum_status lum_body_teleport(lum_engine *engine, lum_entity body, lum_vec3 position, const lum_quat *rotation);

LUM_END_DECLS

#endif
