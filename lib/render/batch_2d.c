/* Sorts and batches sprites, lines and overlays into draws.
 *
 * Sprites are copied into the frame's memory batch by batch, so that a texture in a layer is one draw. */
#include "render/batch_2d.h"

#include "render/proxy_copy.h"
#include "render/view_uniforms.h"

#include <stdlib.h>

static const char what[] = "the frame's draws";

typedef struct planning {
    lum_draw_2d_pass *pass;
    lum_gpu_resources *library;
    const lum_packet *packet;
    lum_render_statistics *statistics;
    lum_projection for_sprites, for_models, for_pixels;
} planning;

/* Notes that follow one another and share a texture. */
typedef struct note_batch {
    bool is_text;
    uint32_t flags;
    const lum_gpu_texture *texture;
    size_t first;
} note_batch;

static bool add_draw_2d(const planning *work, lum_gpu_draw_2d draw)
{
    work->statistics->draw_calls += draw.count > 0;
    return !draw.count || lum_vector_append(&work->pass->draws_2d, &draw, sizeof draw, what);
}

static lum_gpu_span from_item(lum_gpu_span span, size_t first, size_t item_size)
{
    span.offset += first * item_size;
    return span;
}

/* Returns false if what has that id is not to be drawn yet. Without an id it is white. */
static bool find_texture(const planning *work, uint64_t id, const lum_gpu_texture **texture)
{
    *texture =
        id ? lum_gpu_resources_texture(work->library, lum_gpu_resources_find(work->library, id), LUM_USE_AS_SPRITE)
           : NULL;
    return *texture || !id;
}

static int by_layer(const void *first, const void *second)
{
    const lum_key *a = &(*(const lum_draw_batch *const *)first)->key,
                  *b = &(*(const lum_draw_batch *const *)second)->key;
    if (a->material != b->material)
        return (int64_t)a->material < (int64_t)b->material ? -1 : 1;
    return a->source != b->source ? (a->source > b->source) - (a->source < b->source) : (int)a->flags - (int)b->flags;
}

static bool plan_sprites(const planning *work, const lum_proxies *sprites)
{
    lum_vector *sorted = &work->pass->batches;
    sorted->length = 0;
    LUM_LIST_FOR_EACH(link, &sprites->batches)
        if (!lum_vector_append(sorted, &(lum_draw_batch *){ LUM_LOOK_OF(link) }, sizeof(lum_draw_batch *), what))
            return false;
    if (!sorted->length)
        return true;
    qsort(sorted->bytes, LUM_ITEM_COUNT(sorted, lum_draw_batch *), sizeof(lum_draw_batch *), by_layer);
    const lum_gpu_span all =
        work->library->driver->reserve(work->library->gpu, sprites->count * sizeof(lum_gpu_sprite));
    if (!all.memory)
        return false;

    for (size_t i = 0, first = 0; i < LUM_ITEM_COUNT(sorted, lum_draw_batch *); i++) {
        lum_draw_batch *batch = LUM_ITEMS(sorted, lum_draw_batch *)[i];
        lum_gpu_draw_2d draw = { LUM_2D_SPRITES, work->for_sprites, .flags = (uint32_t)batch->key.flags,
                                 .vertices = from_item(all, first, sizeof(lum_gpu_sprite)),
                                 .count = (uint32_t)batch->count };
        batch->next = first;
        first += batch->count;
        if (find_texture(work, batch->key.source, &draw.texture) && !add_draw_2d(work, draw))
            return false;
    }
    for (size_t slot = 0; slot < lum_proxies_slot_count(sprites); slot++) {
        const lum_block *block = lum_proxies_block(sprites, slot);
        for (uint32_t i = 0; block && i < block->run_count; i++) {
            const lum_run *run = &block->runs[i];
            memcpy((lum_gpu_sprite *)all.memory + run->batch->next, &block->sprites[run->first],
                   run->count * sizeof(lum_gpu_sprite));
            run->batch->next += run->count;
        }
    }
    return true;
}

static bool plan_lines(const planning *work)
{
    const lum_vector *lines = &work->packet->canvas.lines;
    if (!lines->length)
        return true;
    const lum_gpu_draw_2d draw = { LUM_2D_LINES, work->for_models,
                                   .vertices = lum_gpu_resources_stream(work->library, lines),
                                   .count = (uint32_t)LUM_ITEM_COUNT(lines, lum_gpu_vertex) };
    return draw.vertices.memory && add_draw_2d(work, draw);
}

static float pixels_a_point(const planning *work, const lum_overlay_item *note)
{
    const lum_vec2 design = note->design_size;
    const float fitting = fminf(design.x > 0 ? (float)work->packet->target.width / design.x : INFINITY,
                                design.y > 0 ? (float)work->packet->target.height / design.y : INFINITY);
    return isfinite(fitting) ? fitting : work->packet->scale;
}

/* Finds the pixel of its anchor. Returns false if that is behind the camera. */
static bool locate(const planning *work, const lum_overlay_item *note, lum_vec2 *at)
{
    const float width = (float)work->packet->target.width, height = (float)work->packet->target.height;
    if (note->space == LUM_IN_WINDOW) {
        const float scale = pixels_a_point(work, note);
        *at = (lum_vec2){ width * note->anchor.x + note->position.x * scale,
                          height * note->anchor.y + note->position.y * scale };
        return true;
    }
    const lum_vec4 *rows = (note->space == LUM_IN_2D ? &work->for_sprites : &work->for_models)->rows;
    const float w = lum_row_apply(rows[3], note->position);
    *at = (lum_vec2){ (lum_row_apply(rows[0], note->position) / w + 1) * width / 2,
                      (lum_row_apply(rows[1], note->position) / w + 1) * height / 2 };
    return w > 0;
}

static bool begin_batch(const planning *work, note_batch batch)
{
    lum_vector *batches = &work->pass->note_batches;
    const note_batch *last =
        batches->length ? &LUM_ITEMS(batches, note_batch)[LUM_ITEM_COUNT(batches, note_batch) - 1] : NULL;
    batch.first = LUM_ITEM_COUNT(&work->pass->note_sprites, lum_gpu_sprite);
    return (last && last->is_text == batch.is_text && last->flags == batch.flags && last->texture == batch.texture) ||
           lum_vector_append(batches, &batch, sizeof batch, what);
}

static bool add_picture(const planning *work, const lum_overlay_item *note, lum_vec2 at)
{
    const lum_sprite *given = &note->sprite;
    const float scale = pixels_a_point(work, note);
    const float x = given->flags & LUM_DRAW_FLIP_X ? -1 : 1, y = given->flags & LUM_DRAW_FLIP_Y ? -1 : 1;
    const float right = fminf(fmaxf(note->anchor.x - 0.5f, -4), 4), up = fminf(fmaxf(0.5f - note->anchor.y, -4), 4);
    lum_gpu_sprite sprite = { at,
                              { scale * x, 0 },
                              { 0, -scale * y },
                              .pivot = { (int16_t)(right * x * LUM_PIVOT_ONE), (int16_t)(up * y * LUM_PIVOT_ONE) } };
    lum_copy_appearance(&sprite, given);
    note_batch batch = { .flags = given->flags & LUM_2D_FLAGS };
    return !find_texture(work, given->image.id ? given->image.id : given->texture.id, &batch.texture) ||
           (begin_batch(work, batch) && lum_vector_append(&work->pass->note_sprites, &sprite, sizeof sprite, what));
}

static bool lay_out_notes(const planning *work)
{
    lum_draw_2d_pass *pass = work->pass;
    const lum_canvas *canvas = &work->packet->canvas;
    pass->note_sprites.length = pass->note_batches.length = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&canvas->notes, lum_overlay_item); i++) {
        const lum_overlay_item *note = &LUM_ITEMS(&canvas->notes, lum_overlay_item)[i];
        lum_vec2 at;
        if (!locate(work, note, &at))
            continue;
        if (!note->text_length
                ? !add_picture(work, note, at)
                : !begin_batch(work, (note_batch){ .is_text = true }) ||
                      lum_typeset(&pass->typesetter, work->library, note, canvas->text.bytes + note->text_offset, at,
                                  pixels_a_point(work, note), &pass->note_sprites) != LUM_OK)
            return false;
    }
    return true;
}

static int by_order(const void *first, const void *second)
{
    const lum_overlay_item *a = first, *b = second;
    if (a->sprite.layer != b->sprite.layer)
        return a->sprite.layer < b->sprite.layer ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool plan_notes(const planning *work, lum_vector *notes)
{
    lum_draw_2d_pass *pass = work->pass;
    if (!notes->length)
        return true;
    qsort(notes->bytes, LUM_ITEM_COUNT(notes, lum_overlay_item), sizeof(lum_overlay_item), by_order);
    bool laid_out = lay_out_notes(work);
    if (laid_out && pass->typesetter.is_full) {
        lum_typesetter_clear(&pass->typesetter);
        laid_out = lay_out_notes(work);
    }
    const lum_gpu_span all = lum_gpu_resources_stream(work->library, &pass->note_sprites);
    if (!laid_out || !all.memory || lum_typesetter_upload(&pass->typesetter, work->library) != LUM_OK)
        return false;

    const note_batch *batches = LUM_ITEMS(&pass->note_batches, note_batch);
    for (size_t i = 0, count = LUM_ITEM_COUNT(&pass->note_batches, note_batch); i < count; i++) {
        const size_t end = i + 1 < count ? batches[i + 1].first : LUM_ITEM_COUNT(&pass->note_sprites, lum_gpu_sprite);
        if (!add_draw_2d(work,
                         (lum_gpu_draw_2d){ LUM_2D_SPRITES, work->for_pixels,
                                            batches[i].is_text ? pass->typesetter.texture : batches[i].texture,
                                            batches[i].flags, from_item(all, batches[i].first, sizeof(lum_gpu_sprite)),
                                            .count = (uint32_t)(end - batches[i].first) }))
            return false;
    }
    return true;
}

static bool plan_ui(const planning *work)
{
    const lum_ui_lists *ui = &work->packet->ui;
    lum_gpu_draw_2d draw = { LUM_2D_TRIANGLES, .to_clip = work->for_pixels };
    if (!ui->commands.length || !find_texture(work, ui->texture.id, &draw.texture))
        return true;
    const lum_gpu_span vertices = lum_gpu_resources_stream(work->library, &ui->vertices);
    const lum_gpu_span indices = lum_gpu_resources_stream(work->library, &ui->indices);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&ui->commands, lum_ui_command); i++) {
        const lum_ui_command *command = &LUM_ITEMS(&ui->commands, lum_ui_command)[i];
        draw.vertices = from_item(vertices, command->first_vertex, sizeof(lum_gpu_ui_vertex));
        draw.indices = from_item(indices, command->first_index, sizeof(uint16_t));
        draw.count = command->index_count;
        memcpy(draw.clip, command->clip, sizeof draw.clip);
        if (!vertices.memory || !indices.memory || !add_draw_2d(work, draw))
            return false;
    }
    return true;
}

lum_status lum_draw_2d_pass_plan(lum_draw_2d_pass *pass, lum_proxies *sprites, lum_gpu_resources *library,
                                 lum_packet *packet, lum_gpu_frame *frame, lum_render_statistics *statistics)
{
    const lum_projection for_sprites = lum_projection_for_sprites(packet);
    const planning work = { pass,
                            library,
                            packet,
                            statistics,
                            for_sprites,
                            frame->view ? frame->view->to_clip : for_sprites,
                            lum_projection_for_pixels(packet) };
    pass->draws_2d.length = 0;
    if (!plan_sprites(&work, sprites) || !plan_lines(&work) || !plan_notes(&work, &packet->canvas.notes) ||
        !plan_ui(&work))
        return lum_error_status();
    statistics->sprites = sprites->count;
    frame->background = lum_color_linear(packet->setting.camera_2d.background, 1);
    frame->draws_2d = LUM_ITEMS(&pass->draws_2d, lum_gpu_draw_2d);
    frame->draw_2d_count = LUM_ITEM_COUNT(&pass->draws_2d, lum_gpu_draw_2d);
    return LUM_OK;
}

void lum_draw_2d_pass_free(lum_draw_2d_pass *pass, const lum_gpu_resources *library)
{
    lum_typesetter_free(&pass->typesetter, library);
    lum_vector_free(&pass->draws_2d);
    lum_vector_free(&pass->batches);
    lum_vector_free(&pass->note_sprites);
    lum_vector_free(&pass->note_batches);
}
