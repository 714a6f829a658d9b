/* Parses, edits and prints an INI file, line by line. inih only reads, and keeps neither comments nor bad lines.
 *
 * The syntax is that of lumina.conf(5), with escapes between double quotes so that any text can be written. */
#include "preferences/ini_document.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/value_parser.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_SECTION_SIZE = 64
};

static const char blanks[] = " \t", bom[] = "\xef\xbb\xbf", what[] = "the preferences";
static const char escaped[] = "\"\\\n\r", escapes[] = "\"\\nr";

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/* Terminates the text. */
static char *trim(char *start, char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    *end = '\0';
    return start + strspn(start, blanks);
}

static bool has_ended(const char *rest)
{
    return strchr(";#", rest[strspn(rest, blanks)]);
}

/* A "#" needs a blank after it too, so that a colour can be a value. */
static bool begins_comment(const char *next)
{
    return is_blank(next[-1]) && (*next == ';' || (*next == '#' && strchr(blanks, next[1])));
}

/* These three return the flaw, or NULL. */
static const char *unquote(char *value)
{
    const char quote = *value, *next = value + 1;
    for (; *next && *next != quote; next++) {
        const char *escape = quote == '"' && *next == '\\' && next[1] ? strchr(escapes, next[1]) : NULL;
        *value++ = *(escape ? &escaped[escape - escapes] : next);
        next += escape != NULL;
    }
    *value = '\0';
    return !*next ? "a quote is not closed" : has_ended(next + 1) ? NULL : "there is more after the closing quote";
}

static const char *split_pair(lum_ini_line *line, char *text)
{
    char *sign = text + strcspn(text, "=:");
    if (!*sign || sign == text)
        return "the line is neither \"key = value\" nor \"[section]\"";
    char *value = sign + 1 + strspn(sign + 1, blanks), *end = value;
    if (*value == '"' || *value == '\'') {
        const char *flaw = unquote(value);
        if (flaw)
            return flaw;
    } else {
        while (*end && !begins_comment(end))
            end++;
        trim(value, end);
    }
    line->key = trim(text, sign);
    line->value = value;
    return NULL;
}

/* What follows a damaged header is in no section, rather than in the one before. */
static const char *split_header(lum_ini_line *line, char *text)
{
    char *end = strchr(text, ']');
    const bool is_whole = end && has_ended(end + 1) && end - text <= MAX_SECTION_SIZE;
    line->section = is_whole ? trim(text + 1, end) : "";
    return is_whole ? NULL : "the line is no \"[section]\"";
}

static lum_status make_line(lum_ini_line *line, const char *section, const char *bytes, size_t size)
{
    char *own = lum_allocate(1, 2 * (size + 1) + strlen(section) + 1, what);
    if (!own)
        return lum_error_status();
    *line = (lum_ini_line){ memcpy(own, bytes, size), size,
                            .section = memcpy(own + 2 * (size + 1), section, strlen(section)) };
    char *text = memcpy(own + size + 1, bytes, size);
    text += strspn(text, blanks);
    if (memchr(bytes, '\0', size))
        line->flaw = "the line is not text, or is in UTF-16";
    else if (!has_ended(text))
        line->flaw = *text == '[' ? split_header(line, text) : split_pair(line, text);
    return LUM_OK;
}

static size_t line_count(const lum_ini_document *document)
{
    return LUM_ITEM_COUNT(&document->lines, lum_ini_line);
}

static lum_ini_line *line_at(const lum_ini_document *document, size_t index)
{
    return &LUM_ITEMS(&document->lines, lum_ini_line)[index];
}

static lum_status insert(lum_ini_document *document, size_t index, const char *bytes, size_t size)
{
    lum_ini_line line = { 0 };
    if (line_count(document) == LUM_MAX_INI_LINES)
        return lum_fail(LUM_ERROR_LIMIT, "it is past the limit of %d lines", LUM_MAX_INI_LINES);
    if (make_line(&line, index ? line_at(document, index - 1)->section : "", bytes, size) != LUM_OK ||
        !LUM_PUSH(&document->lines, lum_ini_line, what)) {
        free(line.bytes);
        return lum_error_status();
    }
    memmove(line_at(document, index + 1), line_at(document, index), (line_count(document) - index - 1) * sizeof line);
    *line_at(document, index) = line;
    return LUM_OK;
}

static void erase(lum_ini_document *document, size_t index)
{
    free(line_at(document, index)->bytes);
    document->lines.length -= sizeof(lum_ini_line);
    memmove(line_at(document, index), line_at(document, index + 1),
            (line_count(document) - index) * sizeof(lum_ini_line));
}

lum_status lum_ini_parse(lum_ini_document *document, const char *bytes, size_t size)
{
    const char *limit = bytes + size;
    document->has_bom = size && strncmp(bytes, bom, strlen(bom)) == 0;
    for (const char *start = bytes + (document->has_bom ? strlen(bom) : 0), *end; start < limit; start = end + 1) {
        for (end = start; end < limit && *end != '\r' && *end != '\n';)
            end++;
        const size_t index = line_count(document);
        if (insert(document, index, start, (size_t)(end - start)) != LUM_OK)
            return lum_error_status();
        line_at(document, index)->number = (int)index + 1;
        const bool is_crlf = end[0] == '\r' && end[1] == '\n';
        document->has_crlf |= is_crlf;
        end += is_crlf;
    }
    return LUM_OK;
}

static bool append(lum_vector *bytes, const char *text)
{
    return lum_vector_append(bytes, text, strlen(text), what);
}

lum_status lum_ini_print(const lum_ini_document *document, lum_vector *bytes)
{
    bool fits = append(bytes, document->has_bom ? bom : "");
    LUM_FOR_EACH_INI_LINE(line, document)
        if (fits && strlen(line->bytes) == line->size)
            fits = append(bytes, line->bytes) && append(bytes, document->has_crlf ? "\r\n" : "\n");
    return fits ? LUM_OK : lum_error_status();
}

static bool has_key(const lum_ini_line *line, const char *section, const char *key)
{
    return line->key && lum_word_is(line->key, key) && lum_word_is(line->section, section);
}

const lum_ini_line *lum_ini_find(lum_ini_document *document, const char *section, const char *key)
{
    const lum_ini_line *last = NULL;
    LUM_FOR_EACH_INI_LINE(line, document) {
        if (has_key(line, section, key)) {
            line->is_known = true;
            last = line;
        }
    }
    return last;
}

static bool needs_quotes(const char *value)
{
    return !*value || is_blank(*value) || is_blank(value[strlen(value) - 1]) || strpbrk(value, "\"';#\r\n");
}

/* What follows a line's value: blanks, and perhaps a comment. */
static const char *comment_of(const lum_ini_line *line)
{
    const char *next = line->bytes + (line->value - (line->bytes + line->size + 1));
    const char quote = *next;
    if (quote != '"' && quote != '\'')
        return next + strlen(line->value);
    while (*++next != quote)
        next += quote == '"' && *next == '\\';
    return next + 1;
}

static lum_status insert_pair(lum_ini_document *document, size_t index, const char *key, const char *value,
                              const char *comment)
{
    const size_t size = strlen(key) + 2 * strlen(value) + strlen(comment) + sizeof " = \"\" ";
    char *bytes = lum_allocate(1, size, what);
    if (!bytes)
        return lum_error_status();
    const bool is_quoted = needs_quotes(value);
    char *end = stpcpy(stpcpy(bytes, key), is_quoted ? " = \"" : " = ");
    for (; *value; value++) {
        const char *special = is_quoted ? strchr(escaped, *value) : NULL;
        if (special)
            *end++ = '\\';
        *end++ = *(special ? &escapes[special - escaped] : value);
    }
    end = stpcpy(end, is_quoted ? "\"" : "");
    if (*(comment += strspn(comment, blanks)))
        end = stpcpy(stpcpy(end, *comment == '#' && !strchr(blanks, comment[1]) ? " ;" : " "), comment);
    const lum_status status = insert(document, index, bytes, (size_t)(end - bytes));
    if (status == LUM_OK)
        line_at(document, index)->is_known = true;
    free(bytes);
    return status;
}

/* Sets `place` to what follows the section's last key, and adds the section if need be. */
static lum_status find_place(lum_ini_document *document, const char *section, size_t *place)
{
    for (*place = line_count(document); *place; --*place) {
        const lum_ini_line *line = line_at(document, *place - 1);
        if (lum_word_is(line->section, section) && !has_ended(line->bytes))
            return LUM_OK;
    }
    char header[MAX_SECTION_SIZE + 3];
    const size_t length = (size_t)snprintf(header, sizeof header, "[%s]", section), count = line_count(document);
    if (count && line_at(document, count - 1)->size && insert(document, count, "", 0) != LUM_OK)
        return lum_error_status();
    *place = line_count(document) + 1;
    return insert(document, *place - 1, header, length);
}

lum_status lum_ini_set(lum_ini_document *document, const char *section, const char *key, const char *value)
{
    size_t place;
    for (place = line_count(document); place--;) {
        if (!has_key(line_at(document, place), section, key))
            continue;
        if (value && insert_pair(document, place + 1, key, value, comment_of(line_at(document, place))) != LUM_OK)
            return lum_error_status();
        erase(document, place);
        if (value)
            return LUM_OK;
    }
    if (!value)
        return LUM_OK;
    return find_place(document, section, &place) == LUM_OK ? insert_pair(document, place, key, value, "")
                                                           : lum_error_status();
}

bool lum_ini_is_key(const char *key)
{
    return !strchr(" \t[;#", *key) && !is_blank(key[strlen(key) - 1]) && !strpbrk(key, "=:\r\n");
}

void lum_ini_free(lum_ini_document *document)
{
    LUM_FOR_EACH_INI_LINE(line, document)
        free(line->bytes);
    lum_vector_free(&document->lines);
    *document = (lum_ini_document){ 0 };
}
