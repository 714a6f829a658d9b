/* Opens, serves and closes the transport's endpoint, and chooses its limits and whom a client trusts. */
#include "net/endpoint.h"

#include "net/connections.h"
#include "net/receiver.h"
#include "net/secrets.h"
#include "world/raw_access.h"

#include <lumina/log.h>

#include <unistd.h>

enum {
    PROBES_IN_A_TIMEOUT = 20
};

static const lum_time time_to_part = LUM_MILLISECONDS(500), time_to_receive = LUM_MILLISECONDS(10),
                      time_to_accept = LUM_MILLISECONDS(4);

/* It also bounds how long a client that has moved goes unnoticed, and keeps the way open through a NAT. */
static const lum_time longest_keep_alive = LUM_MILLISECONDS(500);

const lum_transport_driver *lum_transport_load(void)
{
    static lum_driver quic = LUM_DRIVER("quic", lum_transport_driver, LUM_TRANSPORT_DRIVER_VERSION);
    return lum_driver_load(&quic);
}

static const lum_options *options_of(const lum_net *net)
{
    return &net->world->engine->options;
}

static const char *password_for(const lum_net *net, const lum_net_settings *settings)
{
    return *net->password ? net->password : settings->password;
}

static void apply_settings(const lum_net *net, lum_connections *endpoint, const lum_net_settings *settings)
{
    endpoint->settings = *settings;
    snprintf(endpoint->settings.password, LUM_PASSWORD_SIZE, "%s", password_for(net, settings));
    endpoint->limits = (lum_transport_limits){
        .timeout = settings->timeout,
        .keep_alive = LUM_MIN(settings->timeout / PROBES_IN_A_TIMEOUT, longest_keep_alive),
        .datagram_lifetime = LUM_MILLISECONDS(500),
        .linger = LUM_SECONDS(3),
        .handshake_patience = LUM_SECONDS(2),
        .max_handshakes = 256,
        .max_lingering = 256,
        .receive_window = endpoint->is_server ? 256 << 10 : 4 << 20,
    };
}

void lum_endpoint_change_settings(lum_net *net, const lum_net_settings *settings)
{
    apply_settings(net, net->endpoint, settings);
}

/* After a failure there may be an endpoint to discard. */
static lum_status create(lum_net *net, const lum_net_settings *settings, const lum_address *address, bool is_server)
{
    if (address->port < 0)
        return lum_fail(LUM_ERROR_INVALID, "it has no port");
    const lum_transport_driver *driver = lum_transport_load();
    if (!driver || !(net->endpoint = lum_connections_create(driver, settings, is_server)))
        return lum_error_status();
    apply_settings(net, net->endpoint, settings);
    return LUM_OK;
}

static void discard(lum_net *net)
{
    if (net->endpoint)
        lum_connections_destroy(net->endpoint);
    net->endpoint = NULL;
}

static lum_endpoint_desc describe(const lum_net *net, const lum_address *address, void *data)
{
    return (lum_endpoint_desc){ .host = address->host,
                                .port = (uint16_t)address->port,
                                .protocol = LUM_WIRE_PROTOCOL,
                                .credentials = net->endpoint->credentials,
                                .limits = &net->endpoint->limits,
                                .handlers = &lum_receiver,
                                .data = data,
                                .impairment = net->impairment };
}

static void publish(lum_net *net, uint32_t port, const char *address)
{
    pthread_mutex_lock(&net->lock);
    snprintf(net->address, sizeof net->address, "%s", address);
    pthread_mutex_unlock(&net->lock);
    atomic_store(&net->port, port);
}

/* No player can use a wildcard, so the machine's name stands for it. */
static void announce(lum_net *net, lum_address *own)
{
    const lum_endpoint_statistics socket = net->endpoint->driver->get_endpoint_statistics(net->endpoint->transport);
    char bound[LUM_NET_ADDRESS_SIZE], shared[LUM_NET_ADDRESS_SIZE];
    own->port = socket.port;
    lum_address_format(own, bound);
    own->check = LUM_CHECK_FINGERPRINT;
    if (socket.is_wildcard)
        gethostname(own->host, sizeof own->host);
    publish(net, socket.port, lum_address_format(own, shared));
    LUM_LOG_INFO("net", "listening on %s; players join at %s", bound, shared);
}

static lum_status open_server(lum_net *net, lum_address *own)
{
    lum_connections *endpoint = net->endpoint;
    endpoint->credentials = lum_credentials_for_server(endpoint->driver, options_of(net), net->game, own->fingerprint);
    if (!endpoint->credentials)
        return lum_error_status();
    lum_endpoint_desc desc = describe(net, own, net);
    endpoint->transport = endpoint->driver->listen(&desc);
    if (!endpoint->transport && endpoint->settings.flags & LUM_LISTEN_ANY_PORT &&
        lum_error_status() != LUM_ERROR_NOT_FOUND) {
        LUM_LOG_WARNING("net", "port %u cannot be had, so the game takes another", desc.port);
        desc.port = 0;
        endpoint->transport = endpoint->driver->listen(&desc);
    }
    return endpoint->transport ? LUM_OK : lum_error_status();
}

static bool can_keep_listening(const lum_connections *endpoint, const lum_net_settings *settings)
{
    return endpoint && endpoint->is_server && strcmp(endpoint->settings.address, settings->address) == 0 &&
           lum_connections_have_room(endpoint, settings->max_clients);
}

/* Handles start from the date, so that none is that of a peer in a save. */
lum_status lum_endpoint_listen(lum_net *net, const lum_net_settings *settings)
{
    lum_address own = LUM_DEFAULT_ADDRESS;
    char text[LUM_NET_ADDRESS_SIZE];
    struct timespec date;
    if (can_keep_listening(net->endpoint, settings)) {
        lum_endpoint_change_settings(net, settings);
        return LUM_OK;
    }
    lum_endpoint_close(net);
    if (lum_address_parse_own(settings->address, &own) != LUM_OK || create(net, settings, &own, true) != LUM_OK ||
        open_server(net, &own) != LUM_OK) {
        discard(net);
        return lum_fail(lum_error_status(), "cannot listen on %s: %s", lum_address_format(&own, text),
                        lum_error_message());
    }
    clock_gettime(CLOCK_REALTIME, &date);
    net->endpoint->next_peer = ((uint64_t)date.tv_sec + 1) << 20 | (uint64_t)date.tv_nsec >> 10;
    announce(net, &own);
    return LUM_OK;
}

static lum_status open_client(lum_net *net, const lum_address *server)
{
    lum_connections *endpoint = net->endpoint;
    const lum_endpoint_desc desc = describe(net, server, endpoint->connections);
    lum_session *session;
    if (!(endpoint->transport = endpoint->driver->connect(&desc, &session)) ||
        !lum_connections_name(net, lum_connections_add(net, session, LUM_CONNECTING), LUM_SERVER.id))
        return lum_error_status();
    if (server->check == LUM_CHECK_NOTHING &&
        !endpoint->driver->get_endpoint_statistics(endpoint->transport).is_loopback)
        LUM_LOG_WARNING("net", "\"%s\" has no fingerprint, so nothing shows that it is the server that answers",
                        endpoint->settings.address);
    return LUM_OK;
}

/* Returns what the game is to hear of a failure, after lum_fail; or LUM_PEER_CONNECTED. A password is never offered to
 * a server that has not been verified. */
static lum_peer_event_kind begin_connecting(lum_net *net, const lum_net_settings *settings)
{
    lum_address server = LUM_DEFAULT_ADDRESS;
    if (lum_address_parse(settings->address, &server) != LUM_OK || create(net, settings, &server, false) != LUM_OK)
        return LUM_PEER_TIMED_OUT;
    if (server.check == LUM_CHECK_NOTHING && *net->endpoint->settings.password) {
        lum_fail(LUM_ERROR_DENIED, "an impostor could learn the password; give the address with the server's "
                                   "fingerprint, or with /ca if it has a certificate");
        return LUM_PEER_NOT_TRUSTED;
    }
    if (!(net->endpoint->credentials = lum_credentials_for_client(net->endpoint->driver, options_of(net), &server)))
        return LUM_PEER_NOT_TRUSTED;
    return open_client(net, &server) == LUM_OK ? LUM_PEER_CONNECTED : LUM_PEER_TIMED_OUT;
}

void lum_endpoint_connect(lum_net *net, const lum_net_settings *settings)
{
    if (lum_connections_find(net, LUM_SERVER.id) && strcmp(net->endpoint->settings.address, settings->address) == 0 &&
        strcmp(net->endpoint->settings.password, password_for(net, settings)) == 0)
        return;
    lum_endpoint_close(net);
    const lum_peer_event_kind outcome = begin_connecting(net, settings);
    if (outcome == LUM_PEER_CONNECTED)
        return;
    LUM_LOG_WARNING("net", "cannot connect to \"%s\": %s", settings->address, lum_error_message());
    discard(net);
    lum_inbox_add_peer_event(net, LUM_SERVER.id, outcome);
}

/* A flood must not keep the tick waiting. */
void lum_endpoint_receive(lum_net *net)
{
    lum_connections *endpoint = net->endpoint;
    if (!endpoint)
        return;
    lum_connections_refill_tokens(endpoint, lum_world_tick_rate(net->world));
    endpoint->driver->receive(endpoint->transport, lum_deadline_after(time_to_receive));
    lum_connections_serve(net);
}

void lum_endpoint_accept(lum_net *net)
{
    const lum_connections *endpoint = net->endpoint;
    if (!endpoint || !endpoint->is_server)
        return;
    const lum_time deadline = lum_deadline_after(time_to_accept);
    while (endpoint->driver->accept(endpoint->transport) && lum_clock_now() < deadline)
        continue;
}

/* Returns whether all has left. */
static bool transmit(lum_net *net)
{
    lum_connections *endpoint = net->endpoint;
    const bool has_left = endpoint->driver->flush(endpoint->transport);
    const lum_endpoint_statistics totals = endpoint->driver->get_endpoint_statistics(endpoint->transport);
    atomic_fetch_add(&net->bytes_received, totals.bytes_received - endpoint->counted.bytes_received);
    atomic_fetch_add(&net->bytes_sent, totals.bytes_sent - endpoint->counted.bytes_sent);
    endpoint->counted = totals;
    return has_left;
}

void lum_endpoint_transmit(lum_net *net)
{
    if (net->endpoint)
        transmit(net);
}

static bool has_connections(lum_connections *endpoint)
{
    LUM_FOR_EACH_CONNECTION(each, endpoint)
        if (each->session)
            return true;
    return false;
}

/* It does not park, so that no job runs meanwhile. */
static void await_partings(lum_net *net, lum_time patience)
{
    const lum_time deadline = lum_deadline_after(patience);
    while ((!transmit(net) || has_connections(net->endpoint)) && lum_clock_now() < deadline) {
        nanosleep(&(struct timespec){ .tv_nsec = LUM_MILLISECONDS(1) }, NULL);
        lum_endpoint_receive(net);
    }
}

static void drop_each(lum_net *net, bool at_once)
{
    LUM_FOR_EACH_CONNECTION(each, net->endpoint) {
        if (each->session && at_once)
            lum_connections_hang_up(net->endpoint, each, LUM_PEER_DISCONNECTED);
        else if (each->session)
            lum_connections_drop(net, each, LUM_PEER_DISCONNECTED, NULL);
    }
}

/* On a simulated link, a packet that is still delayed here would on a real one be on its way. */
void lum_endpoint_close(lum_net *net)
{
    if (!net->endpoint)
        return;
    net->endpoint->is_closing = true;
    lum_replication_catch_up(net);
    drop_each(net, false);
    await_partings(net, time_to_part);
    drop_each(net, true);
    await_partings(net, 2 * net->impairment.most_delay);
    discard(net);
    lum_replication_server_clear(&net->server);
    publish(net, 0, "");
}
