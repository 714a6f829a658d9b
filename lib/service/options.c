/* Lists the options, parses them, and prints their help.
 *
 * An option is spelled out in full: an abbreviation that works today would stop working when another is added. */
#include "service/options.h"

#include "log/category_levels.h"
#include "match/session.h"
#include "net/address.h"
#include "net/impairment.h"
#include "render/window.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

typedef enum value_type {
    SWITCH,
    WHOLE,
    REAL,
    TEXT,
    SIZE,
    LIST,   /* text that may be given many times, for a lum_list_option */
    CHOICE, /* one of the words in `value_name`; its index goes to a lum_whole_option */
} value_type;

enum {
    PATH = 1 << 0,       /* in a file, it starts from that file's folder */
    TYPED_ONLY = 1 << 1, /* no key of a file */
    LIVE = 1 << 2,       /* a replay passes over it in a file, so that the server's own file will do */
    ORIGIN = 1 << 3,     /* it says where the world comes from, so one on the command line overrules all in a file */
    REREAD = 1 << 4,     /* SIGHUP can change it */
    HOST_ONLY = 1 << 5,  /* a program with a module of its own does not offer it */
};

typedef struct lum_option {
    const char *name;
    const char *value_name;
    value_type type;
    size_t offset;
    const char *help;
    double least, most;
    unsigned traits;
} option;

#define AT(field) offsetof(lum_options, field)
#define UNLIMITED 0x1p64

static const option table[] = {
    { "headless", NULL, SWITCH, AT(headless), .help = "open no window and no sound device" },
    { "size", "WxH", SIZE, AT(size), .help = "of the window or the picture (default 1280x720)", 1,
      LUM_MAX_WINDOW_SIDE },
    { "screenshot", "FILE", TEXT, AT(screenshot), .help = "write the last frame as a PNG file", .traits = PATH },
    { "offscreen", NULL, SWITCH, AT(offscreen), .help = "like --headless, but draw every frame" },
    { "audio", NULL, SWITCH, AT(audio), .help = "open the sound device all the same" },
    { "audio-out", "FILE", TEXT, AT(audio_out), .help = "write the sound to a WAV file instead, tick by tick",
      .traits = PATH },
    { "ticks", "N", WHOLE, AT(ticks), .help = "stop after N ticks", 0, UNLIMITED },
    { "fast", NULL, SWITCH, AT(fast), .help = "run one tick a frame, without waiting for the clock" },
    { "tick-rate", "HZ", REAL, AT(tick_rate), .help = "ticks a second (default 60)", 0.01, 10000 },
    { "seed", "N", WHOLE, AT(seed), .help = "seed the world's random streams (default 0)", 0, UNLIMITED },
    { "load", "FILE", TEXT, AT(load), .help = "go on from a save", .traits = PATH | ORIGIN },
    { "save", "FILE", TEXT, AT(save), .help = "save the world at exit", .traits = PATH | LIVE },
    { "autosave", "SECONDS", REAL, AT(autosave), .help = "save that often, keeping the last three", 0.001, 1e9,
      .traits = LIVE | REREAD },
    { "resume", NULL, SWITCH, AT(resume), .help = "go on from the newest autosave that loads, if any",
      .traits = ORIGIN },
    { "record", "FILE", TEXT, AT(record), .help = "write all that a replay needs", .traits = PATH | LIVE },
    { "replay", "FILE", TEXT, AT(replay), .help = "run a recording again, and compare its hashes",
      .traits = PATH | ORIGIN },
    { "seek", "TICK", WHOLE, AT(seek), .help = "go to that tick of the replay, and stop there", 0, UNLIMITED,
      TYPED_ONLY },
    { "until", "CONDITION", TEXT, AT(until), .help = "stop it at \"FIELD > 3\" or \"nan\", and name the writer",
      .traits = TYPED_ONLY },
    { "history", "FIELD", TEXT, AT(history), .help = "print each change of ENTITY.COMPONENT.FIELD in it",
      .traits = TYPED_ONLY },
    { "diff", "FILE", TEXT, AT(diff), .help = "find where it parts from another recording", .traits = TYPED_ONLY },
    { "timeline", "MIB", WHOLE, AT(timeline), .help = "memory for rewinding (default 256; headless: 0)", 0, 1 << 20,
      .traits = LIVE },
    { "no-black-box", NULL, SWITCH, AT(no_black_box), .help = "keep no replay for hang and crash reports" },
    { "hash", NULL, SWITCH, AT(hash), .help = "print the hash of the world at exit" },
    { "assets", "DIR", LIST, AT(assets), .help = "look for assets in DIR; may be repeated", .traits = PATH },
    { "watch", NULL, SWITCH, AT(watch), .help = "reload the module and the assets when they change" },
    { "config", "FILE", TEXT, AT(config), .help = "read options and settings from FILE", .traits = TYPED_ONLY },
    { "set", "NAME=VALUE", LIST, AT(settings), .help = "give one of the module's settings", .traits = TYPED_ONLY },
    { "preferences", "FILE", TEXT, AT(preferences), .help = "keep the player's preferences and bindings in FILE",
      .traits = PATH | LIVE },
    { "listen", "ADDRESS", TEXT, AT(listen), .help = "serve on PORT or HOST:PORT, not the module's" },
    { "password-file", "FILE", TEXT, AT(password_file), .help = "ask clients for this password, or give it to a server",
      .traits = PATH | LIVE },
    { "net-key", "FILE", TEXT, AT(net_key), .help = "serve with this private key, not one of its own",
      .traits = PATH | LIVE },
    { "net-cert", "FILE", TEXT, AT(net_cert), .help = "and with this chain of certificates", .traits = PATH | LIVE },
    { "net-ca", "FILE", TEXT, AT(net_ca), .help = "trust these authorities, not the system's", .traits = PATH | LIVE },
    { "net-sim", "CONDITIONS", TEXT, AT(net_sim), .help = "a bad network, as in rtt=150,jitter=30,loss=10",
      .traits = LIVE },
    { "input-delay", "TICKS", WHOLE, AT(input_delay), .help = "in a match, before input counts (default 2)", 0,
      LUM_MAX_INPUT_DELAY },
    { "rollback-window", "N", WHOLE, AT(rollback_window), .help = "ticks that a match may predict (default 12)", 0,
      LUM_MAX_ROLLBACK_WINDOW },
    { "control", "PATH", TEXT, AT(control), .help = "take commands from lumina-ctl at this socket",
      .traits = PATH | LIVE },
    { "state-dir", "DIR", TEXT, AT(state_dir), .help = "keep saves and reports in DIR, and resume",
      .traits = PATH | LIVE },
    { "stop-timeout", "SECONDS", REAL, AT(stop_timeout), .help = "end a slower stop with a report (default 25)", 0.01,
      1e6, REREAD },
    { "workers", "N", WHOLE, AT(workers), .help = "worker threads; 0 works (default: CPUs minus one)", 0, 1024 },
    { "no-pin", NULL, SWITCH, AT(no_pin), .help = "let the kernel move workers between CPUs" },
    { "chaos", "SEED", WHOLE, AT(chaos), .help = "schedule awkwardly, to flush out races", 1, UNLIMITED },
    { "check-determinism", NULL, SWITCH, AT(check_determinism),
      .help = "run three ways, and name the first difference" },
    { "check-rollback", NULL, SWITCH, AT(check_rollback),
      .help = "run every tick again, and name the first difference" },
    { "validate", NULL, SWITCH, AT(validate), .help = "make the costly checks of what systems touch" },
    { "print-schedule", NULL, SWITCH, AT(print_schedule), .help = "show which systems run together, and why not" },
    { "log-level", "LEVELS", TEXT, AT(log_level), .help = "such as info,audio=debug (default info)", .traits = REREAD },
    { "log-file", "FILE", TEXT, AT(log_file), .help = "also log to FILE, rotated at 16 MiB",
      .traits = PATH | LIVE | REREAD },
    { "log-json", "FILE", TEXT, AT(log_json), .help = "the same, as JSON lines", .traits = PATH | LIVE | REREAD },
    { "watchdog", "SECONDS", REAL, AT(watchdog), .help = "report a longer frame as a hang (default 8; 0: never)", 0,
      1e6 },
    { "on-hang", "report|abort", CHOICE, AT(on_hang), .help = "go on after the report (default), or die" },
    { "report-dir", "DIR", TEXT, AT(report_dir), .help = "where hang and crash reports go", .traits = PATH },
    { "trace", "FILE", TEXT, AT(trace), .help = "write the whole run as JSON for Perfetto", .traits = PATH },
    { "trace-slow", "MS", REAL, AT(trace_slow), .help = "keep the trace around each slower frame", 0.001, 1e9 },
    { "profile", NULL, SWITCH, AT(profile), .help = "print the times of systems, zones and workers at exit" },
    { "new", "DIR", TEXT, AT(new_module), .help = "write a starter module and its Makefile, and exit",
      .traits = TYPED_ONLY | HOST_ONLY },
    { "help", NULL, SWITCH, AT(help), .help = "show this, and exit", .traits = TYPED_ONLY },
    { "version", NULL, SWITCH, AT(version), .help = "show the version, and exit", .traits = TYPED_ONLY },
};

_Static_assert(LUM_COUNT_OF(table) <= 64, "each has a bit in lum_options.typed");

void lum_options_print_help(FILE *file, bool has_own_module)
{
    for (const option *entry = table; entry < table + LUM_COUNT_OF(table); entry++) {
        char usage[64];
        snprintf(usage, sizeof usage, "--%s %s", entry->name, entry->value_name ? entry->value_name : "");
        if (!has_own_module || !(entry->traits & HOST_ONLY))
            fprintf(file, "  %-22s  %s\n", usage, entry->help);
    }
}

static lum_status add_to_list(const option *entry, const char *text, lum_list_option *list)
{
    if (list->count == LUM_COUNT_OF(list->values))
        return lum_fail(LUM_ERROR_LIMIT, "--%s can be given %zu times", entry->name, list->count);
    list->values[list->count++] = text;
    return LUM_OK;
}

static lum_status read_whole(const option *entry, const char *text, lum_whole_option *result)
{
    const uint64_t most = entry->most < UNLIMITED ? (uint64_t)entry->most : UINT64_MAX;
    uint64_t value;
    if (!lum_word_whole(text, &value) || value < (uint64_t)entry->least || value > most)
        return lum_fail(LUM_ERROR_INVALID, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                        entry->name, (uint64_t)entry->least, most, text);
    *result = (lum_whole_option){ true, value };
    return LUM_OK;
}

static lum_status read_real(const option *entry, const char *text, lum_real_option *result)
{
    double value;
    if (!lum_word_real(text, &value) || value < entry->least || value > entry->most)
        return lum_fail(LUM_ERROR_INVALID, "--%s takes a number from %g to %.0f%s, not \"%s\"", entry->name,
                        entry->least, entry->most, strchr(text, ',') ? " with a point before its fraction" : "", text);
    *result = (lum_real_option){ true, value };
    return LUM_OK;
}

static lum_status read_size(const option *entry, const char *text, lum_size_option *result)
{
    char *end;
    const double width = (double)strtoull(text, &end, 10);
    const double height = lum_is_digit(*text) && width > 0 && (*end | 0x20) == 'x' && lum_is_digit(end[1])
                              ? (double)strtoull(end + 1, &end, 10)
                              : 0;
    if (height < entry->least || *end || width > entry->most || height > entry->most)
        return lum_fail(LUM_ERROR_INVALID, "--%s takes a width and a height from %g to %g, as in 1280x720, not \"%s\"",
                        entry->name, entry->least, entry->most, text);
    *result = (lum_size_option){ (uint32_t)width, (uint32_t)height };
    return LUM_OK;
}

static lum_status refuse_choice(const option *entry, const char *choices, const char *text, const char *others)
{
    lum_guess guess = lum_guess_start(text, strlen(text), false);
    lum_guess_try_each(&guess, others);
    return lum_fail(LUM_ERROR_INVALID, "--%s takes %s, not \"%s\"%s", entry->name, choices, text,
                    lum_guess_hint(&guess, ""));
}

static lum_status read_choice(const option *entry, const char *text, lum_whole_option *result)
{
    const char *choice = entry->value_name;
    for (uint64_t index = 0; *choice; index++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncasecmp(text, choice, length) == 0) {
            *result = (lum_whole_option){ true, index };
            return LUM_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return refuse_choice(entry, entry->value_name, text, entry->value_name);
}

static lum_status read_text(const option *entry, const char *text, const char **result)
{
    if ((entry->offset == AT(log_level) && lum_log_check_levels(text) != LUM_OK) ||
        (entry->offset == AT(listen) && lum_address_parse_own(text, &LUM_DEFAULT_ADDRESS) != LUM_OK) ||
        (entry->offset == AT(net_sim) && lum_impairment_parse(text, &(lum_impairment){ 0 }) != LUM_OK))
        return lum_fail(LUM_ERROR_INVALID, "--%s: %s", entry->name, lum_error_message());
    *result = text;
    return LUM_OK;
}

static lum_status set(lum_options *options, const option *entry, const char *text)
{
    void *field = (char *)options + entry->offset;
    if (entry->type != SWITCH && (!text || !*text))
        return lum_fail(LUM_ERROR_INVALID, "--%s needs a value: %s", entry->name, entry->value_name);
    switch (entry->type) {
    case SWITCH:
        options->is_resume_given |= entry->offset == AT(resume);
        text = text ? text : "yes";
        return lum_word_switch(text, field) ? LUM_OK : refuse_choice(entry, "yes or no", text, LUM_SWITCH_WORDS);
    case TEXT:
        return read_text(entry, text, field);
    case LIST:
        return add_to_list(entry, text, field);
    case WHOLE:
        return read_whole(entry, text, field);
    case REAL:
        return read_real(entry, text, field);
    case SIZE:
        return read_size(entry, text, field);
    case CHOICE:
        return read_choice(entry, text, field);
    }
    return LUM_OK;
}

/* Returns NULL after lum_fail. */
static const option *find(const char *word)
{
    const char *name = strcmp(word, "-h") == 0 ? "help" : word + strspn(word, "-");
    const size_t length = strcspn(name, "=");
    lum_guess guess = lum_guess_start(name, length, false);
    for (const option *entry = table; entry < table + LUM_COUNT_OF(table); entry++)
        if (strncmp(entry->name, name, length) == 0 && !entry->name[length] && (name == word + 2 || !word[2]))
            return entry;
    for (const option *entry = table; entry < table + LUM_COUNT_OF(table); entry++)
        lum_guess_try(&guess, entry->name);
    lum_fail(LUM_ERROR_INVALID, "unknown option \"%s\"%s", word, lum_guess_hint(&guess, "--"));
    return NULL;
}

lum_status lum_options_parse(lum_options *options, char *const *words, size_t count)
{
    size_t next = 0;
    while (next < count && words[next][0] == '-' && words[next][1]) {
        const char *word = words[next++];
        if (strcmp(word, "--") == 0)
            break;
        const option *entry = find(word);
        if (!entry)
            return LUM_ERROR_INVALID;
        const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
        if (!value && entry->type != SWITCH && next < count && strncmp(words[next], "--", 2) != 0)
            value = words[next++];
        const lum_status status = set(options, entry, value);
        if (status != LUM_OK)
            return status;
        options->typed |= UINT64_C(1) << (entry - table);
    }
    options->operands = next < count ? words + next : NULL;
    options->operand_count = count - next;
    return LUM_OK;
}

const option *lum_option_for_key(const char *key, lum_guess *guess)
{
    for (const option *entry = table; entry < table + LUM_COUNT_OF(table); entry++) {
        if (entry->traits & TYPED_ONLY)
            continue;
        if (lum_word_is(key, entry->name))
            return entry;
        lum_guess_try(guess, entry->name);
    }
    return NULL;
}

bool lum_option_is_path(const option *entry)
{
    return entry->traits & PATH;
}

bool lum_option_repeats(const option *entry)
{
    return entry->type == LIST;
}

static bool is_overruled(const lum_options *options, const option *entry)
{
    for (size_t i = 0; i < LUM_COUNT_OF(table); i++)
        if (options->typed >> i & 1 && (&table[i] == entry || table[i].traits & entry->traits & ORIGIN ||
                                        (table[i].offset == AT(replay) && entry->traits & LIVE)))
            return true;
    return false;
}

lum_status lum_options_offer(lum_options *options, const option *entry, const char *text)
{
    return set(is_overruled(options, entry) ? &(lum_options){ 0 } : options, entry, text);
}

static bool are_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool are_same(const option *entry, const void *a, const void *b)
{
    const lum_whole_option *wholes[] = { a, b };
    const lum_real_option *reals[] = { a, b };
    const lum_list_option *lists[] = { a, b };
    size_t alike = 0;
    switch (entry->type) {
    case SWITCH:
        return *(const bool *)a == *(const bool *)b;
    case SIZE:
        return memcmp(a, b, sizeof(lum_size_option)) == 0;
    case TEXT:
        return are_same_text(*(const char *const *)a, *(const char *const *)b);
    case REAL:
        return reals[0]->given == reals[1]->given && reals[0]->value == reals[1]->value;
    case LIST:
        while (alike < lists[0]->count && are_same_text(lists[0]->values[alike], lists[1]->values[alike]))
            alike++;
        return alike == lists[0]->count && alike == lists[1]->count;
    default:
        return wholes[0]->given == wholes[1]->given && wholes[0]->value == wholes[1]->value;
    }
}

void lum_options_name_fixed_changes(const lum_options *old, const lum_options *fresh, lum_text *names)
{
    for (const option *entry = table; entry < table + LUM_COUNT_OF(table); entry++) {
        if (entry->traits & REREAD ||
            are_same(entry, (const char *)old + entry->offset, (const char *)fresh + entry->offset))
            continue;
        lum_text_add_string(names, names->length ? ", " : "");
        lum_text_add_string(names, entry->name);
    }
}
