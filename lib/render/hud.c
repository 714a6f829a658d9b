/* Lays out and batches the lines, texts, pictures and debug UI of a frame.
 *
 * What is placed in the world is drawn once for each of the window's main views of its kind: those of the lowest order.
 */
#include "render/hud.h"

#include "render/pictures.h"
#include "render/sprite_draws.h"

#include <stdlib.h>

typedef struct drawing {
    lum_hud *hud;
    lum_frame_plan *plan;
    const lum_views *views;
    lum_sprite_draw in_pixels; /* what the draws over the whole window share */
} drawing;

/* Notes that follow one another, and share a texture and a scissor. */
typedef struct note_batch {
    bool is_text;
    uint32_t flags;
    lum_gpu_image *image;
    lum_gpu_rectangle area;
    size_t first;
} note_batch;

/* Fills `found`, and returns how many. With no 3D view, the 2D ones stand in. */
static size_t find_main_views(const lum_views *views, bool is_2d, const lum_view *found[LUM_COUNT_OF(views->all)])
{
    size_t count = 0;
    for (const lum_view *view = views->all; view < views->all + views->count; view++)
        if (!view->texture && view->camera.is_2d == is_2d &&
            (!count || (view->camera.viewport.order == found[0]->camera.viewport.order &&
                        !(view->camera.flags & LUM_DRAW_OVERLAY))))
            found[count++] = view;
    return count || is_2d ? count : find_main_views(views, true, found);
}

static void draw_lines(const drawing *work)
{
    const lum_vector *lines = &work->plan->packet->canvas.lines;
    const lum_view *views[LUM_COUNT_OF(work->views->all)];
    if (!lines->length)
        return;
    lum_sprite_draw draw = { LUM_TECHNIQUE_LINES, .view = work->in_pixels.view,
                             .vertices = lum_pass_list_upload(work->plan->passes, lines->bytes, lines->length),
                             .count = (uint32_t)LUM_ITEM_COUNT(lines, lum_gpu_vertex) };
    for (size_t i = 0, count = find_main_views(work->views, false, views); i < count; i++) {
        draw.area = views[i]->area;
        draw.constants.to_clip = views[i]->to_clip;
        lum_sprite_draw_add(work->plan, &draw);
    }
}

static float pixels_a_point(const drawing *work, const lum_overlay_item *note)
{
    const lum_packet *packet = work->plan->packet;
    const lum_vec2 design = note->design_size;
    const float fitting = fminf(design.x > 0 ? (float)packet->width / design.x : INFINITY,
                                design.y > 0 ? (float)packet->height / design.y : INFINITY);
    return isfinite(fitting) ? fitting : packet->scale;
}

static bool begin_batch(const drawing *work, note_batch batch)
{
    lum_vector *batches = &work->hud->batches;
    const note_batch *last =
        batches->length ? &LUM_ITEMS(batches, note_batch)[LUM_ITEM_COUNT(batches, note_batch) - 1] : NULL;
    batch.first = LUM_ITEM_COUNT(&work->hud->sprites, lum_gpu_sprite);
    return (last && last->is_text == batch.is_text && last->flags == batch.flags && last->image == batch.image &&
            lum_areas_equal(last->area, batch.area)) ||
           lum_vector_append(batches, &batch, sizeof batch, "texts and pictures");
}

static uint32_t clamp_to_pixel(float value, uint32_t first, uint32_t length)
{
    return (uint32_t)fminf(fmaxf(roundf(value), (float)first), (float)(first + length));
}

/* It may come out with no width or no height. */
static lum_gpu_rectangle clip_area(lum_gpu_rectangle area, lum_box clip, float scale)
{
    if (clip.min.x == 0 && clip.min.y == 0 && clip.max.x == 0 && clip.max.y == 0)
        return area;
    const uint32_t left = clamp_to_pixel(clip.min.x * scale, area.x, area.width);
    const uint32_t top = clamp_to_pixel(clip.min.y * scale, area.y, area.height);
    const uint32_t right = clamp_to_pixel(clip.max.x * scale, area.x, area.width);
    const uint32_t bottom = clamp_to_pixel(clip.max.y * scale, area.y, area.height);
    return (lum_gpu_rectangle){ left, top, LUM_MAX(right, left) - left, LUM_MAX(bottom, top) - top };
}

/* `at` is the pixel of its anchor, and it is cut off outside the area. */
static bool add_note(const drawing *work, const lum_overlay_item *note, lum_vec2 at, lum_gpu_rectangle area)
{
    lum_hud *hud = work->hud;
    const float scale = pixels_a_point(work, note);
    const lum_placement place = { at, scale, clip_area(area, note->clip, scale) };
    if (!place.scissor.width || !place.scissor.height)
        return true;
    if (note->text.length)
        return begin_batch(work, (note_batch){ .is_text = true, .area = place.scissor }) &&
               lum_text_renderer_add(&hud->text, work->plan, note, &place, &hud->sprites);
    const lum_sprite *sprite = &note->sprite;
    note_batch batch = { .flags = sprite->flags & LUM_2D_FLAGS, .area = place.scissor };
    return !lum_sprite_image_find(work->plan, sprite->image.id ? sprite->image.id : sprite->texture.id, &batch.image) ||
           (begin_batch(work, batch) && lum_picture_add_sprites(note, batch.image, &place, &hud->sprites));
}

static bool place_note(const drawing *work, const lum_overlay_item *note)
{
    const lum_gpu_rectangle window = work->in_pixels.area;
    if (note->space == LUM_IN_WINDOW) {
        const float scale = pixels_a_point(work, note);
        const lum_vec2 at = { (float)window.width * note->anchor.x + note->position.x * scale,
                              (float)window.height * note->anchor.y + note->position.y * scale };
        return add_note(work, note, at, window);
    }
    const lum_view *views[LUM_COUNT_OF(work->views->all)];
    for (size_t i = 0, count = find_main_views(work->views, note->space == LUM_IN_2D, views); i < count; i++) {
        const lum_vec4 *rows = views[i]->to_clip.rows;
        const lum_gpu_rectangle area = views[i]->area;
        const float w = lum_row_apply(rows[3], note->position);
        const lum_vec2 at = { (float)area.x + (lum_row_apply(rows[0], note->position) / w + 1) * (float)area.width / 2,
                              (float)area.y +
                                  (lum_row_apply(rows[1], note->position) / w + 1) * (float)area.height / 2 };
        if (w > 0 && !add_note(work, note, at, area))
            return false;
    }
    return true;
}

static bool lay_out_notes(const drawing *work, const lum_vector *notes)
{
    work->hud->sprites.length = work->hud->batches.length = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(notes, lum_overlay_item); i++)
        if (!place_note(work, &LUM_ITEMS(notes, lum_overlay_item)[i]))
            return false;
    return true;
}

static int by_order(const void *first, const void *second)
{
    const lum_overlay_item *a = first, *b = second;
    if (a->sprite.layer != b->sprite.layer)
        return a->sprite.layer < b->sprite.layer ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void draw_notes(const drawing *work, lum_vector *notes)
{
    lum_hud *hud = work->hud;
    lum_frame_plan *plan = work->plan;
    if (!notes->length)
        return;
    qsort(notes->bytes, LUM_ITEM_COUNT(notes, lum_overlay_item), sizeof(lum_overlay_item), by_order);
    lum_glyph_atlas *atlas = &hud->text.atlas;
    lum_glyph_atlas_begin_frame(atlas);
    bool is_laid_out = lay_out_notes(work, notes);
    while (is_laid_out && lum_glyph_atlas_make_room(atlas))
        is_laid_out = lay_out_notes(work, notes);
    if (!lum_pass_list_check(plan->passes, is_laid_out && lum_glyph_atlas_upload(atlas, plan->library) == LUM_OK))
        return;

    const lum_gpu_span all = lum_pass_list_upload(plan->passes, hud->sprites.bytes, hud->sprites.length);
    const note_batch *batches = LUM_ITEMS(&hud->batches, note_batch);
    lum_sprite_draw draw = work->in_pixels;
    for (size_t i = 0, count = LUM_ITEM_COUNT(&hud->batches, note_batch); i < count; i++) {
        const size_t end = i + 1 < count ? batches[i + 1].first : LUM_ITEM_COUNT(&hud->sprites, lum_gpu_sprite);
        draw.image = batches[i].is_text ? atlas->texture : batches[i].image;
        draw.scissor = batches[i].area;
        draw.constants.flags = batches[i].flags;
        draw.vertices = lum_span_from(all, batches[i].first * sizeof(lum_gpu_sprite));
        draw.count = (uint32_t)(end - batches[i].first);
        lum_sprite_draw_add(plan, &draw);
    }
}

static void draw_ui(const drawing *work)
{
    lum_frame_plan *plan = work->plan;
    const lum_ui_lists *ui = &plan->packet->ui;
    lum_sprite_draw draw = work->in_pixels;
    if (!ui->commands.length || !lum_sprite_image_find(plan, ui->texture.id, &draw.image))
        return;
    const lum_gpu_span vertices = lum_pass_list_upload(plan->passes, ui->vertices.bytes, ui->vertices.length);
    const lum_gpu_span indices = lum_pass_list_upload(plan->passes, ui->indices.bytes, ui->indices.length);
    draw.technique = LUM_TECHNIQUE_UI;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&ui->commands, lum_ui_command); i++) {
        const lum_ui_command *command = &LUM_ITEMS(&ui->commands, lum_ui_command)[i];
        const uint32_t *clip = command->clip;
        const uint32_t right = LUM_MIN(clip[2], draw.area.width), bottom = LUM_MIN(clip[3], draw.area.height);
        draw.scissor = (lum_gpu_rectangle){ clip[0], clip[1], right - clip[0], bottom - clip[1] };
        draw.vertices = lum_span_from(vertices, command->first_vertex * sizeof(lum_gpu_ui_vertex));
        draw.indices = lum_span_from(indices, command->first_index * sizeof(uint16_t));
        draw.count = clip[0] < right && clip[1] < bottom ? command->index_count : 0;
        lum_sprite_draw_add(plan, &draw);
    }
}

void lum_hud_draw(lum_hud *hud, lum_frame_plan *plan, const lum_views *views)
{
    static const lum_gpu_view no_camera;
    lum_packet *packet = plan->packet;
    const lum_projection from_pixels = { { { 2 / (float)packet->width, 0, 0, -1 },
                                           { 0, 2 / (float)packet->height, 0, -1 },
                                           { 0, 0, 0, 0.5f },
                                           { 0, 0, 0, 1 } } };
    const drawing work = { hud,
                           plan,
                           views,
                           { LUM_TECHNIQUE_SPRITES, .view = lum_plan_bind_view(plan, &no_camera, NULL),
                             .area = { 0, 0, packet->width, packet->height },
                             .constants = { .to_clip = from_pixels } } };
    draw_lines(&work);
    draw_notes(&work, &packet->canvas.notes);
    draw_ui(&work);
}

void lum_hud_free(lum_hud *hud, const lum_gpu_resources *library)
{
    lum_text_renderer_free(&hud->text, library);
    lum_vector_free(&hud->sprites);
    lum_vector_free(&hud->batches);
}
