/* A save's title and picture, which lie at the start of its file. Any thread. */
#pragma once

#include "base/vector.h"

#include <lumina/save.h>
#include <lumina/scheduler.h>

/* Appends them as lumina-save(5) gives them, with the picture scaled down. Either may be NULL. */
lum_status lum_preview_encode(lum_vector *bytes, const char *title, const lum_image_data *picture);

/* Reads no more of the file than they can take. Returns NULL after lum_fail. May park. */
const lum_save_preview *lum_preview_read(lum_scheduler *scheduler, const char *path);
