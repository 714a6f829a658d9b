/* Radiance pictures, as their writers make them and as they get damaged. */
#include "asset/decode.h"
#include "render/texture_upload.h"
#include "support/test.h"

#include <stdlib.h>

#define FILE_OF(text)          \
    {                          \
        text, sizeof(text) - 1 \
    }
#define RUNS         \
    "\2\2\0\10"      \
    "\210\1"         \
    "\3\2\3\4\205\5" \
    "\210\6"         \
    "\210\200"

typedef struct sample {
    const char *bytes;
    size_t size;
} sample;

/* Each has the row 1 2 6, 1 3 6, 1 4 6 and five of 1 5 6. */
static const sample good[] = {
    FILE_OF("#?RADIANCE\n# made by hand\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=1\n\n-Y 1 +X 8\n" RUNS),
    FILE_OF("#?RGBE\r\n\r\n-Y  1 +X  8\r\n\1\2\6\200\1\3\6\200\1\4\6\200\1\5\6\200\1\1\1\4"),
    FILE_OF("#?RADIANCE\n\n+Y 2 -X 8\n" RUNS "\1\5\6\200\1\1\1\4\1\4\6\200\1\3\6\200\1\2\6\200"),
};

TEST_EACH(radiance_rows_are_read_in_each_encoding_and_direction_and_refused_when_cut_short, LUM_COUNT_OF(good))
{
    lum_image_data *image = lum_image_decode(good[_i].bytes, good[_i].size);
    REQUIRE(image && image->width == 8 && image->format == LUM_PIXEL_RGBE8);
    for (size_t x = 0; x < 8; x++) {
        const lum_lanes light = lum_pixel_light(image, x) * 256;
        REQUIRE(light[0] == 1 && light[1] == LUM_MIN(2 + x, 5) && light[2] == 6);
    }
    free(image);
    for (size_t size = 10; size < good[_i].size; size++) {
        char *cut = memcpy(malloc(size), good[_i].bytes, size);
        REQUIRE(!lum_image_decode(cut, size));
        REQUIRE_CONTAINS(lum_error_message(), "truncated");
        free(cut);
    }
}

TEST(wrong_radiance_file_is_refused_with_its_cause)
{
    const sample wrong[] = { FILE_OF("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 8\n" RUNS),
                             FILE_OF("#?RADIANCE\n\n+X 8 -Y 1\n" RUNS), FILE_OF("#?RADIANCE\n\n-Y 99999999999 +X 8\n"),
                             FILE_OF("#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\10\211\1"), FILE_OF("v/1\1\2\0\0\0") };
    const char *const causes[] = { "only 32-bit_rle_rgbe", "not as -Y HEIGHT +X WIDTH", "Radiance file",
                                   "does not fit its row", "OpenEXR" };
    for (size_t i = 0; i < LUM_COUNT_OF(wrong); i++) {
        REQUIRE(!lum_image_decode(wrong[i].bytes, wrong[i].size));
        REQUIRE_CONTAINS(lum_error_message(), causes[i]);
    }
}

TEST(shared_exponent_keeps_nine_bits_of_any_light_and_the_hue_of_one_too_bright)
{
    for (int step = 0; step < 3000; step++) {
        const float peak = 1e-4f * powf(1.01f, step);
        const uint32_t texel = lum_shared_exponent_from((lum_lanes){ peak / 2, peak, 0, 0 });
        const float unit = ldexpf(1, (int)(texel >> 27) - 24), kept = fminf(peak, 65408);
        REQUIRE(fabsf((texel >> 9 & 511) * unit - kept) <= kept / 500 &&
                fabsf((texel & 511) * unit - kept / 2) <= kept / 500);
    }
}
