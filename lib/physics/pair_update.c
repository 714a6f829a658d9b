/* Builds an owner's new list of pairs, and carries impulses and touching over from the old one. */
#include "physics/step.h"

#include <stdlib.h>

static const char what[] = "contacts";

/* Two manifolds are the same one, a step later, if their normals are this close. */
static const float same_manifold_cosine = 0.9f;

static bool is_kept(const lum_step *step, const lum_proxy *owner, const lum_pair *pair)
{
    if (pair->kind != LUM_PAIR_TRIGGER && owner->set == LUM_SET_ASLEEP)
        return true;
    if (step->plan.substeps ||
        !(pair->kind == LUM_PAIR_TRIGGER ? lum_proxy_collides(owner) : lum_proxy_is_dynamic(owner)))
        return false;
    return pair->kind == LUM_PAIR_JOINT || lum_proxy_collides(lum_proxy_find(step->proxies, pair->other));
}

lum_status lum_pairs_keep(const lum_step *step, lum_pair_update *update)
{
    LUM_FOR_EACH_PAIR(entry, &update->proxy->pairs)
        if (is_kept(step, update->proxy, &entry->pair) &&
            !lum_vector_append(&update->pairs, entry, sizeof *entry, what))
            return lum_error_status();
    return LUM_OK;
}

/* In a body's first substep they are the proxy's. */
static const lum_vector *previous_of(const lum_step_body *body)
{
    return body->is_new ? &body->update.proxy->pairs : &body->update.previous;
}

static uint32_t nearest_point(const lum_pair *pair, lum_vec3 point)
{
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < pair->point_count; i++) {
        const lum_vec3 apart = lum_vec3_subtract(pair->points[i], point);
        nearest = lum_vec3_dot(apart, apart) < least ? i : nearest;
        least = lum_min(lum_vec3_dot(apart, apart), least);
    }
    return nearest;
}

/* Each old point hands its impulse to the nearest new one, so that none is lost when clipping gives other points. */
static void inherit_impulses(lum_pair_entry *contacts, size_t count, const lum_pair *old)
{
    lum_pair *heir = NULL;
    float most = same_manifold_cosine;
    for (size_t i = 0; i < count; i++) {
        const float cosine = lum_vec3_dot(contacts[i].pair.normal, old->normal);
        heir = cosine > most ? &contacts[i].pair : heir;
        most = lum_max(cosine, most);
    }
    for (uint32_t i = 0; heir && i < old->point_count; i++)
        heir->impulses[nearest_point(heir, old->points[i])] += old->impulses[i];
    for (uint32_t i = LUM_MANIFOLD_POINTS; heir && i < LUM_PAIR_IMPULSES; i++)
        heir->impulses[i] += old->impulses[i];
}

lum_status lum_pairs_add_contacts(lum_step_body *body, const lum_proxy *other, const lum_manifold *manifolds,
                                  size_t count)
{
    const lum_proxy *owner = body->update.proxy;
    lum_pair_entry *contacts = lum_vector_push(&body->update.pairs, count * sizeof *contacts, what);
    if (!contacts)
        return lum_error_status();
    const bool is_touching = lum_pairs_touch(&owner->pairs, LUM_PAIR_CONTACT, other->entity);
    for (size_t i = 0; i < count; i++) {
        contacts[i] = (lum_pair_entry){ { owner->entity, other->entity, LUM_PAIR_CONTACT,
                                          is_touching ? LUM_PAIR_TOUCHING : LUM_PAIR_CLOSE, manifolds[i].count,
                                          .normal = lum_vec3_from(manifolds[i].normal) },
                                        .other = other };
        for (uint32_t j = 0; j < manifolds[i].count; j++) {
            contacts[i].pair.points[j] = lum_vec3_from(manifolds[i].points[j].position);
            contacts[i].separations[j] = manifolds[i].points[j].separation;
        }
    }
    const lum_vector *previous = previous_of(body);
    for (const lum_pair_entry *old = lum_pairs_seek(previous, LUM_PAIR_CONTACT, other->entity);
         old != lum_pairs_end(previous) && lum_pair_is(&old->pair, LUM_PAIR_CONTACT, other->entity); old++)
        inherit_impulses(contacts, count, &old->pair);
    return LUM_OK;
}

lum_status lum_pairs_add_trigger(lum_pair_update *update, lum_entity trigger, lum_vec3a point, lum_vec3a normal)
{
    const lum_pair_entry entry = { .pair = { update->proxy->entity, trigger, LUM_PAIR_TRIGGER,
                                             .status = LUM_PAIR_TOUCHING } };
    const lum_impact impact = { trigger, LUM_PAIR_TRIGGER, lum_vec3_from(point), lum_vec3_from(normal), 0 };
    if (!lum_pairs_insert(&update->pairs, lum_pairs_seek(&update->pairs, LUM_PAIR_TRIGGER, trigger), &entry))
        return lum_error_status();
    const bool was_inside = lum_pairs_touch(&update->proxy->pairs, LUM_PAIR_TRIGGER, trigger);
    return was_inside || lum_vector_append(&update->impacts, &impact, sizeof impact, what) ? LUM_OK
                                                                                           : lum_error_status();
}

static int compare_others(const void *first, const void *second)
{
    const uint64_t a = ((const lum_pair_entry *)first)->pair.other.id,
                   b = ((const lum_pair_entry *)second)->pair.other.id;
    return (a > b) - (a < b);
}

static lum_status add_joint(lum_step_body *body, lum_joint_proxy *joint)
{
    lum_pair_entry *entry = LUM_PUSH(&body->update.pairs, lum_pair_entry, what);
    if (!entry)
        return lum_error_status();
    *entry = (lum_pair_entry){ { body->update.proxy->entity, joint->entity, LUM_PAIR_JOINT, .status = LUM_PAIR_CLOSE },
                               .joint = joint };
    const lum_pair_entry *old = lum_pairs_find(previous_of(body), LUM_PAIR_JOINT, joint->entity);
    if (old)
        entry->pair = old->pair;
    return LUM_OK;
}

lum_status lum_pairs_add_joints(const lum_step *step, lum_step_body *body)
{
    const lum_proxy *own = body->update.proxy;
    lum_vector *pairs = &body->update.pairs;
    const size_t first = LUM_ITEM_COUNT(pairs, lum_pair_entry);
    LUM_LIST_FOR_EACH(link, &own->joints) {
        lum_joint_proxy *joint = lum_joint_at(link);
        lum_proxy *partner = lum_joint_partner(joint, own);
        if (!lum_step_joint_holds(step, joint))
            continue;
        const bool is_dynamic = lum_proxy_is_dynamic(partner);
        if ((is_dynamic && !lum_step_body_of(step, partner) &&
             !lum_vector_append(&body->woken, &partner, sizeof(lum_proxy *), what)) ||
            ((!is_dynamic || own->entity.id < partner->entity.id) && add_joint(body, joint) != LUM_OK))
            return lum_error_status();
    }
    const size_t count = LUM_ITEM_COUNT(pairs, lum_pair_entry) - first;
    if (count > 1)
        qsort(LUM_ITEMS(pairs, lum_pair_entry) + first, count, sizeof(lum_pair_entry), compare_others);
    return LUM_OK;
}

/* Two that have met and parted within the step stay a pair until the next, so that their events come in order. */
lum_status lum_pairs_finish(lum_pair_update *update)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&update->impacts, lum_impact); i++) {
        const lum_impact *impact = &LUM_ITEMS(&update->impacts, lum_impact)[i];
        const lum_pair_entry parted = { .pair = { update->proxy->entity, impact->other, impact->kind,
                                                  .status = LUM_PAIR_TOUCHING } };
        lum_pair_entry *entry = lum_pairs_find(&update->pairs, impact->kind, impact->other);
        if (!entry &&
            !lum_pairs_insert(&update->pairs, lum_pairs_seek(&update->pairs, impact->kind, impact->other), &parted))
            return lum_error_status();
        for (;
             entry && entry != lum_pairs_end(&update->pairs) && lum_pair_is(&entry->pair, impact->kind, impact->other);
             entry++)
            entry->pair.status = LUM_PAIR_TOUCHING;
    }
    return LUM_OK;
}
