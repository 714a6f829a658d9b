/* An intrusive doubly linked list. All zeroes is an empty list, so one can sit in a zero-initialised struct. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>

typedef struct lum_link {
    struct lum_link *next, *previous;
} lum_link;

typedef struct lum_list {
    lum_link *first, *last;
} lum_list;

/* The body may remove or free `link`. */
#define LUM_LIST_FOR_EACH(link, list)                                                                \
    for (lum_link * (link) = (list)->first, *link##_next; (link) && (link##_next = (link)->next, 1); \
         (link) = link##_next)

static inline bool lum_list_empty(const lum_list *list)
{
    return list->first == NULL;
}

static inline void lum_list_append(lum_list *list, lum_link *link)
{
    link->next = NULL;
    link->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void lum_list_remove(lum_list *list, const lum_link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* Removes and returns the first link, or NULL. */
static inline lum_link *lum_list_shift(lum_list *list)
{
    lum_link *link = list->first;
    if (link)
        lum_list_remove(list, link);
    return link;
}
