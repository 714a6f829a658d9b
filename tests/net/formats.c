/* The texts that users type: addresses, and the conditions of a simulated link. */
#include "base/compiler.h"
#include "net/address.h"
#include "net/impairment.h"
#include "support/test.h"

#include <stdio.h>

#define FINGERPRINT "00112233445566778899aabbccddeeff"

static const char *const addresses[][2] = {
    { "7777", "127.0.0.1:7777" },
    { ":0", "127.0.0.1:0" },
    { "example.org", "example.org:0" },
    { "10.0.0.1:65535", "10.0.0.1:65535" },
    { "[::1]:7777", "[::1]:7777" },
    { "[::]", "[::]:0" },
    { "[fe80::1%eth0]:1", "[fe80::1%eth0]:1" },
    { "7777/" FINGERPRINT, "127.0.0.1:7777/" FINGERPRINT },
    { " [::1]:7/00112233445566778899AABBCCDDEEFF\r\n", "[::1]:7/" FINGERPRINT },
    { "example.org:7777/CA", "example.org:7777/ca" },
};

TEST_EACH(address_is_read_and_printed, LUM_COUNT_OF(addresses))
{
    lum_address address = LUM_DEFAULT_ADDRESS;
    char text[LUM_NET_ADDRESS_SIZE];
    REQUIRE_OK(lum_address_parse(addresses[_i][0], &address));
    ck_assert_str_eq(lum_address_format(&address, text), addresses[_i][1]);
}

static const char *const bad_addresses[][2] = {
    { "", "give PORT or HOST:PORT" },
    { "host:", "give PORT or HOST:PORT" },
    { "host:65536", "up to 65535" },
    { "host:-1", "up to 65535" },
    { "::1:7777", "goes in brackets" },
    { "[::1", "give [HOST]:PORT" },
    { "[::1]7777", "give [HOST]:PORT" },
    { "[host]:7777", "no address of IPv6" },
    { "udp://host:7777", "no scheme" },
    { "host:7777/", "32 hexadecimal digits" },
    { "host:7777/0011223344556677", "32 hexadecimal digits" },
    { "host:7777/" FINGERPRINT "0", "32 hexadecimal digits" },
    { "host:7777/g0112233445566778899aabbccddeeff", "32 hexadecimal digits" },
};

TEST_EACH(bad_address_is_refused_with_its_cure, LUM_COUNT_OF(bad_addresses))
{
    REQUIRE_FAILURE(lum_address_parse(bad_addresses[_i][0], &LUM_DEFAULT_ADDRESS), LUM_ERROR_INVALID,
                    bad_addresses[_i][1]);
}

TEST(longest_address_fits_and_a_longer_host_is_refused)
{
    char host[LUM_HOST_SIZE + 1] = "", text[2 * LUM_NET_ADDRESS_SIZE], printed[LUM_NET_ADDRESS_SIZE];
    lum_address address = LUM_DEFAULT_ADDRESS;
    memset(host, 'a', LUM_HOST_SIZE);
    REQUIRE_FAILURE(lum_address_parse(host, &address), LUM_ERROR_INVALID, "too long");
    snprintf(text, sizeof text, "%s:65535/" FINGERPRINT, host + 1);
    REQUIRE_OK(lum_address_parse(text, &address));
    ck_assert_str_eq(lum_address_format(&address, printed), text);
}

TEST(address_to_listen_on_has_no_fingerprint)
{
    REQUIRE_FAILURE(lum_address_parse_own("7777/" FINGERPRINT, &LUM_DEFAULT_ADDRESS), LUM_ERROR_INVALID,
                    "is an address to join");
}

static const struct {
    const char *text;
    int least, most, loss; /* in microseconds, and in thousandths */
} conditions[] = {
    { "rtt=150,jitter=30,loss=10", 60000, 90000, 100 },
    { " Loss = 12.5 % , RTT=1ms ", 500, 500, 125 },
    { "jitter=20 ms", 0, 10000, 0 },
    { "loss=100", 0, 0, 1000 },
    { "rtt=0", 0, 0, 0 },
};

TEST_EACH(each_direction_gets_half_of_the_round_trip_and_all_of_the_loss, LUM_COUNT_OF(conditions))
{
    lum_impairment impairment;
    REQUIRE_OK(lum_impairment_parse(conditions[_i].text, &impairment));
    REQUIRE_EQUAL(impairment.least_delay, LUM_MICROSECONDS(conditions[_i].least));
    REQUIRE_EQUAL(impairment.most_delay, LUM_MICROSECONDS(conditions[_i].most));
    REQUIRE_EQUAL(lround(impairment.loss * 1000), conditions[_i].loss);
}

static const char *const bad_conditions[][2] = {
    { "150", "is no part of rtt=MS" }, { "jiter=3", "did you mean jitter?" }, { "loss=2,5", "follows a point" },
    { "loss=101", "from 0 to 100" },   { "rtt=-1", "from 0 to 10000" },       { "rtt=1s", "takes milliseconds" },
    { "rtt=", "takes milliseconds" },  { "rtt=1,rtt=2", "given twice" },      { "rtt=1;loss=2", "not \"1;loss=2\"" },
};

TEST_EACH(bad_conditions_are_refused_with_the_cause, LUM_COUNT_OF(bad_conditions))
{
    REQUIRE_FAILURE(lum_impairment_parse(bad_conditions[_i][0], &(lum_impairment){ 0 }), LUM_ERROR_INVALID,
                    bad_conditions[_i][1]);
}
