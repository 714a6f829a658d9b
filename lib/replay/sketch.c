/* Makes and compares sketches, which are L0 samplers over the fields of the state.
 *
 * Each field has a key, from its owner and its name, and a hash of its value. It adds the hash to the `sum` of a cell,
 * and the hash times the key to `keyed_sum`. If one field alone differs within a cell, the second difference is the
 * first times its key, which identifies it. So each field goes to two cells: one of 16 even ones, where a few
 * differences each end up alone; and one of 16 that get a half, a quarter and so on of the fields, where one of many
 * does. The keys change with the tick, so bad luck does not last. */
#include "replay/sketch.h"

#include "world/raw_access.h"
#include "world/state_walk.h"

typedef struct field {
    uint32_t key, even, halving;
} field;

typedef struct maker {
    lum_sketch sketch;
    uint64_t tick;
} maker;

typedef struct finder {
    const lum_sketch *a, *b;
    const lum_world *world;
    lum_text *path;
    size_t path_start;
    bool has_found;
} finder;

/* What follows from other fields would only hide them. */
static bool is_summarized(const lum_type *type)
{
    if (type->kind == LUM_KIND_EVENT || type->unhashed || type->id == LUM_GLOBAL_TRANSFORM.id)
        return false;
    return type->kind != LUM_KIND_BUFFER || type->id >= LUM_FIRST_USER_TYPE;
}

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 32;
}

static field field_of(uint64_t value_key, const lum_leaf *leaf)
{
    const uint64_t bits = mix(value_key ^ leaf->path_hash);
    return (field){ (uint32_t)(bits >> 32), bits % LUM_SKETCH_BUCKETS,
                    (uint32_t)__builtin_ctzll(bits / LUM_SKETCH_BUCKETS | 1u << (LUM_SKETCH_BUCKETS - 1)) };
}

static uint32_t hash_of(uint32_t key, const lum_leaf *leaf, const char *value)
{
    const char *bytes = value + leaf->offset;
    const size_t size = lum_leaf_size(leaf);
    uint64_t hash = key;
    size_t at = 0;
    for (uint32_t word; leaf->scalar != LUM_TYPE_BOOL && at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = mix(hash ^ word);
    }
    for (; at < size; at++)
        hash = mix(hash ^ (leaf->scalar == LUM_TYPE_BOOL ? bytes[at] != 0 : (uint8_t)bytes[at]));
    return (uint32_t)hash;
}

static void add_to_cell(lum_sketch_cell *cell, uint32_t key, uint32_t hash)
{
    cell->sum += hash;
    cell->keyed_sum += hash * key;
}

static bool add_values(void *data, const lum_value_run *run)
{
    maker *self = data;
    for (size_t row = 0; is_summarized(run->type) && row < run->count; row++) {
        const uint64_t value_key = lum_hash_step(lum_value_run_key(run, row), self->tick);
        for (size_t i = 0; i < lum_type_leaf_count(run->type); i++) {
            const lum_leaf *leaf = lum_type_leaf(run->type, i);
            const field own = field_of(value_key, leaf);
            const uint32_t hash = hash_of(own.key, leaf, run->values + row * run->type->size);
            add_to_cell(&self->sketch.even[own.even], own.key, hash);
            add_to_cell(&self->sketch.halving[own.halving], own.key, hash);
        }
    }
    return true;
}

lum_sketch lum_sketch_of(const lum_world *world)
{
    maker self = { { .entity_count = (uint32_t)lum_world_entity_count(world) }, lum_world_tick(world) };
    lum_world_walk(world, 0, add_values, &self);
    return self.sketch;
}

static bool differs_alone(lum_sketch_cell a, lum_sketch_cell b, uint32_t key)
{
    return a.sum != b.sum && a.keyed_sum - b.keyed_sum == (a.sum - b.sum) * key;
}

/* The game's own types go before the built-in ones, whose difference is more often the effect than the cause. */
static bool search_values(void *data, const lum_value_run *run)
{
    finder *self = data;
    const bool is_own = run->type->id >= LUM_FIRST_USER_TYPE;
    for (size_t row = 0; is_summarized(run->type) && (is_own || !self->has_found) && row < run->count; row++) {
        const uint64_t value_key = lum_hash_step(lum_value_run_key(run, row), lum_world_tick(self->world));
        for (size_t i = 0; i < lum_type_leaf_count(run->type); i++) {
            const lum_leaf *leaf = lum_type_leaf(run->type, i);
            const field own = field_of(value_key, leaf);
            if (!differs_alone(self->a->even[own.even], self->b->even[own.even], own.key) &&
                !differs_alone(self->a->halving[own.halving], self->b->halving[own.halving], own.key))
                continue;
            self->has_found = true;
            self->path->length = self->path_start;
            lum_value_run_describe(run, row, self->world, self->path);
            lum_text_add_string(self->path, ".");
            lum_text_add_terminal(self->path, leaf->path, strlen(leaf->path));
            return !is_own;
        }
    }
    return true;
}

bool lum_sketch_find_difference(const lum_sketch *a, const lum_sketch *b, const lum_world *world, lum_text *path)
{
    finder self = { a, b, world, path, path->length, false };
    lum_world_walk(world, 0, search_values, &self);
    return self.has_found;
}
