/* Sets up an ngtcp2 connection, and passes what that receives on to the handlers.
 *
 * Each of the table's streams is a pair of QUIC's unidirectional ones. ngtcp2 has no timeout to keep: QUIC's would be
 * the shorter of the two ends', where each is to have its own. */
#include "drivers/quic/connection.h"

enum {
    /* Congestion control takes every loss for congestion, and would starve a game on a radio link. Its window never
     * falls below two of the largest packets that ngtcp2 is told of, so it is told of far larger ones than it is given
     * room for. The send window of the table then limits the rate. */
    CONGESTION_WINDOW_FLOOR = 120000,
    DATAGRAM_FRAME_SIZE = LUM_MAX_DATAGRAM_SIZE + 3,
};

static const lum_time first_round_trip = LUM_MILLISECONDS(100);

static const lum_session_handlers *handlers_of(const lum_session *session)
{
    return session->endpoint->desc.handlers;
}

static unsigned index_of(int64_t stream_id)
{
    return (unsigned)(stream_id >> 2);
}

static void note_acknowledgement(lum_session *session)
{
    session->is_asking = false;
    session->probed_at = quic_now();
}

static bool open_streams(lum_session *session)
{
    for (size_t i = 0; i < LUM_STREAM_COUNT; i++)
        if (ngtcp2_conn_open_uni_stream(session->conn, &session->stream_ids[i], NULL) != 0)
            return false;
    return true;
}

static int on_handshake_completed(ngtcp2_conn *conn, void *data)
{
    lum_session *session = data;
    if (ngtcp2_conn_get_remote_transport_params(conn)->max_datagram_frame_size < DATAGRAM_FRAME_SIZE ||
        !open_streams(session))
        return NGTCP2_ERR_CALLBACK_FAILURE;
    quic_session_advance(session, QUIC_OPEN);
    note_acknowledgement(session);
    if (!session->endpoint->is_server) {
        handlers_of(session)->connected(session->context);
        return 0;
    }
    void *context = handlers_of(session)->accepted(session->endpoint->desc.data, session);
    session->context = session->state == QUIC_OPEN ? context : NULL;
    return 0;
}

/* No message of TLS is of use after the handshake, and a KeyUpdate would have GnuTLS install keys a second time. */
static int on_crypto_data(ngtcp2_conn *conn, ngtcp2_encryption_level level, uint64_t offset, const uint8_t *bytes,
                          size_t size, void *data)
{
    if (ngtcp2_conn_get_handshake_completed(conn))
        return 0;
    return ngtcp2_crypto_recv_crypto_data_cb(conn, level, offset, bytes, size, data);
}

static int on_stream_data(ngtcp2_conn *conn, uint32_t flags, int64_t stream_id, uint64_t offset, const uint8_t *bytes,
                          size_t size, void *data, void *stream_data)
{
    lum_session *session = data;
    (void)flags, (void)offset, (void)stream_data;
    session->is_asking = false;
    if (session->context && size && index_of(stream_id) < LUM_STREAM_COUNT)
        handlers_of(session)->stream_received(session->context, index_of(stream_id), (const char *)bytes, size);
    ngtcp2_conn_extend_max_offset(conn, size);
    return ngtcp2_conn_extend_max_stream_offset(conn, stream_id, size) == 0 ? 0 : NGTCP2_ERR_CALLBACK_FAILURE;
}

static int on_stream_acknowledged(ngtcp2_conn *conn, int64_t stream_id, uint64_t offset, uint64_t size, void *data,
                                  void *stream_data)
{
    lum_session *session = data;
    (void)conn, (void)stream_data;
    note_acknowledgement(session);
    quic_stream_queue_acknowledge(&session->streams[index_of(stream_id)], offset + size);
    if (session->context)
        handlers_of(session)->stream_acknowledged(session->context, index_of(stream_id), offset + size);
    return 0;
}

/* An empty one only asks for an acknowledgement. */
static int on_datagram(ngtcp2_conn *conn, uint32_t flags, const uint8_t *bytes, size_t size, void *data)
{
    lum_session *session = data;
    (void)conn, (void)flags;
    session->is_asking = false;
    if (session->context && size && size <= LUM_MAX_DATAGRAM_SIZE)
        handlers_of(session)->datagram_received(session->context, (const char *)bytes, size);
    return 0;
}

static int on_datagram_acknowledged(ngtcp2_conn *conn, uint64_t id, void *session)
{
    (void)conn, (void)id;
    note_acknowledgement(session);
    return 0;
}

static void fill_randomly(uint8_t *bytes, size_t size, const ngtcp2_rand_ctx *context)
{
    (void)context;
    quic_random(bytes, size);
}

/* No stateless reset is ever sent, so its token only has to be hard to guess. */
static int add_id(ngtcp2_conn *conn, ngtcp2_cid *id, uint8_t *reset_token, size_t size, void *data)
{
    lum_session *session = data;
    quic_routes *routes = &session->endpoint->routes;
    (void)conn, (void)size;
    *id = quic_routes_choose_id(routes);
    quic_random(reset_token, NGTCP2_STATELESS_RESET_TOKENLEN);
    return quic_routes_add(routes, session->routes, id, session) ? 0 : NGTCP2_ERR_CALLBACK_FAILURE;
}

static int remove_id(ngtcp2_conn *conn, const ngtcp2_cid *id, void *data)
{
    lum_session *session = data;
    (void)conn;
    quic_routes_remove(&session->endpoint->routes, session->routes, id);
    return 0;
}

static const ngtcp2_callbacks callbacks = {
    .client_initial = ngtcp2_crypto_client_initial_cb,
    .recv_client_initial = ngtcp2_crypto_recv_client_initial_cb,
    .recv_retry = ngtcp2_crypto_recv_retry_cb,
    .encrypt = ngtcp2_crypto_encrypt_cb,
    .decrypt = ngtcp2_crypto_decrypt_cb,
    .hp_mask = ngtcp2_crypto_hp_mask_cb,
    .update_key = ngtcp2_crypto_update_key_cb,
    .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
    .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
    .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
    .version_negotiation = ngtcp2_crypto_version_negotiation_cb,
    .recv_crypto_data = on_crypto_data,
    .handshake_completed = on_handshake_completed,
    .recv_stream_data = on_stream_data,
    .acked_stream_data_offset = on_stream_acknowledged,
    .recv_datagram = on_datagram,
    .ack_datagram = on_datagram_acknowledged,
    .rand = fill_randomly,
    .get_new_connection_id = add_id,
    .remove_connection_id = remove_id,
};

/* Flushes are a frame apart, so each acknowledges all that has come.
 *
 * The peer's limit on the size of packets leaves path MTU discovery nothing to try. `no_pmtud` must stay off: with it,
 * ngtcp2 fails an assertion when a client returns to its former address. */
static void configure(const lum_session *session, ngtcp2_settings *settings, ngtcp2_transport_params *params)
{
    ngtcp2_settings_default(settings);
    settings->initial_ts = (ngtcp2_tstamp)quic_now();
    settings->initial_rtt = (ngtcp2_duration)first_round_trip;
    settings->handshake_timeout = UINT64_MAX;
    settings->ack_thresh = 1;
    settings->max_tx_udp_payload_size = CONGESTION_WINDOW_FLOOR / 2;
    settings->no_tx_udp_payload_size_shaping = 1;

    ngtcp2_transport_params_default(params);
    params->max_udp_payload_size = QUIC_PACKET_SIZE;
    params->max_datagram_frame_size = DATAGRAM_FRAME_SIZE;
    params->initial_max_streams_uni = LUM_STREAM_COUNT;
    params->initial_max_data = params->initial_max_stream_data_uni = session->endpoint->desc.limits->receive_window;
}

/* `error` is that of making the connection. */
static lum_status begin_handshake(lum_session *session, int error)
{
    if (error) {
        session->conn = NULL;
        return quic_host->fail(LUM_ERROR_FAILED, "cannot start a connection: %s", ngtcp2_strerror(error));
    }
    quic_session_advance(session, QUIC_HANDSHAKING);
    session->has_work = true;
    return quic_tls_start(&session->tls, session->conn, &session->endpoint->desc);
}

lum_status quic_connection_start_client(lum_session *session, const ngtcp2_cid *id)
{
    const ngtcp2_path path = quic_packet_path(&session->kept);
    const ngtcp2_cid server_id = quic_routes_choose_id(&session->endpoint->routes);
    ngtcp2_settings settings;
    ngtcp2_transport_params params;
    configure(session, &settings, &params);
    return begin_handshake(session, ngtcp2_conn_client_new(&session->conn, &server_id, id, &path, NGTCP2_PROTO_VER_V1,
                                                           &callbacks, &settings, &params, NULL, session));
}

/* The id that the Retry has given out stays the server's. */
lum_status quic_connection_start_server(lum_session *session)
{
    const ngtcp2_path path = quic_packet_path(&session->kept);
    ngtcp2_pkt_hd header;
    ngtcp2_settings settings;
    ngtcp2_transport_params params;
    ngtcp2_accept(&header, session->kept.bytes, session->kept.size);
    configure(session, &settings, &params);
    params.original_dcid = session->original_id;
    quic_note_retry(&settings, &params, &header);
    const int error = ngtcp2_conn_server_new(&session->conn, &header.scid, &header.dcid, &path, header.version,
                                             &callbacks, &settings, &params, NULL, session);
    if (begin_handshake(session, error) != LUM_OK)
        return quic_host->failure();
    quic_connection_read(session, &session->kept);
    return LUM_OK;
}

void quic_connection_read(lum_session *session, quic_packet *packet)
{
    const ngtcp2_path path = quic_packet_path(packet);
    session->has_work = true;
    if (session->state != QUIC_HANDSHAKING && session->state != QUIC_OPEN)
        return;
    const int error =
        ngtcp2_conn_read_pkt(session->conn, &path, NULL, packet->bytes, packet->size, (ngtcp2_tstamp)quic_now());
    if (error && session->state <= QUIC_OPEN)
        quic_session_fail(session, error);
}
