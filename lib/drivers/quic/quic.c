/* The transport driver: QUIC (RFC 9000) with its datagrams (RFC 9221), on ngtcp2 and GnuTLS. This file has the table,
 * and the functions of it that take a session.
 *
 *     endpoint.c         a socket and its sessions           socket.c, link_simulator.c   UDP, good or bad
 *     listener.c         Retry, and the queue of handshakes  routes.c                     from ids to sessions
 *     connection.c       ngtcp2's settings and callbacks     tls.c, credentials.c         TLS, keys and trust
 *     sender.c           packets, probes and closing         send_queue.c                 what is yet to be sent
 *     session.c          states, and why a session ends
 */
#include "drivers/quic/address.h"
#include "drivers/quic/endpoint.h"
#include "drivers/quic/listener.h"
#include "drivers/quic/sender.h"

static lum_status start(const lum_driver_host *host)
{
    quic_host = host;
    return LUM_OK;
}

static lum_status write_stream(lum_session *session, unsigned stream, const void *bytes, size_t size)
{
    session->has_work = true;
    return quic_stream_queue_write(&session->streams[stream], bytes, size);
}

static lum_status send_datagram(lum_session *session, const void *bytes, size_t size)
{
    if (!size || size > LUM_MAX_DATAGRAM_SIZE)
        return quic_host->fail(LUM_ERROR_LIMIT, "a datagram has 1 to %d bytes, not %zu", LUM_MAX_DATAGRAM_SIZE, size);
    session->has_work = true;
    return quic_datagram_queue_add(&session->datagrams, bytes, size);
}

static void set_send_window(lum_session *session, size_t size)
{
    session->has_work |= size > session->send_window;
    session->send_window = size;
}

static lum_status derive_proof(lum_session *session, const char *secret, uint8_t proof[LUM_PROOF_SIZE])
{
    return quic_tls_derive_proof(&session->tls, secret, proof);
}

static lum_session_statistics get_session_statistics(const lum_session *session)
{
    const ngtcp2_conn_info *path = &session->path_info;
    return (lum_session_statistics){ .round_trip = path->latest_rtt ? (lum_time)path->smoothed_rtt : 0,
                                     .latest_round_trip = (lum_time)path->latest_rtt,
                                     .in_flight = (size_t)path->bytes_in_flight,
                                     .unsent_stream_bytes = quic_sender_unsent_stream_bytes(session),
                                     .unsent_datagram_bytes = session->datagrams.size };
}

static void get_peer_name(const lum_session *session, char name[LUM_PEER_NAME_SIZE])
{
    const ngtcp2_addr *remote = &ngtcp2_conn_get_path(session->conn)->remote;
    quic_address address = { 0 };
    memcpy(&address, remote->addr, remote->addrlen);
    quic_address_format(&address, name);
}

LUM_DRIVER_EXPORT const lum_transport_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_transport_driver, LUM_TRANSPORT_DRIVER_VERSION, start),
    .generate_key = quic_generate_key,
    .create_server_credentials = quic_server_credentials_create,
    .create_client_credentials = quic_client_credentials_create,
    .destroy_credentials = quic_credentials_destroy,
    .listen = quic_endpoint_listen,
    .connect = quic_endpoint_connect,
    .destroy = quic_endpoint_destroy,
    .receive = quic_endpoint_receive,
    .accept = quic_listener_accept,
    .flush = quic_endpoint_flush,
    .get_endpoint_statistics = quic_endpoint_statistics,
    .write = write_stream,
    .send_datagram = send_datagram,
    .set_send_window = set_send_window,
    .close = quic_session_close,
    .derive_proof = derive_proof,
    .get_session_statistics = get_session_statistics,
    .get_peer_name = get_peer_name,
};
