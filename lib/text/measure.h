/* What a text field needs besides the measuring calls of <lumina/draw.h>, and on the same terms. caret.h has the rules
 * for offsets. */
#pragma once

#include "text/caret.h"

lum_status lum_text_move_caret(lum_engine *engine, const lum_text_desc *desc, const char *text, lum_caret_move move,
                               size_t *offset);

/* Appends the lum_box that cover the bytes between two offsets. A line of mixed directions may have several. */
lum_status lum_text_get_selection(lum_engine *engine, const lum_text_desc *desc, const char *text, size_t from,
                                  size_t to, lum_vector *boxes);
