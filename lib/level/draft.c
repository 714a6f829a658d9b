/* Keeps a draft's values side by side, each aligned as any component may need. */
#include "level/draft.h"

#include "world/defaults.h"

enum {
    ALIGNMENT = 64
};

static const char what[] = "an entity's properties";

static lum_draft_entry *find_entry(const lum_draft *draft, uint64_t type_id)
{
    for (size_t i = 0; i < lum_draft_count(draft); i++)
        if (lum_draft_at(draft, i)->type->id == type_id)
            return lum_draft_at(draft, i);
    return NULL;
}

lum_draft_entry *lum_draft_open(lum_draft *draft, const lum_type *type)
{
    lum_draft_entry *entry = find_entry(draft, type->id);
    if (entry)
        return entry;
    const size_t offset = draft->values.length, room = ((size_t)type->size / ALIGNMENT + 1) * ALIGNMENT;
    char *value = lum_vector_push(&draft->values, room, what);
    if (!value || !(entry = LUM_PUSH(&draft->entries, lum_draft_entry, what)))
        return NULL;
    *entry = (lum_draft_entry){ type, .offset = offset };
    lum_type_fill(type, value, 1);
    lum_defaults_resolve(type, value, 1);
    return entry;
}

void *lum_draft_add(lum_draft *draft, const lum_type *type)
{
    lum_draft_entry *entry = lum_draft_open(draft, type);
    if (!entry)
        return NULL;
    entry->is_added = true;
    return lum_draft_value(draft, entry);
}

void *lum_draft_find(const lum_draft *draft, lum_component component)
{
    const lum_draft_entry *entry = find_entry(draft, component.id);
    return entry && lum_draft_entry_counts(entry) ? lum_draft_value(draft, entry) : NULL;
}

void lum_draft_free(lum_draft *draft)
{
    lum_vector_free(&draft->entries);
    lum_vector_free(&draft->values);
}
