/* Parses and prints the values of settings.
 *
 * Numbers are parted by blanks, or by commas if there are to be several. */
#include "console/setting.h"

#include "base/value_parser.h"
#include "world/print.h"

#include <float.h>
#include <stdio.h>

static bool is_real(lum_field_type scalar)
{
    return scalar == LUM_TYPE_FLOAT || scalar == LUM_TYPE_DOUBLE;
}

static bool is_signed(lum_field_type scalar)
{
    return scalar >= LUM_TYPE_INT8 && scalar <= LUM_TYPE_INT64;
}

static void set_range(lum_setting *setting, const lum_setting_desc *desc)
{
    const lum_field_type scalar = setting->leaf->scalar;
    const double span = ldexp(1, 8 * (int)lum_scalar_size(scalar) - is_signed(scalar));
    setting->max = scalar == LUM_TYPE_FLOAT ? FLT_MAX : scalar == LUM_TYPE_DOUBLE ? DBL_MAX : span - 1;
    setting->min = is_real(scalar) ? -setting->max : is_signed(scalar) ? -span : 0;
    if (desc->min != 0 || desc->max != 0) {
        setting->min = LUM_MAX(desc->min, setting->min);
        setting->max = LUM_MIN(desc->max, setting->max);
    }
}

lum_status lum_setting_init(lum_setting *setting, const lum_world *world, const lum_setting_desc *desc)
{
    const lum_type *type = setting->type = lum_world_type(world, desc->singleton);
    if (!type || type->kind != LUM_KIND_SINGLETON || type->setter || !desc->field)
        return lum_fail(LUM_ERROR_INVALID, "it needs a .singleton that the game may write, and a .field");
    const lum_leaf *leaves = LUM_ITEMS(&type->leaves, lum_leaf);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++)
        setting->leaf = strcmp(leaves[i].path, desc->field) == 0 ? &leaves[i] : setting->leaf;
    if (!setting->leaf)
        return lum_fail(LUM_ERROR_NOT_FOUND, "%s has no field \"%s\" that is state", type->name, desc->field);
    if (setting->leaf->scalar >= LUM_TYPE_ENTITY || lum_leaf_size(setting->leaf) > LUM_MAX_SETTING_SIZE)
        return lum_fail(LUM_ERROR_INVALID, "its field is a handle, or has more than %d bytes", LUM_MAX_SETTING_SIZE);
    if (!(desc->min <= desc->max))
        return lum_fail(LUM_ERROR_INVALID, "its .min is not below its .max");
    set_range(setting, desc);
    return LUM_OK;
}

lum_setting lum_setting_for_leaf(const lum_leaf *leaf)
{
    lum_setting setting = { .leaf = leaf };
    snprintf(setting.name, sizeof setting.name, "%s", leaf->path);
    set_range(&setting, &(lum_setting_desc){ 0 });
    return setting;
}

static bool read_whole(const lum_setting *setting, const char *word, char *bytes)
{
    const lum_field_type scalar = setting->leaf->scalar;
    const bool is_negative = *word == '-';
    uint64_t magnitude;
    if (!lum_word_whole(word + (is_negative || *word == '+'), &magnitude) ||
        (is_signed(scalar) && magnitude > (uint64_t)INT64_MAX + is_negative))
        return false;
    const double value = is_negative ? -(double)magnitude : (double)magnitude;
    memcpy(bytes, &(uint64_t){ is_negative ? -magnitude : magnitude }, lum_scalar_size(scalar));
    return value >= setting->min && value <= setting->max;
}

/* A float is compared as one, or the bound 0.1f would keep "0.1" out. */
static bool read_scalar(const lum_setting *setting, const char *word, char *bytes)
{
    double value;
    if (setting->leaf->scalar == LUM_TYPE_BOOL)
        return lum_word_switch(word, (bool *)bytes);
    if (!is_real(setting->leaf->scalar))
        return read_whole(setting, word, bytes);
    if (!lum_word_real(word, &value))
        return false;
    if (setting->leaf->scalar == LUM_TYPE_DOUBLE) {
        memcpy(bytes, &value, sizeof value);
        return value >= setting->min && value <= setting->max;
    }
    const float rounded = (float)value;
    memcpy(bytes, &rounded, sizeof rounded);
    return rounded >= (float)setting->min && rounded <= (float)setting->max;
}

static lum_status refuse(const lum_setting *setting, const char *text)
{
    const lum_leaf *leaf = setting->leaf;
    char count[32] = "a";
    if (leaf->scalar == LUM_TYPE_CHAR)
        return lum_fail(LUM_ERROR_INVALID, "%s takes at most %u bytes of text, not %zu", setting->name, leaf->count - 1,
                        strlen(text));
    if (leaf->count > 1)
        snprintf(count, sizeof count, "%u", leaf->count);
    if (leaf->scalar == LUM_TYPE_BOOL) {
        lum_guess guess = lum_guess_start(text, strlen(text), false);
        lum_guess_try_each(&guess, LUM_SWITCH_WORDS);
        return lum_fail(LUM_ERROR_INVALID, "%s takes %syes or no, not \"%.100s\"%s", setting->name,
                        leaf->count > 1 ? "for each element " : "", text, lum_guess_hint(&guess, ""));
    }
    const int digits = is_real(leaf->scalar) ? 6 : 20;
    return lum_fail(LUM_ERROR_INVALID, "%s takes %s %snumber%s from %.*g to %.*g%s, not \"%.100s\"", setting->name,
                    count, is_real(leaf->scalar) ? "" : "whole ", leaf->count > 1 ? "s" : "", digits, setting->min,
                    digits, setting->max,
                    is_real(leaf->scalar) && strchr(text, ',') ? " with a point before a fraction" : "", text);
}

static bool read_scalars(const lum_setting *setting, const char *text, char *bytes)
{
    const char *partings = setting->leaf->count > 1 ? " \t," : " \t";
    for (uint32_t i = 0; i < setting->leaf->count; i++) {
        char word[128];
        const size_t length = strcspn(text += strspn(text, partings), partings);
        if (length >= sizeof word)
            return false;
        *(char *)mempcpy(word, text, length) = '\0';
        if (!read_scalar(setting, word, bytes + i * lum_scalar_size(setting->leaf->scalar)))
            return false;
        text += length;
    }
    return !text[strspn(text, partings)];
}

lum_status lum_setting_read(const lum_setting *setting, const char *text, char *bytes)
{
    char value[LUM_MAX_SETTING_SIZE] = "";
    if (setting->leaf->scalar == LUM_TYPE_CHAR ? !memccpy(value, text, '\0', setting->leaf->count)
                                               : !read_scalars(setting, text, value))
        return refuse(setting, text);
    if (bytes)
        memcpy(bytes, value, lum_leaf_size(setting->leaf));
    return LUM_OK;
}

void lum_setting_describe(const lum_leaf *leaf, const char *bytes, lum_text *text)
{
    if (leaf->scalar == LUM_TYPE_CHAR)
        lum_text_add(text, bytes, strnlen(bytes, leaf->count - 1));
    for (uint32_t i = 0; leaf->scalar != LUM_TYPE_CHAR && i < leaf->count; i++) {
        lum_text_add(text, " ", i > 0);
        lum_describe_scalar(text, leaf->scalar, bytes + i * lum_scalar_size(leaf->scalar), true);
    }
}

void lum_setting_describe_initial(const lum_setting *setting, lum_text *text)
{
    static const char zeroes[LUM_MAX_SETTING_SIZE];
    const char *initial = setting->type->initial;
    lum_setting_describe(setting->leaf, initial ? initial + setting->leaf->offset : zeroes, text);
}
