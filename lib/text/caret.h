/* Where a caret stands in a block of text, how it moves, and what a selection covers.
 *
 * An offset counts bytes of the text. One inside a grapheme cluster means that cluster's start, and one past the end
 * means the end. Every offset that is returned lies between two clusters. */
#pragma once

#include "base/vector.h"
#include "text/layout.h"

typedef enum lum_caret_move {
    LUM_CARET_BACKWARD, /* by a grapheme cluster, in the order of the bytes: for Backspace and Delete */
    LUM_CARET_FORWARD,
    LUM_CARET_WORD_BACKWARD, /* to the start of a word */
    LUM_CARET_WORD_FORWARD,  /* to the end of one */
    LUM_CARET_LEFT,          /* by a grapheme cluster, as it is shown: for the arrow keys */
    LUM_CARET_RIGHT,
    LUM_CARET_WORD_LEFT, /* by a word, backward or forward as the paragraph runs */
    LUM_CARET_WORD_RIGHT,
} lum_caret_move;

/* It has no width, and is as high as its line. */
lum_box lum_caret_box(const lum_text_block *block, size_t offset);
size_t lum_caret_nearest(const lum_text_block *block, lum_vec2 point);

/* At either end of the text it stays. */
size_t lum_caret_moved(const lum_text_block *block, size_t offset, lum_caret_move move);

/* Appends a lum_box for each stretch of a line that shows the bytes between two offsets, given in either order. */
lum_status lum_caret_select(const lum_text_block *block, size_t from, size_t to, lum_vector *boxes);
