/* Gives ngtcp2 0.12 the names of 1.x, and hides the fields in which the two differ. */
#pragma once

#include <ngtcp2/ngtcp2.h>
#include <ngtcp2/ngtcp2_crypto.h>

#if NGTCP2_VERSION_NUM < 0x010000
typedef ngtcp2_connection_close_error ngtcp2_ccerr;
typedef ngtcp2_conn_stat ngtcp2_conn_info;
typedef ngtcp2_crypto_level ngtcp2_encryption_level;

#define NGTCP2_CCERR_TYPE_APPLICATION NGTCP2_CONNECTION_CLOSE_ERROR_CODE_TYPE_APPLICATION
#define ngtcp2_ccerr_set_application_error ngtcp2_connection_close_error_set_application_error
#define ngtcp2_ccerr_set_liberr ngtcp2_connection_close_error_set_transport_error_liberr
#define ngtcp2_ccerr_set_tls_alert ngtcp2_connection_close_error_set_transport_error_tls_alert
#define ngtcp2_conn_get_conn_info ngtcp2_conn_get_conn_stat

static inline ngtcp2_ccerr quic_peer_error(ngtcp2_conn *conn)
{
    ngtcp2_ccerr error;
    ngtcp2_conn_get_connection_close_error(conn, &error);
    return error;
}

static inline ngtcp2_vec quic_header_token(const ngtcp2_pkt_hd *header)
{
    return header->token;
}

/* For a server, with the header of a packet that has answered a Retry. */
static inline void quic_note_retry(ngtcp2_settings *settings, ngtcp2_transport_params *params,
                                   const ngtcp2_pkt_hd *header)
{
    settings->token = header->token;
    params->retry_scid = header->dcid;
    params->retry_scid_present = 1;
}
#else
static inline ngtcp2_ccerr quic_peer_error(ngtcp2_conn *conn)
{
    return *ngtcp2_conn_get_ccerr(conn);
}

static inline ngtcp2_vec quic_header_token(const ngtcp2_pkt_hd *header)
{
    return (ngtcp2_vec){ (uint8_t *)header->token, header->tokenlen };
}

static inline void quic_note_retry(ngtcp2_settings *settings, ngtcp2_transport_params *params,
                                   const ngtcp2_pkt_hd *header)
{
    settings->token = header->token;
    settings->tokenlen = header->tokenlen;
    settings->token_type = NGTCP2_TOKEN_TYPE_RETRY;
    params->retry_scid = header->dcid;
    params->retry_scid_present = 1;
    params->original_dcid_present = 1;
}
#endif
