/* Applies a server's updates to a client's replicas.
 *
 * An update is read twice: once to check it, and once to act on it. */
#include "net/replication_client.h"

#include "net/pack.h"
#include "world/defaults.h"
#include "world/entity.h"
#include "world/raw_access.h"

static const char what[] = "replicas";

static lum_table *next_table(const lum_world *world, size_t *place)
{
    while (*place < lum_world_table_count(world)) {
        lum_table *table = lum_world_table_in_order(world, (*place)++);
        if (table->column_of[LUM_REPLICA.id])
            return table;
    }
    return NULL;
}

static bool update_index(lum_replicas *replicas)
{
    const lum_world *world = replicas->world;
    if (replicas->is_current)
        return true;
    lum_id_map_free(&replicas->locals, NULL);
    lum_table *table;
    for (size_t place = 0; (table = next_table(world, &place));) {
        const lum_replica *values = lum_table_values(table, LUM_REPLICA);
        for (uint32_t row = 0; row < table->count; row++)
            if (!lum_id_map_find(&replicas->locals, values[row].original) &&
                !lum_id_map_add(&replicas->locals, values[row].original, (void *)lum_table_entities(table)[row].id,
                                what))
                return false;
    }
    replicas->is_current = true;
    return true;
}

uint64_t lum_replicas_original(void *replicas, uint64_t local)
{
    const lum_world *world = ((const lum_replicas *)replicas)->world;
    const lum_replica *replica =
        lum_world_value(world, lum_world_resolve(world, (lum_entity){ local }), LUM_REPLICA.id);
    return replica ? replica->original : 0;
}

/* The game may have destroyed it. */
uint64_t lum_replicas_local(void *data, uint64_t original)
{
    lum_replicas *replicas = data;
    const uint64_t local = update_index(replicas) ? (uint64_t)lum_id_map_find(&replicas->locals, original) : 0;
    return lum_replicas_original(replicas, local) == original ? local : 0;
}

static void bury(lum_replicas *replicas, uint64_t original)
{
    lum_entity_destroy_now(replicas->world, (lum_entity){ lum_replicas_local(replicas, original) }, NULL, NULL);
    if (lum_id_map_find(&replicas->locals, original))
        lum_id_map_remove(&replicas->locals, original);
}

static bool bear(lum_replicas *replicas, uint64_t original)
{
    bury(replicas, original);
    if (replicas->locals.count == LUM_MAX_REPLICAS) {
        lum_fail(LUM_ERROR_LIMIT, "it has more than %d entities, which is the limit", LUM_MAX_REPLICAS);
        return false;
    }
    const lum_entity local = LUM_SPAWN(replicas->world, { LUM_REPLICA, &(lum_replica){ .original = original } });
    return local.id && lum_id_map_add(&replicas->locals, original, (void *)local.id, what);
}

/* `value` may be NULL, to skip them. */
static void take_fields(lum_replicas *replicas, lum_reader *reader, const lum_type *type, char *value)
{
    const size_t count = LUM_ITEM_COUNT(&type->leaves, lum_leaf);
    const uint8_t *mask = (const uint8_t *)lum_take(reader, (count + 7) / 8, 1);
    for (size_t i = 0; mask && i < count; i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        const char *packed = mask[i / 8] >> i % 8 & 1 ? lum_take(reader, 1, lum_leaf_size(leaf)) : NULL;
        if (packed && value)
            lum_leaf_convey(leaf, packed, value + leaf->offset, &(lum_translator){ lum_replicas_local, replicas });
    }
    if (value)
        lum_defaults_resolve(type, value, 1);
}

static void take_change(lum_replicas *replicas, const lum_protocol *protocol, lum_reader *reader, bool acts)
{
    lum_world *world = replicas->world;
    const uint64_t original = lum_take_u64(reader);
    const lum_entity entity = { acts ? lum_replicas_local(replicas, original) : 0 };
    const uint8_t *code = (const uint8_t *)lum_take(reader, 1, 1);
    if (!code || *code % LUM_REMOVAL >= protocol->replicated_count) {
        lum_reader_refuse(reader, "it has a component that is not replicated");
        return;
    }
    const lum_type *type = protocol->replicated[*code % LUM_REMOVAL];
    if ((type->kind == LUM_KIND_SINGLETON) != (original == 0) || (!original && *code & LUM_REMOVAL)) {
        lum_reader_refuse(reader, "it takes a singleton for a component, or a component for a singleton");
        return;
    }
    const lum_component component = { type->id };
    if (!original) {
        take_fields(replicas, reader, type, acts ? lum_singleton_write(world, component) : NULL);
        return;
    }
    lum_status status = LUM_OK;
    if (entity.id && *code & LUM_REMOVAL)
        status = lum_entity_remove(world, entity, component);
    else if (entity.id && !lum_entity_has(world, entity, component))
        status = lum_entity_set(world, entity, component, NULL);
    if (status != LUM_OK)
        lum_reader_abandon(reader);
    else if (!(*code & LUM_REMOVAL))
        take_fields(replicas, reader, type, lum_world_edit_value(world, entity, type->id));
}

static bool take_update(lum_replicas *replicas, const lum_protocol *protocol, lum_reader reader, bool acts)
{
    for (uint64_t dead; (dead = lum_take_u64(&reader));)
        if (acts)
            bury(replicas, dead);
    for (uint64_t born; (born = lum_take_u64(&reader));)
        if (acts && !bear(replicas, born))
            return false;
    while (reader.left && !reader.failed)
        take_change(replicas, protocol, &reader, acts);
    return !reader.failed;
}

lum_status lum_replicas_update(lum_replicas *replicas, const lum_protocol *protocol, const char *bytes, size_t size)
{
    const lum_reader reader = { bytes, size, false };
    if (update_index(replicas) && take_update(replicas, protocol, reader, false) &&
        take_update(replicas, protocol, reader, true))
        return LUM_OK;
    return lum_fail(lum_error_status(), "cannot apply an update: %s", lum_error_message());
}

void lum_replicas_destroy_all(lum_replicas *replicas)
{
    const lum_table *table;
    for (size_t place = 0; (table = next_table(replicas->world, &place));)
        while (table->count)
            lum_entity_destroy_now(replicas->world, lum_table_entities(table)[table->count - 1], NULL, NULL);
    lum_id_map_free(&replicas->locals, NULL);
}
