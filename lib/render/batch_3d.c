/* Sorts and batches models into draws.
 *
 * Each mesh of a batch is one instanced draw. What is transparent is instead drawn one by one, from the back. */
#include "render/batch_3d.h"

#include "scene/node_filter.h"
#include "scene/node_transforms.h"
#include "world/world.h"

#include <stdlib.h>

static const char what[] = "the frame's draws";

typedef struct clear_item {
    float depth;
    uint32_t part, instance;
} clear_item;

typedef struct planning {
    lum_model_pass *pass;
    const lum_proxies *models;
    lum_gpu_resources *library;
    lum_render_statistics *statistics;

    /* Of the batch that is being planned. */
    const lum_draw_batch *batch;
    const lum_made_material *material;
    uint32_t first_seen, first_casting;
} planning;

static lum_status upload_instances(lum_model_pass *pass, const lum_proxies *models, const lum_gpu_resources *library)
{
    const size_t needed = lum_proxies_slot_count(models) * LUM_CHUNK_ROWS;
    const bool anew = needed > pass->room;
    if (anew) {
        pass->room = LUM_MIN(needed + needed / 2, (size_t)LUM_MAX_BLOCKS * LUM_CHUNK_ROWS);
        if (library->driver->make_room(library->gpu, pass->room) != LUM_OK)
            return lum_error_status();
    }
    for (size_t slot = 0; slot < lum_proxies_slot_count(models); slot++) {
        lum_block *block = lum_proxies_block(models, slot);
        if (!block || !block->count || (block->uploaded && !anew))
            continue;
        const lum_gpu_span staged = library->driver->reserve(library->gpu, block->count * sizeof *block->models);
        if (!staged.memory)
            return lum_error_status();
        memcpy(staged.memory, block->models, block->count * sizeof *block->models);
        library->driver->write_instances(library->gpu, slot * LUM_CHUNK_ROWS, staged, block->count);
        block->uploaded = true;
    }
    return LUM_OK;
}

static void set_map(const planning *work, lum_gpu_part *part, lum_map_slot slot, const lum_material_map *map)
{
    const bool is_specular = slot == LUM_MAP_EXTENSION && part->surface.specular.w > 0;
    const lum_texture_use use = slot <= LUM_MAP_EMISSIVE || is_specular ? LUM_USE_AS_COLOR : LUM_USE_AS_NUMBERS;
    if (map->texture == LUM_NO_INDEX)
        return;
    lum_gpu_resources *library = work->library;
    const lum_gpu_texture *texture =
        work->material
            ? lum_gpu_resources_texture(library, lum_gpu_resources_find(library, work->material->sources[slot]), use)
            : lum_gpu_resources_model_texture(library, work->batch->source, map->texture, use);
    const float cosine = cosf(map->rotation), sine = sinf(map->rotation);
    part->maps[slot] = (lum_gpu_map){ texture, map->wrap_u, map->wrap_v, map->filter };
    part->surface.uv_rows[slot][0] =
        (lum_vec4){ cosine * map->scale.x, sine * map->scale.y, map->offset.x, (float)map->uv_set };
    part->surface.uv_rows[slot][1] = (lum_vec4){ -sine * map->scale.x, cosine * map->scale.y, map->offset.y, 0 };
}

/* Glass, points and lines go with what is transparent, and keep the meaning that their material gives to alpha. */
static void set_blending(const planning *work, lum_gpu_part *part, const lum_material_data *material)
{
    const bool is_faded = work->batch->key.flags & LUM_KEY_FADED;
    const bool blends = is_faded || material->transmission > 0 || !part->triangle_count;
    part->alpha_mode = blends ? LUM_ALPHA_BLEND : material->alpha_mode;
    part->surface.transmission = material->transmission;
    part->surface.alpha_step = is_faded || material->alpha_mode == LUM_ALPHA_BLEND ? -1
                               : material->alpha_mode == LUM_ALPHA_MASK            ? material->alpha_cutoff
                                                                                   : 0;
}

/* What is transparent casts a shadow where it is at least half opaque. */
static void set_material(const planning *work, lum_gpu_part *part, const lum_material_data *material)
{
    lum_gpu_surface *surface = &part->surface;
    surface->specular = (lum_vec4){ material->specular.x, material->specular.y, material->specular.z,
                                    (material->flags & LUM_MATERIAL_SPECULAR_GLOSSINESS) != 0 };
    set_map(work, part, LUM_MAP_COLOR, &material->base_color_map);
    set_map(work, part, LUM_MAP_EMISSIVE, &material->emissive_map);
    set_map(work, part, LUM_MAP_METALLIC_ROUGHNESS, &material->metallic_roughness_map);
    set_map(work, part, LUM_MAP_NORMAL, &material->normal_map);
    set_map(work, part, LUM_MAP_OCCLUSION, &material->occlusion_map);
    set_map(work, part, LUM_MAP_EXTENSION, &material->extension_map);
    set_blending(work, part, material);
    part->double_sided = material->flags & LUM_MATERIAL_DOUBLE_SIDED;
    surface->color = material->base_color;
    surface->emissive = material->emissive;
    surface->cutoff = part->alpha_mode == LUM_ALPHA_MASK ? material->alpha_cutoff : 0.5f;
    surface->metallic = material->metallic;
    surface->roughness = material->roughness;
    surface->normal_scale = part->maps[LUM_MAP_NORMAL].texture ? material->normal_scale : 0;
    surface->occlusion_strength = material->occlusion_strength;
    surface->unlit = (material->flags & LUM_MATERIAL_UNLIT) != 0;
}

static bool add_draw(const planning *work, lum_vector *draws, lum_gpu_draw draw)
{
    work->statistics->draw_calls += draw.count > 0;
    work->statistics->triangles +=
        (uint64_t)draw.count * LUM_ITEMS(&work->pass->parts, lum_gpu_part)[draw.part].triangle_count;
    return !draw.count || lum_vector_append(draws, &draw, sizeof draw, what);
}

static bool add_clear_items(const planning *work, uint32_t part, lum_vec3 center)
{
    const lum_view *view = &work->pass->view;
    const lum_vector *seen = &work->batch->seen;
    for (size_t i = 0; i < LUM_ITEM_COUNT(seen, uint32_t); i++) {
        const uint32_t number = LUM_ITEMS(seen, uint32_t)[i];
        const lum_affine *pose =
            &lum_proxies_block(work->models, number / LUM_CHUNK_ROWS)->models[number % LUM_CHUNK_ROWS].pose;
        const clear_item item = { lum_row_apply(view->gpu.forward, lum_affine_point(pose, center)), part, number };
        if (!lum_vector_append(&work->pass->unsorted, &item, sizeof item, what))
            return false;
    }
    return true;
}

static bool plan_mesh(const planning *work, uint32_t node_index, const lum_affine *node, uint32_t index)
{
    lum_model_pass *pass = work->pass;
    const lum_draw_batch *batch = work->batch;
    const lum_model_data *model = batch->source->model;
    const lum_mesh_data *mesh = &model->meshes[index];
    lum_gpu_part part = { .surface = { .node = *node, .has_tangents = (float)(mesh->tangents && !work->material) },
                          .mesh = lum_gpu_resources_mesh(work->library, batch->source, index),
                          .triangle_count = mesh->triangle_count,
                          .mirrored = lum_affine_mirrors(node) != ((batch->key.flags & LUM_KEY_MIRRORED) != 0) };
    if (!part.mesh)
        return true;
    if (lum_draw_batch_has_palette(batch))
        lum_palette_select(batch, node_index, mesh, &part.surface);
    set_material(work, &part, work->material ? &work->material->data : &model->materials[mesh->material]);

    const uint32_t number = (uint32_t)LUM_ITEM_COUNT(&pass->parts, lum_gpu_part);
    const lum_gpu_draw seen = { number, work->first_seen, (uint32_t)LUM_ITEM_COUNT(&batch->seen, uint32_t) };
    const lum_gpu_draw casting = { number, work->first_casting, (uint32_t)LUM_ITEM_COUNT(&batch->casting, uint32_t) };
    if (!lum_vector_append(&pass->parts, &part, sizeof part, what) ||
        (part.triangle_count && !add_draw(work, &pass->shadows, casting)))
        return false;
    return part.alpha_mode == LUM_ALPHA_BLEND
               ? add_clear_items(work, number,
                                 lum_affine_point(node, lum_vec3_lerp(mesh->bounds.min, mesh->bounds.max, 0.5f)))
               : add_draw(work, &pass->solid, seen);
}

/* Fills the pass's `listed`, if the batch has a filter. */
static bool apply_filter(const planning *work)
{
    lum_source *source = work->batch->source;
    lum_vector *listed = &work->pass->listed;
    if (!lum_key_has_filter(&work->batch->key))
        return true;
    if (!lum_vector_reserve(listed, source->model->node_count * sizeof(bool), what))
        return false;
    if (!lum_node_filter_apply(work->batch->filter, source->model, LUM_ITEMS(listed, bool)))
        lum_source_miss_node(source, "a node in a LUM_NODE_FILTER");
    return true;
}

static bool is_hidden(const planning *work, uint32_t node)
{
    return lum_key_has_filter(&work->batch->key) &&
           LUM_ITEMS(&work->pass->listed, bool)[node] != work->batch->filter->shows_only;
}

static bool plan_batch(planning *work, const lum_draw_batch *batch)
{
    lum_vector *visible = &work->pass->visible;
    if (!batch->seen.length && !batch->casting.length)
        return true;
    work->batch = batch;
    work->material = lum_gpu_resources_find(work->library, batch->key.material)->material;
    work->first_seen = (uint32_t)LUM_ITEM_COUNT(visible, uint32_t);
    work->first_casting = work->first_seen + (uint32_t)LUM_ITEM_COUNT(&batch->seen, uint32_t);
    work->statistics->visible_models += LUM_ITEM_COUNT(&batch->seen, uint32_t);
    if (!lum_vector_append(visible, batch->seen.bytes, batch->seen.length, what) ||
        !lum_vector_append(visible, batch->casting.bytes, batch->casting.length, what) || !apply_filter(work))
        return false;

    const lum_model_data *model = batch->source->model;
    for (uint32_t node = 0; node < model->node_count; node++) {
        if (is_hidden(work, node))
            continue;
        const lum_affine place = lum_node_mesh_place(model, batch->source->nodes, node);
        for (uint32_t i = 0; i < model->nodes[node].mesh_count; i++)
            if (!plan_mesh(work, node, &place, model->nodes[node].first_mesh + i))
                return false;
    }
    return true;
}

static int from_the_back(const void *first, const void *second)
{
    const clear_item *a = first, *b = second;
    if (a->depth != b->depth)
        return a->depth < b->depth ? 1 : -1;
    return a->part != b->part ? (a->part > b->part) - (a->part < b->part)
                              : (a->instance > b->instance) - (a->instance < b->instance);
}

/* Neighbours in the order that are the same part still share a draw. */
static bool plan_clear(const planning *work)
{
    lum_model_pass *pass = work->pass;
    clear_item *items = LUM_ITEMS(&pass->unsorted, clear_item);
    const size_t count = LUM_ITEM_COUNT(&pass->unsorted, clear_item);
    if (count)
        qsort(items, count, sizeof *items, from_the_back);
    for (size_t i = 0; i < count;) {
        lum_gpu_draw draw = { items[i].part, (uint32_t)LUM_ITEM_COUNT(&pass->visible, uint32_t), 0 };
        for (; i < count && items[i].part == draw.part; i++, draw.count++)
            if (!lum_vector_append(&pass->visible, &items[i].instance, sizeof(uint32_t), what))
                return false;
        if (!add_draw(work, &pass->clear, draw))
            return false;
    }
    return true;
}

static lum_gpu_draws draws_in(const lum_vector *draws)
{
    return (lum_gpu_draws){ LUM_ITEMS(draws, lum_gpu_draw), LUM_ITEM_COUNT(draws, lum_gpu_draw) };
}

lum_status lum_model_pass_plan(lum_model_pass *pass, lum_proxies *models, lum_gpu_resources *library,
                               const lum_packet *packet, lum_gpu_frame *frame, lum_render_statistics *statistics)
{
    lum_view *view = &pass->view;
    if (!(statistics->models = models->count) && !packet->setting.has_camera)
        return LUM_OK;
    lum_view_set(view, packet, lum_models_measure(models, library));
    if (lum_models_cull(models, &view->frustum, view->gpu.shadow_texel > 0 ? &view->sun_frustum : NULL) != LUM_OK ||
        lum_palettes_fill(&pass->palettes, models) != LUM_OK || upload_instances(pass, models, library) != LUM_OK)
        return lum_error_status();

    planning work = { .pass = pass, .models = models, .library = library, .statistics = statistics };
    pass->parts.length = pass->visible.length = pass->unsorted.length = 0;
    pass->shadows.length = pass->solid.length = pass->clear.length = 0;
    LUM_LIST_FOR_EACH(link, &models->batches)
        if (!plan_batch(&work, LUM_LOOK_OF(link)))
            return lum_error_status();
    if (!plan_clear(&work) || !(frame->visible = lum_gpu_resources_stream(library, &pass->visible)).memory ||
        !(frame->matrices = lum_gpu_resources_stream(library, &pass->palettes.matrices)).memory)
        return lum_error_status();

    frame->view = &view->gpu;
    frame->matrix_count = LUM_ITEM_COUNT(&pass->palettes.matrices, lum_affine);
    frame->parts = LUM_ITEMS(&pass->parts, lum_gpu_part);
    frame->part_count = LUM_ITEM_COUNT(&pass->parts, lum_gpu_part);
    frame->shadows = draws_in(&pass->shadows);
    frame->solid = draws_in(&pass->solid);
    frame->clear = draws_in(&pass->clear);
    return LUM_OK;
}

void lum_model_pass_free(lum_model_pass *pass)
{
    lum_vector *const vectors[] = { &pass->parts, &pass->visible,  &pass->shadows, &pass->solid,
                                    &pass->clear, &pass->unsorted, &pass->listed };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
    lum_palettes_free(&pass->palettes);
}
