/* A described type as a shader's parameters: its numbers as 32-bit words, and the GLSL that reads those. Any thread. */
#pragma once

#include "world/table.h"

#include <lumina/resource.h>

enum {
    LUM_MAX_PARAMETER_WORDS = 256,
    LUM_NO_PLACE = UINT16_MAX,
};

typedef struct lum_parameter_layout {
    uint64_t hash; /* of the type's name and numbers */
    uint32_t word_count;
} lum_parameter_layout;

lum_parameter_layout lum_parameter_layout_of(const lum_type *type);
void lum_parameters_pack(const lum_type *type, const void *value, uint32_t *words);

/* Appends the declarations of `parameters`, of lum_load_parameters and of the maps. `type` may be NULL. */
lum_status lum_parameters_declare(const lum_type *type, const lum_shader_map maps[LUM_MAX_SHADER_MAPS],
                                  lum_vector *glsl);

/* Whether the hash of its name is among `types`, which has uint64_t. */
bool lum_is_parameter_type(const lum_vector *types, const lum_type *type);

/* Some rows of a table, and the order that they are to have. */
typedef struct lum_parameter_rows {
    const lum_table *table;
    uint32_t first, count;
    const uint16_t *places; /* for each, LUM_NO_PLACE or its place; NULL keeps them in order */
} lum_parameter_rows;

/* Appends a section for each of the table's components that is among `types`. Returns false after lum_fail. */
bool lum_parameters_copy(lum_vector *sections, const lum_vector *types, const lum_parameter_rows *rows);

/* The words of the first place in the section with that layout, or NULL. */
const uint32_t *lum_parameters_find(const char *sections, size_t size, lum_parameter_layout layout);
