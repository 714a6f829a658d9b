/* The options of a run, as service/options.c reads them from the command line and the configuration. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LUM_DEFAULT_CHECK_TICKS = 600 /* of --check-determinism and --check-rollback */
};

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
    bool resume, is_resume_given, no_black_box, check_determinism, check_rollback;
    lum_list_option assets, settings;
    lum_whole_option ticks, workers, seed, chaos, on_hang;
    lum_real_option tick_rate, watchdog, trace_slow, autosave, stop_timeout;
    const char *log_level, *log_file, *log_json, *report_dir, *trace, *save, *load, *audio_out, *screenshot;
    const char *record, *replay, *config, *control, *listen, *state_dir, *new_module, *preferences;
    lum_size_option size;
    const char *history, *until, *diff;
    lum_whole_option seek, timeline, input_delay, rollback_window;
    const char *password_file, *net_key, *net_cert, *net_ca, *net_sim;

    char *const *operands; /* what follows the options */
    size_t operand_count;
    uint64_t typed; /* a bit for each option on the command line */
} lum_options;
