/* The functions of the table that take or make an endpoint. transport_driver.h has their contracts. */
#pragma once

#include "drivers/quic/host.h"

lum_endpoint *quic_endpoint_listen(const lum_endpoint_desc *desc);
lum_endpoint *quic_endpoint_connect(const lum_endpoint_desc *desc, lum_session **session);
void quic_endpoint_destroy(lum_endpoint *endpoint);
void quic_endpoint_receive(lum_endpoint *endpoint, lum_time deadline);
bool quic_endpoint_flush(lum_endpoint *endpoint);
lum_endpoint_statistics quic_endpoint_statistics(const lum_endpoint *endpoint);
