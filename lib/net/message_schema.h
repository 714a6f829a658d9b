/* What a module has declared for the network. Messages go by name, so their indices are the same on either side. */
#pragma once

#include "replication/schema.h"

#include <lumina/net.h>

enum {
    LUM_MAX_MESSAGE_TYPES = 256,
    LUM_MAX_CLIENTS = 4000,
    LUM_PASSWORD_SIZE = 256,
};

typedef struct lum_message_kind {
    const lum_type *type;
    lum_message_desc desc;
} lum_message_kind;

/* A descriptor for listening or joining, with its texts copied and its defaults filled in. */
typedef struct lum_net_settings {
    char address[LUM_NET_ADDRESS_SIZE];
    char password[LUM_PASSWORD_SIZE]; /* or "" */
    uint32_t max_clients, max_rate, flags;
    lum_time timeout;
} lum_net_settings;

/* All zeroes is empty. */
typedef struct lum_protocol {
    lum_message_kind messages[LUM_MAX_MESSAGE_TYPES];
    size_t message_count;
    lum_schema schema;
    lum_message_desc on_peer;
    lum_net_settings listen; /* its address is "" unless `declare` has asked to listen */
} lum_protocol;

lum_status lum_protocol_add_message(lum_protocol *protocol, const lum_world *world, const lum_message_desc *desc);

/* A failure leaves the settings as they were. */
lum_status lum_net_settings_for_server(lum_net_settings *settings, const lum_listen_desc *desc);
lum_status lum_net_settings_for_client(lum_net_settings *settings, const lum_join_desc *desc);

/* By its name's hash. NULL if there is none. */
const lum_message_kind *lum_protocol_find(const lum_protocol *protocol, uint64_t name_hash);

/* Of the game's name, and all the layouts. */
uint32_t lum_protocol_hash(const lum_protocol *protocol, const char *game);
