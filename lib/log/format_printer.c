/* Prints a parsed format with its copied arguments. The common conversions are done here, and the rest by snprintf. */
#include "log/format_parser.h"

#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_NUMBER_FIELD = 512 /* glibc prints a wider or more precise number with the help of malloc */
};

/* A piece whose stars have been read. */
typedef struct conversion {
    const lum_parsed_format_piece *piece;
    int width; /* negative to pad on the right */
    int precision;
} conversion;

#define TAKE(type, cursor)                         \
    ({                                             \
        type value_;                               \
        memcpy(&value_, *(cursor), sizeof value_); \
        *(cursor) += sizeof value_;                \
        value_;                                    \
    })

static bool is_bare(const conversion *how)
{
    return how->width == 0 && !how->piece->flags[0];
}

static void print_spaces(lum_text *message, size_t count)
{
    for (; count > 0 && !message->cut; count--)
        lum_text_add(message, " ", 1);
}

static void print_padded(lum_text *message, const conversion *how, const char *bytes, size_t length)
{
    const size_t width = (size_t)(how->width < 0 ? -how->width : how->width);
    const size_t padding = width > length ? width - length : 0;
    const bool pad_after = padding && (how->width < 0 || strchr(how->piece->flags, '-'));
    print_spaces(message, pad_after ? 0 : padding);
    lum_text_add(message, bytes, length);
    print_spaces(message, pad_after ? padding : 0);
}

void lum_print_list_in_c_locale(lum_text *message, const char *format, va_list arguments)
{
    /* glibc's C locale is a static object, which newlocale returns without a lock. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t previous = uselocale(plain);
    const size_t room = message->capacity - message->length;
    const int length = vsnprintf(message->bytes + message->length, room + 1, format, arguments);
    uselocale(previous);
    freelocale(plain);
    if (length > 0) {
        message->length += LUM_MIN((size_t)length, room);
        message->cut |= (size_t)length > room;
    }
}

void lum_print_in_c_locale(lum_text *message, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lum_print_list_in_c_locale(message, format, arguments);
    va_end(arguments);
}

/* Writes the conversion with a star for both width and precision. */
static const char *spell(char format[16], const lum_parsed_format_piece *piece, const char *length)
{
    char *end = stpcpy(stpcpy(stpcpy(stpcpy(format, "%"), piece->flags), "*.*"), length);
    end[0] = piece->letter;
    end[1] = '\0';
    return format;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#define PRINT_NUMBER(message, how, length, value)                                              \
    lum_print_in_c_locale(message, spell((char[16]){ 0 }, (how)->piece, length),               \
                          LUM_MAX(LUM_MIN((how)->width, MAX_NUMBER_FIELD), -MAX_NUMBER_FIELD), \
                          LUM_MIN((how)->precision, MAX_NUMBER_FIELD), value)

static void print_integer(lum_text *message, const conversion *how, long long raw)
{
    const char letter = how->piece->letter;
    const bool is_signed = letter == 'd' || letter == 'i';
    const int unused_bits = 64 - how->piece->bits;
    const unsigned long long top = (unsigned long long)raw << unused_bits;
    const long long value = is_signed ? (long long)top >> unused_bits : (long long)(top >> unused_bits);

    if (letter == 'c')
        print_padded(message, how, &(char){ (char)raw }, 1);
    else if (is_bare(how) && how->precision < 0 && is_signed)
        lum_text_add_signed(message, value);
    else if (is_bare(how) && how->precision < 0 && letter == 'u')
        lum_text_add_unsigned(message, (uint64_t)value, 1);
    else
        PRINT_NUMBER(message, how, "ll", value);
}

/* %f for everyday values, and exact: a double is an integer over a power of two, so the digits are that integer times a
 * power of ten, shifted down and rounded to even. Returns false if the value is beyond that. */
static bool print_fixed(lum_text *message, double value, int precision)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const int shift = 1075 - (int)(bits >> 52 & 0x7ff);
    const bool zero = bits << 1 == 0;
    if (precision > 18 || (!zero && (shift < 1 || shift > 127)))
        return false;
    uint64_t scale = 1;
    for (int i = 0; i < precision; i++)
        scale *= 10;

    unsigned __int128 digits = 0;
    if (!zero) {
        const uint64_t hidden_bit = UINT64_C(1) << 52;
        const unsigned __int128 scaled = (unsigned __int128)((bits & (hidden_bit - 1)) | hidden_bit) * scale;
        const unsigned __int128 half = (unsigned __int128)1 << (shift - 1);
        digits = (scaled + half - 1 + (scaled >> shift & 1)) >> shift;
    }
    if (digits > UINT64_MAX)
        return false;
    if (bits >> 63)
        lum_text_add(message, "-", 1);
    lum_text_add_unsigned(message, (uint64_t)digits / scale, 1);
    if (precision > 0) {
        lum_text_add(message, ".", 1);
        lum_text_add_unsigned(message, (uint64_t)digits % scale, (unsigned)precision);
    }
    return true;
}

static void print_double(lum_text *message, const conversion *how, double value)
{
    const int precision = how->precision < 0 ? 6 : how->precision;
    if (how->piece->letter != 'f' || !is_bare(how) || !print_fixed(message, value, precision))
        PRINT_NUMBER(message, how, "", value);
}

static void print_errno(lum_text *message, const conversion *how, int error)
{
    char buffer[32];
    const char *words = strchr(how->piece->flags, '#') ? strerrorname_np(error) : strerrordesc_np(error);
    if (!words) {
        lum_text unknown = LUM_TEXT_IN(buffer);
        lum_text_add_string(&unknown, "Unknown error ");
        lum_text_add_signed(&unknown, error);
        words = lum_text_string(&unknown);
    }
    print_padded(message, how, words, strnlen(words, how->precision < 0 ? INT_MAX : (size_t)how->precision));
}

static void print_conversion(lum_text *message, const lum_parsed_format_piece *piece, const char **arguments)
{
    conversion how = { .piece = piece, .width = LUM_MAX(piece->width, 0), .precision = piece->precision };
    if (piece->width == LUM_FIELD_ARGUMENT) {
        const int width = TAKE(int, arguments);
        how.width = LUM_MAX(width, -INT_MAX);
    }
    if (piece->precision == LUM_FIELD_ARGUMENT)
        how.precision = TAKE(int, arguments);

    switch (piece->kind) {
    case LUM_ARGUMENT_INT:
        print_integer(message, &how, TAKE(int, arguments));
        break;
    case LUM_ARGUMENT_LONG:
        print_integer(message, &how, TAKE(long long, arguments));
        break;
    case LUM_ARGUMENT_DOUBLE:
        print_double(message, &how, TAKE(double, arguments));
        break;
    case LUM_ARGUMENT_STRING: {
        const uint16_t length = TAKE(uint16_t, arguments);
        print_padded(message, &how, *arguments, length);
        *arguments += length;
        break;
    }
    case LUM_ARGUMENT_POINTER:
        PRINT_NUMBER(message, &how, "", TAKE(void *, arguments));
        break;
    case LUM_ARGUMENT_LONG_DOUBLE:
        PRINT_NUMBER(message, &how, "L", TAKE(long double, arguments));
        break;
    case LUM_ARGUMENT_ERRNO:
        print_errno(message, &how, TAKE(int, arguments));
        break;
    case LUM_ARGUMENT_NONE:
        break;
    }
}

void lum_parsed_format_print(const lum_parsed_format *parsed, const char *arguments, lum_text *message)
{
    if (parsed->refusal) {
        lum_text_add_string(message, "[the log cannot format ");
        lum_text_add_string(message, parsed->refusal);
        lum_text_add_string(message, "] ");
        lum_text_add_string(message, parsed->format);
        return;
    }
    for (const lum_parsed_format_piece *piece = parsed->pieces; piece < parsed->pieces + parsed->piece_count; piece++) {
        lum_text_add(message, piece->literal, piece->literal_length);
        print_conversion(message, piece, &arguments);
    }
}
