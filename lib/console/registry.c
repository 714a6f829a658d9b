/* Takes a module's commands and settings, and finds them. */
#include "base/sized_struct.h"
#include "base/value_parser.h"
#include "console/console.h"
#include "world/access_check.h"

#include <stdio.h>

void lum_registry_free(lum_registry *registry)
{
    lum_vector_free(&registry->commands);
    lum_vector_free(&registry->settings);
}

const lum_console_entry *lum_console_table_find(const lum_console_entry *table, const char *name)
{
    while (*table->name && !lum_word_is(name, table->name))
        table++;
    return *table->name ? table : NULL;
}

/* Both kinds of item begin with their name. */
static const void *find_item(const lum_vector *items, size_t item_size, const char *name, lum_guess *guess)
{
    for (size_t at = 0; at < items->length; at += item_size)
        if (lum_word_is(name, items->bytes + at))
            return items->bytes + at;
    for (size_t at = 0; guess && at < items->length; at += item_size)
        lum_guess_try(guess, items->bytes + at);
    return NULL;
}

const lum_console_entry *lum_registry_command(const lum_registry *registry, const lum_console_entry *table,
                                              const char *name)
{
    lum_guess guess = lum_guess_start(name, strlen(name), false);
    const lum_console_entry *found = find_item(&registry->commands, sizeof *found, name, &guess);
    if (found || (found = lum_console_table_find(table, name)))
        return found;
    for (; *table->name; table++)
        lum_guess_try(&guess, table->name);
    lum_fail(LUM_ERROR_INVALID, "unknown command \"%.100s\"%s", name,
             *guess.nearest ? lum_guess_hint(&guess, "") : "; \"help\" lists them");
    return NULL;
}

const lum_setting *lum_registry_setting(const lum_registry *registry, const char *name)
{
    lum_guess guess = lum_guess_start(name, strlen(name), true);
    const lum_setting *found = find_item(&registry->settings, sizeof *found, name, &guess);
    if (!found)
        lum_fail(LUM_ERROR_INVALID, "unknown setting \"%.100s\"%s", name,
                 *guess.nearest ? lum_guess_hint(&guess, "") : "; this game has none");
    return found;
}

lum_status lum_console_entry_check(const lum_console_entry *entry, size_t count)
{
    size_t least = 0, most = 0;
    for (const char *word = entry->usage; *(word += strspn(word, " ")); word += strcspn(word, " "), most++)
        least += *word != '[' && least == most;
    if (count >= least && (count <= most || strstr(entry->usage, "...")))
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "usage: %s%s%s", entry->name, *entry->usage ? " " : "", entry->usage);
}

lum_status lum_registry_check_presets(const lum_registry *registry, const lum_vector *presets)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(presets, lum_preset); i++) {
        const lum_preset *preset = &LUM_ITEMS(presets, lum_preset)[i];
        const lum_setting *setting = lum_registry_setting(registry, preset->name);
        if (!setting || lum_setting_read(setting, preset->value, NULL) != LUM_OK)
            return lum_fail(LUM_ERROR_INVALID, "%s: %s", preset->origin, lum_error_message());
    }
    return LUM_OK;
}

static void apply_presets(const lum_setting *setting, const lum_vector *presets, lum_world *world)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(presets, lum_preset); i++)
        if (lum_word_is(LUM_ITEMS(presets, lum_preset)[i].name, setting->name))
            lum_setting_read(setting, LUM_ITEMS(presets, lum_preset)[i].value, lum_setting_bytes(setting, world));
}

void lum_registry_apply_presets(const lum_registry *registry, const lum_vector *presets, lum_world *world)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&registry->settings, lum_setting); i++)
        apply_presets(&LUM_ITEMS(&registry->settings, lum_setting)[i], presets, world);
}

static lum_status copy_text(char *to, size_t size, const char *text, const char *field)
{
    if ((size_t)snprintf(to, size, "%s", text ? text : "") < size)
        return LUM_OK;
    return lum_fail(LUM_ERROR_LIMIT, "its .%s has more than %zu bytes", field, size - 1);
}

static lum_status add_item(lum_vector *items, const void *item, size_t size)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    const char *name = item;
    if (!*name || *name == '-' || name[strspn(name, letters)])
        return lum_fail(LUM_ERROR_INVALID, "a name is made of letters, digits, \"-\", \"_\" and \".\"");
    if (find_item(items, size, name, NULL))
        return lum_fail(LUM_ERROR_INVALID, "there is one of that name already");
    if (items->length == LUM_MAX_CONSOLE_ENTRIES * size)
        return lum_fail(LUM_ERROR_LIMIT, "there are %d already, which is the limit", LUM_MAX_CONSOLE_ENTRIES);
    return lum_vector_append(items, item, size, "the console") ? LUM_OK : lum_error_status();
}

static lum_status add_command(lum_console *console, const lum_console_command_desc *desc)
{
    lum_console_entry entry = { .place = desc->flags & LUM_CONSOLE_READ_ONLY ? LUM_RUN_BETWEEN_TICKS : LUM_RUN_IN_TICK,
                                .run = desc->run,
                                .data = desc->data };
    if (!desc->run || desc->flags & ~(uint32_t)LUM_CONSOLE_READ_ONLY)
        return lum_fail(LUM_ERROR_INVALID, "it has %s", desc->run ? "an unknown flag" : "no .run");
    if (copy_text(entry.name, sizeof entry.name, desc->name, "name") != LUM_OK ||
        copy_text(entry.usage, sizeof entry.usage, desc->usage, "usage") != LUM_OK ||
        copy_text(entry.help, sizeof entry.help, desc->help, "help") != LUM_OK)
        return lum_error_status();
    const lum_console_entry *built_in = lum_console_table_find(console->table, entry.name);
    if (built_in && !built_in->is_overridable)
        return lum_fail(LUM_ERROR_INVALID, "the engine has one of that name");
    return add_item(&console->registry.commands, &entry, sizeof entry);
}

static lum_status add_setting(lum_console *console, const lum_setting_desc *desc, const char *name)
{
    lum_setting setting = { 0 };
    if (lum_setting_init(&setting, console->world, desc) != LUM_OK ||
        copy_text(setting.name, sizeof setting.name, name, "name") != LUM_OK ||
        copy_text(setting.help, sizeof setting.help, desc->help, "help") != LUM_OK ||
        add_item(&console->registry.settings, &setting, sizeof setting) != LUM_OK)
        return lum_error_status();
    apply_presets(&setting, console->presets, console->world);
    return LUM_OK;
}

static lum_console *require_declaring(lum_engine *engine, const char *function)
{
    lum_console *console = lum_engine_console(engine, function);
    return console && lum_assets_require_declaring(console->assets, function) == LUM_OK ? console : NULL;
}

static lum_status refuse(const lum_console *console, const char *kind, const char *name)
{
    lum_fail(lum_error_status(), "cannot add the %s \"%.100s\": %s", kind, name ? name : "", lum_error_message());
    return lum_world_note_refusal(console->world);
}

lum_status lum_console_add(lum_engine *engine, const lum_console_command_desc *desc)
{
    lum_console_command_desc own;
    lum_console *console = require_declaring(engine, __func__);
    if (!console || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return lum_error_status();
    return add_command(console, &own) == LUM_OK ? LUM_OK : refuse(console, "command", own.name);
}

lum_status lum_setting_add(lum_engine *engine, const lum_setting_desc *desc)
{
    lum_setting_desc own;
    lum_console *console = require_declaring(engine, __func__);
    if (!console || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return lum_error_status();
    const char *name = own.name ? own.name : own.field;
    return add_setting(console, &own, name) == LUM_OK ? LUM_OK : refuse(console, "setting", name);
}
