/* Moves pairs between the world's buffer and their owners' lists. */
#include "physics/pair_store.h"

#include "world/buffer.h"
#include "world/checkpoint.h"

#include <stdlib.h>

static const char what[] = "contacts";

static size_t slot_count(const lum_pair_store *store)
{
    return LUM_ITEM_COUNT(&store->owners, lum_proxy *);
}

static lum_proxy *owner_of(const lum_pair_store *store, size_t slot)
{
    return LUM_ITEMS(&store->owners, lum_proxy *)[slot];
}

static void set_owner(lum_pair_store *store, size_t slot, lum_proxy *owner)
{
    uint64_t *word = &LUM_ITEMS(&store->taken, uint64_t)[slot / 64];
    LUM_ITEMS(&store->owners, lum_proxy *)[slot] = owner;
    *word = owner ? *word | UINT64_C(1) << slot % 64 : *word & ~(UINT64_C(1) << slot % 64);
    if (!owner)
        store->first_free = LUM_MIN(store->first_free, slot);
}

/* The slots that come or go are free. Returns false after lum_fail. */
static bool resize(lum_pair_store *store, size_t count)
{
    if (!lum_vector_reserve(&store->owners, count * sizeof(lum_proxy *), what) ||
        !lum_vector_reserve(&store->taken, (count / 64 + 1) * sizeof(uint64_t), what))
        return false;
    store->owners.length = count * sizeof(lum_proxy *);
    return true;
}

static void unlink_slot(lum_pair_store *store, lum_proxy_store *proxies, size_t slot)
{
    lum_proxy *owner = owner_of(store, slot);
    if (!owner)
        return;
    lum_pair_entry *entry = LUM_ITEMS(&owner->pairs, lum_pair_entry);
    while (entry->slot != slot)
        entry++;
    memmove(entry, entry + 1, (size_t)(lum_pairs_end(&owner->pairs) - entry - 1) * sizeof *entry);
    owner->pairs.length -= sizeof *entry;
    set_owner(store, slot, NULL);
    lum_proxy_enlist(proxies, owner, LUM_LIST_DIRTY);
    lum_proxy_release_if_unused(proxies, owner);
}

/* A save can hold anything. */
static lum_status link_slot(lum_pair_store *store, lum_proxy_store *proxies, size_t slot, const lum_pair *pair)
{
    lum_proxy *owner = lum_proxy_obtain(proxies, pair->owner);
    if (!owner)
        return lum_error_status();
    lum_pair_entry entry = { *pair, .slot = (uint32_t)slot };
    entry.pair.point_count = LUM_MIN(pair->point_count, LUM_MANIFOLD_POINTS);
    const lum_pair_entry *place = lum_pairs_seek(&owner->pairs, pair->kind, pair->other);
    while (place != lum_pairs_end(&owner->pairs) && lum_pair_is(&place->pair, pair->kind, pair->other) &&
           place->slot < slot)
        place++;
    if (!lum_pairs_insert(&owner->pairs, place, &entry))
        return lum_error_status();
    set_owner(store, slot, owner);
    lum_proxy_enlist(proxies, owner, LUM_LIST_DIRTY);
    return LUM_OK;
}

static void assign_owner(const lum_proxy_store *proxies, lum_pair *pair)
{
    if (pair->kind == LUM_PAIR_TRIGGER || !lum_proxy_is_dynamic(lum_proxy_find(proxies, pair->owner)))
        *pair = (lum_pair){ pair->other, pair->owner, .kind = pair->kind };
    pair->status = LUM_PAIR_TOUCHING;
}

/* Where the owner has that very pair already, it is replaced in place, and nothing becomes dirty if it is equal. */
static bool update_in_place(const lum_pair_store *store, lum_proxy_store *proxies, size_t slot, const lum_pair *pair)
{
    lum_proxy *owner = owner_of(store, slot);
    if (!owner || owner->entity.id != pair->owner.id || pair->point_count > LUM_MANIFOLD_POINTS)
        return false;
    for (lum_pair_entry *entry = lum_pairs_seek(&owner->pairs, pair->kind, pair->other);
         entry != lum_pairs_end(&owner->pairs) && lum_pair_is(&entry->pair, pair->kind, pair->other); entry++) {
        if (entry->slot != slot)
            continue;
        if (memcmp((const void *)&entry->pair, (const void *)pair, sizeof *pair) != 0)
            lum_proxy_enlist(proxies, owner, LUM_LIST_DIRTY);
        entry->pair = *pair;
        return true;
    }
    return false;
}

static lum_status load_slot(lum_pair_store *store, lum_proxy_store *proxies, lum_world *world, lum_buffer_body *buffer,
                            size_t slot)
{
    const lum_pair *pair = &LUM_ITEMS(&buffer->values, lum_pair)[slot];
    if (pair->owner.id && pair->status == LUM_PAIR_UNOWNED)
        assign_owner(proxies, lum_buffer_edit_element(world, LUM_PAIRS, buffer, slot));
    if (update_in_place(store, proxies, slot, pair))
        return LUM_OK;
    unlink_slot(store, proxies, slot);
    return pair->owner.id ? link_slot(store, proxies, slot, pair) : LUM_OK;
}

lum_status lum_pair_store_load(lum_pair_store *store, lum_proxy_store *proxies, lum_world *world, uint64_t since)
{
    lum_buffer_body *buffer = lum_buffer_sole(world, LUM_PAIRS);
    const size_t count = buffer ? LUM_ITEM_COUNT(&buffer->values, lum_pair) : 0;
    const size_t length = lum_chunk_length_of(lum_world_type(world, LUM_PAIRS)), end = (count + length - 1) / length;
    for (size_t slot = slot_count(store); slot > count; slot--)
        unlink_slot(store, proxies, slot - 1);
    if (!resize(store, count))
        return lum_error_status();
    for (size_t chunk = 0; buffer && (chunk = since ? lum_buffer_next_changed(buffer, since, chunk, end) : chunk) < end;
         chunk++)
        for (size_t slot = chunk * length; slot < LUM_MIN((chunk + 1) * length, count); slot++)
            if (load_slot(store, proxies, world, buffer, slot) != LUM_OK)
                return lum_error_status();
    return LUM_OK;
}

/* Returns false after lum_fail. */
static bool take_slot(lum_pair_store *store, lum_world *world, lum_proxy *owner, uint32_t *slot)
{
    size_t word = store->first_free / 64;
    const uint64_t *taken = LUM_ITEMS(&store->taken, uint64_t);
    const bool has_slots = slot_count(store);
    while (has_slots && taken[word] == UINT64_MAX)
        word++;
    store->first_free = has_slots ? word * 64 + (size_t)__builtin_ctzll(~taken[word]) : 0;
    *slot = (uint32_t)store->first_free;
    if (*slot == slot_count(store) &&
        (!lum_buffer_resize_sole(world, LUM_PAIRS, *slot + 1u, *slot) || !resize(store, *slot + 1u)))
        return false;
    set_owner(store, *slot, owner);
    return true;
}

static int compare_slots(const void *first, const void *second)
{
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* The slots go to the pairs in ascending order, so that a list that is loaded has the order of this one. */
lum_status lum_pair_store_replace(lum_pair_store *store, lum_world *world, lum_proxy *owner, lum_vector *pairs)
{
    const size_t old_count = LUM_ITEM_COUNT(&owner->pairs, lum_pair_entry),
                 count = LUM_ITEM_COUNT(pairs, lum_pair_entry);
    const size_t most = LUM_MAX(old_count, count);
    if (!most)
        return LUM_OK;
    if (!lum_vector_reserve(&store->slots, most * sizeof(uint32_t), what))
        return lum_error_status();
    uint32_t *slots = LUM_ITEMS(&store->slots, uint32_t);
    bool is_sorted = true;
    for (size_t i = 0; i < most; i++) {
        if (i < old_count)
            slots[i] = LUM_ITEMS(&owner->pairs, lum_pair_entry)[i].slot;
        else if (!take_slot(store, world, owner, &slots[i]))
            return lum_error_status();
        is_sorted &= !i || slots[i - 1] < slots[i];
    }
    if (!is_sorted)
        qsort(slots, most, sizeof *slots, compare_slots);

    lum_buffer_body *buffer = lum_buffer_sole(world, LUM_PAIRS);
    for (size_t i = 0; i < most; i++) {
        lum_pair *stored = lum_buffer_edit_element(world, LUM_PAIRS, buffer, slots[i]);
        if (i < count) {
            *stored = LUM_ITEMS(pairs, lum_pair_entry)[i].pair;
            LUM_ITEMS(pairs, lum_pair_entry)[i].slot = slots[i];
        } else {
            *stored = (lum_pair){ 0 };
            set_owner(store, slots[i], NULL);
        }
    }
    lum_vector_swap(&owner->pairs, pairs);
    return LUM_OK;
}

lum_status lum_pair_store_trim(lum_pair_store *store, lum_world *world)
{
    size_t count = slot_count(store);
    while (count && !owner_of(store, count - 1))
        count--;
    if (count == slot_count(store))
        return LUM_OK;
    return resize(store, count) && lum_buffer_resize_sole(world, LUM_PAIRS, count, count) ? LUM_OK : lum_error_status();
}

void lum_pair_store_free(lum_pair_store *store)
{
    lum_vector_free(&store->owners);
    lum_vector_free(&store->taken);
    lum_vector_free(&store->slots);
}
