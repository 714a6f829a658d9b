/* Chooses the entries that fit in a client's budget, and puts them in packets.
 *
 * Usually all fit. Otherwise they are ranked by their importance times the ticks since they were last sent, as with a
 * priority accumulator, so what matters most goes most often and nothing starves. */
#include "replication/packer.h"

#include "replication/delivery.h"
#include "replication/varint.h"

enum {
    MAX_HEAD_SIZE = 2 * LUM_MAX_VARINT_SIZE, /* of a packet, and of an entry */
    MAX_BODY_SIZE = LUM_MAX_PACKET_SIZE - 2 * MAX_HEAD_SIZE,
    USUAL_ENTRY_HEAD_SIZE = 1,
    PACKET_OVERHEAD = 48,         /* of the transport */
    MOST_FOR_A_ROUND = 128 << 10, /* so that a client's socket holds it */
    LEAST_CANDIDATE_LIMIT = 4096, /* a round looks at no more, unless more could fit */
    MOST_SENDS_ON_A_BASELINE = LUM_MAX_SAMPLES * 3 / 4,
    MOST_KEPT = 1 << 20, /* of the memory for one round */
    RANK_COUNT = 256,
    HEARTBEATS_A_SECOND = 10,
};

static const char what[] = "an update";
static const float urgent_weight = 1000, unsent_weight = 4;

typedef struct candidate {
    lum_client_view_slot *slot;
    lum_entity_state *state; /* it has a reference while the entry is written; NULL for a removal */
    uint64_t info;           /* the baseline's age and the flags */
    size_t offset, size;     /* of its body */
    uint32_t reference_hash;
    uint8_t rank;
    bool is_written;
} candidate;

typedef struct packing {
    lum_packer *packer;
    lum_client_view *view;
    lum_update_link *link;
    const lum_shadows *shadows;
    uint64_t applied_input;
    double allowance; /* bytes that may still be sent in this round */
    candidate *candidates;
    size_t count;
} packing;

static void spend(packing *work, size_t size)
{
    work->allowance -= (double)size;
    work->view->tokens -= (double)size;
}

/* Goes on from where the last round has stopped. */
static void choose_some(packing *work, bool of_unsent)
{
    const uint64_t *dirty = lum_bitset_words(&work->view->sets[LUM_VIEW_DIRTY]),
                   *unsent = lum_bitset_words(&work->view->sets[LUM_VIEW_UNSENT]), flip = of_unsent ? 0 : UINT64_MAX;
    const size_t end = lum_bitset_word_count(&work->packer->chosen),
                 limit = LUM_MAX((size_t)work->allowance / 2, LEAST_CANDIDATE_LIMIT);
    size_t *cursor = &work->view->cursors[of_unsent];
    for (size_t left = end, count = 0; left && count < limit; left--, *cursor = *cursor + 1 < end ? *cursor + 1 : 0) {
        const uint64_t bits = dirty[*cursor] & (unsent[*cursor] ^ flip);
        lum_bitset_words(&work->packer->chosen)[*cursor] |= bits;
        count += bits ? (size_t)__builtin_popcountll(bits) : 0;
    }
}

/* Little of this is in the cache after a tick, so each pass prefetches what the next one reads. */
static bool list_candidates(packing *work)
{
    lum_packer *packer = work->packer;
    LUM_FOR_EACH_MEMBER(id, &packer->chosen) {
        lum_id_map_prefetch(&work->view->slots, id);
        __builtin_prefetch(lum_shadow_at(work->shadows, id));
    }
    LUM_FOR_EACH_MEMBER(id, &packer->chosen) {
        candidate *next = LUM_PUSH(&packer->candidates, candidate, what);
        if (!next)
            return false;
        *next = (candidate){ .slot = lum_id_map_find(&work->view->slots, id) };
        __builtin_prefetch(next->slot);
        __builtin_prefetch(&next->slot->is_on_stream);
        lum_entity_state_prefetch(lum_shadow_at(work->shadows, id)->state);
    }
    work->candidates = LUM_ITEMS(&packer->candidates, candidate);
    work->count = LUM_ITEM_COUNT(&packer->candidates, candidate);
    for (size_t i = 0; i < work->count; i++)
        lum_entity_state_prefetch(work->candidates[i].slot->baseline);
    return true;
}

/* A predicted entity has an entry in every round, since that it has not moved may be news. */
static bool gather(packing *work)
{
    lum_packer *packer = work->packer;
    lum_client_view *view = work->view;
    lum_bitset *dirty = &view->sets[LUM_VIEW_DIRTY];
    lum_bitset_clear(&packer->chosen);
    packer->chosen.words.length = packer->candidates.length = 0;
    if (!lum_bitset_reserve(&packer->chosen, lum_shadows_end(work->shadows), what))
        return false;
    choose_some(work, false);
    choose_some(work, true);
    lum_bitset_set(&packer->chosen, LUM_SINGLETONS_ID, lum_bitset_has(dirty, LUM_SINGLETONS_ID));
    LUM_FOR_EACH_IN_BOTH(id, &view->sets[LUM_VIEW_URGENT], dirty)
        lum_bitset_add(&packer->chosen, id);
    for (uint32_t id = lum_shadows_first_owned(work->shadows, view->player); id;
         id = lum_shadow_at(work->shadows, id)->next_owned)
        if (lum_bitset_has(
                &view->sets[lum_shadow_at(work->shadows, id)->exact_state ? LUM_VIEW_VISIBLE : LUM_VIEW_DIRTY], id))
            lum_bitset_add(&packer->chosen, id);
    return list_candidates(work);
}

static void put_body(const packing *work, lum_writer *writer, candidate *entry)
{
    const lum_client_view_slot *slot = entry->slot;
    const lum_shadow *shadow = lum_shadow_at(work->shadows, slot->id);
    const lum_archetype *archetype = entry->state->archetype;
    const uint64_t tick = work->shadows->tick;
    const lum_entity_state *baseline =
        (uint16_t)(slot->sends - slot->baseline_sends) < MOST_SENDS_ON_A_BASELINE ? slot->baseline : NULL;
    entry->info = baseline ? (tick - slot->baseline_tick) * LUM_ENTRY_AGE_UNIT : 0;
    if (!baseline)
        lum_put_varint(writer, shadow->entity.id >> 32 | (uint64_t)slot->life << (LUM_LIFE_SHIFT - 32));
    else if (baseline->archetype != archetype)
        entry->info |= LUM_ENTRY_HAS_ARCHETYPE;
    if (archetype->is_interpolated && !lum_bitset_has(&work->shadows->sets[LUM_SHADOWS_CHANGED], slot->id))
        entry->info |= LUM_ENTRY_IS_AT_REST;
    if (archetype->is_interpolated && shadow->moving_since > slot->baseline_tick) {
        entry->info |= LUM_ENTRY_HAS_START;
        lum_put_varint(writer, tick - shadow->moving_since);
    }
    lum_delta_put(work->packer->codec, writer, entry->state, baseline);
}

static void discard(candidate *entry)
{
    lum_entity_state_release(entry->state);
    *entry = (candidate){ .slot = entry->slot };
}

static bool needs_nothing(const lum_client_view_slot *slot, const lum_entity_state *state)
{
    return state == slot->baseline && slot->sent_tick == slot->baseline_tick && !state->archetype->is_interpolated &&
           !state->archetype->is_exact;
}

/* Returns the bytes that the entry takes, or 0 if it is not to be sent now. A failure is left in the writer. */
static size_t write_entry(const packing *work, lum_writer *writer, candidate *entry)
{
    lum_client_view *view = work->view;
    lum_client_view_slot *slot = entry->slot;
    const bool is_stream_busy = view->bulk.length;
    if (slot->is_on_stream || (slot->is_large && is_stream_busy))
        return 0;
    entry->offset = writer->bytes->length;
    entry->info = LUM_ENTRY_IS_REMOVAL;
    if (lum_bitset_has(&view->sets[LUM_VIEW_VISIBLE], slot->id)) {
        entry->state =
            lum_client_view_project(view, work->shadows, work->packer->codec->schema, slot->id, &entry->reference_hash);
        if ((writer->failed |= !entry->state) || needs_nothing(slot, entry->state)) {
            lum_bitset_remove(&view->sets[LUM_VIEW_DIRTY], slot->id);
            discard(entry);
            return 0;
        }
        put_body(work, writer, entry);
    }
    entry->size = writer->bytes->length - entry->offset;
    slot->is_large = entry->size > MAX_BODY_SIZE;
    if ((entry->is_written = !(slot->is_large && is_stream_busy)))
        return USUAL_ENTRY_HEAD_SIZE + entry->size;
    writer->bytes->length = entry->offset;
    discard(entry);
    return 0;
}

/* The exponent of a score and two bits of its mantissa, so that ranks are within a quarter of one another. */
static uint8_t rank_of(const packing *work, const lum_client_view_slot *slot)
{
    const lum_client_view *view = work->view;
    const lum_shadow *shadow = lum_shadow_at(work->shadows, slot->id);
    const bool is_unsent = lum_bitset_has(&view->sets[LUM_VIEW_UNSENT], slot->id);
    const bool is_urgent =
        slot->id == LUM_SINGLETONS_ID || !lum_bitset_has(&view->sets[LUM_VIEW_VISIBLE], slot->id) ||
        lum_bitset_has(&view->sets[LUM_VIEW_URGENT], slot->id) ||
        (shadow->owner == view->player && view->player != LUM_NO_PLAYER && (is_unsent || shadow->exact_state));
    const float weight = is_urgent ? urgent_weight
                                   : shadow->priority * lum_interest_nearness(work->shadows, view->player, slot->id) *
                                         (is_unsent ? unsent_weight : 1);
    const float score = 0x1p12f * weight * (float)(work->shadows->tick - slot->sent_tick);
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint8_t)LUM_MIN((bits >> 21) - (127u << 2), RANK_COUNT - 1);
}

/* A counting sort, with the highest rank first. Returns NULL after lum_fail. */
static const uint32_t *sort_by_rank(const packing *work)
{
    uint32_t starts[RANK_COUNT] = { 0 };
    if (!lum_vector_reserve(&work->packer->order, (work->count + 1) * sizeof(uint32_t), what))
        return NULL;
    for (candidate *entry = work->candidates; entry < work->candidates + work->count; entry++)
        starts[entry->rank = rank_of(work, entry->slot)]++;
    for (uint32_t rank = RANK_COUNT, total = 0; rank--;) {
        total += starts[rank];
        starts[rank] = total - starts[rank];
    }
    uint32_t *order = LUM_ITEMS(&work->packer->order, uint32_t);
    for (uint32_t i = 0; i < work->count; i++)
        order[starts[work->candidates[i].rank]++] = i;
    return order;
}

/* Returns whether the allowance has lasted for all. The entry that passes it is written too, and leaves a debt. */
static bool write_entries(const packing *work, lum_writer *writer, const uint32_t *order)
{
    const size_t limit = (size_t)(work->allowance * LUM_MAX_PACKET_SIZE / (LUM_MAX_PACKET_SIZE + PACKET_OVERHEAD)) + 1;
    size_t done = 0;
    writer->bytes->length = 0;
    for (size_t size = 0; done < work->count && size < limit && !writer->failed; done++)
        size += write_entry(work, writer, &work->candidates[order ? order[done] : done]);
    return done == work->count;
}

static bool write_bodies(const packing *work)
{
    lum_writer writer = { .bytes = &work->packer->bodies };
    lum_delta_codec *codec = work->packer->codec;
    if (!work->view->was_short) {
        uint64_t bytes[LUM_CODE_COUNT];
        memcpy(bytes, codec->bytes, sizeof bytes);
        if (write_entries(work, &writer, NULL) || writer.failed)
            return !writer.failed;
        for (size_t i = 0; i < work->count; i++)
            discard(&work->candidates[i]);
        memcpy(codec->bytes, bytes, sizeof bytes);
    }
    const uint32_t *order = sort_by_rank(work);
    work->view->was_short = order && !write_entries(work, &writer, order);
    return order && !writer.failed;
}

/* The entry's reference to its state goes to the queue. */
static void commit(const packing *work, candidate *entry, lum_sent_entry *sent)
{
    lum_client_view_slot *slot = entry->slot;
    *sent = (lum_sent_entry){ slot, entry->state, slot->life, ++slot->sends };
    slot->sent_tick = work->shadows->tick;
    slot->reference_hash = entry->reference_hash;
    slot->in_flight++;
    slot->is_known = true;
    if (entry->state) {
        lum_bitset_remove(&work->view->sets[LUM_VIEW_DIRTY], slot->id);
        lum_bitset_remove(&work->view->sets[LUM_VIEW_UNSENT], slot->id);
    }
    entry->state = NULL;
}

typedef struct entry_context {
    uint32_t next_id;
    uint64_t info;
} entry_context;

static uint8_t *write_packet_head(uint8_t *at, uint64_t tick, uint64_t applied_input)
{
    return lum_varint_write(lum_varint_write(at, tick), applied_input);
}

static LUM_INLINE uint8_t *write_entry_head(uint8_t *at, entry_context *context, uint32_t id, uint64_t info)
{
    at = lum_varint_write(at, (uint64_t)(id - context->next_id) << 1 | (info != context->info));
    at = info != context->info ? lum_varint_write(at, info) : at;
    *context = (entry_context){ id + 1, info };
    return at;
}

static bool queue_frame(const packing *work, candidate *entry)
{
    lum_client_view *view = work->view;
    uint8_t head[2 * MAX_HEAD_SIZE];
    const uint8_t *end = write_entry_head(write_packet_head(head, work->shadows->tick, work->applied_input),
                                          &(entry_context){ 0 }, entry->slot->id, entry->info);
    const size_t size = (size_t)(end - head) + entry->size;
    lum_writer writer = { .bytes = &view->bulk };
    lum_put_u32(&writer, size);
    lum_put(&writer, head, (size_t)(end - head));
    lum_put(&writer, work->packer->bodies.bytes + entry->offset, entry->size);
    view->bulk_end += sizeof(uint32_t) + size;
    lum_sent_entry *sent =
        writer.failed ? NULL : lum_sent_queue_add(&view->frames, view->bulk_end, work->shadows->tick, 1);
    if (!sent)
        return false;
    entry->slot->is_on_stream = true;
    commit(work, entry, sent);
    entry->is_written = false;
    return true;
}

/* Sends the entries from `*next` on that fit in one, which may be none. */
static bool send_datagram(packing *work, candidate **next)
{
    uint8_t packet[LUM_MAX_PACKET_SIZE], *at = write_packet_head(packet, work->shadows->tick, work->applied_input);
    entry_context context = { 0 };
    candidate *entry = *next;
    size_t count = 0;
    for (; entry < work->candidates + work->count; entry++) {
        if (!entry->is_written)
            continue;
        if (entry->size + MAX_HEAD_SIZE > (size_t)(packet + sizeof packet - at))
            break;
        at = write_entry_head(at, &context, entry->slot->id, entry->info);
        if (entry->size)
            lum_copy_value((char *)at, work->packer->bodies.bytes + entry->offset, entry->size);
        at += entry->size;
        count++;
    }
    lum_client_view *view = work->view;
    lum_sent_entry *sent = lum_sent_queue_add(&view->datagrams, ++view->sequence, work->shadows->tick, count);
    for (; sent && *next < entry; ++*next)
        if ((*next)->is_written)
            commit(work, *next, sent++);
    view->last_packet_tick = work->shadows->tick;
    spend(work, (size_t)(at - packet) + PACKET_OVERHEAD);
    return sent && work->link->send_datagram(work->link->data, view->sequence, (char *)packet, (size_t)(at - packet));
}

static bool send_entries(packing *work, bool needs_heartbeat)
{
    candidate *next = NULL;
    for (candidate *entry = work->candidates; entry < work->candidates + work->count; entry++) {
        if (entry->is_written && entry->size > MAX_BODY_SIZE && !queue_frame(work, entry))
            return false;
        next = !next && entry->is_written ? entry : next;
    }
    if (!next)
        return !needs_heartbeat || send_datagram(work, &work->candidates);
    while (next < work->candidates + work->count)
        if (!send_datagram(work, &next))
            return false;
    return true;
}

static bool write_stream(packing *work, double most)
{
    lum_client_view *view = work->view;
    const size_t size = LUM_MIN(view->bulk.length - view->bulk_written, most > 0 ? (size_t)most + 1 : 0);
    if (size && !work->link->write_stream(work->link->data, view->bulk.bytes + view->bulk_written, size))
        return false;
    spend(work, size + size * PACKET_OVERHEAD / LUM_MAX_PACKET_SIZE);
    if ((view->bulk_written += size) == view->bulk.length && size) {
        lum_vector_free(&view->bulk);
        view->bulk_written = 0;
    }
    return true;
}

static bool send_round(packing *work, bool needs_heartbeat)
{
    const bool is_sent = gather(work) && write_bodies(work) && send_entries(work, needs_heartbeat);
    for (size_t i = 0; !is_sent && i < LUM_ITEM_COUNT(&work->packer->candidates, candidate); i++)
        discard(&LUM_ITEMS(&work->packer->candidates, candidate)[i]);
    if (work->packer->bodies.capacity > MOST_KEPT)
        lum_vector_free(&work->packer->bodies);
    return is_sent;
}

/* The stream has half of the allowance, and whatever the datagrams leave. */
bool lum_packer_send(lum_packer *packer, lum_client_view *view, lum_update_link *link, double tick_rate,
                     uint64_t applied_input)
{
    const lum_schema *schema = packer->codec->schema;
    const uint64_t tick = packer->shadows->tick, period = lum_schema_update_period(schema, tick_rate);
    const double a_tick = lum_schema_budget(schema) / tick_rate;
    view->tokens = LUM_MIN(view->tokens + a_tick * (double)(tick - view->last_tick), a_tick * (double)period);
    view->last_tick = tick;
    const double most = LUM_MIN(view->tokens, MOST_FOR_A_ROUND);
    packing work = {
        packer, view, link, packer->shadows, applied_input, .allowance = LUM_MIN(most, (double)link->room)
    };
    lum_client_view_limit_flight(view);
    const bool is_sent =
        work.allowance < 1 ||
        (write_stream(&work, work.allowance / 2 - 1) &&
         send_round(&work, (double)(tick - view->last_packet_tick) * HEARTBEATS_A_SECOND >= tick_rate) &&
         write_stream(&work, work.allowance));
    link->was_filled = (double)link->room < most && (view->was_short || view->bulk.length);
    return is_sent;
}

void lum_packer_put_singletons(lum_packer *packer, const lum_client_view *view, lum_writer *writer)
{
    const lum_client_view_slot *slot = lum_id_map_find(&view->slots, LUM_SINGLETONS_ID);
    uint8_t head[2 * MAX_HEAD_SIZE], *end = write_packet_head(head, packer->shadows->tick, 0);
    lum_entity_state *state =
        lum_client_view_project(view, packer->shadows, packer->codec->schema, LUM_SINGLETONS_ID, &(uint32_t){ 0 });
    if ((writer->failed |= !state))
        return;
    end = write_entry_head(end, &(entry_context){ 0 }, LUM_SINGLETONS_ID, LUM_ENTRY_IS_AT_REST);
    lum_put(writer, head, (size_t)(end - head));
    lum_put_varint(writer, (uint64_t)slot->life << (LUM_LIFE_SHIFT - 32));
    lum_delta_put(packer->codec, writer, state, NULL);
    lum_entity_state_release(state);
}

void lum_packer_free(lum_packer *packer)
{
    lum_vector_free(&packer->chosen.words);
    lum_vector_free(&packer->candidates);
    lum_vector_free(&packer->order);
    lum_vector_free(&packer->bodies);
}
