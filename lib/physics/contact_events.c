/* Turns the changes in a step's pairs into begin and end events. */
#include "physics/contact_events.h"

#include "world/event.h"

#include <stdlib.h>

typedef struct event {
    lum_contact contact;
    bool is_trigger;
} event;

static const char what[] = "contact events";

static bool add_event(lum_vector *events, lum_entity owner, const lum_impact *impact)
{
    const bool is_trigger = impact->kind == LUM_PAIR_TRIGGER,
               is_owner_second = is_trigger || impact->other.id < owner.id;
    const lum_vec3 normal = is_owner_second ? impact->normal : lum_vec3_subtract((lum_vec3){ 0, 0, 0 }, impact->normal);
    const event added = { { is_owner_second ? impact->other : owner, is_owner_second ? owner : impact->other,
                            impact->point, normal, .impulse = impact->impulse },
                          is_trigger };
    return lum_vector_append(events, &added, sizeof added, what);
}

lum_status lum_contact_events_add(lum_contact_events *events, const lum_pair_update *update)
{
    const lum_proxy *owner = update->proxy;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&update->impacts, lum_impact); i++)
        if (!add_event(&events->begun, owner->entity, &LUM_ITEMS(&update->impacts, lum_impact)[i]))
            return lum_error_status();
    LUM_FOR_EACH_PAIR(entry, &owner->pairs) {
        const lum_pair *pair = &entry->pair;
        if (pair->status == LUM_PAIR_TOUCHING && !lum_pairs_find(&update->pairs, pair->kind, pair->other) &&
            !add_event(&events->ended, owner->entity, &(lum_impact){ pair->other, .kind = pair->kind }))
            return lum_error_status();
    }
    return LUM_OK;
}

static int compare_pairs(const void *first, const void *second)
{
    const event *p = first, *q = second;
    if (p->contact.a.id != q->contact.a.id)
        return p->contact.a.id < q->contact.a.id ? -1 : 1;
    if (p->contact.b.id != q->contact.b.id)
        return p->contact.b.id < q->contact.b.id ? -1 : 1;
    return p->is_trigger - q->is_trigger;
}

/* A pair's hardest blow comes first. The rest is only there so that no two differ and yet compare equal. */
static int compare_events(const void *first, const void *second)
{
    const lum_contact *s = &((const event *)first)->contact, *t = &((const event *)second)->contact;
    const int order = compare_pairs(first, second);
    if (order || s->impulse != t->impulse)
        return order ? order : s->impulse > t->impulse ? -1 : 1;
    return memcmp((const void *)&s->point, (const void *)&t->point, 2 * sizeof(lum_vec3));
}

/* Leaves one for each pair, with the sum of their impulses. */
static void sort_events(lum_vector *events)
{
    event *items = LUM_ITEMS(events, event), *last = items;
    const size_t count = LUM_ITEM_COUNT(events, event);
    if (!count)
        return;
    qsort(items, count, sizeof *items, compare_events);
    for (const event *next = items + 1; next < items + count; next++) {
        if (compare_pairs(next, last) == 0)
            last->contact.impulse += next->contact.impulse;
        else
            *++last = *next;
    }
    events->length = (size_t)(last + 1 - items) * sizeof *items;
}

static lum_status emit(lum_world *world, lum_component type, const void *value)
{
    return lum_event_emit_now(world, (lum_entity){ 0 }, lum_world_type(world, type), value);
}

/* A pair that both ends and begins has only changed its owner, as when a body is made kinematic. */
static lum_status emit_all(lum_world *world, const lum_vector *events, const lum_vector *opposites,
                           lum_component contact_type, lum_component trigger_type)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(events, event); i++) {
        const event *next = &LUM_ITEMS(events, event)[i];
        const bool is_cancelled = opposites->length && bsearch(next, opposites->bytes, LUM_ITEM_COUNT(opposites, event),
                                                               sizeof *next, compare_pairs);
        if (!is_cancelled && emit(world, next->is_trigger ? trigger_type : contact_type, &next->contact) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static int compare_broken(const void *first, const void *second)
{
    const lum_joint_broken *a = first, *b = second;
    return (a->joint.id > b->joint.id) - (a->joint.id < b->joint.id);
}

lum_status lum_contact_events_emit(lum_contact_events *events, lum_world *world)
{
    sort_events(&events->begun);
    sort_events(&events->ended);
    lum_status status = emit_all(world, &events->ended, &events->begun, LUM_CONTACT_ENDED, LUM_TRIGGER_LEFT);
    if (status == LUM_OK)
        status = emit_all(world, &events->begun, &events->ended, LUM_CONTACT_BEGUN, LUM_TRIGGER_ENTERED);
    const size_t broken_count = LUM_ITEM_COUNT(&events->broken, lum_joint_broken);
    if (broken_count)
        qsort(events->broken.bytes, broken_count, sizeof(lum_joint_broken), compare_broken);
    for (size_t i = 0; status == LUM_OK && i < broken_count; i++)
        status = emit(world, LUM_JOINT_BROKEN, &LUM_ITEMS(&events->broken, lum_joint_broken)[i]);
    events->begun.length = events->ended.length = events->broken.length = 0;
    return status;
}

void lum_contact_events_free(lum_contact_events *events)
{
    lum_vector_free(&events->begun);
    lum_vector_free(&events->ended);
    lum_vector_free(&events->broken);
}
