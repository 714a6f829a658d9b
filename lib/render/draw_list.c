/* Collects the texts, pictures and lines of <lumina/draw.h>. */
#include "render/draw_list.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/text.h"
#include "scene/defaults.h"
#include "text/text_desc.h"

#include <lumina/log.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LINES = 1 << 20,
    MAX_NOTES = 1 << 16,
    MAX_SPANS = 1 << 18,
    MAX_TEXT = 1 << 20, /* bytes */
};

void lum_draw_list_set_in_tick(lum_draw_list *draw_list, bool in_tick)
{
    if (!atomic_load(&draw_list->is_wanted))
        return;
    pthread_mutex_lock(&draw_list->lock);
    draw_list->in_tick = in_tick;
    lum_canvas *tick = &draw_list->of_tick;
    if (in_tick)
        tick->lines.length = tick->notes.length = tick->spans.length = tick->text.length = 0;
    pthread_mutex_unlock(&draw_list->lock);
}

/* The tick's notes come first in the order, as they did in time. */
static bool append_tick(lum_canvas *canvas, const lum_canvas *tick)
{
    const size_t first = LUM_ITEM_COUNT(&canvas->notes, lum_overlay_item);
    const uint32_t text_offset = (uint32_t)canvas->text.length;
    const uint32_t first_span = (uint32_t)LUM_ITEM_COUNT(&canvas->spans, lum_overlay_span);
    if (!lum_vector_append(&canvas->lines, tick->lines.bytes, tick->lines.length, "lines") ||
        !lum_vector_append(&canvas->notes, tick->notes.bytes, tick->notes.length, "texts") ||
        !lum_vector_append(&canvas->spans, tick->spans.bytes, tick->spans.length, "texts") ||
        !lum_vector_append(&canvas->text, tick->text.bytes, tick->text.length, "texts"))
        return false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&canvas->notes, lum_overlay_item); i++) {
        lum_overlay_item *note = &LUM_ITEMS(&canvas->notes, lum_overlay_item)[i];
        note->order = (uint32_t)(i < first ? i + MAX_NOTES : i - first);
        note->text.offset += i < first ? 0 : text_offset;
        note->text.first_span += i < first ? 0 : first_span;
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

/* Returns NULL after lum_fail. */
static lum_draw_list *check_note(lum_engine *engine, const lum_overlay_item *note, const char *function)
{
    lum_draw_list *draw_list = lum_engine_draw_list(engine, function);
    const lum_box *clip = &note->clip;
    if (!draw_list)
        return NULL;
    if ((unsigned)note->space > LUM_IN_3D)
        lum_fail(LUM_ERROR_INVALID, "%s: .space is %d, which is no lum_draw_space", function, note->space);
    else if (!is_design_side(note->design_size.x) || !is_design_side(note->design_size.y))
        lum_fail(LUM_ERROR_INVALID, "%s: each side of .design_size is 0, or from 16 to 65536", function);
    else if (isunordered(clip->min.x, clip->min.y) || isunordered(clip->max.x, clip->max.y))
        lum_fail(LUM_ERROR_INVALID, "%s: a side of .clip is NaN", function);
    else
        return draw_list;
    return NULL;
}

static uint32_t pack_color(const lum_text_desc *desc, lum_color color, lum_color otherwise)
{
    color = desc->zeros ? color : lum_color_or_default(color, otherwise);
    return lum_color_pack(&color);
}

static bool append_text(lum_canvas *canvas, lum_overlay_text *own, const lum_text_desc *desc, const char *text)
{
    own->offset = (uint32_t)canvas->text.length;
    own->first_span = (uint32_t)LUM_ITEM_COUNT(&canvas->spans, lum_overlay_span);
    if (own->offset + own->length > MAX_TEXT || own->first_span + own->span_count > MAX_SPANS)
        return false;
    for (const lum_text_span *given = desc->spans; given && given < desc->spans + own->span_count; given++) {
        const lum_overlay_span span = { (uint32_t)LUM_MIN(given->start, own->length),
                                        (uint32_t)LUM_MIN(given->end, own->length),
                                        pack_color(desc, given->color, LUM_RGB(0xffffff)) };
        if (!lum_vector_append(&canvas->spans, &span, sizeof span, "texts"))
            return false;
    }
    return lum_vector_append(&canvas->text, text, own->length, "texts");
}

/* A picture has no `desc` and no `text`. */
static void add_note(lum_draw_list *draw_list, lum_overlay_item *note, const lum_text_desc *desc, const char *text)
{
    lum_canvas *canvas = lock_canvas(draw_list);
    const bool kept = LUM_ITEM_COUNT(&canvas->notes, lum_overlay_item) < MAX_NOTES &&
                      (!desc || append_text(canvas, &note->text, desc, text)) &&
                      lum_vector_append(&canvas->notes, note, sizeof *note, "texts");
    pthread_mutex_unlock(&draw_list->lock);
    if (!kept)
        leave_out(draw_list, "texts and pictures");
}

static void add_text(lum_draw_list *draw_list, lum_overlay_item *note, const lum_text_desc *desc, const char *text)
{
    size_t length = strlen(text);
    if (length > LUM_MAX_TEXT_LENGTH) {
        if (lum_throttle_admit(&draw_list->complaints, &(uint64_t){ 0 }))
            LUM_LOG_WARNING("render", "a text has %zu bytes, and only the first %d are drawn", length,
                            LUM_MAX_TEXT_LENGTH);
        length = lum_utf8_trim(text, LUM_MAX_TEXT_LENGTH);
    }
    lum_sprites_resolve(&note->sprite, 1);
    note->text = (lum_overlay_text){
        .length = (uint32_t)length,
        .span_count = (uint32_t)desc->span_count,
        .format = lum_text_format_of(desc),
        .outline_width = desc->outline_width,
        .outline_tint = pack_color(desc, desc->outline_color, (lum_color){ 0, 0, 0, note->sprite.tint.a }),
    };
    if (length)
        add_note(draw_list, note, desc, text);
}

lum_status lum_draw_text(lum_engine *engine, const lum_text_desc *desc, const char *format, ...)
{
    LUM_REQUIRE_ARGUMENT(format, LUM_ERROR_INVALID);
    lum_text_desc own;
    if (lum_text_desc_read(&own, desc, __func__) != LUM_OK)
        return LUM_ERROR_INVALID;
    lum_overlay_item note = { .sprite = { .image = own.font,
                                          .tint = own.color,
                                          .layer = own.layer,
                                          .flags = own.zeros ? LUM_DRAW_LITERAL : 0 },
                              .position = own.position,
                              .anchor = own.anchor,
                              .design_size = own.design_size,
                              .space = own.space,
                              .clip = own.clip };
    lum_draw_list *draw_list = check_note(engine, &note, __func__);
    if (!draw_list || !atomic_load(&draw_list->is_wanted))
        return draw_list ? LUM_OK : lum_error_status();
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) >= 0) {
        add_text(draw_list, &note, &own, text);
        free(text);
    }
    va_end(arguments);
    return LUM_OK;
}

lum_status lum_draw_picture(lum_engine *engine, const lum_picture_desc *desc)
{
    lum_picture_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return LUM_ERROR_INVALID;
    const lum_edges *border = &own.border;
    if (!(border->left >= 0 && border->top >= 0 && border->right >= 0 && border->bottom >= 0 && own.border_scale >= 0))
        return lum_fail(LUM_ERROR_INVALID, "%s: .border_scale and each side of .border must be 0 or more", __func__);
    lum_overlay_item note = { .sprite = own.sprite,
                              .position = own.position,
                              .anchor = own.anchor,
                              .design_size = own.design_size,
                              .space = own.space,
                              .clip = own.clip,
                              .border = own.border,
                              .border_scale = lum_positive_or(own.border_scale, 1) };
    lum_draw_list *draw_list = check_note(engine, &note, __func__);
    if (!draw_list)
        return lum_error_status();
    lum_sprites_resolve(&note.sprite, 1);
    if (atomic_load(&draw_list->is_wanted) && !(note.sprite.flags & LUM_DRAW_HIDDEN))
        add_note(draw_list, &note, NULL, NULL);
    return LUM_OK;
}
