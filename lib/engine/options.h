/* The options. One table drives the command line, the keys of a configuration file, and the help. */
#pragma once

#include "base/text.h"
#include "base/word.h"

#include <lumina/status.h>

#include <stdio.h>

typedef struct lum_whole_option {
    bool given;
    uint64_t value;
} lum_whole_option;

typedef struct lum_real_option {
    bool given;
    double value;
} lum_real_option;

typedef struct lum_size_option {
    uint32_t width, height; /* 0 unless given */
} lum_size_option;

typedef struct lum_list_option {
    const char *values[64];
    size_t count;
} lum_list_option;

/* All zeroes is the defaults. Text points into the command line, or into a lum_config. */
typedef struct lum_options {
    bool help, version;
    bool headless, offscreen, audio, fast, no_pin, profile, hash, validate, print_schedule, watch;
    bool resume, is_resume_given, no_black_box, check_determinism;
    lum_list_option assets, settings;
    lum_whole_option ticks, workers, seed, chaos, on_hang;
    lum_real_option tick_rate, watchdog, trace_slow, autosave, stop_timeout;
    const char *log_level, *log_file, *log_json, *report_dir, *trace, *save, *load, *audio_out, *screenshot;
    const char *record, *replay, *config, *control, *listen, *state_dir, *new_module;
    lum_size_option size;

    char *const *operands; /* what follows the options */
    size_t operand_count;
    uint64_t typed; /* a bit for each option on the command line */
} lum_options;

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
