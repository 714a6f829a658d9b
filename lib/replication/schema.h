/* What a module has declared for replication, and how each field is held while it travels.
 *
 * A replicated type is known by its code. The game's types go by name, so their codes are the same on either side. A
 * value travels as 32-bit words: each field begins a word, and one that has a precision holds integers. */
#pragma once

#include "world/world.h"

#include <lumina/replication.h>

enum {
    LUM_MAX_REPLICATED_TYPES = 64,
    LUM_CODE_FAMILY = LUM_MAX_REPLICATED_TYPES, /* only its parent travels */
    LUM_CODE_OWNER,
    LUM_CODE_BLENDS, /* this and the next go with LUM_ANIMATOR */
    LUM_CODE_LAYERS,
    LUM_CODE_PREDICTED, /* a state that has this tag is exact, whatever the fields' precisions */
    LUM_CODE_COUNT,
    LUM_MAX_REPLICAS = 1 << 20,
};

typedef struct lum_wire_field {
    const lum_leaf *leaf;
    uint32_t word, word_count; /* within its type's; a buffer has none */
    double precision, inverse_precision;
    lum_field_interpolation interpolation; /* never the default */
    float teleport_distance;
    uint32_t first_channel; /* if it is interpolated: among all the numbers of the schema that are */
} lum_wire_field;

typedef struct lum_wire_type {
    const lum_type *type;   /* NULL for a code that is not in use */
    lum_wire_field *fields; /* by leaf */
    uint32_t field_count, word_count;
    bool has_references, has_assets, has_buffers, is_interpolated;
} lum_wire_type;

/* All zeroes is empty. */
typedef struct lum_schema {
    lum_wire_type types[LUM_CODE_COUNT];
    size_t count; /* of the game's */
    uint32_t channel_count;
    size_t name_code;                  /* if LUM_NAME is replicated */
    bool is_replicated[LUM_MAX_TYPES]; /* by id */
    bool has_hierarchy;

    bool has_players;      /* lum_replication_declare has been called */
    const lum_type *input; /* or NULL */
    lum_replication_desc settings;
} lum_schema;

#define LUM_FOR_EACH_WIRE_FIELD(field, wire_type)                                                                    \
    for (const lum_wire_field *field = (wire_type)->fields; field != (wire_type)->fields + (wire_type)->field_count; \
         field++)

lum_status lum_schema_add_type(lum_schema *schema, const lum_world *world, lum_component component);
lum_status lum_schema_add_field(lum_schema *schema, const lum_world *world, const lum_replicated_field_desc *desc);
lum_status lum_schema_add_players(lum_schema *schema, const lum_world *world, const lum_replication_desc *desc);
void lum_schema_free(lum_schema *schema);

/* All that the two sides must agree on. */
void lum_schema_put(lum_writer *writer, const lum_schema *schema);

/* The ticks from one update to the next, and the bytes that a client may be sent in a second. */
uint32_t lum_schema_update_period(const lum_schema *schema, double tick_rate);
double lum_schema_budget(const lum_schema *schema);

/* Fills a type's words from a value. Entities keep their handles. */
void lum_wire_type_pack(const lum_wire_type *wire_type, const char *value, bool is_exact, uint32_t *words);

/* One number of a field of floats or doubles, from the field's words. */
double lum_wire_field_number(const lum_wire_field *field, const uint32_t *words, bool is_exact, size_t index);

static inline bool lum_schema_is_in_use(const lum_schema *schema)
{
    return schema->types[LUM_CODE_OWNER].type;
}

static inline bool lum_wire_field_is_interpolated(const lum_wire_field *field)
{
    return field->interpolation != LUM_INTERPOLATE_NEVER;
}
