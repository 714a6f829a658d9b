/* Turns the nodes, meshes and materials of the batches in sight into uniforms and bindings, once for all views. */
#include "render/mesh_parts.h"

#include "render/skin_palette.h"
#include "scene/node_filter.h"
#include "scene/node_transforms.h"

typedef struct building {
    lum_mesh_parts *parts;
    lum_frame_plan *plan;
    const lum_draw_batch *batch;
    lum_shading shading;
} building;

typedef struct draft {
    lum_mesh_part part;
    lum_gpu_material uniforms;
    lum_gpu_bindings bindings;
} draft;

/* The test is of the map's alpha times the material's. */
static lum_texture_use use_of_color_map(const lum_material_data *material)
{
    if (material->alpha_mode == LUM_ALPHA_OPAQUE)
        return (lum_texture_use){ .kind = LUM_USE_AS_COLOR };
    const float cutoff = material->alpha_cutoff / lum_positive_or(material->base_color.w, 1);
    const bool tests = material->alpha_mode == LUM_ALPHA_MASK && cutoff > 0 && cutoff <= 1;
    return (lum_texture_use){ LUM_USE_AS_TRANSLUCENT, tests ? (uint8_t)ceilf(cutoff * UINT8_MAX) : 0 };
}

/* NULL where the model's own colours and maps are used. */
static const lum_made_material *override_of(const building *work)
{
    const lum_made_material *made = work->shading.material;
    return made && !made->is_only_shader ? made : NULL;
}

static lum_material_data material_for(const building *work, const lum_mesh_data *mesh)
{
    const lum_made_material *made = work->shading.material;
    lum_material_data own = override_of(work) ? made->data : work->batch->source->model->materials[mesh->material];
    if (made && made->is_only_shader) {
        own.flags |= made->data.flags;
        own.alpha_mode = made->data.alpha_mode != LUM_ALPHA_OPAQUE ? made->data.alpha_mode : own.alpha_mode;
    }
    return own;
}

static void set_map(const building *work, draft *to, lum_map_slot slot, const lum_material_map *map,
                    lum_texture_use use)
{
    lum_gpu_resources *library = work->plan->library;
    const lum_made_material *made = override_of(work);
    if (map->texture == LUM_NO_INDEX)
        return;
    lum_gpu_image *image = made ? lum_gpu_resources_texture(library, made->sources[slot], use)
                                : lum_gpu_resources_model_texture(library, work->batch->source, map->texture, use);
    const float cosine = cosf(map->rotation), sine = sinf(map->rotation);
    to->bindings.textures[slot] = (lum_gpu_texture){ image, LUM_GPU_ANISOTROPIC, (uint8_t)map->filter,
                                                     (uint8_t)map->wrap_u, (uint8_t)map->wrap_v };
    to->uniforms.uv_rows[slot][0] =
        (lum_vec4){ cosine * map->scale.x, sine * map->scale.y, map->offset.x, (float)map->uv_set };
    to->uniforms.uv_rows[slot][1] = (lum_vec4){ -sine * map->scale.x, cosine * map->scale.y, map->offset.y, 0 };
    to->part.features |= image && slot != LUM_MAP_COLOR ? LUM_HAS_MAPS : 0;
}

static void set_maps(const building *work, draft *to, const lum_material_data *material)
{
    const lum_texture_use color = { .kind = LUM_USE_AS_COLOR }, numbers = { .kind = LUM_USE_AS_NUMBERS };
    set_map(work, to, LUM_MAP_COLOR, &material->base_color_map, use_of_color_map(material));
    set_map(work, to, LUM_MAP_EMISSIVE, &material->emissive_map, color);
    set_map(work, to, LUM_MAP_METALLIC_ROUGHNESS, &material->metallic_roughness_map, numbers);
    set_map(work, to, LUM_MAP_NORMAL, &material->normal_map, numbers);
    set_map(work, to, LUM_MAP_OCCLUSION, &material->occlusion_map, numbers);
    set_map(work, to, LUM_MAP_EXTENSION, &material->extension_map, to->uniforms.specular.w > 0 ? color : numbers);
    lum_plan_bind_shader_maps(work->plan, &work->shading, &to->bindings);
}

/* Glass, points and lines go with what is transparent, and keep the meaning that their material gives to alpha. What is
 * transparent casts a shadow where it is at least half opaque. */
static void set_blending(const building *work, draft *to, const lum_material_data *material)
{
    const bool is_faded = work->batch->key.flags & LUM_KEY_FADED;
    const bool blends = is_faded || material->transmission > 0 || !to->part.triangle_count;
    to->part.alpha_mode = blends ? LUM_ALPHA_BLEND : material->alpha_mode;
    to->uniforms.transmission = material->transmission;
    to->uniforms.cutoff = to->part.alpha_mode == LUM_ALPHA_MASK ? material->alpha_cutoff : 0.5f;
    to->uniforms.alpha_step = is_faded || material->alpha_mode == LUM_ALPHA_BLEND ? -1
                              : material->alpha_mode == LUM_ALPHA_MASK            ? material->alpha_cutoff
                                                                                  : 0;
}

/* A shader that has never compiled shows as a missing image does. */
static void mark_as_broken(const building *work, draft *to)
{
    lum_gpu_image *checks =
        lum_gpu_resources_placeholder(work->plan->library, (lum_texture_use){ .kind = LUM_USE_AS_COLOR });
    to->bindings.textures[LUM_MAP_COLOR] = (lum_gpu_texture){ checks, .filter = LUM_FILTER_NEAREST };
    to->uniforms.uv_rows[LUM_MAP_COLOR][0] = (lum_vec4){ 2, 0, 0, 0 };
    to->uniforms.uv_rows[LUM_MAP_COLOR][1] = (lum_vec4){ 0, 2, 0, 0 };
    to->uniforms.color = (lum_vec4){ 1, 1, 1, 1 };
    to->part.features = LUM_IS_UNLIT;
}

static void set_material(const building *work, draft *to, const lum_material_data *material)
{
    lum_gpu_material *uniforms = &to->uniforms;
    uniforms->specular = lum_vec4_from(material->specular, (material->flags & LUM_MATERIAL_SPECULAR_GLOSSINESS) != 0);
    set_maps(work, to, material);
    set_blending(work, to, material);
    to->part.is_double_sided = material->flags & LUM_MATERIAL_DOUBLE_SIDED;
    to->part.features |= material->flags & LUM_MATERIAL_UNLIT ? LUM_IS_UNLIT : 0;
    uniforms->color = material->base_color;
    uniforms->emissive = material->emissive;
    uniforms->metallic = material->metallic;
    uniforms->roughness = material->roughness;
    uniforms->normal_scale = to->bindings.textures[LUM_MAP_NORMAL].image ? material->normal_scale : 0;
    uniforms->occlusion_strength = material->occlusion_strength;
    if (to->part.alpha_mode != LUM_ALPHA_BLEND &&
        (work->shading.traits.reads_scene_color || work->shading.traits.reads_scene_depth))
        lum_plan_warn(work->plan, LUM_OPAQUE_READS_SCENE);
    if (work->shading.state == LUM_SHADER_BROKEN)
        mark_as_broken(work, to);
}

static void add_part(const building *work, uint32_t node, const lum_affine *place, uint32_t index)
{
    const lum_draw_batch *batch = work->batch;
    const lum_model_data *model = batch->source->model;
    const lum_mesh_data *mesh = &model->meshes[index];
    const lum_material_data material = material_for(work, mesh);
    draft own = { .part = { lum_gpu_resources_mesh(work->plan->library, batch->source, index), mesh->triangle_count,
                            .program = work->shading.program, work->shading.traits,
                            .middle = lum_affine_point(place, lum_vec3_lerp(mesh->bounds.min, mesh->bounds.max, 0.5f)),
                            .is_mirrored = lum_affine_mirrors(place) != ((batch->key.flags & LUM_KEY_MIRRORED) != 0) },
                  .uniforms = { .node = *place, .has_tangents = (float)(mesh->tangents && !override_of(work)) } };
    const lum_uploaded_mesh *uploaded = own.part.mesh;
    lum_mesh_part *part = uploaded ? lum_plan_push(work->plan, &work->parts->all, sizeof *part) : NULL;
    if (!part)
        return;
    if (lum_draw_batch_has_palette(batch))
        lum_palette_select(batch, node, mesh, &own.uniforms);
    set_material(work, &own, &material);
    own.bindings.uniforms = lum_pass_list_upload(work->plan->passes, &own.uniforms, sizeof own.uniforms);
    if (uploaded->morph_offset)
        own.bindings.buffers[0] =
            lum_span_from((lum_gpu_span){ uploaded->buffer, 0, uploaded->buffer->size }, uploaded->morph_offset);
    own.part.bindings = lum_pass_list_add_bindings(work->plan->passes, &own.bindings);
    *part = own.part;
}

/* Fills `listed`, if the batch has a filter. */
static bool apply_filter(const building *work)
{
    lum_source *source = work->batch->source;
    lum_vector *listed = &work->parts->listed;
    if (!lum_key_has_filter(&work->batch->key))
        return true;
    if (!lum_vector_reserve(listed, source->model->node_count * sizeof(bool), "the frame's draws"))
        return false;
    if (!lum_node_filter_apply(work->batch->filter, source->model, LUM_ITEMS(listed, bool)))
        lum_source_miss_node(source, "a node in a LUM_NODE_FILTER");
    return true;
}

static bool is_hidden(const building *work, uint32_t node)
{
    return lum_key_has_filter(&work->batch->key) &&
           LUM_ITEMS(&work->parts->listed, bool)[node] != work->batch->filter->shows_only;
}

static void build_batch(lum_mesh_parts *parts, lum_frame_plan *plan, lum_draw_batch *batch)
{
    const building work = { parts, plan, batch,
                            lum_plan_find_shading(plan, batch->key.material, LUM_SHADER_FOR_MESHES) };
    const lum_model_data *model = batch->source->model;
    const bool is_drawn =
        work.shading.state != LUM_SHADER_PENDING && lum_pass_list_check(plan->passes, apply_filter(&work));
    batch->parts_frame = plan->library->frame;
    batch->parameters = lum_plan_choose_parameters(plan, &work.shading, NULL, 0);
    batch->first_part = (uint32_t)LUM_ITEM_COUNT(&parts->all, lum_mesh_part);
    for (uint32_t node = 0; is_drawn && node < model->node_count; node++) {
        if (!model->nodes[node].mesh_count || is_hidden(&work, node))
            continue;
        const lum_affine place = lum_node_mesh_place(model, batch->source->nodes, node);
        for (uint32_t i = 0; i < model->nodes[node].mesh_count; i++)
            add_part(&work, node, &place, model->nodes[node].first_mesh + i);
    }
    batch->part_count = (uint32_t)LUM_ITEM_COUNT(&parts->all, lum_mesh_part) - batch->first_part;
}

/* A block's sections go to the GPU together, when the first of them is needed. */
static uint32_t parameters_of(lum_frame_plan *plan, const lum_draw_batch *batch, lum_block *block, uint32_t place)
{
    const lum_vector *sections = &block->parameter_sections;
    const lum_parameter_layout layout = batch->material->layout;
    const uint32_t *own = lum_parameters_find(sections->bytes, sections->length, layout);
    if (own && block->parameter_frame != plan->library->frame) {
        block->parameter_frame = plan->library->frame;
        block->first_parameter =
            lum_plan_add_parameters(plan, LUM_ITEMS(sections, uint32_t), LUM_ITEM_COUNT(sections, uint32_t));
    }
    if (!own || !block->first_parameter)
        return batch->parameters;
    return block->first_parameter + (uint32_t)(own - LUM_ITEMS(sections, uint32_t)) + place * layout.word_count;
}

static lum_status upload_entries(void *visibility, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        const lum_visible_set *set = lum_visibility_set(visibility, i);
        if (set->uploaded.buffer && set->entries.length)
            memcpy(lum_gpu_span_memory(set->uploaded), set->entries.bytes, set->entries.length);
    }
    return LUM_OK;
}

void lum_mesh_parts_build(lum_mesh_parts *parts, lum_frame_plan *plan, const lum_model_scene *scene,
                          const lum_visibility *visibility)
{
    size_t size = 0;
    parts->all.length = 0;
    for (size_t i = 0; i < visibility->count; i++) {
        lum_visible_set *set = lum_visibility_set(visibility, i);
        for (size_t k = 0; k < LUM_ITEM_COUNT(&set->runs, lum_visible_run); k++) {
            const lum_visible_run *run = &LUM_ITEMS(&set->runs, lum_visible_run)[k];
            lum_gpu_entry *entry = LUM_ITEMS(&set->entries, lum_gpu_entry) + run->first;
            if (run->batch->parts_frame != plan->library->frame)
                build_batch(parts, plan, run->batch);
            for (uint32_t left = run->batch->parameters ? run->count : 0; left--; entry++)
                entry->parameters = parameters_of(plan, run->batch, lum_model_scene_block_of(scene, entry->instance),
                                                  entry->instance % LUM_CHUNK_ROWS);
        }
        set->uploaded = lum_pass_list_reserve(plan->passes, set->entries.length);
        size += set->entries.length;
    }
    lum_pass_list_check(plan->passes, lum_render_for(plan->library->jobs, "write entries", visibility->count,
                                                     size < 1 << 20 ? visibility->count + 1 : 1, upload_entries,
                                                     (void *)visibility) == LUM_OK);
}

void lum_mesh_parts_free(lum_mesh_parts *parts)
{
    lum_vector_free(&parts->all);
    lum_vector_free(&parts->listed);
}
