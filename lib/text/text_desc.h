/* The limits of a text, and the checks of its descriptor. */
#pragma once

#include <lumina/draw.h>

enum {
    LUM_MAX_TEXT_LENGTH = 1 << 16, /* bytes */
    LUM_MAX_TEXT_SPANS = 1 << 10,
    LUM_MAX_FONT_SIZE = 2048,
};

/* Copies and checks the descriptor of the public call `function`, and gives its sizes their defaults. A wrap width is
 * then 0, or positive and finite. */
lum_status lum_text_desc_read(lum_text_desc *own, const lum_text_desc *given, const char *function);
