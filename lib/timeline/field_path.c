/* Parses the path of a field, and finds its value.
 *
 * The names of entities and of types may have dots of their own, so a path is not split first. Each run of its words
 * is tried as the name of a type. */
#include "timeline/field_path.h"

#include "world/raw_access.h"
#include "world/state_walk.h"

#include <lumina/asset.h>

#include <stdio.h>

enum {
    MOST_LETTERS = 100
};

static const char blanks[] = " \t\r\n";

static lum_status find_leaf(lum_field_path *path, const char *field)
{
    return lum_field_look_up(path->type, field, &path->leaf) ? LUM_OK : lum_field_refuse(path->type, field);
}

/* It blames the word that is nearest to the name of a type that could stand there. */
static lum_status refuse_type(const lum_world *world, const char *text)
{
    lum_guess best = lum_type_guess(world, text, LUM_KIND_SINGLETON, true);
    const lum_type *component = lum_type_look_up(world, text, strcspn(text, "."), LUM_KIND_COMPONENT);
    if (component &&
        find_leaf(&(lum_field_path){ .type = component }, text + strcspn(text, ".") + !!strchr(text, '.')) == LUM_OK)
        return lum_fail(LUM_ERROR_INVALID, "%.*s is a component, so an entity goes before it: ENTITY.%.100s",
                        (int)strcspn(text, "."), text, text);
    for (const char *dot = text; (dot = strchr(dot, '.')) && strchr(++dot, '.');) {
        const lum_guess guess = lum_type_guess(world, dot, LUM_KIND_COMPONENT, true);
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
            path->type = lum_type_look_up(world, start, (size_t)(end - start),
                                          start == own ? LUM_KIND_SINGLETON : LUM_KIND_COMPONENT);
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
