/* Checks and keeps a module's declarations. */
#include "net/message_schema.h"

#include "net/address.h"
#include "world/saved_schema.h"

#include <stdlib.h>

enum {
    WIRE_VERSION = 1,
    DEFAULT_CLIENTS = 64,
    DEFAULT_RATE = 500,
};

static const lum_time default_timeout = LUM_SECONDS(10);

lum_status lum_protocol_add_message(lum_protocol *protocol, const lum_world *world, const lum_message_desc *desc)
{
    const lum_type *type = lum_world_type(world, desc->type);
    if (desc->type.id == LUM_PEER_EVENT.id) {
        protocol->on_peer = *desc;
        return LUM_OK;
    }
    if (!type || type->kind != LUM_KIND_EVENT || desc->flags & ~(uint32_t)LUM_MESSAGE_UNRELIABLE)
        return lum_fail(LUM_ERROR_INVALID, "a message needs a .type from LUM_EVENT_TYPE, and known .flags");
    if (lum_protocol_find(protocol, type->name_hash))
        return lum_fail(LUM_ERROR_INVALID, "message %s has been added already", type->name);
    if (protocol->message_count == LUM_MAX_MESSAGE_TYPES)
        return lum_fail(LUM_ERROR_LIMIT, "cannot add message %s: the limit is %d types", type->name,
                        LUM_MAX_MESSAGE_TYPES);
    protocol->messages[protocol->message_count++] = (lum_message_kind){ type, *desc };
    qsort(protocol->messages, protocol->message_count, sizeof *protocol->messages, lum_types_by_name);
    return LUM_OK;
}

/* The address has been parsed, so it fits. */
static lum_status fill_settings(lum_net_settings *settings, const lum_listen_desc *desc)
{
    const char *password = desc->password ? desc->password : "";
    if (strlen(password) >= sizeof settings->password)
        return lum_fail(LUM_ERROR_LIMIT, "a password has at most %d bytes", LUM_PASSWORD_SIZE - 1);
    *settings = (lum_net_settings){ .max_clients = desc->max_clients ? desc->max_clients : DEFAULT_CLIENTS,
                                    .max_rate = desc->max_rate ? desc->max_rate : DEFAULT_RATE,
                                    .flags = desc->flags,
                                    .timeout = desc->timeout ? desc->timeout : default_timeout };
    snprintf(settings->address, sizeof settings->address, "%s", desc->address ? desc->address : "");
    snprintf(settings->password, sizeof settings->password, "%s", password);
    return LUM_OK;
}

lum_status lum_net_settings_for_server(lum_net_settings *settings, const lum_listen_desc *desc)
{
    if (lum_address_parse_own(desc->address ? desc->address : "", &LUM_DEFAULT_ADDRESS) != LUM_OK)
        return lum_error_status();
    if (desc->max_clients > LUM_MAX_CLIENTS || desc->timeout < 0 || desc->timeout > LUM_SECONDS(3600))
        return lum_fail(LUM_ERROR_LIMIT, "a server's limits are %d clients, and a timeout of an hour", LUM_MAX_CLIENTS);
    if (desc->flags & ~(uint32_t)LUM_LISTEN_ANY_PORT)
        return lum_fail(LUM_ERROR_INVALID, "lum_net_listen: unknown flags %#x", desc->flags);
    return fill_settings(settings, desc);
}

lum_status lum_net_settings_for_client(lum_net_settings *settings, const lum_join_desc *desc)
{
    if (lum_address_parse(desc->address ? desc->address : "", &LUM_DEFAULT_ADDRESS) != LUM_OK)
        return lum_error_status();
    return fill_settings(settings, &(lum_listen_desc){ .address = desc->address, .password = desc->password });
}

const lum_message_kind *lum_protocol_find(const lum_protocol *protocol, uint64_t name_hash)
{
    for (size_t i = 0; i < protocol->message_count; i++)
        if (protocol->messages[i].type->name_hash == name_hash)
            return &protocol->messages[i];
    return NULL;
}

uint32_t lum_protocol_hash(const lum_protocol *protocol, const char *game)
{
    lum_writer writer = { .hashing = true };
    lum_put_u32(&writer, WIRE_VERSION);
    lum_put_string(&writer, game);
    for (size_t i = 0; i < protocol->message_count; i++)
        lum_put_layout(&writer, protocol->messages[i].type);
    lum_schema_put(&writer, &protocol->schema);
    return (uint32_t)lum_hasher_result(&writer.hasher);
}
