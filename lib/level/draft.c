/* Keeps a draft's values side by side, each aligned as any component may need, and makes their buffers. */
#include "level/draft.h"

#include "base/hash.h"
#include "world/buffer.h"
#include "world/defaults.h"
#include "world/raw_access.h"

#include <lumina/buffer.h>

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

bool lum_draft_add_buffer(lum_draft *draft, lum_buffer *field, const lum_type *element, const void *values,
                          size_t count)
{
    const lum_draft_buffer buffer = { (size_t)((char *)field - draft->values.bytes), element, values, count };
    field->id = lum_hash_bytes(values, count * element->size);
    return lum_vector_append(&draft->buffers, &buffer, sizeof buffer, what);
}

lum_status lum_draft_store_buffer(const lum_draft_buffer *contents, lum_world *world, lum_entity owner,
                                  lum_buffer *buffer)
{
    const lum_component element = { contents->element->id };
    const lum_buffer_body *body = lum_buffer_find(world, contents->element, *buffer);
    if (body && body->owner.id == owner.id ? lum_buffer_resize(world, *buffer, element, contents->count) != LUM_OK
                                           : !(*buffer = lum_buffer_create(world, element, contents->count, owner)).id)
        return lum_error_status();
    void *values = lum_buffer_write(world, *buffer, element, NULL);
    if (!values)
        return lum_error_status();
    memcpy(values, contents->values, contents->count * contents->element->size);
    return LUM_OK;
}

lum_status lum_draft_make_buffers(const lum_draft *draft, const lum_draft_entry *entry, lum_world *world,
                                  lum_entity entity)
{
    const char *present = lum_world_value(world, entity, entry->type->id);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&draft->buffers, lum_draft_buffer); i++) {
        const lum_draft_buffer *contents = &LUM_ITEMS(&draft->buffers, lum_draft_buffer)[i];
        lum_buffer buffer = { 0 };
        if (contents->offset < entry->offset || contents->offset >= entry->offset + entry->type->size)
            continue;
        if (present)
            memcpy(&buffer, present + (contents->offset - entry->offset), sizeof buffer);
        if (lum_draft_store_buffer(contents, world, entity, &buffer) != LUM_OK)
            return lum_error_status();
        memcpy(draft->values.bytes + contents->offset, &buffer, sizeof buffer);
    }
    return LUM_OK;
}

void lum_draft_free(lum_draft *draft)
{
    lum_vector_free(&draft->entries);
    lum_vector_free(&draft->values);
    lum_vector_free(&draft->buffers);
}
