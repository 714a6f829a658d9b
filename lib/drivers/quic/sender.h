/* Turns what a session has queued, and what its timers ask for, into packets. */
#pragma once

#include "drivers/quic/session.h"

/* For a session in any state. It may leave it dead. */
void quic_sender_flush(lum_session *session, lum_time now);

size_t quic_sender_unsent_stream_bytes(const lum_session *session);
