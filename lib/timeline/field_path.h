/* A field as users name it: ENTITY.COMPONENT.FIELD or SINGLETON.FIELD. lumina-debugging(7) has the syntax. */
#pragma once

#include "world/field_lookup.h"

enum {
    LUM_MAX_FIELD_PATH = 512, /* with its terminator */
    LUM_MOST_ON_A_LINE = 4,   /* the elements of a longer array are told one by one */
};

/* It lasts until the next reload. */
typedef struct lum_field_path {
    char entity[LUM_MAX_FIELD_PATH]; /* a name, a handle or an index; empty for a singleton */
    const lum_type *type;
    lum_leaf leaf; /* narrowed to one element, if the path says so */
} lum_field_path;

/* The entity need not exist yet. A failure gives the nearest names. */
lum_status lum_field_path_parse(lum_field_path *path, const lum_world *world, const char *text, size_t length);

/* The field's bytes, or NULL while the entity or its component is absent. The owner, while no batch runs. */
const char *lum_field_path_find(const lum_field_path *path, lum_world *world);

/* The handle that it stands for now, which may be none or dead. */
lum_entity lum_field_path_entity(const lum_field_path *path, lum_world *world);

/* Appends a number, a vector in parentheses, text in quotes, or for NULL "absent". */
void lum_field_describe(lum_text *text, const lum_world *world, const lum_leaf *leaf, const char *bytes);
