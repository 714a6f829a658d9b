/* What a step leaves for the next one, beyond the components: which pairs touch, and the solver's impulses. */
#pragma once

#include "base/vector.h"
#include "collision/manifold.h"

#include <lumina/component.h>

#define LUM_PAIRS LUM_HANDLE_(lum_component, 106) /* the type of the one buffer of lum_pair */

enum {
    LUM_PAIR_IMPULSES = 8
};

typedef enum lum_pair_kind {
    LUM_PAIR_CONTACT = 0, /* one manifold, of which two colliders may have several */
    LUM_PAIR_TRIGGER = 1,
    LUM_PAIR_JOINT = 2,
} lum_pair_kind;

typedef enum lum_pair_status {
    LUM_PAIR_UNOWNED = 0, /* as 1.0 saved it: touching, with the trigger or else the lower handle first */
    LUM_PAIR_CLOSE = 1,
    LUM_PAIR_TOUCHING = 2, /* an event has said so */
} lum_pair_status;

/* A contact's or a joint's owner is its dynamic body, or the one of two with the lower handle. A trigger's pair is
 * owned by what is inside it. */
typedef struct lum_pair {
    lum_entity owner; /* zero in a free slot */
    lum_entity other; /* the other collider, or the joint's entity */
    uint32_t kind;    /* lum_pair_kind */
    uint32_t status;  /* lum_pair_status */
    uint32_t point_count;
    lum_vec3 normal;                      /* toward the owner; or a joint's whole linear impulse */
    lum_vec3 points[LUM_MANIFOLD_POINTS]; /* from the owner's centre of mass, in the world's axes */

    /* Of a joint's rows; or at each point, then of friction as a vector, and last of twist friction. */
    float impulses[LUM_PAIR_IMPULSES];
} lum_pair;

/* A pair in its owner's list, which is in order of kind, other and slot. */
typedef struct lum_pair_entry {
    lum_pair pair;
    uint32_t slot; /* in the buffer */

    /* Within a substep. */
    float separations[LUM_MANIFOLD_POINTS];
    union {
        const struct lum_proxy *other;
        struct lum_joint_proxy *joint;
    };
} lum_pair_entry;

#define LUM_FOR_EACH_PAIR(entry, list)                                                                   \
    for (lum_pair_entry * (entry) = LUM_ITEMS(list, lum_pair_entry), *entry##_end = lum_pairs_end(list); \
         (entry) != entry##_end; (entry)++)

static inline lum_pair_entry *lum_pairs_end(const lum_vector *list)
{
    return list->length ? (lum_pair_entry *)(void *)(list->bytes + list->length) : LUM_ITEMS(list, lum_pair_entry);
}

static inline bool lum_pair_is(const lum_pair *pair, uint32_t kind, lum_entity other)
{
    return pair->kind == kind && pair->other.id == other.id;
}

/* The first entry that is not before this kind and other, or the list's end. */
static inline lum_pair_entry *lum_pairs_seek(const lum_vector *list, uint32_t kind, lum_entity other)
{
    lum_pair_entry *first = LUM_ITEMS(list, lum_pair_entry);
    for (size_t count = LUM_ITEM_COUNT(list, lum_pair_entry); count;) {
        const lum_pair *middle = &first[count / 2].pair;
        const bool is_before = middle->kind != kind ? middle->kind < kind : middle->other.id < other.id;
        first += is_before ? count / 2 + 1 : 0;
        count = is_before ? (count - 1) / 2 : count / 2;
    }
    return first;
}

/* The first entry with this kind and other, or NULL. */
static inline lum_pair_entry *lum_pairs_find(const lum_vector *list, uint32_t kind, lum_entity other)
{
    lum_pair_entry *found = lum_pairs_seek(list, kind, other);
    return found != lum_pairs_end(list) && lum_pair_is(&found->pair, kind, other) ? found : NULL;
}

static inline bool lum_pairs_touch(const lum_vector *list, uint32_t kind, lum_entity other)
{
    const lum_pair_entry *found = lum_pairs_find(list, kind, other);
    return found && found->pair.status == LUM_PAIR_TOUCHING;
}

/* Puts an entry before `place`, which is in the list or its end. Returns false after lum_fail. */
static inline bool lum_pairs_insert(lum_vector *list, const lum_pair_entry *place, const lum_pair_entry *entry)
{
    const size_t later = list->length ? (size_t)(lum_pairs_end(list) - place) : 0;
    lum_pair_entry *last = LUM_PUSH(list, lum_pair_entry, "contacts");
    if (!last)
        return false;
    memmove(last - later + 1, last - later, later * sizeof *last);
    *(last - later) = *entry;
    return true;
}
