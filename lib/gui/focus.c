/* Moves the focus. Arrows follow the tree and not the screen: down leads to the next child of the nearest column that
 * has one. So a list is walked to its end before it is left, wherever it has been scrolled to. */
#include "gui/focus.h"

#include "gui/layout.h"

lum_gui_node *lum_gui_focused(const lum_gui *gui)
{
    return lum_gui_tree_find(gui->shown, gui->focus);
}

/* So that a player who comes back from a submenu is where they were. */
static void remember(lum_gui *gui, uint64_t panel, uint64_t focus)
{
    size_t i = 0;
    while (i + 1 < LUM_GUI_REMEMBERED && gui->remembered[i].panel != panel)
        i++;
    memmove(&gui->remembered[1], &gui->remembered[0], i * sizeof *gui->remembered);
    gui->remembered[0].panel = panel;
    gui->remembered[0].focus = focus;
}

static lum_gui_node *recall(const lum_gui *gui, lum_gui_node *panel)
{
    for (size_t i = 0; i < LUM_GUI_REMEMBERED; i++) {
        lum_gui_node *node = lum_gui_tree_find(gui->shown, gui->remembered[i].focus);
        if (node && lum_gui_takes_focus(node) && lum_gui_enclosing(node, LUM_GUI_PANEL) == panel)
            return node;
    }
    return NULL;
}

void lum_gui_set_focus(lum_gui *gui, lum_gui_node *widget)
{
    const uint64_t id = widget ? widget->id : 0;
    if (id != gui->focus)
        gui->capturing = 0;
    gui->focus = id;
    if (widget)
        remember(gui, lum_gui_enclosing(widget, LUM_GUI_PANEL)->id, id);
}

static void reveal(lum_gui *gui, lum_gui_node *widget)
{
    for (lum_gui_node *list = widget; (list = lum_gui_enclosing(list->parent, LUM_GUI_LIST));) {
        lum_gui_lay_out(gui);
        const lum_box inner = lum_gui_box(widget), outer = lum_gui_box(list);
        lum_gui_scroll_to(list, list->scroll + fminf(fmaxf(inner.max.y - outer.max.y, 0), inner.min.y - outer.min.y));
    }
}

static void go_to(lum_gui *gui, lum_gui_node *widget)
{
    lum_gui_set_focus(gui, widget);
    if (widget)
        reveal(gui, widget);
}

static lum_gui_node *first_within(const lum_gui_node *top)
{
    lum_gui_node *node = top->first;
    while (node && !lum_gui_takes_focus(node))
        node = lum_gui_following(node, top);
    return node;
}

static lum_gui_node *find_claimant(const lum_gui_node *top, const lum_gui_tree *former)
{
    for (lum_gui_node *node = top->first; node; node = lum_gui_following(node, top))
        if (node->desc->flags & LUM_WIDGET_FOCUSED && lum_gui_takes_focus(node) && !lum_gui_tree_find(former, node->id))
            return node;
    return NULL;
}

/* What takes the place of a focused widget that has gone, such as the next row of a list. */
static lum_gui_node *find_successor(const lum_gui *gui, const lum_gui_tree *former, const lum_gui_node *panel)
{
    for (const lum_gui_node *old = lum_gui_tree_find(former, gui->focus); old;
         old = lum_gui_following(old, &former->root)) {
        lum_gui_node *node = lum_gui_tree_find(gui->shown, old->id);
        if (node && lum_gui_takes_focus(node) && lum_gui_enclosing(node, LUM_GUI_PANEL) == panel)
            return node;
    }
    return NULL;
}

void lum_gui_settle_focus(lum_gui *gui, const lum_gui_tree *former)
{
    lum_gui_node *modal = lum_gui_modal_panel(gui), *focused = lum_gui_focused(gui);
    if (!modal)
        memset(gui->remembered, 0, sizeof gui->remembered);
    if (focused && (!lum_gui_takes_focus(focused) || (modal && lum_gui_enclosing(focused, LUM_GUI_PANEL) != modal)))
        focused = NULL;

    lum_gui_node *chosen = modal && !focused ? recall(gui, modal) : NULL;
    chosen = chosen ? chosen : find_claimant(modal ? modal : &gui->shown->root, former);
    if (!chosen && !focused && modal && !(chosen = find_successor(gui, former, modal)))
        chosen = first_within(modal);
    if (chosen || !focused)
        go_to(gui, chosen);
}

static float distance_across(const lum_gui_node *a, const lum_gui_node *b, lum_gui_axis axis)
{
    const lum_gui_axis across = axis == LUM_GUI_X ? LUM_GUI_Y : LUM_GUI_X;
    const float middle = a->at[across] + a->size[across] / 2;
    const float beside = fmaxf(b->at[across] - middle, middle - b->at[across] - b->size[across]);
    return fmaxf(beside, 0);
}

/* The widget in `node` at which one arrives from `origin`, or NULL. */
static lum_gui_node *enter(lum_gui_node *node, const lum_gui_node *origin, lum_gui_axis axis, int way)
{
    if (lum_gui_takes_focus(node))
        return node;
    const bool is_along = lum_gui_direction(node) == axis, is_reversed = is_along && way < 0;
    lum_gui_node *best = NULL;
    for (lum_gui_node *child = is_reversed ? node->last : node->first; child && !(best && is_along);
         child = is_reversed ? child->previous : child->next) {
        lum_gui_node *found = enter(child, origin, axis, way);
        if (found && (!best || distance_across(origin, found, axis) < distance_across(origin, best, axis)))
            best = found;
    }
    return best;
}

/* Past the top or the bottom of the panel it wraps around. */
static lum_gui_node *neighbour_of(lum_gui_node *origin, lum_gui_axis axis, int way)
{
    lum_gui_node *node = origin;
    for (; node->kind != LUM_GUI_PANEL; node = node->parent) {
        for (lum_gui_node *sibling = node, *found;
             lum_gui_direction(node->parent) == axis && (sibling = way > 0 ? sibling->next : sibling->previous);)
            if ((found = enter(sibling, origin, axis, way)))
                return found;
    }
    return axis == LUM_GUI_Y ? enter(node, origin, axis, way) : origin;
}

void lum_gui_move_focus(lum_gui *gui, lum_gui_axis axis, int way)
{
    lum_gui_node *origin = lum_gui_focused(gui);
    if (!origin)
        return;
    lum_gui_lay_out(gui);
    if (origin->kind != LUM_GUI_LIST || axis != LUM_GUI_Y ||
        !lum_gui_scroll_to(origin, origin->scroll + (float)way * 2 * origin->style->font_size))
        go_to(gui, neighbour_of(origin, axis, way));
}

void lum_gui_tab_focus(lum_gui *gui, int way)
{
    lum_gui_node *origin = lum_gui_focused(gui), *before = NULL, *after = NULL, *last = NULL;
    if (!origin)
        return;
    const lum_gui_node *panel = lum_gui_enclosing(origin, LUM_GUI_PANEL);
    for (lum_gui_node *node = panel->first; node; node = lum_gui_following(node, panel)) {
        if (!lum_gui_takes_focus(node))
            continue;
        before = node == origin ? last : before;
        after = last == origin ? node : after;
        last = node;
    }
    go_to(gui, way > 0 ? (after ? after : first_within(panel)) : (before ? before : last));
}

void lum_gui_page_focus(lum_gui *gui, int way)
{
    lum_gui_node *origin = lum_gui_focused(gui), *list = lum_gui_enclosing(origin, LUM_GUI_LIST), *reached = origin;
    if (!list)
        return;
    lum_gui_lay_out(gui);
    const float page = list->size[LUM_GUI_Y];
    for (lum_gui_node *next; (next = neighbour_of(reached, LUM_GUI_Y, way)); reached = next) {
        const float gained = (float)way * (next->at[LUM_GUI_Y] - reached->at[LUM_GUI_Y]);
        if (gained <= 0 || lum_gui_enclosing(next, LUM_GUI_LIST) != list ||
            fabsf(next->at[LUM_GUI_Y] - origin->at[LUM_GUI_Y]) > page)
            break;
    }
    lum_gui_scroll_to(list, list->scroll + (float)way * page);
    go_to(gui, reached);
}
