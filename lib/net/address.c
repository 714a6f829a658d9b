/* Parses and prints addresses. People paste them, so space around one does not count, and nor does case. */
#include "net/address.h"

#include "base/text.h"
#include "base/value_parser.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

#define HEX_DIGITS "0123456789abcdef"

/* Each of these returns what is wrong with its part, or NULL. */
static const char *parse_check(const char *text, lum_address *address)
{
    if (lum_word_is(text, "ca")) {
        address->check = LUM_CHECK_CERTIFICATE;
        return NULL;
    }
    const size_t length = strlen(text);
    if (length != 2 * LUM_FINGERPRINT_SIZE || strspn(text, HEX_DIGITS "ABCDEF") != length)
        return "after the slash give the server's fingerprint, which has 32 hexadecimal digits, or \"ca\"";
    for (size_t i = 0; i < LUM_FINGERPRINT_SIZE; i++)
        address->fingerprint[i] = (uint8_t)strtoul((char[]){ text[2 * i], text[2 * i + 1], '\0' }, NULL, 16);
    address->check = LUM_CHECK_FINGERPRINT;
    return NULL;
}

static const char *parse_port(const char *text, lum_address *address)
{
    const long port = lum_word_is_digits(text) && strlen(text) <= 5 ? strtol(text, NULL, 10) : -1;
    if (port < 0 || port > UINT16_MAX)
        return "give PORT or HOST:PORT, with a port up to 65535";
    address->port = (int)port;
    return NULL;
}

static const char *parse_host(const char *text, lum_address *address)
{
    if (strlen(text) >= sizeof address->host)
        return "its host is too long";
    if (*text)
        memcpy(address->host, text, strlen(text) + 1);
    return NULL;
}

/* The zone of a link-local address follows a percent sign. */
static bool is_ipv6(const char *text)
{
    char bare[LUM_NET_ADDRESS_SIZE];
    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(text, "%"), text);
    return inet_pton(AF_INET6, bare, &(struct in6_addr){ 0 }) == 1;
}

static const char *parse_bracketed(char *text, lum_address *address)
{
    char *end = strchr(text, ']');
    if (!end || (end[1] && end[1] != ':'))
        return "give [HOST]:PORT";
    *end = '\0';
    const char *fault = is_ipv6(text + 1) ? parse_host(text + 1, address) : "the brackets hold no address of IPv6";
    return fault || !end[1] ? fault : parse_port(end + 2, address);
}

static const char *parse_host_and_port(char *text, lum_address *address)
{
    char *colon = strchr(text, ':');
    if (*text == '[')
        return parse_bracketed(text, address);
    if (colon != strrchr(text, ':'))
        return "a host of IPv6 goes in brackets, as in [::1]:7777";
    if (!colon)
        return lum_word_is_digits(text) || !*text ? parse_port(text, address) : parse_host(text, address);
    *colon = '\0';
    const char *fault = parse_host(text, address);
    return fault ? fault : parse_port(colon + 1, address);
}

static const char *parse(char *text, lum_address *address)
{
    char *slash = strchr(text, '/');
    if (strstr(text, "://"))
        return "give HOST:PORT, with no scheme in front";
    if (slash)
        *slash = '\0';
    const char *fault = parse_host_and_port(text, address);
    return fault || !slash ? fault : parse_check(slash + 1, address);
}

lum_status lum_address_parse(const char *text, lum_address *address)
{
    char copy[LUM_NET_ADDRESS_SIZE];
    const bool fits = snprintf(copy, sizeof copy, "%s", text) < (int)sizeof copy;
    const char *fault = fits ? parse(lum_trim_space(copy), address) : "it is too long";
    return fault ? lum_fail(LUM_ERROR_INVALID, "\"%.100s\" is no address: %s", text, fault) : LUM_OK;
}

lum_status lum_address_parse_own(const char *text, lum_address *address)
{
    if (lum_address_parse(text, address) != LUM_OK)
        return lum_error_status();
    if (address->check == LUM_CHECK_NOTHING)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "\"%.100s\" is an address to join: to listen, leave out the slash and the rest",
                    text);
}

const char *lum_address_format(const lum_address *address, char text[LUM_NET_ADDRESS_SIZE])
{
    const bool has_brackets = strchr(address->host, ':');
    lum_text out = lum_text_in(text, LUM_NET_ADDRESS_SIZE);
    lum_text_add_string(&out, has_brackets ? "[" : "");
    lum_text_add_string(&out, address->host);
    lum_text_add_string(&out, has_brackets ? "]:" : ":");
    lum_text_add_signed(&out, LUM_MAX(address->port, 0));
    if (address->check != LUM_CHECK_NOTHING)
        lum_text_add_string(&out, address->check == LUM_CHECK_CERTIFICATE ? "/ca" : "/");
    for (size_t i = 0; address->check == LUM_CHECK_FINGERPRINT && i < LUM_FINGERPRINT_SIZE; i++)
        lum_text_add(&out,
                     (char[]){ HEX_DIGITS[address->fingerprint[i] >> 4], HEX_DIGITS[address->fingerprint[i] & 15] }, 2);
    return lum_text_string(&out);
}

char *lum_trim_space(char *text)
{
    static const char space[] = " \t\r\n";
    size_t length = strlen(text);
    while (length && strchr(space, text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, space);
}
