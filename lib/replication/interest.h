/* Interest management: chooses the entities that a player is to have. */
#pragma once

#include "replication/shadows.h"

/* All but the first three starts as zeroes. It is kept between calls only for its memory. */
typedef struct lum_interest_query {
    const lum_shadows *shadows;
    const lum_schema *schema;
    lum_engine *engine; /* for the game's filter */
    lum_bitset wanted, admitted, denied;
} lum_interest_query;

/* Fills `wanted`, given what the player has now. Returns false after lum_fail. */
bool lum_interest_find(lum_interest_query *query, uint32_t player, const lum_bitset *visible);

/* From 8 for an entity beside one of the player's own, down to about 1 at the edge of what that sees. */
float lum_interest_nearness(const lum_shadows *shadows, uint32_t player, uint32_t id);

void lum_interest_query_free(lum_interest_query *query);
