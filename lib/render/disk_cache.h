/* Files in the user's cache folder. They only save time, so no trouble with one is more than a line in the debug log.
 * Any thread. May park. */
#pragma once

#include <lumina/file.h>

/* Leaves `bytes` empty unless the file is whole, and was written with that key. */
void lum_disk_cache_read(lum_scheduler *scheduler, const char *name, uint64_t key, lum_bytes *bytes);
void lum_disk_cache_write(lum_scheduler *scheduler, const char *name, uint64_t key, const void *bytes, size_t size);
