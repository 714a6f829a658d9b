/* Packs a type's numbers for a shader, and writes the GLSL that unpacks them. Handles and text are left out. */
#include "render/shader_parameters.h"

#include "base/hash.h"
#include "render/shader_data.h"
#include "render/shader_source.h"

static const char what[] = "a shader's parameters";

typedef struct section {
    uint64_t hash;
    uint64_t size; /* with this header */
} section;

typedef struct glsl_scalar {
    const char *name, *vector_prefix, *conversion; /* the last from a word */
} glsl_scalar;

/* NULL for what a shader does not get. */
static const glsl_scalar *glsl_scalar_of(lum_field_type scalar)
{
    static const glsl_scalar boolean = { "bool", "b", "bool" }, integer = { "int", "i", "int" },
                             natural = { "uint", "u", "uint" }, real = { "float", "", "uintBitsToFloat" };
    if (scalar >= LUM_TYPE_INT8 && scalar <= LUM_TYPE_INT32)
        return &integer;
    if (scalar >= LUM_TYPE_UINT8 && scalar <= LUM_TYPE_UINT32)
        return &natural;
    return scalar == LUM_TYPE_FLOAT || scalar == LUM_TYPE_DOUBLE ? &real : scalar == LUM_TYPE_BOOL ? &boolean : NULL;
}

lum_parameter_layout lum_parameter_layout_of(const lum_type *type)
{
    lum_parameter_layout layout = { type->name_hash, 0 };
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        if (!glsl_scalar_of(leaf->scalar))
            continue;
        layout.hash =
            lum_hash_step(lum_hash_step(layout.hash, leaf->path_hash), (uint64_t)leaf->count << 8 | leaf->scalar);
        layout.word_count += leaf->count;
    }
    return layout;
}

static uint32_t word_of(lum_field_type scalar, const char *bytes)
{
    union {
        uint8_t byte;
        uint16_t half;
        uint32_t word;
        float real;
        double wide;
    } value = { .wide = 0 };
    memcpy(&value, bytes, lum_scalar_size(scalar));
    switch (scalar) {
    case LUM_TYPE_BOOL:
    case LUM_TYPE_UINT8:
        return value.byte;
    case LUM_TYPE_INT8:
        return (value.byte ^ 0x80u) - 0x80;
    case LUM_TYPE_UINT16:
        return value.half;
    case LUM_TYPE_INT16:
        return (value.half ^ 0x8000u) - 0x8000;
    case LUM_TYPE_DOUBLE:
        value.real = (float)value.wide;
        return value.word;
    default:
        return value.word;
    }
}

void lum_parameters_pack(const lum_type *type, const void *value, uint32_t *words)
{
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        const size_t size = lum_scalar_size(leaf->scalar);
        for (uint32_t k = 0; glsl_scalar_of(leaf->scalar) && k < leaf->count; k++)
            *words++ = word_of(leaf->scalar, (const char *)value + leaf->offset + k * size);
    }
}

/* A path such as lamps[2].color becomes lamps_2_color. */
static void name_member(const lum_leaf *leaf, char name[LUM_MAX_PATH_LENGTH + 1])
{
    for (const char *at = leaf->path; *at; at++)
        if (*at != ']')
            *name++ = (char)(*at == '.' || *at == '[' ? '_' : *at);
    *name = '\0';
}

/* A last dimension of 2 to 4 makes vectors, and the rest are one array. */
static bool declare_leaf(const lum_leaf *leaf, uint32_t first, lum_vector *members, lum_vector *loads)
{
    const glsl_scalar *scalar = glsl_scalar_of(leaf->scalar);
    const uint32_t last = leaf->extents.rank ? leaf->extents.sizes[leaf->extents.rank - 1] : leaf->count;
    const uint32_t width = last <= 4 ? last : 1, length = leaf->count / width;
    const bool is_array = length > 1 || leaf->extents.rank > (width > 1);
    char name[LUM_MAX_PATH_LENGTH + 1];
    name_member(leaf, name);
    bool is_whole = (width > 1 ? lum_glsl_print(members, "%svec%u %s", scalar->vector_prefix, width, name)
                               : lum_glsl_print(members, "%s %s", scalar->name, name)) &&
                    (!is_array || lum_glsl_print(members, "[%u]", length)) && lum_glsl_print(members, ";\n");
    for (uint32_t i = 0; is_whole && i < leaf->count; i++)
        is_whole = lum_glsl_print(loads, "parameters.%s", name) &&
                   (!is_array || lum_glsl_print(loads, "[%u]", i / width)) &&
                   (width == 1 || lum_glsl_print(loads, "[%u]", i % width)) &&
                   lum_glsl_print(loads, " = %s(lum_parameter_words[first + %u]);\n", scalar->conversion, first + i);
    return is_whole;
}

static bool declare_type(const lum_type *type, lum_vector *glsl, lum_vector *loads)
{
    bool is_whole = lum_glsl_print(glsl, "#line 0 \"the fields of the .parameters\"\nstruct lum_parameters {\n");
    uint32_t first = 0;
    for (size_t i = 0; is_whole && i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        if (!glsl_scalar_of(leaf->scalar))
            continue;
        is_whole = declare_leaf(leaf, first, glsl, loads);
        first += leaf->count;
    }
    return is_whole && lum_glsl_print(glsl, "} parameters;\n");
}

static lum_status check_map_name(const lum_shader_map *map, int index)
{
    const size_t length = map->name ? strlen(map->name) : 0;
    if (length ? lum_glsl_name_length(map->name) == length && length < 64 : !map->image.id && !map->texture.id)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, ".shader_maps[%d] needs a .name that GLSL can use, of up to 63 letters", index);
}

lum_status lum_parameters_declare(const lum_type *type, const lum_shader_map maps[LUM_MAX_SHADER_MAPS],
                                  lum_vector *glsl)
{
    const uint32_t word_count = type ? lum_parameter_layout_of(type).word_count : 0;
    if (word_count > LUM_MAX_PARAMETER_WORDS)
        return lum_fail(LUM_ERROR_LIMIT, "%s has %u numbers, past the limit of %d for a shader's parameters",
                        type->name, word_count, LUM_MAX_PARAMETER_WORDS);
    lum_vector loads = { 0 };
    bool is_whole = (!word_count || declare_type(type, glsl, &loads)) &&
                    lum_glsl_print(glsl, "void lum_load_parameters(uint first)\n{\n") &&
                    lum_vector_append(glsl, loads.bytes, loads.length, what) && lum_glsl_print(glsl, "}\n");
    lum_vector_free(&loads);
    for (int i = 0; is_whole && i < LUM_MAX_SHADER_MAPS; i++)
        is_whole =
            check_map_name(&maps[i], i) == LUM_OK &&
            (!maps[i].name || !*maps[i].name ||
             lum_glsl_print(glsl, "#line %d \".shader_maps\"\nlayout(set = 1, binding = %d) uniform sampler2D %s;\n", i,
                            1 + LUM_GPU_MAX_BUFFERS + LUM_MAP_COUNT + i, maps[i].name));
    return is_whole ? LUM_OK : lum_error_status();
}

bool lum_is_parameter_type(const lum_vector *types, const lum_type *type)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(types, uint64_t); i++)
        if (LUM_ITEMS(types, uint64_t)[i] == type->name_hash)
            return true;
    return false;
}

static bool copy_column(lum_vector *sections, const lum_column *column, const lum_parameter_rows *rows)
{
    const lum_parameter_layout layout = lum_parameter_layout_of(column->type);
    if (layout.word_count > LUM_MAX_PARAMETER_WORDS)
        return true;
    const size_t size =
        lum_align_up(sizeof(section) + sizeof(uint32_t) * layout.word_count * rows->count, sizeof(section));
    section *head = lum_vector_push(sections, size, what);
    if (!head)
        return false;
    *head = (section){ layout.hash, size };
    for (uint32_t i = 0; i < rows->count; i++) {
        const size_t place = rows->places ? rows->places[i] : i;
        if (place != LUM_NO_PLACE)
            lum_parameters_pack(column->type, lum_column_value(column, rows->first + i),
                                (uint32_t *)(head + 1) + place * layout.word_count);
    }
    return true;
}

bool lum_parameters_copy(lum_vector *sections, const lum_vector *types, const lum_parameter_rows *rows)
{
    for (size_t i = 1; types->length && i < rows->table->column_count; i++) {
        const lum_column *column = &rows->table->columns[i];
        if (lum_is_parameter_type(types, column->type) && !copy_column(sections, column, rows))
            return false;
    }
    return true;
}

const uint32_t *lum_parameters_find(const char *sections, size_t size, lum_parameter_layout layout)
{
    for (size_t at = 0; at < size;) {
        const section *head = (const void *)(sections + at);
        if (head->hash == layout.hash)
            return (const uint32_t *)(head + 1);
        at += head->size;
    }
    return NULL;
}
