/* Finds what has changed in the replicated entities, and takes their states. */
#include "replication/shadows.h"

#include "replication/capture.h"
#include "replication/players.h"
#include "world/checkpoint.h"
#include "world/prediction.h"
#include "world/raw_access.h"

#include <lumina/body.h>

static const char what[] = "replication";

typedef struct scan {
    lum_shadows *shadows;
    lum_world *world;
    const lum_schema *schema;
    lum_archetypes *archetypes;
    lum_capture capture;
    uint64_t last_tick;
} scan;

/* A table, as its rows are read. Any of the pointers to values may be NULL. */
typedef struct source {
    lum_table *table;
    const lum_archetype *archetype, *exact_archetype; /* the second only if its entities can be predicted */
    const lum_column *columns[LUM_CODE_COUNT];        /* one for each of the first's codes */
    const lum_transform *poses;
    const lum_family *families;
    const lum_owner *owners;
    const lum_interest *interests;
    const lum_body *bodies;
} source;

static void remove_shadow(lum_shadows *shadows, uint32_t id)
{
    lum_shadow *own = lum_shadow_at(shadows, id);
    lum_entity_state_release(own->state);
    lum_entity_state_release(own->exact_state);
    *own = (lum_shadow){ 0 };
    for (lum_shadow_set set = 0; set < LUM_SHADOWS_REFERENCED; set++)
        lum_bitset_remove(&shadows->sets[set], id);
    lum_grid_remove(&shadows->grid, id);
    shadows->count--;
}

static lum_status remove_if_gone(void *data, lum_entity entity)
{
    const scan *work = data;
    const uint32_t id = lum_shadows_find(work->shadows, entity.id);
    if (id && !lum_world_value(work->world, entity, LUM_REPLICATED.id))
        remove_shadow(work->shadows, id);
    return LUM_OK;
}

static void begin_shadow(lum_shadows *shadows, uint32_t id, lum_entity entity, uint64_t serial)
{
    *lum_shadow_at(shadows, id) = (lum_shadow){ .entity = entity, .serial = serial, .owner = LUM_NO_PLAYER };
    lum_bitset_add(&shadows->sets[LUM_SHADOWS_ALL], id);
    lum_bitset_add(&shadows->sets[LUM_SHADOWS_NEW], id);
    shadows->count++;
}

/* A rewind or a load gives out handles again. The shadow of an earlier holder goes, so that what a client has attached
 * to that one does not pass to the next. */
static bool require_shadow(const scan *work, uint32_t id, lum_entity entity)
{
    const lum_shadow *own = lum_shadow_at(work->shadows, id);
    const uint64_t serial = lum_world_serial_of(work->world, entity);
    if (own->entity.id == entity.id && own->serial == serial)
        return true;
    if (own->entity.id)
        remove_shadow(work->shadows, id);
    if (work->shadows->count > LUM_MAX_REPLICAS) {
        lum_fail(LUM_ERROR_LIMIT, "%d entities are replicated, which is the limit", LUM_MAX_REPLICAS);
        return false;
    }
    begin_shadow(work->shadows, id, entity, serial);
    return true;
}

static void note_reference(lum_shadows *shadows, uint64_t handle)
{
    if (lum_replicated_id(handle) >= lum_shadows_end(shadows))
        shadows->has_reference_past_end = true;
    else if (handle)
        lum_bitset_add(&shadows->sets[LUM_SHADOWS_REFERENCED], lum_replicated_id(handle));
}

typedef struct block_scan {
    lum_shadows *shadows;
    const lum_state_block *block;
} block_scan;

static bool note_reference_in_block(void *data, size_t offset)
{
    const block_scan *work = data;
    note_reference(work->shadows, lum_handle_load((const char *)work->block->words + offset));
    return true;
}

static void note_references(const scan *work, uint32_t id, const lum_entity_state *state)
{
    const lum_vector *references = &state->archetype->references;
    bool has_references = references->length;
    for (size_t i = 0; i < LUM_ITEM_COUNT(references, uint32_t); i++)
        note_reference(work->shadows, lum_handle_load(state->words + LUM_ITEMS(references, uint32_t)[i]));
    for (size_t i = 0; i < state->archetype->buffer_count; i++) {
        const lum_buffer_copy *copy = lum_entity_state_buffers(state)[i];
        const lum_wire_type *element = copy ? &work->schema->types[copy->code] : NULL;
        if (!element || !element->has_references)
            continue;
        has_references = true;
        for (size_t k = 0; k < copy->block_count; k++)
            lum_packed_visit_handles(element->type, lum_buffer_copy_length(copy, element->type, k), LUM_TYPE_ENTITY,
                                     note_reference_in_block, &(block_scan){ work->shadows, copy->blocks[k] });
    }
    lum_bitset_set(&work->shadows->sets[LUM_SHADOWS_WITH_REFERENCES], id, has_references);
    lum_bitset_set(&work->shadows->sets[LUM_SHADOWS_WITH_BUFFERS], id, state->archetype->buffer_count);
}

/* The old state is released only once the new one has been made, so a change shows in the pointer. */
static bool take_state(const scan *work, uint32_t id, const lum_archetype *archetype, const char *const *values)
{
    lum_shadows *shadows = work->shadows;
    lum_shadow *own = lum_shadow_at(shadows, id);
    const uintptr_t before = (uintptr_t)own->state;
    const lum_archetype *archetype_before = before ? own->state->archetype : NULL;
    if (!lum_capture_state(&work->capture, archetype, values, &own->state))
        return false;
    if ((uintptr_t)own->state == before)
        return true;
    if (!lum_bitset_has(&shadows->sets[LUM_SHADOWS_CHANGED_BEFORE], id))
        own->moving_since = work->last_tick;
    lum_bitset_add(&shadows->sets[LUM_SHADOWS_CHANGED], id);
    if (archetype != archetype_before || archetype->references.length || archetype->buffer_count)
        note_references(work, id, own->state);
    return true;
}

/* One whose position is not a number is near nobody. */
static bool place(const scan *work, uint32_t id, const lum_transform *pose, uint32_t flags)
{
    lum_shadows *shadows = work->shadows;
    lum_bitset_set(&shadows->sets[LUM_SHADOWS_EVERYWHERE], id, !pose || flags & LUM_INTEREST_EVERYWHERE);
    if (pose && shadows->grid.cell_width > 0 && isfinite(pose->position.x + pose->position.y + pose->position.z))
        return lum_grid_put(&shadows->grid, id, &pose->position);
    lum_grid_remove(&shadows->grid, id);
    return true;
}

static void take_interest(const scan *work, uint32_t id, const source *from, size_t row)
{
    lum_bitset *sets = work->shadows->sets;
    lum_shadow *own = lum_shadow_at(work->shadows, id);
    const lum_interest interest = from->interests ? from->interests[row] : (lum_interest){ 0 };
    const lum_entity parent = from->families ? from->families[row].parent : (lum_entity){ 0 };
    own->parent = parent.id ? lum_replicated_id(parent.id) : 0;
    own->owner = from->owners ? from->owners[row].player : LUM_NO_PLAYER;
    own->radius = from->owners ? from->owners[row].radius : 0;
    own->flags = interest.flags;
    own->priority = interest.priority > 0 ? lum_clamp(interest.priority, 1e-3f, 1e3f) : 1;
    lum_bitset_set(&sets[LUM_SHADOWS_RESTRICTED], id, own->flags & (LUM_INTEREST_OWNER_ONLY | LUM_INTEREST_FILTERED));
    lum_bitset_set(&sets[LUM_SHADOWS_OWNED], id, own->owner < LUM_MAX_SEATS);
    lum_bitset_set(&sets[LUM_SHADOWS_CHILDREN], id, own->parent);
}

/* A client cannot run the physics step again, so a dynamic body is interpolated even for its owner. */
static bool take_exact_state(const scan *work, lum_shadow *own, const source *from, size_t row, const char **values)
{
    if (from->exact_archetype && (!from->bodies || from->bodies[row].kind != LUM_BODY_DYNAMIC)) {
        values[from->archetype->code_count] = "";
        return lum_capture_state(&work->capture, from->exact_archetype, values, &own->exact_state);
    }
    if (own->exact_state)
        lum_bitset_add(&work->shadows->sets[LUM_SHADOWS_CHANGED], lum_replicated_id(own->entity.id));
    lum_entity_state_release(own->exact_state);
    own->exact_state = NULL;
    return true;
}

/* Unless the row may have been filled anew, its entity has the shadow and the table that it had. */
static bool scan_row(const scan *work, const source *from, size_t row, bool is_refilled)
{
    const lum_entity entity = lum_table_entities(from->table)[row];
    const uint32_t id = lum_replicated_id(entity.id);
    lum_shadow *own = lum_shadow_at(work->shadows, id);
    const char *values[LUM_CODE_COUNT];
    for (size_t i = 0; i < from->archetype->code_count; i++)
        values[i] = from->columns[i]->size ? lum_column_value(from->columns[i], row) : "";
    if (is_refilled && !require_shadow(work, id, entity))
        return false;
    if (is_refilled || from->interests || from->families || from->owners)
        take_interest(work, id, from, row);
    if (take_state(work, id, from->archetype, values) &&
        place(work, id, from->poses ? &from->poses[row] : NULL, own->flags) &&
        (!(from->exact_archetype || own->exact_state) || take_exact_state(work, own, from, row, values)))
        return true;
    lum_fail(lum_error_status(), "cannot replicate %s: %s", lum_world_label(work->world, entity).text,
             lum_error_message());
    return false;
}

static bool open_table(const scan *work, lum_table *table, source *from)
{
    const lum_schema *schema = work->schema;
    const lum_transform *global_poses = lum_table_values(table, LUM_GLOBAL_TRANSFORM);
    *from = (source){ .table = table,
                      .poses = global_poses ? global_poses : lum_table_values(table, LUM_TRANSFORM),
                      .families = schema->has_hierarchy ? lum_table_values(table, LUM_FAMILY) : NULL,
                      .owners = lum_table_values(table, LUM_OWNER),
                      .interests = lum_table_values(table, LUM_INTEREST),
                      .bodies = lum_table_values(table, LUM_BODY) };
    uint8_t codes[LUM_CODE_COUNT];
    size_t count = 0;
    for (size_t code = 0; code < LUM_CODE_PREDICTED; code++) {
        const lum_type *type = code != LUM_CODE_FAMILY || from->families ? schema->types[code].type : NULL;
        if (type && (from->columns[count] = lum_table_column(table, type->id)))
            codes[count++] = (uint8_t)code;
    }
    codes[count] = LUM_CODE_PREDICTED;
    if (!(from->archetype = lum_archetype_obtain(work->archetypes, schema, codes, count)))
        return false;
    return !from->owners || !schema->input || !lum_world_predicts(work->world, table, schema->is_replicated) ||
           (from->exact_archetype = lum_archetype_obtain(work->archetypes, schema, codes, count + 1));
}

static bool is_watched(const lum_schema *schema, const lum_type *type)
{
    static const lum_component others[] = { LUM_TRANSFORM, LUM_GLOBAL_TRANSFORM, LUM_FAMILY, LUM_INTEREST, LUM_BODY };
    for (size_t i = 0; type && i < LUM_COUNT_OF(others); i++)
        if (type->id == others[i].id)
            return true;
    return !type || schema->is_replicated[type->id];
}

static size_t next_changed(const scan *work, const lum_table *table, size_t first)
{
    size_t chunk = lum_chunks_for(table->count);
    for (const lum_column *column = table->columns; column < table->columns + table->column_count; column++)
        if (is_watched(work->schema, column->type))
            chunk = lum_column_next_changed(column, work->capture.since, first, chunk);
    return chunk;
}

static bool scan_table(const scan *work, lum_table *table)
{
    source from = { 0 };
    for (size_t chunk = 0; (chunk = next_changed(work, table, chunk)) < lum_chunks_for(table->count); chunk++) {
        const bool is_refilled = lum_column_changed_since(&table->columns[0], chunk, work->capture.since);
        if (!from.table && !open_table(work, table, &from))
            return false;
        const size_t end = LUM_MIN((chunk + 1) * LUM_CHUNK_ROWS, table->count);
        for (size_t row = chunk * LUM_CHUNK_ROWS; row < end; row++)
            lum_entity_state_prefetch(
                lum_shadow_at(work->shadows, lum_replicated_id(lum_table_entities(table)[row].id))->state);
        for (size_t row = chunk * LUM_CHUNK_ROWS; row < end; row++)
            if (!scan_row(work, &from, row, is_refilled))
                return false;
    }
    return true;
}

static bool have_buffers_changed(const scan *work)
{
    for (size_t code = 0; code < work->schema->count; code++) {
        const lum_type *type = work->schema->types[code].type;
        if (type->kind == LUM_KIND_BUFFER &&
            lum_type_changed_since(work->world, (lum_component){ type->id }, work->capture.since))
            return true;
    }
    return false;
}

/* A write to a buffer does not show in the chunk of the component that names it. */
static bool scan_buffer_holders(const scan *work)
{
    source from = { 0 };
    LUM_FOR_EACH_MEMBER(id, &work->shadows->sets[LUM_SHADOWS_WITH_BUFFERS]) {
        if (id == LUM_SINGLETONS_ID || lum_bitset_has(&work->shadows->sets[LUM_SHADOWS_CHANGED], id))
            continue;
        const lum_entity entity = lum_shadow_at(work->shadows, id)->entity;
        lum_table *table = lum_world_table(work->world, lum_world_table_of(work->world, entity)->index);
        if (((!from.table || table != from.table) && !open_table(work, table, &from)) ||
            !scan_row(work, &from, lum_world_row_of(work->world, entity), false))
            return false;
    }
    return true;
}

static bool scan_singletons(const scan *work)
{
    uint8_t codes[LUM_CODE_COUNT];
    const char *values[LUM_CODE_COUNT];
    size_t count = 0;
    for (size_t code = 0; code < work->schema->count; code++) {
        const lum_type *type = work->schema->types[code].type;
        if (type->kind != LUM_KIND_SINGLETON)
            continue;
        codes[count] = (uint8_t)code;
        values[count++] = lum_world_singleton(work->world, type->id);
    }
    if (!work->shadows->count) {
        begin_shadow(work->shadows, LUM_SINGLETONS_ID, (lum_entity){ 0 }, 0);
        lum_bitset_add(&work->shadows->sets[LUM_SHADOWS_EVERYWHERE], LUM_SINGLETONS_ID);
    }
    const lum_archetype *archetype = lum_archetype_obtain(work->archetypes, work->schema, codes, count);
    if (archetype && take_state(work, LUM_SINGLETONS_ID, archetype, values))
        return true;
    lum_fail(lum_error_status(), "cannot replicate the singletons: %s", lum_error_message());
    return false;
}

static bool list_owned(lum_shadows *shadows)
{
    lum_vector *firsts = &shadows->first_owned;
    if (firsts->length)
        memset(firsts->bytes, 0, firsts->length);
    LUM_FOR_EACH_MEMBER(id, &shadows->sets[LUM_SHADOWS_OWNED]) {
        lum_shadow *own = lum_shadow_at(shadows, id);
        const size_t size = LUM_MAX(firsts->length, (own->owner + 1) * sizeof(uint32_t));
        if (!lum_vector_reserve(firsts, size, what))
            return false;
        firsts->length = size;
        own->next_owned = LUM_ITEMS(firsts, uint32_t)[own->owner];
        LUM_ITEMS(firsts, uint32_t)[own->owner] = id;
    }
    return true;
}

static bool begin_round(lum_shadows *shadows, const lum_world *world, float radius)
{
    const size_t end = LUM_MAX(lum_shadows_end(shadows), lum_world_entity_end(world) + 1);
    for (lum_shadow_set set = 0; set < LUM_SHADOW_SET_COUNT; set++)
        if (!lum_bitset_reserve(&shadows->sets[set], end, what))
            return false;
    if (!lum_vector_reserve(&shadows->records, end * sizeof(lum_shadow), what))
        return false;
    for (size_t id = lum_shadows_end(shadows); shadows->has_reference_past_end && id < end; id++)
        lum_bitset_add(&shadows->sets[LUM_SHADOWS_REFERENCED], id);
    shadows->records.length = end * sizeof(lum_shadow);
    lum_vector_swap(&shadows->sets[LUM_SHADOWS_CHANGED].words, &shadows->sets[LUM_SHADOWS_CHANGED_BEFORE].words);
    lum_bitset_clear(&shadows->sets[LUM_SHADOWS_CHANGED]);
    lum_bitset_clear(&shadows->sets[LUM_SHADOWS_NEW]);
    if (shadows->grid.cell_width != radius) {
        lum_grid_free(&shadows->grid);
        shadows->grid.cell_width = radius;
        shadows->version = 0;
    }
    return true;
}

lum_status lum_shadows_update(lum_shadows *shadows, lum_world *world, const lum_schema *schema,
                              lum_archetypes *archetypes, uint64_t tick)
{
    static const lum_component tag[] = { LUM_REPLICATED, { 0 } };
    if (!begin_round(shadows, world, schema->settings.interest_radius))
        return lum_error_status();
    scan work = { shadows, world, schema, archetypes, { world, schema, shadows->version }, shadows->tick };
    shadows->members.watched = tag;
    if (!scan_singletons(&work) ||
        lum_tracker_scan(&shadows->members, world, shadows->version, remove_if_gone, &work) != LUM_OK)
        return lum_error_status();
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        if (table->column_of[LUM_REPLICATED.id] && !scan_table(&work, table))
            return lum_error_status();
    }
    if ((have_buffers_changed(&work) && !scan_buffer_holders(&work)) || !list_owned(shadows))
        return lum_error_status();
    shadows->version = lum_world_version_advance(world);
    shadows->tick = tick;
    return LUM_OK;
}

void lum_shadows_free(lum_shadows *shadows)
{
    for (uint32_t id = 0; id < lum_shadows_end(shadows); id++) {
        lum_entity_state_release(lum_shadow_at(shadows, id)->state);
        lum_entity_state_release(lum_shadow_at(shadows, id)->exact_state);
    }
    for (lum_shadow_set set = 0; set < LUM_SHADOW_SET_COUNT; set++)
        lum_vector_free(&shadows->sets[set].words);
    lum_vector_free(&shadows->records);
    lum_vector_free(&shadows->first_owned);
    lum_grid_free(&shadows->grid);
    lum_tracker_free(&shadows->members);
    *shadows = (lum_shadows){ 0 };
}
