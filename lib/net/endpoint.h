/* An engine's one socket, on which it is a server or a client. For the main thread. */
#pragma once

#include "net/net.h"
#include "net/transport_driver.h"

/* Returns NULL after lum_fail. Any thread. */
const lum_transport_driver *lum_transport_load(void);

/* Each first closes an endpoint that is open for anything else. A failure to connect becomes an event of LUM_SERVER. */
lum_status lum_endpoint_listen(lum_net *net, const lum_net_settings *settings);
void lum_endpoint_connect(lum_net *net, const lum_net_settings *settings);

/* For a server. They have its address, and no more clients than it has room for. */
void lum_endpoint_change_settings(lum_net *net, const lum_net_settings *settings);

/* The rest do nothing without an endpoint. This moves what has come to the inbox. */
void lum_endpoint_receive(lum_net *net);

/* Works on new clients' handshakes, for a few milliseconds at most. */
void lum_endpoint_accept(lum_net *net);

void lum_endpoint_transmit(lum_net *net);

/* Gives the peers a moment to take their last messages. */
void lum_endpoint_close(lum_net *net);
