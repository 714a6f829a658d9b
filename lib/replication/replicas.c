/* Makes, finds and destroys replicas. */
#include "replication/replicas.h"

#include "replication/replica_values.h"
#include "world/builtin.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/raw_access.h"

_Static_assert(sizeof(lum_replica) == 16 && sizeof(lum_owner) == 16 && sizeof(lum_interest) == 16,
               "modules compile these sizes in");

static const char what[] = "replicas";

lum_status lum_replicas_declare(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_REPLICATED, LUM_DESC(lum_component_desc, .name = "lum_replicated"), NULL },
        { LUM_REPLICA,
          LUM_BUILTIN(lum_replica, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_replica, original),
                      LUM_FIELD(lum_replica, reserved)),
          NULL },
        { LUM_OWNER,
          LUM_BUILTIN(lum_owner, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_owner, player), LUM_FIELD(lum_owner, radius),
                      LUM_FIELD(lum_owner, reserved)),
          NULL },
        { LUM_PREDICTED, LUM_DESC(lum_component_desc, .name = "lum_predicted"), "LUM_OWNER" },
        { LUM_INTEREST,
          LUM_BUILTIN(lum_interest, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_interest, priority),
                      LUM_FIELD(lum_interest, flags), LUM_FIELD(lum_interest, reserved)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

static lum_table *next_table(const lum_world *world, lum_component component, size_t *place)
{
    while (*place < lum_world_table_count(world)) {
        lum_table *table = lum_world_table_in_order(world, (*place)++);
        if (table->column_of[component.id])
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
    for (size_t place = 0; (table = next_table(world, LUM_REPLICA, &place));) {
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

/* A child that the server has given it has news of its own on the way, and until then stays where it is. */
static void free_children(lum_world *world, lum_entity parent)
{
    const lum_family *family = lum_world_value(world, parent, LUM_FAMILY.id);
    for (lum_entity child = family ? family->first_child : (lum_entity){ 0 }, next; child.id; child = next) {
        next = ((const lum_family *)lum_world_value(world, child, LUM_FAMILY.id))->next_sibling;
        if (lum_world_value(world, child, LUM_REPLICA.id))
            lum_family_make_root(world, child);
    }
}

static void bury(lum_replicas *replicas, const lum_schema *schema, uint64_t original)
{
    const lum_entity local = { lum_replicas_local(replicas, original) };
    if (schema->has_hierarchy)
        free_children(replicas->world, local);
    lum_entity_destroy_now(replicas->world, local, NULL, NULL);
    if (lum_id_map_find(&replicas->locals, original))
        lum_id_map_remove(&replicas->locals, original);
}

static bool bear(lum_replicas *replicas, const lum_schema *schema, uint64_t original)
{
    bury(replicas, schema, original);
    /* A death may come after the birth that has taken its place. */
    if (replicas->locals.count == 2 * (size_t)LUM_MAX_REPLICAS) {
        lum_fail(LUM_ERROR_LIMIT, "it has more than %d entities, which is the limit", LUM_MAX_REPLICAS);
        return false;
    }
    const lum_entity local = LUM_SPAWN(replicas->world, { LUM_REPLICA, &(lum_replica){ .original = original } });
    return local.id && lum_id_map_add(&replicas->locals, original, (void *)local.id, what);
}

static bool take_list(lum_replicas *replicas, const lum_schema *schema, lum_reader reader, bool acts)
{
    for (uint64_t dead; (dead = lum_take_u64(&reader));)
        if (acts)
            bury(replicas, schema, dead);
    for (uint64_t born; (born = lum_take_u64(&reader));)
        if (acts && !bear(replicas, schema, born))
            return false;
    while (reader.left && !reader.failed)
        lum_replicas_take_change(replicas, schema, &reader, acts);
    return !reader.failed;
}

/* It is read twice: once to check it, and once to act on it. */
lum_status lum_replicas_apply(lum_replicas *replicas, const lum_schema *schema, const char *bytes, size_t size)
{
    const lum_reader reader = { bytes, size, false };
    if (update_index(replicas) && take_list(replicas, schema, reader, false) &&
        take_list(replicas, schema, reader, true))
        return LUM_OK;
    return lum_fail(lum_error_status(), "cannot apply an update: %s", lum_error_message());
}

static void empty_table(lum_world *world, const lum_table *table)
{
    while (table->count)
        lum_entity_destroy_now(world, lum_table_entities(table)[table->count - 1], NULL, NULL);
}

void lum_replicas_destroy_all(lum_replicas *replicas)
{
    const lum_table *table;
    for (size_t place = 0; (table = next_table(replicas->world, LUM_REPLICA, &place));)
        empty_table(replicas->world, table);
    lum_id_map_free(&replicas->locals, NULL);
}

void lum_replicas_destroy_originals(lum_replicas *replicas)
{
    const lum_table *table;
    for (size_t place = 0; (table = next_table(replicas->world, LUM_REPLICATED, &place));)
        if (!table->column_of[LUM_REPLICA.id])
            empty_table(replicas->world, table);
}
