/* Keeps the driver's joints in step with the components.
 *
 * Joints have proxies as colliders do. The driver keeps nothing of a joint between steps, so any change makes it anew.
 */
#include "base/memory.h"
#include "physics/proxies.h"
#include "physics/validate.h"
#include "world/raw_access.h"

#include <stdlib.h>

typedef struct joint_proxy joint_proxy;

typedef struct end {
    joint_proxy *joint;
    lum_proxy *proxy; /* NULL for the world, or while the joint is not made */
    lum_link link;    /* among the proxy's attachments */
} end;

struct joint_proxy {
    lum_entity entity;
    lum_joint value;
    lum_sim_joint *made;
    end ends[2];
    uint64_t flaw;
    lum_link link;
};

static void wake_ends(lum_physics *physics, const joint_proxy *joint)
{
    lum_proxy_wake(physics, joint->ends[0].proxy);
    lum_proxy_wake(physics, joint->ends[1].proxy);
}

static void unmake(lum_physics *physics, joint_proxy *joint)
{
    wake_ends(physics, joint);
    if (joint->made)
        physics->shapes.driver->remove_joint(physics->sim, joint->made);
    joint->made = NULL;
    for (end *each = joint->ends; each < joint->ends + 2; each++) {
        if (each->proxy)
            lum_list_remove(&each->proxy->attachments, &each->link);
        each->proxy = NULL;
    }
}

void lum_joints_release(lum_physics *physics, lum_proxy *proxy)
{
    while (proxy->attachments.first)
        unmake(physics, LUM_CONTAINER_OF(proxy->attachments.first, end, link)->joint);
}

void lum_joints_wake_partners(lum_physics *physics, const lum_proxy *proxy)
{
    LUM_LIST_FOR_EACH(link, &proxy->attachments)
        wake_ends(physics, LUM_CONTAINER_OF(link, end, link)->joint);
}

static lum_sim_pose place_of(const lum_proxy *proxy)
{
    return proxy ? lum_proxy_pose(proxy) : (lum_sim_pose){ .rotation = LUM_QUAT_IDENTITY };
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

static lum_status make(lum_physics *physics, joint_proxy *joint)
{
    lum_joint *value = &joint->value;
    lum_proxy *const proxies[] = { lum_proxy_of(physics, value->body), lum_proxy_of(physics, value->other) };
    if (!proxies[0] || !proxies[0]->body || (value->other.id && !(proxies[1] && proxies[1]->body)) ||
        !(lum_proxy_is_dynamic(proxies[0]) || lum_proxy_is_dynamic(proxies[1])))
        return LUM_OK;
    if (!value->is_bound) {
        bind(value, place_of(proxies[0]), place_of(proxies[1]));
        *(lum_joint *)lum_world_edit_value(physics->world, joint->entity, LUM_JOINT.id) = *value;
    }
    const lum_quat frame = frame_of(value->axis);
    const lum_sim_joint_desc desc = { value,
                                      proxies[0]->body,
                                      proxies[1] ? proxies[1]->body : NULL,
                                      { value->anchor, frame },
                                      { value->other_anchor,
                                        lum_quat_multiply(lum_quat_normalize(value->rest), frame) } };
    if (!(joint->made = physics->shapes.driver->add_joint(physics->sim, &desc)))
        return lum_error_status();
    for (int i = 0; i < 2; i++) {
        joint->ends[i] = (end){ .joint = joint, .proxy = proxies[i] };
        if (proxies[i])
            lum_list_append(&proxies[i]->attachments, &joint->ends[i].link);
    }
    wake_ends(physics, joint);
    return LUM_OK;
}

static lum_status update_row(lum_physics *physics, lum_table *table, uint32_t row)
{
    const lum_entity entity = lum_table_entities(table)[row];
    const lum_joint *value = (const lum_joint *)lum_table_values(table, LUM_JOINT) + row;
    joint_proxy *joint = lum_id_map_find(&physics->joints, entity.id);
    if (!joint) {
        if (!(joint = lum_allocate(1, sizeof *joint, "a joint")) ||
            !lum_id_map_add(&physics->joints, entity.id, joint, "a joint")) {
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

static void forget(lum_physics *physics, joint_proxy *joint)
{
    lum_list_remove(&physics->joint_list, &joint->link);
    lum_id_map_remove(&physics->joints, joint->entity.id);
    free(joint);
}

lum_status lum_joints_update(lum_physics *physics)
{
    size_t count;
    const bool all = physics->is_building || physics->joints_are_due;
    physics->joints_are_due = false;
    if (lum_physics_scan_table(physics, (const lum_component[]){ LUM_JOINT, { 0 } }, all, update_row, &count) != LUM_OK)
        return lum_error_status();
    for (lum_link *link = physics->joint_list.first; physics->joints.count > count;) {
        joint_proxy *joint = LUM_CONTAINER_OF(link, joint_proxy, link);
        link = link->next;
        if (!lum_world_value(physics->world, joint->entity, LUM_JOINT.id)) {
            unmake(physics, joint);
            forget(physics, joint);
        }
    }
    return LUM_OK;
}

void lum_joints_clear(lum_physics *physics)
{
    LUM_LIST_FOR_EACH(link, &physics->joint_list)
        forget(physics, LUM_CONTAINER_OF(link, joint_proxy, link));
}
