/* Updates the proxies of joints from their components, and binds each once it has found its bodies. */
#include "base/memory.h"
#include "physics/physics_state.h"
#include "physics/validate.h"

#include <stdlib.h>

/* A joint also decides whether a trigger sees the body that it is tied to. */
void lum_joint_disturb(lum_physics *physics, const lum_joint_proxy *joint)
{
    for (const lum_joint_end *end = joint->ends; end < joint->ends + 2; end++)
        lum_proxy_enlist(&physics->proxies, end->proxy, LUM_LIST_DIRTY);
}

static void wake_ends(lum_physics *physics, const lum_joint_proxy *joint)
{
    lum_joint_disturb(physics, joint);
    lum_physics_wake_later(physics, joint->ends[0].proxy);
    lum_physics_wake_later(physics, joint->ends[1].proxy);
}

static void detach(lum_physics *physics, lum_joint_proxy *joint)
{
    wake_ends(physics, joint);
    for (lum_joint_end *end = joint->ends; end < joint->ends + 2; end++) {
        if (!end->proxy)
            continue;
        lum_list_remove(&end->proxy->joints, &end->link);
        lum_proxy_release_if_unused(&physics->proxies, end->proxy);
        end->proxy = NULL;
    }
}

static lum_status attach(lum_physics *physics, lum_joint_proxy *joint)
{
    const lum_entity entities[] = { joint->value.body, joint->value.other };
    for (int i = 0; i < 2 && entities[i].id; i++) {
        lum_joint_end *end = &joint->ends[i];
        *end = (lum_joint_end){ joint, .proxy = lum_proxy_obtain(&physics->proxies, entities[i]) };
        if (!end->proxy)
            return lum_error_status();
        lum_list_append(&end->proxy->joints, &end->link);
    }
    wake_ends(physics, joint);
    return LUM_OK;
}

static lum_pose pose_of(const lum_proxy *proxy)
{
    return proxy ? lum_proxy_pose(proxy) : (lum_pose){ .rotation = LUM_QUAT_IDENTITY };
}

static void bind_if_ready(lum_physics *physics, lum_joint_proxy *joint)
{
    lum_joint *value = &joint->value;
    if (value->is_bound || !lum_joint_has_bodies(joint))
        return;
    const lum_pose body = pose_of(joint->ends[0].proxy), other = pose_of(joint->ends[1].proxy);
    const lum_quat into_other = lum_quat_inverse(other.rotation);
    const lum_vec3 anchor = lum_vec3_add(body.position, lum_quat_rotate(body.rotation, value->anchor));
    if (value->kind != LUM_JOINT_SPRING)
        value->other_anchor = lum_quat_rotate(into_other, lum_vec3_subtract(anchor, other.position));
    value->rest = lum_quat_multiply(into_other, body.rotation);
    value->is_bound = true;
    *(lum_joint *)lum_world_edit_value(physics->world, joint->entity, LUM_JOINT.id) = *value;
    wake_ends(physics, joint);
}

static bool joints_agree(const lum_joint *a, const lum_joint *b)
{
    return LUM_SAME_UP_TO(unused, *a, *b) && LUM_SAME(a->swing, b->swing) && LUM_SAME(a->break_force, b->break_force) &&
           LUM_SAME(a->break_torque, b->break_torque);
}

/* Returns NULL after lum_fail. */
static lum_joint_proxy *add_joint(lum_physics *physics, lum_entity entity)
{
    lum_joint_proxy *joint = lum_allocate(1, sizeof *joint, "a joint");
    if (!joint || !lum_id_map_add(&physics->joints, entity.id, joint, "a joint")) {
        free(joint);
        return NULL;
    }
    joint->entity = entity;
    return joint;
}

static lum_status update(void *data, lum_entity entity)
{
    lum_physics *physics = data;
    const lum_joint *value = lum_world_value(physics->world, entity, LUM_JOINT.id);
    lum_joint_proxy *joint = lum_id_map_find(&physics->joints, entity.id);
    if (value ? joint && joints_agree(&joint->value, value) : !joint)
        return LUM_OK;
    if (!joint && !(joint = add_joint(physics, entity)))
        return lum_error_status();
    detach(physics, joint);
    if (!value) {
        lum_id_map_remove(&physics->joints, entity.id);
        free(joint);
        return LUM_OK;
    }
    joint->value = *value;
    if (!lum_check_joint(value)) {
        lum_refusals_add(&physics->refusals, physics->world, entity, &joint->flaw);
        return LUM_OK;
    }
    joint->flaw = 0;
    if (attach(physics, joint) != LUM_OK)
        return lum_error_status();
    bind_if_ready(physics, joint);
    return LUM_OK;
}

lum_status lum_joints_sync(lum_physics *physics)
{
    if (lum_tracker_scan(&physics->joint_tracker, physics->world, physics->version, update, physics) != LUM_OK)
        return lum_error_status();
    LUM_FOR_EACH_PROXY(proxy, &physics->proxies, LUM_LIST_TO_BIND) {
        lum_proxy_delist(&physics->proxies, proxy, LUM_LIST_TO_BIND);
        LUM_LIST_FOR_EACH(link, &proxy->joints)
            bind_if_ready(physics, lum_joint_at(link));
    }
    return LUM_OK;
}
