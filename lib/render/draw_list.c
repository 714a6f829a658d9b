/* Collects the texts, pictures and lines of <lumina/draw.h>. */
#include "render/draw_list.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "scene/defaults.h"
#include "world/defaults.h"

#include <lumina/log.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LINES = 1 << 20,
    MAX_NOTES = 1 << 16,
    MAX_TEXT = 1 << 20, /* bytes */
};

static const float largest_font = 2048;

void lum_draw_list_set_in_tick(lum_draw_list *draw_list, bool in_tick)
{
    if (!atomic_load(&draw_list->is_wanted))
        return;
    pthread_mutex_lock(&draw_list->lock);
    draw_list->in_tick = in_tick;
    if (in_tick)
        draw_list->of_tick.lines.length = draw_list->of_tick.notes.length = draw_list->of_tick.text.length = 0;
    pthread_mutex_unlock(&draw_list->lock);
}

/* The tick's notes come first in the order, as they did in time. */
static bool append_tick(lum_canvas *canvas, const lum_canvas *tick)
{
    const size_t first = LUM_ITEM_COUNT(&canvas->notes, lum_overlay_item);
    const uint32_t text_offset = (uint32_t)canvas->text.length;
    if (!lum_vector_append(&canvas->lines, tick->lines.bytes, tick->lines.length, "lines") ||
        !lum_vector_append(&canvas->notes, tick->notes.bytes, tick->notes.length, "texts") ||
        !lum_vector_append(&canvas->text, tick->text.bytes, tick->text.length, "texts"))
        return false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&canvas->notes, lum_overlay_item); i++) {
        lum_overlay_item *note = &LUM_ITEMS(&canvas->notes, lum_overlay_item)[i];
        note->order = (uint32_t)(i < first ? i + MAX_NOTES : i - first);
        note->text_offset += i < first ? 0 : text_offset;
    }
    return true;
}

lum_status lum_draw_list_hand_over(lum_draw_list *draw_list, lum_packet *packet)
{
    pthread_mutex_lock(&draw_list->lock);
    packet->made = draw_list->made;
    packet->screenshots = draw_list->screenshots;
    packet->canvas = draw_list->of_frame;
    draw_list->made = draw_list->screenshots = (lum_vector){ 0 };
    draw_list->of_frame = (lum_canvas){ 0 };
    const bool whole = append_tick(&packet->canvas, &draw_list->of_tick);
    pthread_mutex_unlock(&draw_list->lock);
    return whole ? LUM_OK : lum_error_status();
}

void lum_draw_list_free(lum_draw_list *draw_list)
{
    lum_canvas_free(&draw_list->of_frame);
    lum_canvas_free(&draw_list->of_tick);
    lum_made_list_free(&draw_list->made);
    lum_screenshot_requests_free(&draw_list->screenshots);
    lum_vector_free(&draw_list->parameter_types);
}

static bool note_parameter_type(lum_vector *types, lum_made made)
{
    const lum_made_material *material = made.kind == LUM_MADE_MATERIAL ? made.value : NULL;
    const uint64_t type = material ? material->parameter_type : 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(types, uint64_t); i++)
        if (LUM_ITEMS(types, uint64_t)[i] == type)
            return true;
    return !type || lum_vector_append(types, &type, sizeof type, "a material");
}

lum_status lum_draw_list_copy_parameter_types(lum_draw_list *draw_list, lum_vector *types)
{
    const lum_vector *own = &draw_list->parameter_types;
    pthread_mutex_lock(&draw_list->lock);
    const bool is_whole = own->length == types->length || lum_vector_append(types, own->bytes + types->length,
                                                                            own->length - types->length, "a material");
    pthread_mutex_unlock(&draw_list->lock);
    return is_whole ? LUM_OK : lum_error_status();
}

lum_status lum_draw_list_add_screenshot(lum_draw_list *draw_list, const char *path, uint32_t flags)
{
    lum_screenshot_request request = { .flags = flags };
    if (path && !(request.path = lum_copy_string(path, "a screenshot")))
        return lum_error_status();
    pthread_mutex_lock(&draw_list->lock);
    request.serial = atomic_load(&draw_list->screenshot_count) + 1;
    const bool kept = lum_vector_append(&draw_list->screenshots, &request, sizeof request, "a screenshot");
    atomic_fetch_add(&draw_list->screenshot_count, kept);
    pthread_mutex_unlock(&draw_list->lock);
    if (!kept)
        free(request.path);
    return kept ? LUM_OK : lum_error_status();
}

lum_status lum_draw_list_add_made(lum_draw_list *draw_list, lum_made made)
{
    const bool wanted = atomic_load(&draw_list->is_wanted);
    pthread_mutex_lock(&draw_list->lock);
    const bool kept = wanted && note_parameter_type(&draw_list->parameter_types, made) &&
                      lum_vector_append(&draw_list->made, &made, sizeof made, "a resource");
    pthread_mutex_unlock(&draw_list->lock);
    if (!kept)
        free(made.value);
    return kept || !wanted ? LUM_OK : lum_error_status();
}

size_t lum_draw_list_count_made(lum_draw_list *draw_list)
{
    pthread_mutex_lock(&draw_list->lock);
    const size_t count = LUM_ITEM_COUNT(&draw_list->made, lum_made);
    pthread_mutex_unlock(&draw_list->lock);
    return count;
}

void lum_draw_list_retract_made(lum_draw_list *draw_list, size_t count)
{
    pthread_mutex_lock(&draw_list->lock);
    for (; LUM_ITEM_COUNT(&draw_list->made, lum_made) > count; draw_list->made.length -= sizeof(lum_made))
        free(LUM_ITEMS(&draw_list->made, lum_made)[LUM_ITEM_COUNT(&draw_list->made, lum_made) - 1].value);
    pthread_mutex_unlock(&draw_list->lock);
}

static lum_canvas *lock_canvas(lum_draw_list *draw_list)
{
    pthread_mutex_lock(&draw_list->lock);
    return draw_list->in_tick ? &draw_list->of_tick : &draw_list->of_frame;
}

/* A failure would show a tick whether there is a picture, so what is too much is only left out. */
static void leave_out(lum_draw_list *draw_list, const char *things)
{
    if (lum_throttle_admit(&draw_list->complaints, &(uint64_t){ 0 }))
        LUM_LOG_WARNING("render", "a frame has more %s than there is room for, and the rest are not drawn", things);
}

lum_status lum_draw_line(lum_engine *engine, lum_vec3 from, lum_vec3 to, lum_color color)
{
    lum_draw_list *draw_list = lum_engine_draw_list(engine, __func__);
    if (!draw_list || !atomic_load(&draw_list->is_wanted))
        return draw_list ? LUM_OK : lum_error_status();
    color = lum_color_or_default(color, LUM_RGB(0xffffff));
    const lum_gpu_vertex ends[] = { { from, lum_color_pack(&color) }, { to, lum_color_pack(&color) } };
    lum_canvas *canvas = lock_canvas(draw_list);
    const bool kept =
        canvas->lines.length < MAX_LINES * sizeof ends && lum_vector_append(&canvas->lines, ends, sizeof ends, "lines");
    pthread_mutex_unlock(&draw_list->lock);
    if (!kept)
        leave_out(draw_list, "lines");
    return LUM_OK;
}

static bool is_design_side(float points)
{
    return points == 0 || (points >= 16 && points <= 65536);
}

static lum_status add_note(lum_engine *engine, lum_overlay_item note, const char *text, const char *function)
{
    lum_draw_list *draw_list = lum_engine_draw_list(engine, function);
    if (!draw_list)
        return lum_error_status();
    if ((unsigned)note.space > LUM_IN_3D)
        return lum_fail(LUM_ERROR_INVALID, "%s: .space is %d, which is no lum_draw_space", function, note.space);
    if (!is_design_side(note.design_size.x) || !is_design_side(note.design_size.y))
        return lum_fail(LUM_ERROR_INVALID, "%s: each side of .design_size is 0, or from 16 to 65536", function);
    if (!atomic_load(&draw_list->is_wanted) || (text && !*text) || note.sprite.flags & LUM_DRAW_HIDDEN)
        return LUM_OK;

    lum_sprites_resolve(&note.sprite, 1);
    note.text_length = text ? (uint32_t)strnlen(text, MAX_TEXT + 1) : 0;
    lum_canvas *canvas = lock_canvas(draw_list);
    note.text_offset = (uint32_t)canvas->text.length;
    const bool kept = LUM_ITEM_COUNT(&canvas->notes, lum_overlay_item) < MAX_NOTES &&
                      note.text_offset + note.text_length <= MAX_TEXT &&
                      lum_vector_append(&canvas->text, text, note.text_length, "texts") &&
                      lum_vector_append(&canvas->notes, &note, sizeof note, "texts");
    pthread_mutex_unlock(&draw_list->lock);
    if (!kept)
        leave_out(draw_list, "texts and pictures");
    return LUM_OK;
}

lum_status lum_draw_text(lum_engine *engine, const lum_text_desc *desc, const char *format, ...)
{
    LUM_REQUIRE_ARGUMENT(format, LUM_ERROR_INVALID);
    lum_text_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || lum_zeros_check(own.zeros, __func__) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (!(own.font_size >= 0 && own.font_size <= largest_font))
        return lum_fail(LUM_ERROR_INVALID, "%s needs a .font_size of at most %g", __func__, largest_font);
    const lum_overlay_item note = { .sprite = { .image = own.font,
                                                .tint = own.color,
                                                .layer = own.layer,
                                                .flags = own.zeros ? LUM_DRAW_LITERAL : 0 },
                                    .position = own.position,
                                    .anchor = own.anchor,
                                    .design_size = own.design_size,
                                    .space = own.space,
                                    .font_size = lum_positive_or(own.font_size, 16),
                                    .wrap_width = lum_positive_or(own.wrap_width, INFINITY) };
    const lum_draw_list *draw_list = lum_engine_draw_list(engine, __func__);
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (draw_list && atomic_load(&draw_list->is_wanted) && vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    const lum_status status = add_note(engine, note, text ? text : "", __func__);
    free(text);
    return status;
}

lum_status lum_draw_picture(lum_engine *engine, const lum_picture_desc *desc)
{
    lum_picture_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return LUM_ERROR_INVALID;
    const lum_overlay_item note = { own.sprite, own.position, own.anchor, own.design_size, .space = own.space };
    return add_note(engine, note, NULL, __func__);
}
