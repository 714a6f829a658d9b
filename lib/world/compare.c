/* Finds the first difference between two snapshots.
 *
 * Each function returns true once it has found a difference. Values come before the order of entities, which a wrong
 * value may have upset. */
#include "world/compare.h"

#include "world/entity_names.h"
#include "world/event.h"
#include "world/nan.h"
#include "world/print.h"

#include <inttypes.h>
#include <stdio.h>

#define SET_SUBJECT(found, ...) snprintf((found)->subject, sizeof(found)->subject, __VA_ARGS__)

static bool set_words(lum_difference *found, const char *a, const char *b)
{
    snprintf(found->values[0], sizeof found->values[0], "%s", a);
    snprintf(found->values[1], sizeof found->values[1], "%s", b);
    return true;
}

static bool scalars_differ(lum_difference *found, lum_field_type scalar, const void *a, const void *b)
{
    const void *const sides[] = { a, b };
    lum_entity bits[2] = { { 0 }, { 0 } };
    for (size_t side = 0; side < 2; side++)
        memcpy(&bits[side], lum_nan_canonical(scalar, sides[side]), lum_scalar_size(scalar));
    if (scalar == LUM_TYPE_ENTITY ? lum_entity_steady_part(bits[0]) == lum_entity_steady_part(bits[1])
                                  : bits[0].id == bits[1].id)
        return false;
    for (size_t side = 0; side < 2; side++) {
        lum_text text = LUM_TEXT_IN(found->values[side]);
        lum_describe_scalar(&text, scalar, sides[side], true);
        lum_text_string(&text);
    }
    return true;
}

static bool counts_differ(lum_difference *found, uint64_t a, uint64_t b)
{
    return scalars_differ(found, LUM_TYPE_UINT64, &a, &b);
}

/* The subject is then the field, for the caller to add its owner to. */
static bool values_differ(lum_difference *found, const lum_type *type, const char *a, const char *b)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        for (uint32_t k = 0, at = leaf->offset; k < leaf->count; k++, at += lum_scalar_size(leaf->scalar)) {
            if (scalars_differ(found, leaf->scalar, a + at, b + at)) {
                SET_SUBJECT(found, leaf->count > 1 ? "%s.%s[%u]" : "%s.%s", type->name, leaf->path, k);
                return true;
            }
        }
    }
    return false;
}

static bool add_owner(lum_difference *found, const char *owner)
{
    const size_t length = strlen(found->subject);
    snprintf(found->subject + length, sizeof found->subject - length, " of %s", owner);
    return true;
}

static bool lists_differ(lum_difference *found, const lum_type *type, const char *noun, const lum_vector *a,
                         const lum_vector *b)
{
    for (size_t at = 0; at < LUM_MIN(a->length, b->length); at += type->size) {
        if (values_differ(found, type, a->bytes + at, b->bytes + at)) {
            char owner[48];
            snprintf(owner, sizeof owner, "%s %zu", noun, at / type->size);
            return add_owner(found, owner);
        }
    }
    SET_SUBJECT(found, "the number of %s %ss", type->name, noun);
    return counts_differ(found, a->length / type->size, b->length / type->size);
}

static bool buffers_differ(lum_difference *found, const lum_type *type, const lum_storage *a, const lum_storage *b)
{
    for (uint32_t i = 0; i < LUM_MIN(a->slots.count, b->slots.count); i++) {
        const lum_buffer_body *one = lum_storage_body(a, i), *other = lum_storage_body(b, i);
        bool differs = lists_differ(found, type, "element", &one->values, &other->values);
        if (!differs && (differs = scalars_differ(found, LUM_TYPE_ENTITY, &one->owner, &other->owner)))
            SET_SUBJECT(found, "the owner");
        if (differs) {
            char owner[32];
            snprintf(owner, sizeof owner, "buffer %u", i);
            return add_owner(found, owner);
        }
    }
    SET_SUBJECT(found, "the number of %s buffers", type->name);
    return counts_differ(found, a->slots.live, b->slots.live);
}

static bool storages_differ(lum_difference *found, const lum_type *type, const lum_storage *a, const lum_storage *b)
{
    found->type = type;
    if (type->kind == LUM_KIND_SINGLETON)
        return !type->unhashed && values_differ(found, type, a->values.bytes, b->values.bytes);
    if (type->kind == LUM_KIND_EVENT)
        return lists_differ(found, type, "event", &a->values, &b->values);
    return type->kind == LUM_KIND_BUFFER && buffers_differ(found, type, a, b);
}

/* Looks for each of the entities and components of `own` in `other`. With `turned`, `own` is the second side. */
static bool entities_differ(lum_difference *found, const lum_store *own, const lum_store *other, bool turned)
{
    for (size_t i = 0; i < lum_store_table_count(own); i++) {
        const lum_table *table = lum_store_table_in_order(own, i);
        for (uint32_t row = 0; row < table->count; row++) {
            const lum_entity entity = lum_table_entities(table)[row];
            found->type = NULL;
            if (!lum_slots_find(&other->entities, entity.id)) {
                SET_SUBJECT(found, "%s", lum_entity_label_of(own, entity).text);
                return turned ? set_words(found, "absent", "alive") : set_words(found, "alive", "absent");
            }
            for (const lum_column *column = table->columns + 1; column < table->columns + table->column_count;
                 column++) {
                const char *twin = lum_store_value(other, entity, (found->type = column->type)->id);
                if (!twin) {
                    SET_SUBJECT(found, "%s", column->type->name);
                    set_words(found, turned ? "absent" : "present", turned ? "present" : "absent");
                }
                if (!twin || values_differ(found, column->type, lum_column_value(column, row), twin))
                    return add_owner(found, lum_entity_label_of(own, entity).text);
            }
        }
    }
    return false;
}

static void compare_stores(const lum_world *world, const lum_store *a, const lum_store *b, lum_difference *found)
{
    found->is_located = true;
    if (entities_differ(found, a, b, false) || entities_differ(found, b, a, true))
        return;
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && storages_differ(found, type, &a->storages[id], &b->storages[id]))
            return;
    }
    found->type = NULL;
    SET_SUBJECT(found, "the time scale");
    if (scalars_differ(found, LUM_TYPE_DOUBLE, &a->game_time.time_scale, &b->game_time.time_scale))
        return;
    found->is_located = false;
    SET_SUBJECT(found, "the order of the entities, or the next level,");
    set_words(found, "one thing", "another");
}

lum_status lum_snapshots_compare(lum_world *world, const lum_snapshot *a, const lum_snapshot *b, lum_difference *found)
{
    lum_store stores[2] = { 0 };
    lum_status status = lum_snapshot_unpack(a, world, &stores[0]);
    if (status == LUM_OK && (status = lum_snapshot_unpack(b, world, &stores[1])) == LUM_OK)
        compare_stores(world, &stores[0], &stores[1], found);
    lum_store_free(&stores[0]);
    lum_store_free(&stores[1]);
    return status;
}
