/* Decodes Radiance pictures (.hdr), whose pixels stay as the file has them: three mantissas and one exponent.
 *
 * After a header of lines and a line with the size, a row is either plain pixels, or the mark 2 2 with its width and
 * then each of the four channels in runs. Among plain pixels, 1 1 1 N repeats the one before. */
#include "asset/codec.h"

#include <stdio.h>
#include <string.h>

typedef struct reader {
    const uint8_t *next, *end;
} reader;

/* What does not fit is left off. Returns false at the end of the file. */
static bool take_line(reader *file, char *line, size_t size)
{
    const uint8_t *end = memchr(file->next, '\n', (size_t)(file->end - file->next));
    if (!end)
        return false;
    const size_t length = (size_t)(end - file->next) - (end > file->next && end[-1] == '\r');
    snprintf(line, size, "%.*s", (int)(length < size ? length : size), file->next);
    file->next = end + 1;
    return true;
}

static lum_status refuse_truncated(void)
{
    return lum_fail(LUM_ERROR_INVALID, "the Radiance file is truncated");
}

/* Returns 0 for what is no side. */
static uint32_t take_side(const char **text, char axis, bool *is_positive)
{
    const char *at = *text + strspn(*text, " ");
    if ((*at != '-' && *at != '+') || at[1] != axis)
        return 0;
    *is_positive = *at == '+';
    uint32_t side = 0;
    for (at += 2 + strspn(at + 2, " "); *at >= '0' && *at <= '9' && side < 100000000; at++)
        side = side * 10 + (uint32_t)(*at - '0');
    *text = at;
    return side;
}

typedef struct header {
    uint32_t width, height;
    bool goes_up, goes_right;
} header;

static lum_status take_header(reader *file, header *found)
{
    char line[128];
    do {
        if (!take_line(file, line, sizeof line))
            return refuse_truncated();
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "rle_rgbe"))
            return lum_fail(LUM_ERROR_INVALID, "the Radiance file has %s, and only 32-bit_rle_rgbe is read", line);
    } while (*line);
    if (!take_line(file, line, sizeof line))
        return refuse_truncated();
    const char *text = line;
    if (!(found->height = take_side(&text, 'Y', &found->goes_up)) ||
        !(found->width = take_side(&text, 'X', &found->goes_right)))
        return lum_fail(LUM_ERROR_INVALID, "the Radiance file gives its size as \"%s\", and not as -Y HEIGHT +X WIDTH",
                        line);
    return LUM_OK;
}

static lum_status take_channel(reader *file, uint8_t *channel, uint32_t width)
{
    for (uint32_t x = 0; x < width;) {
        if (file->end - file->next < 2)
            return refuse_truncated();
        const bool repeats = *file->next > 128;
        const uint32_t count = *file->next++ - (repeats ? 128u : 0);
        if (!count || count > width - x)
            return lum_fail(LUM_ERROR_INVALID, "the Radiance file has a run that does not fit its row");
        if (!repeats && file->end - file->next < count)
            return refuse_truncated();
        for (uint32_t i = 0; i < count; i++)
            channel[4 * (size_t)x++] = file->next[repeats ? 0 : i];
        file->next += repeats ? 1 : count;
    }
    return LUM_OK;
}

static lum_status take_plain_row(reader *file, uint8_t *row, uint32_t width)
{
    for (uint32_t x = 0, shift = 0; x < width; file->next += 4) {
        if (file->end - file->next < 4)
            return refuse_truncated();
        const bool repeats = x && shift < 24 && memcmp(file->next, "\1\1\1", 3) == 0;
        const uint8_t *pixel = repeats ? row + 4 * (size_t)(x - 1) : file->next;
        for (uint32_t count = repeats ? (uint32_t)file->next[3] << shift : 1; count && x < width; count--)
            memcpy(row + 4 * (size_t)x++, pixel, 4);
        shift = repeats ? shift + 8 : 0;
    }
    return LUM_OK;
}

static lum_status take_row(reader *file, uint8_t *row, uint32_t width)
{
    const uint8_t mark[] = { 2, 2, (uint8_t)(width >> 8), (uint8_t)width };
    if (width < 8 || file->end - file->next < 4 || memcmp(file->next, mark, sizeof mark) != 0)
        return take_plain_row(file, row, width);
    file->next += sizeof mark;
    lum_status status = LUM_OK;
    for (int channel = 0; status == LUM_OK && channel < 4; channel++)
        status = take_channel(file, row + channel, width);
    return status;
}

static void mirror(uint8_t *row, uint32_t width)
{
    for (uint8_t *left = row, *right = row + 4 * (size_t)(width - 1), held[4]; left < right; left += 4, right -= 4) {
        memcpy(held, left, 4);
        memcpy(left, right, 4);
        memcpy(right, held, 4);
    }
}

lum_status lum_radiance_decode(lum_image_task *task)
{
    reader file = { task->bytes, task->bytes + task->size };
    header size = { 0 };
    uint8_t *pixels = NULL;
    lum_time next_turn = 0;
    if (take_header(&file, &size) != LUM_OK || task->check_size(task, size.width, size.height) != LUM_OK ||
        !(pixels = task->make_pixels(task, size.width, size.height)))
        return lum_error_status();
    for (uint32_t y = 0; y < size.height; y++) {
        uint8_t *row = pixels + 4 * (size_t)size.width * (size.goes_up ? size.height - 1 - y : y);
        if (take_row(&file, row, size.width) != LUM_OK || task->proceed(&next_turn) != LUM_OK)
            return lum_error_status();
        if (!size.goes_right)
            mirror(row, size.width);
    }
    return LUM_OK;
}
