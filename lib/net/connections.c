/* Keeps the table of connections, sends to each within its limits, and drops it.
 *
 * The code with which a session is closed is the lum_peer_event_kind that the other end is to hear of. */
#include "net/connections.h"

#include "base/memory.h"
#include "net/replication_client.h"

#include <lumina/log.h>

#include <stdlib.h>

enum {
    SPARE_CONNECTIONS = 128, /* for those that are greeting or parting */
    MAX_BACKLOG = 4 << 20,
    BURST_SECONDS = 2,
    LEAST_PACKET_RATE = 240,
    PACKETS_A_TICK = 4,
};

lum_connections *lum_connections_create(const lum_transport_driver *driver, const lum_net_settings *settings,
                                        bool is_server)
{
    const size_t capacity = is_server ? settings->max_clients + SPARE_CONNECTIONS : 1;
    lum_connections *endpoint = lum_allocate(1, sizeof *endpoint + capacity * sizeof(lum_connection), "connections");
    if (endpoint)
        *endpoint = (lum_connections){ .driver = driver,
                                       .settings = *settings,
                                       .is_server = is_server,
                                       .served_at = lum_clock_now(),
                                       .capacity = capacity };
    return endpoint;
}

bool lum_connections_have_room(const lum_connections *endpoint, size_t clients)
{
    return clients + SPARE_CONNECTIONS <= endpoint->capacity;
}

static void clear(lum_connection *connection)
{
    lum_replication_dismiss(connection->net, connection, false);
    lum_replication_leave(connection->net, connection, false);
    lum_vector_free(&connection->frames.partial);
    lum_vector_free(&connection->bulk_frames.partial);
    lum_vector_free(&connection->fragments.partial);
    *connection = (lum_connection){ 0 };
}

void lum_connections_destroy(lum_connections *endpoint)
{
    LUM_FOR_EACH_CONNECTION(each, endpoint)
        clear(each);
    if (endpoint->transport)
        endpoint->driver->destroy(endpoint->transport);
    if (endpoint->credentials)
        endpoint->driver->destroy_credentials(endpoint->credentials);
    lum_id_map_free(&endpoint->by_peer, NULL);
    lum_vector_free(&endpoint->held);
    free(endpoint);
}

void lum_connections_hang_up(const lum_connections *endpoint, lum_connection *connection,
                             lum_peer_event_kind event_kind)
{
    endpoint->driver->close(connection->session, event_kind);
    clear(connection);
}

/* There are more places than peers, so one is found. */
static lum_connection *find_place(lum_connections *endpoint)
{
    lum_connection *oldest = NULL;
    LUM_FOR_EACH_CONNECTION(each, endpoint) {
        if (!each->session)
            return each;
        if (!each->peer.id && (!oldest || each->since < oldest->since))
            oldest = each;
    }
    if (endpoint->count < endpoint->capacity || !oldest)
        return &endpoint->connections[endpoint->count++];
    lum_connections_hang_up(endpoint, oldest, oldest->is_parting ? LUM_PEER_DISCONNECTED : LUM_PEER_SERVER_FULL);
    return oldest;
}

lum_connection *lum_connections_add(lum_net *net, lum_session *session, lum_connection_stage stage)
{
    lum_connection *connection = find_place(net->endpoint);
    const lum_time now = lum_clock_now();
    *connection = (lum_connection){
        .session = session, .net = net, .stage = stage, .since = now, .window = lum_send_window_start(now)
    };
    net->endpoint->driver->set_send_window(session, connection->window.size);
    return connection;
}

bool lum_connections_name(lum_net *net, lum_connection *connection, uint64_t peer)
{
    if (!lum_id_map_add(&net->endpoint->by_peer, peer, connection, "a connection"))
        return false;
    connection->peer.id = peer;
    connection->tokens = (double)BURST_SECONDS * net->endpoint->settings.max_rate;
    connection->packet_tokens = BURST_SECONDS * LEAST_PACKET_RATE;
    return true;
}

/* A client has one connection, and always says why that has failed. */
static void complain(lum_net *net, const lum_connection *connection, const char *cause)
{
    char name[LUM_PEER_NAME_SIZE];
    uint64_t skipped = 0;
    atomic_fetch_add(&net->dropped, 1);
    if (net->endpoint->is_server && !lum_throttle_admit(&net->complaints, &skipped))
        return;
    net->endpoint->driver->get_peer_name(connection->session, name);
    LUM_LOG_WARNING("net", "dropped %s: %s%s", name, cause, skipped ? " (and others since the last such line)" : "");
}

static void forget(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind, bool is_parting)
{
    if (!connection->peer.id)
        return;
    lum_replication_dismiss(net, connection, is_parting);
    lum_replication_leave(net, connection, event_kind != LUM_PEER_OTHER_GAME && event_kind != LUM_PEER_BAD_MESSAGE);
    lum_inbox_add_peer_event(net, connection->peer.id, event_kind);
    lum_id_map_remove(&net->endpoint->by_peer, connection->peer.id);
    connection->peer.id = 0;
    atomic_store(&net->peers, net->endpoint->by_peer.count);
}

void lum_connections_remove(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind, const char *cause)
{
    if (cause)
        complain(net, connection, cause);
    forget(net, connection, event_kind, false);
    clear(connection);
}

static bool has_taken_all(const lum_connections *endpoint, const lum_connection *connection)
{
    return connection->acknowledged == connection->written && !endpoint->held.length &&
           !endpoint->driver->get_session_statistics(connection->session).unsent_datagram_bytes;
}

void lum_connections_drop(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind, const char *cause)
{
    if (cause)
        complain(net, connection, cause);
    forget(net, connection, event_kind, !cause);
    connection->is_parting = true;
    connection->since = lum_clock_now();
    if (cause || has_taken_all(net->endpoint, connection))
        lum_connections_hang_up(net->endpoint, connection, event_kind);
}

void lum_connections_drop_all(lum_net *net, lum_peer_event_kind event_kind, const char *cause)
{
    if (!net->endpoint)
        return;
    LUM_FOR_EACH_CONNECTION(each, net->endpoint)
        if (each->peer.id)
            lum_connections_drop(net, each, event_kind, cause);
}

/* Returns its round trip. */
static lum_time serve(lum_net *net, lum_connection *connection, lum_time now)
{
    const lum_connections *endpoint = net->endpoint;
    const lum_session_statistics session = endpoint->driver->get_session_statistics(connection->session);
    const bool is_overdue = now - connection->since > endpoint->settings.timeout;
    if (connection->is_parting && (is_overdue || has_taken_all(endpoint, connection)))
        lum_connections_hang_up(endpoint, connection, LUM_PEER_DISCONNECTED);
    else if (connection->stage == LUM_GREETING && is_overdue)
        lum_connections_drop(net, connection, LUM_PEER_TIMED_OUT, "it has connected, and said nothing");
    else if (lum_send_window_update(&connection->window, &session, now))
        endpoint->driver->set_send_window(connection->session, connection->window.size);
    return session.round_trip;
}

void lum_connections_serve(lum_net *net)
{
    const lum_time now = lum_clock_now();
    lum_time total = 0, count = 0;
    LUM_FOR_EACH_CONNECTION(each, net->endpoint) {
        const lum_time round_trip = each->session ? serve(net, each, now) : 0;
        total += round_trip;
        count += round_trip > 0;
    }
    atomic_store(&net->round_trip, count ? total / count : 0);
}

/* All of a long silence is credited, since what has piled up meanwhile is no fault of the clients. */
void lum_connections_refill_tokens(lum_connections *endpoint, double tick_rate)
{
    const lum_time now = lum_clock_now();
    const double seconds = (double)(now - endpoint->served_at) * 1e-9, rate = endpoint->settings.max_rate,
                 packet_rate = LUM_MAX(PACKETS_A_TICK * tick_rate, LEAST_PACKET_RATE);
    endpoint->served_at = now;
    LUM_FOR_EACH_CONNECTION(each, endpoint) {
        each->tokens = LUM_MIN(each->tokens, BURST_SECONDS * rate) + rate * seconds;
        each->packet_tokens = LUM_MIN(each->packet_tokens, BURST_SECONDS * packet_rate) + packet_rate * seconds;
    }
}

void lum_connections_acknowledge(lum_connection *connection, uint64_t total)
{
    connection->acknowledged = total;
    if (connection->is_parting)
        connection->since = lum_clock_now();
}

static bool hold(lum_vector *held, lum_slice message)
{
    const uint32_t size = (uint32_t)message.size;
    char *room = held->length > MAX_BACKLOG ? NULL : lum_vector_push(held, sizeof size + size, "messages");
    if (room)
        memcpy(mempcpy(room, &size, sizeof size), message.bytes, size);
    return room;
}

static bool send_reliably(const lum_connections *endpoint, lum_connection *to, lum_slice message)
{
    if (to->written - to->acknowledged > MAX_BACKLOG ||
        lum_frame_send(endpoint->driver, to->session, message) != LUM_OK)
        return false;
    to->written += LUM_FRAME_HEADER_SIZE + message.size;
    return true;
}

/* Returns false if it has been lost already. */
static bool send_unreliably(const lum_connections *endpoint, lum_connection *to, lum_slice message)
{
    return to->stage == LUM_ADMITTED &&
           endpoint->driver->get_session_statistics(to->session).unsent_datagram_bytes <= MAX_BACKLOG &&
           lum_fragments_send(endpoint->driver, to->session, ++to->sequence, message) == LUM_OK;
}

void lum_connections_send(lum_net *net, lum_connection *to, const lum_vector *bytes, bool is_reliable)
{
    lum_connections *endpoint = net->endpoint;
    const lum_slice message = { bytes->bytes, bytes->length };
    const bool is_held = is_reliable && to->stage == LUM_CONNECTING;
    if (is_held ? hold(&endpoint->held, message)
                : (is_reliable ? send_reliably : send_unreliably)(endpoint, to, message))
        atomic_fetch_add(&net->messages_sent, 1);
    else if (is_reliable)
        lum_connections_drop(net, to, LUM_PEER_TOO_SLOW,
                             is_held ? "too much has been sent to it before it has answered"
                                     : "it does not take what is sent to it");
}

bool lum_connections_greet(lum_net *net, lum_connection *to, lum_slice greeting)
{
    const lum_transport_driver *driver = net->endpoint->driver;
    lum_vector *held = &net->endpoint->held;
    const bool is_sent = lum_frame_send(driver, to->session, greeting) == LUM_OK &&
                         driver->write(to->session, LUM_MESSAGE_STREAM, held->bytes, held->length) == LUM_OK;
    to->written += LUM_FRAME_HEADER_SIZE + greeting.size + held->length;
    lum_vector_free(held);
    if (!is_sent)
        lum_connections_drop(net, to, LUM_PEER_DISCONNECTED, lum_error_message());
    return is_sent;
}
