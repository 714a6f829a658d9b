/* The handles of nodes. Each has a mark in its top bits, so that what a game has left in reserved bytes is none. */
#pragma once

#include <lumina/component.h>

enum {
    LUM_NODE_MARK = 0x9d3e,
    LUM_NODE_HASH_BITS = 48,
};

static inline lum_node lum_node_from_hash(uint64_t hash)
{
    return (lum_node){ (uint64_t)LUM_NODE_MARK << LUM_NODE_HASH_BITS | hash >> (64 - LUM_NODE_HASH_BITS) };
}

static inline lum_node lum_node_or_none(lum_node node)
{
    return (lum_node){ node.id >> LUM_NODE_HASH_BITS == LUM_NODE_MARK ? node.id : 0 };
}
