/* How messages travel in a session. All numbers are little-endian.
 *
 * On a stream each is a frame: a uint32_t size, and that many bytes. A client's first frame is a lum_hello, and the
 * server's first is empty, and admits it.
 *
 * An unreliable one is cut into datagrams, each of which begins with a lum_fragment_header. A datagram whose
 * count is 0 is replication's: it is whole, and is taken in whatever order it comes. */
#pragma once

#include "base/vector.h"
#include "net/transport_driver.h"

#define LUM_WIRE_PROTOCOL "lumina/1"

enum {
    LUM_MESSAGE_STREAM = 0,
    LUM_BULK_STREAM = 1, /* for a server's large updates */
    LUM_FRAME_HEADER_SIZE = sizeof(uint32_t),
};

typedef struct lum_hello {
    uint32_t protocol;             /* the hash of what the game has declared */
    uint8_t proof[LUM_PROOF_SIZE]; /* of the password, or zeroes */
} lum_hello;

typedef struct __attribute__((packed)) lum_fragment_header {
    uint32_t sequence; /* the message's: it counts up from 1, and wraps */
    uint8_t index, count;
} lum_fragment_header;

enum {
    LUM_FRAGMENT_SIZE = LUM_MAX_DATAGRAM_SIZE - sizeof(lum_fragment_header), /* of each but a message's last */
    LUM_MAX_FRAGMENTS = 64,
};

typedef struct lum_slice {
    const char *bytes;
    size_t size;
} lum_slice;

typedef enum lum_reassembly {
    LUM_MESSAGE_INCOMPLETE,
    LUM_MESSAGE_COMPLETE, /* it lasts as long as the input, and until the next call */
    LUM_MESSAGE_REFUSED,  /* after lum_fail */
} lum_reassembly;

lum_status lum_frame_send(const lum_transport_driver *driver, lum_session *session, lum_slice message);

/* The message has 1 to LUM_MAX_FRAGMENTS * LUM_FRAGMENT_SIZE bytes. */
lum_status lum_fragments_send(const lum_transport_driver *driver, lum_session *session, uint32_t sequence,
                              lum_slice message);

/* The packet has at most LUM_FRAGMENT_SIZE bytes. The second returns false, and takes nothing, for any other datagram.
 */
lum_status lum_unsequenced_send(const lum_transport_driver *driver, lum_session *session, uint32_t number,
                                lum_slice packet);
bool lum_unsequenced_read(lum_slice *datagram, uint32_t *number);

/* All zeroes is the start of a stream. The vector is for its owner to free. */
typedef struct lum_frame_reader {
    lum_vector partial;
    bool is_spent; /* it holds the frame that the last call returned */
} lum_frame_reader;

/* Takes bytes from `input` until a frame is complete, and refuses one of more than `limit`. */
lum_reassembly lum_frame_read(lum_frame_reader *reader, lum_slice *input, size_t limit, lum_slice *message);

/* Likewise. It works on one message, which it gives up as soon as part of a later one comes. */
typedef struct lum_fragment_reader {
    lum_vector partial;
    uint32_t sequence;
    uint8_t count;
    uint64_t missing; /* a bit for each fragment */
} lum_fragment_reader;

lum_reassembly lum_fragment_read(lum_fragment_reader *reader, lum_slice datagram, lum_slice *message);
