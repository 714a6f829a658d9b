/* The widgets of one frame, as a tree. A button and its like are rows, whose children are the parts that are seen. */
#pragma once

#include "base/arena.h"
#include "base/id_map.h"

#include <lumina/gui.h>

enum {
    LUM_GUI_MAX_DEPTH = 32,
    LUM_GUI_MAX_WIDGETS = 1 << 16,
    LUM_GUI_MAX_TEXT = 1 << 14, /* bytes of a label or a text field */
};

typedef enum lum_gui_kind {
    LUM_GUI_PANEL,
    LUM_GUI_ROW,
    LUM_GUI_COLUMN,
    LUM_GUI_LIST,
    LUM_GUI_LABEL, /* or an image */

    /* These take input. */
    LUM_GUI_BUTTON,
    LUM_GUI_TOGGLE,
    LUM_GUI_SLIDER,
    LUM_GUI_FIELD,
    LUM_GUI_BINDING,

    /* The parts of a widget. */
    LUM_GUI_TEXT,
    LUM_GUI_PICTURE,
    LUM_GUI_CHECK_BOX,
    LUM_GUI_TRACK,
    LUM_GUI_ENTRY,
} lum_gui_kind;

typedef enum lum_gui_axis {
    LUM_GUI_X,
    LUM_GUI_Y,
} lum_gui_axis;

typedef struct lum_gui_node lum_gui_node;
struct lum_gui_node {
    lum_gui_kind kind;
    uint64_t id;    /* the same from frame to frame; zero for a part */
    uint64_t scope; /* from which its children's follow: the id of the nearest container that has a name */
    uint32_t duplicates;
    lum_gui_node *parent, *first, *last, *next, *previous;
    const lum_gui_style *style;
    const lum_widget_desc *desc; /* a part's is its widget's */
    const char *text;            /* of a text or an entry */
    float value;                 /* from 0 to 1, of a check box or a track */
    bool is_disabled, has_input; /* the second: it or a descendant takes input */

    /* What layout.c is given, by lum_gui_axis, and what it works out. */
    float fixed[2], grow;
    lum_text_align align;
    float natural[2], least[2], size[2], at[2];
    lum_vec2 text_size;
    float content, scroll; /* of a list: the height of its children, and how much of that is above its top */
};

/* All zeroes is empty. */
typedef struct lum_gui_tree {
    lum_arenas memory;
    lum_id_map by_id;
    lum_gui_node root; /* its children are the panels, from back to front */
    bool is_laid_out;
} lum_gui_tree;

/* These return NULL after lum_fail. The first copies the descriptor, and gives the widget an id. */
lum_gui_node *lum_gui_add_widget(lum_gui_tree *tree, lum_gui_node *parent, lum_gui_kind kind,
                                 const lum_widget_desc *desc, const lum_gui_style *style);
lum_gui_node *lum_gui_add_part(lum_gui_tree *tree, lum_gui_node *widget, lum_gui_kind kind, const char *text);
void *lum_gui_tree_copy(lum_gui_tree *tree, const void *bytes, size_t size);

void lum_gui_tree_clear(lum_gui_tree *tree);
void lum_gui_tree_free(lum_gui_tree *tree);

/* These three return NULL if there is none. The last goes through `top`'s descendants, each before its children. */
lum_gui_node *lum_gui_tree_find(const lum_gui_tree *tree, uint64_t id);
lum_gui_node *lum_gui_enclosing(lum_gui_node *node, lum_gui_kind kind); /* it may be the node itself */
lum_gui_node *lum_gui_following(const lum_gui_node *node, const lum_gui_node *top);

static inline bool lum_gui_is_interactive(const lum_gui_node *node)
{
    return node->kind >= LUM_GUI_BUTTON && node->kind <= LUM_GUI_BINDING;
}

/* A list with nothing else to focus does, so that keys can scroll it. */
static inline bool lum_gui_takes_focus(const lum_gui_node *node)
{
    return !node->is_disabled && (lum_gui_is_interactive(node) || (node->kind == LUM_GUI_LIST && !node->has_input));
}

/* Along which its children follow one another. */
static inline lum_gui_axis lum_gui_direction(const lum_gui_node *node)
{
    return node->kind == LUM_GUI_PANEL || node->kind == LUM_GUI_COLUMN || node->kind == LUM_GUI_LIST ? LUM_GUI_Y
                                                                                                     : LUM_GUI_X;
}
