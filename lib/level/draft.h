/* The components that one entity is to get, while they are being filled in. */
#pragma once

#include "world/type_info.h"

typedef struct lum_draft_entry {
    const lum_type *type;
    size_t offset;    /* of its value */
    bool is_added;    /* a value that has only been opened is not */
    bool is_excluded; /* which wins over that */
} lum_draft_entry;

/* A buffer that a field is to refer to. */
typedef struct lum_draft_buffer {
    size_t offset; /* of the field, among the draft's values */
    const lum_type *element;
    const void *values;
    size_t count;
} lum_draft_buffer;

/* All zeroes is empty. */
typedef struct lum_draft {
    lum_vector entries; /* of lum_draft_entry, in the order in which they were opened */
    lum_vector values;
    lum_vector buffers; /* of lum_draft_buffer */
} lum_draft;

/* Finds a component's entry, or makes one whose value is the initial one with its defaults resolved, so that a zero
 * which is then set stays zero. Pointers into the draft last until the next is made. Returns NULL after lum_fail. */
lum_draft_entry *lum_draft_open(lum_draft *draft, const lum_type *type);

/* The same, and adds it. Returns its value. */
void *lum_draft_add(lum_draft *draft, const lum_type *type);

/* The value of a component that the entity is to get, or NULL. */
void *lum_draft_find(const lum_draft *draft, lum_component component);

/* Notes a buffer for a field of the draft. The field gets a hash of `values`, which are not copied, so that two drafts
 * are equal if their buffers would be. Returns false after lum_fail. */
bool lum_draft_add_buffer(lum_draft *draft, lum_buffer *field, const lum_type *element, const void *values,
                          size_t count);

/* Gives an entry's fields their real buffers, which the entity owns. Those of its present value are used again. */
lum_status lum_draft_make_buffers(const lum_draft *draft, const lum_draft_entry *entry, lum_world *world,
                                  lum_entity entity);

/* Fills `*buffer` if that is the owner's, and otherwise sets it to a new one. */
lum_status lum_draft_store_buffer(const lum_draft_buffer *contents, lum_world *world, lum_entity owner,
                                  lum_buffer *buffer);

void lum_draft_free(lum_draft *draft);

static inline size_t lum_draft_count(const lum_draft *draft)
{
    return LUM_ITEM_COUNT(&draft->entries, lum_draft_entry);
}

static inline lum_draft_entry *lum_draft_at(const lum_draft *draft, size_t index)
{
    return &LUM_ITEMS(&draft->entries, lum_draft_entry)[index];
}

static inline char *lum_draft_value(const lum_draft *draft, const lum_draft_entry *entry)
{
    return draft->values.bytes + entry->offset;
}

static inline bool lum_draft_entry_counts(const lum_draft_entry *entry)
{
    return entry->is_added && !entry->is_excluded;
}

static inline void lum_draft_clear(lum_draft *draft)
{
    draft->entries.length = draft->values.length = draft->buffers.length = 0;
}
