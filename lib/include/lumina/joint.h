/* Joints between bodies. See lumina-physics(7). */
#ifndef LUMINA_JOINT_H
#define LUMINA_JOINT_H

#include <lumina/component.h>

LUM_BEGIN_DECLS

#define LUM_JOINT LUM_HANDLE_(lum_component, 104)        /* lum_joint; on any entity */
#define LUM_JOINT_BROKEN LUM_HANDLE_(lum_component, 107) /* the event lum_joint_broken */

typedef enum lum_joint_kind {
    LUM_JOINT_FIXED = 0,
    LUM_JOINT_HINGE = 1,      /* `body` turns about the axis, anticlockwise */
    LUM_JOINT_BALL = 2,       /* it turns freely; with limits, the axis strays by at most `max` */
    LUM_JOINT_SLIDER = 3,     /* it moves along the axis */
    LUM_JOINT_SPRING = 4,     /* between the two anchors; with limits and no stiffness it is a rope */
    LUM_JOINT_CONE_TWIST = 5, /* the axis strays by at most `swing`; the limits are on the twist about it */
} lum_joint_kind;

typedef enum lum_joint_flags {
    LUM_JOINT_LIMITED = 1 << 0,
    LUM_JOINT_COLLIDES = 1 << 1, /* its two bodies still collide with each other */
} lum_joint_flags;

/* It holds its bodies as they stand when it first finds both, which is also where its angle or its travel is zero. It
 * does nothing while either is dead or has no collider. Anchors and axes turn with their entity, and are not scaled. */
typedef struct lum_joint {
    lum_joint_kind kind;
    uint32_t flags; /* lum_joint_flags */
    lum_entity body;
    lum_entity other;      /* zero is the world */
    lum_vec3 anchor;       /* within `body` */
    lum_vec3 axis;         /* the same; zero is +Z */
    lum_vec3 other_anchor; /* within `other`; the library sets it, except for a spring */
    float min, max;        /* the limits of the angle, the travel or the length */
    float motor_speed;     /* of a hinge or a slider */
    float motor_strength;  /* its greatest torque or force; zero is no motor */
    float length;          /* of a spring, at rest */
    float stiffness;       /* its force for each metre */
    float damping;         /* and for each metre a second */

    /* The library's. Clear `is_bound` to have it take hold afresh. */
    lum_quat rest;
    bool is_bound;
    bool is_broken; /* it then does nothing, until the game clears this */
    uint8_t unused[2];

    float swing;                     /* of a cone-twist: half the angle of its cone */
    float break_force, break_torque; /* past which it breaks; zero is never */
    uint32_t reserved[1];
} lum_joint;

/* Events are in the order of `joint`. */
typedef struct lum_joint_broken {
    lum_entity joint, body, other;
    float force, torque; /* that it would have taken to hold, the second about the anchor */
    uint32_t reserved[8];
} lum_joint_broken;

LUM_END_DECLS

#endif
