/* The step: a pure function from the proxies to new poses, velocities and pairs.
 *
 * Each substep finds the pairs of the awake bodies, and wakes what they touch; groups them into islands; solves and
 * integrates each island; and sweeps what is fast. All but the grouping runs in parallel, and no job writes what
 * another reads. The trees only propose pairs: a pair counts if its own boxes overlap, and bodies and pairs are taken
 * in the order of their handles. So neither history nor threads show in the result.
 *
 * The results stay here until step_results.c gives them to the world. A step that is dropped leaves no trace. */
#pragma once

#include "physics/proxy.h"
#include "physics/solver.h"

#include <lumina/job.h>

typedef struct lum_step_plan {
    uint32_t substeps; /* 0 while time is frozen, when only the pairs of the dead end */
    float seconds;     /* of one */
    uint32_t iterations;
    lum_vec3 gravity;
} lum_step_plan;

/* Two colliders that touch, and did not as the step began. */
typedef struct lum_impact {
    lum_entity other;
    lum_pair_kind kind;
    lum_vec3 point, normal; /* toward the owner */
    float impulse;
} lum_impact;

/* One owner's pairs, as the step finds them. */
typedef struct lum_pair_update {
    lum_proxy *proxy;
    lum_vector pairs, previous; /* of lum_pair_entry: this substep's and the last one's */
    lum_vector impacts;         /* of lum_impact */
} lum_pair_update;

typedef struct lum_step_body {
    lum_solver_body solver;
    lum_placement placement;
    lum_pose pose;
    lum_vec3a last_center; /* as the substep began */
    lum_quat last_rotation;
    lum_pair_update update;
    lum_vector woken;   /* of pointers to the sleepers that it has just touched */
    lum_vector broken;  /* of lum_joint_broken */
    lum_tree_leaf leaf; /* in the step's tree; 0 until it has moved, for one that the step has woken */
    float mass;         /* that the solver sees in this substep */
    float rest_time;
    float added_inertia; /* in this substep; see lum_joint_add_inertia */
    bool is_new;         /* it has yet to get its impulses */
    bool is_continuous, is_asleep, is_runaway;
    bool is_stopped; /* by its sweep, in this substep */
} lum_step_body;

typedef struct lum_island {
    uint32_t first_member, first_constraint;
} lum_island;

/* All zeroes is ready for a plan. Its vectors are kept from step to step, and so are those in their elements. */
typedef struct lum_step {
    lum_scheduler *scheduler;
    lum_proxy_store *proxies;
    lum_step_plan plan;
    uint64_t number;        /* from 1 */
    atomic_bool is_awaited; /* the frame is over, so the main thread may take part */

    lum_vector bodies;  /* of lum_step_body: those awake by handle, and then those woken, round by round */
    lum_vector idle;    /* of lum_pair_update: the dirty proxies that are not awake, by handle */
    lum_aabb_tree tree; /* of the bodies, where they are now */

    lum_vector awake, sorting; /* of lum_keyed_proxy */
    uint64_t awake_version;    /* of the proxies, when the first was sorted */
    lum_vector roots, members; /* of uint32_t; see island.c */
    lum_vector islands;        /* of lum_island, and one more for the end */
    lum_vector constraints;    /* of lum_constraint */
} lum_step;

/* Runs it, on this job and others. May park. */
lum_status lum_step_run(lum_step *step);
void lum_step_free(lum_step *step);

static inline size_t lum_step_body_count(const lum_step *step)
{
    return LUM_ITEM_COUNT(&step->bodies, lum_step_body);
}

static inline lum_step_body *lum_step_body_at(const lum_step *step, size_t index)
{
    return &LUM_ITEMS(&step->bodies, lum_step_body)[index];
}

/* NULL unless the step simulates it. An index that an earlier step has left leads to another body, or to none. */
static inline lum_step_body *lum_step_body_of(const lum_step *step, const lum_proxy *proxy)
{
    if (!lum_proxy_is_dynamic(proxy) || proxy->step_index >= lum_step_body_count(step))
        return NULL;
    lum_step_body *body = lum_step_body_at(step, proxy->step_index);
    return body->update.proxy == proxy ? body : NULL;
}

static inline const lum_placement *lum_step_placement_of(const lum_step *step, const lum_proxy *proxy)
{
    const lum_step_body *body = lum_step_body_of(step, proxy);
    return body ? &body->placement : &proxy->placement;
}

static inline bool lum_step_joint_holds(const lum_step *step, const lum_joint_proxy *joint)
{
    return joint->value.is_bound && !joint->value.is_broken && joint->broken_in != step->number &&
           lum_joint_has_bodies(joint);
}

/* NULL for the world. */
static inline lum_proxy *lum_joint_partner(const lum_joint_proxy *joint, const lum_proxy *proxy)
{
    return joint->ends[joint->ends[0].proxy == proxy].proxy;
}

/* Whether a joint keeps its two bodies from colliding. */
static inline bool lum_step_joint_filters(const lum_step *step, const lum_joint_proxy *joint)
{
    return !(joint->value.flags & LUM_JOINT_COLLIDES) && lum_step_joint_holds(step, joint);
}

/* A parallel loop of the step. */
lum_status lum_step_for(const lum_step *step, const char *name, size_t count, size_t min_batch,
                        lum_status (*run)(void *data, size_t begin, size_t end), void *data);

/* narrow_phase.c. They find the pairs of a range of the bodies, or of the idle proxies. */
lum_status lum_narrow_phase_bodies(const lum_step *step, size_t begin, size_t end);
lum_status lum_narrow_phase_idle(const lum_step *step, size_t begin, size_t end);

/* pair_update.c. The first keeps those of a proxy's pairs that need no narrow phase to hold. The second adds a contact
 * for each manifold with one collider, with the impulses of those before. The third comes after the last substep. */
lum_status lum_pairs_keep(const lum_step *step, lum_pair_update *update);
lum_status lum_pairs_add_contacts(lum_step_body *body, const lum_proxy *other, const lum_manifold *manifolds,
                                  size_t count);
lum_status lum_pairs_add_joints(const lum_step *step, lum_step_body *body);
lum_status lum_pairs_finish(lum_pair_update *update);

/* For a trigger that is not yet among this substep's pairs. The point and the normal are for the event, if it is new.
 */
lum_status lum_pairs_add_trigger(lum_pair_update *update, lum_entity trigger, lum_vec3a point, lum_vec3a normal);

/* island.c. Groups the bodies, and solves and integrates each group. */
lum_status lum_islands_solve(lum_step *step, bool is_last_substep);

/* mass_ratio.c. Sets the `mass` of an island's bodies, before they are prepared. */
void lum_island_choose_masses(const lum_step *step, const uint32_t *members, size_t count);

/* integrate.c, in the order of their use. */
void lum_body_load(lum_step_body *body);
void lum_body_prepare(lum_step_body *body, float seconds);
void lum_body_integrate_velocity(lum_step_body *body, const lum_step_plan *plan);
void lum_body_integrate_position(lum_step_body *body, float seconds);

/* For a body that has moved already. The first brings its solver body up to date, and the second moves it by the
 * correction alone. */
void lum_body_update_inverses(lum_step_body *body);
void lum_body_correct_position(lum_step_body *body, float seconds);

void lum_body_place(lum_step_body *body, lum_pose pose);

/* The acceleration that it gives this body. */
lum_vec3a lum_body_gravity(const lum_step_body *body, const lum_step_plan *plan);

/* Points `*end` at a body's solver body, or at the constraint's stand-in for a proxy that is not dynamic, or NULL. */
void lum_constraint_attach(lum_constraint *constraint, lum_solver_body **end, const lum_step *step,
                           const lum_proxy *proxy);

/* contact_constraint.c and joint_constraint.c. Preparing comes before gravity, and storing after the solver. */
void lum_contact_prepare(lum_constraint *contact, const lum_step *step, lum_step_body *owner, lum_pair_entry *entry);
lum_status lum_contact_store(const lum_constraint *contact, lum_step_body *owner);
void lum_joint_prepare(lum_constraint *joint, const lum_step *step, lum_pair_entry *entry);
void lum_joint_store(const lum_constraint *joint);

/* A joint that pulls at a body acts on its rotation as a spring does, and under a heavy load as one that is too stiff
 * for the step: the links of a chain would shake until it came apart. So each body gets the inertia that integrating
 * this geometric stiffness implicitly would give it. Before the bodies are prepared. */
void lum_joint_add_inertia(const lum_step *step, const lum_pair_entry *entry);

/* Whether anchors that should be together are visibly apart, where the bodies are now. */
bool lum_joint_is_open(const lum_constraint *joint, const lum_step *step);

/* Whether it has a motor that is getting somewhere, however slowly. After the solver. */
bool lum_joint_is_driving(const lum_constraint *joint);

/* Whether it can break, and has a load that it did not have in the last substep. Before it is stored. */
bool lum_joint_is_newly_loaded(const lum_constraint *joint);

/* Whether its impulses are past its limits; and if so, fills `broken`. */
bool lum_joint_is_overloaded(const lum_constraint *joint, const lum_step *step, lum_joint_broken *broken);

/* continuous.c. Takes a body that has just moved fast back to the first thing that was in its way. */
void lum_body_sweep(const lum_step *step, lum_step_body *body);

/* After that, adds the triggers that it has met on its way. */
lum_status lum_body_sweep_triggers(const lum_step *step, lum_step_body *body);
