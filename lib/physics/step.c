/* Runs the phases of a step in order. */
#include "physics/step.h"

#include <lumina/parallel.h>

#include <stdlib.h>

enum {
    NARROW_BATCH = 16, /* bodies */
    LIGHT_BATCH = 256,
};

typedef struct lum_keyed_proxy {
    uint64_t id;
    lum_proxy *proxy;
} lum_keyed_proxy;

/* Some of the bodies. */
typedef struct body_range {
    const lum_step *step;
    size_t first;
} body_range;

static const char what[] = "a physics step";

lum_status lum_step_for(const lum_step *step, const char *name, size_t count, size_t min_batch,
                        lum_status (*run)(void *data, size_t begin, size_t end), void *data)
{
    if (count <= min_batch)
        return count ? run(data, 0, count) : LUM_OK;
    return lum_parallel_for(step->scheduler, LUM_FOR(.name = name, .count = count, .min_batch = min_batch, .run = run,
                                                     .data = data, .priority = LUM_PRIORITY_HIGH,
                                                     .flags = atomic_load(&step->is_awaited) ? 0 : LUM_JOB_LONG));
}

static int compare_keys(const void *first, const void *second)
{
    const lum_keyed_proxy *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static bool add_key(lum_vector *keys, lum_proxy *proxy)
{
    return lum_vector_append(keys, &(lum_keyed_proxy){ proxy->entity.id, proxy }, sizeof(lum_keyed_proxy), what);
}

static void sort_keys(lum_vector *keys)
{
    if (keys->length)
        qsort(keys->bytes, LUM_ITEM_COUNT(keys, lum_keyed_proxy), sizeof(lum_keyed_proxy), compare_keys);
}

static bool sort_list(const lum_step *step, lum_proxy_list list, lum_vector *keys)
{
    keys->length = 0;
    LUM_FOR_EACH_PROXY(proxy, step->proxies, list)
        if ((list == LUM_LIST_AWAKE || proxy->set != LUM_SET_AWAKE) && !add_key(keys, proxy))
            return false;
    sort_keys(keys);
    return true;
}

static void begin_update(lum_pair_update *update, lum_proxy *proxy)
{
    update->proxy = proxy;
    update->pairs.length = update->previous.length = update->impacts.length = 0;
}

static lum_status load_bodies(void *data, size_t begin, size_t end)
{
    const body_range *range = data;
    for (size_t i = range->first + begin; i < range->first + end; i++) {
        lum_step_body *body = lum_step_body_at(range->step, i);
        lum_body_load(body);
        if (!range->step->plan.substeps && lum_pairs_keep(range->step, &body->update) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

/* A proxy may be named more than once. */
static lum_status add_bodies(lum_step *step, const lum_vector *keys)
{
    body_range range = { step, lum_step_body_count(step) };
    for (size_t i = 0; i < LUM_ITEM_COUNT(keys, lum_keyed_proxy); i++) {
        const lum_keyed_proxy *key = &LUM_ITEMS(keys, lum_keyed_proxy)[i];
        if (i && key[-1].id == key->id)
            continue;
        lum_step_body *body = LUM_PUSH(&step->bodies, lum_step_body, what);
        if (!body)
            return lum_error_status();
        key->proxy->step_index = (uint32_t)lum_step_body_count(step) - 1;
        begin_update(&body->update, key->proxy);
    }
    return lum_step_for(step, "load bodies", lum_step_body_count(step) - range.first, LIGHT_BATCH, load_bodies, &range);
}

static lum_status collide_idle(void *step, size_t begin, size_t end)
{
    return lum_narrow_phase_idle(step, begin, end);
}

static lum_status update_idle(lum_step *step)
{
    const lum_vector *keys = &step->sorting;
    if (!sort_list(step, LUM_LIST_DIRTY, &step->sorting))
        return lum_error_status();
    for (size_t i = 0; i < LUM_ITEM_COUNT(keys, lum_keyed_proxy); i++) {
        lum_pair_update *update = LUM_PUSH(&step->idle, lum_pair_update, what);
        if (!update)
            return lum_error_status();
        begin_update(update, LUM_ITEMS(keys, lum_keyed_proxy)[i].proxy);
    }
    return lum_step_for(step, "triggers", LUM_ITEM_COUNT(keys, lum_keyed_proxy), LIGHT_BATCH, collide_idle, step);
}

static lum_status collide_bodies(void *data, size_t begin, size_t end)
{
    const body_range *range = data;
    return lum_narrow_phase_bodies(range->step, range->first + begin, range->first + end);
}

static lum_status wake_touched(lum_step *step, size_t first)
{
    step->sorting.length = 0;
    for (size_t i = first; i < lum_step_body_count(step); i++) {
        const lum_vector *woken = &lum_step_body_at(step, i)->woken;
        for (size_t j = 0; j < LUM_ITEM_COUNT(woken, lum_proxy *); j++)
            if (!add_key(&step->sorting, LUM_ITEMS(woken, lum_proxy *)[j]))
                return lum_error_status();
    }
    sort_keys(&step->sorting);
    return add_bodies(step, &step->sorting);
}

/* In rounds: what one wakes finds its pairs in the next, so a whole island wakes in one substep. */
static lum_status find_pairs(lum_step *step)
{
    for (body_range range = { step, 0 }; range.first < lum_step_body_count(step);) {
        const size_t count = lum_step_body_count(step) - range.first;
        if (lum_step_for(step, "narrow phase", count, NARROW_BATCH, collide_bodies, &range) != LUM_OK ||
            wake_touched(step, range.first) != LUM_OK)
            return lum_error_status();
        range.first += count;
    }
    return LUM_OK;
}

static lum_status update_tree(lum_step *step, bool *has_continuous)
{
    for (size_t i = 0; i < lum_step_body_count(step); i++) {
        lum_step_body *body = lum_step_body_at(step, i);
        *has_continuous |= body->is_continuous;
        if (body->leaf)
            lum_tree_move(&step->tree, body->leaf, body->placement.box,
                          body->placement.frame.origin - body->last_center);
        else if (!(body->leaf = lum_tree_insert(&step->tree, body->placement.box, body->update.proxy->filter,
                                                body->update.proxy)))
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_status sweep_continuous(void *step, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        lum_step_body *body = lum_step_body_at(step, i);
        if (!body->is_continuous)
            continue;
        lum_body_sweep(step, body);
        if (lum_body_sweep_triggers(step, body) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

/* Continuous bodies are swept last, against where the others have ended. */
static lum_status run_substep(lum_step *step, bool is_last)
{
    bool has_continuous = false;
    if (find_pairs(step) != LUM_OK || lum_islands_solve(step, is_last) != LUM_OK ||
        update_tree(step, &has_continuous) != LUM_OK)
        return lum_error_status();
    if (!has_continuous)
        return LUM_OK;
    if (lum_step_for(step, "continuous collision", lum_step_body_count(step), NARROW_BATCH, sweep_continuous, step) !=
        LUM_OK)
        return lum_error_status();
    return update_tree(step, &has_continuous);
}

lum_status lum_step_run(lum_step *step)
{
    step->number++;
    step->bodies.length = step->idle.length = 0;
    if (step->awake_version != step->proxies->awake_version && !sort_list(step, LUM_LIST_AWAKE, &step->awake))
        return lum_error_status();
    step->awake_version = step->proxies->awake_version;
    if (!lum_tree_copy(&step->tree, &step->proxies->trees[LUM_SET_AWAKE]) || add_bodies(step, &step->awake) != LUM_OK ||
        update_idle(step) != LUM_OK)
        return lum_error_status();
    for (uint32_t left = step->plan.substeps; left && step->bodies.length; left--)
        if (run_substep(step, left == 1) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

static void free_update(lum_pair_update *update)
{
    lum_vector_free(&update->pairs);
    lum_vector_free(&update->previous);
    lum_vector_free(&update->impacts);
}

void lum_step_free(lum_step *step)
{
    for (size_t i = 0; i < step->bodies.capacity / sizeof(lum_step_body); i++) {
        free_update(&lum_step_body_at(step, i)->update);
        lum_vector_free(&lum_step_body_at(step, i)->woken);
        lum_vector_free(&lum_step_body_at(step, i)->broken);
    }
    for (size_t i = 0; i < step->idle.capacity / sizeof(lum_pair_update); i++)
        free_update(&LUM_ITEMS(&step->idle, lum_pair_update)[i]);
    lum_vector *const vectors[] = { &step->bodies, &step->idle,    &step->awake,   &step->sorting,
                                    &step->roots,  &step->members, &step->islands, &step->constraints };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
    lum_tree_free(&step->tree);
}
