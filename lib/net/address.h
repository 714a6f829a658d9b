/* The addresses that users type: [HOST][:PORT][/FINGERPRINT or /ca]. */
#pragma once

#include "net/transport_driver.h"

#include <lumina/net.h>

enum {
    LUM_HOST_SIZE = 256
};

typedef enum lum_server_check {
    LUM_CHECK_NOTHING,
    LUM_CHECK_FINGERPRINT,
    LUM_CHECK_CERTIFICATE,
} lum_server_check;

typedef struct lum_address {
    char host[LUM_HOST_SIZE]; /* without brackets */
    int port;                 /* -1 if it has none */
    lum_server_check check;
    uint8_t fingerprint[LUM_FINGERPRINT_SIZE];
} lum_address;

#define LUM_DEFAULT_ADDRESS ((lum_address){ .host = "127.0.0.1", .port = -1 })

/* Both leave alone the parts that the text lacks. The second refuses a check, which only a client can make. */
lum_status lum_address_parse(const char *text, lum_address *address);
lum_status lum_address_parse_own(const char *text, lum_address *address);

/* Returns `text`. */
const char *lum_address_format(const lum_address *address, char text[LUM_NET_ADDRESS_SIZE]);

/* Cuts the space off the end of a text, and returns where it begins without any. */
char *lum_trim_space(char *text);
