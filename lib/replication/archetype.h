/* Archetypes: the sets of replicated types that entities have, each with the place of every part among a state's words.
 *
 * An archetype has no pointer to a type, so it outlasts a reload that leaves the schema the same. */
#pragma once

#include "base/id_map.h"
#include "replication/schema.h"

#define LUM_ABSENT UINT32_MAX

typedef struct lum_archetype {
    uint32_t word_count, buffer_count;
    bool is_exact, is_interpolated;
    uint8_t code_count;
    uint8_t codes[LUM_CODE_COUNT];      /* rising */
    uint8_t *code_of_word;              /* for the statistics */
    uint32_t *blank;                    /* the words that a state without a baseline is a delta from */
    lum_vector references, assets;      /* of uint32_t: the first word of each handle */
    uint32_t word_of[LUM_CODE_COUNT];   /* the first, or LUM_ABSENT */
    uint32_t buffer_of[LUM_CODE_COUNT]; /* the first */
    lum_vector *spare_states;           /* of pointers: freed ones, since thousands are made in each round */
    struct lum_archetype *next;         /* that has the same hash */
} lum_archetype;

/* All zeroes is empty. */
typedef struct lum_archetypes {
    lum_id_map by_hash;
    size_t count;
} lum_archetypes;

/* Finds or makes the one with these codes, which rise and are in use. Returns NULL after lum_fail. */
const lum_archetype *lum_archetype_obtain(lum_archetypes *archetypes, const lum_schema *schema, const uint8_t *codes,
                                          size_t count);

/* Once no state is left. */
void lum_archetypes_free(lum_archetypes *archetypes);

static inline bool lum_archetype_has(const lum_archetype *archetype, size_t code)
{
    return archetype->word_of[code] != LUM_ABSENT;
}
