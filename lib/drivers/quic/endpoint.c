/* Owns a socket and its sessions: routes each packet that comes, and has each session send. */
#include "drivers/quic/endpoint.h"

#include "drivers/quic/address.h"
#include "drivers/quic/connection.h"
#include "drivers/quic/listener.h"
#include "drivers/quic/sender.h"

static lum_session *session_at(lum_link *link)
{
    return LUM_CONTAINER_OF(link, lum_session, link);
}

/* `server` is as for quic_socket_open. */
static lum_endpoint *create(const lum_endpoint_desc *desc, quic_address *server)
{
    lum_endpoint *endpoint = quic_host->allocate(1, sizeof *endpoint, "an endpoint");
    if (!endpoint || quic_socket_open(&endpoint->socket, desc, server) != LUM_OK) {
        quic_host->release(endpoint);
        return NULL;
    }
    endpoint->desc = *desc;
    endpoint->desc.host = NULL;
    endpoint->is_server = !server;
    endpoint->is_loopback = quic_address_is_loopback(server ? server : &endpoint->socket.local);
    quic_random(endpoint->token_secret, sizeof endpoint->token_secret);
    return endpoint;
}

lum_endpoint *quic_endpoint_listen(const lum_endpoint_desc *desc)
{
    return create(desc, NULL);
}

/* Returns NULL after a failure. */
static lum_session *call(lum_endpoint *endpoint, const quic_address *server)
{
    const ngtcp2_cid id = quic_routes_choose_id(&endpoint->routes);
    lum_session *session = quic_session_create(endpoint, &id);
    if (!session)
        return NULL;
    session->context = endpoint->desc.data;
    session->kept.local = endpoint->socket.local;
    session->kept.remote = *server;
    return quic_connection_start_client(session, &id) == LUM_OK ? session : NULL;
}

lum_endpoint *quic_endpoint_connect(const lum_endpoint_desc *desc, lum_session **session)
{
    quic_address server = { 0 };
    lum_endpoint *endpoint = create(desc, &server);
    if (!endpoint || (*session = call(endpoint, &server)))
        return endpoint;
    quic_endpoint_destroy(endpoint);
    return NULL;
}

void quic_endpoint_destroy(lum_endpoint *endpoint)
{
    LUM_LIST_FOR_EACH(link, &endpoint->sessions)
        quic_session_destroy(session_at(link));
    quic_socket_close(&endpoint->socket);
    quic_host->release(endpoint);
}

static void route(void *data, quic_packet *packet)
{
    lum_endpoint *endpoint = data;
    ngtcp2_version_cid ids;
    if (ngtcp2_pkt_decode_version_cid(&ids, packet->bytes, packet->size, QUIC_ID_SIZE) != 0)
        return;
    lum_session *session = quic_routes_find(&endpoint->routes, ids.dcid, ids.dcidlen);
    if (session)
        quic_connection_read(session, packet);
    else if (endpoint->is_server)
        quic_listener_read(endpoint, packet);
}

/* Silence is judged only after the socket has been read, so a stall at this end is not held against a peer. */
void quic_endpoint_receive(lum_endpoint *endpoint, lum_time deadline)
{
    quic_socket_receive(&endpoint->socket, deadline, route, endpoint);
    const lum_time now = quic_now();
    LUM_LIST_FOR_EACH(link, &endpoint->sessions) {
        lum_session *session = session_at(link);
        if (session->state <= QUIC_OPEN && session->is_asking &&
            now - session->asked_at > endpoint->desc.limits->timeout)
            quic_session_time_out(session);
    }
}

bool quic_endpoint_flush(lum_endpoint *endpoint)
{
    const lum_time now = quic_now();
    LUM_LIST_FOR_EACH(link, &endpoint->sessions) {
        quic_sender_flush(session_at(link), now);
        if (session_at(link)->state == QUIC_DEAD)
            quic_session_destroy(session_at(link));
    }
    quic_socket_flush(&endpoint->socket);
    return !endpoint->socket.outbound.count;
}

lum_endpoint_statistics quic_endpoint_statistics(const lum_endpoint *endpoint)
{
    return (lum_endpoint_statistics){ .port = quic_address_port(&endpoint->socket.local),
                                      .is_loopback = endpoint->is_loopback,
                                      .is_wildcard = endpoint->socket.tracks_local,
                                      .handshakes = endpoint->handshake_count,
                                      .bytes_received = endpoint->socket.bytes_received,
                                      .bytes_sent = endpoint->socket.bytes_sent };
}
