/* Culls instances against frusta, in parallel over the frusta and within each.
 *
 * The octree's leaves and the unsettled blocks that a frustum touches are tested four instances at a time, against only
 * the planes that cut them. A counting sort then gathers the instances of each batch. */
#include "render/cull.h"

#include <stdlib.h>

enum {
    GROUPS_A_BATCH = 48
};

static const char what[] = "the visible models";

typedef struct hit {
    uint32_t instance, batch;
} hit;

typedef struct culling {
    const lum_visibility *visibility;
    const lum_model_scene *scene;
    const lum_render_jobs *jobs;
} culling;

uint32_t lum_visibility_add(lum_visibility *visibility, lum_frame_plan *plan, const lum_projection *to_clip,
                            uint32_t layers)
{
    if (visibility->count == LUM_ITEM_COUNT(&visibility->sets, lum_visible_set) &&
        !lum_plan_push(plan, &visibility->sets, sizeof(lum_visible_set)))
        return 0;
    lum_visible_set *set = lum_visibility_set(visibility, visibility->count);
    set->frustum = lum_frustum_of(to_clip);
    set->layers = layers;
    return (uint32_t)visibility->count++;
}

static bool add_block(lum_visible_set *set, const lum_block *block)
{
    lum_sphere_group group = { block->spheres, .count = block->count };
    if (!lum_frustum_touches(&set->frustum, block->bounds))
        return true;
    for (uint32_t i = 0; i < LUM_COUNT_OF(set->frustum.planes); i++)
        group.planes |= (uint32_t)(lum_row_apply(set->frustum.planes[i], block->bounds.center) < block->bounds.radius)
                        << i;
    return lum_vector_append(&set->groups, &group, sizeof group, what);
}

/* Each group gets room for all of its instances. */
static bool find_groups(lum_visible_set *set, const lum_model_scene *scene)
{
    set->groups.length = 0;
    if (!lum_still_octree_collect(&scene->still, &set->frustum, &set->groups))
        return false;
    LUM_LIST_FOR_EACH(link, &scene->unsettled)
        if (!add_block(set, LUM_CONTAINER_OF(link, lum_block, link)))
            return false;
    uint32_t count = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&set->groups, lum_sphere_group); i++) {
        lum_sphere_group *group = &LUM_ITEMS(&set->groups, lum_sphere_group)[i];
        group->first_hit = count;
        count += (uint32_t)lum_align_up(group->count, 4);
    }
    return lum_vector_reserve(&set->hits, count * sizeof(hit), what);
}

static uint32_t test_group(const lum_sphere_group *group, const lum_frustum *frustum, hit *hits)
{
    lum_vec4 planes[LUM_COUNT_OF(frustum->planes)];
    size_t plane_count = 0;
    for (uint32_t left = group->planes; left; left &= left - 1)
        planes[plane_count++] = frustum->planes[__builtin_ctz(left)];
    hit *next = hits;
    for (uint32_t i = 0; i < group->count; i += 4) {
        const lum_sphere_quad *quad = &group->quads[i / 4];
        const lum_lanes x = lum_lanes_load(quad->x), y = lum_lanes_load(quad->y), z = lum_lanes_load(quad->z),
                        radius = lum_lanes_load(quad->radius);
        lum_lane_flags passed = (radius >= 0) & ((lum_lane_flags){ 0, 1, 2, 3 } < (int32_t)(group->count - i));
        for (const lum_vec4 *plane = planes; plane < planes + plane_count; plane++)
            passed &= x * plane->x + y * plane->y + z * plane->z + radius >= -plane->w;
        for (int lane = 0; lane < 4; lane++) {
            *next = (hit){ quad->instances[lane], quad->batches[lane] };
            next -= passed[lane];
        }
    }
    return (uint32_t)(next - hits);
}

static lum_status test_groups(void *data, size_t begin, size_t end)
{
    lum_visible_set *set = data;
    for (lum_sphere_group *group = LUM_ITEMS(&set->groups, lum_sphere_group) + begin; begin < end; begin++, group++)
        group->hit_count = test_group(group, &set->frustum, LUM_ITEMS(&set->hits, hit) + group->first_hit);
    return LUM_OK;
}

/* Leaves a run with no place for each batch that has a hit, and their counts in `counts`. */
static bool count_hits(lum_visible_set *set, const lum_proxies *models)
{
    const size_t batch_count = LUM_ITEM_COUNT(&models->by_index, lum_draw_batch *);
    if (!lum_vector_reserve(&set->counts, batch_count * sizeof(uint32_t), what))
        return false;
    uint32_t *counts = LUM_ITEMS(&set->counts, uint32_t);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&set->groups, lum_sphere_group); i++) {
        const lum_sphere_group *group = &LUM_ITEMS(&set->groups, lum_sphere_group)[i];
        const hit *hits = LUM_ITEMS(&set->hits, hit) + group->first_hit;
        for (const hit *each = hits, *end = hits + group->hit_count; each < end; each++)
            if (LUM_UNLIKELY(!counts[each->batch]++) &&
                !lum_vector_append(&set->runs, &(lum_visible_run){ .batch = lum_proxies_batch(models, each->batch) },
                                   sizeof(lum_visible_run), what))
                return false;
    }
    return true;
}

static int by_batch(const void *first, const void *second)
{
    const uint32_t a = ((const lum_visible_run *)first)->batch->index,
                   b = ((const lum_visible_run *)second)->batch->index;
    return (a > b) - (a < b);
}

static void write_entries(lum_visible_set *set)
{
    uint32_t *places = LUM_ITEMS(&set->counts, uint32_t);
    lum_gpu_entry *entries = LUM_ITEMS(&set->entries, lum_gpu_entry);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&set->groups, lum_sphere_group); i++) {
        const lum_sphere_group *group = &LUM_ITEMS(&set->groups, lum_sphere_group)[i];
        const hit *hits = LUM_ITEMS(&set->hits, hit) + group->first_hit;
        for (const hit *each = hits, *end = hits + group->hit_count; each < end; each++)
            entries[places[each->batch]++] = (lum_gpu_entry){ .instance = each->instance };
    }
}

static bool is_wanted(const lum_visible_set *set, const lum_draw_batch *batch)
{
    return set->layers ? set->layers & batch->key.layers : !(batch->key.flags & LUM_DRAW_NO_SHADOW);
}

/* The order of the batches does not depend on the view, or surfaces in one plane would flicker. */
static bool sort_hits(lum_visible_set *set)
{
    lum_visible_run *runs = LUM_ITEMS(&set->runs, lum_visible_run);
    const size_t run_count = LUM_ITEM_COUNT(&set->runs, lum_visible_run);
    uint32_t *counts = LUM_ITEMS(&set->counts, uint32_t), total = 0;
    if (run_count)
        qsort(runs, run_count, sizeof *runs, by_batch);
    for (size_t i = 0; i < run_count; i++) {
        runs[i].first = total;
        total += runs[i].count = counts[runs[i].batch->index];
        counts[runs[i].batch->index] = runs[i].first;
    }
    if (!lum_vector_reserve(&set->entries, total * sizeof(lum_gpu_entry), what))
        return false;
    set->entries.length = total * sizeof(lum_gpu_entry);
    write_entries(set);
    size_t kept = 0;
    for (size_t i = 0; i < run_count; i++) {
        counts[runs[i].batch->index] = 0;
        if (is_wanted(set, runs[i].batch))
            runs[kept++] = runs[i];
    }
    set->runs.length = kept * sizeof *runs;
    return true;
}

static lum_status cull_sets(void *data, size_t begin, size_t end)
{
    const culling *work = data;
    for (size_t i = begin; i < end; i++) {
        lum_visible_set *set = lum_visibility_set(work->visibility, i);
        set->runs.length = set->entries.length = 0;
        if (!find_groups(set, work->scene))
            return lum_error_status();
        const size_t count = LUM_ITEM_COUNT(&set->groups, lum_sphere_group);
        if (count && (lum_render_for(work->jobs, "cull", count, GROUPS_A_BATCH, test_groups, set) != LUM_OK ||
                      !count_hits(set, &work->scene->proxies) || !sort_hits(set)))
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_visibility_cull(lum_visibility *visibility, const lum_frame_plan *plan, const lum_model_scene *scene)
{
    const lum_render_jobs *jobs = plan->library->jobs;
    const size_t min_batch = scene->proxies.count < LUM_CHUNK_ROWS ? 16 : 1;
    lum_pass_list_check(plan->passes, lum_render_for(jobs, "cull", visibility->count, min_batch, cull_sets,
                                                     &(culling){ visibility, scene, jobs }) == LUM_OK);
}

void lum_visibility_free(lum_visibility *visibility)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&visibility->sets, lum_visible_set); i++) {
        lum_visible_set *set = lum_visibility_set(visibility, i);
        lum_vector *const vectors[] = { &set->runs, &set->entries, &set->groups, &set->hits, &set->counts };
        for (size_t k = 0; k < LUM_COUNT_OF(vectors); k++)
            lum_vector_free(vectors[k]);
    }
    lum_vector_free(&visibility->sets);
}
