/* Encodes a save's preview, and reads it back without the rest of the file. */
#include "save/preview.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "world/snapshot.h"

#include <lumina/file.h>

#include <stdlib.h>

enum {
    MAX_TITLE_LENGTH = 255,
    MAX_SIDE = 256,
    MAX_SOURCE_SIDE = 16384,
    CHANNELS = 4,
};

_Static_assert(MAX_SIDE *MAX_SIDE *CHANNELS + MAX_TITLE_LENGTH + 9 <= LUM_MAX_PREVIEW_SIZE, "a save has room for it");

/* One allocation, which the preview begins. */
typedef struct loaded_preview {
    lum_save_preview preview;
    lum_image_data picture;
    char head[LUM_MAX_HEAD_SIZE];
} loaded_preview;

/* The mean of the source's pixels that it covers. Colours are weighed by alpha, so that clear ones leave no fringe. */
static void scale_pixel(const lum_image_data *source, size_t width, size_t height, size_t x, size_t y, uint8_t *pixel)
{
    uint64_t sums[CHANNELS] = { 0 }, count = 0;
    for (size_t row = y * source->height / height; row < (y + 1) * source->height / height; row++) {
        for (size_t column = x * source->width / width; column < (x + 1) * source->width / width; column++, count++) {
            const uint8_t *from = source->pixels + (row * source->width + column) * CHANNELS;
            for (size_t i = 0; i < 3; i++)
                sums[i] += (uint64_t)from[i] * from[3];
            sums[3] += from[3];
        }
    }
    for (size_t i = 0; i < CHANNELS; i++) {
        const uint64_t weight = LUM_MAX(i == 3 ? count : sums[3], 1);
        pixel[i] = (uint8_t)((sums[i] + weight / 2) / weight);
    }
}

static void put_picture(lum_writer *writer, const lum_image_data *source)
{
    const size_t side = LUM_MAX(LUM_MAX(source->width, source->height), MAX_SIDE);
    const size_t width = LUM_MAX((source->width * MAX_SIDE + side / 2) / side, source->width > 0),
                 height = LUM_MAX((source->height * MAX_SIDE + side / 2) / side, source->height > 0);
    uint8_t row[MAX_SIDE * CHANNELS];
    lum_put_u32(writer, width);
    lum_put_u32(writer, height);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++)
            scale_pixel(source, width, height, x, y, row + x * CHANNELS);
        lum_put(writer, row, width * CHANNELS);
    }
}

static lum_status check_picture(lum_image_data *own, const lum_image_data *picture)
{
    if (lum_descriptor_read(own, sizeof *own, picture, "a save's picture") != LUM_OK)
        return LUM_ERROR_INVALID;
    if (!own->pixels || !own->width || !own->height || own->format != LUM_PIXEL_RGBA8)
        return lum_fail(LUM_ERROR_INVALID,
                        "a save's picture needs a .width, a .height, and .pixels of LUM_PIXEL_RGBA8");
    if (LUM_MAX(own->width, own->height) > MAX_SOURCE_SIDE)
        return lum_fail(LUM_ERROR_LIMIT, "a save's picture is %u by %u pixels; the limit is %d a side", own->width,
                        own->height, MAX_SOURCE_SIDE);
    return LUM_OK;
}

lum_status lum_preview_encode(lum_vector *bytes, const char *title, const lum_image_data *picture)
{
    lum_image_data own = { 0 };
    if (title && strlen(title) > MAX_TITLE_LENGTH)
        return lum_fail(LUM_ERROR_LIMIT, "a save's title has %zu bytes; the limit is %d", strlen(title),
                        MAX_TITLE_LENGTH);
    if (picture && check_picture(&own, picture) != LUM_OK)
        return lum_error_status();
    lum_writer writer = { .bytes = bytes };
    lum_put_string(&writer, title ? title : "");
    put_picture(&writer, &own);
    return writer.failed ? lum_error_status() : LUM_OK;
}

static lum_status decode(loaded_preview *loaded, size_t size)
{
    lum_preface preface;
    if (lum_preface_peek(&preface, loaded->head, size) != LUM_OK)
        return LUM_ERROR_INVALID;
    loaded->preview = (lum_save_preview){ sizeof loaded->preview, "", NULL, preface.tick, preface.tick_rate };
    if (!preface.preview_size)
        return LUM_OK;
    lum_reader reader = { preface.preview, preface.preview_size, false };
    loaded->preview.title = lum_take_string(&reader);
    const uint32_t width = lum_take_u32(&reader), height = lum_take_u32(&reader);
    if (width > MAX_SIDE || height > MAX_SIDE || !width != !height ||
        (loaded->preview.title && strlen(loaded->preview.title) > MAX_TITLE_LENGTH))
        lum_reader_refuse(&reader, "its title or its picture is too large");
    const char *pixels = lum_take(&reader, (size_t)width * height, CHANNELS);
    loaded->picture = *LUM_IMAGE_DATA(width, height, .pixels = (const uint8_t *)pixels);
    loaded->preview.picture = width ? &loaded->picture : NULL;
    return reader.failed ? LUM_ERROR_INVALID : LUM_OK;
}

const lum_save_preview *lum_preview_read(lum_scheduler *scheduler, const char *path)
{
    lum_file *file = lum_file_open(scheduler, LUM_FILE(.path = path));
    loaded_preview *loaded = file ? lum_allocate(1, sizeof *loaded, "a save's preview") : NULL;
    size_t size = 0;
    lum_error outcome;
    lum_status status =
        loaded ? lum_file_read_at(file, 0, loaded->head, sizeof loaded->head, &size) : lum_error_status();
    if (loaded && status == LUM_OK && (status = decode(loaded, size)) != LUM_OK)
        lum_fail(status, "cannot read the preview of \"%s\": %s", path, lum_error_message());
    lum_error_keep(&outcome, status);
    lum_file_close(file);
    if (lum_error_raise(&outcome) == LUM_OK)
        return &loaded->preview;
    free(loaded);
    return NULL;
}

void lum_save_preview_destroy(const lum_save_preview *preview)
{
    free((void *)preview);
}
