/* Builds the tree of a frame's widgets, and gives each an id that lasts. */
#include "gui/tree.h"

#include "base/hash.h"

#include <string.h>

static const char what[] = "the game's UI";

void *lum_gui_tree_copy(lum_gui_tree *tree, const void *bytes, size_t size)
{
    void *copy = lum_arenas_allocate(&tree->memory, size, what);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static const char *copy_string(lum_gui_tree *tree, const char *text)
{
    return text && *text ? lum_gui_tree_copy(tree, text, strlen(text) + 1) : "";
}

static lum_gui_node *append(lum_gui_tree *tree, lum_gui_node *parent, const lum_gui_node *given)
{
    lum_gui_node *node = lum_gui_tree_copy(tree, given, sizeof *given);
    if (!node)
        return NULL;
    node->parent = parent;
    node->previous = parent->last;
    node->is_disabled |= parent->is_disabled;
    *(parent->last ? &parent->last->next : &parent->first) = node;
    return parent->last = node;
}

/* Widgets that are alike in one scope are told apart by their order. */
static uint64_t choose_id(const lum_gui_tree *tree, uint64_t scope, lum_gui_kind kind, const char *name)
{
    uint64_t id = lum_hash_step(lum_hash_step(scope, kind), lum_hash_string(name)) | 1;
    for (lum_gui_node *twin; (twin = lum_gui_tree_find(tree, id));)
        id = lum_hash_step(id, ++twin->duplicates) | 1;
    return id;
}

lum_gui_node *lum_gui_add_widget(lum_gui_tree *tree, lum_gui_node *parent, lum_gui_kind kind,
                                 const lum_widget_desc *desc, const lum_gui_style *style)
{
    lum_widget_desc *own = lum_gui_tree_copy(tree, desc, sizeof *desc);
    if (!own || !(own->label = copy_string(tree, desc->label)) ||
        !(own->name = desc->name ? copy_string(tree, desc->name) : own->label))
        return NULL;
    const uint64_t id = choose_id(tree, parent->scope, kind, own->name);
    lum_gui_node *node = append(tree, parent,
                                &(lum_gui_node){ .kind = kind,
                                                 .id = id,
                                                 .scope = *own->name ? id : parent->scope,
                                                 .style = style,
                                                 .desc = own,
                                                 .is_disabled = desc->flags & LUM_WIDGET_DISABLED,
                                                 .fixed = { desc->width, desc->height },
                                                 .grow = desc->grow,
                                                 .align = desc->align ? desc->align : parent->align });
    if (!node || !lum_id_map_add(&tree->by_id, id, node, what))
        return NULL;
    if (lum_gui_is_interactive(node) && !node->is_disabled)
        for (lum_gui_node *holder = node; holder && !holder->has_input; holder = holder->parent)
            holder->has_input = true;
    return node;
}

lum_gui_node *lum_gui_add_part(lum_gui_tree *tree, lum_gui_node *widget, lum_gui_kind kind, const char *text)
{
    const lum_gui_node part = { .kind = kind,
                                .style = widget->style,
                                .desc = widget->desc,
                                .text = text == widget->desc->label ? text : copy_string(tree, text),
                                .align = widget->align };
    return part.text ? append(tree, widget, &part) : NULL;
}

void lum_gui_tree_clear(lum_gui_tree *tree)
{
    lum_arenas_recycle(&tree->memory);
    lum_id_map_free(&tree->by_id, NULL);
    tree->root = (lum_gui_node){ .kind = LUM_GUI_COLUMN };
    tree->is_laid_out = false;
}

void lum_gui_tree_free(lum_gui_tree *tree)
{
    lum_arenas_free(&tree->memory);
    lum_id_map_free(&tree->by_id, NULL);
}

lum_gui_node *lum_gui_tree_find(const lum_gui_tree *tree, uint64_t id)
{
    return lum_id_map_find(&tree->by_id, id);
}

lum_gui_node *lum_gui_enclosing(lum_gui_node *node, lum_gui_kind kind)
{
    for (; node && node->parent; node = node->parent)
        if (node->kind == kind)
            return node;
    return NULL;
}

lum_gui_node *lum_gui_following(const lum_gui_node *node, const lum_gui_node *top)
{
    if (node->first)
        return node->first;
    while (node != top && !node->next)
        node = node->parent;
    return node == top ? NULL : node->next;
}
