/* Parses the conditions of a simulated link: any of the three, in any order, each with its unit or without. */
#include "net/impairment.h"

#include "base/compiler.h"
#include "base/value_parser.h"
#include "net/address.h"

#include <stdio.h>
#include <string.h>

enum {
    RTT,
    JITTER,
    LOSS,
    CONDITION_COUNT
};

static const struct {
    const char *name, *unit, *meaning;
    double most;
} conditions[CONDITION_COUNT] = {
    [RTT] = { "rtt", "ms", "milliseconds", 10000 },
    [JITTER] = { "jitter", "ms", "milliseconds", 10000 },
    [LOSS] = { "loss", "%", "a percentage", 100 },
};

static lum_status parse_value(size_t index, char *text, double *value)
{
    const size_t length = strlen(text), unit_length = strlen(conditions[index].unit);
    if (length > unit_length && lum_word_is(text + length - unit_length, conditions[index].unit))
        text[length - unit_length] = '\0';
    if (lum_word_real(lum_trim_space(text), value) && *value >= 0 && *value <= conditions[index].most)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "%s takes %s from 0 to %.0f, not \"%s\"", conditions[index].name,
                    conditions[index].meaning, conditions[index].most, text);
}

/* A value that has not been given is negative. */
static lum_status parse_condition(char *text, double values[CONDITION_COUNT])
{
    const char *name = lum_trim_space(strsep(&text, "="));
    lum_guess guess = lum_guess_start(name, strlen(name), false);
    for (size_t i = 0; text && i < CONDITION_COUNT; i++) {
        if (lum_word_is(name, conditions[i].name))
            return values[i] < 0 ? parse_value(i, lum_trim_space(text), &values[i])
                                 : lum_fail(LUM_ERROR_INVALID, "%s is given twice", conditions[i].name);
        lum_guess_try(&guess, conditions[i].name);
    }
    return lum_fail(LUM_ERROR_INVALID, "\"%s\" is no part of rtt=MS,jitter=MS,loss=PERCENT%s", name,
                    lum_is_digit(*name) ? "; a fraction follows a point" : lum_guess_hint(&guess, ""));
}

/* Each direction gets half of the round trip, and half of its jitter. */
lum_status lum_impairment_parse(const char *text, lum_impairment *impairment)
{
    char copy[128], *rest = copy;
    double values[CONDITION_COUNT] = { -1, -1, -1 };
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return lum_fail(LUM_ERROR_INVALID, "it is too long for rtt=MS,jitter=MS,loss=PERCENT");
    while (rest)
        if (parse_condition(strsep(&rest, ","), values) != LUM_OK)
            return lum_error_status();
    const double rtt = LUM_MAX(values[RTT], 0), jitter = LUM_MAX(values[JITTER], 0);
    *impairment = (lum_impairment){ .least_delay = LUM_MILLISECONDS(LUM_MAX(rtt - jitter, 0) / 2),
                                    .most_delay = LUM_MILLISECONDS((rtt + jitter) / 2),
                                    .loss = LUM_MAX(values[LOSS], 0) / 100 };
    return LUM_OK;
}
