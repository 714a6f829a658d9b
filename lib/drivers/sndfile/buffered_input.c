/* Reads a sound file through a read-ahead buffer. */
#include "drivers/sndfile/buffered_input.h"

#include "base/compiler.h"

#include <string.h>

const uint8_t *input_view(input *file, uint64_t offset, size_t size)
{
    if (file->status != LUM_OK || offset >= file->source.size || size > file->source.size - offset)
        return NULL;
    if (offset < file->window_start || offset + size > file->window_start + file->window_size) {
        const size_t length = (size_t)LUM_MIN(file->source.size - offset, INPUT_WINDOW_SIZE);
        file->status = file->source.read(file->source.data, offset, file->window, length);
        file->window_start = offset;
        file->window_size = file->status == LUM_OK ? length : 0;
    }
    return file->status == LUM_OK ? file->window + (offset - file->window_start) : NULL;
}

size_t input_copy(input *file, uint64_t offset, uint8_t *buffer, size_t size)
{
    size_t done = 0;
    for (const uint8_t *bytes; done < size && (bytes = input_view(file, offset + done, 1));) {
        const size_t count = LUM_MIN(size - done, (size_t)(file->window + file->window_size - bytes));
        memcpy(buffer + done, bytes, count);
        done += count;
    }
    return done;
}
