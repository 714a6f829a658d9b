/* A file is comments that begin with #, a header such as "x = 3, y = 3, rule = B3/S23", and cells such as "b2o$2o$bo!":
 * b is dead, o is alive, $ ends a row, a number repeats what follows it, and ! ends the pattern. */
#include "rle.h"

#include <string.h>

enum {
    WORDS_SIZE = 128
};

typedef struct scanner {
    const char *next, *end;
    size_t line;
} scanner;

static char lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

/* Leaves plain text with \n line ends. All that matters is ASCII, so UTF-16 only needs its zero bytes taken out. */
static void normalize(lum_bytes *file)
{
    const bool wide = strncmp(file->data, "\xff\xfe", 2) == 0 || strncmp(file->data, "\xfe\xff", 2) == 0;
    const size_t low = file->data[0] == '\xfe', step = wide ? 2 : 1;
    size_t length = 0;
    char previous = 0;
    for (size_t at = wide                                          ? 2
                     : strncmp(file->data, "\xef\xbb\xbf", 3) == 0 ? 3
                                                                   : 0;
         at + step <= file->size; at += step) {
        char character = file->data[at];
        if (wide)
            character = file->data[at + !low] ? '?' : file->data[at + low];
        if (character != '\n' || previous != '\r')
            file->data[length++] = character == '\r' ? '\n' : character;
        previous = character;
    }
    file->data[file->size = length] = '\0';
}

static const char *line_end(const scanner *text)
{
    const char *end = memchr(text->next, '\n', (size_t)(text->end - text->next));
    return end ? end : text->end;
}

/* A no-break space comes with text that was copied from a web page. */
static void skip_spaces(scanner *text)
{
    for (;;) {
        if (strncmp(text->next, "\xc2\xa0", 2) == 0)
            text->next += 2;
        else if (is_one_of(*text->next, " \t\n\f\v"))
            text->line += *text->next++ == '\n';
        else
            return;
    }
}

/* Skips comments too. */
static void skip_blanks(scanner *text)
{
    for (skip_spaces(text); *text->next == '#'; skip_spaces(text))
        text->next = line_end(text);
}

/* `rule` is in lower case, without spaces, and may go on with the shape of its grid. */
static lum_status check_rule(const char *rule, size_t line)
{
    static const char *const conway[] = { "b3/s23", "b3s23", "b3/s32", "s23/b3",     "s23b3",
                                          "23/3",   "life",  "conway", "lifehistory" };
    const size_t length = strcspn(rule, ":,");
    if (rule[length] == ':' && strcmp(rule + length, ":t4096,4096") != 0)
        return lum_fail(LUM_ERROR_INVALID,
                        "line %zu: the grid is \"%s\", and only a torus of 4096 by 4096 is supported", line,
                        rule + length + 1);
    for (size_t i = 0; i < sizeof conway / sizeof *conway; i++)
        if (strlen(conway[i]) == length && strncmp(conway[i], rule, length) == 0)
            return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "line %zu: the rule is \"%s\", and only B3/S23 is supported", line, rule);
}

/* Takes the rest of the line, in lower case and without spaces. */
static void read_words(scanner *text, char words[WORDS_SIZE])
{
    size_t length = 0;
    for (const char *end = line_end(text); text->next < end; text->next++)
        if (*text->next > ' ' && *text->next < 0x7f && length < WORDS_SIZE - 1)
            words[length++] = lower(*text->next);
    words[length] = '\0';
}

/* Programs disagree about the header's size, and the cells give it anyway, so only the rule is read. Old files have
 * that in a comment. */
static lum_status read_preamble(scanner *text)
{
    char words[WORDS_SIZE];
    for (skip_spaces(text); *text->next == '#'; skip_spaces(text)) {
        const bool has_rule = text->next[1] == 'r';
        read_words(text, words);
        if (strncmp(words, "#life1.0", 8) == 0)
            return lum_fail(LUM_ERROR_INVALID, "it is in the Life %.4s format, not RLE", words + 5);
        if (has_rule && strchr(words, '/') && check_rule(words + 2, text->line) != LUM_OK)
            return LUM_ERROR_INVALID;
    }
    if (text->next == text->end || *text->next == '!')
        return lum_fail(LUM_ERROR_INVALID, "it holds no pattern in the RLE format");
    if (lower(*text->next) != 'x')
        return LUM_OK;

    read_words(text, words);
    if (strncmp(words, "x=", 2) != 0)
        return lum_fail(LUM_ERROR_INVALID, "line %zu: the header should be like \"x = 3, y = 3\"", text->line);
    const char *rule = strstr(words, "rule=");
    return rule ? check_rule(rule + strlen("rule="), text->line) : LUM_OK;
}

/* A long line may be broken anywhere, even within a number. */
static size_t read_count(scanner *text)
{
    size_t count = 0;
    bool given = false;
    for (; *text->next >= '0' && *text->next <= '9'; given = true, skip_blanks(text)) {
        const size_t digit = (size_t)(*text->next++ - '0');
        count = count > RLE_MAX_SIDE ? count : count * 10 + digit;
    }
    return given ? count : 1;
}

/* Programs for more states than two write . and A, and their odd letters are alive. */
static lum_status read_cells(scanner *text, void (*live)(void *, size_t, size_t, size_t), void *data)
{
    size_t x = 0, y = 0;
    for (skip_blanks(text); text->next < text->end; text->next++, skip_blanks(text)) {
        const size_t count = read_count(text);
        const char tag = lower(*text->next);
        const bool alive = is_one_of(tag, "oace");
        if (tag == '!')
            return LUM_OK;
        if (text->next == text->end)
            break;
        if (!alive && !is_one_of(tag, "b.df$"))
            return lum_fail(LUM_ERROR_INVALID, "line %zu: \"%.12s\" is not a run of cells", text->line, text->next);
        if (alive && (x + count > RLE_MAX_SIDE || y >= RLE_MAX_SIDE))
            return lum_fail(LUM_ERROR_LIMIT, "line %zu: the pattern is larger than %d by %d", text->line, RLE_MAX_SIDE,
                            RLE_MAX_SIDE);
        if (alive)
            live(data, x, y, count);
        x = tag == '$' ? 0 : x + count;
        y += tag == '$' ? count : 0;
    }
    return lum_fail(LUM_ERROR_INVALID, "line %zu: the pattern does not end with \"!\", so it may be cut short",
                    text->line);
}

lum_status rle_read(lum_bytes *file, void (*live)(void *data, size_t x, size_t y, size_t length), void *data)
{
    normalize(file);
    scanner text = { file->data, file->data + file->size, 1 };
    return read_preamble(&text) == LUM_OK ? read_cells(&text, live, data) : LUM_ERROR_INVALID;
}
