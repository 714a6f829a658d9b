/* Joints have twins as colliders do. The driver keeps nothing of a joint between steps, so any change makes it anew. */
#include "base/memory.h"
#include "physics/flaws.h"
#include "physics/mirror.h"

#include <stdlib.h>

typedef struct joint_twin joint_twin;

typedef struct end {
    joint_twin *joint;
    lum_twin *twin; /* NULL for the world, or while the joint is not made */
    lum_link link;  /* among the twin's attachments */
} end;

struct joint_twin {
    lum_entity entity;
    lum_joint value;
    lum_sim_joint *made;
    end ends[2];
    uint64_t flaw;
    lum_link link;
};

static void wake_ends(lum_physics *physics, const joint_twin *joint)
{
    lum_twin_wake(physics, joint->ends[0].twin);
    lum_twin_wake(physics, joint->ends[1].twin);
}

static void unmake(lum_physics *physics, joint_twin *joint)
{
    wake_ends(physics, joint);
    if (joint->made)
        physics->shapes.driver->remove_joint(physics->sim, joint->made);
    joint->made = NULL;
    for (end *each = joint->ends; each < joint->ends + 2; each++) {
        if (each->twin)
            lum_list_remove(&each->twin->attachments, &each->link);
        each->twin = NULL;
    }
}

void lum_joints_let_go(lum_physics *physics, lum_twin *twin)
{
    while (twin->attachments.first)
        unmake(physics, LUM_CONTAINER_OF(twin->attachments.first, end, link)->joint);
}

void lum_joints_wake_partners(lum_physics *physics, const lum_twin *twin)
{
    LUM_LIST_FOR_EACH(link, &twin->attachments)
        wake_ends(physics, LUM_CONTAINER_OF(link, end, link)->joint);
}

static lum_sim_pose place_of(const lum_twin *twin)
{
    return twin ? lum_twin_pose(twin) : (lum_sim_pose){ .rotation = LUM_QUAT_IDENTITY };
}

static void bind(lum_joint *joint, lum_sim_pose body, lum_sim_pose other)
{
    const lum_quat into_other = lum_quat_inverse(other.rotation);
    const lum_vec3 anchor = lum_vec3_add(body.position, lum_quat_rotate(body.rotation, joint->anchor));
    if (joint->kind != LUM_JOINT_SPRING)
        joint->other_anchor = lum_quat_rotate(into_other, lum_vec3_subtract(anchor, other.position));
    joint->rest = lum_quat_multiply(into_other, body.rotation);
    joint->is_bound = true;
}

/* A rotation that takes +X along the axis. */
static lum_quat frame_of(lum_vec3 axis)
{
    const lum_quat x_to_forward = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(0, 1, 0), LUM_PI / 2);
    return lum_quat_multiply(lum_quat_looking(lum_vec3_length(axis) > 0 ? axis : lum_vec3_make(0, 0, 1)), x_to_forward);
}

static lum_status make(lum_physics *physics, joint_twin *joint)
{
    lum_joint *value = &joint->value;
    lum_twin *const twins[] = { lum_twin_of(physics, value->body), lum_twin_of(physics, value->other) };
    if (!twins[0] || !twins[0]->body || (value->other.id && !(twins[1] && twins[1]->body)) ||
        !(lum_twin_is_dynamic(twins[0]) || lum_twin_is_dynamic(twins[1])))
        return LUM_OK;
    if (!value->is_bound) {
        bind(value, place_of(twins[0]), place_of(twins[1]));
        *(lum_joint *)lum_store_edit(&physics->world->store, joint->entity, LUM_JOINT.id) = *value;
    }
    const lum_quat frame = frame_of(value->axis);
    const lum_sim_joint_desc desc = { value,
                                      twins[0]->body,
                                      twins[1] ? twins[1]->body : NULL,
                                      { value->anchor, frame },
                                      { value->other_anchor,
                                        lum_quat_multiply(lum_quat_normalize(value->rest), frame) } };
    if (!(joint->made = physics->shapes.driver->add_joint(physics->sim, &desc)))
        return lum_error_status();
    for (int i = 0; i < 2; i++) {
        joint->ends[i] = (end){ .joint = joint, .twin = twins[i] };
        if (twins[i])
            lum_list_append(&twins[i]->attachments, &joint->ends[i].link);
    }
    wake_ends(physics, joint);
    return LUM_OK;
}

static lum_status update_row(lum_physics *physics, lum_table *table, uint32_t row)
{
    const lum_entity entity = lum_table_entities(table)[row];
    const lum_joint *value = (const lum_joint *)lum_table_values(table, LUM_JOINT) + row;
    joint_twin *joint = lum_index_find(&physics->joints, entity.id);
    if (!joint) {
        if (!(joint = lum_allocate(1, sizeof *joint, "a joint")) ||
            !lum_index_add(&physics->joints, entity.id, joint, "a joint")) {
            free(joint);
            return lum_error_status();
        }
        joint->entity = entity;
        lum_list_append(&physics->joint_list, &joint->link);
    }
    if (joint->made && LUM_SAME_UP_TO(unused, joint->value, *value))
        return LUM_OK;
    unmake(physics, joint);
    joint->value = *value;
    if (lum_check_joint(value))
        return make(physics, joint);
    lum_physics_refuse(physics, entity, &joint->flaw);
    return LUM_OK;
}

static void forget(lum_physics *physics, joint_twin *joint)
{
    lum_list_remove(&physics->joint_list, &joint->link);
    lum_index_remove(&physics->joints, joint->entity.id);
    free(joint);
}

lum_status lum_joints_update(lum_physics *physics)
{
    size_t count;
    const bool all = physics->is_building || physics->joints_are_due;
    physics->joints_are_due = false;
    if (lum_mirror_survey(physics, (const lum_component[]){ LUM_JOINT, { 0 } }, all, update_row, &count) != LUM_OK)
        return lum_error_status();
    for (lum_link *link = physics->joint_list.first; physics->joints.count > count;) {
        joint_twin *joint = LUM_CONTAINER_OF(link, joint_twin, link);
        link = link->next;
        if (!lum_store_value(&physics->world->store, joint->entity, LUM_JOINT.id)) {
            unmake(physics, joint);
            forget(physics, joint);
        }
    }
    return LUM_OK;
}

void lum_joints_clear(lum_physics *physics)
{
    LUM_LIST_FOR_EACH(link, &physics->joint_list)
        forget(physics, LUM_CONTAINER_OF(link, joint_twin, link));
}
