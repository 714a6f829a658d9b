/* Tells a true zero from a field that was left out. See "Zero and defaults" in lumina-world(7).
 *
 * A built-in value with a field that games fade has a mark, `zeros`. As an unmarked value enters the world, each such
 * field that is zero gets its default, and the value gets the mark. From then on zero means zero. */
#ifndef LUMINA_ZEROS_H
#define LUMINA_ZEROS_H

enum {
    /* No other number marks a value, so neither does a word that was never initialized. */
    LUM_ZEROS_LITERAL = 0x5a45524f
};

#endif
