/* Computes the skinning matrices of a frame.
 *
 * Poses are sampled here, on the render queue, so that only those in sight cost anything, and each is sampled from the
 * very version of the model that is drawn. */
#include "render/skin_palette.h"

#include "scene/node_transforms.h"

enum {
    MAX_MATRICES = 1 << 21 /* which fit the largest buffer that every device can bind */
};

static const char what[] = "the poses of animated models";

void lum_palette_select(const lum_source *source, uint32_t node, lum_gpu_surface *surface)
{
    const uint32_t skin = source->model->nodes[node].skin;
    surface->posing = skin == LUM_NO_INDEX ? LUM_POSED_BY_NODE : LUM_POSED_BY_SKIN;
    surface->first_matrix = skin == LUM_NO_INDEX ? node : source->skin_starts[skin];
}

static bool add_palette(lum_palettes *palettes, const lum_source *source, const lum_model_pose *posture)
{
    const lum_model_data *model = source->model;
    lum_affine *palette =
        lum_vector_push(&palettes->matrices, source->skin_starts[model->skin_count] * sizeof *palette, what);
    if (!palette || !lum_vector_reserve(&palettes->locals, 2 * sizeof(lum_transform) * model->node_count, what))
        return false;
    lum_model_pose_sample(posture, model, LUM_ITEMS(&palettes->locals, lum_transform));
    lum_nodes_place(model, LUM_ITEMS(&palettes->locals, lum_transform), palette);
    lum_affine *joints = palette + model->node_count;
    for (const lum_skin_data *skin = model->skins; skin < model->skins + model->skin_count; skin++)
        for (uint32_t i = 0; i < skin->joint_count; i++)
            *joints++ = lum_joint_matrix(&skin->joints[i], palette);
    return true;
}

/* Both of a batch's lists are in order, so an instance that is in both is met once. One past the limit is dropped. */
static bool fill_batch(lum_palettes *palettes, const lum_proxies *models, lum_draw_batch *batch)
{
    const size_t size = batch->source->skin_starts[batch->source->model->skin_count];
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
        if (!add_palette(palettes, batch->source, &block->postures[number % LUM_CHUNK_ROWS]))
            return false;
    }
    batch->seen.length = i * sizeof *seen;
    batch->casting.length = j * sizeof *casting;
    return true;
}

lum_status lum_palettes_fill(lum_palettes *palettes, const lum_proxies *models)
{
    palettes->matrices.length = 0;
    LUM_LIST_FOR_EACH(link, &models->batches)
        if (lum_draw_batch_is_animated(LUM_LOOK_OF(link)) && !fill_batch(palettes, models, LUM_LOOK_OF(link)))
            return lum_error_status();
    return LUM_OK;
}

void lum_palettes_free(lum_palettes *palettes)
{
    lum_vector_free(&palettes->locals);
    lum_vector_free(&palettes->matrices);
}
