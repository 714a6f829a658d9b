/* Gives a session its connection in ngtcp2, and feeds that packets. */
#pragma once

#include "drivers/quic/session.h"

/* Each begins the handshake: with the two addresses in the session's kept packet, and on a server with its bytes too.
 * After a failure the session is good only for destroying. */
lum_status quic_connection_start_client(lum_session *session, const ngtcp2_cid *id);
lum_status quic_connection_start_server(lum_session *session);

/* For a session in any state. */
void quic_connection_read(lum_session *session, quic_packet *packet);
