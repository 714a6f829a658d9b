/* Reads the configuration file, and merges it with the command line.
 *
 * inih finds the sections and the keys. It is handed one trimmed line at a time, since it would take an indented line
 * for the rest of the last value, and knows no line numbers. It cuts a value at 200 bytes, and at a semicolon within
 * quotes, so the value comes from the line itself. */
#include "service/config.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/status.h"
#include "console/setting.h"

#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_FILE_SIZE = 1 << 20,
    MAX_LINE_SIZE = 4096,
    MAX_KEYS = 1024,
};

typedef struct reading {
    lum_config *config;
    const char *path, *next, *end;
    bool names_module, has_failed;
    int number; /* of the line */
    char line[MAX_LINE_SIZE];
    const char *module;
    size_t key_count;
    struct {
        const void *option; /* or NULL for a setting */
        const char *name;
        int number;
    } keys[MAX_KEYS];
} reading;

static const char blanks[] = " \t", what[] = "the configuration";

/* Returns NULL after lum_fail. */
static LUM_PRINTF(2, 3) char *keep(lum_config *config, const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    const bool is_made = vasprintf(&string, format, arguments) >= 0;
    va_end(arguments);
    if (is_made && lum_vector_append(&config->strings, &string, sizeof string, what))
        return string;
    free(is_made ? string : NULL);
    lum_fail(LUM_ERROR_NO_MEMORY, "out of memory for %s", what);
    return NULL;
}

static lum_status add_operand(lum_config *config, const char *word)
{
    return word && lum_vector_append(&config->operands, &word, sizeof word, what) ? LUM_OK : lum_error_status();
}

static lum_status add_preset(lum_config *config, lum_preset preset)
{
    const bool is_added = preset.name && preset.value && preset.origin &&
                          lum_vector_append(&config->presets, &preset, sizeof preset, what);
    return is_added ? LUM_OK : lum_error_status();
}

static char *next_line(char *buffer, int size, void *data)
{
    reading *file = data;
    if (file->has_failed || file->next == file->end)
        return NULL;
    const char *start = file->next + strspn(file->next, blanks), *end = start + strcspn(start, "\r\n");
    file->next = LUM_MIN(end + 1 + (end[0] == '\r' && end[1] == '\n'), file->end);
    file->number++;
    const size_t length = *start == '#' || *start == ';' ? 0 : (size_t)(end - start);
    if ((file->has_failed = length >= sizeof file->line)) {
        lum_fail(LUM_ERROR_INVALID, "the line has more than %zu bytes", sizeof file->line - 1);
        return NULL;
    }
    *(char *)mempcpy(file->line, start, length) = '\0';
    snprintf(buffer, (size_t)size, "%.*s\n", size - 3, file->line);
    return buffer;
}

static bool begins_comment(const char *next)
{
    return strchr(blanks, next[-1]) && (*next == ';' || (*next == '#' && strchr(blanks, next[1])));
}

/* Returns NULL after lum_fail. */
static const char *value_of(char *line)
{
    char *value = line + strcspn(line, "=:") + 1;
    char *end = value += strspn(value, blanks);
    const bool is_quoted = *value == '"' || *value == '\'';
    if (is_quoted && !(end = strchr(value + 1, *value))) {
        lum_fail(LUM_ERROR_INVALID, "a quote is not closed");
        return NULL;
    }
    if (is_quoted && !strchr(";#", end[1 + strspn(end + 1, blanks)])) {
        lum_fail(LUM_ERROR_INVALID, "there is more after the closing quote");
        return NULL;
    }
    while (!is_quoted && *end && !begins_comment(end))
        end++;
    while (!is_quoted && end > value && strchr(blanks, end[-1]))
        end--;
    *end = '\0';
    return value + is_quoted;
}

static const char *keep_path(const reading *file, const char *value)
{
    const char *name = lum_base_name(file->path), *home = getenv("HOME");
    if (strncmp(value, "~/", 2) == 0 && home)
        return keep(file->config, "%s%s", home, value + 1);
    return keep(file->config, "%.*s%s", *value && *value != '/' ? (int)(name - file->path) : 0, file->path, value);
}

static lum_status note_key(reading *file, const void *option, const char *name, bool repeats)
{
    for (size_t i = 0; i < file->key_count && !repeats; i++)
        if (file->keys[i].option == option && lum_word_is(file->keys[i].name, name))
            return lum_fail(LUM_ERROR_INVALID, "%s has been given on line %d already", name, file->keys[i].number);
    if (file->key_count == MAX_KEYS)
        return lum_fail(LUM_ERROR_INVALID, "a file has at most %d keys", MAX_KEYS);
    file->keys[file->key_count].option = option;
    file->keys[file->key_count].number = file->number;
    return (file->keys[file->key_count++].name = keep(file->config, "%s", name)) ? LUM_OK : lum_error_status();
}

static lum_status take_option(reading *file, const char *key, const char *value)
{
    lum_config *config = file->config;
    lum_guess guess = lum_guess_start(key, strlen(key), true);
    const lum_option *option = lum_option_for_key(key, &guess);
    const bool is_module = file->names_module && lum_word_is(key, "module"), is_argument = lum_word_is(key, "argument");
    lum_guess_try_each(&guess, file->names_module ? "module|argument" : "argument");
    if (!option && !is_module && !is_argument)
        return lum_fail(LUM_ERROR_INVALID, "unknown key \"%s\"%s%s", key, lum_guess_hint(&guess, ""),
                        guess.reach > 2 ? " The module's own belong under [settings]." : "");
    const bool is_path = option ? lum_option_is_path(option) : is_module && strpbrk(value, "/.");
    if (note_key(file, option ? (const void *)option : file, key, option ? lum_option_repeats(option) : is_argument) !=
            LUM_OK ||
        !(value = is_path ? keep_path(file, value) : keep(config, "%s", value)))
        return lum_error_status();
    if (is_module)
        file->module = value;
    if (!option)
        return is_argument ? add_operand(config, value) : LUM_OK;
    if (lum_options_offer(&config->options, option, value) == LUM_OK)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "%s", lum_error_message() + strspn(lum_error_message(), "-"));
}

static lum_status take_pair(reading *file, const char *section, const char *key)
{
    lum_config *config = file->config;
    char name[64] = "";
    const char *value = value_of(file->line);
    sscanf(section, " %63s", name);
    if (!value)
        return lum_error_status();
    if (!*name || lum_word_is(name, "lumina"))
        return take_option(file, key + strspn(key, "-"), value);
    if (!lum_word_is(name, "settings")) {
        lum_guess guess = lum_guess_start(name, strlen(name), true);
        lum_guess_try_each(&guess, "lumina|settings");
        return lum_fail(LUM_ERROR_INVALID, "%s is in the unknown section [%s]%s", key, section,
                        lum_guess_hint(&guess, ""));
    }
    if (note_key(file, NULL, key, false) != LUM_OK)
        return lum_error_status();
    return add_preset(config, (lum_preset){ keep(config, "%s", key), keep(config, "%s", value),
                                            keep(config, "%s:%d", file->path, file->number) });
}

static int handle_pair(void *data, const char *section, const char *key, const char *cut_value)
{
    reading *file = data;
    (void)cut_value;
    file->has_failed = take_pair(file, section, key) != LUM_OK;
    return true;
}

/* The command line's module and its arguments each overrule the file's. */
static lum_status choose_operands(lum_config *config, const char *module, bool names_module)
{
    lum_options *options = &config->options;
    if (options->operand_count > names_module || (names_module && !module && !options->operand_count))
        return LUM_OK;
    if (names_module) {
        if (add_operand(config, "") != LUM_OK)
            return lum_error_status();
        memmove(config->operands.bytes + sizeof module, config->operands.bytes,
                config->operands.length - sizeof module);
        *LUM_ITEMS(&config->operands, const char *) = options->operand_count ? *options->operands : module;
    }
    options->operands = LUM_ITEMS(&config->operands, char *);
    options->operand_count = LUM_ITEM_COUNT(&config->operands, char *);
    return LUM_OK;
}

lum_status lum_config_parse(lum_config *config, const char *path, const char *bytes, size_t size, bool names_module)
{
    if (memchr(bytes, '\0', size))
        return lum_fail(LUM_ERROR_INVALID, "%s: it is not text, or is in UTF-16; save it as UTF-8", path);
    const char *text = keep(config, "%.*s", (int)size, bytes);
    reading *file = text ? lum_allocate(1, sizeof *file, what) : NULL;
    if (!file)
        return lum_error_status();
    *file = (reading){ config, path, text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), text + size,
                       .names_module = names_module };
    const int bad_line = ini_parse_stream(next_line, file, handle_pair, file);
    const lum_status status =
        bad_line ? lum_fail(LUM_ERROR_INVALID, "%s:%d: the line is neither \"key = value\" nor \"[section]\"", path,
                            bad_line)
        : file->has_failed ? lum_fail(lum_error_status(), "%s:%d: %s", path, file->number, lum_error_message())
                           : choose_operands(config, file->module, names_module);
    free(file);
    return status;
}

static lum_status read_file(lum_config *config, const char *path, bool names_module)
{
    char *bytes = lum_allocate(1, MAX_FILE_SIZE + 1, what);
    if (!bytes)
        return lum_error_status();
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    size_t size = 0;
    ssize_t count = -1;
    while (descriptor >= 0 && (count = read(descriptor, bytes + size, MAX_FILE_SIZE + 1 - size)) > 0)
        size += (size_t)count;
    const lum_status status = count < 0 ? lum_fail_errno(errno, "cannot read \"%s\"", path)
                              : size > MAX_FILE_SIZE
                                  ? lum_fail(LUM_ERROR_LIMIT, "%s: it is past the limit of 1 MiB", path)
                                  : lum_config_parse(config, path, bytes, size, names_module);
    if (descriptor >= 0)
        close(descriptor);
    free(bytes);
    return status;
}

lum_status lum_config_read(lum_config *config, char *const *words, size_t count, bool names_module)
{
    const lum_options *options = &config->options;
    if (lum_options_parse(&config->options, words, count) != LUM_OK ||
        (options->config && !options->help && read_file(config, options->config, names_module) != LUM_OK))
        return lum_error_status();
    for (size_t i = 0; i < options->settings.count; i++) {
        const char *pair = options->settings.values[i], *equals = strchr(pair, '=');
        if (!equals)
            return lum_fail(LUM_ERROR_INVALID, "--set takes NAME=VALUE, not \"%s\"", pair);
        if (add_preset(config, (lum_preset){ keep(config, "%.*s", (int)(equals - pair), pair), equals + 1, "--set" }) !=
            LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_config_free(lum_config *config)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&config->strings, char *); i++)
        free(LUM_ITEMS(&config->strings, char *)[i]);
    lum_vector_free(&config->strings);
    lum_vector_free(&config->presets);
    lum_vector_free(&config->operands);
}
