/* A hash table from names, which may be any bytes, to indices. It is a JSON object, for json_decref. */
#pragma once

#include "drivers/model/decoder.h"

#include <jansson.h>

/* LUM_NO_INDEX for a name that it lacks. The table may be NULL. */
static inline uint32_t lum_name_table_find(const json_t *table, lum_slice name)
{
    const json_t *index = json_object_getn(table, name.bytes, name.size);
    return index ? (uint32_t)json_integer_value(index) : LUM_NO_INDEX;
}

/* Makes the table if it is NULL. A name that it has keeps its index. */
static inline bool lum_name_table_add(lum_model_decoder *decoder, json_t **table, lum_slice name, uint32_t index)
{
    *table = *table ? *table : json_object();
    return lum_name_table_find(*table, name) != LUM_NO_INDEX ||
           json_object_setn_new_nocheck(*table, name.bytes, name.size, json_integer(index)) == 0 ||
           lum_decoder_lacks_memory(decoder);
}
