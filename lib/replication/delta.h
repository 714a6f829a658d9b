/* Delta compression: a state, written as its differences from a baseline that the receiver has.
 *
 *     delta     the archetype, if that is not the baseline's; words; names; and each buffer
 *     archetype the number of its codes, and a byte for each
 *     words     groups of seven. A group is a byte with a bit for each word that differs, and each difference in
 * zigzag. The byte's top bit says that more groups follow; with no other bit set, it is followed by how many groups
 *               have no difference
 *     names     for each asset that differs and is not none: a byte, which is 1 for plain bytes, and its name
 *     buffer    0 if it is the baseline's, and 1 for none. Or the code + 2, the count, and for each block that differs:
 *               its distance from the one before + 1, words and names; and then 0
 *
 * Numbers are varints. */
#pragma once

#include "asset/assets.h"
#include "replication/entity_state.h"

/* All but the first three starts as zeroes. */
typedef struct lum_delta_codec {
    const lum_schema *schema;
    lum_archetypes *archetypes;
    lum_assets *assets;
    uint64_t bytes[LUM_CODE_COUNT]; /* that each type's values have taken */
    lum_vector scratch;
} lum_delta_codec;

/* `baseline` may be NULL, and then the archetype is written. */
void lum_delta_put(lum_delta_codec *codec, lum_writer *writer, const lum_entity_state *state,
                   const lum_entity_state *baseline);

/* Returns NULL once the reader has failed. */
lum_entity_state *lum_delta_take(lum_delta_codec *codec, lum_reader *reader, bool has_archetype,
                                 const lum_entity_state *baseline);

/* An asset's byte and name. Taking one makes its handle known here, and returns false once the reader has failed. */
void lum_put_asset_name(lum_writer *writer, lum_assets *assets, lum_asset asset);
bool lum_take_asset_name(lum_reader *reader, lum_assets *assets);
