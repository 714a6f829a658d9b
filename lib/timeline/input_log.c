/* Keeps records one after another, each behind its size. */
#include "timeline/input_log.h"

bool lum_input_log_write(lum_input_log *log, const void *record, size_t size)
{
    const uint32_t head = (uint32_t)size;
    log->bytes.length = log->cursor - log->base;
    if (!lum_vector_append(&log->bytes, &head, sizeof head, "the timeline") ||
        !lum_vector_append(&log->bytes, record, size, "the timeline"))
        return false;
    log->cursor += sizeof head + size;
    return true;
}

const void *lum_input_log_read(lum_input_log *log, size_t *size)
{
    const char *next = log->bytes.bytes + (log->cursor - log->base);
    uint32_t head;
    memcpy(&head, next, sizeof head);
    *size = head;
    log->cursor += sizeof head + head;
    return next + sizeof head;
}

/* The rest moves down only once a fifth is waste, so that each byte is moved a few times at most. */
void lum_input_log_forget_before(lum_input_log *log, uint64_t offset)
{
    const size_t waste = offset - log->base;
    log->oldest = offset;
    if (waste <= log->bytes.length / 5)
        return;
    memmove(log->bytes.bytes, log->bytes.bytes + waste, log->bytes.length -= waste);
    log->base = offset;
}
