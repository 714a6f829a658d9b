/* Parses numbers and booleans, and suggests the nearest name for a misspelt one. */
#include "base/value_parser.h"

#include "base/compiler.h"

#include <lumina/status.h>

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LETTERS = 63 /* that are compared */
};

static int fold(char letter)
{
    return letter == '_' ? '-' : lum_fold_case(letter);
}

bool lum_word_is_digits(const char *word)
{
    return *word && !word[strspn(word, "0123456789")];
}

bool lum_word_whole(const char *word, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(word, &end, word[0] == '0' && fold(word[1]) == 'x' ? 16 : 10);
    return lum_is_digit(*word) && !*end && !errno;
}

/* The C library keeps this locale ready, so asking for it cannot fail. */
bool lum_word_real(const char *word, double *value)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    const char first = word[*word == '-' || *word == '+'];
    char *end;
    *value = strtod_l(word, &end, plain);
    freelocale(plain);
    return (lum_is_digit(first) || first == '.') && end != word && !*end && isfinite(*value);
}

bool lum_word_switch(const char *word, bool *value)
{
    static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };
    for (size_t i = 0; i < LUM_COUNT_OF(words); i++) {
        if (lum_word_is(word, words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

bool lum_word_is(const char *word, const char *name)
{
    while (*word && fold(*word) == fold(*name))
        word++, name++;
    return *word == *name;
}

/* The fewest letters to add, drop or change. */
static size_t distance(const lum_guess *guess, const char *name, size_t length)
{
    size_t row[MOST_LETTERS + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < guess->length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed = diagonal + (fold(guess->word[i]) != fold(name[j - 1]));
            diagonal = row[j];
            row[j] = LUM_MIN(LUM_MIN(row[j], row[j - 1]) + 1, changed);
        }
    }
    return row[length];
}

lum_guess lum_guess_start(const char *word, size_t length, bool insists)
{
    return (lum_guess){ word, LUM_MIN(length, MOST_LETTERS), .reach = insists ? SIZE_MAX : LUM_MIN(length / 2, 2) + 1 };
}

static void try_name(lum_guess *guess, const char *name, size_t length)
{
    const size_t apart = distance(guess, name, length = LUM_MIN(length, MOST_LETTERS));
    if (apart >= guess->reach)
        return;
    guess->reach = apart;
    *(char *)mempcpy(guess->nearest, name, length) = '\0';
}

void lum_guess_try(lum_guess *guess, const char *name)
{
    try_name(guess, name, strlen(name));
}

void lum_guess_try_each(lum_guess *guess, const char *names)
{
    for (size_t length; (length = strcspn(names, "|")); names += length + (names[length] == '|'))
        try_name(guess, names, length);
}

const char *lum_guess_hint(lum_guess *guess, const char *prefix)
{
    if (*guess->nearest)
        snprintf(guess->hint, sizeof guess->hint, "; did you mean %.8s%.63s?", prefix, guess->nearest);
    return guess->hint;
}

int lum_word_place(const char *word, size_t length, const char *names)
{
    char own[MOST_LETTERS + 1], name[MOST_LETTERS + 1];
    snprintf(own, sizeof own, "%.*s", (int)LUM_MIN(length, sizeof own), word);
    const char *next = names;
    for (int place = 0; *next; place++) {
        const size_t name_length = strcspn(next, "|");
        snprintf(name, sizeof name, "%.*s", (int)name_length, next);
        if (lum_word_is(own, name))
            return place;
        next += name_length + (next[name_length] == '|');
    }
    lum_guess guess = lum_guess_start(word, length, false);
    lum_guess_try_each(&guess, names);
    lum_fail(LUM_ERROR_INVALID, "\"%s\" is not one of %.200s%s", own, names, lum_guess_hint(&guess, ""));
    return -1;
}
