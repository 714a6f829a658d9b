/* The table of the physics driver. The driver integrates bodies and measures distances; it knows no entity, event or
 * save. Everything that reaches it has been checked, and has had its defaults filled in. */
#pragma once

#include "base/driver.h"

#include <lumina/body.h>
#include <lumina/joint.h>

enum {
    LUM_SIMULATOR_VERSION = 1
};

typedef struct lum_sim lum_sim;
typedef struct lum_sim_shape lum_sim_shape;
typedef struct lum_sim_body lum_sim_body;
typedef struct lum_sim_joint lum_sim_joint;

typedef struct lum_sim_pose {
    lum_vec3 position;
    lum_quat rotation;
} lum_sim_pose;

/* Not a compound. The points of a hull or a mesh are in the body's own axes, so it has no use for `pose`. */
typedef struct lum_sim_part {
    lum_shape_kind kind;
    lum_sim_pose pose;
    lum_vec3 size;
    float radius, height;
    const lum_vec3 *points;
    const uint32_t *indices;
    uint32_t point_count, triangle_count;
} lum_sim_part;

typedef struct lum_sim_body_desc {
    uint64_t id;
    const lum_sim_shape *shape; /* it must outlast the body */
    lum_body_kind kind;
    uint32_t flags; /* lum_body_flags */
    float mass, damping, angular_damping, gravity_scale;
    float friction, restitution;
    uint32_t layers, mask;
    bool is_trigger;
} lum_sim_body_desc;

/* The pose is that of the body's origin, and the velocity that of its centre of mass. */
typedef struct lum_sim_motion {
    lum_sim_pose pose;
    lum_vec3 velocity, spin;
    float rest_time;
    bool is_asleep;
} lum_sim_motion;

/* For one step. */
typedef struct lum_sim_load {
    lum_vec3 force, torque, impulse, angular_impulse;
} lum_sim_load;

/* Each frame is in its body's own axes, and has the joint's axis as its +X. At least one body is dynamic. */
typedef struct lum_sim_joint_desc {
    const lum_joint *joint;
    lum_sim_body *body, *other; /* the second may be NULL */
    lum_sim_pose frame, other_frame;
} lum_sim_joint_desc;

typedef struct lum_sim_touch {
    uint64_t a, b;
    lum_vec3 point, normal; /* from a toward b */
    float impulse;
    bool is_trigger; /* `a` is one */
    bool is_firm;    /* otherwise they are only close */
} lum_sim_touch;

/* One of the ways to cut up a step: calls `run` on batches that cover 0 to `count`, on any threads, and may park. */
typedef struct lum_sim_pool {
    uint32_t thread_count;
    lum_status (*parallel_for)(void *pool, size_t count, size_t min_batch,
                               lum_status (*run)(void *data, size_t begin, size_t end), void *data);
    void *pool;
} lum_sim_pool;

typedef struct lum_sim_step {
    float seconds;
    uint32_t parts, iterations;
    lum_vec3 gravity;
    lum_sim_pool pool;

    /* Called one at a time: the first for each dynamic body that is awake or has just been, and the second, perhaps
     * more than once, for each pair that is close and has such a body or a trigger. */
    void (*moved)(void *data, uint64_t id, const lum_sim_motion *motion);
    void (*touched)(void *data, const lum_sim_touch *touch);
    void *data;
} lum_sim_step;

/* `part` is a box, a sphere or a capsule, at its pose in the world. A sphere of no radius is a point. */
typedef struct lum_sim_probe {
    lum_sim_part part;
    uint32_t layers, mask; /* as a body's */
    bool sees_triggers;
    uint64_t ignored[2];
} lum_sim_probe;

typedef struct lum_sim_hit {
    uint64_t id; /* 0 if there is none */
    lum_vec3 point, normal;
    float share; /* of a cast's way */
    float depth; /* of an overlap */
    bool is_dynamic;
} lum_sim_hit;

typedef void lum_sim_visitor(void *data, const lum_sim_hit *hit);
typedef void lum_sim_pen(void *data, lum_vec3 from, lum_vec3 to);

/* A function that returns a pointer returns NULL on failure. Once a call on a simulation has failed, for want of
 * memory, it is good only for `destroy`. The same calls in the same order give the same bits. */
typedef struct lum_simulator {
    lum_driver_header header;

    /* A shape never changes, and belongs to no simulation. It fails with LUM_ERROR_INVALID for a hull that is flat. */
    lum_sim_shape *(*make_shape)(const lum_sim_part *parts, size_t count, lum_vec3 *center_of_mass);
    void (*destroy_shape)(lum_sim_shape *shape);
    void (*outline)(const lum_sim_shape *shape, lum_sim_pose pose, lum_sim_pen *draw_line, void *data);

    /* From here to `step`, one call at a time. Destroying a simulation destroys its bodies and joints, in linear time.
     */
    lum_sim *(*create)(void);
    void (*destroy)(lum_sim *sim);
    lum_sim_body *(*add_body)(lum_sim *sim, const lum_sim_body_desc *desc, const lum_sim_motion *motion);
    void (*remove_body)(lum_sim *sim, lum_sim_body *body); /* after its joints; it may take time for every pair */
    lum_status (*set_motion)(lum_sim *sim, lum_sim_body *body, const lum_sim_motion *motion);
    void (*set_load)(lum_sim_body *body, const lum_sim_load *load);
    void (*wake)(lum_sim_body *body);
    lum_sim_joint *(*add_joint)(lum_sim *sim, const lum_sim_joint_desc *desc);
    void (*remove_joint)(lum_sim *sim, lum_sim_joint *joint);
    lum_status (*step)(lum_sim *sim, const lum_sim_step *step);

    /* The rest change nothing, and may be called on many threads at once. The first visits the dynamic bodies that are
     * near one; the second stops `gap` short of what it meets; the third visits each body once, at its deepest. */
    lum_status (*neighbors)(const lum_sim *sim, const lum_sim_body *body, lum_sim_visitor *visit, void *data);
    lum_status (*cast)(const lum_sim *sim, const lum_sim_probe *probe, lum_vec3 way, float gap, lum_sim_hit *hit);
    lum_status (*overlap)(const lum_sim *sim, const lum_sim_probe *probe, lum_sim_visitor *visit, void *data);
} lum_simulator;
