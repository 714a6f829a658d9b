/* The game's UI as a subsystem.
 *
 * A frame's calls build a tree (widgets.c). As the frame ends, that becomes the one that is shown: it is laid out
 * (layout.c) and drawn (draw.c). Input is tested against the shown tree as it arrives, before the controls see it, so
 * the game never gets what a widget takes (input.c). It leaves commands, which the next frame's calls carry out on the
 * game's own values. Layout waits until something needs it, so a run with no picture and no input shapes no text. */
#pragma once

#include "base/log_throttle.h"
#include "base/vector.h"
#include "gui/tree.h"
#include "render/render.h"

enum {
    LUM_GUI_CONTROLS = LUM_PAD_A + 32 * LUM_MAX_PADS,
    LUM_GUI_REMEMBERED = 16,
};

typedef enum lum_gui_command_kind {
    LUM_GUI_ACTIVATE,
    LUM_GUI_CANCEL,  /* for a panel */
    LUM_GUI_STEP,    /* a slider, by `amount` steps */
    LUM_GUI_POINT,   /* at `amount` points from the left of a track or an entry */
    LUM_GUI_SELECT,  /* the word there */
    LUM_GUI_KEY,     /* `control`, in a text field */
    LUM_GUI_TYPE,    /* `text` */
    LUM_GUI_CAPTURE, /* `control` is the new binding */
} lum_gui_command_kind;

typedef struct lum_gui_command {
    uint64_t widget;
    lum_gui_command_kind kind;
    lum_control control;
    float amount;
    bool with_shift, with_control;
    char text[8];
} lum_gui_command;

/* The text field that was last edited. Offsets are in bytes. */
typedef struct lum_gui_editor {
    uint64_t field;
    size_t caret, anchor; /* the selection is between the two */
    float scroll;
    double edited; /* the frame time, from which the caret blinks */
} lum_gui_editor;

typedef struct lum_gui {
    lum_engine *engine;
    lum_render *render;
    lum_gui_style style;
    lum_throttle complaints;

    lum_gui_tree trees[2], *building, *shown;
    const lum_gui_style *frame_style;      /* `style` as copied into the tree that is being built, or NULL */
    lum_gui_node *open[LUM_GUI_MAX_DEPTH]; /* NULL for a container that was refused */
    size_t depth;                          /* it may pass the limit, so that each lum_gui_end still has its pair */
    bool in_frame, is_building;
    lum_vector queued, due; /* of lum_gui_command: for the next frame, and for this one */

    uint64_t focus;
    uint64_t grab;      /* the widget on which the mouse button went down */
    uint64_t capturing; /* the binding that waits for a control */
    struct {
        uint64_t panel, focus;
    } remembered[LUM_GUI_REMEMBERED]; /* the latest first */
    lum_gui_editor editor;

    lum_vec2 pointer; /* in the window's points */
    bool has_pointer;
    float grab_offset; /* from the top of a scroll bar's thumb */
    double clicked;    /* the frame time of the last click */
    lum_vec2 clicked_at;
    bool is_down[LUM_GUI_CONTROLS], is_taken[LUM_GUI_CONTROLS];
    lum_control repeating; /* a gamepad's direction that is held */
    double next_repeat;
} lum_gui;

extern const lum_subsystem lum_gui_subsystem;

/* For the public calls. They return NULL after lum_fail. The first is for any place on the main thread outside the
 * simulation, and the second for a frame. */
lum_gui *lum_gui_require(lum_engine *engine, const char *function);
lum_gui *lum_gui_require_frame(lum_engine *engine, const char *function);

/* Logs the caller's error now and then, since most calls return no status. Returns that error. */
lum_status lum_gui_complain(lum_gui *gui);

/* The topmost modal panel that is shown, or NULL. */
lum_gui_node *lum_gui_modal_panel(const lum_gui *gui);
