/* Cuts messages into frames and fragments, and puts a peer's together again. Memory follows what a peer has sent, not
 * the size that it has announced. */
#include "net/framing.h"

enum {
    MOST_KEPT = 128 << 10 /* of a reader's memory, between two frames */
};

static const char what[] = "a message that is arriving";

lum_status lum_frame_send(const lum_transport_driver *driver, lum_session *session, lum_slice message)
{
    const uint32_t size = (uint32_t)message.size;
    const lum_status status = driver->write(session, LUM_MESSAGE_STREAM, &size, sizeof size);
    return status == LUM_OK ? driver->write(session, LUM_MESSAGE_STREAM, message.bytes, message.size) : status;
}

lum_status lum_fragments_send(const lum_transport_driver *driver, lum_session *session, uint32_t sequence,
                              lum_slice message)
{
    lum_fragment_header header = { sequence, 0, (uint8_t)((message.size - 1) / LUM_FRAGMENT_SIZE + 1) };
    char datagram[LUM_MAX_DATAGRAM_SIZE];
    for (size_t done = 0; done < message.size; done += LUM_FRAGMENT_SIZE, header.index++) {
        const size_t size = LUM_MIN(message.size - done, LUM_FRAGMENT_SIZE);
        memcpy(mempcpy(datagram, &header, sizeof header), message.bytes + done, size);
        if (driver->send_datagram(session, datagram, sizeof header + size) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_slice take(lum_slice *input, size_t size)
{
    const lum_slice taken = { input->bytes, size };
    *input = (lum_slice){ input->bytes + size, input->size - size };
    return taken;
}

lum_status lum_unsequenced_send(const lum_transport_driver *driver, lum_session *session, uint32_t number,
                                lum_slice packet)
{
    char datagram[LUM_MAX_DATAGRAM_SIZE];
    memcpy(mempcpy(datagram, &(lum_fragment_header){ number, 0, 0 }, sizeof(lum_fragment_header)), packet.bytes,
           packet.size);
    return driver->send_datagram(session, datagram, sizeof(lum_fragment_header) + packet.size);
}

bool lum_unsequenced_read(lum_slice *datagram, uint32_t *number)
{
    lum_fragment_header header;
    if (datagram->size < sizeof header ||
        ((lum_fragment_header *)memcpy(&header, datagram->bytes, sizeof header))->count)
        return false;
    *number = header.sequence;
    take(datagram, sizeof header);
    return true;
}

/* With its header; or that of the header alone, while even that is incomplete. */
static size_t frame_size(const char *bytes, size_t available)
{
    uint32_t size = 0;
    if (available >= sizeof size)
        memcpy(&size, bytes, sizeof size);
    return sizeof size + size;
}

static void reset(lum_frame_reader *reader)
{
    if (reader->partial.capacity > MOST_KEPT)
        lum_vector_free(&reader->partial);
    reader->partial.length = 0;
    reader->is_spent = false;
}

lum_reassembly lum_frame_read(lum_frame_reader *reader, lum_slice *input, size_t limit, lum_slice *message)
{
    lum_vector *partial = &reader->partial;
    if (reader->is_spent)
        reset(reader);
    size_t size = frame_size(input->bytes, input->size);
    if (!partial->length && size <= input->size && size - LUM_FRAME_HEADER_SIZE <= limit) {
        take(input, LUM_FRAME_HEADER_SIZE);
        *message = take(input, size - LUM_FRAME_HEADER_SIZE);
        return LUM_MESSAGE_COMPLETE;
    }
    while ((size = frame_size(partial->bytes, partial->length)) > partial->length) {
        if (size - LUM_FRAME_HEADER_SIZE > limit) {
            lum_fail(LUM_ERROR_LIMIT, "it has begun a message of %zu bytes, where the limit is %zu",
                     size - LUM_FRAME_HEADER_SIZE, limit);
            return LUM_MESSAGE_REFUSED;
        }
        if (!input->size)
            return LUM_MESSAGE_INCOMPLETE;
        const lum_slice part = take(input, LUM_MIN(size - partial->length, input->size));
        if (!lum_vector_append(partial, part.bytes, part.size, what))
            return LUM_MESSAGE_REFUSED;
    }
    reader->is_spent = true;
    *message = (lum_slice){ partial->bytes + LUM_FRAME_HEADER_SIZE, size - LUM_FRAME_HEADER_SIZE };
    return LUM_MESSAGE_COMPLETE;
}

static bool is_well_formed(const lum_fragment_reader *reader, const lum_fragment_header *header, size_t size)
{
    return header->index < header->count && header->count <= LUM_MAX_FRAGMENTS &&
           (header->index + 1 == header->count ? size <= LUM_FRAGMENT_SIZE : size == LUM_FRAGMENT_SIZE) &&
           (header->sequence != reader->sequence || !reader->missing || header->count == reader->count);
}

/* Returns false after lum_fail. */
static bool store(lum_vector *partial, const lum_fragment_header *header, lum_slice fragment)
{
    const size_t offset = (size_t)header->index * LUM_FRAGMENT_SIZE;
    if (!lum_vector_reserve(partial, offset + fragment.size, what))
        return false;
    memcpy(partial->bytes + offset, fragment.bytes, fragment.size);
    if (header->index + 1 == header->count)
        partial->length = offset + fragment.size;
    return true;
}

lum_reassembly lum_fragment_read(lum_fragment_reader *reader, lum_slice datagram, lum_slice *message)
{
    lum_fragment_header header = { 0 };
    if (datagram.size > sizeof header)
        memcpy(&header, take(&datagram, sizeof header).bytes, sizeof header);
    if (!is_well_formed(reader, &header, datagram.size)) {
        lum_fail(LUM_ERROR_INVALID, "it has sent a datagram that is no part of a message");
        return LUM_MESSAGE_REFUSED;
    }
    if ((int32_t)(header.sequence - reader->sequence) > 0)
        *reader = (lum_fragment_reader){ reader->partial, header.sequence, header.count,
                                         UINT64_MAX >> (LUM_MAX_FRAGMENTS - header.count) };
    const uint64_t bit = UINT64_C(1) << header.index;
    if (header.sequence != reader->sequence || !(reader->missing & bit))
        return LUM_MESSAGE_INCOMPLETE;
    if (header.count > 1 && !store(&reader->partial, &header, datagram))
        return LUM_MESSAGE_REFUSED;
    reader->missing &= ~bit;
    *message = header.count > 1 ? (lum_slice){ reader->partial.bytes, reader->partial.length } : datagram;
    return reader->missing ? LUM_MESSAGE_INCOMPLETE : LUM_MESSAGE_COMPLETE;
}
