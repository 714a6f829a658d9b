/* An option is spelled out in full: an abbreviation that works today would stop working when another is added. */
#include "engine/options.h"

#include "base/compiler.h"
#include "base/text.h"
#include "render/window.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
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

typedef struct option {
    const char *name;
    const char *value_name;
    value_type type;
    size_t offset;
    const char *help;
    double least, most;
} option;

#define AT(field) offsetof(lum_options, field)
#define UNLIMITED 0x1p64

static const option table[] = {
    { "headless", NULL, SWITCH, AT(headless), "open no window and no sound device", 0, 0 },
    { "size", "WxH", SIZE, AT(size), "of the window or the picture (default 1280x720)", 1, LUM_MAX_WINDOW_SIDE },
    { "screenshot", "FILE", TEXT, AT(screenshot), "write the last frame as a PNG file", 0, 0 },
    { "offscreen", NULL, SWITCH, AT(offscreen), "like --headless, but draw every frame", 0, 0 },
    { "audio", NULL, SWITCH, AT(audio), "open the sound device all the same", 0, 0 },
    { "audio-out", "FILE", TEXT, AT(audio_out), "write the sound to a WAV file instead, tick by tick", 0, 0 },
    { "ticks", "N", WHOLE, AT(ticks), "stop after N ticks", 0, UNLIMITED },
    { "fast", NULL, SWITCH, AT(fast), "run one tick a frame, without waiting for the clock", 0, 0 },
    { "tick-rate", "HZ", REAL, AT(tick_rate), "ticks a second (default 60)", 0.01, 10000 },
    { "seed", "N", WHOLE, AT(seed), "seed the world's random streams (default 0)", 0, UNLIMITED },
    { "load", "FILE", TEXT, AT(load), "go on from a save", 0, 0 },
    { "save", "FILE", TEXT, AT(save), "save the world after a clean stop", 0, 0 },
    { "autosave", "SECONDS", REAL, AT(autosave), "save that often, keeping the last three", 0.001, 1e9 },
    { "resume", NULL, SWITCH, AT(resume), "go on from the newest whole autosave, if there is any", 0, 0 },
    { "record", "FILE", TEXT, AT(record), "write all that a replay needs", 0, 0 },
    { "replay", "FILE", TEXT, AT(replay), "run a recording again, and compare its hashes", 0, 0 },
    { "no-black-box", NULL, SWITCH, AT(no_black_box), "keep no replay for hang and crash reports", 0, 0 },
    { "hash", NULL, SWITCH, AT(hash), "print the hash of the world at exit", 0, 0 },
    { "assets", "DIR", LIST, AT(assets), "look for assets in DIR; may be repeated", 0, 0 },
    { "watch", NULL, SWITCH, AT(watch), "reload the module and the assets when they change", 0, 0 },
    { "workers", "N", WHOLE, AT(workers), "worker threads; 0 works (default: CPUs minus one)", 0, 1024 },
    { "no-pin", NULL, SWITCH, AT(no_pin), "let the kernel move workers between CPUs", 0, 0 },
    { "chaos", "SEED", WHOLE, AT(chaos), "schedule awkwardly, to flush out races", 1, UNLIMITED },
    { "check-determinism", NULL, SWITCH, AT(check_determinism), "run three ways, and name the first difference", 0, 0 },
    { "validate", NULL, SWITCH, AT(validate), "make the costly checks of what systems touch", 0, 0 },
    { "print-schedule", NULL, SWITCH, AT(print_schedule), "show which systems run together, and why not", 0, 0 },
    { "log-level", "LEVELS", TEXT, AT(log_level), "such as info,audio=debug (default info)", 0, 0 },
    { "log-file", "FILE", TEXT, AT(log_file), "also log to FILE, rotated at 16 MiB", 0, 0 },
    { "log-json", "FILE", TEXT, AT(log_json), "the same, as JSON lines", 0, 0 },
    { "watchdog", "SECONDS", REAL, AT(watchdog), "report a longer frame as a hang (default 8; 0: never)", 0, 1e6 },
    { "on-hang", "report|abort", CHOICE, AT(on_hang), "go on after the report (default), or die", 0, 0 },
    { "report-dir", "DIR", TEXT, AT(report_dir), "where hang and crash reports go", 0, 0 },
    { "trace", "FILE", TEXT, AT(trace), "write the whole run as JSON for Perfetto", 0, 0 },
    { "trace-slow", "MS", REAL, AT(trace_slow), "keep the trace around each slower frame", 0.001, 1e9 },
    { "profile", NULL, SWITCH, AT(profile), "print the times of systems, zones and workers at exit", 0, 0 },
    { "help", NULL, SWITCH, AT(help), "show this, and exit", 0, 0 },
    { "version", NULL, SWITCH, AT(version), "show the version, and exit", 0, 0 },
};

void lum_options_print_help(FILE *file)
{
    for (const option *entry = table; entry < table + LUM_COUNT_OF(table); entry++) {
        char usage[64];
        snprintf(usage, sizeof usage, "--%s %s", entry->name, entry->value_name ? entry->value_name : "");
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

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static lum_status read_whole(const option *entry, const char *text, lum_whole_option *result)
{
    const uint64_t most = entry->most < UNLIMITED ? (uint64_t)entry->most : UINT64_MAX;
    const bool hexadecimal = strncasecmp(text, "0x", 2) == 0;
    char *end;
    errno = 0;
    const uint64_t value = strtoull(text, &end, hexadecimal ? 16 : 10);
    if (!is_digit(*text) || *end || errno || value < (uint64_t)entry->least || value > most)
        return lum_fail(LUM_ERROR_INVALID, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                        entry->name, (uint64_t)entry->least, most, text);
    *result = (lum_whole_option){ true, value };
    return LUM_OK;
}

static lum_status read_real(const option *entry, const char *text, lum_real_option *result)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return lum_fail(LUM_ERROR_NO_MEMORY, "out of memory for reading --%s", entry->name);
    char *end;
    const double value = strtod_l(text, &end, plain);
    freelocale(plain);
    if (!(is_digit(*text) || *text == '.') || *end || !(value >= entry->least && value <= entry->most))
        return lum_fail(LUM_ERROR_INVALID, "--%s takes a number from %g to %.0f%s, not \"%s\"", entry->name,
                        entry->least, entry->most, strchr(text, ',') ? " with a point before its fraction" : "", text);
    *result = (lum_real_option){ true, value };
    return LUM_OK;
}

static lum_status read_size(const option *entry, const char *text, lum_size_option *result)
{
    char *end;
    const double width = (double)strtoull(text, &end, 10);
    const double height = is_digit(*text) && width > 0 && (*end | 0x20) == 'x' && is_digit(end[1])
                              ? (double)strtoull(end + 1, &end, 10)
                              : 0;
    if (height < entry->least || *end || width > entry->most || height > entry->most)
        return lum_fail(LUM_ERROR_INVALID, "--%s takes a width and a height from %g to %g, as in 1280x720, not \"%s\"",
                        entry->name, entry->least, entry->most, text);
    *result = (lum_size_option){ (uint32_t)width, (uint32_t)height };
    return LUM_OK;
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
    return lum_fail(LUM_ERROR_INVALID, "--%s takes %s, not \"%s\"", entry->name, entry->value_name, text);
}

static lum_status set(lum_options *options, const option *entry, const char *text)
{
    void *field = (char *)options + entry->offset;
    if (entry->type == SWITCH && text)
        return lum_fail(LUM_ERROR_INVALID, "--%s takes no value", entry->name);
    if (entry->type != SWITCH && (!text || !*text))
        return lum_fail(LUM_ERROR_INVALID, "--%s needs a value: %s", entry->name, entry->value_name);
    switch (entry->type) {
    case SWITCH:
        *(bool *)field = true;
        break;
    case TEXT:
        *(const char **)field = text;
        break;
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

/* The fewest letters to add, drop or change. `name` is one of the table's. */
static size_t distance(const char *word, size_t length, const char *name)
{
    size_t row[32];
    const size_t name_length = strlen(name);
    for (size_t j = 0; j <= name_length; j++)
        row[j] = j;
    for (size_t i = 0; i < length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= name_length; j++) {
            const size_t changed = diagonal + ((word[i] | 0x20) != name[j - 1]);
            diagonal = row[j];
            row[j] = LUM_MIN(LUM_MIN(row[j], row[j - 1]) + 1, changed);
        }
    }
    return row[name_length];
}

/* Returns NULL after lum_fail. */
static const option *find(const char *word)
{
    const char *name = strcmp(word, "-h") == 0 ? "help" : word + strspn(word, "-");
    const size_t length = strcspn(name, "=");
    const option *nearest = NULL;
    size_t least = LUM_MIN(length / 2, 2) + 1;
    for (const option *entry = table; entry < table + LUM_COUNT_OF(table); entry++) {
        if (strncmp(entry->name, name, length) == 0 && !entry->name[length] && (name == word + 2 || !word[2]))
            return entry;
        const size_t apart = distance(name, LUM_MIN(length, 64), entry->name);
        if (apart < least) {
            least = apart;
            nearest = entry;
        }
    }
    if (nearest)
        lum_fail(LUM_ERROR_INVALID, "unknown option \"%s\"; did you mean --%s?", word, nearest->name);
    else
        lum_fail(LUM_ERROR_INVALID, "unknown option \"%s\"", word);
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
    }
    options->operands = words + next;
    options->operand_count = count - next;
    return LUM_OK;
}
