/* Reads the options. One table drives the command line, the keys of a configuration file, and the help. */
#pragma once

#include "base/text.h"
#include "base/value_parser.h"
#include "subsystem/run_options.h"

#include <lumina/status.h>

#include <stdio.h>

lum_status lum_options_parse(lum_options *options, char *const *words, size_t count);

typedef struct lum_option lum_option;

/* The option of a key in a file, or NULL once `guess` has been shown every key. */
const lum_option *lum_option_for_key(const char *key, lum_guess *guess);
bool lum_option_is_path(const lum_option *entry);
bool lum_option_repeats(const lum_option *entry);

/* Checks a file's value, and takes it unless the command line overrules it. */
lum_status lum_options_offer(lum_options *options, const lum_option *entry, const char *text);

/* Appends the names of those that differ and that a running engine cannot change. */
void lum_options_name_fixed_changes(const lum_options *old, const lum_options *fresh, lum_text *names);

void lum_options_print_help(FILE *file, bool has_own_module);
