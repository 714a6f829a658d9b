/* Parses the path of a field, and finds its value.
 *
 * The names of entities and of types may have dots of their own, so a path is not split first. Each run of its words
 * is tried as the name of a type. */
#include "timeline/field_path.h"

#include "base/value_parser.h"
#include "world/raw_access.h"
#include "world/state_walk.h"

#include <lumina/asset.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_LISTED = 12, /* fields, in an error */
    MOST_LETTERS = 100,
};

static const char built_in_prefix[] = "lum_", axes[] = "xyzw", blanks[] = " \t\r\n";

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
static const lum_type *find_type(const lum_world *world, const char *word, size_t length, lum_component_kind kind)
{
    for (size_t id = world->type_end; id--;) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && type->kind == kind && !type->is_removed &&
            (is_named(type->name, word, length) || is_named(short_name(type), word, length)))
            return type;
    }
    return NULL;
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

static lum_status refuse_field(const lum_type *type, const char *field)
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

static lum_status find_leaf(lum_field_path *path, const char *field)
{
    for (size_t i = 0; i < lum_type_leaf_count(path->type); i++) {
        path->leaf = *lum_type_leaf(path->type, i);
        const size_t length = strlen(path->leaf.path);
        if (strncmp(field, path->leaf.path, length) == 0 && narrow(&path->leaf, field + length))
            return LUM_OK;
    }
    return refuse_field(path->type, field);
}

static lum_guess guess_type(const lum_world *world, const char *word, lum_component_kind kind)
{
    lum_guess guess = lum_guess_start(word, strcspn(word, "."), true);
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
    if (begun && guess.reach > 2) {
        snprintf(guess.nearest, sizeof guess.nearest, "%.63s", begun);
        guess.reach = 2;
    }
    return guess;
}

/* It blames the word that is nearest to the name of a type that could stand there. */
static lum_status refuse_type(const lum_world *world, const char *text)
{
    lum_guess best = guess_type(world, text, LUM_KIND_SINGLETON);
    const lum_type *component = find_type(world, text, strcspn(text, "."), LUM_KIND_COMPONENT);
    if (component &&
        find_leaf(&(lum_field_path){ .type = component }, text + strcspn(text, ".") + !!strchr(text, '.')) == LUM_OK)
        return lum_fail(LUM_ERROR_INVALID, "%.*s is a component, so an entity goes before it: ENTITY.%.100s",
                        (int)strcspn(text, "."), text, text);
    for (const char *dot = text; (dot = strchr(dot, '.')) && strchr(++dot, '.');) {
        const lum_guess guess = guess_type(world, dot, LUM_KIND_COMPONENT);
        best = best.word == text && guess.reach <= best.reach + 1 ? guess : guess.reach < best.reach ? guess : best;
    }
    return lum_fail(LUM_ERROR_INVALID, "there is no %s \"%.*s\"%s", best.word == text ? "singleton" : "component",
                    (int)best.length, best.word, lum_guess_hint(&best, ""));
}

lum_status lum_field_path_parse(lum_field_path *path, const lum_world *world, const char *text, size_t length)
{
    char own[LUM_MAX_FIELD_PATH];
    while (length && strchr(blanks, text[length - 1]))
        length--;
    if (length >= sizeof own)
        return lum_fail(LUM_ERROR_LIMIT, "a field's path has at most %zu bytes", sizeof own - 1);
    *(char *)mempcpy(own, text, length) = '\0';
    bool has_type = false;
    for (const char *start = own; start < own + length; start += strcspn(start, ".") + 1) {
        for (const char *end = start - 1; end < own + length;) {
            end += 1 + strcspn(end + 1, ".");
            path->type =
                find_type(world, start, (size_t)(end - start), start == own ? LUM_KIND_SINGLETON : LUM_KIND_COMPONENT);
            has_type |= path->type != NULL;
            if (path->type && find_leaf(path, end + !!*end) == LUM_OK) {
                snprintf(path->entity, sizeof path->entity, "%.*s", (int)(start - own) - (start > own), own);
                return LUM_OK;
            }
        }
    }
    return has_type ? lum_error_status() : refuse_type(world, own);
}

lum_entity lum_field_path_entity(const lum_field_path *path, lum_world *world)
{
    lum_entity entity = lum_entity_find(world, path->entity);
    if (entity.id || !lum_word_whole(path->entity, &entity.id))
        return entity;
    return entity.id > UINT32_MAX ? entity : lum_world_entity_with_index(world, (uint32_t)entity.id);
}

const char *lum_field_path_find(const lum_field_path *path, lum_world *world)
{
    const char *value = path->type->kind == LUM_KIND_SINGLETON
                            ? lum_world_singleton(world, path->type->id)
                            : lum_world_value(world, lum_field_path_entity(path, world), path->type->id);
    return value ? value + path->leaf.offset : NULL;
}

static void add_quoted(lum_text *text, const char *bytes, size_t length)
{
    const size_t shown = length > MOST_LETTERS ? lum_utf8_trim(bytes, MOST_LETTERS) : length;
    lum_text_add_string(text, "\"");
    lum_text_add_terminal(text, bytes, shown);
    lum_text_add_string(text, shown < length ? "\"..." : "\"");
}

static void add_scalar(lum_text *text, const lum_world *world, lum_field_type scalar, const char *bytes)
{
    lum_asset asset = { 0 };
    if (scalar == LUM_TYPE_ASSET)
        memcpy(&asset, bytes, sizeof asset);
    const char *name = asset.id ? lum_asset_name(world->engine, asset) : NULL;
    if (name)
        add_quoted(text, name, strlen(name));
    else
        lum_describe_scalar(text, scalar, bytes, true);
}

void lum_field_describe(lum_text *text, const lum_world *world, const lum_leaf *leaf, const char *bytes)
{
    if (!bytes) {
        lum_text_add_string(text, "absent");
    } else if (leaf->count == 1) {
        add_scalar(text, world, leaf->scalar, bytes);
    } else if (leaf->scalar == LUM_TYPE_CHAR) {
        add_quoted(text, bytes, strnlen(bytes, leaf->count));
    } else {
        for (uint32_t i = 0; i < LUM_MIN(leaf->count, (uint32_t)LUM_MOST_ON_A_LINE); i++) {
            lum_text_add_string(text, i ? " " : "(");
            add_scalar(text, world, leaf->scalar, bytes + i * lum_scalar_size(leaf->scalar));
        }
        lum_text_add_string(text, leaf->count > LUM_MOST_ON_A_LINE ? " ...)" : ")");
    }
}
