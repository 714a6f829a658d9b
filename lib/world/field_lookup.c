/* Looks up types and fields by name, and words the errors for names that are wrong. */
#include "world/field_lookup.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_LISTED = 12 /* fields, in an error */
};

static const char built_in_prefix[] = "lum_", axes[] = "xyzw";

static const char *short_name(const lum_type *type)
{
    return type->id < LUM_FIRST_USER_TYPE && strncmp(type->name, built_in_prefix, strlen(built_in_prefix)) == 0
               ? type->name + strlen(built_in_prefix)
               : type->name;
}

static bool is_named(const char *name, const char *word, size_t length)
{
    return strlen(name) == length && memcmp(name, word, length) == 0;
}

/* The game's own come last, and so win a name that a built-in type has without its prefix. */
const lum_type *lum_type_look_up(const lum_world *world, const char *word, size_t length, lum_component_kind kind)
{
    for (size_t id = world->type_end; id--;) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && type->kind == kind && !type->is_removed &&
            (is_named(type->name, word, length) || is_named(short_name(type), word, length)))
            return type;
    }
    return NULL;
}

lum_guess lum_type_guess(const lum_world *world, const char *word, lum_component_kind kind, bool insists)
{
    lum_guess guess = lum_guess_start(word, strcspn(word, "."), insists);
    const char *begun = NULL; /* a name that the word is the start of */
    for (size_t id = world->type_end; id--;) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && type->kind == kind && !type->is_removed) {
            lum_guess_try(&guess, type->name);
            lum_guess_try(&guess, short_name(type));
            if (guess.length > 2 && strncmp(short_name(type), word, guess.length) == 0)
                begun = short_name(type);
        }
    }
    if (insists && begun && guess.reach > 2) {
        snprintf(guess.nearest, sizeof guess.nearest, "%.63s", begun);
        guess.reach = 2;
    }
    return guess;
}

/* A module that was built with the headers of 1.0 has no dimensions. */
static lum_extents extents_of(const lum_leaf *leaf)
{
    return leaf->extents.rank || leaf->count == 1 ? leaf->extents : (lum_extents){ 1, { leaf->count } };
}

/* Takes an index in brackets, or an axis. Returns UINT64_MAX if there is neither. */
static uint64_t take_index(const char **rest, const lum_extents *extents)
{
    const char *text = *rest, *axis = text[0] == '.' && text[1] ? strchr(axes, text[1]) : NULL;
    char *end;
    if (axis && extents->rank == 1 && extents->sizes[0] <= strlen(axes)) {
        *rest += 2;
        return (uint64_t)(axis - axes);
    }
    if (text[0] != '[' || !lum_is_digit(text[1]))
        return UINT64_MAX;
    const uint64_t index = strtoull(text + 1, &end, 10);
    *rest = end + 1;
    return *end == ']' ? index : UINT64_MAX;
}

/* `rest` is what follows the leaf's own path. */
static bool narrow(lum_leaf *leaf, const char *rest)
{
    lum_extents *extents = &leaf->extents;
    for (*extents = extents_of(leaf); *rest;) {
        const uint64_t index = take_index(&rest, extents);
        if (!extents->rank || index >= extents->sizes[0])
            return false;
        leaf->count /= extents->sizes[0];
        leaf->offset += (uint32_t)index * lum_leaf_size(leaf);
        memmove(extents->sizes, extents->sizes + 1, --extents->rank * sizeof *extents->sizes);
    }
    return true;
}

/* Moves `*rest` past a leaf's path, if it begins with that. The first of an array of structs has no index in a path,
 * and may have one in `*rest`. */
static bool take_path(const char **rest, const char *path)
{
    for (; *path; path++, ++*rest) {
        *rest += *path == '.' && strncmp(*rest, "[0].", 4) == 0 ? 3 : 0;
        if (**rest != *path)
            return false;
    }
    return true;
}

bool lum_field_look_up(const lum_type *type, const char *field, lum_leaf *leaf)
{
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const char *rest = field;
        if (!take_path(&rest, lum_type_leaf(type, i)->path))
            continue;
        *leaf = *lum_type_leaf(type, i);
        if (narrow(leaf, rest))
            return true;
    }
    return false;
}

const lum_leaf *lum_field_first_within(const lum_type *type, const char *path)
{
    const size_t length = strlen(path);
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        if (!length || (strncmp(leaf->path, path, length) == 0 && leaf->path[length] == '.'))
            return leaf;
    }
    return NULL;
}

static void add_index(lum_text *text, uint32_t index)
{
    lum_text_add_string(text, "[");
    lum_text_add_unsigned(text, index, 0);
    lum_text_add_string(text, "]");
}

void lum_field_describe_element(lum_text *text, const lum_leaf *leaf, uint32_t element)
{
    const lum_extents extents = extents_of(leaf);
    for (uint32_t i = 0, stride = leaf->count; i < extents.rank; i++, element %= stride)
        add_index(text, element / (stride /= extents.sizes[i]));
}

lum_status lum_field_refuse(const lum_type *type, const char *field)
{
    char buffer[LUM_MESSAGE_SIZE / 2];
    lum_text names = LUM_TEXT_IN(buffer);
    lum_guess guess = lum_guess_start(field, strlen(field), false);
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        lum_guess_try(&guess, leaf->path);
        if (i > MOST_LISTED)
            continue;
        lum_text_add_string(&names, i ? ", " : "");
        lum_text_add_string(&names, i < MOST_LISTED ? leaf->path : "...");
        for (uint32_t k = 0; i < MOST_LISTED && k < extents_of(leaf).rank; k++)
            add_index(&names, extents_of(leaf).sizes[k]);
    }
    if (!*field)
        return lum_fail(LUM_ERROR_INVALID, "name a field of %s, which has %s", type->name,
                        names.length ? lum_text_string(&names) : "none");
    return lum_fail(LUM_ERROR_INVALID, "%s has no field \"%.100s\" in its state, only %s%s%s", type->name, field,
                    names.length ? lum_text_string(&names) : "none", strchr(field, '[') ? ", counted from 0" : "",
                    strchr(field, '[') ? "" : lum_guess_hint(&guess, ""));
}
