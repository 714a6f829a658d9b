/* Decodes bytes that anyone may have typed into characters that are safe to lay out. */
#pragma once

#include <stdint.h>

/* Returns how many characters there are, which is at most `length`. `offsets` gets where each begins in `bytes`, and
 * then `length`; the first is 0 even if bytes before it have been left out. */
uint32_t lum_text_sanitize(const char *bytes, uint32_t length, uint32_t *characters, uint32_t *offsets);
