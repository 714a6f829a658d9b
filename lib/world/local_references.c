/* Keeps a rewind from pointing local state at another entity that gets the same handle. */
#include "world/checkpoint.h"
#include "world/local.h"
#include "world/raw_access.h"

typedef struct reference {
    char *field;
    uint64_t serial; /* 0 if the entity is dead */
} reference;

typedef struct collector {
    lum_value_visitor visitor;
    const lum_world *simulation;
    lum_vector *entries;
    bool failed;
} collector;

static lum_entity entity_in(const char *field)
{
    lum_entity entity;
    memcpy(&entity, field, sizeof entity);
    return entity;
}

static bool has_references(lum_value_visitor *visitor, const lum_type *type)
{
    (void)visitor;
    return type->references.length;
}

static void collect_field(collector *self, const char *field)
{
    const lum_entity entity = entity_in(field);
    if (!entity.id || lum_entity_is_local(entity))
        return;
    const reference found = { (char *)field, lum_world_serial_of(self->simulation, entity) };
    self->failed |= !lum_vector_append(self->entries, &found, sizeof found, "a rewind");
}

static void collect_values(lum_value_visitor *visitor, const lum_type *type, const char *values, size_t count)
{
    const uint32_t *offsets = LUM_ITEMS(&type->references, uint32_t);
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < LUM_ITEM_COUNT(&type->references, uint32_t); i++)
            collect_field((collector *)visitor, values + row * type->size + offsets[i]);
}

lum_status lum_local_references_collect(lum_local_references *references, const lum_world *simulation)
{
    collector self = { { has_references, collect_values }, simulation, &references->entries, false };
    lum_world_visit_values(simulation->local, &self.visitor);
    if (!self.failed)
        return LUM_OK;
    lum_vector_free(&references->entries);
    return lum_error_status();
}

/* Whether the handle has been given out and its entity destroyed, so that nothing else can get it. */
static bool is_spent(const lum_slots *slots, lum_entity entity)
{
    return (uint32_t)entity.id < slots->count && entity.id < lum_slots_handle(slots, (uint32_t)entity.id);
}

static bool is_still_valid(const reference *known, const lum_world *simulation)
{
    const lum_entity entity = entity_in(known->field);
    const uint64_t serial = lum_world_serial_of(simulation, entity);
    if (!serial)
        return is_spent(&simulation->store.entities, entity);
    return !known->serial || known->serial == serial;
}

void lum_local_references_validate(lum_local_references *references, const lum_world *simulation)
{
    const reference *entries = LUM_ITEMS(&references->entries, reference);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&references->entries, reference); i++)
        if (!is_still_valid(&entries[i], simulation))
            memset(entries[i].field, 0, sizeof(lum_entity));
    lum_vector_free(&references->entries);
}
