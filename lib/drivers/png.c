/* PNG images, through libpng. Samples pass as they are stored: gamma and colour profiles are ignored, as glTF asks. */
#include "asset/codec.h"
#include "drivers/bytes.h"

#include <png.h>
#include <string.h>

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_OVERHEAD = 12,
    BEST_DEFLATE_RATIO = 1032,
};

static const lum_driver_host *host;

typedef struct reading {
    lum_image_task *task;
    size_t position;
    size_t compressed_size;
    lum_status status;
} reading;

/* Follows the chunks to the last, so that a file that was cut short costs no decoding. */
static bool is_complete(reading *file)
{
    const lum_image_task *task = file->task;
    for (uint64_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= task->size;) {
        const uint8_t *chunk = task->bytes + at;
        if (memcmp(chunk + 4, "IEND", 4) == 0)
            return true;
        if (memcmp(chunk + 4, "IDAT", 4) == 0)
            file->compressed_size += big32(chunk);
        at += (uint64_t)big32(chunk) + CHUNK_OVERHEAD;
    }
    return false;
}

static void on_error(png_structp png, const char *complaint)
{
    reading *file = png_get_error_ptr(png);
    if (file->status == LUM_OK)
        file->status = host->fail(LUM_ERROR_INVALID, "the PNG file is damaged: %s", complaint);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *complaint)
{
    (void)png, (void)complaint;
}

static void *on_allocate(png_structp png, png_alloc_size_t size)
{
    void *memory = host->allocate(1, size, "the PNG decoder");
    if (!memory)
        ((reading *)png_get_mem_ptr(png))->status = LUM_ERROR_NO_MEMORY;
    return memory;
}

static void on_release(png_structp png, void *memory)
{
    (void)png;
    host->release(memory);
}

static void on_read(png_structp png, png_bytep buffer, size_t size)
{
    reading *file = png_get_io_ptr(png);
    if (size > file->task->size - file->position)
        png_error(png, "it ends too soon");
    memcpy(buffer, file->task->bytes + file->position, size);
    file->position += size;
}

/* Returns the number of passes. */
static int ask_for_rgba(png_structp png, png_infop info)
{
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    return passes;
}

static lum_status read_image(reading *file, png_structp png, png_infop info)
{
    lum_image_task *task = file->task;
    png_set_read_fn(png, file, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all that do not make the pixels */
    png_read_info(png, info);

    const uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    lum_status status = task->check_size(task, width, height);
    if (status != LUM_OK)
        return status;
    if ((png_get_rowbytes(png, info) - 1) * height / BEST_DEFLATE_RATIO > file->compressed_size)
        png_error(png, "it has too little data for its size");
    const int passes = ask_for_rgba(png, info);
    uint8_t *pixels = task->make_pixels(task, width, height);
    if (!pixels)
        return LUM_ERROR_NO_MEMORY;

    lum_time next_turn = 0;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height && (status = task->proceed(&next_turn)) == LUM_OK; y++)
            png_read_row(png, pixels + y * width * 4, NULL);
    return status;
}

static lum_status try_image(reading *file, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)))
        return file->status;
    return read_image(file, png, info);
}

static lum_status decode(lum_image_task *task)
{
    reading file = { .task = task };
    if (task->size >= SIGNATURE_SIZE && png_sig_cmp(task->bytes, 0, SIGNATURE_SIZE) != 0)
        return host->fail(LUM_ERROR_INVALID, "the PNG file is damaged: its line endings were converted, as if text");
    if (!is_complete(&file))
        return host->fail(LUM_ERROR_INVALID, "the PNG file is truncated");
    png_structp png =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &file, on_error, on_warning, &file, on_allocate, on_release);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    const lum_status status =
        info ? try_image(&file, png, info) : host->fail(LUM_ERROR_NO_MEMORY, "out of memory for the PNG decoder");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static lum_status encode(const lum_image_data *image, lum_bytes *file)
{
    png_image header = {
        .version = PNG_IMAGE_VERSION, .width = image->width, .height = image->height, .format = PNG_FORMAT_RGB
    };
    const size_t count = (size_t)image->width * image->height;
    png_alloc_size_t size = 4 * count + 4096 + 8 * (size_t)image->height; /* more than deflate can make of it */
    uint8_t *pixels = host->allocate(count, 3, "a PNG file");
    file->data = pixels ? host->allocate(1, size + 1, "a PNG file") : NULL;
    for (size_t i = 0; file->data && i < count; i++)
        memcpy(pixels + 3 * i, image->pixels + 4 * i, 3);
    const bool written = file->data && png_image_write_to_memory(&header, file->data, &size, 0, pixels, 0, NULL);
    host->release(pixels);
    file->size = written ? size : 0;
    return written ? LUM_OK : file->data ? host->fail(LUM_ERROR_FAILED, "libpng: %s", header.message) : host->failure();
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_image_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_image_driver, LUM_CODEC_VERSION, start),
    .decode = decode,
    .encode = encode,
};
