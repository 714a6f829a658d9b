/* Links, unlinks and walks families. No walk recurses, so depth has no limit of its own. */
#include "world/hierarchy.h"

#include "world/access_check.h"
#include "world/entity.h"

#include <lumina/parallel.h>

#include <inttypes.h>

static const lum_family *family_of(const lum_store *store, lum_entity entity)
{
    return lum_store_value(store, entity, LUM_FAMILY.id);
}

static lum_family *edit_family(const lum_store *store, lum_entity entity)
{
    return lum_store_edit(store, entity, LUM_FAMILY.id);
}

/* The member after `entity` in a walk that visits parents first and stays beneath `root`, or the zero handle. */
static lum_entity walk_on(const lum_store *store, lum_entity entity, lum_entity root)
{
    const lum_family *family = family_of(store, entity);
    if (family->first_child.id)
        return family->first_child;
    while (entity.id != root.id && !family->next_sibling.id) {
        entity = family->parent;
        family = family_of(store, entity);
    }
    return entity.id == root.id ? (lum_entity){ 0 } : family->next_sibling;
}

lum_entity lum_family_next(const lum_world *world, lum_entity entity, lum_entity root)
{
    return family_of(&world->store, entity) ? walk_on(&world->store, entity, root) : (lum_entity){ 0 };
}

static void detach(lum_store *store, lum_entity entity)
{
    lum_family *family = edit_family(store, entity);
    if (family->previous_sibling.id)
        edit_family(store, family->previous_sibling)->next_sibling = family->next_sibling;
    else if (family->parent.id)
        edit_family(store, family->parent)->first_child = family->next_sibling;
    if (family->next_sibling.id)
        edit_family(store, family->next_sibling)->previous_sibling = family->previous_sibling;
    *family = (lum_family){ .first_child = family->first_child };
}

void lum_family_make_root(lum_world *world, lum_entity entity)
{
    lum_store *store = &world->store;
    detach(store, entity);
    lum_transform *local = lum_store_edit(store, entity, LUM_TRANSFORM.id);
    if (local)
        *local = *(const lum_transform *)lum_store_value(store, entity, LUM_GLOBAL_TRANSFORM.id);
}

static void attach(const lum_store *store, lum_entity child, lum_entity parent)
{
    lum_family *above = edit_family(store, parent), *below = edit_family(store, child);
    below->parent = parent;
    below->next_sibling = above->first_child;
    if (above->first_child.id)
        edit_family(store, above->first_child)->previous_sibling = child;
    above->first_child = child;
}

void lum_family_erase(lum_store *store, lum_entity entity)
{
    detach(store, entity);
    while (entity.id) {
        const lum_family family = *family_of(store, entity);
        if (!family.first_child.id) {
            detach(store, entity);
            lum_store_erase(store, entity);
        }
        entity = family.first_child.id ? family.first_child : family.parent;
    }
}

/* Climbs from `entity` while it walks down from `ancestor`. Either alone could be long; together they cost the shorter.
 */
static bool descends_from(const lum_store *store, lum_entity entity, lum_entity ancestor)
{
    lum_entity below = family_of(store, ancestor) && family_of(store, entity) ? ancestor : (lum_entity){ 0 };
    for (; entity.id != ancestor.id; entity = family_of(store, entity)->parent) {
        if (!entity.id || !below.id)
            return false;
        below = walk_on(store, below, ancestor);
    }
    return true;
}

static lum_status enrol(lum_world *world, lum_entity entity)
{
    if (family_of(&world->store, entity))
        return LUM_OK;
    const lum_type *global = lum_world_type(world, LUM_GLOBAL_TRANSFORM), *family = lum_world_type(world, LUM_FAMILY);
    const void *transform = lum_store_value(&world->store, entity, LUM_TRANSFORM.id);
    const lum_status status = lum_entity_set_now(world, entity, global, transform ? transform : global->initial);
    return status == LUM_OK ? lum_entity_set_now(world, entity, family, family->initial) : status;
}

static lum_status set_parent_now(lum_world *world, lum_entity child, const lum_type *none, const void *payload)
{
    (void)none;
    lum_store *store = &world->store;
    const lum_entity parent = lum_world_resolve(world, *(const lum_entity *)payload);
    if (!lum_slots_find(&store->entities, child.id))
        return lum_entity_refuse_dead(child, "set", "a parent");
    if (parent.id && !lum_slots_find(&store->entities, parent.id))
        return lum_entity_refuse_dead(parent, "add", "a child");
    if (parent.id && descends_from(store, parent, child))
        return lum_fail(LUM_ERROR_INVALID,
                        "entity %#" PRIx64 " cannot be the parent of %#" PRIx64 ": that would make a cycle", parent.id,
                        child.id);
    if (parent.id && (enrol(world, child) != LUM_OK || enrol(world, parent) != LUM_OK))
        return lum_error_status();

    if (family_of(store, child))
        detach(store, child);
    if (parent.id)
        attach(store, child, parent);
    return LUM_OK;
}

lum_status lum_entity_set_parent(lum_world *world, lum_entity child, lum_entity parent)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, __func__) || !lum_caller_check_entity(&caller, parent))
        return lum_error_status();
    return lum_caller_change(&caller, set_parent_now, child, NULL, &parent, sizeof parent);
}

/* Writes only what differs, so that change detection sees only what has moved. */
static void place_member(const lum_store *store, lum_entity entity)
{
    const lum_transform *local = lum_store_value(store, entity, LUM_TRANSFORM.id);
    const lum_transform *above = lum_store_value(store, family_of(store, entity)->parent, LUM_GLOBAL_TRANSFORM.id);
    local = local ? local : &LUM_TRANSFORM_IDENTITY;
    const lum_transform global = above ? lum_transform_combine(above, local) : *local;
    const void *before = lum_store_value(store, entity, LUM_GLOBAL_TRANSFORM.id);
    if (memcmp(before, (const void *)&global, offsetof(lum_transform, reserved)) != 0)
        *(lum_transform *)lum_store_edit(store, entity, LUM_GLOBAL_TRANSFORM.id) = global;
}

typedef struct tree_range {
    const lum_store *store;
    lum_table *table;
} tree_range;

static lum_status place_trees(void *data, size_t begin, size_t end)
{
    const tree_range *trees = data;
    const lum_family *families = LUM_ITEMS(&lum_table_column(trees->table, LUM_FAMILY.id)->values, lum_family);
    for (size_t row = begin; row < end; row++) {
        const lum_entity root = lum_table_entities(trees->table)[row];
        for (lum_entity entity = root; !families[row].parent.id && entity.id;
             entity = walk_on(trees->store, entity, root))
            place_member(trees->store, entity);
    }
    return LUM_OK;
}

lum_status lum_family_propagate(lum_world *world)
{
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < lum_store_table_count(&world->store); i++) {
        tree_range trees = { &world->store, lum_store_table_in_order(&world->store, i) };
        const size_t count = trees.table->count;
        if (!count || !trees.table->column_of[LUM_FAMILY.id])
            continue;
        if (world->scheduler && count >= (size_t)2 * LUM_CHUNK_ROWS)
            status = lum_parallel_for(world->scheduler,
                                      LUM_FOR(.name = "transforms", .count = count, .min_batch = LUM_CHUNK_ROWS,
                                              .run = place_trees, .data = &trees));
        else
            status = place_trees(&trees, 0, count);
    }
    return status;
}

/* Whether each of a member's links is answered by the one that it leads to. */
static bool links_agree(const lum_store *store, lum_entity entity)
{
    const lum_family *own = family_of(store, entity), *child = family_of(store, own->first_child),
                     *next = family_of(store, own->next_sibling);
    return lum_store_value(store, entity, LUM_GLOBAL_TRANSFORM.id) &&
           (!own->first_child.id || (child && child->parent.id == entity.id && !child->previous_sibling.id)) &&
           (!own->next_sibling.id ||
            (next && next->parent.id == own->parent.id && next->previous_sibling.id == entity.id)) &&
           (own->parent.id || (!own->next_sibling.id && !own->previous_sibling.id));
}

/* With links that agree, only one can lead to any member, so a walk from a root ends. What it misses is in a cycle, or
 * is claimed by no parent. */
bool lum_family_is_sound(const lum_store *store)
{
    size_t members = 0, reached = 0;
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        for (uint32_t row = 0; table->column_of[LUM_FAMILY.id] && row < table->count; row++, members++) {
            const lum_entity root = lum_table_entities(table)[row];
            for (lum_entity entity = root; !family_of(store, root)->parent.id && entity.id;
                 entity = walk_on(store, entity, root)) {
                if (!links_agree(store, entity))
                    return false;
                reached++;
            }
        }
    }
    return reached == members;
}
