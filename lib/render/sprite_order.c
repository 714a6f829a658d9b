/* Sorts by layer, by Z, by Y where that is asked for, by batch, and by entity.
 *
 * Most batches have one Z and their entities in order. Such a batch is one entry, as is a map or an emitter, and its
 * sprites are never looked at. Each sprite of any other batch is an entry. They start out in the order of batches, and
 * stable radix sorts do the rest: first each batch by entity, and then each layer by Y and by Z. */
#include "render/sprite_order.h"

#include <stdlib.h>

enum {
    DIGIT_BITS = 11,
    FEW_ENTRIES = 64, /* for which an insertion sort is faster */
    BLOCKS_A_BATCH = 16,
};

#define WHOLE_ITEM UINT32_MAX

typedef enum sort_key {
    BY_ENTITY,
    BY_Y, /* 0 unless it is sorted by that */
    BY_Z,
    SORT_KEYS
} sort_key;

/* Keys that have had their use make room for other things. */
typedef struct entry {
    union {
        uint32_t keys[SORT_KEYS];
        struct {
            uint32_t item, place;
        };
    };
    uint32_t sprite; /* its block's slot and its index there, or WHOLE_ITEM */
} entry;

typedef struct listing {
    const lum_proxies *sprites;
    entry *entries;
} listing;

static void sort_by_insertion(entry *entries, size_t count, sort_key key)
{
    for (size_t i = 1; i < count; i++) {
        const entry next = entries[i];
        size_t place = i;
        for (; place && entries[place - 1].keys[key] > next.keys[key]; place--)
            entries[place] = entries[place - 1];
        entries[place] = next;
    }
}

static void sort_by_digit(entry *to, const entry *from, size_t count, sort_key key, uint32_t shift)
{
    uint32_t places[1 << DIGIT_BITS] = { 0 };
    for (size_t i = 0; i < count; i++)
        places[(from[i].keys[key] >> shift) % LUM_COUNT_OF(places)]++;
    for (uint32_t i = 0, next = 0; i < LUM_COUNT_OF(places); i++) {
        next += places[i];
        places[i] = next - places[i];
    }
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].keys[key] >> shift) % LUM_COUNT_OF(places)]++] = from[i];
}

/* It skips the bits that all keys share. */
static void sort(entry *entries, entry *spare, size_t count, sort_key key)
{
    if (count <= FEW_ENTRIES) {
        sort_by_insertion(entries, count, key);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= entries[i].keys[key] ^ entries[0].keys[key];
    entry *from = entries, *to = spare;
    for (uint32_t shift = 0; differing >> shift; shift += DIGIT_BITS) {
        shift += (uint32_t)__builtin_ctzll(differing >> shift);
        sort_by_digit(to, from, count, key, shift);
        to = from;
        from = from == entries ? spare : entries;
    }
    if (from != entries)
        memcpy(entries, from, count * sizeof *entries);
}

static lum_key key_of(const lum_layer_item *item)
{
    if (item->batch)
        return item->batch->key;
    return (lum_key){ .source = lum_entity_rank(item->map ? item->map->placed.entity.id : item->emitter->id) };
}

/* Maps go under sprites, and particles over them. */
static int by_layer(const void *first, const void *second)
{
    const lum_layer_item *one = first, *other = second;
    if (one->layer != other->layer)
        return one->layer < other->layer ? -1 : 1;
    const lum_key a = key_of(one), b = key_of(other);
    const uint64_t keys[][2] = { { !one->map, !other->map }, { !one->batch, !other->batch }, { a.source, b.source },
                                 { a.flags, b.flags },       { a.material, b.material },     { a.layers, b.layers } };
    for (size_t i = 0; i < LUM_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void add_item(lum_sprite_order *order, lum_frame_plan *plan, lum_layer_item item)
{
    lum_layer_item *room = lum_plan_push(plan, &order->items, sizeof item);
    if (room)
        *room = item;
}

static void list_items(lum_sprite_order *order, lum_frame_plan *plan, const lum_proxies *sprites,
                       const lum_particle_scene *particles)
{
    const lum_vector *maps = &plan->packet->seen_maps;
    uint32_t first = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(maps, lum_seen_map); i++) {
        const lum_seen_map *map = &LUM_ITEMS(maps, lum_seen_map)[i];
        add_item(order, plan, (lum_layer_item){ map->placed.map.layer, .map = map });
    }
    LUM_LIST_FOR_EACH(link, &sprites->batches) {
        lum_draw_batch *batch = LUM_BATCH_OF(link);
        batch->first_sprite = first;
        batch->sprite_count = 0;
        first += (uint32_t)batch->count;
        add_item(order, plan, (lum_layer_item){ batch->key.layer, .batch = batch });
    }
    LUM_LIST_FOR_EACH(link, &particles->emitters) {
        lum_particle_emitter *emitter = LUM_CONTAINER_OF(link, lum_particle_emitter, link);
        if (emitter->settings.flags & LUM_DRAW_2D)
            add_item(order, plan, (lum_layer_item){ emitter->settings.layer, .emitter = emitter });
    }
    if (order->items.length)
        qsort(order->items.bytes, LUM_ITEM_COUNT(&order->items, lum_layer_item), sizeof(lum_layer_item), by_layer);
}

static void place_run(lum_run *run)
{
    lum_draw_batch *batch = run->batch;
    lum_sprite_sequence *all = &batch->sequence;
    if (batch->sprite_count) {
        all->is_ascending &= run->sequence.is_ascending && run->sequence.first_rank > all->last_rank;
        all->has_one_z &= run->sequence.has_one_z && run->sequence.z == all->z;
        all->last_rank = run->sequence.last_rank;
    } else {
        *all = run->sequence;
    }
    batch->is_sorted = !all->is_ascending || !all->has_one_z || batch->key.flags & LUM_DRAW_SORT_Y;
    run->destination = batch->sprite_count;
    batch->sprite_count += run->count;
}

static uint32_t entry_count_of(const lum_layer_item *item)
{
    return item->batch && item->batch->is_sorted ? item->batch->sprite_count : 1;
}

/* Returns the number of entries. */
static size_t place_runs(const lum_sprite_order *order, const lum_proxies *sprites)
{
    for (size_t slot = 0; slot < lum_proxies_slot_count(sprites); slot++) {
        lum_block *block = lum_proxies_block(sprites, slot);
        for (uint32_t i = 0; block && i < block->run_count; i++)
            place_run(&block->runs[i]);
    }
    uint32_t count = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&order->items, lum_layer_item); i++) {
        const lum_layer_item *item = &LUM_ITEMS(&order->items, lum_layer_item)[i];
        if (item->batch)
            item->batch->first_entry = count;
        count += entry_count_of(item);
    }
    return count;
}

static void list_run(entry *to, uint32_t slot, const lum_block *block, const lum_run *run)
{
    const bool sorts_by_y = run->key.flags & LUM_DRAW_SORT_Y;
    for (uint32_t i = run->first; i < run->first + run->count; i++) {
        const uint32_t y = sorts_by_y ? lum_sortable_float(-block->sprites[i].position.y) : 0;
        const uint32_t z = run->sequence.has_one_z ? run->sequence.z : block->zs[i];
        *to++ = (entry){ { { block->ranks[i], y, z } }, slot * LUM_CHUNK_ROWS + i };
    }
}

static lum_status list_blocks(void *data, size_t begin, size_t end)
{
    const listing *work = data;
    for (size_t slot = begin; slot < end; slot++) {
        const lum_block *block = lum_proxies_block(work->sprites, slot);
        for (uint32_t i = 0; block && i < block->run_count; i++) {
            const lum_run *run = &block->runs[i];
            if (run->batch->is_sorted)
                list_run(work->entries + run->batch->first_entry + run->destination, (uint32_t)slot, block, run);
        }
    }
    return LUM_OK;
}

static uint32_t z_of(const lum_layer_item *item)
{
    if (item->batch)
        return item->batch->sequence.z;
    return item->map ? lum_sortable_float(item->map->placed.pose.position.z) : UINT32_MAX;
}

static void sort_item(const lum_layer_item *item, uint32_t index, entry *entries, entry *spare)
{
    if (!item->batch || !item->batch->is_sorted)
        *entries = (entry){ .keys[BY_Z] = z_of(item), .sprite = WHOLE_ITEM };
    else if (!item->batch->sequence.is_ascending)
        sort(entries, spare, entry_count_of(item), BY_ENTITY);
    for (uint32_t i = 0, count = entry_count_of(item); i < count; i++)
        entries[i].item = index;
}

static void sort_entries(const lum_sprite_order *order)
{
    const lum_layer_item *items = LUM_ITEMS(&order->items, lum_layer_item);
    entry *layer = LUM_ITEMS(&order->entries, entry), *next = layer, *spare = LUM_ITEMS(&order->spare, entry);
    for (uint32_t i = 0, count = (uint32_t)LUM_ITEM_COUNT(&order->items, lum_layer_item); i < count; i++) {
        sort_item(&items[i], i, next, spare);
        next += entry_count_of(&items[i]);
        if (items[i].batch)
            items[i].batch->placed_count = 0;
        if (i + 1 < count && items[i + 1].layer == items[i].layer)
            continue;
        sort(layer, spare, (size_t)(next - layer), BY_Y);
        sort(layer, spare, (size_t)(next - layer), BY_Z);
        layer = next;
    }
}

static void find_spans(lum_sprite_order *order, lum_frame_plan *plan)
{
    entry *entries = LUM_ITEMS(&order->entries, entry);
    for (size_t i = 0; i < order->entry_count;) {
        lum_draw_batch *batch = LUM_ITEMS(&order->items, lum_layer_item)[entries[i].item].batch;
        lum_layer_span span = { entries[i].item, batch ? batch->placed_count : 0, 0 };
        for (; i < order->entry_count && entries[i].item == span.item; i++)
            entries[i].place = span.first + span.count++;
        if (batch) {
            span.count = batch->is_sorted ? span.count : batch->sprite_count;
            batch->placed_count += span.count;
        }
        lum_pass_list_check(plan->passes, lum_vector_append(&order->spans, &span, sizeof span, "the frame's draws"));
    }
}

void lum_sprite_order_find(lum_sprite_order *order, lum_frame_plan *plan, const lum_proxies *sprites,
                           const lum_particle_scene *particles)
{
    order->items.length = order->spans.length = order->entry_count = 0;
    list_items(order, plan, sprites, particles);
    const size_t count = place_runs(order, sprites);
    if (plan->passes->failure.status != LUM_OK ||
        !lum_pass_list_check(plan->passes, lum_vector_reserve(&order->entries, count * sizeof(entry), "sprites") &&
                                               lum_vector_reserve(&order->spare, count * sizeof(entry), "sprites")))
        return;
    bool is_any_sorted = false;
    LUM_LIST_FOR_EACH(link, &sprites->batches)
        is_any_sorted |= LUM_BATCH_OF(link)->is_sorted;
    if (is_any_sorted &&
        !lum_pass_list_check(plan->passes,
                             lum_render_for(plan->library->jobs, "list sprites", lum_proxies_slot_count(sprites),
                                            BLOCKS_A_BATCH, list_blocks,
                                            &(listing){ sprites, LUM_ITEMS(&order->entries, entry) }) == LUM_OK))
        return;
    order->entry_count = count;
    sort_entries(order);
    find_spans(order, plan);
}

lum_sorted_sprite lum_sprite_order_entry(const lum_sprite_order *order, const lum_proxies *sprites, size_t index)
{
    const entry *own = &LUM_ITEMS(&order->entries, entry)[index];
    if (own->sprite == WHOLE_ITEM)
        return (lum_sorted_sprite){ 0 };
    return (lum_sorted_sprite){ LUM_ITEMS(&order->items, lum_layer_item)[own->item].batch,
                                lum_proxies_block(sprites, own->sprite / LUM_CHUNK_ROWS), own->sprite % LUM_CHUNK_ROWS,
                                own->place };
}

void lum_sprite_order_free(lum_sprite_order *order)
{
    lum_vector *const vectors[] = { &order->items, &order->spans, &order->entries, &order->spare };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
}
