/* What a module has declared for the network. Both lists go by name, so their indices are the same on either side. */
#pragma once

#include "world/world.h"

#include <lumina/net.h>

enum {
    LUM_MAX_MESSAGE_TYPES = 256,
    LUM_MAX_REPLICATED_TYPES = 64,
    LUM_MAX_CLIENTS = 4000,
    LUM_ADDRESS_SIZE = 264,
};

typedef struct lum_message_kind {
    const lum_type *type;
    lum_message_desc desc;
} lum_message_kind;

/* All zeroes is empty. */
typedef struct lum_protocol {
    lum_message_kind messages[LUM_MAX_MESSAGE_TYPES];
    const lum_type *replicated[LUM_MAX_REPLICATED_TYPES];
    size_t message_count, replicated_count;
    lum_message_desc on_peer;
    char address[LUM_ADDRESS_SIZE]; /* to listen on, or "" */
    lum_listen_desc listen;         /* with its defaults filled in */
} lum_protocol;

lum_status lum_protocol_add_message(lum_protocol *protocol, const lum_world *world, const lum_message_desc *desc);
lum_status lum_protocol_replicate(lum_protocol *protocol, const lum_world *world, lum_component component);
lum_status lum_protocol_listen(lum_protocol *protocol, const lum_listen_desc *desc);

/* By its name's hash. NULL if there is none. */
const lum_message_kind *lum_protocol_find(const lum_protocol *protocol, uint64_t name_hash);

/* Of the game's name, and all the layouts. */
uint32_t lum_protocol_hash(const lum_protocol *protocol, const char *game);

/* Takes "PORT", "HOST" or "HOST:PORT", and leaves alone the part that it lacks. */
lum_status lum_address_split(const char *address, char host[LUM_ADDRESS_SIZE], int *port);
