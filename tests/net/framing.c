/* Messages as frames and as fragments. */
#include "net/framing.h"
#include "support/test.h"

static lum_vector stream;
static struct {
    char bytes[LUM_MAX_DATAGRAM_SIZE];
    size_t size;
} datagrams[2 * LUM_MAX_FRAGMENTS];
static size_t datagram_count;
static char pattern[LUM_MAX_FRAGMENTS * LUM_FRAGMENT_SIZE];

static lum_status keep_bytes(lum_session *session, unsigned index, const void *bytes, size_t size)
{
    (void)session, (void)index;
    REQUIRE(lum_vector_append(&stream, bytes, size, "a stream"));
    return LUM_OK;
}

static lum_status keep_datagram(lum_session *session, const void *bytes, size_t size)
{
    (void)session;
    REQUIRE(size <= LUM_MAX_DATAGRAM_SIZE);
    memcpy(datagrams[datagram_count].bytes, bytes, size);
    datagrams[datagram_count++].size = size;
    return LUM_OK;
}

static const lum_transport_driver recorder = { .write = keep_bytes, .send_datagram = keep_datagram };

static lum_slice message_of(size_t size)
{
    for (size_t i = 0; i < size; i++)
        pattern[i] = (char)(i % 251);
    return (lum_slice){ pattern, size };
}

static bool is_message_of(lum_slice message, size_t size)
{
    return message.size == size && memcmp(message.bytes, message_of(size).bytes, size) == 0;
}

static lum_reassembly read_datagram(lum_fragment_reader *reader, size_t index, lum_slice *message)
{
    return lum_fragment_read(reader, (lum_slice){ datagrams[index].bytes, datagrams[index].size }, message);
}

TEST_EACH(frames_come_out_whole_however_the_stream_is_cut, 24)
{
    static const size_t sizes[] = { 3, 0, 1, 5000, 0, 2 };
    lum_frame_reader reader = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < LUM_COUNT_OF(sizes); i++)
        REQUIRE_OK(lum_frame_send(&recorder, NULL, message_of(sizes[i])));
    for (size_t at = 0, step = 1 + (size_t)(_i * _i * _i) / 2; at < stream.length; at += step) {
        lum_slice input = { stream.bytes + at, LUM_MIN(step, stream.length - at) }, message;
        while (lum_frame_read(&reader, &input, 5000, &message) == LUM_MESSAGE_COMPLETE)
            REQUIRE(is_message_of(message, sizes[count++]));
        REQUIRE_EQUAL(input.size, 0);
    }
    REQUIRE_EQUAL(count, LUM_COUNT_OF(sizes));
    lum_vector_free(&reader.partial);
}

TEST_EACH(frame_past_the_limit_is_refused_whether_or_not_all_of_it_has_come, 2)
{
    lum_frame_reader reader = { 0 };
    REQUIRE_OK(lum_frame_send(&recorder, NULL, message_of(101)));
    lum_slice input = { stream.bytes, _i ? stream.length : LUM_FRAME_HEADER_SIZE }, message;
    REQUIRE_EQUAL(lum_frame_read(&reader, &input, 100, &message), LUM_MESSAGE_REFUSED);
    REQUIRE_CONTAINS(lum_error_message(), "101 bytes, where the limit is 100");
    lum_vector_free(&reader.partial);
}

static const size_t fragmented_sizes[] = { 1, LUM_FRAGMENT_SIZE, LUM_FRAGMENT_SIZE + 1, sizeof pattern };

TEST_EACH(fragments_make_one_message_in_any_order_and_however_often_they_come, LUM_COUNT_OF(fragmented_sizes))
{
    lum_fragment_reader reader = { 0 };
    lum_slice message;
    REQUIRE_OK(lum_fragments_send(&recorder, NULL, 1, message_of(fragmented_sizes[_i])));
    for (size_t i = 2 * datagram_count - 1; i > 1; i--)
        REQUIRE_EQUAL(read_datagram(&reader, i / 2, &message), LUM_MESSAGE_INCOMPLETE);
    REQUIRE_EQUAL(read_datagram(&reader, 0, &message), LUM_MESSAGE_COMPLETE);
    REQUIRE(is_message_of(message, fragmented_sizes[_i]));
    REQUIRE_EQUAL(read_datagram(&reader, 0, &message), LUM_MESSAGE_INCOMPLETE);
    lum_vector_free(&reader.partial);
}

TEST_EACH(unreliable_message_never_comes_after_a_later_one_even_when_the_count_wraps, 2)
{
    lum_fragment_reader reader = { .sequence = _i ? UINT32_MAX - 1 : 0 };
    lum_slice message;
    REQUIRE_OK(lum_fragments_send(&recorder, NULL, reader.sequence + 1, message_of(LUM_FRAGMENT_SIZE + 1)));
    REQUIRE_OK(lum_fragments_send(&recorder, NULL, reader.sequence + 2, message_of(7)));
    REQUIRE_EQUAL(read_datagram(&reader, 0, &message), LUM_MESSAGE_INCOMPLETE);
    REQUIRE_EQUAL(read_datagram(&reader, 2, &message), LUM_MESSAGE_COMPLETE);
    REQUIRE(is_message_of(message, 7));
    REQUIRE_EQUAL(read_datagram(&reader, 0, &message), LUM_MESSAGE_INCOMPLETE);
    REQUIRE_EQUAL(read_datagram(&reader, 1, &message), LUM_MESSAGE_INCOMPLETE);
    lum_vector_free(&reader.partial);
}

static const struct {
    lum_fragment_header header;
    size_t size;
} bad_fragments[] = {
    { { 2, 0, 1 }, 0 },   { { 2, 0, 0 }, 1 }, { { 2, 1, 1 }, 1 },
    { { 2, 64, 65 }, 1 }, { { 2, 0, 2 }, 1 }, { { 1, 2, 3 }, 1 },
};

TEST_EACH(malformed_fragment_is_refused, LUM_COUNT_OF(bad_fragments))
{
    lum_fragment_reader reader = { 0 };
    lum_slice message;
    REQUIRE_OK(lum_fragments_send(&recorder, NULL, 1, message_of(LUM_FRAGMENT_SIZE + 1)));
    REQUIRE_EQUAL(read_datagram(&reader, 0, &message), LUM_MESSAGE_INCOMPLETE);
    memcpy(datagrams[0].bytes, &bad_fragments[_i].header, sizeof(lum_fragment_header));
    datagrams[0].size = sizeof(lum_fragment_header) + bad_fragments[_i].size;
    REQUIRE_EQUAL(read_datagram(&reader, 0, &message), LUM_MESSAGE_REFUSED);
    lum_vector_free(&reader.partial);
}
