/* Sorts and batches sprites into draws. They are copied into the frame's memory batch by batch, in parallel, so that a
 * texture in a layer is one draw. */
#include "render/batch_2d.h"

#include "render/sprite_draws.h"

#include <stdlib.h>

enum {
    BLOCKS_A_BATCH = 16
};

/* It has one of the two pointers. */
typedef struct layer_item {
    lum_key key;
    lum_draw_batch *batch;
    lum_particle_emitter *emitter;
    lum_shading shading;
} layer_item;

typedef struct copying {
    const lum_sprite_scene *scene;
    uint32_t *parameters;
} copying;

/* In a layer, particles go over sprites. */
static int by_layer(const void *first, const void *second)
{
    const layer_item *one = first, *other = second;
    const lum_key *a = &one->key, *b = &other->key;
    const uint64_t keys[][2] = { { (uint32_t)a->layer ^ 0x80000000, (uint32_t)b->layer ^ 0x80000000 },
                                 { one->emitter != NULL, other->emitter != NULL },
                                 { a->source, b->source },
                                 { a->flags, b->flags },
                                 { a->material, b->material },
                                 { a->layers, b->layers } };
    for (size_t i = 0; i < LUM_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void add_item(lum_sprite_scene *scene, lum_frame_plan *plan, layer_item item)
{
    layer_item *room = lum_plan_push(plan, &scene->order, sizeof item);
    if (room)
        *room = item;
}

static void sort_items(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_particle_scene *particles)
{
    uint32_t first = 0;
    scene->order.length = 0;
    LUM_LIST_FOR_EACH(link, &scene->proxies.batches) {
        lum_draw_batch *batch = LUM_BATCH_OF(link);
        const lum_shading shading = lum_plan_find_shading(plan, batch->key.material, LUM_SHADER_FOR_SPRITES);
        batch->material = shading.program && shading.material->layout.word_count ? shading.material : NULL;
        batch->first_sprite = first;
        batch->sprite_count = 0;
        batch->has_own_parameters = false;
        first += (uint32_t)batch->count;
        add_item(scene, plan, (layer_item){ batch->key, batch, .shading = shading });
    }
    LUM_LIST_FOR_EACH(link, &particles->emitters) {
        lum_particle_emitter *emitter = LUM_CONTAINER_OF(link, lum_particle_emitter, link);
        if (emitter->settings.flags & LUM_DRAW_2D)
            add_item(scene, plan,
                     (layer_item){ { emitter->id, .layer = emitter->settings.layer }, .emitter = emitter });
    }
    if (scene->order.length)
        qsort(scene->order.bytes, LUM_ITEM_COUNT(&scene->order, layer_item), sizeof(layer_item), by_layer);
}

/* NULL unless its sprites have parameters of their own. */
static const uint32_t *parameters_of(const lum_block *block, const lum_run *run)
{
    const lum_made_material *material = run->batch->material;
    const lum_vector *sections = &block->parameter_sections;
    const uint32_t *words = material ? lum_parameters_find(sections->bytes, sections->length, material->layout) : NULL;
    return words ? words + (size_t)run->first * material->layout.word_count : NULL;
}

/* Where any sprite of a batch has parameters of its own, each gets a copy. */
static void find_places(const lum_sprite_scene *scene, lum_frame_plan *plan)
{
    for (size_t slot = 0; slot < lum_proxies_slot_count(&scene->proxies); slot++) {
        lum_block *block = lum_proxies_block(&scene->proxies, slot);
        for (uint32_t i = 0; block && i < block->run_count; i++) {
            lum_run *run = &block->runs[i];
            run->destination = run->batch->sprite_count;
            run->batch->sprite_count += run->count;
            run->batch->has_own_parameters |= parameters_of(block, run) != NULL;
        }
    }
    LUM_LIST_FOR_EACH(link, &scene->proxies.batches) {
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

static void copy_parameters(const copying *work, const lum_block *block, const lum_run *run)
{
    const lum_made_material *material = run->batch->material;
    const size_t count = material->layout.word_count;
    const uint32_t *own = parameters_of(block, run);
    uint32_t *to = work->parameters + run->batch->parameters + run->destination * count;
    for (size_t i = 0; i < run->count; i++)
        memcpy(to + i * count, own ? own + i * count : material->values, count * sizeof *to);
}

static lum_status copy_blocks(void *data, size_t begin, size_t end)
{
    const copying *work = data;
    lum_gpu_sprite *all = lum_gpu_span_memory(work->scene->instances);
    for (size_t slot = begin; slot < end; slot++) {
        const lum_block *block = lum_proxies_block(&work->scene->proxies, slot);
        for (uint32_t i = 0; block && i < block->run_count; i++) {
            const lum_run *run = &block->runs[i];
            memcpy(all + run->batch->first_sprite + run->destination, &block->sprites[run->first],
                   run->count * sizeof *all);
            if (run->batch->has_own_parameters)
                copy_parameters(work, block, run);
        }
    }
    return LUM_OK;
}

void lum_sprite_scene_prepare(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_particle_scene *particles)
{
    plan->statistics->sprites = scene->proxies.count;
    sort_items(scene, plan, particles);
    find_places(scene, plan);
    scene->instances = lum_pass_list_reserve(plan->passes, scene->proxies.count * sizeof(lum_gpu_sprite));
    if (scene->instances.buffer)
        lum_pass_list_check(plan->passes,
                            lum_render_for(plan->library->jobs, "write sprites",
                                           lum_proxies_slot_count(&scene->proxies), BLOCKS_A_BATCH, copy_blocks,
                                           &(copying){ scene, LUM_ITEMS(&plan->parameters, uint32_t) }) == LUM_OK);
}

static void draw_background(lum_frame_plan *plan, const lum_view *view, uint32_t bindings)
{
    lum_color color = view->camera.camera_2d.background;
    color.a = 1;
    const lum_gpu_sprite sprite = { .across = { 1, 0 }, { 0, 1 }, { 4, 4 }, .tint = lum_color_pack(&color) };
    const lum_projection identity = { { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, [3] = { 0, 0, 0, 1 } } };
    lum_sprite_draw_add(
        plan, &(lum_sprite_draw){ LUM_TECHNIQUE_SPRITES, .view = bindings, view->area, .constants.to_clip = identity,
                                  .vertices = lum_pass_list_upload(plan->passes, &sprite, sizeof sprite), .count = 1 });
}

static void draw_batch(const lum_sprite_scene *scene, lum_frame_plan *plan, const lum_view *view, uint32_t bindings,
                       const layer_item *item)
{
    const lum_draw_batch *batch = item->batch;
    lum_sprite_draw draw = { LUM_TECHNIQUE_SPRITES,
                             &item->shading,
                             .view = bindings,
                             view->area,
                             .constants = { view->to_clip, .flags = (uint32_t)batch->key.flags, batch->parameters,
                                            batch->has_own_parameters ? batch->material->layout.word_count : 0 },
                             lum_span_from(scene->instances, batch->first_sprite * sizeof(lum_gpu_sprite)),
                             .count = (uint32_t)batch->count };
    if (lum_sprite_image_find(plan, batch->key.source, &draw.image))
        lum_sprite_draw_add(plan, &draw);
}

void lum_sprite_scene_draw(const lum_sprite_scene *scene, lum_frame_plan *plan, const lum_view *view,
                           bool has_background)
{
    const uint32_t bindings = lum_plan_bind_view(plan, &view->gpu, NULL);
    if (has_background)
        draw_background(plan, view, bindings);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&scene->order, layer_item); i++) {
        const layer_item *item = &LUM_ITEMS(&scene->order, layer_item)[i];
        if (item->batch && item->key.layers & view->layers)
            draw_batch(scene, plan, view, bindings, item);
        else if (item->emitter && lum_particle_emitter_is_seen(item->emitter, view))
            lum_particle_emitter_draw(item->emitter, plan, view, bindings);
    }
}

void lum_sprite_scene_free(lum_sprite_scene *scene, lum_block_pool *pool)
{
    lum_proxies_free(&scene->proxies, pool);
    lum_vector_free(&scene->order);
}
