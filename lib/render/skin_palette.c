/* Computes the skinning matrices and the morph weights of a frame.
 *
 * Poses are sampled here, on the render queue, so that only those in sight cost anything, and each is sampled from the
 * very version of the model that is drawn. */
#include "render/skin_palette.h"

#include "animation/pose.h"
#include "scene/node_transforms.h"

enum {
    MAX_MATRICES = 1 << 21, /* which fit the largest buffer that every device can bind */
    WEIGHTS_A_MATRIX = sizeof(lum_affine) / sizeof(float),
};

static const char what[] = "the poses of animated models";

static size_t palette_size(const lum_source *source)
{
    const lum_model_data *model = source->model;
    return source->skin_starts[model->skin_count] + (model->weight_count + WEIGHTS_A_MATRIX - 1) / WEIGHTS_A_MATRIX;
}

void lum_palette_select(const lum_draw_batch *batch, uint32_t node, const lum_mesh_data *mesh, lum_gpu_surface *surface)
{
    const lum_source *source = batch->source;
    const lum_node_data *own = &source->model->nodes[node];
    surface->posing = own->skin == LUM_NO_INDEX ? LUM_POSED_BY_NODE : LUM_POSED_BY_SKIN;
    surface->first_matrix = batch->palette + (own->skin == LUM_NO_INDEX ? node : source->skin_starts[own->skin]);
    surface->first_weight =
        (batch->palette + source->skin_starts[source->model->skin_count]) * WEIGHTS_A_MATRIX + own->first_weight;
    surface->weight_count = own->weight_count;
    surface->vertex_count = mesh->vertex_count;
    surface->morph_stride = lum_morph_stride_of(mesh);
}

static bool add_palette(lum_palettes *palettes, const lum_source *source, const lum_pose_inputs *inputs)
{
    const lum_model_data *model = source->model;
    lum_model_pose pose;
    lum_affine *palette = lum_vector_push(&palettes->matrices, palette_size(source) * sizeof *palette, what);
    if (!palette || lum_pose_evaluate(inputs, model, &palettes->pose, &pose) != LUM_OK)
        return false;
    lum_nodes_place(model, pose.locals, palette);
    lum_affine *next = palette + model->node_count;
    for (const lum_skin_data *skin = model->skins; skin < model->skins + model->skin_count; skin++)
        for (uint32_t i = 0; i < skin->joint_count; i++)
            *next++ = lum_joint_matrix(&skin->joints[i], palette);
    memcpy(next, pose.weights, model->weight_count * sizeof *pose.weights);
    return true;
}

static bool share_palette(lum_palettes *palettes, lum_draw_batch *batch)
{
    const size_t first = LUM_ITEM_COUNT(&palettes->matrices, lum_affine);
    batch->palette = (uint32_t)first;
    if (first + palette_size(batch->source) <= MAX_MATRICES)
        return add_palette(palettes, batch->source, &(lum_pose_inputs){ 0 });
    batch->seen.length = batch->casting.length = 0;
    return true;
}

/* Both of a batch's lists are in order, so an instance that is in both is met once. One past the limit is dropped. */
static bool fill_batch(lum_palettes *palettes, const lum_proxies *models, lum_draw_batch *batch)
{
    const size_t size = palette_size(batch->source);
    const uint32_t *seen = LUM_ITEMS(&batch->seen, uint32_t), *casting = LUM_ITEMS(&batch->casting, uint32_t);
    const size_t seen_count = LUM_ITEM_COUNT(&batch->seen, uint32_t),
                 casting_count = LUM_ITEM_COUNT(&batch->casting, uint32_t);
    size_t i = 0, j = 0;
    for (size_t first = LUM_ITEM_COUNT(&palettes->matrices, lum_affine);
         (i < seen_count || j < casting_count) && first + size <= MAX_MATRICES; first += size) {
        const uint32_t number =
            LUM_MIN(i < seen_count ? seen[i] : UINT32_MAX, j < casting_count ? casting[j] : UINT32_MAX);
        i += i < seen_count && seen[i] == number;
        j += j < casting_count && casting[j] == number;
        lum_block *block = lum_proxies_block(models, number / LUM_CHUNK_ROWS);
        block->models[number % LUM_CHUNK_ROWS].palette = (uint32_t)first;
        block->uploaded = false;
        if (!add_palette(palettes, batch->source,
                         &LUM_ITEMS(&block->pose_inputs, lum_pose_inputs)[number % LUM_CHUNK_ROWS]))
            return false;
    }
    batch->seen.length = i * sizeof *seen;
    batch->casting.length = j * sizeof *casting;
    return true;
}

lum_status lum_palettes_fill(lum_palettes *palettes, const lum_proxies *models)
{
    palettes->matrices.length = 0;
    LUM_LIST_FOR_EACH(link, &models->batches) {
        lum_draw_batch *batch = LUM_LOOK_OF(link);
        if (!lum_draw_batch_has_palette(batch) || !palette_size(batch->source) ||
            (!batch->seen.length && !batch->casting.length))
            continue;
        if (!(lum_draw_batch_is_animated(batch) ? fill_batch(palettes, models, batch) : share_palette(palettes, batch)))
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_palettes_free(lum_palettes *palettes)
{
    lum_vector_free(&palettes->pose);
    lum_vector_free(&palettes->matrices);
}
