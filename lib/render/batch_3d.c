/* Each mesh of a batch is one instanced draw. What is transparent is instead drawn one by one, from the back. */
#include "render/batch_3d.h"

#include <stdlib.h>

typedef struct transparent_item {
    float depth;
    uint32_t part;
    lum_gpu_entry entry;
    lum_particle_emitter *emitter; /* in the place of those two, or NULL */
} transparent_item;

static const lum_visible_run *runs_of(const lum_model_draws *draws, size_t *count)
{
    *count = LUM_ITEM_COUNT(&draws->set->runs, lum_visible_run);
    return LUM_ITEMS(&draws->set->runs, lum_visible_run);
}

static void draw_part(const lum_model_draws *draws, const lum_mesh_part *part, lum_pipeline_key key,
                      lum_gpu_span entries, uint32_t first, uint32_t count)
{
    lum_frame_plan *plan = draws->plan;
    const lum_gpu_span mesh = { part->mesh->buffer, 0, part->mesh->buffer->size };
    const lum_gpu_draw draw = { lum_pipelines_find(plan->pipelines, part->program, key),
                                { draws->bindings, part->bindings },
                                draws->state,
                                part->mesh->index_count,
                                count,
                                first,
                                .culls_back_faces = key.technique == LUM_TECHNIQUE_MESH && !part->is_double_sided,
                                .is_clockwise = part->is_mirrored,
                                { mesh, entries, lum_span_from(mesh, part->mesh->influence_offset) },
                                lum_span_from(mesh, part->mesh->index_offset) };
    if (!lum_pass_list_add_draw(plan->passes, &draw))
        return;
    plan->statistics->draw_calls++;
    plan->statistics->triangles += (uint64_t)count * part->triangle_count;
}

static lum_pipeline_key key_for_shadow(const lum_mesh_part *part)
{
    if (part->alpha_mode == LUM_ALPHA_OPAQUE && !part->traits.discards)
        return (lum_pipeline_key){ .technique = LUM_TECHNIQUE_SOLID_SHADOW };
    return (lum_pipeline_key){ LUM_TECHNIQUE_CUT_OUT_SHADOW, LUM_TOPOLOGY_TRIANGLES,
                               part->alpha_mode == LUM_ALPHA_OPAQUE ? LUM_ALPHA_OPAQUE : LUM_ALPHA_MASK,
                               part->features };
}

static lum_pipeline_key key_for_view(const lum_model_draws *draws, const lum_mesh_part *part)
{
    return (lum_pipeline_key){ LUM_TECHNIQUE_MESH, part->mesh->topology, part->alpha_mode,
                               part->features | draws->features };
}

void lum_draw_shadow_casters(const lum_model_draws *draws)
{
    size_t count;
    for (const lum_visible_run *run = runs_of(draws, &count); count--; run++) {
        for (uint32_t i = 0; i < run->batch->part_count; i++) {
            const lum_mesh_part *part = lum_mesh_parts_at(draws->parts, run->batch->first_part + i);
            if (part->triangle_count)
                draw_part(draws, part, key_for_shadow(part), draws->set->uploaded, run->first, run->count);
        }
    }
}

void lum_draw_opaque_models(const lum_model_draws *draws)
{
    size_t count;
    for (const lum_visible_run *run = runs_of(draws, &count); count--; run++) {
        draws->plan->statistics->visible_models += run->count;
        for (uint32_t i = 0; i < run->batch->part_count; i++) {
            const lum_mesh_part *part = lum_mesh_parts_at(draws->parts, run->batch->first_part + i);
            if (part->alpha_mode != LUM_ALPHA_BLEND)
                draw_part(draws, part, key_for_view(draws, part), draws->set->uploaded, run->first, run->count);
        }
    }
}

static void add_traits(lum_shader_traits *all, lum_shader_traits more)
{
    all->reads_scene_color |= more.reads_scene_color;
    all->reads_scene_depth |= more.reads_scene_depth;
}

static void add_meshes(const lum_model_draws *draws, const lum_view *view, const lum_visible_run *run, uint32_t part,
                       lum_vector *order)
{
    const lum_gpu_entry *entries = LUM_ITEMS(&draws->set->entries, lum_gpu_entry) + run->first;
    const lum_vec3 middle = lum_mesh_parts_at(draws->parts, part)->middle;
    transparent_item *items = run->count ? lum_plan_push(draws->plan, order, run->count * sizeof *items) : NULL;
    for (uint32_t i = 0; items && i < run->count; i++) {
        const uint32_t instance = entries[i].instance;
        const lum_affine *pose =
            &lum_model_scene_block_of(draws->scene, instance)->models[instance % LUM_CHUNK_ROWS].pose;
        items[i] = (transparent_item){ lum_row_apply(view->gpu.forward, lum_affine_point(pose, middle)), part,
                                       entries[i], NULL };
    }
}

static void add_emitters(lum_frame_plan *plan, const lum_view *view, const lum_particle_scene *particles,
                         lum_vector *order, lum_shader_traits *traits)
{
    uint32_t rank = 0;
    LUM_LIST_FOR_EACH(link, &particles->emitters) {
        lum_particle_emitter *emitter = LUM_CONTAINER_OF(link, lum_particle_emitter, link);
        if (!lum_particle_emitter_is_seen(emitter, view))
            continue;
        transparent_item *item = lum_plan_push(plan, order, sizeof *item);
        if (!item)
            return;
        *item = (transparent_item){
            lum_row_apply(view->gpu.forward, emitter->bounds.center), UINT32_MAX, { .instance = rank++ }, emitter
        };
        add_traits(traits, lum_plan_find_shading(plan, emitter->settings.material.id, LUM_SHADER_FOR_SPRITES).traits);
    }
}

static int from_the_back(const void *first, const void *second)
{
    const transparent_item *a = first, *b = second;
    if (a->depth != b->depth)
        return a->depth < b->depth ? 1 : -1;
    return a->part != b->part ? (a->part > b->part) - (a->part < b->part)
                              : (a->entry.instance > b->entry.instance) - (a->entry.instance < b->entry.instance);
}

lum_shader_traits lum_sort_transparent(const lum_model_draws *draws, const lum_view *view,
                                       const lum_particle_scene *particles, lum_vector *order)
{
    lum_shader_traits traits = { 0 };
    size_t count;
    order->length = 0;
    for (const lum_visible_run *run = runs_of(draws, &count); count--; run++) {
        for (uint32_t part = run->batch->first_part, end = part + run->batch->part_count; part < end; part++) {
            if (lum_mesh_parts_at(draws->parts, part)->alpha_mode != LUM_ALPHA_BLEND)
                continue;
            add_meshes(draws, view, run, part, order);
            add_traits(&traits, lum_mesh_parts_at(draws->parts, part)->traits);
        }
    }
    add_emitters(draws->plan, view, particles, order, &traits);
    if (order->length)
        qsort(order->bytes, LUM_ITEM_COUNT(order, transparent_item), sizeof(transparent_item), from_the_back);
    return traits;
}

/* Neighbours in the order that are the same part still share a draw. */
void lum_draw_transparent(const lum_model_draws *draws, const lum_view *view, const lum_vector *order)
{
    const transparent_item *items = LUM_ITEMS(order, transparent_item);
    const uint32_t count = (uint32_t)LUM_ITEM_COUNT(order, transparent_item);
    const lum_gpu_span entries = lum_pass_list_reserve(draws->plan->passes, count * sizeof(lum_gpu_entry));
    for (uint32_t first = 0, end = 1; entries.buffer && first < count; first = end++) {
        if (items[first].emitter) {
            lum_particle_emitter_draw(items[first].emitter, draws->plan, view, draws->bindings);
            continue;
        }
        for (end = first; end < count && items[end].part == items[first].part; end++)
            ((lum_gpu_entry *)lum_gpu_span_memory(entries))[end] = items[end].entry;
        const lum_mesh_part *part = lum_mesh_parts_at(draws->parts, items[first].part);
        draw_part(draws, part, key_for_view(draws, part), entries, first, end - first);
    }
}
