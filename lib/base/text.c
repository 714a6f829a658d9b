/* Formats numbers, dates and escapes into a lum_text. */
#include "base/text.h"

typedef enum dialect {
    TERMINAL,
    JSON
} dialect;

static size_t announced_length(char first)
{
    const unsigned char byte = (unsigned char)first;
    return byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
}

size_t lum_utf8_trim(const char *bytes, size_t length)
{
    for (size_t back = 1; back <= 3 && back <= length; back++)
        if (!lum_utf8_continues(bytes[length - back]))
            return announced_length(bytes[length - back]) > back ? length - back : length;
    return length;
}

static void seal(lum_text *text)
{
    text->capacity = text->length;
    text->cut = true;
}

void lum_text_overflow(lum_text *text, const char *bytes)
{
    const size_t length = lum_utf8_trim(bytes, text->capacity - text->length);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    seal(text);
}

/* Returns where to put `length` bytes that must not be split, or NULL. */
static char *claim(lum_text *text, size_t length)
{
    if (length > text->capacity - text->length) {
        seal(text);
        return NULL;
    }
    text->length += length;
    return text->bytes + text->length - length;
}

static void add_number(lum_text *text, bool negative, uint64_t value, unsigned digits)
{
    unsigned needed = 1;
    for (uint64_t bound = 10; needed < 20 && value >= bound; bound *= 10)
        needed++;
    digits = LUM_MAX(needed, LUM_MIN(digits, 20));
    char *out = claim(text, digits + negative);
    if (!out)
        return;
    if (negative)
        *out++ = '-';
    for (; digits >= 2; digits -= 2, value /= 100) {
        const unsigned pair = (unsigned)(value % 100);
        out[digits - 2] = (char)('0' + pair / 10);
        out[digits - 1] = (char)('0' + pair % 10);
    }
    if (digits)
        out[0] = (char)('0' + value);
}

void lum_text_add_unsigned(lum_text *text, uint64_t value, unsigned digits)
{
    add_number(text, false, value, digits);
}

void lum_text_add_signed(lum_text *text, int64_t value)
{
    add_number(text, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 1);
}

static unsigned days_in_year(unsigned year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 366 : 365;
}

static unsigned days_in_month(unsigned year, unsigned month)
{
    static const uint8_t days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    return days[month] + (month == 1 && days_in_year(year) == 366 ? 1u : 0u);
}

/* Not gmtime_r, which takes a lock. */
void lum_text_add_date(lum_text *text, uint64_t second)
{
    uint64_t day = second / 86400;
    unsigned year = 1970, month = 0;
    while (day >= days_in_year(year))
        day -= days_in_year(year++);
    while (day >= days_in_month(year, month))
        day -= days_in_month(year, month++);
    const uint64_t fields[] = { year, month + 1, day + 1, second / 3600 % 24, second / 60 % 60, second % 60 };
    for (size_t i = 0; i < LUM_COUNT_OF(fields); i++) {
        lum_text_add_unsigned(text, fields[i], 2);
        lum_text_add(text, &"--T::."[i], 1);
    }
}

size_t lum_utf8_decode(const char *bytes, size_t available, uint32_t *code)
{
    static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    const size_t length = announced_length(bytes[0]);
    *code = (unsigned char)bytes[0];
    if (length == 1)
        return *code < 0x80;
    if (length > available || *code > 0xf4)
        return 0;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if (!lum_utf8_continues(bytes[i]))
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* Beyond ASCII: the C1 controls, the line and paragraph separators, and the overrides of writing direction. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void add_escape(lum_text *text, char letter, uint32_t code, size_t digits)
{
    char *out = claim(text, 2 + digits);
    if (!out)
        return;
    out[0] = '\\';
    out[1] = letter;
    for (; digits > 0; digits--, code >>= 4)
        out[1 + digits] = "0123456789abcdef"[code & 15];
}

/* Returns how many bytes it took. */
static size_t add_character(lum_text *text, const char *bytes, size_t available, dialect target)
{
    uint32_t code;
    const size_t length = lum_utf8_decode(bytes, available, &code);
    if (length == 0 && target == JSON)
        add_escape(text, 'u', 0xfffd, 4);
    else if (length == 0)
        add_escape(text, 'x', (unsigned char)bytes[0], 2);
    else if (code == '"' || code == '\\')
        add_escape(text, (char)code, 0, 0);
    else if (code == '\n' || code == '\r' || code == '\t')
        add_escape(text, code == '\n' ? 'n' : code == '\r' ? 'r' : 't', 0, 0);
    else if (!is_control(code))
        lum_text_add(text, bytes, length);
    else if (target == TERMINAL && length == 1)
        add_escape(text, 'x', code, 2);
    else
        add_escape(text, 'u', code, 4);
    return LUM_MAX(length, 1);
}

static LUM_INLINE bool is_plain(char byte, dialect target)
{
    return byte >= ' ' && byte <= '~' && (target == TERMINAL || (byte != '"' && byte != '\\'));
}

static LUM_INLINE void add_escaped(lum_text *text, const char *bytes, size_t length, dialect target)
{
    for (size_t done = 0; done < length && !text->cut;) {
        size_t end = done;
        while (end < length && is_plain(bytes[end], target))
            end++;
        lum_text_add(text, bytes + done, end - done);
        done = end < length ? end + add_character(text, bytes + end, length - end, target) : end;
    }
}

void lum_text_add_terminal(lum_text *text, const char *bytes, size_t length)
{
    add_escaped(text, bytes, length, TERMINAL);
}

void lum_text_add_json(lum_text *text, const char *bytes, size_t length)
{
    add_escaped(text, bytes, length, JSON);
}

/* Within $'', bash reads the escapes for a terminal back. */
void lum_text_add_shell(lum_text *text, const char *word)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+,-./:@_";
    if (*word && !word[strspn(word, plain)]) {
        lum_text_add_string(text, word);
        return;
    }
    lum_text_add_string(text, "$'");
    while (*word) {
        const size_t length = strcspn(word, "'\\");
        lum_text_add_terminal(text, word, length);
        if (*(word += length))
            lum_text_add(text, (char[]){ '\\', *word++ }, 2);
    }
    lum_text_add_string(text, "'");
}
