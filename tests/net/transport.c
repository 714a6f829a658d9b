/* The transport driver, through its table. */
#include "net/loopback.h"
#include "net/send_window.h"

static char pattern[1 << 20];

/* Returns when all of it has come to the other side. */
static void send_across(test_side *from, test_side *to)
{
    const size_t length = to->streams[0].length;
    REQUIRE_OK(transport->write(from->session, 0, "across", 6));
    SERVE_UNTIL(to->streams[0].length == length + 6 && from->acknowledged[0] == length + 6);
}

static void send_datagrams(size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE_OK(transport->send_datagram(near.session, pattern, 1000));
}

static lum_session_statistics near_statistics(void)
{
    return transport->get_session_statistics(near.session);
}

static lum_endpoint_statistics server_statistics(void)
{
    return transport->get_endpoint_statistics(server);
}

TEST(every_stream_arrives_whole_and_in_order_over_a_bad_link)
{
    impairment = (lum_impairment){ LUM_MILLISECONDS(1), LUM_MILLISECONDS(5), 0.1 };
    connect_through_relay();
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (char)(i % 251);
    for (unsigned stream = 0; stream < LUM_STREAM_COUNT; stream++) {
        const size_t size = sizeof pattern >> (1 + stream);
        for (size_t done = 0, part = 1; done < size; done += part, part *= 3)
            REQUIRE_OK(transport->write(near.session, stream, pattern + stream + done, LUM_MIN(part, size - done)));
    }
    for (unsigned stream = 0; stream < LUM_STREAM_COUNT; stream++) {
        SERVE_UNTIL(near.acknowledged[stream] == sizeof pattern >> (1 + stream));
        REQUIRE_EQUAL(far.streams[stream].length, near.acknowledged[stream]);
        REQUIRE(memcmp(far.streams[stream].bytes, pattern + stream, far.streams[stream].length) == 0);
    }
}

TEST(nothing_on_the_wire_shows_what_is_sent)
{
    relay.secret = "across";
    connect_through_relay();
    REQUIRE_OK(transport->send_datagram(near.session, "across", 6));
    send_across(&near, &far);
    send_across(&far, &near);
    SERVE_UNTIL(far.datagrams);
}

TEST(largest_datagram_arrives_and_a_larger_one_is_refused)
{
    connect_through_relay();
    REQUIRE_FAILURE(transport->send_datagram(near.session, pattern, LUM_MAX_DATAGRAM_SIZE + 1), LUM_ERROR_LIMIT,
                    "1 to 1150 bytes");
    REQUIRE_OK(transport->send_datagram(near.session, pattern, LUM_MAX_DATAGRAM_SIZE));
    SERVE_UNTIL(far.datagrams == 1);
}

TEST(datagram_and_other_stream_do_not_wait_for_a_long_write)
{
    connect_through_relay();
    transport->set_send_window(near.session, 4000);
    REQUIRE_OK(transport->write(near.session, 0, pattern, sizeof pattern));
    REQUIRE_OK(transport->write(near.session, 1, pattern, 10));
    send_datagrams(1);
    SERVE_UNTIL(far.datagrams && far.streams[1].length);
    REQUIRE(far.streams[0].length < sizeof pattern / 10);
}

TEST(datagram_that_has_waited_too_long_is_dropped)
{
    connect_through_relay();
    limits.datagram_lifetime = LUM_MILLISECONDS(1);
    transport->set_send_window(near.session, 0);
    send_datagrams(3);
    SERVE_UNTIL(!near_statistics().unsent_datagram_bytes);
    transport->set_send_window(near.session, SIZE_MAX);
    send_across(&near, &far);
    REQUIRE_EQUAL(far.datagrams, 0);
}

/* QUIC's own window would by then have room for three or four. */
TEST(loss_does_not_hold_back_a_burst_of_datagrams)
{
    connect_through_relay();
    relay.loses_one_in = 10;
    while (far.datagrams < 500) {
        send_datagrams(near_statistics().unsent_datagram_bytes ? 0 : 6);
        serve_all();
    }
    relay.loses_one_in = 0;
    SERVE_UNTIL(!near_statistics().in_flight && !near_statistics().unsent_datagram_bytes);
    for (int flush = 0; flush < 2; flush++) {
        send_datagrams(50);
        transport->flush(client);
        REQUIRE_EQUAL(near_statistics().unsent_datagram_bytes, 0);
    }
}

/* QUIC's own window would fill it with a hundred packets at once. */
TEST(send_window_keeps_the_queue_of_a_narrow_link_short)
{
    connect_through_relay();
    relay.rate = 100e3;
    lum_send_window window = lum_send_window_start(lum_clock_now());
    REQUIRE_OK(transport->write(near.session, 0, pattern, sizeof pattern));
    while (far.streams[0].length < 200000) {
        const lum_session_statistics session = near_statistics();
        lum_send_window_update(&window, &session, lum_clock_now());
        transport->set_send_window(near.session, window.size);
        serve_all();
    }
    REQUIRE(relay.longest_queue < 70);
}

TEST(simulated_link_delays_both_ways)
{
    impairment = (lum_impairment){ LUM_MILLISECONDS(20), LUM_MILLISECONDS(20), 0 };
    connect_through_relay();
    send_across(&near, &far);
    REQUIRE(near_statistics().latest_round_trip >= LUM_MILLISECONDS(40));
}

/* The bounds are more than seven standard deviations away. */
TEST(simulated_link_loses_its_share_both_ways)
{
    impairment.loss = 0.25;
    connect_through_relay();
    for (int i = 0; i < 1000; i++) {
        REQUIRE_OK(transport->send_datagram(near.session, pattern, 1000));
        REQUIRE_OK(transport->send_datagram(far.session, pattern, 1000));
        serve_all();
    }
    SERVE_UNTIL(!near_statistics().unsent_datagram_bytes &&
                !transport->get_session_statistics(far.session).unsent_datagram_bytes);
    send_across(&near, &far);
    send_across(&far, &near);
    REQUIRE(near.datagrams > 650 && near.datagrams < 850 && far.datagrams > 650 && far.datagrams < 850);
}

TEST(client_stays_when_its_port_or_its_address_changes)
{
    char name[LUM_PEER_NAME_SIZE];
    connect_through_relay();
    for (size_t move = 1; move <= 20; move++) {
        relay.back = move % LUM_COUNT_OF(relay.backs);
        send_across(&far, &near);
        send_across(&near, &far);
    }
    transport->get_peer_name(far.session, name);
    REQUIRE_CONTAINS(name, "127.0.0.2:");
    REQUIRE_EQUAL(accepted_count, 1);
}

TEST(client_may_return_to_its_address_before_the_new_one_is_validated)
{
    connect_through_relay();
    send_across(&far, &near);
    for (size_t move = 1; move <= 4; move++) {
        relay.back = move % 2 * 2;
        send_datagrams(1);
        transport->flush(client);
        while (far.datagrams < move) {
            serve_relay();
            transport->receive(server, LUM_FOREVER);
        }
    }
    send_across(&far, &near);
}

TEST(server_with_another_key_is_not_trusted_and_gets_no_session)
{
    const uint16_t port = start_server();
    server_fingerprint[LUM_FINGERPRINT_SIZE - 1] ^= 1;
    client = start_client(port, server_fingerprint, &near);
    SERVE_UNTIL(near.has_ended && !server_statistics().handshakes);
    REQUIRE_EQUAL(near.end, LUM_END_NOT_TRUSTED);
    REQUIRE_EQUAL(accepted_count, 0);
}

TEST(proof_is_the_same_at_both_ends_and_differs_by_secret_and_by_session)
{
    uint8_t proofs[4][LUM_PROOF_SIZE];
    test_side other = { 0 };
    connect_through_relay();
    lum_endpoint *second = start_client(server_statistics().port, NULL, &other);
    for (; !other.session; serve_all())
        serve_endpoint(second);
    REQUIRE_OK(transport->derive_proof(near.session, "sesame", proofs[0]));
    REQUIRE_OK(transport->derive_proof(far.session, "sesame", proofs[1]));
    REQUIRE_OK(transport->derive_proof(near.session, "sesamE", proofs[2]));
    REQUIRE_OK(transport->derive_proof(other.session, "sesame", proofs[3]));
    for (size_t i = 1; i < LUM_COUNT_OF(proofs); i++)
        REQUIRE_EQUAL(memcmp(proofs[0], proofs[i], LUM_PROOF_SIZE) == 0, i == 1);
    transport->destroy(second);
}

TEST(peer_learns_the_code_of_a_close_that_was_lost)
{
    connect_through_relay();
    send_across(&far, &near);
    relay.loses_one_in = 1;
    transport->close(far.session, 42);
    SERVE_UNTIL(relay.counts[1] >= 3);
    relay.loses_one_in = 0;
    SERVE_UNTIL(near.has_ended);
    REQUIRE(near.end == LUM_END_CLOSED && near.code == 42 && !far.has_ended);
}

TEST(silent_peer_times_out)
{
    connect_through_relay();
    relay.loses_one_in = 1;
    limits.timeout = LUM_MILLISECONDS(50);
    SERVE_UNTIL(near.has_ended && far.has_ended);
    REQUIRE(near.end == LUM_END_TIMED_OUT && far.end == LUM_END_TIMED_OUT);
}

/* QUIC alone would take more than a day to send that many. */
TEST(connection_outlasts_thirty_losses_in_a_row_in_the_handshake_and_after_it)
{
    limits.keep_alive = LUM_MILLISECONDS(10);
    start_server();
    client = start_client(start_relay(), NULL, &near);
    for (unsigned outage = 1; outage <= 2; outage++) {
        relay.loses_one_in = 1;
        SERVE_UNTIL(relay.counts[0] >= 30 * outage);
        relay.loses_one_in = 0;
        SERVE_UNTIL(near.session && far.session);
        send_across(&near, &far);
    }
}

TEST(stray_and_oversized_datagrams_get_no_answer_and_do_not_hide_a_clients)
{
    static const size_t sizes[] = { 0, 1, 9, 1199, 1200, 1501, 5000, 65000 };
    connect_through_relay();
    const int stranger = open_socket("127.0.0.1");
    for (size_t round = 0; round < 256; round++) {
        memset(pattern, (int)round, 65000);
        for (size_t i = 0; i < LUM_COUNT_OF(sizes); i++)
            send_to_port(stranger, server_statistics().port, pattern, sizes[i]);
        send_across(&near, &far);
    }
    REQUIRE_EQUAL(recv(stranger, pattern, sizeof pattern, 0), -1);
    REQUIRE_EQUAL(server_statistics().handshakes, 0);
}

/* The client sends that many flights, and vanishes. */
static void abandon_handshake(int flights)
{
    lum_endpoint *quitter = start_client(server_statistics().port, NULL, &(test_side){ 0 });
    for (int i = 0; i < flights; i++) {
        const uint64_t sent = transport->get_endpoint_statistics(quitter).bytes_sent;
        const uint64_t received = server_statistics().bytes_received;
        while (transport->get_endpoint_statistics(quitter).bytes_sent == sent)
            serve_endpoint(quitter);
        while (server_statistics().bytes_received == received)
            serve_endpoint(server);
    }
    transport->destroy(quitter);
}

TEST(client_that_has_not_shown_its_address_costs_no_memory_and_gets_less_than_it_sent)
{
    start_server();
    for (int i = 0; i < 20; i++)
        abandon_handshake(1);
    REQUIRE_EQUAL(server_statistics().handshakes, 0);
    REQUIRE(server_statistics().bytes_sent > 0 && server_statistics().bytes_sent < server_statistics().bytes_received);
}

TEST(half_open_connections_are_bounded_and_keep_no_other_host_out)
{
    start_server();
    for (size_t i = 0; i < 5 * limits.max_handshakes; i++)
        abandon_handshake(2);
    REQUIRE_EQUAL(server_statistics().handshakes, limits.max_handshakes);
    relay.back = 2;
    client = start_client(start_relay(), NULL, &near);
    SERVE_UNTIL(near.session && far.session);
    send_across(&near, &far);
}

TEST(half_open_connections_give_way_to_their_own_host_in_time_and_then_expire)
{
    const uint16_t port = start_server();
    for (size_t i = 0; i < 2 * limits.max_handshakes; i++)
        abandon_handshake(2);
    limits.handshake_patience = LUM_MILLISECONDS(1);
    client = start_client(port, NULL, &near);
    SERVE_UNTIL(near.session && far.session);
    REQUIRE(server_statistics().handshakes > 0);
    limits.timeout = LUM_MILLISECONDS(1);
    SERVE_UNTIL(!server_statistics().handshakes);
}
