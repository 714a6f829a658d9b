/* What the transport calls with all that peers send. */
#pragma once

#include "net/transport_driver.h"

/* A server's `data` is its lum_net, and every context is a lum_connection. */
extern const lum_session_handlers lum_receiver;
