/* The table of categories, and the list that sets their levels. */
#include "log/category_levels.h"

#include "base/sized_struct.h"
#include "base/value_parser.h"

#include <pthread.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MAX_CATEGORIES = 1024,
    MAX_RULES = 64,
    LEVEL_OFF = LUM_LEVEL_COUNT
};

typedef struct rule {
    char category[LUM_CATEGORY_NAME_SIZE];
    int least_level;
} rule;

typedef struct rule_set {
    int least_level; /* for a category without a rule */
    size_t count;
    rule rules[MAX_RULES];
} rule_set;

typedef struct span {
    const char *start;
    size_t length;
} span;

static const char *const level_names[] = { "debug", "info", "warning", "error", [LEVEL_OFF] = "off" };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rule_set current = { .least_level = LUM_LOG_LEVEL_INFO };
static size_t category_count;
static char names[MAX_CATEGORIES][LUM_CATEGORY_NAME_SIZE];
static char gates[MAX_CATEGORIES * LUM_LEVEL_COUNT];

const char *lum_log_level_name(lum_log_level level)
{
    return level_names[level];
}

const char *lum_log_gate_category(const char *gate)
{
    return names[(gate - gates) / LUM_LEVEL_COUNT];
}

lum_log_level lum_log_gate_level(const char *gate)
{
    return (lum_log_level)((gate - gates) % LUM_LEVEL_COUNT);
}

static bool spells(span word, const char *name)
{
    for (size_t i = 0; i < word.length; i++)
        if (lum_fold_case(word.start[i]) != lum_fold_case(name[i]))
            return false;
    return name[word.length] == '\0';
}

static void apply_rules(size_t category)
{
    int least_level = current.least_level;
    for (size_t i = 0; i < current.count; i++)
        if (spells((span){ names[category], strlen(names[category]) }, current.rules[i].category))
            least_level = current.rules[i].least_level;
    for (int level = 0; level < LUM_LEVEL_COUNT; level++)
        __atomic_store_n(&gates[category * LUM_LEVEL_COUNT + (size_t)level], level >= least_level, __ATOMIC_SEQ_CST);
}

/* The last place in the table is shared by all the categories that find no other. */
static size_t find_category(const char *name)
{
    for (size_t i = 0; i < category_count; i++)
        if (strncmp(names[i], name, LUM_CATEGORY_NAME_SIZE - 1) == 0)
            return i;
    if (category_count < MAX_CATEGORIES) {
        if (category_count == MAX_CATEGORIES - 1)
            name = "other";
        memcpy(names[category_count], name, strnlen(name, LUM_CATEGORY_NAME_SIZE - 1));
        apply_rules(category_count++);
    }
    return category_count - 1;
}

bool lum_log_site_open(lum_log_site *site, lum_log_level level, const char *category)
{
    pthread_mutex_lock(&lock);
    const char *gate = &gates[find_category(category) * LUM_LEVEL_COUNT + (size_t)level % LUM_LEVEL_COUNT];
    const bool on = *gate;
    pthread_mutex_unlock(&lock);
    /* Pairs with the acquire in the logging macros. */
    __atomic_store_n(&site->gate, gate, __ATOMIC_RELEASE);
    return on;
}

static span trimmed(const char *start, const char *end)
{
    while (start < end && strchr(" \t", *start))
        start++;
    while (start < end && strchr(" \t", end[-1]))
        end--;
    return (span){ start, (size_t)(end - start) };
}

static lum_status refuse(span item, const char *cause)
{
    char buffer[128];
    lum_text shown = LUM_TEXT_IN(buffer);
    lum_text_add_terminal(&shown, item.start, item.length);
    return lum_fail(LUM_ERROR_INVALID, "bad log level \"%s%s\": %s", lum_text_string(&shown), shown.cut ? "..." : "",
                    cause);
}

static int parse_level(span word)
{
    for (int level = 0; level <= LEVEL_OFF; level++)
        if (spells(word, level_names[level]))
            return level;
    return spells(word, "warn") ? LUM_LOG_LEVEL_WARNING : -1;
}

/* As in "error audio=debug", which would otherwise name a category that nothing has. */
static bool lacks_comma(span item)
{
    size_t length = 0;
    while (length < item.length && !strchr(" \t;:|", item.start[length]))
        length++;
    return length < item.length && parse_level((span){ item.start, length }) >= 0;
}

static lum_status parse_item(span item, rule_set *set)
{
    const char *equals = memchr(item.start, '=', item.length);
    if (lacks_comma(equals ? trimmed(item.start, equals) : item))
        return refuse(item, "a comma must follow a level, as in \"info,audio=debug\"");
    const span word = equals ? trimmed(equals + 1, item.start + item.length) : item;
    const int level = parse_level(word);
    if (level < 0) {
        lum_guess guess = lum_guess_start(word.start, word.length, false);
        lum_guess_try_each(&guess, "debug|info|warning|error|off");
        refuse(item, "the levels are debug, info, warning, error and off, as in \"info,audio=debug\"");
        return lum_fail(LUM_ERROR_INVALID, "%s%s", lum_error_message(), lum_guess_hint(&guess, ""));
    }
    if (!equals) {
        set->least_level = level;
        return LUM_OK;
    }
    const span category = trimmed(item.start, equals);
    if (category.length == 0)
        return refuse(item, "a category must come before the \"=\"");
    if (category.length >= LUM_CATEGORY_NAME_SIZE)
        return refuse(item, "a category's name has at most 63 bytes");
    if (set->count == MAX_RULES)
        return lum_fail(LUM_ERROR_LIMIT, "the log levels name more than %d categories", MAX_RULES);
    memcpy(set->rules[set->count].category, category.start, category.length);
    set->rules[set->count++].least_level = level;
    return LUM_OK;
}

static lum_status parse_list(const char *levels, rule_set *set)
{
    *set = (rule_set){ .least_level = LUM_LOG_LEVEL_INFO };
    bool empty = true;
    if (strncmp(levels, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        levels += strlen(BYTE_ORDER_MARK);
    for (const char *start = levels, *end; *start; start = *end ? end + 1 : end) {
        end = start + strcspn(start, ",\r\n");
        const span item = trimmed(start, end);
        const lum_status status = item.length ? parse_item(item, set) : LUM_OK;
        if (status != LUM_OK)
            return status;
        empty &= item.length == 0;
    }
    if (empty)
        return lum_fail(LUM_ERROR_INVALID, "the log levels are empty: give a list such as \"info,audio=debug\"");
    return LUM_OK;
}

lum_status lum_log_check_levels(const char *levels)
{
    rule_set set;
    return parse_list(levels, &set);
}

void lum_log_describe_levels(lum_text *text)
{
    pthread_mutex_lock(&lock);
    lum_text_add_string(text, level_names[current.least_level]);
    for (const rule *next = current.rules; next < current.rules + current.count; next++) {
        lum_text_add_string(text, ",");
        lum_text_add_string(text, next->category);
        lum_text_add_string(text, "=");
        lum_text_add_string(text, level_names[next->least_level]);
    }
    pthread_mutex_unlock(&lock);
}

lum_status lum_log_set_levels(const char *levels)
{
    LUM_REQUIRE_ARGUMENT(levels, LUM_ERROR_INVALID);
    rule_set set;
    if (parse_list(levels, &set) != LUM_OK)
        return lum_error_status();
    pthread_mutex_lock(&lock);
    current = set;
    for (size_t i = 0; i < category_count; i++)
        apply_rules(i);
    pthread_mutex_unlock(&lock);
    return LUM_OK;
}

static void lock_table(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor(101))) static void guard_against_fork(void)
{
    pthread_atfork(lock_table, unlock_table, unlock_table);
}
