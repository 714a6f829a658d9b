/* Finds what has changed in the replicated entities, and writes the updates.
 *
 * Only the chunks whose versions have risen are looked at, and only what then differs counts. But an entity may be born
 * to the clients after a value has mentioned its handle: it begins to be replicated late, or a rewind brings it back.
 * That changes the meaning of values that nobody has written, so then all that can hold a handle are looked at. */
#include "net/replication_server.h"

#include "base/memory.h"
#include "net/pack.h"
#include "world/checkpoint.h"
#include "world/raw_access.h"

#include <stdlib.h>

static const char what[] = "replication";

/* One component of a shadow. Its packed value follows its rounds. */
typedef struct facet {
    bool is_present;
    uint64_t round;
    uint64_t leaf_rounds[];
} facet;

typedef struct lum_shadow {
    lum_link link;
    lum_entity entity;
    uint64_t serial; /* of the entity */
    uint64_t birth, round;
    size_t facet_count;
    facet *facets[];
} shadow;

typedef struct scan {
    lum_replicator *replicator;
    lum_world *world;
    const lum_protocol *protocol;
    uint64_t round;
    bool is_fresh;       /* nothing is known of earlier mentions */
    bool has_late_birth; /* of an entity to which older shadows may refer */
} scan;

static size_t leaf_count(const lum_type *type)
{
    return LUM_ITEM_COUNT(&type->leaves, lum_leaf);
}

static char *packed_of(const facet *part, const lum_type *type)
{
    return (char *)(part->leaf_rounds + leaf_count(type));
}

static bool is_replicated(const lum_world *world, lum_entity entity)
{
    const lum_table *table = lum_world_table_of(world, entity);
    return table && table->column_of[LUM_REPLICATED.id];
}

/* Stands for this scan among the mentions. Its round would not do, since one that finds no change shares it. */
static void *mark_of(const scan *work)
{
    return (void *)(uintptr_t)(work->replicator->version + 1);
}

static void note_mention(const scan *work, uint64_t id)
{
    lum_id_map *mentions = &work->replicator->mentions;
    if (id && !lum_id_map_find(mentions, id))
        lum_id_map_add(mentions, id, mark_of(work), what);
}

static uint64_t handle_at(const char *packed, size_t index)
{
    uint64_t id;
    memcpy(&id, packed + index * sizeof id, sizeof id);
    return id;
}

static void note_mentions(const scan *work, const lum_leaf *leaf, const char *packed)
{
    for (size_t i = 0; leaf->scalar == LUM_TYPE_ENTITY && i < leaf->count; i++)
        note_mention(work, handle_at(packed, i));
}

/* A client could make nothing of an entity that is not replicated. The mention of one that is can wait until its leaf
 * is found to differ, unless all are being noted afresh. */
static uint64_t translate(void *data, uint64_t id)
{
    const scan *work = data;
    const bool has_replica = is_replicated(work->world, (lum_entity){ id });
    if (!has_replica || work->is_fresh)
        note_mention(work, id);
    return has_replica ? id : 0;
}

static bool was_mentioned_earlier(const scan *work, lum_entity entity)
{
    const void *mark = lum_id_map_find(&work->replicator->mentions, entity.id);
    return work->is_fresh || (mark && mark != mark_of(work));
}

/* The client has a new handle for such an entity, even if the server has not. */
static bool names_newborn(const scan *work, const lum_leaf *leaf, const char *packed)
{
    for (size_t i = 0; work->has_late_birth && leaf->scalar == LUM_TYPE_ENTITY && i < leaf->count; i++) {
        const uint64_t id = handle_at(packed, i);
        const shadow *named = id ? lum_id_map_find(&work->replicator->living, id) : NULL;
        if (named && named->birth == work->round)
            return true;
    }
    return false;
}

static void touch(scan *work, shadow *changed)
{
    changed->round = work->replicator->round = work->round;
    lum_list_remove(&work->replicator->shadows, &changed->link);
    lum_list_append(&work->replicator->shadows, &changed->link);
}

static bool compare_leaves(scan *work, facet *part, const lum_type *type, const char *value)
{
    const lum_translator translator = { translate, work };
    const lum_leaf *leaf = LUM_ITEMS(&type->leaves, lum_leaf);
    char *now = work->replicator->packed.bytes, *before = packed_of(part, type);
    bool differs = !part->is_present;
    for (size_t i = 0, count = leaf_count(type); i < count; i++, leaf++) {
        const size_t size = lum_leaf_size(leaf);
        lum_leaf_convey(leaf, value + leaf->offset, now, &translator);
        if (!part->is_present || memcmp(before, now, size) != 0 || names_newborn(work, leaf, now)) {
            memcpy(before, now, size);
            note_mentions(work, leaf, now);
            part->leaf_rounds[i] = work->round;
            differs = true;
        }
        before += size;
    }
    return differs;
}

static shadow *make_shadow(const scan *work, lum_entity entity)
{
    const size_t count = work->protocol->replicated_count;
    shadow *made = lum_allocate(1, sizeof *made + count * sizeof(facet *), what);
    if (made) {
        made->entity = entity;
        made->facet_count = count;
    }
    return made;
}

static shadow *add_shadow(scan *work, lum_entity entity)
{
    lum_replicator *replicator = work->replicator;
    if (replicator->living.count == LUM_MAX_REPLICAS) {
        lum_fail(LUM_ERROR_LIMIT, "%d entities are replicated, which is the limit", LUM_MAX_REPLICAS);
        return NULL;
    }
    shadow *added = make_shadow(work, entity);
    if (!added || !lum_id_map_add(&replicator->living, entity.id, added, what)) {
        free(added);
        return NULL;
    }
    work->has_late_birth |= was_mentioned_earlier(work, entity);
    added->serial = lum_world_serial_of(work->world, entity);
    added->birth = work->round;
    lum_list_append(&replicator->shadows, &added->link);
    touch(work, added);
    return added;
}

static void bury(const scan *work, shadow *own)
{
    lum_replicator *replicator = work->replicator;
    lum_id_map_remove(&replicator->living, own->entity.id);
    lum_list_remove(&replicator->shadows, &own->link);
    lum_list_append(&replicator->graves, &own->link);
    own->round = replicator->round = work->round;
}

/* A rewind or a load gives out handles again, and so refills the chunk. The shadow of an earlier holder dies, so that
 * what a client has attached to that one does not pass to the next. Returns NULL after lum_fail. */
static shadow *shadow_for(scan *work, lum_entity entity, bool is_refilled)
{
    shadow *own = lum_id_map_find(&work->replicator->living, entity.id);
    if (own && (!is_refilled || own->serial == lum_world_serial_of(work->world, entity)))
        return own;
    if (own)
        bury(work, own);
    return add_shadow(work, entity);
}

/* `value` is NULL if it lacks the type. */
static bool scan_facet(scan *work, shadow *own, size_t index, const char *value)
{
    const lum_type *type = work->protocol->replicated[index];
    facet *part = own->facets[index];
    if (value && !part &&
        !(part = own->facets[index] =
              lum_allocate(1, sizeof *part + leaf_count(type) * sizeof(uint64_t) + type->packed_size, what)))
        return false;
    if (value ? compare_leaves(work, part, type, value) : part && part->is_present) {
        part->is_present = value;
        part->round = work->round;
        touch(work, own);
    }
    return true;
}

static bool scan_row(scan *work, shadow *own, lum_table *table, uint32_t row)
{
    for (size_t i = 0; i < own->facet_count; i++) {
        const lum_column *column = lum_table_column(table, work->protocol->replicated[i]->id);
        const char *value = !column ? NULL : column->size ? lum_column_value(column, row) : "";
        if (!scan_facet(work, own, i, value))
            return false;
    }
    return true;
}

static bool scan_rows(scan *work, lum_table *table, uint32_t first, uint32_t count, bool is_refilled)
{
    for (uint32_t row = first; row < first + count; row++) {
        shadow *own = shadow_for(work, lum_table_entities(table)[row], is_refilled);
        if (!own || !scan_row(work, own, table, row))
            return false;
    }
    return true;
}

/* One may be written through a pointer that has been kept, so they are compared in every round. */
static bool scan_singletons(scan *work)
{
    lum_replicator *replicator = work->replicator;
    if (!replicator->singletons) {
        if (!(replicator->singletons = make_shadow(work, (lum_entity){ 0 })))
            return false;
        lum_list_append(&replicator->shadows, &replicator->singletons->link);
        touch(work, replicator->singletons);
    }
    for (size_t i = 0; i < work->protocol->replicated_count; i++) {
        const lum_type *type = work->protocol->replicated[i];
        if (type->kind == LUM_KIND_SINGLETON &&
            !scan_facet(work, replicator->singletons, i, lum_world_singleton(work->world, type->id)))
            return false;
    }
    return true;
}

static bool has_changed(const scan *work, lum_table *table, uint32_t chunk)
{
    for (size_t i = 0; i < work->protocol->replicated_count; i++) {
        const lum_column *column = lum_table_column(table, work->protocol->replicated[i]->id);
        if (column && lum_column_changed_since(column, chunk, work->replicator->version))
            return true;
    }
    return false;
}

static bool scan_changes(scan *work, lum_table *table)
{
    for (uint32_t chunk = 0, first = 0; first < table->count; chunk++, first += LUM_CHUNK_ROWS) {
        const uint32_t count = LUM_MIN(table->count - first, LUM_CHUNK_ROWS);
        const bool is_refilled = lum_column_changed_since(&table->columns[0], chunk, work->replicator->version);
        if ((is_refilled || work->is_fresh || has_changed(work, table, chunk)) &&
            !scan_rows(work, table, first, count, is_refilled))
            return false;
    }
    return true;
}

static void bury_the_dead(const scan *work)
{
    LUM_LIST_FOR_EACH(link, &work->replicator->shadows) {
        shadow *own = LUM_CONTAINER_OF(link, shadow, link);
        if (own != work->replicator->singletons && !is_replicated(work->world, own->entity))
            bury(work, own);
    }
}

/* There is a shadow for each row, so one too many shows a death. */
static bool scan_tables(scan *work)
{
    size_t rows = 0;
    for (size_t i = 0; i < lum_world_table_count(work->world); i++) {
        lum_table *table = lum_world_table_in_order(work->world, i);
        if (!table->column_of[LUM_REPLICATED.id])
            continue;
        if (!scan_changes(work, table))
            return false;
        rows += table->count;
    }
    if (work->replicator->living.count > rows)
        bury_the_dead(work);
    return true;
}

static bool can_mention(const lum_protocol *protocol, const lum_table *table)
{
    for (size_t i = 0; table->column_of[LUM_REPLICATED.id] && i < protocol->replicated_count; i++)
        if (table->column_of[protocol->replicated[i]->id] && protocol->replicated[i]->references.length)
            return true;
    return false;
}

static bool scan_mentions(scan *work)
{
    for (size_t i = 0; i < lum_world_table_count(work->world); i++) {
        lum_table *table = lum_world_table_in_order(work->world, i);
        if (can_mention(work->protocol, table) && !scan_rows(work, table, 0, table->count, false))
            return false;
    }
    return true;
}

/* Starting afresh now and then sheds the mentions that no value holds any more. */
lum_status lum_replicator_scan(lum_replicator *replicator, lum_world *world, const lum_protocol *protocol)
{
    scan work = { replicator, world, protocol, replicator->round + 1,
                  .is_fresh = !replicator->version || replicator->mentions.count > replicator->most_mentions };
    if (work.is_fresh)
        lum_id_map_free(&replicator->mentions, NULL);
    if (!lum_vector_reserve(&replicator->packed, LUM_MAX_VALUE_SIZE, what) || !scan_tables(&work) ||
        (work.has_late_birth && replicator->version && !scan_mentions(&work)) || !scan_singletons(&work))
        return lum_error_status();
    if (work.is_fresh)
        replicator->most_mentions = 2 * replicator->mentions.count + replicator->living.count + 1024;
    replicator->version = lum_world_version_advance(world);
    return LUM_OK;
}

/* The first of those that have changed after `since`, or NULL. */
static const lum_link *first_after(const lum_list *list, uint64_t since)
{
    const lum_link *first = NULL;
    for (const lum_link *link = list->last; link && LUM_CONTAINER_OF(link, shadow, link)->round > since;
         link = link->previous)
        first = link;
    return first;
}

/* Those that were born after `since`, or those that were not; and then a zero. */
static void put_handles(lum_writer *writer, const lum_link *link, uint64_t since, bool newborn)
{
    for (; link; link = link->next)
        if ((LUM_CONTAINER_OF(link, shadow, link)->birth > since) == newborn)
            lum_put_u64(writer, LUM_CONTAINER_OF(link, shadow, link)->entity.id);
    lum_put_u64(writer, 0);
}

static void put_fields(lum_writer *writer, const facet *part, const lum_type *type, uint64_t since)
{
    uint8_t mask[LUM_MAX_LEAVES / 8];
    const size_t mask_size = (leaf_count(type) + 7) / 8;
    memset(mask, 0, mask_size);
    for (size_t i = 0; i < leaf_count(type); i++)
        mask[i / 8] |= (uint8_t)((part->leaf_rounds[i] > since) << i % 8);
    lum_put(writer, mask, mask_size);
    for (size_t i = 0, at = 0; i < leaf_count(type); i++) {
        const size_t size = lum_leaf_size(&LUM_ITEMS(&type->leaves, lum_leaf)[i]);
        lum_put(writer, packed_of(part, type) + at, part->leaf_rounds[i] > since ? size : 0);
        at += size;
    }
}

void lum_replicator_put_update(const lum_replicator *replicator, const lum_protocol *protocol, uint64_t since,
                               lum_writer *writer)
{
    const lum_link *link = first_after(&replicator->shadows, since);
    put_handles(writer, first_after(&replicator->graves, since), since, false);
    put_handles(writer, link, since, true);
    for (; link; link = link->next) {
        const shadow *own = LUM_CONTAINER_OF(link, shadow, link);
        for (size_t i = 0; i < own->facet_count; i++) {
            const facet *part = own->facets[i];
            if (!part || part->round <= since)
                continue;
            lum_put_u64(writer, own->entity.id);
            lum_put(writer, &(uint8_t){ (uint8_t)(i | (part->is_present ? 0 : LUM_REMOVAL)) }, 1);
            if (part->is_present)
                put_fields(writer, part, protocol->replicated[i], since);
        }
    }
}

static void free_up_to(lum_list *list, uint64_t round)
{
    LUM_LIST_FOR_EACH(link, list) {
        shadow *own = LUM_CONTAINER_OF(link, shadow, link);
        if (own->round > round)
            break;
        lum_list_remove(list, link);
        for (size_t i = 0; i < own->facet_count; i++)
            free(own->facets[i]);
        free(own);
    }
}

void lum_replicator_forget(lum_replicator *replicator, uint64_t round)
{
    free_up_to(&replicator->graves, round);
}

void lum_replicator_clear(lum_replicator *replicator)
{
    free_up_to(&replicator->graves, UINT64_MAX);
    free_up_to(&replicator->shadows, UINT64_MAX);
    lum_id_map_free(&replicator->living, NULL);
    lum_id_map_free(&replicator->mentions, NULL);
    lum_vector_free(&replicator->packed);
    *replicator = (lum_replicator){ 0 };
}
