/* Names the images that have a colour key, and clears their pixels of that colour. */
#include "asset/color_key.h"

#include "base/value_parser.h"

#include <stdio.h>
#include <string.h>

#define MARK "#transparent="

enum {
    DIGITS = 6,
    ENDING_LENGTH = sizeof MARK - 1 + DIGITS,
};

bool lum_color_key_split(const char *name, char file[LUM_NAME_SIZE], uint32_t *key)
{
    const size_t length = strlen(name);
    char digits[sizeof "0xrrggbb"];
    uint64_t value;
    memcpy(file, name, length + 1);
    if (length <= ENDING_LENGTH || strncmp(name + length - ENDING_LENGTH, MARK, strlen(MARK)) != 0)
        return false;
    snprintf(digits, sizeof digits, "0x%.6s", name + length - DIGITS);
    if (!lum_word_whole(digits, &value))
        return false;
    file[length - ENDING_LENGTH] = '\0';
    *key = (uint32_t)value;
    return true;
}

lum_status lum_color_key_append(char name[LUM_NAME_SIZE], uint32_t key)
{
    const size_t length = strlen(name);
    if (length + ENDING_LENGTH >= LUM_NAME_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "its path is past the limit of %d bytes", LUM_NAME_SIZE - ENDING_LENGTH - 1);
    snprintf(name + length, LUM_NAME_SIZE - length, MARK "%06x", key & 0xffffff);
    return LUM_OK;
}

void lum_color_key_apply(lum_image_data *image, uint32_t key)
{
    const uint8_t color[] = { (uint8_t)(key >> 16), (uint8_t)(key >> 8), (uint8_t)key };
    uint8_t *pixel = (uint8_t *)image->pixels;
    for (size_t left = (size_t)image->width * image->height; image->format == LUM_PIXEL_RGBA8 && left--; pixel += 4)
        if (memcmp(pixel, color, sizeof color) == 0)
            memset(pixel, 0, 4);
}
