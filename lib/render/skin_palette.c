/* Computes the skinning matrices and the morph weights of a frame.
 *
 * Poses are sampled here, in parallel, so that only those in sight cost anything, and each is sampled from the very
 * version of the model that is drawn. */
#include "render/skin_palette.h"

#include "animation/pose.h"
#include "scene/node_transforms.h"

enum {
    MAX_MATRICES = 1 << 21, /* which fit the largest buffer that every device can bind */
    WEIGHTS_A_MATRIX = sizeof(lum_affine) / sizeof(float),
    POSES_A_BATCH = 8,
};

static const char what[] = "the poses of animated models";

static size_t palette_size(const lum_source *source)
{
    const lum_model_data *model = source->model;
    return source->skin_starts[model->skin_count] + (model->weight_count + WEIGHTS_A_MATRIX - 1) / WEIGHTS_A_MATRIX;
}

void lum_palette_select(const lum_draw_batch *batch, uint32_t node, const lum_mesh_data *mesh,
                        lum_gpu_material *material)
{
    const lum_source *source = batch->source;
    const lum_node_data *own = &source->model->nodes[node];
    material->posing = own->skin == LUM_NO_INDEX ? LUM_POSED_BY_NODE : LUM_POSED_BY_SKIN;
    material->first_matrix = batch->palette + (own->skin == LUM_NO_INDEX ? node : source->skin_starts[own->skin]);
    material->first_weight =
        (batch->palette + source->skin_starts[source->model->skin_count]) * WEIGHTS_A_MATRIX + own->first_weight;
    material->weight_count = own->weight_count;
    material->vertex_count = mesh->vertex_count;
    material->morph_stride = lum_morph_stride_of(mesh);
}

typedef struct wanted_pose {
    const lum_source *source;
    const lum_pose_inputs *inputs;
    uint32_t palette;
} wanted_pose;

typedef struct posing {
    lum_frame_plan *plan;
    const lum_model_scene *scene;
    lum_vector *poses;
    size_t matrix_count;
    lum_affine *matrices;
} posing;

/* Palettes begin at 1, so that 0 says that there is no room. */
static uint32_t add_pose(posing *work, const lum_source *source, const lum_pose_inputs *inputs)
{
    const uint32_t palette = (uint32_t)work->matrix_count;
    if (work->matrix_count + palette_size(source) > MAX_MATRICES) {
        lum_plan_warn(work->plan, LUM_TOO_MANY_BONES);
        return 0;
    }
    wanted_pose *wanted = lum_plan_push(work->plan, work->poses, sizeof *wanted);
    if (!wanted)
        return 0;
    *wanted = (wanted_pose){ source, inputs, palette };
    work->matrix_count += palette_size(source);
    return palette;
}

static void share_palette(posing *work, lum_visible_run *run)
{
    static const lum_pose_inputs at_rest;
    lum_draw_batch *batch = run->batch;
    if (batch->palette_frame != work->plan->library->frame)
        batch->palette = add_pose(work, batch->source, &at_rest);
    batch->palette_frame = work->plan->library->frame;
    run->count = batch->palette ? run->count : 0;
}

/* An instance that several sets have is posed once. */
static void assign_palettes(posing *work, lum_visible_run *run, lum_gpu_entry *entries)
{
    const uint64_t frame = work->plan->library->frame;
    uint32_t kept = 0;
    run->batch->palette = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        const uint32_t instance = entries[i].instance, place = instance % LUM_CHUNK_ROWS;
        lum_block *block = lum_model_scene_block_of(work->scene, instance);
        if (block->palette_frame != frame)
            memset(block->palettes, 0, sizeof block->palettes);
        block->palette_frame = frame;
        if (!block->palettes[place])
            block->palettes[place] =
                add_pose(work, run->batch->source, &LUM_ITEMS(&block->pose_inputs, lum_pose_inputs)[place]);
        entries[kept] = (lum_gpu_entry){ instance, .palette = block->palettes[place] };
        kept += block->palettes[place] != 0;
    }
    run->count = kept;
}

/* The nodes are placed in `nodes` first, since the GPU's memory is slow to read. */
static bool write_palette(const wanted_pose *wanted, lum_affine *palette, lum_vector *scratch, lum_vector *nodes)
{
    const lum_model_data *model = wanted->source->model;
    lum_model_pose pose;
    if (!lum_vector_reserve(nodes, model->node_count * sizeof *palette, what) || !nodes->bytes ||
        lum_pose_evaluate(wanted->inputs, model, scratch, &pose) != LUM_OK)
        return false;
    lum_nodes_place(model, pose.locals, LUM_ITEMS(nodes, lum_affine));
    lum_affine *next = mempcpy(palette, nodes->bytes, model->node_count * sizeof *palette);
    for (const lum_skin_data *skin = model->skins; skin && skin < model->skins + model->skin_count; skin++)
        for (uint32_t i = 0; i < skin->joint_count; i++)
            *next++ = lum_joint_matrix(&skin->joints[i], LUM_ITEMS(nodes, lum_affine));
    memcpy(next, pose.weights, model->weight_count * sizeof *pose.weights);
    return true;
}

static lum_status write_palettes(void *data, size_t begin, size_t end)
{
    const posing *work = data;
    lum_vector scratch = { 0 }, nodes = { 0 };
    bool is_whole = true;
    for (size_t i = begin; is_whole && i < end; i++) {
        const wanted_pose *wanted = &LUM_ITEMS(work->poses, wanted_pose)[i];
        is_whole = write_palette(wanted, work->matrices + wanted->palette, &scratch, &nodes);
    }
    lum_vector_free(&scratch);
    lum_vector_free(&nodes);
    return is_whole ? LUM_OK : lum_error_status();
}

void lum_palettes_fill(lum_frame_plan *plan, const lum_model_scene *scene, const lum_visibility *visibility,
                       lum_vector *poses)
{
    posing work = { plan, scene, poses, .matrix_count = 1 };
    poses->length = 0;
    for (size_t i = 0; i < visibility->count; i++) {
        const lum_visible_set *set = lum_visibility_set(visibility, i);
        for (size_t k = 0; k < LUM_ITEM_COUNT(&set->runs, lum_visible_run); k++) {
            lum_visible_run *run = &LUM_ITEMS(&set->runs, lum_visible_run)[k];
            if (!lum_draw_batch_has_palette(run->batch) || !palette_size(run->batch->source))
                continue;
            if (lum_draw_batch_is_animated(run->batch))
                assign_palettes(&work, run, LUM_ITEMS(&set->entries, lum_gpu_entry) + run->first);
            else
                share_palette(&work, run);
        }
    }
    const lum_gpu_span span = lum_pass_list_reserve(plan->passes, work.matrix_count * sizeof(lum_affine));
    if (!span.buffer)
        return;
    plan->buffers[LUM_BUFFER_PALETTES] = span;
    work.matrices = lum_gpu_span_memory(span);
    lum_pass_list_check(plan->passes,
                        lum_render_for(plan->library->jobs, "sample poses", LUM_ITEM_COUNT(poses, wanted_pose),
                                       POSES_A_BATCH, write_palettes, &work) == LUM_OK);
}
