/* The overlay's panel of the network: the round trip, the loss, and the bytes a second, in all and by component. */
#pragma once

#include "net/net.h"
#include "ui/ui_driver.h"

/* All zeroes is ready for use. */
typedef struct lum_network_panel {
    float age; /* of the last reading, in seconds */
    lum_net_statistics last;
    lum_type_traffic last_traffic[LUM_CODE_COUNT];
    size_t type_count;
    char text[LUM_CODE_COUNT * 64 + 256];
} lum_network_panel;

/* It shows nothing in a game that is neither a server nor a client. */
void lum_network_panel_show(lum_network_panel *panel, const lum_toolkit_driver *toolkit, lum_engine *engine, float dt);
