/* Joins a GnuTLS session to an ngtcp2 connection. There is no resumption and no early data, so every connection is
 * verified in full, and nothing that it carries can be replayed. */
#include "drivers/quic/tls.h"

#include <arpa/inet.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>
#include <string.h>

static ngtcp2_conn *connection_of(ngtcp2_crypto_conn_ref *reference)
{
    return reference->user_data;
}

static int verify_server(gnutls_session_t session)
{
    quic_tls *tls = LUM_CONTAINER_OF(gnutls_session_get_ptr(session), quic_tls, reference);
    return quic_credentials_trust(tls->credentials, session, tls->distrust) ? 0 : GNUTLS_E_CERTIFICATE_ERROR;
}

static bool is_domain_name(const char *name)
{
    return *name && !strchr(name, ':') && inet_pton(AF_INET, name, &(struct in_addr){ 0 }) != 1;
}

static bool configure_client(quic_tls *tls)
{
    const char *name = tls->credentials->name;
    gnutls_session_set_verify_function(tls->session, verify_server);
    return ngtcp2_crypto_gnutls_configure_client_session(tls->session) == 0 &&
           (!is_domain_name(name) || gnutls_server_name_set(tls->session, GNUTLS_NAME_DNS, name, strlen(name)) == 0);
}

lum_status quic_tls_start(quic_tls *tls, ngtcp2_conn *conn, const lum_endpoint_desc *desc)
{
    const bool is_server = ngtcp2_conn_is_server(conn);
    const gnutls_datum_t protocol = { (unsigned char *)desc->protocol, (unsigned)strlen(desc->protocol) };
    tls->reference = (ngtcp2_crypto_conn_ref){ connection_of, conn };
    tls->credentials = desc->credentials;
    if (gnutls_init(&tls->session, (is_server ? GNUTLS_SERVER : GNUTLS_CLIENT | GNUTLS_KEY_SHARE_TOP) |
                                       GNUTLS_NO_TICKETS | GNUTLS_NO_END_OF_EARLY_DATA) != 0 ||
        gnutls_priority_set(tls->session, desc->credentials->priorities) != 0 ||
        gnutls_credentials_set(tls->session, GNUTLS_CRD_CERTIFICATE, desc->credentials->certificates) != 0 ||
        gnutls_alpn_set_protocols(tls->session, &protocol, 1, GNUTLS_ALPN_MANDATORY) != 0 ||
        !(is_server ? ngtcp2_crypto_gnutls_configure_server_session(tls->session) == 0 : configure_client(tls)))
        return quic_host->fail(LUM_ERROR_FAILED, "cannot start a TLS session");
    gnutls_handshake_set_timeout(tls->session, 0);
    gnutls_session_set_ptr(tls->session, &tls->reference);
    ngtcp2_conn_set_tls_native_handle(conn, tls->session);
    return LUM_OK;
}

void quic_tls_free(quic_tls *tls)
{
    if (tls->session)
        gnutls_deinit(tls->session);
    tls->session = NULL;
}

/* The exporter of RFC 8446, section 7.5, with the secret as its context. */
lum_status quic_tls_derive_proof(const quic_tls *tls, const char *secret, uint8_t proof[LUM_PROOF_SIZE])
{
    static const char label[] = "EXPORTER-lumina-proof";
    const int result = gnutls_prf_rfc5705(tls->session, sizeof label - 1, label, strlen(secret), secret, LUM_PROOF_SIZE,
                                          (char *)proof);
    return result == 0 ? LUM_OK
                       : quic_host->fail(LUM_ERROR_FAILED, "cannot derive a proof: %s", gnutls_strerror(result));
}
