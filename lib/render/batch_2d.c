/* Writes sprites into the frame's memory, in parallel, and draws them with the maps and the particles among them.
 *
 * Each batch has a range of that memory. One that needs no sorting is copied run by run, and is one draw. */
#include "render/batch_2d.h"

enum {
    BLOCKS_A_BATCH = 16,
    ENTRIES_A_BATCH = 4096,
    PREFETCH_DISTANCE = 12,
};

typedef struct copying {
    const lum_sprite_scene *scene;
    uint32_t *parameters;
} copying;

/* NULL unless its sprites have parameters of their own. */
static const uint32_t *parameters_of(const lum_block *block, const lum_draw_batch *batch)
{
    const lum_vector *sections = &block->parameter_sections;
    return batch->material ? lum_parameters_find(sections->bytes, sections->length, batch->material->layout) : NULL;
}

/* Where any sprite of a batch has parameters of its own, each gets a copy. */
static void reserve_parameters(const lum_proxies *proxies, lum_frame_plan *plan)
{
    bool has_any = false;
    LUM_LIST_FOR_EACH(link, &proxies->batches) {
        lum_draw_batch *batch = LUM_BATCH_OF(link);
        const lum_shading shading = lum_plan_find_shading(plan, batch->key.material, LUM_SHADER_FOR_SPRITES);
        batch->material = shading.program && shading.material->layout.word_count ? shading.material : NULL;
        batch->has_own_parameters = false;
        has_any |= batch->material != NULL;
    }
    for (size_t slot = 0; has_any && slot < lum_proxies_slot_count(proxies); slot++) {
        const lum_block *block = lum_proxies_block(proxies, slot);
        for (uint32_t i = 0; block && i < block->run_count; i++)
            block->runs[i].batch->has_own_parameters |= parameters_of(block, block->runs[i].batch) != NULL;
    }
    LUM_LIST_FOR_EACH(link, &proxies->batches) {
        lum_draw_batch *batch = LUM_BATCH_OF(link);
        const lum_made_material *material = batch->material;
        const bool has_own = batch->has_own_parameters;
        batch->parameters = material
                                ? lum_plan_add_parameters(plan, has_own ? NULL : material->values,
                                                          material->layout.word_count * (has_own ? batch->count : 1))
                                : 0;
        batch->has_own_parameters = has_own && batch->parameters;
    }
}

static void copy_parameters(const copying *work, lum_sorted_sprite first, size_t count)
{
    const lum_made_material *material = first.batch->material;
    const size_t words = material->layout.word_count;
    const uint32_t *own = parameters_of(first.block, first.batch);
    uint32_t *to = work->parameters + first.batch->parameters + first.place * words;
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * words, own ? own + (first.index + i) * words : material->values, words * sizeof *to);
}

static LUM_INLINE void copy_sprites(const copying *work, lum_sorted_sprite first, size_t count)
{
    lum_gpu_sprite *all = lum_gpu_span_memory(work->scene->instances);
    memcpy(all + first.batch->first_sprite + first.place, &first.block->sprites[first.index], count * sizeof *all);
    if (first.batch->has_own_parameters)
        copy_parameters(work, first, count);
}

static lum_status copy_blocks(void *data, size_t begin, size_t end)
{
    const copying *work = data;
    for (size_t slot = begin; slot < end; slot++) {
        const lum_block *block = lum_proxies_block(&work->scene->proxies, slot);
        for (uint32_t i = 0; block && i < block->run_count; i++) {
            const lum_run *run = &block->runs[i];
            if (!run->batch->is_sorted)
                copy_sprites(work, (lum_sorted_sprite){ run->batch, block, run->first, run->destination }, run->count);
        }
    }
    return LUM_OK;
}

static lum_status copy_sorted(void *data, size_t begin, size_t end)
{
    const copying *work = data;
    const lum_sprite_scene *scene = work->scene;
    for (size_t first = begin; first < end; first += PREFETCH_DISTANCE) {
        lum_sorted_sprite sprites[PREFETCH_DISTANCE];
        const size_t count = LUM_MIN(end - first, LUM_COUNT_OF(sprites));
        for (size_t i = 0; i < count; i++)
            if ((sprites[i] = lum_sprite_order_entry(&scene->order, &scene->proxies, first + i)).batch)
                __builtin_prefetch(&sprites[i].block->sprites[sprites[i].index]);
        for (size_t i = 0; i < count; i++)
            if (sprites[i].batch)
                copy_sprites(work, sprites[i], 1);
    }
    return LUM_OK;
}

void lum_sprite_scene_prepare(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_particle_scene *particles)
{
    const lum_render_jobs *jobs = plan->library->jobs;
    plan->statistics->sprites = scene->proxies.count;
    lum_tile_overviews_begin(&scene->overviews, plan->library);
    lum_sprite_order_find(&scene->order, plan, &scene->proxies, particles);
    reserve_parameters(&scene->proxies, plan);
    scene->instances = lum_pass_list_reserve(plan->passes, scene->proxies.count * sizeof(lum_gpu_sprite));
    copying work = { scene, LUM_ITEMS(&plan->parameters, uint32_t) };
    if (plan->passes->failure.status == LUM_OK)
        lum_pass_list_check(plan->passes, lum_render_for(jobs, "write sprites", lum_proxies_slot_count(&scene->proxies),
                                                         BLOCKS_A_BATCH, copy_blocks, &work) == LUM_OK &&
                                              lum_render_for(jobs, "write sorted sprites", scene->order.entry_count,
                                                             ENTRIES_A_BATCH, copy_sorted, &work) == LUM_OK);
}

static void fill(lum_frame_plan *plan, uint32_t bindings, lum_gpu_rectangle area, lum_color color)
{
    color.a = 1;
    const lum_gpu_sprite sprite = { .across = { 1, 0 }, { 0, 1 }, { 4, 4 }, .tint = lum_color_pack(&color) };
    const lum_projection identity = { { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, [3] = { 0, 0, 0, 1 } } };
    lum_sprite_draw_add(
        plan, &(lum_sprite_draw){ LUM_TECHNIQUE_SPRITES, .view = bindings, area, .constants.to_clip = identity,
                                  .vertices = lum_pass_list_upload(plan->passes, &sprite, sizeof sprite), .count = 1 });
}

static void draw_map(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_view *view, uint32_t bindings,
                     const lum_seen_map *map)
{
    const lum_sprite_draw draw = { LUM_TECHNIQUE_SPRITES, .view = bindings, view->area,
                                   .constants.flags = map->placed.map.flags & LUM_2D_FLAGS };
    if (map->is_overview)
        lum_tile_overview_draw(&scene->overviews, plan, map, draw);
    else
        lum_tile_sprites_draw(&scene->tiles, plan, map, draw);
}

/* It has no pipeline if the view is not to draw the batch. */
static lum_gpu_draw prepare_batch(const lum_sprite_scene *scene, lum_frame_plan *plan, const lum_view *view,
                                  uint32_t bindings, const lum_draw_batch *batch)
{
    const lum_shading shading = lum_plan_find_shading(plan, batch->key.material, LUM_SHADER_FOR_SPRITES);
    lum_sprite_draw draw = { LUM_TECHNIQUE_SPRITES,
                             &shading,
                             .view = bindings,
                             view->area,
                             .constants = { view->to_clip, .flags = (uint32_t)batch->key.flags, batch->parameters,
                                            batch->has_own_parameters ? batch->material->layout.word_count : 0 },
                             lum_span_from(scene->instances, batch->first_sprite * sizeof(lum_gpu_sprite)) };
    lum_gpu_draw prepared = { 0 };
    if (batch->key.layers & view->layers && lum_sprite_image_find(plan, batch->key.source, &draw.image))
        lum_sprite_draw_prepare(plan, &draw, &prepared);
    return prepared;
}

void lum_sprite_scene_draw(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_view *view, bool has_background)
{
    const uint32_t bindings = lum_plan_bind_view(plan, &view->gpu, NULL);
    if (has_background && lum_view_is_letterboxed(view))
        fill(plan, bindings, view->whole_area, LUM_RGB(0));
    if (has_background)
        fill(plan, bindings, view->area, view->camera.camera_2d.background);
    const size_t size = LUM_ITEM_COUNT(&scene->order.items, lum_layer_item) * sizeof(lum_gpu_draw);
    if (!lum_pass_list_check(plan->passes, lum_vector_reserve(&scene->draws, size, "the frame's draws")))
        return;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&scene->order.spans, lum_layer_span); i++) {
        const lum_layer_span span = LUM_ITEMS(&scene->order.spans, lum_layer_span)[i];
        const lum_layer_item *item = &LUM_ITEMS(&scene->order.items, lum_layer_item)[span.item];
        lum_gpu_draw *draw = &LUM_ITEMS(&scene->draws, lum_gpu_draw)[span.item];
        if (item->batch && !span.first)
            *draw = prepare_batch(scene, plan, view, bindings, item->batch);
        if (item->batch)
            lum_sprite_draw_instances(plan, draw, span.first, span.count);
        else if (item->map && item->map->camera == view->camera.rank)
            draw_map(scene, plan, view, bindings, item->map);
        else if (item->emitter && lum_particle_emitter_is_seen(item->emitter, view))
            lum_particle_emitter_draw(item->emitter, plan, view, bindings);
    }
}

void lum_sprite_scene_free(lum_sprite_scene *scene, const lum_gpu_resources *library, lum_block_pool *pool)
{
    lum_proxies_free(&scene->proxies, pool);
    lum_sprite_order_free(&scene->order);
    lum_vector_free(&scene->draws);
    lum_tile_sprites_free(&scene->tiles);
    lum_tile_overviews_free(&scene->overviews, library);
}
