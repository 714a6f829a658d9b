/* Lays out rows and columns, much as CSS's flexbox does.
 *
 * Each axis takes two passes. `measure` goes up the tree, and finds the size that each node would like and the least
 * that it can do with. `distribute` goes down, and shares a container's size among its children: room to spare by
 * their `grow`, and a shortfall by how much each can give. Widths come first, since the height of a text follows from
 * how it wraps. Only text can be narrower than it would like, and only a list lower. */
#include "gui/layout.h"

#include "world/defaults.h"

/* In font sizes. */
static const float narrowest_text = 5, lowest_list = 3, track_width = 9, entry_width = 12, scroll_bar_width = 0.75f;

float lum_gui_font_size(const lum_gui_node *node)
{
    return lum_or_default(node->desc->font_size, node->style->font_size);
}

lum_text_desc lum_gui_text_desc(const lum_gui_node *part)
{
    const bool wraps = part->kind == LUM_GUI_TEXT && part->size[LUM_GUI_X] > 0 &&
                       part->size[LUM_GUI_X] < part->natural[LUM_GUI_X] - 0.01f;
    return (lum_text_desc){ .size = sizeof(lum_text_desc),
                            .font_size = lum_gui_font_size(part),
                            .wrap_width = wraps ? part->size[LUM_GUI_X] : 0,
                            .font = part->style->font,
                            .align = part->align };
}

static float padding_of(const lum_gui_node *node, lum_gui_axis axis)
{
    if (node->kind == LUM_GUI_PANEL)
        return node->desc->flags & LUM_WIDGET_BARE ? 0 : node->style->padding;
    return lum_gui_is_interactive(node) ? node->style->padding * (axis == LUM_GUI_X ? 2.0f / 3 : 1.0f / 3) : 0;
}

/* All of a container's size that its children cannot have. */
static float margin_of(const lum_gui_node *node, lum_gui_axis axis)
{
    const bool has_bar = node->kind == LUM_GUI_LIST && axis == LUM_GUI_X;
    return 2 * padding_of(node, axis) + (has_bar ? scroll_bar_width * node->style->font_size : 0);
}

/* An empty text is as high as any line. */
static void measure_text(lum_gui *gui, lum_gui_node *part)
{
    const lum_text_desc desc = lum_gui_text_desc(part);
    if (lum_text_measure(gui->engine, &desc, part->kind == LUM_GUI_TEXT && *part->text ? part->text : " ",
                         &part->text_size) != LUM_OK) {
        part->text_size = (lum_vec2){ desc.font_size, desc.font_size };
        lum_gui_complain(gui);
    }
}

/* A picture has its sprite's size, or its region's, or is as high as the text. */
static float measure_picture(const lum_gui_node *part, lum_gui_axis axis)
{
    const lum_sprite *sprite = &part->desc->picture;
    const float given = axis == LUM_GUI_X ? sprite->size.x : sprite->size.y;
    const float region = axis == LUM_GUI_X ? sprite->region.width : sprite->region.height;
    return given > 0 ? given : lum_or_default(region, lum_gui_font_size(part));
}

static void measure_part(lum_gui *gui, lum_gui_node *part, lum_gui_axis axis)
{
    const float em = lum_gui_font_size(part);
    float natural = em;
    if (part->kind == LUM_GUI_PICTURE) {
        natural = measure_picture(part, axis);
    } else if (part->kind == LUM_GUI_TRACK && axis == LUM_GUI_X) {
        natural = track_width * em;
    } else if (part->kind == LUM_GUI_ENTRY && axis == LUM_GUI_X) {
        natural = entry_width * em;
    } else if (part->kind == LUM_GUI_TEXT || part->kind == LUM_GUI_ENTRY) {
        if (axis == LUM_GUI_X || part->kind == LUM_GUI_ENTRY || lum_gui_text_desc(part).wrap_width > 0)
            measure_text(gui, part);
        natural = axis == LUM_GUI_X ? part->text_size.x : part->text_size.y;
    }
    const bool shrinks = axis == LUM_GUI_X && part->kind != LUM_GUI_PICTURE;
    part->natural[axis] = natural;
    part->least[axis] = shrinks ? fminf(natural, narrowest_text * em) : natural;
}

static void measure(lum_gui *gui, lum_gui_node *node, lum_gui_axis axis)
{
    if (node->kind >= LUM_GUI_TEXT) {
        measure_part(gui, node, axis);
        return;
    }
    const bool is_along = lum_gui_direction(node) == axis;
    float natural = 0, least = 0;
    for (lum_gui_node *child = node->first; child; child = child->next) {
        measure(gui, child, axis);
        const float gap = child->previous ? node->style->gap : 0;
        natural = is_along ? natural + gap + child->natural[axis] : fmaxf(natural, child->natural[axis]);
        least = is_along ? least + gap + child->least[axis] : fmaxf(least, child->least[axis]);
    }
    if (node->kind == LUM_GUI_LIST && is_along)
        least = fminf(natural, lowest_list * node->style->font_size);
    node->content = natural;
    node->natural[axis] = lum_or_default(node->fixed[axis], natural + margin_of(node, axis));
    node->least[axis] = lum_or_default(node->fixed[axis], least + margin_of(node, axis));
    if (node->kind == LUM_GUI_LIST && is_along)
        node->least[axis] = fminf(node->least[axis], lowest_list * node->style->font_size);
}

/* A part keeps its height in a row, as does a label, so that it is centred there. */
static bool stretches(const lum_gui_node *child, lum_gui_axis axis)
{
    return child->fixed[axis] == 0 && (axis == LUM_GUI_X || child->kind < LUM_GUI_TEXT);
}

static void distribute(lum_gui_node *node, lum_gui_axis axis)
{
    const float room = fmaxf(node->size[axis] - margin_of(node, axis), 0);
    const bool is_along = lum_gui_direction(node) == axis;
    float spare = room, growth = 0, slack = 0;
    for (const lum_gui_node *child = node->first; child; child = child->next) {
        spare -= child->natural[axis] + (child->previous ? node->style->gap : 0);
        growth += child->grow;
        slack += child->natural[axis] - child->least[axis];
    }
    for (lum_gui_node *child = node->first; child; child = child->next) {
        float *size = &child->size[axis];
        *size = child->natural[axis];
        if (!is_along)
            *size = stretches(child, axis) ? room : *size;
        else if (spare > 0 && growth > 0)
            *size += spare * child->grow / growth;
        else if (spare < 0 && slack > 0 && node->kind != LUM_GUI_LIST)
            *size -= (*size - child->least[axis]) * fminf(-spare / slack, 1);
        distribute(child, axis);
    }
}

static void place(lum_gui_node *node)
{
    const float width = node->size[LUM_GUI_X] - margin_of(node, LUM_GUI_X);
    const float height = node->size[LUM_GUI_Y] - margin_of(node, LUM_GUI_Y);
    const bool is_row = lum_gui_direction(node) == LUM_GUI_X;
    float x = node->at[LUM_GUI_X] + padding_of(node, LUM_GUI_X), y = node->at[LUM_GUI_Y] + padding_of(node, LUM_GUI_Y);
    if (is_row) {
        float spare = width;
        for (const lum_gui_node *child = node->first; child; child = child->next)
            spare -= child->size[LUM_GUI_X] + (child->previous ? node->style->gap : 0);
        x += lum_gui_aligned(node->align, fmaxf(spare, 0));
    } else if (node->kind == LUM_GUI_LIST) {
        node->scroll = lum_clamp(node->scroll, 0, fmaxf(node->content - height, 0));
        y -= node->scroll;
    }
    for (lum_gui_node *child = node->first; child; child = child->next) {
        child->at[LUM_GUI_X] = x + (is_row ? 0 : lum_gui_aligned(node->align, width - child->size[LUM_GUI_X]));
        child->at[LUM_GUI_Y] = y + (is_row ? (height - child->size[LUM_GUI_Y]) / 2 : 0);
        place(child);
        *(is_row ? &x : &y) += child->size[lum_gui_direction(node)] + node->style->gap;
    }
}

static lum_vec2 window_size(const lum_gui *gui)
{
    const lum_window_state *window = &gui->render->window.state;
    const float scale = lum_positive_or(window->scale, 1);
    return (lum_vec2){ (float)LUM_MAX(window->width, 1) / scale, (float)LUM_MAX(window->height, 1) / scale };
}

float lum_gui_scale(const lum_gui *gui, lum_gui_node *node)
{
    const lum_vec2 window = window_size(gui), design = lum_gui_enclosing(node, LUM_GUI_PANEL)->style->design_size;
    return fminf(design.x > 0 ? window.x / design.x : INFINITY, design.y > 0 ? window.y / design.y : INFINITY);
}

static void lay_out_panel(lum_gui *gui, lum_gui_node *panel)
{
    const lum_widget_desc *desc = panel->desc;
    const float scale = lum_gui_scale(gui, panel);
    const float window[] = { window_size(gui).x / scale, window_size(gui).y / scale };
    const float anchor[] = { desc->anchor.x, desc->anchor.y }, position[] = { desc->position.x, desc->position.y };
    for (lum_gui_axis axis = LUM_GUI_X; axis <= LUM_GUI_Y; axis++) {
        measure(gui, panel, axis);
        const float inset = fabsf(position[axis]) * (anchor[axis] > 0 && anchor[axis] < 1 ? 2 : 1);
        const float wanted = axis == LUM_GUI_X && panel->grow > 0 ? INFINITY : panel->natural[axis];
        panel->size[axis] = fmaxf(fminf(wanted, window[axis] - inset), panel->least[axis]);
        panel->at[axis] = (window[axis] - panel->size[axis]) * anchor[axis] + position[axis];
        distribute(panel, axis);
    }
    place(panel);
}

void lum_gui_lay_out(lum_gui *gui)
{
    if (gui->shown->is_laid_out)
        return;
    gui->shown->is_laid_out = true;
    for (lum_gui_node *panel = gui->shown->root.first; panel; panel = panel->next)
        lay_out_panel(gui, panel);
}

bool lum_gui_scroll_to(lum_gui_node *list, float scroll)
{
    const float before = list->scroll;
    list->scroll = scroll;
    place(list);
    return list->scroll != before;
}

lum_box lum_gui_scroll_bar(const lum_gui_node *list)
{
    lum_box bar = lum_gui_box(list);
    bar.min.x = bar.max.x - scroll_bar_width * list->style->font_size;
    return bar;
}

lum_box lum_gui_scroll_thumb(const lum_gui_node *list)
{
    const float height = list->size[LUM_GUI_Y], hidden = list->content - height;
    lum_box thumb = lum_gui_scroll_bar(list);
    if (hidden > 0) {
        const float length = fminf(fmaxf(height * height / list->content, list->style->font_size), height);
        thumb.min.y += (height - length) * list->scroll / hidden;
        thumb.max.y = thumb.min.y + length;
    }
    return thumb;
}
