/* The value of --net-sim: rtt=MS,jitter=MS,loss=PERCENT. */
#pragma once

#include "net/transport_driver.h"

lum_status lum_impairment_parse(const char *text, lum_impairment *impairment);
