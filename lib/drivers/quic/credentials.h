/* Keys, certificates, and a client's check of its server's. transport_driver.h has the contracts. */
#pragma once

#include "drivers/quic/host.h"

#include <gnutls/gnutls.h>

enum {
    QUIC_CAUSE_SIZE = 128
};

struct lum_credentials {
    gnutls_certificate_credentials_t certificates;
    gnutls_priority_t priorities;
    bool has_fingerprint;
    uint8_t fingerprint[LUM_FINGERPRINT_SIZE];
    char name[256]; /* or "" */
};

lum_status quic_generate_key(char text[LUM_KEY_TEXT_SIZE]);
lum_credentials *quic_server_credentials_create(const char *key, const char *chain,
                                                uint8_t fingerprint[LUM_FINGERPRINT_SIZE]);
lum_credentials *quic_client_credentials_create(const lum_trust *trust);
void quic_credentials_destroy(lum_credentials *credentials);

/* Once the server's certificates have come. It writes the cause only if it returns false. */
bool quic_credentials_trust(const lum_credentials *credentials, gnutls_session_t tls, char cause[QUIC_CAUSE_SIZE]);
