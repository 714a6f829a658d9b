/* The TLS 1.3 handshake of one session. */
#pragma once

#include "drivers/quic/compat.h"
#include "drivers/quic/credentials.h"

typedef struct quic_tls {
    ngtcp2_crypto_conn_ref reference; /* how ngtcp2's helper library gets from `session` to the connection */
    gnutls_session_t session;
    const lum_credentials *credentials;
    char distrust[QUIC_CAUSE_SIZE]; /* why a client has refused its server, or "" */
} quic_tls;

/* `tls` is all zeroes, and must not move. It needs freeing even after a failure. */
lum_status quic_tls_start(quic_tls *tls, ngtcp2_conn *conn, const lum_endpoint_desc *desc);
void quic_tls_free(quic_tls *tls);

lum_status quic_tls_derive_proof(const quic_tls *tls, const char *secret, uint8_t proof[LUM_PROOF_SIZE]);
