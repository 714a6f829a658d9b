/* Makes and loads keys and certificates, and verifies a server by its fingerprint or its certificate, with GnuTLS.
 *
 * A fingerprint is that of the public key alone, so it outlasts the certificate around it. */
#include "drivers/quic/credentials.h"

#include <gnutls/abstract.h>
#include <gnutls/x509.h>
#include <stdio.h>
#include <string.h>

/* QUIC takes TLS 1.3 alone, and forbids its mode for middleboxes. */
#define PRIORITIES                                                                            \
    "NORMAL:-VERS-ALL:+VERS-TLS1.3:-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305:" \
    "-GROUP-ALL:+GROUP-X25519:+GROUP-SECP256R1:%DISABLE_TLS13_COMPAT_MODE"

static gnutls_datum_t datum_of(const char *text)
{
    return (gnutls_datum_t){ (unsigned char *)text, (unsigned)strlen(text) };
}

/* `result` is that of a call to GnuTLS. */
static lum_status check(int result, const char *what)
{
    if (result >= 0)
        return LUM_OK;
    return quic_host->fail(result == GNUTLS_E_MEMORY_ERROR ? LUM_ERROR_NO_MEMORY : LUM_ERROR_INVALID, "%s: %s", what,
                           gnutls_strerror(result));
}

lum_status quic_generate_key(char text[LUM_KEY_TEXT_SIZE])
{
    gnutls_x509_privkey_t key = NULL;
    size_t size = LUM_KEY_TEXT_SIZE;
    int result = gnutls_x509_privkey_init(&key);
    if (result >= 0)
        result =
            gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0);
    if (result >= 0)
        result = gnutls_x509_privkey_export_pkcs8(key, GNUTLS_X509_FMT_PEM, NULL, GNUTLS_PKCS_PLAIN, text, &size);
    gnutls_x509_privkey_deinit(key);
    return check(result, "cannot make a key");
}

static int take_fingerprint(const gnutls_datum_t *certificate, uint8_t fingerprint[LUM_FINGERPRINT_SIZE])
{
    gnutls_pubkey_t key = NULL;
    uint8_t hash[32] = { 0 };
    int result = gnutls_pubkey_init(&key);
    if (result >= 0)
        result = gnutls_pubkey_import_x509_raw(key, certificate, GNUTLS_X509_FMT_DER, 0);
    if (result >= 0)
        result = gnutls_pubkey_get_key_id(key, GNUTLS_KEYID_USE_SHA256, hash, &(size_t){ sizeof hash });
    gnutls_pubkey_deinit(key);
    memcpy(fingerprint, hash, LUM_FINGERPRINT_SIZE);
    return result;
}

/* Nobody reads its name or its dates. An expiry of -1 is none. */
static int sign_own_certificate(gnutls_x509_crt_t certificate, gnutls_x509_privkey_t key)
{
    int result;
    if ((result = gnutls_x509_crt_set_version(certificate, 3)) < 0 ||
        (result = gnutls_x509_crt_set_serial(certificate, "\1", 1)) < 0 ||
        (result = gnutls_x509_crt_set_dn(certificate, "CN=lumina", NULL)) < 0 ||
        (result = gnutls_x509_crt_set_activation_time(certificate, 0)) < 0 ||
        (result = gnutls_x509_crt_set_expiration_time(certificate, -1)) < 0 ||
        (result = gnutls_x509_crt_set_key(certificate, key)) < 0)
        return result;
    return gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_UNKNOWN, 0);
}

static lum_status add_own_certificate(lum_credentials *credentials, gnutls_x509_privkey_t key)
{
    gnutls_x509_crt_t certificate = NULL;
    int result = gnutls_x509_crt_init(&certificate);
    if (result >= 0)
        result = sign_own_certificate(certificate, key);
    if (result >= 0)
        result = gnutls_certificate_set_x509_key(credentials->certificates, &certificate, 1, key);
    gnutls_x509_crt_deinit(certificate);
    return check(result, "the key cannot sign a certificate");
}

static lum_status add_chain(lum_credentials *credentials, gnutls_x509_privkey_t key, const char *text)
{
    const gnutls_datum_t datum = datum_of(text);
    gnutls_x509_crt_t *chain;
    unsigned length;
    if (check(gnutls_x509_crt_list_import2(&chain, &length, &datum, GNUTLS_X509_FMT_PEM, 0),
              "the certificate is not one in PEM") != LUM_OK)
        return quic_host->failure();
    const int result = gnutls_certificate_set_x509_key(credentials->certificates, chain, (int)length, key);
    for (unsigned i = 0; i < length; i++)
        gnutls_x509_crt_deinit(chain[i]);
    gnutls_free(chain);
    return check(result, "the first certificate does not go with the key");
}

static lum_status add_identity(lum_credentials *credentials, const char *text, const char *chain)
{
    const gnutls_datum_t datum = datum_of(text);
    gnutls_x509_privkey_t key = NULL;
    int result = gnutls_x509_privkey_init(&key);
    if (result >= 0)
        result = gnutls_x509_privkey_import2(key, &datum, GNUTLS_X509_FMT_PEM, NULL, 0);
    lum_status status = check(result, "the key is not a private one in PEM with no passphrase");
    if (status == LUM_OK)
        status = chain ? add_chain(credentials, key, chain) : add_own_certificate(credentials, key);
    gnutls_x509_privkey_deinit(key);
    return status;
}

static lum_status add_authorities(lum_credentials *credentials, const char *text)
{
    const gnutls_datum_t datum = datum_of(text ? text : "");
    const int count =
        text ? gnutls_certificate_set_x509_trust_mem(credentials->certificates, &datum, GNUTLS_X509_FMT_PEM)
             : gnutls_certificate_set_x509_system_trust(credentials->certificates);
    if (count > 0)
        return LUM_OK;
    return quic_host->fail(LUM_ERROR_INVALID, text ? "the file of certificate authorities has none in PEM"
                                                   : "this system has no certificate authorities installed");
}

static lum_credentials *create(void)
{
    lum_credentials *credentials = quic_host->allocate(1, sizeof *credentials, "credentials");
    if (!credentials)
        return NULL;
    int result = gnutls_certificate_allocate_credentials(&credentials->certificates);
    if (result >= 0)
        result = gnutls_priority_init(&credentials->priorities, PRIORITIES, NULL);
    if (check(result, "cannot set up TLS") == LUM_OK)
        return credentials;
    quic_credentials_destroy(credentials);
    return NULL;
}

lum_credentials *quic_server_credentials_create(const char *key, const char *chain,
                                                uint8_t fingerprint[LUM_FINGERPRINT_SIZE])
{
    lum_credentials *credentials = create();
    gnutls_datum_t own;
    if (credentials && add_identity(credentials, key, chain) == LUM_OK &&
        check(gnutls_certificate_get_crt_raw(credentials->certificates, 0, 0, &own), "it has no certificate") ==
            LUM_OK &&
        check(take_fingerprint(&own, fingerprint), "the key has no fingerprint") == LUM_OK)
        return credentials;
    quic_credentials_destroy(credentials);
    return NULL;
}

lum_credentials *quic_client_credentials_create(const lum_trust *trust)
{
    lum_credentials *credentials = create();
    if (!credentials || (trust->name && add_authorities(credentials, trust->authorities) != LUM_OK)) {
        quic_credentials_destroy(credentials);
        return NULL;
    }
    credentials->has_fingerprint = trust->fingerprint;
    if (trust->fingerprint)
        memcpy(credentials->fingerprint, trust->fingerprint, LUM_FINGERPRINT_SIZE);
    snprintf(credentials->name, sizeof credentials->name, "%s", trust->name ? trust->name : "");
    return credentials;
}

void quic_credentials_destroy(lum_credentials *credentials)
{
    if (!credentials)
        return;
    if (credentials->certificates)
        gnutls_certificate_free_credentials(credentials->certificates);
    if (credentials->priorities)
        gnutls_priority_deinit(credentials->priorities);
    quic_host->release(credentials);
}

static bool has_fingerprint(gnutls_session_t tls, const uint8_t *expected, char cause[QUIC_CAUSE_SIZE])
{
    uint8_t actual[LUM_FINGERPRINT_SIZE];
    const gnutls_datum_t *chain = gnutls_certificate_get_peers(tls, &(unsigned){ 0 });
    if (chain && take_fingerprint(chain, actual) >= 0 && memcmp(actual, expected, sizeof actual) == 0)
        return true;
    snprintf(cause, QUIC_CAUSE_SIZE, "its key does not have the fingerprint that is in the address");
    return false;
}

static bool is_certified(gnutls_session_t tls, const char *name, char cause[QUIC_CAUSE_SIZE])
{
    gnutls_typed_vdata_st required[] = { { GNUTLS_DT_DNS_HOSTNAME, (unsigned char *)name, 0 },
                                         { GNUTLS_DT_KEY_PURPOSE_OID, (unsigned char *)GNUTLS_KP_TLS_WWW_SERVER, 0 } };
    unsigned faults = 0;
    if (gnutls_certificate_verify_peers(tls, required, LUM_COUNT_OF(required), &faults) >= 0 && !faults)
        return true;
    snprintf(cause, QUIC_CAUSE_SIZE, "its certificate %s",
             faults & GNUTLS_CERT_SIGNER_NOT_FOUND                        ? "is from no authority that is known here"
             : faults & GNUTLS_CERT_UNEXPECTED_OWNER                      ? "is for another name"
             : faults & (GNUTLS_CERT_EXPIRED | GNUTLS_CERT_NOT_ACTIVATED) ? "has expired, or is not valid yet"
                                                                          : "is not valid");
    return false;
}

bool quic_credentials_trust(const lum_credentials *credentials, gnutls_session_t tls, char cause[QUIC_CAUSE_SIZE])
{
    return (!credentials->has_fingerprint || has_fingerprint(tls, credentials->fingerprint, cause)) &&
           (!*credentials->name || is_certified(tls, credentials->name, cause));
}
