/* Images in which one colour is transparent. Each is an asset of its own, named as in "hero.png#transparent=ff00ff". */
#pragma once

#include "asset/name.h"

#include <lumina/media.h>

/* Whether a name has such an ending. If so, it sets `key` to 0xrrggbb. `file` gets the rest in either case. */
bool lum_color_key_split(const char *name, char file[LUM_NAME_SIZE], uint32_t *key);

/* Gives it that ending. */
lum_status lum_color_key_append(char name[LUM_NAME_SIZE], uint32_t key);

/* For an image that the caller has just decoded. */
void lum_color_key_apply(lum_image_data *image, uint32_t key);
