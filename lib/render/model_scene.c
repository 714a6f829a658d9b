/* Measures and uploads the blocks that are new, in parallel, and settles those that have come to rest. */
#include "render/model_scene.h"

#include "render/views.h"

enum {
    FRAMES_TO_SETTLE = 30, /* for a block that has replaced another, and so may well change again */
    SETTLED_A_FRAME = 64,
    LEAST_TO_SETTLE = 1024, /* models */
};

static void unsettle(lum_model_scene *scene, lum_block *block)
{
    for (uint32_t i = 0; i < block->count; i++)
        if (lum_quads_sphere(block->spheres, i).radius >= 0)
            lum_still_octree_remove(&scene->still, block->slot * LUM_CHUNK_ROWS + i);
    block->is_settled = false;
    lum_list_append(&scene->unsettled, &block->link);
}

lum_status lum_model_scene_put(lum_model_scene *scene, uint32_t slot, lum_block *block, lum_block_pool *pool)
{
    lum_block *old = slot < lum_proxies_slot_count(&scene->proxies) ? lum_proxies_block(&scene->proxies, slot) : NULL;
    if (old && old->is_settled)
        unsettle(scene, old);
    if (old)
        lum_list_remove(&scene->unsettled, &old->link);
    const bool replaces = old;
    const lum_status status = lum_proxies_put(&scene->proxies, slot, block, pool);
    if (status != LUM_OK || !block)
        return status;
    block->slot = slot;
    block->frames_to_settle = replaces ? FRAMES_TO_SETTLE : 1;
    block->is_measured = block->is_settled = false;
    block->palette_frame = block->parameter_frame = 0;
    lum_list_append(&scene->unsettled, &block->link);
    return LUM_OK;
}

static lum_sphere bounds_of(const lum_draw_batch *batch)
{
    if (lum_draw_batch_is_animated(batch))
        return (lum_sphere){ .radius = batch->source->reach.radius };
    return batch->source->model ? lum_sphere_around(batch->source->model->bounds) : (lum_sphere){ .radius = -1 };
}

/* Returns whether any batch's bounds have changed, as they do when a model has loaded. */
static bool find_sources(lum_proxies *models, lum_gpu_resources *library)
{
    bool has_grown = false;
    LUM_LIST_FOR_EACH(link, &models->batches) {
        lum_draw_batch *batch = LUM_BATCH_OF(link);
        batch->source = lum_gpu_resources_find_part(library, batch->key.source, batch->key.node);
        batch->material = lum_gpu_resources_find(library, batch->key.material)->material;
        if (!batch->source->model)
            lum_source_complain(batch->source, "a model");
        const lum_sphere bounds = bounds_of(batch);
        const float margin = batch->material ? batch->material->bounds_margin : 0;
        batch->has_grown = batch->is_measured && (bounds.radius != batch->bounds.radius || margin != batch->margin ||
                                                  lum_vec3_distance(bounds.center, batch->bounds.center) > 0);
        has_grown |= batch->has_grown;
        batch->bounds = bounds;
        batch->margin = margin;
        batch->is_measured = true;
    }
    return has_grown;
}

static void mark_grown_blocks(lum_model_scene *scene)
{
    for (size_t slot = 0; slot < lum_proxies_slot_count(&scene->proxies); slot++) {
        lum_block *block = lum_proxies_block(&scene->proxies, slot);
        for (uint32_t i = 0; block && block->is_measured && i < block->run_count; i++) {
            if (!block->runs[i].batch->has_grown)
                continue;
            if (block->is_settled)
                unsettle(scene, block);
            block->is_measured = false;
        }
    }
}

/* What has no model yet, or no place that is a number, gets a radius that fails every test. */
static LUM_INLINE lum_sphere place_sphere(lum_sphere local, float margin, const lum_affine *pose)
{
    const lum_lanes x = lum_lanes_load(&pose->rows[0]), y = lum_lanes_load(&pose->rows[1]),
                    z = lum_lanes_load(&pose->rows[2]);
    const lum_lanes squares = x * x + y * y + z * z;
    const float stretch = sqrtf(LUM_MAX(LUM_MAX(squares[0], squares[1]), squares[2]));
    if (local.radius < 0 || !(squares[0] + squares[1] + squares[2] + squares[3] < 1e30f))
        return (lum_sphere){ .radius = NAN };
    return (lum_sphere){ lum_affine_point(pose, local.center), local.radius * stretch + margin };
}

static LUM_INLINE void enclose(lum_sphere *outer, lum_sphere inner)
{
    const float reach = lum_vec3_distance(inner.center, outer->center) + inner.radius;
    outer->radius = inner.radius >= 0 && reach > outer->radius ? reach : outer->radius;
}

static void measure(lum_block *block)
{
    lum_bounds box = LUM_NO_BOUNDS;
    for (const lum_run *run = block->runs; run < block->runs + block->run_count; run++) {
        const lum_draw_batch *batch = run->batch;
        const bool is_animated = lum_draw_batch_is_animated(batch);
        lum_sphere local = batch->bounds;
        for (uint32_t i = run->first; i < run->first + run->count; i++) {
            if (is_animated)
                local.radius =
                    lum_pose_radius(&LUM_ITEMS(&block->pose_inputs, lum_pose_inputs)[i], &batch->source->reach);
            const lum_sphere sphere = place_sphere(local, batch->margin, &block->models[i].pose);
            lum_quads_set(block->spheres, i, sphere, block->slot * LUM_CHUNK_ROWS + i, batch->index);
            if (sphere.radius >= 0)
                lum_bounds_add_sphere(&box, sphere);
        }
    }
    block->bounds = (lum_sphere){ lum_sphere_around(box).center, -1 };
    for (uint32_t i = 0; i < block->count; i++)
        enclose(&block->bounds, lum_quads_sphere(block->spheres, i));
    block->is_measured = true;
}

typedef struct fresh_block {
    lum_block *block;
    lum_gpu_span staged;
} fresh_block;

static lum_status renew_blocks(void *data, size_t begin, size_t end)
{
    for (const fresh_block *fresh = (const fresh_block *)data + begin; begin < end; begin++, fresh++) {
        if (!fresh->block->is_measured)
            measure(fresh->block);
        memcpy(lum_gpu_span_memory(fresh->staged), fresh->block->models, fresh->staged.size);
    }
    return LUM_OK;
}

static void add_fresh(lum_model_scene *scene, lum_frame_plan *plan, lum_block *block)
{
    const lum_gpu_span staged = lum_pass_list_reserve(plan->passes, block->count * sizeof *block->models);
    fresh_block *fresh = staged.buffer ? lum_plan_push(plan, &scene->fresh, sizeof *fresh) : NULL;
    if (!fresh)
        return;
    *fresh = (fresh_block){ block, staged };
    if (block->count)
        plan->library->driver->write_buffer(plan->library->gpu, scene->instances, block->slot * sizeof block->models,
                                            staged);
}

/* Returns whether all instances have to be uploaded again. */
static bool make_room(lum_model_scene *scene, const lum_frame_plan *plan)
{
    const lum_gpu_resources *library = plan->library;
    const size_t slots = lum_proxies_slot_count(&scene->proxies),
                 block_size = LUM_CHUNK_ROWS * sizeof(lum_gpu_instance);
    if (slots * block_size <= (scene->instances ? scene->instances->size : 0))
        return false;
    library->driver->destroy_buffer(library->gpu, scene->instances);
    scene->instances =
        library->driver->make_buffer(library->gpu, LUM_MIN(slots + slots / 2, LUM_MAX_BLOCKS) * block_size, false);
    return lum_pass_list_check(plan->passes, scene->instances);
}

static void renew(lum_model_scene *scene, lum_frame_plan *plan)
{
    const bool renews_all = make_room(scene, plan);
    if (!scene->instances)
        return;
    scene->fresh.length = 0;
    for (size_t slot = 0; renews_all && slot < lum_proxies_slot_count(&scene->proxies); slot++)
        if (lum_proxies_block(&scene->proxies, slot))
            add_fresh(scene, plan, lum_proxies_block(&scene->proxies, slot));
    LUM_LIST_FOR_EACH(link, &scene->unsettled) {
        lum_block *block = LUM_CONTAINER_OF(link, lum_block, link);
        if (!renews_all && !block->is_measured)
            add_fresh(scene, plan, block);
    }
    lum_pass_list_check(plan->passes, lum_render_for(plan->library->jobs, "write instances",
                                                     LUM_ITEM_COUNT(&scene->fresh, fresh_block), 2, renew_blocks,
                                                     scene->fresh.bytes) == LUM_OK);
    plan->buffers[LUM_BUFFER_INSTANCES] = (lum_gpu_span){ scene->instances, 0, scene->instances->size };
}

static bool settle(lum_model_scene *scene, lum_block *block)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const lum_sphere sphere = lum_quads_sphere(block->spheres, i);
        const lum_sphere_quad *quad = &block->spheres[i / 4];
        if (sphere.radius >= 0 &&
            !lum_still_octree_add(&scene->still, quad->instances[i % 4], quad->batches[i % 4], sphere))
            return false;
    }
    block->is_settled = true;
    lum_list_remove(&scene->unsettled, &block->link);
    return true;
}

/* The default camera sees everything, and would be moved by the octree's looser bounds. */
static void settle_some(lum_model_scene *scene, const lum_frame_plan *plan)
{
    size_t left = scene->proxies.count >= LEAST_TO_SETTLE && lum_setting_has_3d_camera(&plan->packet->setting)
                      ? SETTLED_A_FRAME
                      : 0;
    LUM_LIST_FOR_EACH(link, &scene->unsettled) {
        lum_block *block = LUM_CONTAINER_OF(link, lum_block, link);
        if (block->frames_to_settle)
            block->frames_to_settle--;
        else if (left && plan->passes->failure.status == LUM_OK &&
                 lum_pass_list_check(plan->passes, settle(scene, block)))
            left--;
    }
}

static lum_sphere bounds_of_all(lum_model_scene *scene)
{
    const lum_bounds still = lum_still_octree_refit(&scene->still);
    lum_bounds box = still;
    LUM_LIST_FOR_EACH(link, &scene->unsettled) {
        const lum_sphere bounds = LUM_CONTAINER_OF(link, lum_block, link)->bounds;
        if (bounds.radius >= 0)
            lum_bounds_add_sphere(&box, bounds);
    }
    lum_sphere all = { lum_sphere_around(box).center, -1 };
    enclose(&all, lum_sphere_around(still));
    LUM_LIST_FOR_EACH(link, &scene->unsettled)
        enclose(&all, LUM_CONTAINER_OF(link, lum_block, link)->bounds);
    return all;
}

lum_sphere lum_model_scene_update(lum_model_scene *scene, lum_frame_plan *plan)
{
    if (find_sources(&scene->proxies, plan->library))
        mark_grown_blocks(scene);
    renew(scene, plan);
    settle_some(scene, plan);
    plan->statistics->models = scene->proxies.count;
    return plan->passes->failure.status == LUM_OK ? bounds_of_all(scene) : (lum_sphere){ .radius = -1 };
}

void lum_model_scene_free(lum_model_scene *scene, const lum_gpu_resources *library, lum_block_pool *pool)
{
    library->driver->destroy_buffer(library->gpu, scene->instances);
    lum_proxies_free(&scene->proxies, pool);
    lum_still_octree_free(&scene->still);
    lum_vector_free(&scene->fresh);
}
