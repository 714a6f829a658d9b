/* Parses the words that users type, in any locale: numbers, booleans and names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* tolower would follow the locale, and in Turkish the capital of i is not I. */
static inline char lum_fold_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static inline bool lum_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Whether it is one or more decimal digits, and nothing else. */
bool lum_word_is_digits(const char *word);

/* Each takes all of `word`, or returns false. A whole number may be hexadecimal, and a real one is finite. */
bool lum_word_whole(const char *word, uint64_t *value);
bool lum_word_real(const char *word, double *value);
bool lum_word_switch(const char *word, bool *value);

/* Case does not count, and "_" is "-". */
bool lum_word_is(const char *word, const char *name);

/* The place of a word in a list such as "closed|open|locked". Returns -1 after lum_fail. */
int lum_word_place(const char *word, size_t length, const char *names);

/* The search for what a word was meant to be. */
typedef struct lum_guess {
    const char *word;
    size_t length;
    size_t reach; /* a name is taken if it is fewer letters away than this */
    char nearest[64], hint[96];
} lum_guess;

/* With `insists` it settles for the nearest name, however far that is. */
lum_guess lum_guess_start(const char *word, size_t length, bool insists);
void lum_guess_try(lum_guess *guess, const char *name);

/* Tries each of a list such as "report|abort". */
void lum_guess_try_each(lum_guess *guess, const char *names);

/* "; did you mean PREFIXNAME?", or "". */
const char *lum_guess_hint(lum_guess *guess, const char *prefix);

#define LUM_SWITCH_WORDS "yes|no|true|false|on|off"
