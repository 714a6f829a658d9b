/* Decides which first packets become sessions.
 *
 * Every client is sent a Retry, and nothing is kept until it returns that packet's token. So a forged address costs no
 * memory and no signature. The packet with the token then waits for `accept`, so that reading the socket stays cheap,
 * in a queue of bounded length that one host cannot keep to itself. */
#include "drivers/quic/listener.h"

#include "drivers/quic/address.h"
#include "drivers/quic/connection.h"

static const lum_time token_lifetime = LUM_SECONDS(30);

static lum_session *handshake_at(lum_link *link)
{
    return LUM_CONTAINER_OF(link, lum_session, handshake_link);
}

static void send_retry(lum_endpoint *endpoint, const quic_packet *packet, const ngtcp2_pkt_hd *header)
{
    const ngtcp2_cid id = quic_routes_choose_id(&endpoint->routes);
    uint8_t token[NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN];
    quic_packet retry = { .local = packet->local, .remote = packet->remote };
    ngtcp2_ssize size = ngtcp2_crypto_generate_retry_token(
        token, endpoint->token_secret, sizeof endpoint->token_secret, header->version, &packet->remote.sa,
        quic_address_size(&packet->remote), &id, &header->dcid, (ngtcp2_tstamp)quic_now());
    if (size > 0)
        size = ngtcp2_crypto_write_retry(retry.bytes, QUIC_PACKET_SIZE, header->version, &header->scid, &id,
                                         &header->dcid, token, (size_t)size);
    if (size <= 0)
        return;
    retry.size = (size_t)size;
    quic_socket_send(&endpoint->socket, &retry);
}

static bool has_valid_token(const lum_endpoint *endpoint, const quic_packet *packet, const ngtcp2_pkt_hd *header,
                            ngtcp2_cid *original_id)
{
    const ngtcp2_vec token = quic_header_token(header);
    return header->dcid.datalen == QUIC_ID_SIZE &&
           ngtcp2_crypto_verify_retry_token(original_id, token.base, token.len, endpoint->token_secret,
                                            sizeof endpoint->token_secret, header->version, &packet->remote.sa,
                                            quic_address_size(&packet->remote), &header->dcid,
                                            (ngtcp2_duration)token_lifetime, (ngtcp2_tstamp)quic_now()) == 0;
}

static bool has_handshake_with(const lum_endpoint *endpoint, const quic_address *host)
{
    for (lum_link *link = endpoint->handshakes.first; link; link = link->next)
        if (quic_address_is_same_host(&handshake_at(link)->kept.remote, host))
            return true;
    return false;
}

/* A client that finds none repeats its packet later. */
static bool make_room(lum_endpoint *endpoint, const quic_address *host)
{
    const lum_transport_limits *limits = endpoint->desc.limits;
    if (endpoint->handshake_count < limits->max_handshakes)
        return true;
    lum_session *oldest = handshake_at(endpoint->handshakes.first);
    if (quic_now() - oldest->created_at < limits->handshake_patience && has_handshake_with(endpoint, host))
        return false;
    quic_session_destroy(oldest);
    return true;
}

void quic_listener_read(lum_endpoint *endpoint, quic_packet *packet)
{
    ngtcp2_pkt_hd header;
    ngtcp2_cid original_id;
    if (ngtcp2_accept(&header, packet->bytes, packet->size) != 0 || header.version != NGTCP2_PROTO_VER_V1)
        return;
    if (!quic_header_token(&header).len) {
        send_retry(endpoint, packet, &header);
        return;
    }
    if (!has_valid_token(endpoint, packet, &header, &original_id) || !make_room(endpoint, &packet->remote))
        return;
    lum_session *session = quic_session_create(endpoint, &header.dcid);
    if (!session)
        return;
    session->original_id = original_id;
    quic_packet_copy(&session->kept, packet);
}

bool quic_listener_accept(lum_endpoint *endpoint)
{
    for (lum_link *link = endpoint->handshakes.first; link; link = link->next) {
        lum_session *session = handshake_at(link);
        if (session->state != QUIC_WAITING)
            continue;
        if (quic_connection_start_server(session) != LUM_OK)
            quic_session_destroy(session);
        return true;
    }
    return false;
}
