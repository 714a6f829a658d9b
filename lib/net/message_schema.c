/* Checks and keeps a module's declarations. */
#include "net/message_schema.h"

#include "base/value_parser.h"
#include "world/saved_schema.h"

#include <stdlib.h>

enum {
    WIRE_VERSION = 1,
    DEFAULT_CLIENTS = 64,
    DEFAULT_RATE = 500,
};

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

lum_status lum_protocol_replicate(lum_protocol *protocol, const lum_world *world, lum_component component)
{
    const lum_type *type = lum_world_type(world, component);
    if (!type || (type->kind != LUM_KIND_COMPONENT && type->kind != LUM_KIND_SINGLETON))
        return lum_fail(LUM_ERROR_INVALID, "only a component or a singleton can be replicated");
    if (type->setter || component.id == LUM_REPLICA.id)
        return lum_fail(LUM_ERROR_INVALID, "%s is the library's to write, and cannot be replicated", type->name);
    for (size_t i = 0; i < protocol->replicated_count; i++)
        if (protocol->replicated[i] == type)
            return LUM_OK;
    if (protocol->replicated_count == LUM_MAX_REPLICATED_TYPES)
        return lum_fail(LUM_ERROR_LIMIT, "cannot replicate %s: the limit is %d types", type->name,
                        LUM_MAX_REPLICATED_TYPES);
    protocol->replicated[protocol->replicated_count++] = type;
    qsort(protocol->replicated, protocol->replicated_count, sizeof *protocol->replicated, lum_types_by_name);
    return LUM_OK;
}

lum_status lum_address_split(const char *address, char host[LUM_ADDRESS_SIZE], int *port)
{
    const char *colon = strchr(address, ':'), *digits = colon                         ? colon + 1
                                                        : lum_word_is_digits(address) ? address
                                                                                      : NULL;
    const size_t length = colon ? (size_t)(colon - address) : digits ? 0 : strlen(address);
    if (!*address || strlen(address) >= LUM_ADDRESS_SIZE ||
        (digits && (!lum_word_is_digits(digits) || strlen(digits) > 5 || atoi(digits) > UINT16_MAX)))
        return lum_fail(LUM_ERROR_INVALID,
                        "\"%.100s\" is no address: give PORT or HOST:PORT, on IPv4, with a port up to 65535", address);
    if (length)
        *(char *)mempcpy(host, address, length) = '\0';
    if (digits)
        *port = atoi(digits);
    return LUM_OK;
}

lum_status lum_protocol_listen(lum_protocol *protocol, const lum_listen_desc *desc)
{
    if (lum_address_split(desc->address ? desc->address : "", protocol->address, &(int){ 0 }) != LUM_OK)
        return lum_error_status();
    if (desc->max_clients > LUM_MAX_CLIENTS || desc->timeout < 0 || desc->timeout > LUM_SECONDS(3600))
        return lum_fail(LUM_ERROR_LIMIT, "a server's limits are %d clients, and a timeout of an hour", LUM_MAX_CLIENTS);
    if (desc->flags & ~(uint32_t)LUM_LISTEN_ANY_PORT)
        return lum_fail(LUM_ERROR_INVALID, "lum_net_listen: unknown flags %#x", desc->flags);
    snprintf(protocol->address, sizeof protocol->address, "%s", desc->address);
    protocol->listen = (lum_listen_desc){ .max_clients = desc->max_clients ? desc->max_clients : DEFAULT_CLIENTS,
                                          .max_rate = desc->max_rate ? desc->max_rate : DEFAULT_RATE,
                                          .timeout = desc->timeout,
                                          .flags = desc->flags };
    return LUM_OK;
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
    for (size_t i = 0; i < protocol->replicated_count; i++)
        lum_put_layout(&writer, protocol->replicated[i]);
    return (uint32_t)lum_hasher_result(&writer.hasher);
}
