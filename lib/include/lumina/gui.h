/* Menus and HUDs for players. See lumina-gui(7) and lum_gui_button(3); debug panels are in <lumina/ui.h>.
 *
 * It is an immediate-mode UI: each frame makes the calls for what it shows. They are for the main thread, in a frame
 * but not in a tick, and never park. All that is given is copied. One that is misused does nothing, logs why, and
 * returns false or a failure. Sizes are in points of the style's design size. */
#ifndef LUMINA_GUI_H
#define LUMINA_GUI_H

#include <lumina/draw.h>

LUM_BEGIN_DECLS

/* A background: a colour, or a nine-slice picture that the colour tints. */
typedef struct lum_skin {
    lum_color color;
    lum_asset image;
    lum_texture texture; /* or else this */
    lum_rectangle region;
    lum_edges border;
    uint32_t flags; /* lum_draw_flags */
    uint32_t reserved[3];
} lum_skin;

typedef struct lum_gui_style {
    size_t size;
    lum_vec2 design_size; /* a window of another size scales the points to fit; default 1280 by 720 */
    lum_asset font;
    float font_size; /* default 24 */
    float padding;   /* inside a panel, and about half as much inside a widget; default 3/4 of the font size */
    float gap;       /* between two widgets; default 1/3 of the font size */
    lum_color text;
    lum_color accent;   /* of the focus, a selection, and the value of a toggle or a slider */
    lum_color backdrop; /* over all that is behind a modal panel; default none */
    lum_skin panel, widget;
    lum_skin hovered, pressed; /* default: the widget's, brighter and darker */
    float border_scale;        /* points for a pixel of a skin's border; default 1 */
} lum_gui_style;

#define LUM_GUI_STYLE(...) LUM_DESC(lum_gui_style, __VA_ARGS__)

/* For the widgets that follow, in this frame and later ones. NULL is the default. Also in `declare` and `start`. */
LUM_API lum_status lum_gui_set_style(lum_engine *engine, const lum_gui_style *style);

typedef enum lum_widget_flags {
    LUM_WIDGET_DISABLED = 1 << 0, /* it and all in it are dimmed, and take no input */
    LUM_WIDGET_FOCUSED = 1 << 1,  /* it takes the focus as it appears */
    LUM_WIDGET_BARE = 1 << 2,     /* it has no background; such a panel lets clicks through to the game */
    LUM_WIDGET_MODAL = 1 << 3,    /* a panel takes all clicks, and the keys and buttons that work a menu */
} lum_widget_flags;

typedef struct lum_widget_desc {
    size_t size;
    const char *label;   /* what it shows, in UTF-8 */
    const char *name;    /* what identifies it, where the label changes or repeats; default: the label */
    float width, height; /* default: what its contents need */
    float grow;          /* its share of the room that is left in its row or column */
    lum_text_align align;
    float font_size;           /* default: the style's */
    lum_color color;           /* of its text; default: the style's */
    lum_sprite picture;        /* before its label, if it has an image, a texture or a size */
    float step;                /* of a slider; default: none for the mouse, and a twentieth for a key */
    lum_vec2 anchor, position; /* of a panel, as in lum_text_desc */
    uint32_t flags;            /* lum_widget_flags */
} lum_widget_desc;

/* The label may come first with no designator: LUM_WIDGET("Play", .grow = 1). */
#define LUM_WIDGET(...) LUM_DESC(lum_widget_desc, __VA_ARGS__)

/* Containers, each of which holds what follows up to its lum_gui_end. A panel is a column that has a place of its own
 * in the window, and a list is a column that scrolls. `desc` may be NULL. */
LUM_API lum_status lum_gui_panel(lum_engine *engine, const lum_widget_desc *desc);
LUM_API lum_status lum_gui_row(lum_engine *engine, const lum_widget_desc *desc);
LUM_API lum_status lum_gui_column(lum_engine *engine, const lum_widget_desc *desc);
LUM_API lum_status lum_gui_list(lum_engine *engine, const lum_widget_desc *desc);
LUM_API lum_status lum_gui_end(lum_engine *engine);

LUM_API lum_status lum_gui_label(lum_engine *engine, const lum_widget_desc *desc);
LUM_API lum_status lum_gui_image(lum_engine *engine, const lum_sprite *sprite);

/* Each returns whether the player has pressed or changed it since the frame before. */
LUM_API bool lum_gui_button(lum_engine *engine, const lum_widget_desc *desc);
LUM_API bool lum_gui_toggle(lum_engine *engine, const lum_widget_desc *desc, bool *value);
LUM_API bool lum_gui_slider(lum_engine *engine, const lum_widget_desc *desc, float *value, float min, float max);

/* Shows a key or a button, and once it has been pressed, takes the next that the player presses in its place. */
LUM_API bool lum_gui_binding(lum_engine *engine, const lum_widget_desc *desc, lum_control *control);

/* Edits one line of UTF-8, which with its terminator fits in `capacity`. Returns whether Enter has been pressed. */
LUM_API bool lum_gui_text_field(lum_engine *engine, const lum_widget_desc *desc, char *text, size_t capacity);

/* Whether Escape or a gamepad's B has been pressed in the open panel. */
LUM_API bool lum_gui_cancelled(lum_engine *engine);

/* For a test or a bot, on the main thread outside a tick. They act on what the last frame showed, and the next frame
 * sees the result. A widget is found by its label or its name, and its box is in the window's points; `box` may be
 * NULL. See lum_gui_press(3). */
LUM_API lum_status lum_gui_press(lum_engine *engine, const char *label);
LUM_API lum_status lum_gui_type(lum_engine *engine, const char *text);
LUM_API lum_status lum_gui_find(lum_engine *engine, const char *label, lum_box *box);

LUM_END_DECLS

#endif
