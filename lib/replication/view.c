/* Brings entities into a view and out of it, and rewrites the references in their states. */
#include "replication/view.h"

#include "base/memory.h"
#include "replication/delivery.h"

#include <stdlib.h>

static const char what[] = "a client's view";

void lum_client_view_release_if_unused(lum_client_view *view, lum_client_view_slot *slot)
{
    if (slot->in_flight || slot->is_known || lum_bitset_has(&view->sets[LUM_VIEW_VISIBLE], slot->id))
        return;
    lum_id_map_remove(&view->slots, slot->id);
    free(slot);
}

/* What is in flight for the life before no longer counts. */
static void begin_life(lum_client_view *view, lum_client_view_slot *slot, uint64_t tick)
{
    lum_entity_state_release(slot->baseline);
    *slot = (lum_client_view_slot){ .baseline_tick = tick,
                                    .entered_tick = tick,
                                    .sent_tick = tick - 1,
                                    .id = slot->id,
                                    .life = ++view->last_life,
                                    .in_flight = slot->in_flight,
                                    .is_known = slot->is_known };
}

static bool enter(lum_client_view *view, uint32_t id, uint64_t tick)
{
    lum_client_view_slot *slot = lum_id_map_find(&view->slots, id);
    if (!slot && (!(slot = lum_allocate(1, sizeof *slot, what)) || !lum_id_map_add(&view->slots, id, slot, what))) {
        free(slot);
        return false;
    }
    slot->id = id;
    begin_life(view, slot, tick);
    lum_bitset_add(&view->sets[LUM_VIEW_VISIBLE], id);
    lum_bitset_add(&view->sets[LUM_VIEW_DIRTY], id);
    lum_bitset_add(&view->sets[LUM_VIEW_UNSENT], id);
    return true;
}

static void leave(lum_client_view *view, uint32_t id, uint64_t tick)
{
    lum_client_view_slot *slot = lum_id_map_find(&view->slots, id);
    begin_life(view, slot, tick);
    for (lum_client_view_set set = 0; set < LUM_VIEW_SET_COUNT; set++)
        lum_bitset_set(&view->sets[set], id, set == LUM_VIEW_DIRTY && slot->is_known);
    lum_client_view_release_if_unused(view, slot);
}

lum_client_view_slot *lum_client_view_find(const lum_client_view *view, const lum_shadows *shadows, uint64_t handle)
{
    const uint32_t id = lum_shadows_find(shadows, handle);
    const lum_bitset *visible = &view->sets[LUM_VIEW_VISIBLE];
    return id && id / 64 < lum_bitset_word_count(visible) && lum_bitset_has(visible, id)
               ? lum_id_map_find(&view->slots, id)
               : NULL;
}

typedef struct projection {
    const lum_client_view *view;
    const lum_shadows *shadows;
    char *words;
    uint64_t hash;
} projection;

static bool project_reference(void *data, size_t offset)
{
    projection *work = data;
    const uint64_t handle = lum_handle_load(work->words + offset);
    const lum_client_view_slot *slot = lum_client_view_find(work->view, work->shadows, handle);
    const uint64_t seen = slot ? handle | (uint64_t)slot->life << LUM_LIFE_SHIFT : 0;
    memcpy(work->words + offset, &seen, sizeof seen);
    work->hash = lum_hash_step(work->hash, seen);
    return true;
}

/* Returns false after lum_fail. */
static bool project_buffer(projection *work, const lum_schema *schema, lum_buffer_copy *copy, lum_buffer_copy **seen)
{
    if (!copy || !schema->types[copy->code].has_references) {
        *seen = LUM_SHARE(copy);
        return true;
    }
    const lum_type *type = schema->types[copy->code].type;
    if (!(*seen = lum_buffer_copy_create(schema, copy->code, copy->count)))
        return false;
    for (size_t i = 0; i < copy->block_count; i++) {
        lum_state_block *block = (*seen)->blocks[i] = lum_state_block_create(copy->blocks[i]->word_count);
        if (!block)
            return false;
        work->words = memcpy(block->words, copy->blocks[i]->words, block->word_count * sizeof(uint32_t));
        lum_packed_visit_handles(type, lum_buffer_copy_length(copy, type, i), LUM_TYPE_ENTITY, project_reference, work);
    }
    return true;
}

lum_entity_state *lum_client_view_project(const lum_client_view *view, const lum_shadows *shadows,
                                          const lum_schema *schema, uint32_t id, uint32_t *reference_hash)
{
    const lum_shadow *shadow = lum_shadow_at(shadows, id);
    lum_entity_state *state = lum_client_view_predicts(view, shadow) ? shadow->exact_state : shadow->state;
    if (!lum_bitset_has(&shadows->sets[LUM_SHADOWS_WITH_REFERENCES], id))
        return LUM_SHARE(state);
    const lum_archetype *archetype = state->archetype;
    lum_entity_state *seen = lum_entity_state_create(archetype);
    if (!seen)
        return NULL;
    projection work = { view, shadows, memcpy(seen->words, state->words, archetype->word_count * sizeof(uint32_t)), 1 };
    for (size_t i = 0; i < LUM_ITEM_COUNT(&archetype->references, uint32_t); i++)
        project_reference(&work, LUM_ITEMS(&archetype->references, uint32_t)[i] * sizeof(uint32_t));
    for (size_t i = 0; i < archetype->buffer_count; i++) {
        if (!project_buffer(&work, schema, lum_entity_state_buffers(state)[i], &lum_entity_state_buffers(seen)[i])) {
            lum_entity_state_release(seen);
            return NULL;
        }
    }
    *reference_hash = (uint32_t)(work.hash ^ work.hash >> 32);
    return seen;
}

/* A reference changes its meaning when what it names comes into view or leaves it, though nobody has written it. */
static bool check_references(lum_client_view *view, const lum_shadows *shadows, const lum_schema *schema)
{
    LUM_FOR_EACH_IN_BOTH(id, &view->sets[LUM_VIEW_VISIBLE], &shadows->sets[LUM_SHADOWS_WITH_REFERENCES]) {
        if (lum_bitset_has(&view->sets[LUM_VIEW_DIRTY], id))
            continue;
        uint32_t hash = 0;
        lum_entity_state *seen = lum_client_view_project(view, shadows, schema, id, &hash);
        if (!seen)
            return false;
        lum_entity_state_release(seen);
        if (hash != ((const lum_client_view_slot *)lum_id_map_find(&view->slots, id))->reference_hash)
            lum_bitset_add(&view->sets[LUM_VIEW_DIRTY], id);
    }
    return true;
}

/* What has changed in the round before gets one more entry, which says that it has stopped, and makes up for a loss. */
bool lum_client_view_follow(lum_client_view *view, lum_interest_query *interest)
{
    const lum_shadows *shadows = interest->shadows;
    for (lum_client_view_set set = 0; set < LUM_VIEW_SET_COUNT; set++)
        if (!lum_bitset_reserve(&view->sets[set], lum_shadows_end(shadows), what))
            return false;
    if (!lum_interest_find(interest, view->player, &view->sets[LUM_VIEW_VISIBLE]))
        return false;
    uint64_t named = 0;
    for (size_t i = 0; i < lum_bitset_word_count(&interest->wanted); i++) {
        const uint64_t wanted = lum_bitset_words(&interest->wanted)[i],
                       visible = lum_bitset_words(&view->sets[LUM_VIEW_VISIBLE])[i];
        if (!(wanted | visible))
            continue;
        const uint64_t entering = wanted & (~visible | lum_bitset_words(&shadows->sets[LUM_SHADOWS_NEW])[i]);
        named |= (entering | (visible & ~wanted)) & lum_bitset_words(&shadows->sets[LUM_SHADOWS_REFERENCED])[i];
        LUM_FOR_EACH_BIT(id, i, visible & ~wanted)
            leave(view, id, shadows->tick);
        LUM_FOR_EACH_BIT(id, i, entering)
            if (!enter(view, id, shadows->tick))
                return false;
        lum_bitset_words(&view->sets[LUM_VIEW_DIRTY])[i] |=
            wanted & (lum_bitset_words(&shadows->sets[LUM_SHADOWS_CHANGED])[i] |
                      lum_bitset_words(&shadows->sets[LUM_SHADOWS_CHANGED_BEFORE])[i]);
    }
    return !named || check_references(view, shadows, interest->schema);
}

static void free_slot(void *slot)
{
    lum_entity_state_release(((lum_client_view_slot *)slot)->baseline);
    free(slot);
}

void lum_client_view_free(lum_client_view *view)
{
    lum_sent_queue_free(&view->datagrams);
    lum_sent_queue_free(&view->frames);
    lum_id_map_free(&view->slots, free_slot);
    for (lum_client_view_set set = 0; set < LUM_VIEW_SET_COUNT; set++)
        lum_vector_free(&view->sets[set].words);
    lum_vector_free(&view->bulk);
}
