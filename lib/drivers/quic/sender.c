/* Fills packets from a session's streams and datagrams, which take turns, and sends them.
 *
 * QUIC doubles its wait before each resend, so a few losses in a row could use up the timeout of a peer that is alive.
 * Hence the probe, which goes at a steady rate while nothing is acknowledged: an empty datagram, whose acknowledgement
 * shows at once what has been lost. A client that is still connecting repeats its last packet instead.
 *
 * ngtcp2 is not told when packets leave, which turns its pacing off. A packet that it held back for a millisecond
 * would wait a frame. */
#include "drivers/quic/sender.h"

enum {
    DATAGRAMS = LUM_STREAM_COUNT, /* as a source of bytes, after the streams */
    SOURCE_COUNT,
    FAREWELL_COPIES = 3, /* since a process that exits cannot linger */
};

/* From the first part of a packet until that is finished, ngtcp2 allows only the calls that add to it. */
typedef struct packet_writer {
    lum_session *session;
    ngtcp2_tstamp now;
    size_t in_flight;
    bool has_probe;
    bool is_blocked[LUM_STREAM_COUNT];
    ngtcp2_path path;
    quic_packet packet;
} packet_writer;

/* This and the next two return the size of a packet that is finished, 0 if none can be sent, NGTCP2_ERR_WRITE_MORE if
 * there is room left, or an error. */
static ngtcp2_ssize add_datagram(packet_writer *writer)
{
    lum_session *session = writer->session;
    const ngtcp2_vec bytes = writer->has_probe ? (ngtcp2_vec){ 0 } : quic_datagram_queue_peek(&session->datagrams);
    int is_taken = 0;
    const ngtcp2_ssize result =
        ngtcp2_conn_writev_datagram(session->conn, &writer->path, NULL, writer->packet.bytes, QUIC_PACKET_SIZE,
                                    &is_taken, NGTCP2_WRITE_DATAGRAM_FLAG_MORE, 0, &bytes, bytes.len > 0, writer->now);
    if (is_taken && writer->has_probe) {
        writer->has_probe = false;
    } else if (is_taken) {
        quic_datagram_queue_pop(&session->datagrams);
        session->turn = 0;
    }
    return result;
}

/* A stream that flow control has stopped leaves its turn to the others. */
static ngtcp2_ssize add_stream(packet_writer *writer, unsigned index)
{
    lum_session *session = writer->session;
    const ngtcp2_vec bytes = quic_stream_queue_peek(&session->streams[index]);
    ngtcp2_ssize taken = 0;
    const ngtcp2_ssize result =
        ngtcp2_conn_writev_stream(session->conn, &writer->path, NULL, writer->packet.bytes, QUIC_PACKET_SIZE, &taken,
                                  NGTCP2_WRITE_STREAM_FLAG_MORE, session->stream_ids[index], &bytes, 1, writer->now);
    if (taken > 0) {
        session->streams[index].sent += (uint64_t)taken;
        session->turn = index + 1;
    }
    writer->is_blocked[index] = result == 0 || result == NGTCP2_ERR_STREAM_DATA_BLOCKED ||
                                result == NGTCP2_ERR_STREAM_SHUT_WR || result == NGTCP2_ERR_STREAM_NOT_FOUND;
    return writer->is_blocked[index] ? NGTCP2_ERR_WRITE_MORE : result;
}

/* Acknowledgements and what has been lost go in any packet, and take no notice of the send window. */
static ngtcp2_ssize add_next(packet_writer *writer)
{
    lum_session *session = writer->session;
    const bool has_room = session->state == QUIC_OPEN && writer->in_flight < session->send_window;
    if (writer->has_probe)
        return add_datagram(writer);
    for (unsigned i = 0; has_room && i < SOURCE_COUNT; i++) {
        const unsigned source = (session->turn + i) % SOURCE_COUNT;
        if (source == DATAGRAMS && session->datagrams.size)
            return add_datagram(writer);
        if (source != DATAGRAMS && !writer->is_blocked[source] &&
            session->streams[source].sent < session->streams[source].written)
            return add_stream(writer, source);
    }
    return ngtcp2_conn_write_pkt(session->conn, &writer->path, NULL, writer->packet.bytes, QUIC_PACKET_SIZE,
                                 writer->now);
}

/* Returns an error of ngtcp2, or 0. */
static int send_packets(lum_session *session, bool has_probe, ngtcp2_tstamp now)
{
    packet_writer writer = { .session = session, .now = now, .has_probe = has_probe };
    writer.path = quic_packet_path(&writer.packet);
    for (;;) {
        ngtcp2_ssize size;
        ngtcp2_conn_get_conn_info(session->conn, &session->path_info);
        writer.in_flight = (size_t)session->path_info.bytes_in_flight;
        while ((size = add_next(&writer)) == NGTCP2_ERR_WRITE_MORE)
            continue;
        if (size <= 0)
            return (int)size;
        writer.packet.size = (size_t)size;
        quic_socket_send(&session->endpoint->socket, &writer.packet);
        if (session->state == QUIC_HANDSHAKING && !session->endpoint->is_server)
            quic_packet_copy(&session->kept, &writer.packet);
    }
}

/* Returns whether an empty datagram is to go. */
static bool probe_if_due(lum_session *session, lum_time now)
{
    if (now - session->probed_at < session->endpoint->desc.limits->keep_alive)
        return false;
    session->probed_at = now;
    session->asked_at = session->is_asking ? session->asked_at : now;
    session->is_asking = true;
    if (session->state == QUIC_HANDSHAKING && !session->endpoint->is_server && session->kept.size)
        quic_socket_send(&session->endpoint->socket, &session->kept);
    return session->state == QUIC_OPEN;
}

size_t quic_sender_unsent_stream_bytes(const lum_session *session)
{
    uint64_t total = 0;
    for (size_t i = 0; i < LUM_STREAM_COUNT; i++)
        total += session->streams[i].written - session->streams[i].sent;
    return (size_t)total;
}

static void flush_live(lum_session *session, lum_time now)
{
    const bool has_probe = probe_if_due(session, now), has_expired = session->expiry <= now;
    if (!session->has_work && !has_probe && !has_expired)
        return;
    int error = has_expired ? ngtcp2_conn_handle_expiry(session->conn, (ngtcp2_tstamp)now) : 0;
    if (!error)
        error = send_packets(session, has_probe, (ngtcp2_tstamp)now);
    if (error) {
        quic_session_fail(session, error);
        return;
    }
    const ngtcp2_tstamp expiry = ngtcp2_conn_get_expiry(session->conn);
    session->expiry = (lum_time)LUM_MIN(expiry, (ngtcp2_tstamp)LUM_FOREVER);
    quic_datagram_queue_expire(&session->datagrams, now - session->endpoint->desc.limits->datagram_lifetime);
    session->has_work = session->datagrams.size > 0;
}

static void say_farewell(lum_session *session, lum_time now)
{
    lum_endpoint *endpoint = session->endpoint;
    ngtcp2_path path = quic_packet_path(&session->kept);
    const ngtcp2_ssize size = ngtcp2_conn_write_connection_close(
        session->conn, &path, NULL, session->kept.bytes, QUIC_PACKET_SIZE, &session->farewell, (ngtcp2_tstamp)now);
    session->kept.size = (size_t)LUM_MAX(size, 0);
    for (int i = 0; size > 0 && i < FAREWELL_COPIES; i++)
        quic_socket_send(&endpoint->socket, &session->kept);
    quic_session_release(session);
    session->has_work = false;
    session->expiry = now + endpoint->desc.limits->linger;
    const bool lingers = size > 0 && endpoint->lingering_count < endpoint->desc.limits->max_lingering;
    quic_session_advance(session, lingers ? QUIC_LINGERING : QUIC_DEAD);
}

/* It answers at most once in a flush, and only to where the peer was, so it amplifies nothing. */
static void linger(lum_session *session, lum_time now)
{
    if (session->has_work)
        quic_socket_send(&session->endpoint->socket, &session->kept);
    session->has_work = false;
    if (session->expiry <= now)
        quic_session_advance(session, QUIC_DEAD);
}

void quic_sender_flush(lum_session *session, lum_time now)
{
    if (session->state == QUIC_HANDSHAKING || session->state == QUIC_OPEN)
        flush_live(session, now);
    if (session->state == QUIC_CLOSING)
        say_farewell(session, now);
    else if (session->state == QUIC_LINGERING)
        linger(session, now);
}
