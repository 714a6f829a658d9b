/* Lays out archetypes, and keeps one of each. */
#include "replication/archetype.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    MAX_ARCHETYPES = 4 * LUM_MAX_TABLES
};

static const char what[] = "replication";

static void destroy(void *list)
{
    for (lum_archetype *own = list, *next; own; own = next) {
        next = own->next;
        lum_vector_free(&own->references);
        lum_vector_free(&own->assets);
        free(own->code_of_word);
        free(own->blank);
        for (size_t i = 0; own->spare_states && i < LUM_ITEM_COUNT(own->spare_states, void *); i++)
            free(LUM_ITEMS(own->spare_states, void *)[i]);
        if (own->spare_states)
            lum_vector_free(own->spare_states);
        free(own->spare_states);
        free(own);
    }
}

static bool add_handles(lum_vector *list, uint32_t word, const lum_leaf *leaf)
{
    for (uint32_t i = 0; i < leaf->count; i++)
        if (!lum_vector_append(list, &(uint32_t){ word + 2 * i }, sizeof word, what))
            return false;
    return true;
}

static bool add_type(lum_archetype *own, uint8_t code, const lum_wire_type *wire_type)
{
    own->codes[own->code_count++] = code;
    own->word_of[code] = own->word_count;
    own->buffer_of[code] = own->buffer_count;
    own->is_interpolated |= wire_type->is_interpolated;
    LUM_FOR_EACH_WIRE_FIELD(field, wire_type) {
        const lum_field_type scalar = field->leaf->scalar;
        own->buffer_count += scalar == LUM_TYPE_BUFFER ? field->leaf->count : 0;
        if ((scalar == LUM_TYPE_ENTITY || scalar == LUM_TYPE_ASSET) &&
            !add_handles(scalar == LUM_TYPE_ENTITY ? &own->references : &own->assets, own->word_count + field->word,
                         field->leaf))
            return false;
    }
    own->word_count += wire_type->word_count;
    return true;
}

/* Initial values may differ between the two sides' builds, so only that of a transform, which cannot, is relied on. */
static bool fill_blank(lum_archetype *own, const lum_schema *schema)
{
    own->blank = lum_allocate(own->word_count + 1, sizeof *own->blank, what);
    own->code_of_word = lum_allocate(own->word_count + 1, 1, what);
    for (size_t i = 0; own->blank && own->code_of_word && i < own->code_count; i++) {
        const lum_wire_type *wire_type = &schema->types[own->codes[i]];
        const uint32_t first = own->word_of[own->codes[i]];
        memset(own->code_of_word + first, own->codes[i], wire_type->word_count);
        if (wire_type->type->id == LUM_TRANSFORM.id)
            lum_wire_type_pack(wire_type, wire_type->type->initial, own->is_exact, own->blank + first);
    }
    return own->blank && own->code_of_word;
}

static lum_archetype *create(const lum_schema *schema, const uint8_t *codes, size_t count)
{
    lum_archetype *own = lum_allocate(1, sizeof *own, what);
    if (!own)
        return NULL;
    memset(own->word_of, 0xff, sizeof own->word_of);
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = add_type(own, codes[i], &schema->types[codes[i]]);
    own->is_exact = lum_archetype_has(own, LUM_CODE_PREDICTED);
    own->is_interpolated &= !own->is_exact;
    if (is_whole && fill_blank(own, schema) && (own->spare_states = lum_allocate(1, sizeof(lum_vector), what)))
        return own;
    destroy(own);
    return NULL;
}

const lum_archetype *lum_archetype_obtain(lum_archetypes *archetypes, const lum_schema *schema, const uint8_t *codes,
                                          size_t count)
{
    const uint64_t hash = lum_hash_bytes(codes, count);
    lum_archetype *first = lum_id_map_find(&archetypes->by_hash, hash);
    for (const lum_archetype *own = first; own; own = own->next)
        if (own->code_count == count && memcmp(own->codes, codes, count) == 0)
            return own;
    if (archetypes->count == MAX_ARCHETYPES) {
        lum_fail(LUM_ERROR_LIMIT, "entities have had %d sets of replicated types, which is the limit", MAX_ARCHETYPES);
        return NULL;
    }
    lum_archetype *made = create(schema, codes, count);
    if (!made || (!first && !lum_id_map_add(&archetypes->by_hash, hash, made, what))) {
        destroy(made);
        return NULL;
    }
    if (first) {
        made->next = first->next;
        first->next = made;
    }
    archetypes->count++;
    return made;
}

void lum_archetypes_free(lum_archetypes *archetypes)
{
    lum_id_map_free(&archetypes->by_hash, destroy);
    archetypes->count = 0;
}
