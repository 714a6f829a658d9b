/* Turns a step's contacts into begin and end events.
 *
 * Events go by their pairs' handles, so their order owes nothing to the driver's. */
#include "physics/contact_events.h"

#include "world/buffer.h"
#include "world/event.h"

#include <stdlib.h>

static const char what[] = "contacts";

static int compare_pairs(const void *first, const void *second)
{
    const lum_pair *p = first, *q = second;
    if (p->a.id != q->a.id)
        return p->a.id < q->a.id ? -1 : 1;
    if (p->b.id != q->b.id)
        return p->b.id < q->b.id ? -1 : 1;
    return (p->is_trigger > q->is_trigger) - (p->is_trigger < q->is_trigger);
}

static lum_pair pair_of(const lum_sim_touch *touch)
{
    return (lum_pair){ { touch->a }, { touch->b }, touch->is_trigger };
}

/* A pair's hardest blow comes first. The rest is only there so that no two differ and yet compare equal. */
static int compare_contacts(const void *first, const void *second)
{
    const lum_sim_touch *s = first, *t = second;
    const lum_pair p = pair_of(s), q = pair_of(t);
    const int order = compare_pairs(&p, &q);
    if (order || s->impulse != t->impulse)
        return order ? order : s->impulse > t->impulse ? -1 : 1;
    return memcmp((const void *)&s->point, (const void *)&t->point, 2 * sizeof(lum_vec3));
}

/* A save can hold anything, so what is out of order is dropped. */
lum_status lum_contacts_load(lum_contacts *contacts, const lum_world *world)
{
    const lum_buffer_body *buffer = lum_buffer_sole(world, LUM_PAIRS);
    const lum_pair *last = NULL;
    contacts->pairs.length = 0;
    for (size_t i = 0; buffer && i < LUM_ITEM_COUNT(&buffer->values, lum_pair); i++) {
        const lum_pair *pair = &LUM_ITEMS(&buffer->values, lum_pair)[i];
        if ((!last || compare_pairs(last, pair) < 0) &&
            !lum_vector_append(&contacts->pairs, last = pair, sizeof *pair, what))
            return lum_error_status();
    }
    return LUM_OK;
}

lum_status lum_contacts_begin(lum_contacts *contacts)
{
    const size_t count = LUM_ITEM_COUNT(&contacts->pairs, lum_pair);
    contacts->begun.length = contacts->ended.length = 0;
    contacts->failed = false;
    if (!lum_vector_reserve(&contacts->seen, count + 1, what))
        return lum_error_status();
    memset(contacts->seen.bytes, 0, count);
    return LUM_OK;
}

void lum_contacts_add(lum_contacts *contacts, const lum_sim_touch *touch)
{
    lum_sim_touch own = *touch;
    if (!own.is_trigger && own.a > own.b) {
        own.a = touch->b;
        own.b = touch->a;
        own.normal = lum_vec3_scale(touch->normal, -1);
    }
    const lum_pair pair = pair_of(&own), *pairs = LUM_ITEMS(&contacts->pairs, lum_pair);
    const lum_pair *known =
        pairs ? bsearch(&pair, pairs, LUM_ITEM_COUNT(&contacts->pairs, lum_pair), sizeof pair, compare_pairs) : NULL;
    if (known)
        contacts->seen.bytes[known - pairs] = true;
    else if (own.is_firm && isfinite(own.impulse + lum_vec3_dot(own.point, own.normal)))
        contacts->failed |= !lum_vector_append(&contacts->begun, &own, sizeof own, what);
}

static void join_repeats(lum_vector *begun)
{
    lum_sim_touch *items = LUM_ITEMS(begun, lum_sim_touch);
    const size_t count = LUM_ITEM_COUNT(begun, lum_sim_touch);
    if (!count)
        return;
    qsort(items, count, sizeof *items, compare_contacts);
    lum_sim_touch *last = items;
    for (const lum_sim_touch *next = items + 1; next < items + count; next++) {
        if (next->a == last->a && next->b == last->b)
            last->impulse += next->impulse;
        else
            *++last = *next;
    }
    begun->length = (size_t)(last + 1 - items) * sizeof *items;
}

/* The pairs that were seen, with those that have begun. */
static lum_status merge(lum_contacts *contacts)
{
    const size_t count = LUM_ITEM_COUNT(&contacts->pairs, lum_pair);
    const size_t new_count = LUM_ITEM_COUNT(&contacts->begun, lum_sim_touch);
    if (!lum_vector_reserve(&contacts->next_pairs, (count + new_count) * sizeof(lum_pair), what))
        return lum_error_status();
    const lum_pair *old = LUM_ITEMS(&contacts->pairs, lum_pair);
    lum_pair *merged = LUM_ITEMS(&contacts->next_pairs, lum_pair), *end = merged;
    for (size_t i = 0, j = 0; i < count || j < new_count;) {
        const lum_pair fresh =
            j < new_count ? pair_of(&LUM_ITEMS(&contacts->begun, lum_sim_touch)[j]) : (lum_pair){ 0 };
        if (i == count || (j < new_count && compare_pairs(&fresh, &old[i]) < 0)) {
            *end++ = fresh;
            j++;
        } else {
            *end = old[i];
            end += contacts->seen.bytes[i++];
        }
    }
    const lum_vector before = contacts->pairs;
    contacts->pairs = contacts->next_pairs;
    contacts->pairs.length = (size_t)(end - merged) * sizeof *merged;
    contacts->next_pairs = before;
    return LUM_OK;
}

lum_status lum_contacts_end(lum_contacts *contacts, bool (*has_ended)(const void *data, const lum_pair *pair),
                            const void *data)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&contacts->pairs, lum_pair); i++) {
        const lum_pair *pair = &LUM_ITEMS(&contacts->pairs, lum_pair)[i];
        if (!contacts->seen.bytes[i] && !(contacts->seen.bytes[i] = (char)!has_ended(data, pair)))
            contacts->failed |= !lum_vector_append(&contacts->ended, pair, sizeof *pair, what);
    }
    if (contacts->failed)
        return lum_error_status();
    join_repeats(&contacts->begun);
    return contacts->begun.length || contacts->ended.length ? merge(contacts) : LUM_OK;
}

static lum_status emit(lum_world *world, lum_component type, const lum_contact *contact)
{
    return lum_event_emit_now(world, (lum_entity){ 0 }, lum_world_type(world, type), contact);
}

static lum_status store_pairs(const lum_contacts *contacts, lum_world *world)
{
    lum_buffer_body *buffer = lum_buffer_resize_sole(world, LUM_PAIRS, LUM_ITEM_COUNT(&contacts->pairs, lum_pair));
    if (!buffer)
        return lum_error_status();
    memcpy(buffer->values.bytes, contacts->pairs.bytes, contacts->pairs.length);
    return LUM_OK;
}

lum_status lum_contacts_publish(lum_contacts *contacts, lum_world *world)
{
    lum_status status = contacts->begun.length || contacts->ended.length ? store_pairs(contacts, world) : LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&contacts->ended, lum_pair); i++) {
        const lum_pair *pair = &LUM_ITEMS(&contacts->ended, lum_pair)[i];
        status = emit(world, pair->is_trigger ? LUM_TRIGGER_LEFT : LUM_CONTACT_ENDED,
                      &(lum_contact){ .a = pair->a, .b = pair->b });
    }
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&contacts->begun, lum_sim_touch); i++) {
        const lum_sim_touch *touch = &LUM_ITEMS(&contacts->begun, lum_sim_touch)[i];
        status =
            emit(world, touch->is_trigger ? LUM_TRIGGER_ENTERED : LUM_CONTACT_BEGUN,
                 &(lum_contact){ { touch->a }, { touch->b }, touch->point, touch->normal, .impulse = touch->impulse });
    }
    contacts->begun.length = contacts->ended.length = 0;
    return status;
}

void lum_contacts_free(lum_contacts *contacts)
{
    lum_vector *const vectors[] = { &contacts->pairs, &contacts->next_pairs, &contacts->seen, &contacts->begun,
                                    &contacts->ended };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
}
