/* A client's view: which entities it is to have, and what it has acknowledged of each.
 *
 * Every entry of an update is a delta from the newest state of its entity that the client has acknowledged. So no
 * update needs another that may be lost, and nothing is ever sent again: a loss only marks its entities as dirty.
 *
 *     view.c       follows the interest, and hides references to what is out of view
 *     packer.c     chooses what fits in the budget, and writes the packets
 *     delivery.c   keeps what is in flight, until it is acknowledged or lost */
#pragma once

#include "replication/interest.h"
#include "replication/packet.h"

/* It lasts while its entity is in view, the client may have it, or an entry for it is in flight. */
typedef struct lum_client_view_slot {
    lum_entity_state *baseline; /* or NULL */
    uint64_t baseline_tick;     /* without a baseline, when the entity came into view */
    uint64_t entered_tick, sent_tick;
    uint32_t id;
    uint32_t reference_hash; /* of the references that were last sent */
    uint16_t life;
    uint16_t sends, baseline_sends; /* a count that wraps, now and as of the baseline */
    uint16_t in_flight;
    bool is_known;     /* the client may have heard of it, and so needs a removal */
    bool is_large;     /* its last entry did not fit in a datagram */
    bool is_on_stream; /* so no other entry may be sent until that one has arrived */
} lum_client_view_slot;

/* Updates in the order of their sending. */
typedef struct lum_sent_queue {
    lum_vector packets, entries;
    size_t first; /* the packets before it are settled */
} lum_sent_queue;

typedef enum lum_client_view_set {
    LUM_VIEW_VISIBLE,
    LUM_VIEW_DIRTY,  /* it needs an entry */
    LUM_VIEW_UNSENT, /* it has had none in this life */
    LUM_VIEW_URGENT, /* a message waits for it */
    LUM_VIEW_SET_COUNT
} lum_client_view_set;

/* All but the player starts as zeroes. */
typedef struct lum_client_view {
    uint32_t player; /* or LUM_NO_PLAYER */
    lum_id_map slots;
    lum_bitset sets[LUM_VIEW_SET_COUNT];
    uint16_t last_life;

    /* packer.c's. */
    uint64_t last_tick, last_packet_tick;
    double tokens;       /* bytes that the budget has left */
    bool was_short;      /* of them, in the last round */
    size_t cursors[2];   /* where the search for candidates goes on */
    lum_vector bulk;     /* frames for the stream */
    size_t bulk_written; /* of those */
    uint64_t bulk_end;   /* the stream's length, once all have been written */

    /* delivery.c's. */
    lum_sent_queue datagrams, frames;
    uint32_t sequence; /* of the last datagram */
    uint64_t acknowledged_tick;
    lum_delivery_count settled; /* datagrams; the owner may reset it */
} lum_client_view;

/* For a new round of the shadows. Returns false after lum_fail. */
bool lum_client_view_follow(lum_client_view *view, lum_interest_query *interest);

/* An entity's state as this client is to have it, with a reference for the caller. Returns NULL after lum_fail. */
lum_entity_state *lum_client_view_project(const lum_client_view *view, const lum_shadows *shadows,
                                          const lum_schema *schema, uint32_t id, uint32_t *reference_hash);

/* The slot of an entity that is in view, or NULL. */
lum_client_view_slot *lum_client_view_find(const lum_client_view *view, const lum_shadows *shadows, uint64_t handle);

void lum_client_view_release_if_unused(lum_client_view *view, lum_client_view_slot *slot);
void lum_client_view_free(lum_client_view *view);

static inline bool lum_client_view_predicts(const lum_client_view *view, const lum_shadow *shadow)
{
    return shadow->exact_state && shadow->owner == view->player;
}
