/* Finds what has changed in the replicated entities, and writes the updates.
 *
 * Only the chunks that have been written are looked at, and only what then differs counts. But an entity that
 * begins to be replicated late in its life gives a meaning to handles that nobody has written, so then all are. */
#include "net/replication_server.h"

#include "base/memory.h"
#include "net/pack.h"
#include "world/access.h"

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
    uint64_t birth, round;
    size_t facet_count;
    facet *facets[];
} shadow;

typedef struct survey {
    lum_publisher *publisher;
    lum_world *world;
    const lum_protocol *protocol;
    uint64_t round;
    bool is_fresh;       /* nothing is known of the strangers */
    bool has_late_birth; /* of an entity to which older shadows may refer */
} survey;

static size_t leaf_count(const lum_type *type)
{
    return LUM_ITEM_COUNT(&type->leaves, lum_leaf);
}

static char *packed_of(const facet *part, const lum_type *type)
{
    return (char *)(part->leaf_rounds + leaf_count(type));
}

/* A client could make nothing of any other. */
static uint64_t if_replicated(void *data, uint64_t id)
{
    const survey *work = data;
    lum_id_map *strangers = &work->publisher->strangers;
    const lum_table *table = lum_world_table_of(work->world, (lum_entity){ id });
    if (table && table->column_of[LUM_REPLICATED.id])
        return id;
    if (table && !lum_id_map_find(strangers, id))
        lum_id_map_add(strangers, id, strangers, what);
    return 0;
}

/* The client has a new handle for such an entity, even if the server has not. */
static bool names_newborn(const survey *work, const lum_leaf *leaf, const char *packed)
{
    for (size_t i = 0; work->has_late_birth && leaf->scalar == LUM_TYPE_ENTITY && i < leaf->count; i++) {
        uint64_t id;
        memcpy(&id, packed + i * sizeof id, sizeof id);
        const shadow *named = id ? lum_id_map_find(&work->publisher->living, id) : NULL;
        if (named && named->birth == work->round)
            return true;
    }
    return false;
}

static void touch(survey *work, shadow *changed)
{
    changed->round = work->publisher->round = work->round;
    lum_list_remove(&work->publisher->shadows, &changed->link);
    lum_list_append(&work->publisher->shadows, &changed->link);
}

static bool compare_leaves(survey *work, facet *part, const lum_type *type, const char *value)
{
    char *now = work->publisher->packed.bytes, *before = packed_of(part, type);
    bool differs = !part->is_present;
    lum_value_pack(type, value, now, &(lum_translator){ if_replicated, work });
    for (size_t i = 0, at = 0; i < leaf_count(type); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        const size_t size = lum_leaf_size(leaf);
        if (!part->is_present || memcmp(before + at, now + at, size) != 0 || names_newborn(work, leaf, now + at)) {
            memcpy(before + at, now + at, size);
            part->leaf_rounds[i] = work->round;
            differs = true;
        }
        at += size;
    }
    return differs;
}

static shadow *make_shadow(const survey *work, lum_entity entity)
{
    const size_t count = work->protocol->replicated_count;
    shadow *made = lum_allocate(1, sizeof *made + count * sizeof(facet *), what);
    if (made) {
        made->entity = entity;
        made->facet_count = count;
    }
    return made;
}

static shadow *add_shadow(survey *work, lum_entity entity)
{
    lum_publisher *publisher = work->publisher;
    if (publisher->living.count == LUM_MAX_REPLICAS) {
        lum_fail(LUM_ERROR_LIMIT, "%d entities are replicated, which is the limit", LUM_MAX_REPLICAS);
        return NULL;
    }
    shadow *added = make_shadow(work, entity);
    if (!added || !lum_id_map_add(&publisher->living, entity.id, added, what)) {
        free(added);
        return NULL;
    }
    work->has_late_birth |= work->is_fresh || lum_id_map_find(&publisher->strangers, entity.id);
    added->birth = work->round;
    lum_list_append(&publisher->shadows, &added->link);
    touch(work, added);
    return added;
}

/* `value` is NULL if it lacks the type. */
static bool survey_facet(survey *work, shadow *own, size_t index, const char *value)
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

static bool survey_row(survey *work, lum_table *table, uint32_t row)
{
    const lum_entity entity = lum_table_entities(table)[row];
    shadow *own = lum_id_map_find(&work->publisher->living, entity.id);
    if (!own && !(own = add_shadow(work, entity)))
        return false;
    for (size_t i = 0; i < own->facet_count; i++) {
        const lum_column *column = lum_table_column(table, work->protocol->replicated[i]->id);
        const char *value = !column ? NULL : column->size ? lum_column_value(column, row) : "";
        if (!survey_facet(work, own, i, value))
            return false;
    }
    return true;
}

/* Nothing notes a write to one, so they are compared in every round. */
static bool survey_singletons(survey *work)
{
    lum_publisher *publisher = work->publisher;
    if (!publisher->singletons) {
        if (!(publisher->singletons = make_shadow(work, (lum_entity){ 0 })))
            return false;
        lum_list_append(&publisher->shadows, &publisher->singletons->link);
        touch(work, publisher->singletons);
    }
    for (size_t i = 0; i < work->protocol->replicated_count; i++) {
        const lum_type *type = work->protocol->replicated[i];
        if (type->kind == LUM_KIND_SINGLETON &&
            !survey_facet(work, publisher->singletons, i, lum_world_singleton(work->world, type->id)))
            return false;
    }
    return true;
}

static bool has_changed(survey *work, lum_table *table, uint32_t first, uint32_t count)
{
    const uint64_t since = work->publisher->clock;
    bool changed = lum_table_changed(table, &table->columns[0], first, count, since);
    for (size_t i = 0; !changed && i < work->protocol->replicated_count; i++) {
        const lum_column *column = lum_table_column(table, work->protocol->replicated[i]->id);
        changed = column && lum_table_changed(table, column, first, count, since);
    }
    return changed;
}

static void bury_the_dead(survey *work)
{
    lum_publisher *publisher = work->publisher;
    LUM_LIST_FOR_EACH(link, &publisher->shadows) {
        shadow *own = LUM_CONTAINER_OF(link, shadow, link);
        if (own == publisher->singletons || if_replicated(work, own->entity.id))
            continue;
        lum_id_map_remove(&publisher->living, own->entity.id);
        lum_list_remove(&publisher->shadows, link);
        lum_list_append(&publisher->graves, link);
        own->round = publisher->round = work->round;
    }
}

/* There is a shadow for each row, so one too many shows a death. */
static bool survey_tables(survey *work, bool all)
{
    const lum_world *world = work->world;
    size_t rows = 0;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        for (uint32_t first = 0; table->column_of[LUM_REPLICATED.id] && first < table->count; first += LUM_CHUNK_ROWS) {
            const uint32_t count = LUM_MIN(table->count - first, LUM_CHUNK_ROWS);
            const bool is_due = all || has_changed(work, table, first, count);
            for (uint32_t row = first; is_due && row < first + count; row++)
                if (!survey_row(work, table, row))
                    return false;
            rows += count;
        }
    }
    if (work->publisher->living.count > rows)
        bury_the_dead(work);
    return true;
}

/* Starting afresh now and then sheds the strangers that have died. */
lum_status lum_publisher_survey(lum_publisher *publisher, lum_world *world, const lum_protocol *protocol)
{
    survey work = { publisher, world, protocol, publisher->round + 1,
                    .is_fresh = !publisher->clock || publisher->restores != world->restores ||
                                publisher->strangers.count > publisher->most_strangers };
    if (work.is_fresh)
        lum_id_map_free(&publisher->strangers, NULL);
    if (!lum_vector_reserve(&publisher->packed, LUM_MAX_VALUE_SIZE, what) || !survey_tables(&work, work.is_fresh) ||
        (work.has_late_birth && publisher->clock && !survey_tables(&work, true)) || !survey_singletons(&work))
        return lum_error_status();
    if (work.is_fresh)
        publisher->most_strangers = 2 * publisher->strangers.count + publisher->living.count + 1024;
    publisher->clock = lum_world_advance_clock(world);
    publisher->restores = world->restores;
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

void lum_publisher_put_update(const lum_publisher *publisher, const lum_protocol *protocol, uint64_t since,
                              lum_writer *writer)
{
    const lum_link *link = first_after(&publisher->shadows, since);
    put_handles(writer, first_after(&publisher->graves, since), since, false);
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

void lum_publisher_forget(lum_publisher *publisher, uint64_t round)
{
    free_up_to(&publisher->graves, round);
}

void lum_publisher_clear(lum_publisher *publisher)
{
    free_up_to(&publisher->graves, UINT64_MAX);
    free_up_to(&publisher->shadows, UINT64_MAX);
    lum_id_map_free(&publisher->living, NULL);
    lum_id_map_free(&publisher->strangers, NULL);
    lum_vector_free(&publisher->packed);
    *publisher = (lum_publisher){ 0 };
}
