/* The struct of a game's own preferences: each leaf of its type is a key, with a value as a setting has it. */
#include "preferences/preferences.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/value_parser.h"
#include "console/setting.h"
#include "world/access_check.h"
#include "world/former_names.h"
#include "world/print.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LEAVES = 1024,
    MAX_TEXT_SIZE = 6 * LUM_MAX_SETTING_SIZE + 1, /* a byte is at its longest as "false " */
};

static const char section[] = "game", what[] = "the preferences";

static bool is_enumeration(const lum_leaf *leaf)
{
    return leaf->naming == LUM_FIELD_NAMES_ENUM && leaf->count == 1;
}

static lum_status read_leaf(const lum_leaf *leaf, const char *text, char *bytes)
{
    if (!is_enumeration(leaf)) {
        const lum_setting setting = lum_setting_for_leaf(leaf);
        return lum_setting_read(&setting, text, bytes);
    }
    const int place = lum_word_place(text, strlen(text), leaf->names);
    if (place < 0)
        return lum_error_status();
    return lum_scalar_store(leaf->scalar, bytes, place) ? LUM_OK
                                                        : lum_fail(LUM_ERROR_INVALID, "%s cannot hold it", leaf->path);
}

/* An enumeration that has no name is written as a number, and so is refused when it is read. */
static void describe_leaf(const lum_leaf *leaf, const char *bytes, lum_text *text)
{
    const char *name = is_enumeration(leaf) ? leaf->names : NULL;
    uint64_t place = 0;
    if (name)
        memcpy(&place, bytes, lum_leaf_size(leaf));
    for (; name && place; place--)
        name = (name = strchr(name, '|')) ? name + 1 : NULL;
    if (name)
        lum_text_add(text, name, strcspn(name, "|"));
    else
        lum_setting_describe(leaf, bytes, text);
}

static const lum_ini_line *find_by_former_name(const lum_type *type, const lum_leaf *leaf, lum_ini_document *document)
{
    LUM_FOR_EACH_INI_LINE(line, document) {
        char path[LUM_MAX_PATH_LENGTH + 1];
        if (line->key && lum_word_is(line->section, section) && memccpy(path, line->key, '\0', sizeof path) &&
            lum_former_translate(&type->renamings, path) && strcmp(path, line->key) != 0 &&
            strcmp(path, leaf->path) == 0)
            return lum_ini_find(document, section, line->key);
    }
    return NULL;
}

static void load(lum_game_struct *game, lum_preferences_file *file)
{
    const lum_type *type = game->type;
    lum_type_fill(type, game->value, 1);
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        const lum_ini_line *former = type->renamings.length ? find_by_former_name(type, leaf, &file->document) : NULL;
        const lum_ini_line *line = lum_ini_find(&file->document, section, leaf->path);
        line = line ? line : former;
        if (line && read_leaf(leaf, line->value, game->value + leaf->offset) != LUM_OK)
            lum_preferences_file_complain(file, line);
    }
    memcpy(game->stored, game->value, type->size);
}

lum_status lum_game_struct_store(lum_game_struct *game, lum_preferences_file *file)
{
    for (size_t i = 0; game->type && i < lum_type_leaf_count(game->type); i++) {
        const lum_leaf *leaf = lum_type_leaf(game->type, i);
        const char *value = game->value + leaf->offset;
        if (memcmp(value, game->stored + leaf->offset, lum_leaf_size(leaf)) == 0)
            continue;
        char buffer[MAX_TEXT_SIZE];
        lum_text text = LUM_TEXT_IN(buffer);
        describe_leaf(leaf, value, &text);
        memcpy(game->stored + leaf->offset, value, lum_leaf_size(leaf));
        if (lum_preferences_file_set(file, section, leaf->path, lum_text_string(&text)) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_game_struct_free(lum_game_struct *game)
{
    lum_type_destroy(game->type);
    free(game->value);
    free(game->stored);
    *game = (lum_game_struct){ 0 };
}

/* What keeps a leaf out of a file, or NULL. */
static const char *flaw_of(const lum_type *type, size_t index)
{
    const lum_leaf *leaf = lum_type_leaf(type, index);
    if (leaf->scalar >= LUM_TYPE_ENTITY)
        return "is a handle, which means nothing in another run";
    if (leaf->scalar == LUM_TYPE_CHAR && (leaf->extents.rank > 1 || leaf->count == 1))
        return "has the type char, but is not one string";
    if (lum_leaf_size(leaf) > LUM_MAX_SETTING_SIZE)
        return "has more than 1,024 bytes";
    if (!lum_ini_is_key(leaf->path))
        return "has a name that cannot be a key";
    while (index--)
        if (lum_word_is(lum_type_leaf(type, index)->path, leaf->path))
            return "differs from another field only in case";
    return NULL;
}

static lum_status make(lum_game_struct *game, const lum_world *world, const lum_component_desc *desc)
{
    const lum_type *type = game->type = lum_type_create(world, desc);
    if (!type)
        return lum_error_status();
    if (!type->size || lum_type_leaf_count(type) > MAX_LEAVES)
        return lum_fail(LUM_ERROR_LIMIT, "%s must have from 1 to %d fields", type->name, MAX_LEAVES);
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const char *flaw = flaw_of(type, i);
        if (flaw)
            return lum_fail(LUM_ERROR_INVALID, "%s.%s %s", type->name, lum_type_leaf(type, i)->path, flaw);
    }
    const bool is_made =
        (game->value = lum_allocate_aligned(type->size, what)) && (game->stored = lum_allocate(1, type->size, what));
    return is_made ? LUM_OK : lum_error_status();
}

static lum_status declare(lum_preferences *preferences, const lum_component_desc *desc)
{
    lum_game_struct *game = &preferences->game;
    if (game->type)
        return lum_fail(LUM_ERROR_INVALID, "the game has declared %s already; nest any other struct in that",
                        game->type->name);
    if (make(game, preferences->engine->world, desc) != LUM_OK) {
        lum_game_struct_free(game);
        return lum_error_status();
    }
    load(game, &preferences->file);
    return LUM_OK;
}

lum_status lum_preferences_declare(lum_engine *engine, const lum_component_desc *desc)
{
    lum_component_desc own;
    lum_preferences *preferences = lum_subsystem_require(engine, &lum_preferences_subsystem, __func__);
    if (!preferences || lum_assets_require_declaring(lum_engine_assets(engine, __func__), __func__) != LUM_OK)
        return lum_error_status();
    if (LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK && declare(preferences, &own) == LUM_OK)
        return LUM_OK;
    lum_fail(lum_error_status(), "cannot declare the preferences: %s", lum_error_message());
    return lum_world_note_refusal(engine->world);
}

void *lum_preferences_game(lum_engine *engine)
{
    const lum_preferences *preferences = lum_engine_preferences(engine, __func__);
    if (preferences && !preferences->game.type)
        lum_fail(LUM_ERROR_NOT_FOUND, "%s: the game has declared none; see LUM_PREFERENCES", __func__);
    return preferences ? preferences->game.value : NULL;
}
