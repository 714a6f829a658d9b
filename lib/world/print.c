/* Prints a value from its description alone. */
#include "world/print.h"

#include "base/value_parser.h"
#include "log/format_parser.h"

#include <lumina/entity.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* With `exact`, in the fewest digits that read back as the same number. */
static void print_real(char word[32], double value, bool is_float, bool exact)
{
    double read = NAN;
    value = isnan(value) ? fabs(value) : value; /* its sign means nothing, and differs among processors */
    for (int digits = exact ? 6 : 5; digits <= 17 && (is_float ? (float)read : read) != value; digits++) {
        lum_text text = lum_text_in(word, 32);
        lum_print_in_c_locale(&text, "%.*g", digits, value);
        if (!lum_word_real(lum_text_string(&text), &read) || !exact)
            break;
    }
}

void lum_describe_scalar(lum_text *text, lum_field_type scalar, const char *bytes, bool exact)
{
    union {
        float real;
        double long_real;
        uint64_t whole;
    } value = { .whole = 0 };
    const uint32_t unused_bits = 64 - 8 * lum_scalar_size(scalar);
    char word[32];
    memcpy(&value, bytes, lum_scalar_size(scalar));
    if (scalar == LUM_TYPE_BOOL)
        snprintf(word, sizeof word, "%s", value.whole ? "true" : "false");
    else if (scalar == LUM_TYPE_FLOAT)
        print_real(word, value.real, true, exact);
    else if (scalar == LUM_TYPE_DOUBLE)
        print_real(word, value.long_real, false, exact);
    else if (scalar >= LUM_TYPE_CHAR && scalar <= LUM_TYPE_INT64)
        snprintf(word, sizeof word, "%" PRId64, (int64_t)(value.whole << unused_bits) >> unused_bits);
    else if (scalar >= LUM_TYPE_UINT8 && scalar <= LUM_TYPE_UINT64)
        snprintf(word, sizeof word, "%" PRIu64, value.whole);
    else
        snprintf(word, sizeof word, "%#" PRIx64, value.whole);
    lum_text_add_string(text, word);
}

void lum_describe_entity(const lum_store *store, lum_entity entity, char *label, size_t size)
{
    const lum_name *name = lum_store_value(store, entity, LUM_NAME.id);
    const lum_table *table = lum_store_table_of(store, entity);
    size_t length =
        (size_t)snprintf(label, size, "%#" PRIx64 "%s%.63s", entity.id, name ? " " : "", name ? name->text : "");
    for (size_t i = 1; !name && table && i < table->column_count && length < size; i++)
        if (table->columns[i].type->id >= LUM_FIRST_USER_TYPE)
            length += (size_t)snprintf(label + length, size - length, " %s", table->columns[i].type->name);
}
