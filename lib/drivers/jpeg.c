/* JPEG images, through libjpeg-turbo, turned upright as their EXIF data says. */
#include "asset/codec.h"
#include "drivers/bytes.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum {
    MAX_SCANS = 100, /* each costs a pass over the whole image, however short it is; encoders write about ten */
    MARKER_APP1 = 0xe1,
    MARKER_START_OF_SCAN = 0xda,
    EXIF_ORIENTATION = 0x0112,
    EXIF_ENTRY_SIZE = 12,
};

static const lum_driver_host *host;

typedef struct reading {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    lum_image_task *task;
    uint32_t orientation; /* 1 to 8, or 0 */
    lum_time next_turn;
    lum_status status;
} reading;

/* EXIF data is a TIFF file, in either byte order. Returns 0 if it gives no orientation. */
static uint32_t orientation_in(const uint8_t *tiff, size_t size)
{
    if (size < 8)
        return 0;
    uint32_t (*const read16)(const uint8_t *) = *tiff == 'I' ? little16 : big16;
    const uint64_t table = *tiff == 'I' ? little32(tiff + 4) : big32(tiff + 4);
    for (uint64_t i = 0; table + 2 + (i + 1) * EXIF_ENTRY_SIZE <= size && i < read16(tiff + table); i++) {
        const uint8_t *entry = tiff + table + 2 + i * EXIF_ENTRY_SIZE;
        if (read16(entry) == EXIF_ORIENTATION)
            return read16(entry + 8) <= 8 ? read16(entry + 8) : 0;
    }
    return 0;
}

/* Notes the orientation, and returns whether the image has an end. A thumbnail in the headers has an end of its own. */
static bool survey(reading *file)
{
    const uint8_t *at = file->task->bytes + 2, *end = file->task->bytes + file->task->size;
    while (end - at >= 4) {
        if (at[0] != 0xff || at[1] == 0xff || at[1] == 0) {
            at++;
            continue;
        }
        const size_t length = big16(at + 2);
        if (at[1] == MARKER_START_OF_SCAN)
            return memmem(at, (size_t)(end - at), "\xff\xd9", 2) != NULL;
        if (length > (size_t)(end - at) - 2)
            return false;
        if (at[1] == MARKER_APP1 && length >= 8 && memcmp(at + 4, "Exif\0", 6) == 0 && !file->orientation)
            file->orientation = orientation_in(at + 10, length - 8);
        at += 2 + length;
    }
    return false;
}

static _Noreturn void give_up(reading *file, lum_status status)
{
    file->status = status;
    longjmp(file->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    char complaint[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, complaint);
    const lum_status status = jpeg->err->msg_code == JERR_OUT_OF_MEMORY   ? LUM_ERROR_NO_MEMORY
                              : jpeg->err->msg_code == JERR_IMAGE_TOO_BIG ? LUM_ERROR_LIMIT
                                                                          : LUM_ERROR_INVALID;
    give_up(jpeg->client_data, host->fail(status, "the JPEG file cannot be decoded: %s", complaint));
}

/* libjpeg fills what it cannot decode with grey, and only warns. */
static void on_message(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    bool has_lost_pixels =
        code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC;
#ifdef D_ARITH_CODING_SUPPORTED
    has_lost_pixels |= code == JWRN_ARITH_BAD_CODE;
#endif
    if (level < 0 && has_lost_pixels)
        on_error(jpeg);
}

/* Version 2.1.5 keeps the processor's features in a thread-local, which on a new thread claims them all. */
static bool may_change_thread(void)
{
#if defined(__x86_64__) && LIBJPEG_TURBO_VERSION_NUMBER == 2001005
    return __builtin_cpu_supports("avx2");
#else
    return true;
#endif
}

static void on_progress(j_common_ptr jpeg)
{
    reading *file = jpeg->client_data;
    if (file->jpeg.input_scan_number > MAX_SCANS)
        give_up(file, host->fail(LUM_ERROR_LIMIT, "the JPEG file passes the limit of %d scans", MAX_SCANS));
    const lum_status status = file->task->proceed(may_change_thread() ? &file->next_turn : NULL);
    if (status != LUM_OK)
        give_up(file, status);
}

/* Files with Adobe's marker store the light that each ink lets through, and others the ink itself. */
static void convert_inks(uint8_t *row, size_t width, bool adobe)
{
    const unsigned flip = adobe ? 0 : 255;
    for (uint8_t *pixel = row; pixel < row + width * 4; pixel += 4) {
        for (int i = 0; i < 3; i++)
            pixel[i] = (uint8_t)(((pixel[i] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
        pixel[3] = 255;
    }
}

/* Where the stored image's first pixel belongs, and how far the next column and the next row are from it. */
typedef struct placement {
    uint8_t *origin;
    ptrdiff_t column_step, row_step;
} placement;

static placement place_upright(reading *file)
{
    static const bool columns_reversed[9] = { [2] = true, [3] = true, [7] = true, [8] = true };
    static const bool rows_reversed[9] = { [3] = true, [4] = true, [6] = true, [7] = true };
    const uint32_t width = file->jpeg.image_width, height = file->jpeg.image_height;
    const bool sideways = file->orientation >= 5;
    placement place = {
        .origin = file->task->make_pixels(file->task, sideways ? height : width, sideways ? width : height),
        .column_step = 4 * (ptrdiff_t)(sideways ? height : 1),
        .row_step = 4 * (ptrdiff_t)(sideways ? 1 : width),
    };
    if (!place.origin)
        give_up(file, LUM_ERROR_NO_MEMORY);
    if (columns_reversed[file->orientation]) {
        place.origin += (ptrdiff_t)(width - 1) * place.column_step;
        place.column_step = -place.column_step;
    }
    if (rows_reversed[file->orientation]) {
        place.origin += (ptrdiff_t)(height - 1) * place.row_step;
        place.row_step = -place.row_step;
    }
    return place;
}

static lum_status read_image(reading *file)
{
    struct jpeg_decompress_struct *jpeg = &file->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &file->progress;
    jpeg_mem_src(jpeg, file->task->bytes, file->task->size);
    jpeg_read_header(jpeg, TRUE);
    const lum_status status = file->task->check_size(file->task, jpeg->image_width, jpeg->image_height);
    if (status != LUM_OK)
        return status;

    const bool inked = jpeg->jpeg_color_space == JCS_CMYK || jpeg->jpeg_color_space == JCS_YCCK;
    jpeg->out_color_space = inked ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    const placement place = place_upright(file);
    const size_t width = jpeg->output_width;
    uint8_t *spare = *jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * 4, 1);
    while (jpeg->output_scanline < jpeg->output_height) {
        uint8_t *target = place.origin + (ptrdiff_t)jpeg->output_scanline * place.row_step;
        uint8_t *row = place.column_step == 4 ? target : spare;
        jpeg_read_scanlines(jpeg, &row, 1);
        if (inked)
            convert_inks(row, width, jpeg->saw_Adobe_marker);
        for (size_t x = 0; row != target && x < width; x++)
            memcpy(target + (ptrdiff_t)x * place.column_step, row + x * 4, 4);
    }
    return LUM_OK;
}

static lum_status try_image(reading *file)
{
    if (setjmp(file->escape))
        return file->status;
    return read_image(file);
}

static lum_status decode(lum_image_task *task)
{
    reading file = { .task = task, .progress.progress_monitor = on_progress };
    if (!survey(&file))
        return host->fail(LUM_ERROR_INVALID, "the JPEG file is truncated");
    file.jpeg.client_data = &file;
    file.jpeg.err = jpeg_std_error(&file.errors);
    file.errors.error_exit = on_error;
    file.errors.emit_message = on_message;
    const lum_status status = try_image(&file);
    jpeg_destroy_decompress(&file.jpeg);
    return status;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_image_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_image_driver, LUM_CODEC_VERSION, start),
    .decode = decode,
};
