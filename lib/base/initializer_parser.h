/* Reads the text of a C or C++ initializer, as the preprocessor's # operator gives it with its macros expanded.
 * That tells a field that was given a zero from one that was left out, which its value cannot. */
#pragma once

#include <stdbool.h>

/* Part of a text, which is not terminated. */
typedef struct lum_excerpt {
    const char *text;
    int length;
} lum_excerpt;

/* Finds the next `.field = { ... }` at the top level of `*rest`, and moves `*rest` past it. `elements` then points
 * behind the opening brace. Returns false if there is none. */
bool lum_initializer_next_list(const char **rest, lum_excerpt *field, const char **elements);

typedef enum lum_element_kind {
    LUM_ELEMENT_NONE,     /* the list has ended */
    LUM_ELEMENT_VARIABLE, /* such as `a`, `a->b.c`, `a::b[i]` or `(*a)` */
    LUM_ELEMENT_OTHER,    /* any other expression, or one whose place in the list is not certain */
} lum_element_kind;

/* Reads the next element of a list, and moves `*rest` past it. */
lum_element_kind lum_initializer_next_element(const char **rest, lum_excerpt *element);
