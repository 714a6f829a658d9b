/* Creates sessions, takes them through their states, and tells the handlers why they have ended. */
#include "drivers/quic/session.h"

#include <inttypes.h>
#include <stdio.h>

lum_session *quic_session_create(lum_endpoint *endpoint, const ngtcp2_cid *id)
{
    lum_session *session = quic_host->allocate(1, sizeof *session, "a connection");
    if (!session)
        return NULL;
    session->endpoint = endpoint;
    session->send_window = SIZE_MAX;
    session->is_asking = true;
    session->created_at = session->asked_at = session->probed_at = quic_now();
    quic_routes_add(&endpoint->routes, session->routes, id, session);
    lum_list_append(&endpoint->sessions, &session->link);
    if (endpoint->is_server) {
        lum_list_append(&endpoint->handshakes, &session->handshake_link);
        endpoint->handshake_count++;
    }
    return session;
}

void quic_session_advance(lum_session *session, quic_state state)
{
    lum_endpoint *endpoint = session->endpoint;
    if (endpoint->is_server && session->state < QUIC_OPEN && state >= QUIC_OPEN) {
        lum_list_remove(&endpoint->handshakes, &session->handshake_link);
        endpoint->handshake_count--;
    }
    endpoint->lingering_count -= session->state == QUIC_LINGERING;
    endpoint->lingering_count += state == QUIC_LINGERING;
    session->state = state;
}

void quic_session_release(lum_session *session)
{
    if (session->conn)
        ngtcp2_conn_del(session->conn);
    session->conn = NULL;
    quic_tls_free(&session->tls);
    for (size_t i = 0; i < LUM_STREAM_COUNT; i++)
        quic_stream_queue_free(&session->streams[i]);
    quic_datagram_queue_expire(&session->datagrams, LUM_FOREVER);
}

void quic_session_destroy(lum_session *session)
{
    quic_session_advance(session, QUIC_DEAD);
    quic_session_release(session);
    quic_routes_remove(&session->endpoint->routes, session->routes, NULL);
    lum_list_remove(&session->endpoint->sessions, &session->link);
    quic_host->release(session);
}

void quic_session_close(lum_session *session, uint64_t code)
{
    session->context = NULL;
    ngtcp2_ccerr_set_application_error(&session->farewell, code, NULL, 0);
    quic_session_advance(session, QUIC_CLOSING);
}

static void end(lum_session *session, quic_state state, const lum_session_end *how)
{
    void *context = session->context;
    session->context = NULL;
    quic_session_advance(session, state);
    if (context)
        session->endpoint->desc.handlers->ended(context, how);
}

void quic_session_time_out(lum_session *session)
{
    end(session, QUIC_DEAD, &(lum_session_end){ .kind = LUM_END_TIMED_OUT, .cause = "it does not answer" });
}

/* Until the handshake is confirmed, QUIC keeps an application's code to itself. */
static void follow_peer(lum_session *session)
{
    const ngtcp2_ccerr error = quic_peer_error(session->conn);
    const bool has_code = error.type == NGTCP2_CCERR_TYPE_APPLICATION;
    char cause[QUIC_CAUSE_SIZE];
    snprintf(cause, sizeof cause, "it has closed the connection with QUIC's error %#" PRIx64, error.error_code);
    if (has_code || error.error_code == NGTCP2_APPLICATION_ERROR)
        end(session, QUIC_DEAD, &(lum_session_end){ LUM_END_CLOSED, has_code ? error.error_code : 0, "it has left" });
    else
        end(session, QUIC_DEAD, &(lum_session_end){ .kind = LUM_END_FAILED, .cause = cause });
}

static void give_up(lum_session *session, int error)
{
    const bool is_silent = error == NGTCP2_ERR_DROP_CONN || error == NGTCP2_ERR_RETRY || error == NGTCP2_ERR_IDLE_CLOSE;
    const uint8_t alert = ngtcp2_conn_get_tls_alert(session->conn);
    char cause[QUIC_CAUSE_SIZE];
    if (alert)
        ngtcp2_ccerr_set_tls_alert(&session->farewell, alert, NULL, 0);
    else
        ngtcp2_ccerr_set_liberr(&session->farewell, error, NULL, 0);
    snprintf(cause, sizeof cause, "the connection has failed with QUIC's %s", ngtcp2_strerror(error));
    if (*session->tls.distrust)
        end(session, QUIC_CLOSING, &(lum_session_end){ .kind = LUM_END_NOT_TRUSTED, .cause = session->tls.distrust });
    else
        end(session, is_silent ? QUIC_DEAD : QUIC_CLOSING,
            &(lum_session_end){ .kind = LUM_END_FAILED, .cause = cause });
}

void quic_session_fail(lum_session *session, int error)
{
    if (error == NGTCP2_ERR_DRAINING)
        follow_peer(session);
    else
        give_up(session, error);
}
