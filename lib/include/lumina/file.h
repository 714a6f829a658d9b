/* Files and descriptors, without holding up a thread. See lum_file_read(3) and lum_file_open(3).
 *
 * Every call but lum_bytes_free works on any thread, in a job or not, and may park. It ends early when the calling job
 * is cancelled or its timeout runs out, but never while the kernel still uses the caller's memory. */
#ifndef LUMINA_FILE_H
#define LUMINA_FILE_H

#include <lumina/scheduler.h>

LUM_BEGIN_DECLS

/* A zero byte follows the data, and `size` does not count it. */
typedef struct lum_bytes {
    char *data;
    size_t size;
} lum_bytes;

#define LUM_FILE_DEFAULT_LIMIT ((size_t)256 << 20)

/* Reads a file, pipe or device to its end, and refuses one of more than `limit` bytes; 0 is LUM_FILE_DEFAULT_LIMIT.
 * The caller frees `bytes`, which a failure leaves empty. */
LUM_API lum_status lum_file_read(lum_scheduler *scheduler, const char *path, size_t limit, lum_bytes *bytes);
LUM_API lum_status lum_file_read_for(lum_scheduler *scheduler, const char *path, size_t limit, lum_bytes *bytes,
                                     lum_time timeout);

/* Leaves `bytes` empty. Accepts NULL. Any thread; never parks. */
LUM_API void lum_bytes_free(lum_bytes *bytes);

/* Makes `data` the file's contents, atomically and durably: whatever happens, the file is the old one or the new one.
 * Keeps its mode, and follows symbolic links. A device, a pipe or one of the process's descriptors is written to. */
LUM_API lum_status lum_file_replace(lum_scheduler *scheduler, const char *path, const void *data, size_t size);
LUM_API lum_status lum_file_replace_for(lum_scheduler *scheduler, const char *path, const void *data, size_t size,
                                        lum_time timeout);

LUM_END_DECLS

#endif
