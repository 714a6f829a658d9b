/* Turns widgets into the pictures and texts of <lumina/draw.h>. Edges fall on whole pixels, so that they are sharp. */
#include "gui/draw.h"

#include "gui/layout.h"
#include "gui/pointer.h"
#include "scene/defaults.h"
#include "text/measure.h"
#include "world/defaults.h"

enum {
    LAYER = 1000
};

static const float disabled_alpha = 0.4f, hovered_light = 0.06f, pressed_shade = 0.7f;
static const double blink_period = 1;
static const lum_color well = { 0, 0, 0, 0.55f }; /* behind a check mark, a track, an entry and a scroll bar */

typedef struct canvas {
    lum_gui *gui;
    const lum_gui_node *hovered;
    lum_vec2 design_size;
    float pixels; /* for a point */
    lum_box clip;
    float alpha;
} canvas;

static lum_box intersection(lum_box a, lum_box b)
{
    return (lum_box){ { fmaxf(a.min.x, b.min.x), fmaxf(a.min.y, b.min.y) },
                      { fminf(a.max.x, b.max.x), fminf(a.max.y, b.max.y) } };
}

static bool is_empty(lum_box box)
{
    return !(box.min.x < box.max.x && box.min.y < box.max.y);
}

static lum_box inset(lum_box box, float x, float y)
{
    return (lum_box){ { box.min.x + x, box.min.y + y }, { box.max.x - x, box.max.y - y } };
}

static lum_color faded(lum_color color, float alpha)
{
    color.a *= alpha;
    return color;
}

static float snapped(const canvas *to, float points)
{
    return roundf(points * to->pixels) / to->pixels;
}

/* At least a pixel. */
static float line_width(const canvas *to, const lum_gui_node *node)
{
    return fmaxf(snapped(to, node->style->font_size / 12), 1 / to->pixels);
}

static void draw_sprite(const canvas *to, lum_box box, lum_sprite sprite, lum_edges border, float border_scale)
{
    box = (lum_box){ { snapped(to, box.min.x), snapped(to, box.min.y) },
                     { snapped(to, box.max.x), snapped(to, box.max.y) } };
    sprite.size = (lum_vec2){ box.max.x - box.min.x, box.max.y - box.min.y };
    sprite.tint = faded(sprite.tint, to->alpha);
    sprite.layer = LAYER;
    if (!is_empty(box) && sprite.tint.a > 0 &&
        lum_draw_picture(to->gui->engine, LUM_PICTURE(.sprite = sprite, .position = { box.min.x, box.min.y, 0 },
                                                      .design_size = to->design_size, .clip = to->clip,
                                                      .border = border, .border_scale = border_scale)) != LUM_OK)
        lum_gui_complain(to->gui);
}

static void fill(const canvas *to, lum_box box, lum_color color)
{
    draw_sprite(to, box, (lum_sprite){ .tint = color }, (lum_edges){ 0 }, 0);
}

static void draw_skin(const canvas *to, const lum_gui_node *node, lum_skin skin)
{
    const lum_sprite sprite = { skin.image, skin.texture, skin.color, skin.region, .flags = skin.flags };
    draw_sprite(to, lum_gui_box(node), sprite, skin.border, node->style->border_scale);
}

static void draw_outline(const canvas *to, lum_box box, float width, lum_color color)
{
    const lum_box inner = inset(box, width, width);
    fill(to, (lum_box){ box.min, { box.max.x, inner.min.y } }, color);
    fill(to, (lum_box){ { box.min.x, inner.max.y }, box.max }, color);
    fill(to, (lum_box){ { box.min.x, inner.min.y }, { inner.min.x, inner.max.y } }, color);
    fill(to, (lum_box){ { inner.max.x, inner.min.y }, { box.max.x, inner.max.y } }, color);
}

static void draw_widget_background(const canvas *to, const lum_gui_node *node)
{
    const lum_gui_style *style = node->style;
    const lum_gui *gui = to->gui;
    const bool is_hovered = node == to->hovered && !node->is_disabled;
    const bool is_pressed = node->id == gui->capturing || (is_hovered && node->id == gui->grab);
    const bool is_lit = is_hovered || node->id == gui->focus;
    const lum_color plain = style->widget.color;
    lum_skin skin = style->widget;
    if (is_pressed) {
        skin.color = (lum_color){ plain.r * pressed_shade, plain.g * pressed_shade, plain.b * pressed_shade, plain.a };
        draw_skin(to, node, style->pressed.color.a > 0 ? style->pressed : skin);
    } else if (is_lit && style->hovered.color.a > 0) {
        draw_skin(to, node, style->hovered);
    } else {
        if (!(node->desc->flags & LUM_WIDGET_BARE))
            draw_skin(to, node, skin);
        skin.color = (lum_color){ 1, 1, 1, is_lit ? hovered_light : 0 };
        skin.flags |= LUM_DRAW_ADDITIVE;
        draw_skin(to, node, skin);
    }
}

static lum_color text_color(const lum_gui_node *part)
{
    return lum_color_or_default(part->desc->color, part->style->text);
}

static void draw_text(const canvas *to, const lum_gui_node *part, lum_text_desc desc, float x)
{
    desc.position = (lum_vec3){ x, part->at[LUM_GUI_Y], 0 };
    desc.layer = LAYER;
    desc.color = faded(text_color(part), to->alpha);
    desc.design_size = to->design_size;
    desc.clip = to->clip;
    if (lum_draw_text(to->gui->engine, &desc, "%s", part->text) != LUM_OK)
        lum_gui_complain(to->gui);
}

/* Its lines are aligned within its box. A shade more than that keeps rounding from wrapping a line that just fits. */
static void draw_label(const canvas *to, const lum_gui_node *part)
{
    lum_text_desc desc = lum_gui_text_desc(part);
    desc.wrap_width = lum_or_default(desc.wrap_width, part->size[LUM_GUI_X] + desc.font_size / 32);
    draw_text(to, part, desc, part->at[LUM_GUI_X]);
}

static void draw_picture(const canvas *to, const lum_gui_node *part)
{
    lum_sprite sprite = part->desc->picture;
    if (!(sprite.flags & LUM_DRAW_LITERAL))
        sprite.tint = lum_color_or_default(sprite.tint, LUM_RGB(0xffffff));
    draw_sprite(to, lum_gui_box(part), sprite, (lum_edges){ 0 }, 0);
}

static void draw_check_box(const canvas *to, const lum_gui_node *part)
{
    const lum_box box = lum_gui_box(part);
    const float margin = part->size[LUM_GUI_Y] / 5;
    fill(to, box, well);
    draw_outline(to, box, line_width(to, part), faded(text_color(part), 0.5f));
    fill(to, inset(box, margin, margin), faded(part->style->accent, part->value));
}

static void draw_track(const canvas *to, const lum_gui_node *part)
{
    const float knob_width = lum_gui_font_size(part) / 2;
    lum_box knob = lum_gui_box(part), track = inset(knob, 0, part->size[LUM_GUI_Y] / 3);
    knob.min.x += (part->size[LUM_GUI_X] - knob_width) * part->value;
    knob.max.x = knob.min.x + knob_width;
    fill(to, track, well);
    track.max.x = knob.min.x;
    fill(to, track, part->style->accent);
    fill(to, knob, text_color(part));
}

/* Scrolls the editor so that its caret shows, and draws that and the selection. */
static void draw_editor(const canvas *to, const lum_gui_node *part, const lum_text_desc *desc, lum_box room)
{
    lum_engine *engine = to->gui->engine;
    lum_gui_editor *editor = &to->gui->editor;
    const float width = room.max.x - room.min.x;
    lum_vector boxes = { 0 };
    lum_vec2 size;
    lum_box caret;
    if (lum_text_measure(engine, desc, part->text, &size) == LUM_OK &&
        lum_text_get_caret(engine, desc, part->text, editor->caret, &caret) == LUM_OK &&
        lum_text_get_selection(engine, desc, part->text, editor->anchor, editor->caret, &boxes) == LUM_OK) {
        editor->scroll = fminf(editor->scroll, fmaxf(size.x - width, 0));
        editor->scroll = lum_clamp(editor->scroll, caret.min.x - width, caret.min.x);
        const float left = room.min.x - editor->scroll, x = left + caret.min.x;
        for (size_t i = 0; i < LUM_ITEM_COUNT(&boxes, lum_box); i++) {
            const lum_box *box = &LUM_ITEMS(&boxes, lum_box)[i];
            fill(to, (lum_box){ { left + box->min.x, room.min.y }, { left + box->max.x, room.max.y } },
                 faded(part->style->accent, 0.4f));
        }
        if (fmod(to->gui->render->frame_time - editor->edited, blink_period) < blink_period / 2)
            fill(to, (lum_box){ { x, room.min.y }, { x + line_width(to, part), room.max.y } }, text_color(part));
    }
    lum_vector_free(&boxes);
}

static void draw_entry(canvas to, const lum_gui_node *part)
{
    const lum_box box = lum_gui_box(part), room = inset(box, lum_gui_entry_padding(part), 0);
    const lum_text_desc desc = lum_gui_text_desc(part);
    const bool is_edited = part->parent->id == to.gui->focus && part->parent->id == to.gui->editor.field;
    fill(&to, box, well);
    to.clip = intersection(to.clip, box);
    if (is_edited)
        draw_editor(&to, part, &desc, room);
    draw_text(&to, part, desc, room.min.x - (is_edited ? to.gui->editor.scroll : 0));
}

static void draw_scroll_bar(const canvas *to, const lum_gui_node *list)
{
    lum_box bar = lum_gui_scroll_bar(list), thumb = lum_gui_scroll_thumb(list);
    if (list->content <= list->size[LUM_GUI_Y] + 0.01f)
        return;
    bar.min.x = thumb.min.x = (bar.min.x + bar.max.x) / 2;
    fill(to, bar, well);
    fill(to, thumb, list->id == to->gui->focus ? list->style->accent : faded(list->style->text, 0.5f));
}

static void draw_own(const canvas *to, const lum_gui_node *node)
{
    switch (node->kind) {
    case LUM_GUI_PANEL:
        if (!(node->desc->flags & LUM_WIDGET_BARE))
            draw_skin(to, node, node->style->panel);
        break;
    case LUM_GUI_LIST:
        draw_scroll_bar(to, node);
        break;
    case LUM_GUI_TEXT:
        draw_label(to, node);
        break;
    case LUM_GUI_PICTURE:
        draw_picture(to, node);
        break;
    case LUM_GUI_CHECK_BOX:
        draw_check_box(to, node);
        break;
    case LUM_GUI_TRACK:
        draw_track(to, node);
        break;
    case LUM_GUI_ENTRY:
        draw_entry(*to, node);
        break;
    default:
        if (lum_gui_is_interactive(node))
            draw_widget_background(to, node);
    }
}

static void draw_node(canvas to, const lum_gui_node *node)
{
    const lum_box box = lum_gui_box(node);
    if (is_empty(intersection(box, to.clip)))
        return;
    to.alpha = node->is_disabled ? disabled_alpha : 1;
    draw_own(&to, node);
    if (node->kind == LUM_GUI_LIST)
        to.clip = intersection(to.clip, inset(box, -node->style->gap, 0));
    for (const lum_gui_node *child = node->first; child; child = child->next)
        draw_node(to, child);
    if (lum_gui_is_interactive(node) && node->id == to.gui->focus && node->style->hovered.color.a == 0)
        draw_outline(&to, box, line_width(&to, node), node->style->accent);
}

void lum_gui_draw(lum_gui *gui)
{
    const lum_window_state *window = &gui->render->window.state;
    const lum_gui_node *modal = lum_gui_modal_panel(gui), *hovered = lum_gui_pointed_at(gui);
    lum_gui_lay_out(gui);
    for (lum_gui_node *panel = gui->shown->root.first; panel; panel = panel->next) {
        const float pixels = lum_gui_scale(gui, panel) * lum_positive_or(window->scale, 1);
        const lum_box whole = { .max = { (float)window->width / pixels, (float)window->height / pixels } };
        const canvas to = { gui, hovered, panel->style->design_size, pixels, whole, 1 };
        if (panel == modal)
            fill(&to, whole, panel->style->backdrop);
        draw_node(to, panel);
    }
}
